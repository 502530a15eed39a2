#include "io/rigs/numpy_yaml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

extern "C" {
#include <libavutil/base64.h>
}

#include "io/text.hpp"

namespace marey::io {
namespace {

const YamlNode no_node;

const YamlNode& item_at(const YamlNode& sequence, std::size_t place) {
  return place < sequence.items.size() ? *sequence.items[place] : no_node;
}

const YamlNode& value_under(const YamlNode& map, std::string_view key) {
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    if (map.items[i]->text == key) return item_at(map, i + 1);
  }
  return no_node;
}

/// Empty if it is damaged. Not through yaml-cpp, whose decoder crashes on bytes beyond ASCII.
std::vector<unsigned char> decode_base64(std::string text) {
  std::erase(text, '\n');
  std::vector<unsigned char> bytes(text.size() + 1);
  bytes.resize(std::max(av_base64_decode(bytes.data(), text.c_str(), static_cast<int>(bytes.size())), 0));
  return bytes;
}

template <class Number>
std::vector<std::string> words_of_bytes(const std::vector<unsigned char>& bytes) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
    Number number{};
    std::memcpy(&number, &bytes[at], sizeof number);
    words.push_back(fmt::to_string(static_cast<double>(number)));
  }
  return words;
}

std::vector<std::string> decode_numbers(const YamlNode& dtype, const YamlNode& data) {
  static const std::map<std::string, decltype(&words_of_bytes<double>)> decoders{
      {"f8", words_of_bytes<double>},        {"f4", words_of_bytes<float>},
      {"i8", words_of_bytes<std::int64_t>},  {"i4", words_of_bytes<std::int32_t>},
      {"u8", words_of_bytes<std::uint64_t>}, {"u4", words_of_bytes<std::uint32_t>},
      {"i2", words_of_bytes<std::int16_t>},  {"u2", words_of_bytes<std::uint16_t>},
      {"b1", words_of_bytes<std::uint8_t>}};
  const std::string& type = item_at(value_under(dtype, "args"), 0).text;
  const std::string& byte_order = item_at(value_under(dtype, "state"), 1).text;
  if (!decoders.contains(type) || byte_order == ">") return {"NumPy data of type " + byte_order + type};
  const auto bytes = decode_base64(data.text);
  if (bytes.empty()) return {"empty or damaged NumPy data"};
  return decoders.at(type)(bytes);
}

/// Reorders a matrix from column-major (Fortran) order, in which NumPy stores a transposed one.
std::vector<std::string> by_rows(const std::vector<std::string>& by_columns, const YamlNode& shape) {
  const double rows = parse_number(item_at(shape, 0).text, false).value_or(0);
  if (shape.items.size() != 2 || !(rows >= 1 && rows <= static_cast<double>(by_columns.size())))
    return {"a NumPy array in Fortran's order"};
  const auto stride = static_cast<std::size_t>(rows);
  std::vector<std::string> words;
  for (std::size_t row = 0; row < stride; ++row) {
    for (std::size_t i = row; i < by_columns.size(); i += stride) words.push_back(by_columns[i]);
  }
  return words;
}

}  // namespace

bool is_numpy(const YamlNode& node) {
  return node.tag.ends_with("core.multiarray._reconstruct") || node.tag.ends_with("core.multiarray.scalar");
}

std::optional<std::vector<std::string>> numpy_numbers(const YamlNode& node) {
  if (!is_numpy(node)) return std::nullopt;
  if (node.tag.ends_with("scalar")) return decode_numbers(item_at(node, 0), item_at(node, 1));
  enum { version, shape, dtype, is_fortran, data };
  const YamlNode& state = value_under(node, "state");
  const auto words = decode_numbers(item_at(state, dtype), item_at(state, data));
  return item_at(state, is_fortran).text == "true" ? by_rows(words, item_at(state, shape)) : words;
}

}  // namespace marey::io
