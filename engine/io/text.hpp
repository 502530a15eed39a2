// Lines, words and numbers, whatever the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace marey {

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

std::vector<std::string_view> split_lines(std::string_view text);

std::string_view trimmed(std::string_view text);

/// Splits at white space. Word number `most` is all the rest.
std::vector<std::string_view> split_words(std::string_view text, std::size_t most = SIZE_MAX);

/// Without quotes and surrounding blanks.
std::vector<std::string> split_cells(std::string_view line, char separator);

std::optional<double> parse_number(std::string text, bool decimal_comma);

/// Sorts as people count: every number is padded to one width, and letter case is set aside.
std::string natural_key(const std::string& text);

}  // namespace marey
