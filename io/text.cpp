#include "io/text.hpp"

#include <fmt/format.h>
#include <uniconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "io/files.hpp"

namespace marey::io {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(
          row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == b[i - 1] ? 0 : 1)}));
  }
  return row.back();
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split_words(std::string_view text, std::size_t max_words) {
  std::vector<std::string_view> words;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size()))) {
    words.push_back(words.size() + 1 == max_words ? text : text.substr(0, text.find_first_of(blanks)));
  }
  return words;
}

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

std::string text_cell(const std::string& text) {
  const bool looks_like_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!looks_like_formula && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string cell = looks_like_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string decode_text(const std::string& bytes) {
  // The terminating zero is included, or a final Latin-1 letter would be taken for truncated UTF-8.
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> text(
      u8_conv_from_encoding("autodetect_utf8", iconveh_error, bytes.c_str(), bytes.size() + 1, nullptr,
                            nullptr, &size),
      &std::free);
  if (text == nullptr) throw std::bad_alloc();
  return {text.get(), text.get() + size - 1};
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                            : fmt::format("&#{};", int{c});
  }
  return escaped;
}

std::optional<double> parse_number(std::string text, bool decimal_comma) {
  if (decimal_comma) std::ranges::replace(text, ',', '.');
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

std::string natural_key(const std::string& text) {
  constexpr std::size_t width = 24;
  const std::string name = lower_case(text);
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
    if (digits > 0) key.append(width - std::min(digits, width), '0');
    key.append(name, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return key;
}

std::string duration_text(double seconds) {
  return seconds < 100    ? fmt::format("{:.0f} s", seconds)
         : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

std::string time_text(double ms) {
  if (ms < 0.9995) return ms <= 0 ? "0 ms" : fmt::format("{:.3g} µs", std::round(1e5 * ms) / 100);
  return ms < 999.5    ? fmt::format("{:.3g} ms", ms)
         : ms < 999500 ? fmt::format("{:.3g} s", ms / 1e3)
                       : duration_text(ms / 1e3);
}

std::string bytes_text(double bytes) {
  if (bytes < 999.5) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"kB", "MB"}) {
    bytes /= 1e3;
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
  }
  return fmt::format("{:.3g} GB", bytes / 1e3);
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=:,./@%").find(c) != std::string::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string nearest_name(const std::string& typed, const std::vector<std::string>& known) {
  const std::string word = lower_case(typed.substr(0, 64));
  // A name with a part left out or added, as in "corners" for "max-corners", counts as one edit.
  const auto distance = [&](const std::string& name) {
    const bool overlaps =
        word.size() > 3 && (name.find(word) != std::string::npos || word.find(name) != std::string::npos);
    const std::size_t edits = edit_distance(word, name);
    return std::pair(overlaps ? 1 : edits, edits);
  };
  return known.empty() ? "" : std::ranges::min(known, {}, distance);
}

}  // namespace marey::io
