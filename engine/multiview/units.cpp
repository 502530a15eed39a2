#include "engine/multiview/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "engine/geometry/rig.hpp"

namespace marey::multiview {
namespace {

constexpr float adult_height_m = 1.7F;
constexpr LengthUnit inch_unit = length_units.back();
constexpr auto metric_units = std::span(length_units).first<3>();

const LengthUnit& nearest_unit(std::span<const LengthUnit> units, float metres_per_unit) {
  return *std::ranges::min_element(
      units, {}, [&](const LengthUnit& unit) { return std::abs(std::log(unit.metres / metres_per_unit)); });
}

bool is_near_height(float metres, std::optional<float> known_height_m) {
  return std::abs(metres / known_height_m.value_or(adult_height_m) - 1) <= 0.25F;
}

}  // namespace

std::size_t unit_index(float metres_per_unit) {
  return &nearest_unit(length_units, metres_per_unit) - length_units.data();
}

float infer_metres_per_unit(float length, std::optional<float> known_height_m) {
  if (is_near_height(length * inch_unit.metres, known_height_m)) return inch_unit.metres;
  return nearest_unit(metric_units, known_height_m.value_or(adult_height_m) / length).metres;
}

float guess_metres_per_unit(const std::vector<Camera>& cameras) {
  float farthest = 1e-3F;
  for (const Camera& camera : cameras) farthest = std::max(farthest, length(position_of(camera)));
  return nearest_unit(metric_units, 3 / farthest).metres;
}

bool SubjectSize::is_plausible() const {
  // Someone who crouches looks shorter than they are, and someone who reaches up taller.
  if (known_height_m) return metres() > 0.55F * *known_height_m && metres() < 1.5F * *known_height_m;
  if (!is_unit_given && metres_per_unit == inch_unit.metres) return is_near_height(metres(), std::nullopt);
  return metres() >= min_height_m && metres() <= max_height_m;
}

const LengthUnit* SubjectSize::fitting_unit() const {
  const auto* unit = std::ranges::find_if(length_units, [this](const LengthUnit& one) {
    return is_near_height(length * one.metres, known_height_m);
  });
  return unit != length_units.end() ? unit : nullptr;
}

std::string SubjectSize::describe_fault() const {
  std::string text =
      fmt::format("with the rig in {} the subject is {:.3g} m tall, {}; ",
                  length_units.at(unit_index(metres_per_unit)).name, metres(),
                  known_height_m ? fmt::format("not {:.3g} m", *known_height_m) : "which is not plausible");
  const LengthUnit* unit = fitting_unit();
  text += unit != nullptr
              ? fmt::format("--unit {} would make that {:.3g} m", unit->name, length * unit->metres)
              : "check --unit and the calibration's scale, such as the size of its board's squares";
  const bool may_be_right = !known_height_m && metres() >= 0.5F && metres() <= 2.6F;
  return may_be_right ? text + "; if the size is right, give it as --height" : text;
}

std::string SubjectSize::describe_doubt() const {
  if (known_height_m) return "";
  if (!is_unit_given && metres_per_unit == inch_unit.metres) {
    return fmt::format(
        "the rig is taken to be in inches, since centimetres would make the subject {:.2f} m tall; confirm "
        "that "
        "with --unit or --height",
        length / 100);
  }
  if (is_near_height(metres(), std::nullopt)) return "";
  return fmt::format(
      "the subject comes out {:.2f} m tall; give their --height, or check the calibration's scale", metres());
}

}  // namespace marey::multiview
