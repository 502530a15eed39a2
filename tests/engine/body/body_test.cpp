// The body job from files to joints, on the generated walker.
#include <fmt/core.h>

#include <opencv2/core/affine.hpp>
#include <opencv2/imgcodecs.hpp>

#include "engine/body/joint_error.hpp"
#include "engine/body/joints_reader.hpp"
#include "engine/demo/scene_files.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

constexpr int frames = 30;

/// Four views, as cam1 to cam4, with calibration.toml and truth.csv.
struct Scene : Folder {
  Scene() {
    static const Folder original;
    [[maybe_unused]] static const SceneFiles files = write_scene(original.path(), stage(), frames);
    std::filesystem::copy(original.path(), path(), std::filesystem::copy_options::recursive);
  }

  static Stage stage() { return {4, {400, 300}}; }

  [[nodiscard]] Outcome track(const std::string& options,
                              const std::string& views = "cam1 cam2 cam3 cam4") const {
    return shell(*this, fmt::format("marey body --rig calibration.toml --silhouettes {} --out out.csv {}",
                                    views, options));
  }

  [[nodiscard]] std::vector<JointsRow> rows(const char* name = "out.csv") const {
    return read_joints(*this / name);
  }

  [[nodiscard]] JointError error_of_run(const std::string& options) const {
    const Outcome outcome = track(options);
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    auto truth = rows("truth.csv");
    truth.resize(rows().size());
    return joint_error(rows(), truth);
  }

  /// Rewrites the rig for a world that is turned and measured in another unit.
  void move_world(const cv::Affine3d& new_from_old, double units_per_metre) const {
    std::string text;
    const Stage scene = stage();
    for (const Camera& c : scene.rig().cameras) {
      const cv::Affine3d pose =
          cv::Affine3d(cv::Matx33f(c.rotation), cv::Vec3f(c.translation)) * new_from_old.inv();
      const cv::Vec3d r = pose.rvec();
      const cv::Vec3d t = pose.translation() * units_per_metre;
      text += fmt::format(
          "[c{}]\nsize = [400, 300]\nmatrix = [[{}, 0, {}], [0, {}, {}], [0, 0, 1]]\ndistortions = "
          "[]\nrotation = [{}, {}, {}]\ntranslation = [{}, {}, {}]\n",
          text.size(), c.fx, c.cx, c.fy, c.cy, r[0], r[1], r[2], t[0], t[1], t[2]);
    }
    write("calibration.toml", text);

    auto truth = rows("truth.csv");
    text = joints_csv_header();
    for (JointsRow& row : truth) {
      for (Point3& joint : *row.joints)
        joint = std::to_array(cv::Vec3f(new_from_old * cv::Vec3d(cv::Vec3f(joint.data()))).val);
      text += joints_csv_row(row);
    }
    write("truth.csv", text);
  }

  void blank(int begin, int end) const {
    for (int i = 4 * begin; i < 4 * end; ++i)
      cv::imwrite(*this / fmt::format("cam{}/{:06}.png", i % 4 + 1, i / 4), cv::Mat::zeros(300, 400, CV_8U));
  }
};

void check_tracked(const JointError& error, double most_mm = 30) {
  CHECK(error.limbs_mm < most_mm);
  CHECK(error.lost_share == 0);
}

}  // namespace

