// Lines, words and numbers, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace marey::io {

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

std::vector<std::string_view> split_lines(std::string_view text);

std::string_view trimmed(std::string_view text);

/// Splits at white space into at most `max_words` words, of which the last holds all the remaining text.
std::vector<std::string_view> split_words(std::string_view text, std::size_t max_words = SIZE_MAX);

/// Splits a CSV line into cells, without their quotes and surrounding blanks.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Quotes text for a CSV file, so that no spreadsheet splits it or runs it as a formula.
std::string text_cell(const std::string& text);

/// For HTML and SVG.
std::string escape_markup(std::string_view text);

std::optional<double> parse_number(std::string text, bool decimal_comma);

/// A key for natural sorting: every number is padded to one width, and letter case is ignored.
std::string natural_key(const std::string& text);

/// UTF-8, from bytes that are UTF-8 or Latin-1.
std::string decode_text(const std::string& bytes);

/// Such as "40 s", "12 min" or "3.5 h".
std::string duration_text(double seconds);

/// With three digits and the unit that suits, such as "412 µs", "1.25 ms" or "35.1 s".
std::string time_text(double ms);

/// Such as "48 B", "130 kB" or "2.07 MB".
std::string bytes_text(double bytes);

/// In quotes, if a shell would otherwise change or split it.
std::string shell_word(const std::string& word);

/// The known name that takes the fewest keystrokes to reach from `typed`.
std::string nearest_name(const std::string& typed, const std::vector<std::string>& known);

}  // namespace marey::io
