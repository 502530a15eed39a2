#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/biomechanics/marker_set.hpp"
#include "engine/body/ground.hpp"
#include "io/export/motion_output.hpp"

namespace marey::io {
namespace {

class TrcOutput final : public MotionOutput {
 public:
  TrcOutput(const Path& path, const body::Body& body, double frame_rate)
      : MotionOutput(path), body_(body), frame_rate_(frame_rate) {
    append(header());
  }

  void begin(const body::Ground& ground) override { file_from_rig_ = body::y_up_from_rig(ground); }

  void write(const body::PoseRow& row) override {
    if (rows_ == 0) first_frame_ = row.frame;
    std::string line = fmt::format("{}\t{:.6f}", row.frame + 1, row.time_s);
    if (row.state) {
      for (const Vec3 point : biomechanics::marker_positions(body_, *row.state)) {
        const auto [x, y, z] = moved_by(file_from_rig_, point);
        line += fmt::format("\t{:.5f}\t{:.5f}\t{:.5f}", x, y, z);
      }
    } else {
      // OpenSim refuses a row that ends in blank cells.
      for (std::size_t i = 0; i < 3 * biomechanics::marker_names.size(); ++i) line += "\tNaN";
    }
    append(line + '\n');
    ++rows_;
  }

  void close() override {
    if (rows_ == 0) write({});  // OpenSim never returns from a file without rows.
    close_with_header(header());
  }

 private:
  [[nodiscard]] std::string header() const {
    std::string name = path().filename().string();
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' '; }, '_');
    std::string axes;
    for (std::size_t i = 1; i <= biomechanics::marker_names.size(); ++i)
      axes += fmt::format("\tX{0}\tY{0}\tZ{0}", i);
    return fmt::format(
        "PathFileType\t4\t(X/Y/Z)\t{0}\n"
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames"
        "\n"
        "{1:.8g}\t{1:.8g}\t{2:10}\t{3}\tm\t{1:.8g}\t{4:10}\t{2:10}\n"
        "Frame#\tTime\t{5}\t\t\n"
        "\t{6}\n\n",
        name, frame_rate_, rows_, biomechanics::marker_names.size(), first_frame_ + 1,
        fmt::join(biomechanics::marker_names, "\t\t\t"), axes);
  }

  body::Body body_;
  double frame_rate_;
  Rigid file_from_rig_ = body::y_up_from_rig({});
  std::int64_t first_frame_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<MotionOutput> open_trc(const Path& path, const body::Body& body, double frame_rate) {
  return std::make_unique<TrcOutput>(path, body, frame_rate);
}

}  // namespace marey::io
