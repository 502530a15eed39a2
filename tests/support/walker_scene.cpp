#include "tests/support/walker_scene.hpp"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "io/joints_csv.hpp"
#include "io/joints_reader.hpp"
#include "io/scene_files.hpp"

namespace marey::test {

WalkerScene::WalkerScene() {
  static const Folder original;
  [[maybe_unused]] static const io::SceneFiles files = io::write_scene(original.path(), stage(), frames);
  std::filesystem::copy(original.path(), path(), std::filesystem::copy_options::recursive);
}

Outcome WalkerScene::track(const std::string& options, const std::string& inputs) const {
  return shell(*this, fmt::format("marey body --rig calibration.toml {} --out out.csv {} {}", inputs, options,
                                  options.find("--device") == std::string::npos ? "--device none" : ""));
}

body::JointError WalkerScene::error_of_run(const std::string& options, const std::string& inputs) const {
  const Outcome outcome = track(options, inputs);
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  return error();
}

std::vector<body::JointsRow> WalkerScene::rows(const char* name) const {
  return io::read_joints(*this / name);
}

body::JointError WalkerScene::error() const {
  const auto result = rows(), truth = rows("truth.csv");
  return body::joint_error(result,
                           {truth.begin() + result.front().frame, truth.begin() + result.back().frame + 1});
}

std::string WalkerScene::run(const std::string& command) const {
  const Outcome outcome = shell(*this, command);
  INFO(command, ": ", outcome.output);
  REQUIRE(outcome.status == 0);
  return outcome.output;
}

void WalkerScene::move_world(const cv::Affine3d& new_from_old, double units_per_metre) const {
  std::string text;
  const demo::Stage scene = stage();
  for (int i = 0; const Camera& c : scene.rig().cameras) {
    const cv::Affine3d pose =
        cv::Affine3d(cv::Matx33f(c.rotation), cv::Vec3f(c.translation)) * new_from_old.inv();
    const cv::Vec3d r = pose.rvec();
    const cv::Vec3d t = pose.translation() * units_per_metre;
    text += fmt::format(
        "[cam{}]\nsize = [400, 300]\nmatrix = [[{}, 0, {}], [0, {}, {}], [0, 0, 1]]\ndistortions = "
        "[]\nrotation = [{}, {}, {}]\ntranslation = [{}, {}, {}]\n",
        ++i, c.fx, c.cx, c.fy, c.cy, r[0], r[1], r[2], t[0], t[1], t[2]);
  }
  write("calibration.toml", text);

  auto truth = rows("truth.csv");
  text = io::joints_csv_header();
  for (body::JointsRow& row : truth) {
    for (Vec3& joint : *row.joints) {
      const cv::Vec3f moved = new_from_old * cv::Vec3d(joint.x, joint.y, joint.z);
      joint = {moved[0], moved[1], moved[2]};
    }
    text += io::joints_csv_row(row);
  }
  write("truth.csv", text);
}

void WalkerScene::blank(int begin, int end) const {
  for (int i = 4 * begin; i < 4 * end; ++i)
    cv::imwrite(*this / fmt::format("cam{}/{:06}.png", i % 4 + 1, i / 4), cv::Mat::zeros(300, 400, CV_8U));
}

}  // namespace marey::test
