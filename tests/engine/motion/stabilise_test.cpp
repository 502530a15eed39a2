#include <opencv2/imgproc.hpp>

#include "engine/motion/steady_path.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

constexpr Size steady_size{320, 240};

/// A pan of 2 px a frame, with a shake of up to `shake_px` and a little roll.
cv::Matx33d frame_from_world(int frame, double shake_px) {
  const double turn = 0.002 * shake_px * std::sin(1.9 * frame);
  const cv::Matx33d centred(1, 0, -200 - 2 * frame + shake_px * std::sin(1.3 * frame), 0, 1,
                            -160 + shake_px * std::cos(2.1 * frame), 0, 0, 1);
  return cv::Matx33d(std::cos(turn), -std::sin(turn), 159.5, std::sin(turn), std::cos(turn), 119.5, 0, 0, 1) *
         centred;
}

std::vector<CameraMotion> motions_with(const std::function<double(int frame)>& shake_px, int frames) {
  std::vector<CameraMotion> motions(frames);
  for (int frame = 0; frame < frames; ++frame) {
    const cv::Matx33f step =
        frame_from_world(frame, shake_px(frame)) * frame_from_world(frame - 1, shake_px(frame - 1)).inv();
    std::ranges::copy(step.val, motions[frame].current_from_previous.h);
    motions[frame].status = frame == 0 ? camera_unknown : camera_ok;
  }
  return motions;
}

/// How far the steady pictures' corners stay inside their frames, at the least.
double least_room_px(const motion::SteadyPath& path) {
  double least = 1e9;
  for (const Homography& view : path.frame_from_steady) {
    for (const cv::Vec3f& corner : {cv::Vec3f(0, 0, 1), {319, 0, 1}, {0, 239, 1}, {319, 239, 1}}) {
      const cv::Vec3f at = cv::Matx33f(view.h) * corner;
      least = std::min<double>(least, std::min({at[0], at[1], 319 - at[0], 239 - at[1]}));
    }
  }
  return least;
}

}  // namespace

TEST_SUITE("motion") {
  TEST_CASE(
      "a steady pan needs no crop, a shake the least that hides the borders, and a jolt no more than "
      "allowed") {
    const auto plan = [](const std::function<double(int)>& shake_px, double max_crop) {
      return motion::plan_steady_path(motions_with(shake_px, 200), steady_size, {50, max_crop});
    };
    CHECK(plan([](int /*frame*/) { return 0; }, 0.2).crop < 1e-4);

    const motion::SteadyPath shaken = plan([](int /*frame*/) { return 5; }, 0.2);
    CHECK(std::abs(least_room_px(shaken)) < 1e-3);
    CHECK(shaken.shake_after_px < 0.01 * shaken.shake_before_px);

    for (const double max_crop : {0.1, 0.0}) {
      const motion::SteadyPath jolted = plan([](int frame) { return frame / 4 == 25 ? 60 : 3; }, max_crop);
      CHECK(jolted.crop <= max_crop);
      CHECK(least_room_px(jolted) > -1e-3);
    }
  }

  TEST_CASE("the path is not smoothed across a cut") {
    std::vector<CameraMotion> motions(60, {{{1, 0, 9, 0, 1, 0, 0, 0, 1}}, 1, 99, camera_ok});
    for (int frame = 30; frame < 60; ++frame) motions[frame].current_from_previous.h[2] = -9;
    CHECK(motion::plan_steady_path(motions, steady_size, {}).crop > 0.1);
    motions[30].status = camera_unknown;
    CHECK(motion::plan_steady_path(motions, steady_size, {}).crop < 1e-4);
  }

  TEST_CASE("stabilise keeps a pan, takes out the shake, and shows no border") {
    const Workspace folder;
    const cv::Mat world = texture({520, 340}) * 0.7 + 60;
    folder.run("mkdir shaky");
    for (int frame = 0; frame < 40; ++frame) {
      cv::Mat image;
      cv::warpPerspective(world, image, frame_from_world(frame, 5), {320, 240}, cv::INTER_CUBIC);
      image({10 + 6 * frame, 20, 50, 50}) = 255;
      cv::imwrite(folder / fmt::format("shaky/{}.png", frame), image);
    }
    cv::Mat quarter = cv::Mat::zeros(240, 320, CV_8U);
    quarter({0, 120, 160, 120}) = 255;
    cv::imwrite(folder / "quarter.png", quarter);
    for (const std::string& where :
         {std::string(" --device none"), on_device, " --mask quarter.png" + on_device}) {
      CAPTURE(where);
      folder.run("marey stabilise shaky --frames 2: --out steady --report r.json" + where);
      CHECK(folder.json("r.json").dump().find("\"crop\":0.0") != std::string::npos);
      cv::Mat last;
      for (int frame = 2; frame < 40; ++frame) {
        cv::Mat image = cv::imread(folder / fmt::format("steady/{:06}.png", frame), cv::IMREAD_GRAYSCALE);
        REQUIRE(image.size() == cv::Size(320, 240));
        CHECK(cv::countNonZero(image < 50) == 0);
        image.rowRange(100, 228).convertTo(image, CV_32F);
        if (!last.empty()) CHECK(cv::norm(cv::phaseCorrelate(last, image) - cv::Point2d(-2.1, 0)) < 0.5);
        last = image;
      }
    }
    folder.run("marey stabilise shaky --out steady.mp4");
    CHECK(shell(folder,
                "ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 steady.mp4")
              .output == "40\n");
    CHECK_SAYS(shell(folder, "marey stabilise shaky/0.png --out x.mp4").output, "stabilise takes a clip");
    CHECK_SAYS(shell(folder, "marey stabilise shaky --live --out x.mp4").output, "reads its input twice");
  }
}

}  // namespace marey::test
