#include <fmt/format.h>

#include "engine/jobs/body_job.hpp"
#include "engine/limits.hpp"

namespace marey {
namespace {

const std::vector<std::string> unit_names{"auto", "m", "cm", "mm"};
const std::vector<std::string> up_names{"auto", "x", "y", "z", "-x", "-y", "-z"};
constexpr std::array metres_per_unit{1.0F, 0.01F, 0.001F};
constexpr std::array<Point3, 6> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// The place of a choice among those after `automatic`.
template <class Choice>
std::size_t place_of(Choice choice) {
  return static_cast<std::size_t>(choice) - 1;
}

}  // namespace

Parameters BodySettings::parameters() {
  return {choice("preset", preset, {"best", "paper"}, "paper is the published body, cost and search"),
          choice("tracker", tracker, {"apf"}, "the annealed particle filter"),
          choice("model", model, {"auto", "capsules", "cones"}, "the body"),
          choice("cost", cost, {"auto", "spans", "paper"},
                 "two-way overlap, or the paper's sampled silhouettes and edges"),
          choice("search", search, {"auto", "annealed", "crossover", "limbs"},
                 "auto is crossover on a GPU, else limbs"),
          number("particles", particles, 0, most_particles, "", "in each layer; 0 is what suits the search"),
          number("layers", layers, 0, most_layers, "", "of annealing; 0 is what suits the search"),
          number("rows", rows, 16, aimed_side, "", "compared in each view, over one and a half statures"),
          number("shape-frames", shape_frames, 1, 100000, "frames", "fit the subject's shape to this many"),
          choice("unit", unit, unit_names, "of the rig's lengths"),
          choice("up", up, up_names, "the rig's vertical axis")};
}

void BodySettings::resolve(bool on_gpu) {
  const bool as_paper = preset == Preset::paper;
  if (model == Model::automatic) model = as_paper ? Model::cones : Model::capsules;
  if (cost == Cost::automatic) cost = as_paper ? Cost::paper : Cost::spans;
  if (search == SearchChoice::automatic) {
    search = as_paper ? SearchChoice::annealed : on_gpu ? SearchChoice::crossover : SearchChoice::limbs;
  }
  if (particles == 0) particles = usual_particles(static_cast<Search>(place_of(search)));
  if (layers == 0) layers = usual_layers(static_cast<Search>(place_of(search)));
}

BodyKind BodySettings::body_kind() const { return static_cast<BodyKind>(place_of(model)); }

TrackerOptions BodySettings::tracker_options() const {
  return {static_cast<Likelihood>(place_of(cost)), static_cast<Search>(place_of(search)), particles, layers,
          rows};
}

StartOptions BodySettings::start_options() const {
  StartOptions options{.shape_frames = shape_frames,
                       .search = search == SearchChoice::limbs ? Search::limbs : Search::crossover};
  if (unit != Unit::automatic) options.metres_per_unit = metres_per_unit.at(place_of(unit));
  if (up != Up::automatic) options.up = axes.at(place_of(up));
  return options;
}

std::string BodySettings::adopt(const Start& start) {
  unit = static_cast<Unit>(1 + std::ranges::find(metres_per_unit, start.metres_per_unit) -
                           metres_per_unit.begin());
  const auto* axis = std::ranges::find(axes, start.studio.up);
  if (axis != axes.end()) up = static_cast<Up>(1 + axis - axes.begin());
  return fmt::format("the rig is in {} with {} up", unit_names.at(static_cast<std::size_t>(unit)),
                     axis != axes.end() ? up_names.at(static_cast<std::size_t>(up))
                                        : fmt::format("({:.2f})", fmt::join(start.studio.up, ", ")));
}

}  // namespace marey
