// NumPy's arrays and numbers as Python's yaml.dump writes them: a type, and the bytes in base64.
#pragma once

#include <optional>

#include "io/yaml_file.hpp"

namespace marey::io {

bool is_numpy(const YamlNode& node);

/// By rows. Nothing for any other node, and a description for an array that does not hold plain numbers.
std::optional<std::vector<std::string>> numpy_numbers(const YamlNode& node);

}  // namespace marey::io
