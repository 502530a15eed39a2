#include "jobs/builtin/body_settings.hpp"

#include <fmt/format.h>

#include "engine/body/ground.hpp"
#include "engine/limits.hpp"
#include "jobs/builtin/builtin_job.hpp"

namespace marey::jobs {
namespace {

constexpr std::array up_names{"auto", "x", "y", "z", "-x", "-y", "-z"};
constexpr std::array<Vec3, 6> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// The place of a choice among those after `automatic`.
template <class Choice>
std::size_t place_of(Choice choice) {
  return static_cast<std::size_t>(choice) - 1;
}

}  // namespace

Parameters BodySettings::parameters() {
  const Parameters all{
      option::choice("preset", preset, {"best", "paper"},
                     "paper is the tracker's published body, cost and search"),
      option::choice("tracker", tracker, {"auto", "apf", "pso"},
                     "annealed particle filter or particle swarm; auto is apf unless --search names a swarm"),
      option::choice("model", model, {"auto", "capsules", "cones", "cuboids"}, "the body"),
      option::choice("cost", cost, {"auto", "spans", "paper"},
                     "two-way overlap, or the APF paper's sampled silhouettes and edges"),
      option::choice("search", search,
                     {"auto", "annealed", "crossover", "limbs", "synchronous", "asynchronous"},
                     "the last two are pso's; auto suits the hardware"),
      option::number("particles", particles, 0, max_particles, "",
                     "in each layer; 0 is what suits the search"),
      option::number("layers", layers, 0, max_layers, "",
                     "of annealing, or a swarm's iterations; 0 is what suits the search"),
      option::number("rows", rows, 16, aimed_side, "", "compared in each view, over one and a half statures"),
      option::number("start-frames", start_frames, 1, 2000, "frames",
                     "look this far ahead for the start, the shape and lags; 1 is causal"),
      height_parameter(height_m),
      unit_parameter(unit),
      option::choice("up", up, {up_names.begin(), up_names.end()}, "the rig's vertical axis"),
      option::number("smooth", smooth_hz, 0, 1000, "Hz",
                     "the cutoff of a low-pass filter without lag; 0 is none, and 6 suits gait")
          .with(Parameter::output),
      option::number("fill-gaps", max_gap_s, 0, 2, "s",
                     "interpolate across gaps up to this long, and mark them; 0 fills none")
          .with(Parameter::output),
      option::plain("angles", angles, "add joint angles to the CSV").with(Parameter::output),
      option::plain("limb-confidence", limb_confidence, "add each arm's and leg's confidence to the CSV")
          .with(Parameter::output)};
  return grouped("Method", {"model", "cost", "search", "rows"},
                 grouped("Start and rig", {"start-frames", "height", "unit", "up"}, all));
}

void BodySettings::resolve_method() {
  given_height(height_m);
  if (search != SearchChoice::automatic) {
    const Tracker own =
        body::is_swarm(static_cast<BodySearch>(place_of(search))) ? Tracker::pso : Tracker::apf;
    if (tracker != Tracker::automatic && tracker != own)
      throw UsageError(
          "the searches of apf are annealed, crossover and limbs; those of pso are synchronous and "
          "asynchronous");
    tracker = own;
  }
  if (tracker == Tracker::automatic) tracker = Tracker::apf;
  const bool as_paper = preset == Preset::paper, swarms = tracker == Tracker::pso;
  if (model == Model::automatic) model = !as_paper ? Model::capsules : swarms ? Model::cuboids : Model::cones;
  if (cost == Cost::automatic) cost = as_paper && !swarms ? Cost::paper : Cost::spans;
}

void BodySettings::resolve_search(bool on_gpu) {
  using enum SearchChoice;
  const bool as_paper = preset == Preset::paper;
  if (search == automatic && tracker == Tracker::pso)
    search = as_paper || on_gpu ? synchronous : asynchronous;
  if (search == automatic) search = as_paper ? annealed : on_gpu ? crossover : limbs;
  if (particles == 0) particles = body::usual_particles(static_cast<BodySearch>(place_of(search)));
  if (layers == 0) layers = body::usual_layers(static_cast<BodySearch>(place_of(search)));
}

BodyKind BodySettings::body_kind() const { return static_cast<BodyKind>(place_of(model)); }

capture::CaptureOptions BodySettings::capture_options() const {
  capture::CaptureOptions options{
      .tracker = {static_cast<BodyCost>(place_of(cost)), static_cast<BodySearch>(place_of(search)), particles,
                  layers, rows},
      .start = {.metres_per_unit = metres_per(unit)},
      .look_ahead = start_frames};
  options.start.tries_rivals = preset != Preset::paper;
  if (up != Up::automatic) options.start.up = axes.at(place_of(up));
  options.start.height_m = given_height(height_m);
  return options;
}

std::string BodySettings::adopt(const body::Subject& subject) {
  unit = unit_of(subject.metres_per_unit);
  const auto* axis = std::ranges::find(axes, subject.ground.up);
  if (axis != axes.end()) up = static_cast<Up>(1 + axis - axes.begin());
  return fmt::format("the rig is in {} with {} up", name_of(unit),
                     body::describe_direction(subject.ground.up));
}

}  // namespace marey::jobs
