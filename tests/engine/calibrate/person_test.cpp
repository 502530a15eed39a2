// Rigs from a person who moves about, and rigs that are checked against one.
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "io/rigs/rig_file.hpp"
#include "tests/support/keypoint_scene.hpp"
#include "tests/support/rig_error.hpp"

namespace marey::test {
namespace {

struct PersonRoom : KeypointScene {
  [[nodiscard]] Outcome try_calibrating() const {
    return shell(
        *this,
        "marey calibrate --from-person --height 1.75 --keypoints cam? --lenses calibration.toml --fps 30 "
        "--device none --out rig.toml --report r.json");
  }

  [[nodiscard]] Outcome check_rig(const std::string& options) const {
    return shell(*this, "marey rig --keypoints cam? --fps 30 --device none " + options);
  }
};

}  // namespace

TEST_SUITE("calibrate-person") {
  TEST_CASE_FIXTURE(
      PersonRoom,
      "a walker gives the places, the lags and the floor, despite a bystander and exchanged sides") {
    lags = {0, 47.3, -20.6};
    people.emplace_back([](double) {
      Joints joints = uneven_walker(0);
      for (Vec3& joint : joints) joint += Vec3{0.8F, 1.2F, 0};
      return joints;
    });
    spoil = [](int view, int frame, std::vector<io::NumberedPose>& poses) {
      for (io::NumberedPose& one : poses) {
        if (view == 1 && frame % 50 < 8) one.pose = keypoints::exchanged(one.pose);
        if (view == 2 && frame % 7 == 0) one.pose[frame % keypoints::limb_keypoints].at.y += 150;
      }
    };
    write_files(300);
    const Outcome outcome = try_calibrating();
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_SAYS(outcome.output, "with an uncertainty of");
    const RigError error(read_rig(*this / "rig.toml").cameras, read_rig(*this / "calibration.toml").cameras);
    CHECK(error.distance < 0.03);
    CHECK(error.up_deg < 1);
    CHECK(std::abs(error.height_m) < 0.05);
    const auto report = nlohmann::json::parse(contents(*this / "r.json"));
    const Rig rig = read_rig(*this / "rig.toml");
    for (std::size_t view = 0; view < lags.size(); ++view)
      CHECK(std::abs(report.at("lag_frames " + rig.names[view]).get<double>() - lags[view]) < 0.4);
  }

  TEST_CASE_FIXTURE(
      PersonRoom,
      "a person who stands still, a steady walk with a lag, and views of different motions are refused") {
    const auto check_refused = [&](const char* cause) {
      write_files(120);
      CHECK_SAYS(try_calibrating().output, cause);
      CHECK_FALSE(exists(*this / "rig.toml"));
    };
    lags = {0, 0};
    people = {[](double time_s) { return uneven_walker(0.01 * std::sin(time_s)); }};
    check_refused("stands still");

    // Walking in a circle at a steady pace, a lag of a stride looks like a camera further round.
    lags = {0, 17};
    people = {[](double time_s) { return demo::walker_at(30 + time_s).joints; }};
    check_refused("the motion repeats");

    spoil = [](int view, int frame, std::vector<io::NumberedPose>& poses) {
      for (int i = 0; view == 1 && i < keypoints::limb_keypoints; ++i)
        poses[0].pose[i].at =
            poses[0].pose[i].at + 30 * Vec2{std::sin(static_cast<float>(frame * (i + 2)) / 30),
                                            std::cos(static_cast<float>(frame * (14 - i)) / 30)};
    };
    check_refused("shows no motion that");
  }

  TEST_CASE_FIXTURE(PersonRoom, "marey rig checks by keypoints, and fails a wrong lag or a knocked camera") {
    lags = {0, 12, 0};
    write_files(120);
    const Outcome good = check_rig("calibration.toml --out rig.png");
    CHECK(good.status == 0);
    CHECK_SAYS(good.output, "the rig fits its views; it is in m with z up, and the subject is 1.7");
    CHECK_SAYS(good.output, "has a lag of 12");
    CHECK(check_rig("calibration.toml --lags 0 12 0").status == 0);
    const Outcome late = check_rig("calibration.toml --lags 0 42 0");
    CHECK(late.status != 0);
    CHECK_SAYS(late.output, "the views fit --lags 0 12");

    // The picture has the floor as a dark line across the side view, and the cameras in blue.
    const cv::Mat picture = cv::imread(*this / "rig.png");
    REQUIRE(picture.size() == cv::Size(1280, 640));
    cv::Mat dark, blue, rows;
    cv::inRange(picture({645, 5, 630, 630}), cv::Scalar::all(0), cv::Scalar::all(80), dark);
    cv::inRange(picture({0, 0, 640, 640}), cv::Scalar(180, 90, 0), cv::Scalar(240, 160, 100), blue);
    cv::reduce(dark, rows, 1, cv::REDUCE_AVG);
    CHECK(cv::countNonZero(rows > 200) > 0);
    CHECK(cv::countNonZero(blue) > 100);

    Rig rig = read_rig(*this / "calibration.toml");
    rig.cameras[2].cy += 0.035F * rig.cameras[2].fy;  // As if it were tipped by two degrees.
    write("knocked.toml", io::rig_as_toml(rig));
    const Outcome knocked = check_rig("knocked.toml --out never.toml --out knocked.png");
    CHECK(knocked.status != 0);
    CHECK_SAYS(knocked.output, "the keypoints of cam3 as");
    CHECK_FALSE(exists(*this / "never.toml"));
    CHECK(exists(*this / "knocked.png"));

    // A camera that is knocked for a while fails, but only for those frames.
    spoil = [](int view, int frame, std::vector<io::NumberedPose>& poses) {
      for (keypoints::ImagePoint& point : poses[0].pose) point.at.y += view == 2 && frame < 45 ? 30 : 0;
    };
    write_files(150);
    CHECK(check_rig("calibration.toml").status != 0);
    CHECK(check_rig("calibration.toml --frames 50:").status == 0);
  }
}

TEST_SUITE("calibrate-data") {
  TEST_CASE("videos of a real person, and of a rendered one, give their rigs") {
    if (lacks_data()) return;
    for (const auto& [clip, height_m] : {std::pair{"tune/body/dome", 1.84}, {"body/walk", 1.755}}) {
      const Folder folder;
      const Outcome outcome =
          shell(folder, fmt::format("marey calibrate --from-person --height {1} --views '{0}'/cam0?.mp4 "
                                    "--lenses '{0}/calibration.toml' --out rig.toml",
                                    data(clip).string(), height_m));
      REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
      const RigError error(read_rig(folder / "rig.toml").cameras,
                           read_rig(data(clip) / "calibration.toml").cameras);
      CHECK(error.distance < 0.02);
      CHECK(error.up_deg < 2);
      CHECK(std::abs(error.height_m) < 0.06);
    }
  }
}

}  // namespace marey::test