TEST_SUITE("body") {
  TEST_CASE("the error is a mean over joints and frames, and a missing pose counts as a metre") {
    const Joints truth = walker_at(0).joints;
    Joints off = truth;
    off[left_arm + 2][0] += 0.24F;
    off[head_top_joint][2] += 0.06F;
    const JointError error =
        joint_error({{0, 0, truth}, {1, 0, off}, {2}}, {{0, 0, truth}, {1, 0, truth}, {2, 0, truth}, {3}});
    CHECK(error.frames == 3);
    CHECK(error.limbs_mm == doctest::Approx((20 + 1000) / 3.0));
    CHECK(error.all_mm == doctest::Approx((20 + 1000) / 3.0));
    CHECK(error.lost_share == doctest::Approx(2 / 3.0));
  }

  TEST_CASE("the walker is found and tracked by each search, and a seed fixes the bytes") {
    const Scene scene;
    check_tracked(scene.error_of_run("--device none --search crossover --frames :12"));
    check_tracked(scene.error_of_run("--device none --seed 3"));
    const std::string first = contents(scene / "out.csv");
    CHECK(scene.track("--device none --seed 3 --threads 1 --no-overlap").status == 0);
    CHECK((contents(scene / "out.csv") == first));
    CHECK(scene.track("--device none --seed 4").status == 0);
    CHECK((contents(scene / "out.csv") != first));
  }

  TEST_CASE("on the device only the images go up and only the result comes down") {
    const Scene scene;
    check_tracked(
        scene.error_of_run("--placement device --search limbs --frames :6 --report r.json --device '" +
                           device_name() + "'"),
        35);
    const std::string report = contents(scene / "r.json");
    CHECK(report.find("\"placed\": \"host\"") == std::string::npos);
    CHECK_SAYS(report, "\"name\": \"body/resample\"");
  }

  TEST_CASE("the paper's tracker follows the walker with its five tasks, from edges too") {
    const Scene scene;
    CHECK(scene.error_of_run("--device none --preset paper --views cam?.mp4 --report r.json").limbs_mm < 70);
    for (const char* task :
         {"project_cones", "score_silhouettes", "score_edges", "check_poses", "project_skeleton"}) {
      CHECK_SAYS(contents(scene / "r.json"), task);
    }
  }

  TEST_CASE("the rig's unit and up direction are inferred, also when no axis is vertical") {
    const double quarter = CV_PI / 2;
    for (const auto& [turn, units, says] : {std::tuple{cv::Vec3d{-quarter, 0, 0}, 1000.0, "in mm with y up"},
                                            {{2 * quarter, 0, 0}, 1.0, "in m with -z up"},
                                            {{0.7, 0.4, 0}, 100.0, "in cm with (0."}}) {
      const Scene scene;
      scene.move_world(cv::Affine3d(turn, {2, -1, 5}), units);
      const Outcome outcome = scene.track("--device none");
      CHECK_SAYS(outcome.output, says);
      CHECK_SAYS(outcome.output, "a subject 1.7");
      check_tracked(joint_error(scene.rows(), scene.rows("truth.csv")));
    }
  }

  TEST_CASE("with nobody in view the rows are empty, and tracking resumes") {
    const Scene scene;
    scene.blank(0, 3);
    scene.blank(16, 22);
    REQUIRE(scene.track("--device none").status == 0);
    auto truth = scene.rows("truth.csv");
    for (const JointsRow& row : scene.rows()) {
      CHECK(row.joints.has_value() == (row.frame >= 3 && (row.frame < 16 || row.frame >= 22)));
      if (!row.joints) truth.at(row.frame).joints.reset();
    }
    CHECK(scene.rows().size() == frames);
    CHECK(joint_error(scene.rows(), truth).limbs_mm < 35);
  }

  TEST_CASE("chosen cameras, half-size footage and a later start all work") {
    const Scene scene;
    REQUIRE(shell(scene, "ffmpeg -v error -i cam2/%06d.png -vf scale=200:150 -frames:v 28 -c:v ffv1 half.mkv")
                .status == 0);
    const Outcome outcome =
        scene.track("--device none --cameras cam4 cam2 cam1 --frames 10: --fps 50", "cam4 half.mkv cam1");
    CHECK_SAYS(outcome.output, "the intrinsics are scaled");
    CHECK_SAYS(outcome.output, "half.mkv ends first");
    CHECK_SAYS(contents(scene / "out.csv"), "confidence\n10,0.200000,");
    const auto truth = scene.rows("truth.csv");
    CHECK(joint_error(scene.rows(), {truth.begin() + 10, truth.begin() + 28}).limbs_mm < 45);
  }

  TEST_CASE("videos that drift apart stop the run where they do, and a poor fit is pointed out") {
    const Scene scene;
    REQUIRE(shell(scene,
                  "ffmpeg -v error -r 50 -i cam1/%06d.png -c:v ffv1 a.mkv && ffmpeg -v error -r 30 -i "
                  "cam2/%06d.png -c:v ffv1 b.mkv")
                .status == 0);
    const Outcome outcome = scene.track("--device none", "a.mkv b.mkv cam3 cam4");
    CHECK(outcome.status == 1);
    CHECK_SAYS(outcome.output, "b.mkv: its frame 3 is 0.040 s away");
    CHECK(scene.rows().size() == 3);
    CHECK_SAYS(scene.track("--device none --up -z --frames :3").output, "--up");
  }

  TEST_CASE("a rig that does not fit its views is named, and earlier output stays") {
    const Scene scene;
    scene.write("out.csv", "earlier");
    REQUIRE(shell(scene, "ffmpeg -v error -i cam2/%06d.png -vf transpose -c:v ffv1 turned.mkv").status == 0);
    for (const auto& [views, says] :
         {std::pair{"cam1 cam2 cam3", "calibration.toml: 4 cameras are in use"},
          {"cam1 turned.mkv cam3 cam4", "camera 'cam2' in calibration.toml is calibrated for 400x300; turn"},
          {"cam1 cam2 cam3 cam9", "cam9: no such file"},
          {"cam1 cam3 cam2 cam4", "calibration.toml: the rig does not fit its views"},
          {"cam?.mp4", "must be white on black"}}) {
      const Outcome outcome = scene.track("--quiet --device none", views);
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, says);
      CHECK(std::ranges::count(outcome.output, '\n') == 1);
    }
    scene.blank(0, frames);
    CHECK_SAYS(scene.track("--device none").output, "shows a subject");
    CHECK(contents(scene / "out.csv") == "earlier");
  }
}

TEST_SUITE("body-data" * doctest::skip(lacks_data())) {
  TEST_CASE("recorded motion is tracked within 25 mm, with at most 2% of frames lost") {
    const Folder folder;
    for (const char* name : {"walk", "run", "kick", "punch"}) {
      const Path clip = data("body") / name;
      CAPTURE(clip);
      REQUIRE(
          shell(folder,
                fmt::format("marey body --rig '{0}/calibration.toml' --silhouettes '{0}'/mask* --out out.csv",
                            clip.string()))
              .status == 0);
      const JointError error = joint_error(read_joints(folder / "out.csv"), read_joints(clip / "truth.csv"));
      CHECK(error.limbs_mm <= 25);
      CHECK(error.lost_share <= 0.02);
    }
  }
}

}  // namespace marey::test
