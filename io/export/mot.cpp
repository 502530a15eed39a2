#include <fmt/format.h>

#include "engine/biomechanics/opensim_angles.hpp"
#include "engine/body/ground.hpp"
#include "io/export/motion_output.hpp"

namespace marey::io {
namespace {

struct MotColumn {
  std::string name;
  int coordinate = 0;
  double factor = 0;  ///< 0 for a joint that the tracker lacks.
};

/// All of the model's coordinates, in its order.
std::vector<MotColumn> mot_columns() {
  using namespace biomechanics;
  constexpr double degrees = 1.0 / degree;
  std::vector<MotColumn> columns;
  const auto add_run = [&](std::initializer_list<const char*> names, const char* suffix, int first,
                           double factor) {
    for (const char* name : names)
      columns.push_back({std::string(name) + suffix, factor != 0 ? first++ : 0, factor});
  };
  add_run({"pelvis_tilt", "pelvis_list", "pelvis_rotation"}, "", pelvis_tilt, degrees);
  add_run({"pelvis_tx", "pelvis_ty", "pelvis_tz"}, "", pelvis_tx, 1);
  for (const bool is_left : {false, true}) {
    const char* side = is_left ? "_l" : "_r";
    add_run({"hip_flexion", "hip_adduction", "hip_rotation", "knee_angle"}, side,
            coordinate_of(hip_flexion, is_left), degrees);

    // The kneecap follows the knee. OpenSim reads such a coupled coordinate in radians, whatever the header
    // says.
    columns.push_back({fmt::format("knee_angle{}_beta", side), coordinate_of(knee_angle, is_left), 1});
    add_run({"ankle_angle"}, side, coordinate_of(ankle_angle, is_left), degrees);
    add_run({"subtalar_angle", "mtp_angle"}, side, 0, 0);
  }
  add_run({"lumbar_extension", "lumbar_bending", "lumbar_rotation"}, "", lumbar_extension, degrees);
  for (const bool is_left : {false, true}) {
    const char* side = is_left ? "_l" : "_r";
    add_run({"arm_flex", "arm_add", "arm_rot", "elbow_flex"}, side, coordinate_of(arm_flex, is_left),
            degrees);
    add_run({"pro_sup", "wrist_flex", "wrist_dev"}, side, 0, 0);
  }
  return columns;
}

class MotOutput final : public MotionOutput {
 public:
  MotOutput(const Path& path, const body::Body& body, const ExportOptions& options)
      : MotionOutput(path), body_(body), fills_gaps_(options.fills_gaps) {
    append(header());
  }

  void begin(const body::Ground& ground) override { solver_.emplace(body_, body::y_up_from_rig(ground)); }

  /// OpenSim's tools fit splines to the columns, which one NaN would spoil, so a gap has no rows.
  void write(const body::PoseRow& row) override {
    if (!row.state || !(row.time_s > last_time_s_ + 1e-6)) return;
    const biomechanics::Coordinates coordinates = (*solver_)(*row.state);
    std::string line = fmt::format("{:.6f}", last_time_s_ = row.time_s);
    for (const auto& [name, coordinate, factor] : columns_)
      line += fmt::format("\t{:.5f}", factor != 0 ? factor * coordinates[coordinate] : 0);
    append(line + (!fills_gaps_ ? "\n" : row.is_filled ? "\t1\n" : "\t0\n"));
    ++rows_;
  }

  void close() override { close_with_header(header()); }

 private:
  [[nodiscard]] std::string header() const {
    std::string names = "time";
    for (const MotColumn& column : columns_) names += '\t' + column.name;

    // The count of rows has a fixed width, since it is written last.
    return fmt::format("Coordinates\nversion=1\nnRows={:09}\nnColumns={}\ninDegrees=yes\nendheader\n{}{}\n",
                       rows_, columns_.size() + (fills_gaps_ ? 2 : 1), names, fills_gaps_ ? "\tfilled" : "");
  }

  body::Body body_;
  bool fills_gaps_;
  std::vector<MotColumn> columns_ = mot_columns();
  std::optional<biomechanics::InverseKinematics> solver_;
  double last_time_s_ = -HUGE_VAL;
  std::int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<MotionOutput> open_mot(const Path& path, const body::Body& body,
                                       const ExportOptions& options) {
  return std::make_unique<MotOutput>(path, body, options);
}

}  // namespace marey::io
