#pragma once

#include "engine/body/start.hpp"
#include "engine/jobs/body_inputs.hpp"

namespace marey {

/// What users set. Each `automatic`, and each count of 0, follows from the preset and the hardware.
struct BodySettings {
  enum class Preset { best, paper };
  enum class Tracker { apf };
  enum class Model { automatic, capsules, cones };
  enum class Cost { automatic, spans, paper };
  enum class SearchChoice { automatic, annealed, crossover, limbs };
  enum class Unit { automatic, m, cm, mm };
  enum class Up { automatic, x, y, z, minus_x, minus_y, minus_z };

  Preset preset = Preset::best;
  Tracker tracker = Tracker::apf;
  Model model = Model::automatic;
  Cost cost = Cost::automatic;
  SearchChoice search = SearchChoice::automatic;
  int particles = 0;
  int layers = 0;
  int rows = TrackerOptions{}.rows;
  int shape_frames = StartOptions{}.shape_frames;
  Unit unit = Unit::automatic;
  Up up = Up::automatic;

  Parameters parameters();

  /// Replaces what is automatic, but for the unit and the up direction, which take footage.
  void resolve(bool on_gpu);

  /// These three need resolved settings.
  [[nodiscard]] BodyKind body_kind() const;
  [[nodiscard]] TrackerOptions tracker_options() const;
  [[nodiscard]] StartOptions start_options() const;

  /// Takes over the unit and the up direction that were found, and says what they are.
  std::string adopt(const Start& start);
};

/// Tracks a body through the files, writes it to the CSV files, and returns what it wrote if `keep_rows`.
std::vector<JointsRow> track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                                  const std::vector<std::string>& outs, bool keep_rows = false);

}  // namespace marey
