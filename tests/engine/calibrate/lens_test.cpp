// One camera's lens, from photographs of boards of every kind.
#include <opencv2/imgproc.hpp>

#include "engine/calibrate/board_finder.hpp"
#include "engine/calibrate/lens_fit.hpp"
#include "engine/geometry/rig.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/board_studio.hpp"

namespace marey::test {
namespace {

// OpenCV's numbers.
constexpr int dictionary_4x4_50 = 0, dictionary_5x5_100 = 5, dictionary_6x6_250 = 10,
              dictionary_original = 16, dictionary_36h11 = 20;

struct Photographs : Folder {
  Camera camera = camera_with({420, 420, 322, 236, 0, {-0.12, 0.04}, false});
  double distance_m = 0.6, reach_m = 0.2;

  static Camera camera_with(const Lens& lens) { return camera_looking_at({640, 480}, lens, {}, {0, 1, 0}); }

  [[nodiscard]] cv::Affine3d pose_in(int number) const {
    return waved_board(2.9 * number, {0, distance_m, 0}, reach_m);
  }

  void take(
      const BoardPrint& print, const std::function<void(cv::Mat&, int)>& spoil = [](cv::Mat&, int) {}) const {
    std::filesystem::create_directory(*this / "photos");
    const BoardRenderer renderer(camera);
    for (int number = 0; number < 14; ++number) {
      cv::Mat image = renderer.render(print, pose_in(number));
      spoil(image, number);
      cv::imwrite(*this / fmt::format("photos/{}.png", number), image);
    }
  }

  [[nodiscard]] Outcome try_calibrating(const std::string& options) const {
    return shell(*this, "marey calibrate --views photos --out lens.toml " + options);
  }

  /// The focal length must be right, and the lens must not fold back. Gives what was printed.
  std::string calibrate(const std::string& options) const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = try_calibrating(options);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    const Camera found = read_rig(*this / "lens.toml").cameras.at(0);
    CHECK_MESSAGE(std::abs(found.fx / camera.fx - 1) < 0.01, outcome.output);
    for (const Vec2 corner : {Vec2{0, 0}, Vec2{639, 479}}) {
      const auto back = project(found, ray_through(found, corner));
      if (found.fisheye == 0) CHECK(length(back.value() - corner) < 0.1);
    }
    CHECK_FALSE(Intrinsics::of(found).folds_within_image());
    return outcome.output;
  }
};

}  // namespace

