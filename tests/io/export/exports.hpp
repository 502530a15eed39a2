// Made-up poses in every format, and other projects' programs that read them.
#pragma once

#include <fmt/format.h>

#include "io/export/motion_output.hpp"
#include "io/joints_reader.hpp"
#include "tests/support/poses.hpp"
#include "tests/support/readers.hpp"

namespace marey::test {

inline constexpr double rate = 50;

struct Exports : Folder {
  body::Body body = body::make_body(BodyKind::capsules);
  body::Ground ground;
  io::ExportOptions options{.frame_rate = rate};

  [[nodiscard]] std::vector<body::PoseRow> tumbling(int count, std::int64_t first_frame = 0) const {
    return rows_of(
        count, rate, [&](double time_s) { return tumbler_at(body, time_s); }, first_frame);
  }

  [[nodiscard]] Path save(const std::string& name, const std::vector<body::PoseRow>& rows) const {
    const auto output = io::open_motion_output(*this / name, body, options);
    output->begin(ground);
    for (const body::PoseRow& row : rows) output->write(row);
    output->close();
    output->publish();
    return *this / name;
  }

  /// Saves the rows, and has another project's reader load them.
  [[nodiscard]] std::vector<body::JointsRow> read_back(const std::string& name,
                                                       const std::vector<body::PoseRow>& rows) const {
    run_reader(*this, "tests/readers/read_back.py", fmt::format("'{}' >back.csv", save(name, rows).string()));
    return io::read_joints(*this / "back.csv");
  }

  /// Where a row's joints should be in a file, given the rig's directions for its axes.
  [[nodiscard]] Joints expected(const body::PoseRow& row, Vec3 x, Vec3 y, Vec3 z) const {
    Joints joints = body.joints(*row.state);
    for (Vec3& joint : joints) {
      const Vec3 v = joint - ground.floor * ground.up;
      joint = {dot(v, x), dot(v, y), dot(v, z)};
    }
    return joints;
  }

  [[nodiscard]] Joints y_up(const body::PoseRow& row) const {
    return expected(row, {1, 0, 0}, {0, 0, 1}, {0, -1, 0});
  }
};

}  // namespace marey::test
