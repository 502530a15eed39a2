// Settings as a TOML file of `name = value` lines.
#pragma once

#include "io/files.hpp"
#include "marey/parameter.hpp"

namespace marey::jobs {

/// All settings among the parameters.
std::string settings_as_toml(const Parameters& parameters);

void read_settings(const Path& path, const Parameters& parameters);

}  // namespace marey::jobs
