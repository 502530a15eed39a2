// Settings as a TOML file of `name = value` lines.
#pragma once

#include "io/files.hpp"
#include "marey/parameter.hpp"

namespace marey::jobs {

/// Whether a settings file may hold it.
inline bool is_kept_in_settings(const Parameter& parameter) {
  return parameter.role == Parameter::Role::setting || parameter.has(Parameter::placement) ||
         parameter.has(Parameter::box);
}

/// Those of the parameters that a settings file may hold.
std::string settings_as_toml(const Parameters& parameters);

void read_settings(const Path& path, const Parameters& parameters);

}  // namespace marey::jobs
