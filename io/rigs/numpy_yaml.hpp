// NumPy's arrays and numbers as Python's yaml.dump writes them: a type, and the bytes in base64.
#pragma once

#include <optional>

#include "io/yaml_file.hpp"

namespace marey::io {

bool is_numpy(const YamlNode& node);

/// The numbers of a NumPy node, row by row; empty for any other node. An array that does not hold plain
/// numbers gives a description of itself, for the error message.
std::optional<std::vector<std::string>> numpy_numbers(const YamlNode& node);

}  // namespace marey::io
