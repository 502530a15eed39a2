// The `--unit` option of the jobs that read a rig.
#pragma once

#include <array>
#include <optional>

#include "engine/jobs/parameter.hpp"

namespace marey {

enum class Unit { automatic, m, cm, mm };

inline constexpr std::array unit_names{"auto", "m", "cm", "mm"};

inline Parameter unit_parameter(Unit& unit) {
  return choice("unit", unit, {unit_names.begin(), unit_names.end()}, "of the rig's lengths");
}

inline const char* name_of(Unit unit) { return unit_names.at(static_cast<std::size_t>(unit)); }

inline std::optional<float> metres_per(Unit unit) {
  if (unit == Unit::automatic) return std::nullopt;
  return unit == Unit::m ? 1 : unit == Unit::cm ? 0.01F : 0.001F;
}

inline Unit unit_of(float metres) { return metres > 0.1F ? Unit::m : metres > 0.003F ? Unit::cm : Unit::mm; }

}  // namespace marey
