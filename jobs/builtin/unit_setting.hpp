// The `--unit` and `--height` options of the jobs that read a rig.
#pragma once

#include <fmt/format.h>

#include <optional>

#include "engine/multiview/units.hpp"
#include "marey/error.hpp"
#include "marey/parameter.hpp"

namespace marey::jobs {

/// After the first, in the order of `length_units`.
enum class Unit { automatic, m, cm, mm, in };

inline Parameter unit_parameter(Unit& unit) {
  return option::choice("unit", unit, {"auto", "m", "cm", "mm", "in"}, "of the rig's lengths");
}

inline const char* name_of(Unit unit) {
  return unit == Unit::automatic ? "auto"
                                 : multiview::length_units.at(static_cast<std::size_t>(unit) - 1).name;
}

inline std::optional<float> metres_per(Unit unit) {
  if (unit == Unit::automatic) return std::nullopt;
  return multiview::length_units.at(static_cast<std::size_t>(unit) - 1).metres;
}

inline Unit unit_of(float metres) { return static_cast<Unit>(1 + multiview::unit_index(metres)); }

inline Parameter height_parameter(double& height_m) {
  return option::number("height", height_m, 0, 2.6, "metres", "the subject's; 0 measures it");
}

/// Nothing for 0. Throws for a height that no body can have.
inline std::optional<float> given_height(double height_m) {
  if (height_m == 0) return std::nullopt;
  if (height_m < 0.5)
    throw UsageError(fmt::format("height is {}, but must be at least 0.5 metres", height_m));
  return static_cast<float>(height_m);
}

}  // namespace marey::jobs