TEST_SUITE("calibrate") {
  TEST_CASE_FIXTURE(
      Photographs,
      "ChArUco boards are read whatever their dictionary, pattern, colours and stated orientation") {
    struct Case {
      Size corners;
      int dictionary;
      float marker_share;
      bool legacy, inverted, is_stated_turned;
      int first_id = 0;
    };
    for (const Case& one : {Case{{3, 4}, dictionary_4x4_50, 0.75F, false, true, false},
                            Case{{6, 5}, dictionary_5x5_100, 0.7F, true, false, false},
                            Case{{6, 5}, dictionary_6x6_250, 0.8F, false, false, true},
                            Case{{5, 5}, dictionary_original, 0.6F, true, true, false},
                            Case{{4, 6}, dictionary_36h11, 0.75F, false, false, true, 40},
                            Case{{5, 4}, dictionary_4x4_50, 0.5F, false, false, true}}) {
      INFO("dictionary ", one.dictionary, ", markers of ", one.marker_share);
      BoardPrint print =
          BoardPrint::charuco(one.corners, 0.05, one.dictionary, one.marker_share, one.legacy, one.first_id);
      if (one.inverted) print.image = 255 - print.image;
      const calibration::Board board{
          one.is_stated_turned ? Size{one.corners.height, one.corners.width} : one.corners, 0.05};

      // Two poses must give each corner the same number, and so differ by the true motion.
      const BoardRenderer renderer(camera);
      std::vector<cv::Affine3d> stated_from_true;
      reach_m = 0.05;
      for (const int number : {0, 3}) {
        const calibration::FoundBoard found =
            calibration::find_board(board, renderer.render(print, pose_in(number)));
        REQUIRE(found.sighting.has_markers);
        CHECK(std::ranges::all_of(found.sighting.corners, calibration::is_seen));
        const cv::Affine3d seen =
            calibration::pose_of(Intrinsics::of(camera), board, found.sighting.corners).motion();
        stated_from_true.push_back(seen.inv() * cv::Affine3d(cv::Matx33d(cv::Matx33f(camera.rotation))) *
                                   pose_in(number));
        CHECK(cv::norm(stated_from_true.back().translation()) < 0.002);
      }
      CHECK(cv::norm(stated_from_true[0].rotation() - stated_from_true[1].rotation()) < 0.02);
    }
  }

  TEST_CASE("a ChArUco board has the same numbers where its markers cannot be read") {
    const Photographs scene;
    for (const bool inverted : {false, true}) {
      for (const Size stated : {Size{5, 4}, Size{4, 5}}) {
        BoardPrint marked = BoardPrint::charuco({5, 4}, 0.05, dictionary_4x4_50),
                   plain = BoardPrint::chessboard({5, 4}, 0.05);
        const auto corners_of = [&](BoardPrint print) {
          if (inverted) print.image = 255 - print.image;
          return calibration::find_board({stated, 0.05},
                                         BoardRenderer(scene.camera).render(print, scene.pose_in(1)))
              .sighting.corners;
        };
        const auto with = corners_of(marked), without = corners_of(plain);
        REQUIRE(with.size() == 20);
        REQUIRE(without.size() == 20);
        CHECK(calibration::distance_between(with, without) < 0.3);
      }
    }
  }

  TEST_CASE_FIXTURE(Photographs,
                    "a ChArUco board that is partly hidden, or out of the picture, gives the lens") {
    reach_m = 0.33;
    take(BoardPrint::charuco({7, 5}, 0.045, dictionary_5x5_100), [](cv::Mat& image, int number) {
      cv::ellipse(image, {200 + 20 * number, 240}, {35, 150}, 25 * number, 0, 360, 120, cv::FILLED);
    });
    CHECK_SAYS(calibrate("--board 7x5"), "standard lens");
    CHECK_SAYS(try_calibrating("--board 8x6").output, "no frame shows a whole chessboard");
  }

  TEST_CASE_FIXTURE(Photographs, "the lens model is chosen by itself") {
    const BoardPrint print = BoardPrint::chessboard({9, 6}, 0.03);
    take(print);
    CHECK_SAYS(calibrate("--board 9x6"), "standard lens");

    camera = camera_with({170, 170, 318, 243, 0, {0.03, -0.005}, true});
    std::tie(distance_m, reach_m) = std::pair(0.26, 0.17);
    take(print);
    CHECK_SAYS(calibrate("--board 9x6"), "fisheye lens");
    const Camera found = read_rig(*this / "lens.toml").cameras.at(0);
    const Vec3 aside = normalised(Vec3{2, 1, 1});
    CHECK(length(project(found, aside).value() -
                 project(camera, math::world_direction(&camera, aside)).value()) < 1);

    std::filesystem::remove(*this / "lens.toml");
    CHECK_SAYS(try_calibrating("--board 9x6 --lens pinhole").output, "no lens fits it");
    CHECK_FALSE(exists(*this / "lens.toml"));
  }

  TEST_CASE_FIXTURE(
      Photographs,
      "no model folds back, though the board stays in the middle of a lens whose best fit would") {
    camera = camera_with({400, 400, 319.5, 239.5, 0, {-0.35, 0.02}, false});
    REQUIRE(Intrinsics::of(camera).folds_within_image());
    reach_m = 0.06;
    take(BoardPrint::chessboard({9, 6}, 0.03), [](cv::Mat& image, int) {
      cv::Mat outside(image.size(), CV_8U, 255);
      cv::circle(outside, {320, 240}, 220, 0, cv::FILLED);
      image.setTo(150, outside);
    });
    for (const std::string model : {"auto", "standard", "wide", "fisheye"})
      calibrate("--board 9x6 --lens " + model);
  }

  TEST_CASE_FIXTURE(Photographs, "odd photographs are named and left out, the first one too") {
    take(BoardPrint::chessboard({9, 6}, 0.03), [](cv::Mat& image, int number) {
      if (number == 0) cv::rotate(image, image, cv::ROTATE_90_CLOCKWISE);
      if (number == 4) image.setTo(90);
      if (number == 9)
        cv::warpAffine(image.clone(), image, cv::Matx23d(1, 0.12, -30, 0, 0.85, 40), image.size());
    });
    write("photos/6.png", "no picture");
    const std::string printed = calibrate("--board 9x6");
    CHECK_SAYS(printed, "photos/0.png: frame 0 is 480x640, but the others are 640x480; it is left out");
    CHECK_SAYS(printed, "no board is found in photos/4.png");
    CHECK_SAYS(printed, "photos/6.png: ");
    CHECK_SAYS(printed, "far worse fit than the rest: photos/9.png");
  }
}

}  // namespace marey::test
