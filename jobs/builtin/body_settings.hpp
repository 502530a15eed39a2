#pragma once

#include "jobs/builtin/unit_setting.hpp"
#include "jobs/capture/capture.hpp"

namespace marey::jobs {

/// What users set. Each `automatic`, and each count of 0, follows from the others and the hardware.
struct BodySettings {
  enum class Preset { best, paper };
  enum class Tracker { automatic, apf, pso };
  enum class Model { automatic, capsules, cones, cuboids };
  enum class Cost { automatic, spans, paper };
  enum class SearchChoice { automatic, annealed, crossover, limbs, synchronous, asynchronous };
  enum class Up { automatic, x, y, z, minus_x, minus_y, minus_z };

  Preset preset = Preset::best;
  Tracker tracker = Tracker::automatic;
  Model model = Model::automatic;
  Cost cost = Cost::automatic;
  SearchChoice search = SearchChoice::automatic;
  int particles = 0;
  int layers = 0;
  int rows = body::TrackerOptions{}.rows;
  int start_frames = capture::CaptureOptions{}.look_ahead;
  double height_m = 0;
  Unit unit = Unit::automatic;
  Up up = Up::automatic;
  double smooth_hz = 0;
  double max_gap_s = 0;
  bool angles = false;
  bool limb_confidence = false;

  Parameters parameters();

  /// Replaces the tracker, the body and the cost where they are automatic, and refuses what does not go
  /// together.
  void resolve_method();

  /// After that, the search and its budget.
  void resolve_search(bool on_gpu);

  [[nodiscard]] BodyKind body_kind() const;
  [[nodiscard]] capture::CaptureOptions capture_options() const;

  /// Takes over the unit and the up direction that were found, and says what they are.
  std::string adopt(const body::Subject& subject);
};

}  // namespace marey::jobs
