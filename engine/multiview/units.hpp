// A rig's unit of length, inferred and checked from the size of its subject. A `length` is in the rig's unit.
#pragma once

#include "marey/camera.hpp"

namespace marey::multiview {

struct LengthUnit {
  const char* name;
  float metres;
};

inline constexpr std::array<LengthUnit, 4> length_units{
    {{"m", 1}, {"cm", 0.01F}, {"mm", 0.001F}, {"in", 0.0254F}}};

/// The index of the nearest of `length_units`.
std::size_t unit_index(float metres_per_unit);

/// The height of a child of two. Any adult comes out below it if inches are mistaken for centimetres.
inline constexpr float min_height_m = 0.85F;
inline constexpr float max_height_m = 2.5F;

/// Inches if they make the subject an adult, or as tall as they are known to be. Else the nearest metric
/// unit.
float infer_metres_per_unit(float length, std::optional<float> known_height_m);

/// Without a subject. It assumes that cameras stand a few metres from the origin.
float guess_metres_per_unit(const std::vector<Camera>& cameras);

/// How large the subject is in the unit that is in use.
struct SubjectSize {
  float length;
  float metres_per_unit;
  bool is_unit_given;
  std::optional<float> known_height_m;

  [[nodiscard]] float metres() const { return length * metres_per_unit; }

  /// Near the known height, or else that of a person.
  [[nodiscard]] bool is_plausible() const;

  /// The unit that would make the subject an adult, or as tall as they are known to be; null if none does.
  [[nodiscard]] const LengthUnit* fitting_unit() const;

  /// Why a size that is not plausible is refused, and what to do.
  [[nodiscard]] std::string describe_fault() const;

  /// A warning about a plausible size that may still be wrong, or nothing.
  [[nodiscard]] std::string describe_doubt() const;
};

}  // namespace marey::multiview
