#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/body/joint_angles.hpp"
#include "io/export/motion_output.hpp"
#include "io/joints_csv.hpp"

namespace marey::io {
namespace {

class CsvOutput final : public MotionOutput {
 public:
  CsvOutput(const Path& path, const body::Body& body, const ExportOptions& options)
      : MotionOutput(path), body_(body), options_(options) {
    std::string more;
    if (options.limb_confidence)
      more += ",left_arm_confidence,right_arm_confidence,left_leg_confidence,right_leg_confidence";
    if (options.angles) more += fmt::format(",{}_deg", fmt::join(body::joint_angle_names(), "_deg,"));
    for (const char* name : body::foot_names) more += fmt::format(",{0}_x,{0}_y,{0}_z", name);
    if (options.fills_gaps) more += ",filled";
    append_line(joints_csv_header(), more);
  }

  void begin(const body::Ground& /*ground*/) override {}

  void write(const body::PoseRow& row) override {
    std::string more;
    if (options_.limb_confidence)
      more += row.state ? fmt::format(",{:.3f}", fmt::join(row.limb_confidence, ",")) : ",0,0,0,0";
    if (options_.angles) {
      more += row.state ? fmt::format(",{:.2f}", fmt::join(body::joint_angles(body_, *row.state), ","))
                        : std::string(body::joint_angle_names().size(), ',');
    }
    for (const auto& [x, y, z] : row.state ? body_.feet(*row.state) : body::Feet{})
      more += row.state ? fmt::format(",{:.5f},{:.5f},{:.5f}", x, y, z) : ",,,";
    if (options_.fills_gaps) more += row.is_filled ? ",1" : ",0";
    const auto joints = row.state ? std::optional(body_.joints(*row.state)) : std::nullopt;
    append_line(joints_csv_row({row.frame, row.time_s, joints, row.confidence}), more);
  }

 private:
  void append_line(std::string line, const std::string& more_cells) {
    append(line.insert(line.size() - 1, more_cells));
  }

  body::Body body_;
  ExportOptions options_;
};

}  // namespace

std::unique_ptr<MotionOutput> open_csv(const Path& path, const body::Body& body,
                                       const ExportOptions& options) {
  return std::make_unique<CsvOutput>(path, body, options);
}

}  // namespace marey::io
