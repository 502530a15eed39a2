// Where cameras stand in a room, from videos and photographs of a board.
#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/video_output.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/board_studio.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/rig_error.hpp"

namespace marey::test {
namespace {

struct BoardRoom : Folder {
  const cv::Affine3d on_floor{cv::Vec3d(CV_PI, 0, 0), {}};
  Rig truth{{"a", "b", "c"}, {}};

  BoardRoom() {
    for (const cv::Vec3d& place :
         {cv::Vec3d(-0.5, -0.9, 0.8), cv::Vec3d(0.1, -1.1, 0.6), cv::Vec3d(0.6, -0.8, 0.9)}) {
      const double focal = 430 + 60 * place[0];
      truth.cameras.push_back(
          camera_looking_at({640, 480}, {focal, focal, 321, 238, 0, {-0.08}, false}, place, {0, 0, 0.3}));
    }
    write("lenses.toml", io::rig_as_toml(truth));
  }

  /// The board is waved for 7 s, and then laid down.
  void record(const BoardPrint& print, int view, double rate, double start_s,
              double knocked_s = INFINITY) const {
    io::VideoOutput video(*this / (truth.names[view] + ".mp4"), {{640, 480}, rate});
    const BoardRenderer renderer(truth.cameras[view], 1);
    for (int frame = 0; start_s + frame / rate < 9; ++frame) {
      const double time_s = start_s + frame / rate;
      cv::Mat image = renderer.render(print, time_s < 7 ? waved_board(time_s, {0, 0, 0.45}, 0.2) : on_floor);
      if (time_s > knocked_s) image = shifted(image, 8, 0);
      cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
      video.write(as_view<Bgr>(image), frame / rate);
    }
    video.close();
    video.publish();
  }

  [[nodiscard]] RigError calibrate(const std::string& options) const {
    const Outcome outcome =
        shell(*this, "marey calibrate --square 0.06 --out rig.toml --report r.json " + options);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    return {read_rig(*this / "rig.toml").cameras, truth.cameras};
  }

  void check_on_floor(const RigError& error) const {
    CHECK(error.distance < 0.005);
    CHECK(error.focal < 0.015);
    CHECK(error.up_deg < 0.3);
    CHECK(std::abs(error.height_m) < 0.005);
    CHECK(std::abs(length(position_of(read_rig(*this / "rig.toml").cameras[0])) -
                   length(position_of(truth.cameras[0]))) < 0.01);
  }
};

}  // namespace

TEST_SUITE("calibrate") {
  TEST_CASE_FIXTURE(
      BoardRoom,
      "cameras that start apart and differ in rate are placed, with the floor where the board is laid") {
    for (const BoardPrint& print :
         {BoardPrint::chessboard({6, 4}, 0.06), BoardPrint::charuco({4, 3}, 0.06, 0)}) {
      record(print, 0, 15, 1);
      record(print, 1, 15, 2.43);
      record(print, 2, 20, 0);
      const std::string options =
          fmt::format("--views ?.mp4 --samples 60 --board {}", print.image.cols > 500 ? "6x4" : "4x3");
      check_on_floor(calibrate(options));
      const auto report = nlohmann::json::parse(contents(*this / "r.json"));
      CHECK(std::abs(report.at("lag_frames b").get<double>() + 1.43 * 15) < 0.1);
      CHECK(std::abs(report.at("lag_frames c").get<double>() - 15) < 0.1);
    }

    CHECK(calibrate("--views ?.mp4 --samples 40 --board 4x3 --lenses lenses.toml --origin camera").distance <
          0.005);
    CHECK(length(position_of(read_rig(*this / "rig.toml").cameras[0])) == 0);

    record(BoardPrint::charuco({4, 3}, 0.06, 0), 2, 20, 0, 5);
    CHECK_SAYS(
        shell(*this, "marey calibrate --views ?.mp4 --samples 60 --board 4x3 --square 0.06 --out rig.toml")
            .output,
        "'c' turns against the other cameras");
  }

  TEST_CASE_FIXTURE(BoardRoom, "known lenses and a photograph each of a board on the floor give the rig") {
    const BoardPrint print = BoardPrint::chessboard({7, 4}, 0.06);
    const auto photograph = [&](const cv::Affine3d& pose) {
      for (std::size_t i = 0; i < truth.names.size(); ++i)
        cv::imwrite(*this / (truth.names[i] + ".png"), BoardRenderer(truth.cameras[i]).render(print, pose));
    };
    photograph(on_floor);
    check_on_floor(calibrate("--views ?.png --board 7x4 --lenses lenses.toml"));

    // Lenses go by name, or else by order, and may come in a file each.
    std::ranges::reverse(truth.cameras);
    check_on_floor(calibrate("--views c.png b.png a.png --board 7x4 --lenses lenses.toml"));
    std::ranges::reverse(truth.cameras);
    for (std::size_t i = 0; i < truth.names.size(); ++i)
      write(fmt::format("lens{}.toml", i), io::rig_as_toml({{"phone"}, {truth.cameras[i]}}));
    check_on_floor(calibrate("--views ?.png --board 7x4 --lenses lens?.toml"));
    CHECK(read_rig(*this / "rig.toml").names == truth.names);

    Camera zoomed = truth.cameras[1];
    zoomed.fx = zoomed.fy = 1.25F * zoomed.fx;
    write("lens1.toml", io::rig_as_toml({{"phone"}, {zoomed}}));
    CHECK_SAYS(
        shell(*this,
              "marey calibrate --views ?.png --board 7x4 --square 0.06 --lenses lens?.toml --out rig.toml")
            .output,
        "with a shorter focal length");

    // A board that leans or hangs on a wall is no floor, unless the user says so.
    photograph({cv::Vec3d(CV_PI + 0.35, 0, 0), {0, 0, 0.1}});
    CHECK(calibrate("--views ?.png --board 7x4 --lenses lenses.toml").distance < 0.005);
    CHECK(length(position_of(read_rig(*this / "rig.toml").cameras[0])) == 0);
    photograph({cv::Vec3d(-CV_PI / 2, 0, 0), {0, 0, 0.3}});
    CHECK(calibrate("--views ?.png --board 7x4 --lenses lenses.toml").distance < 0.005);
    CHECK(length(position_of(read_rig(*this / "rig.toml").cameras[0])) == 0);
    CHECK(std::abs(calibrate("--views ?.png --board 7x4 --lenses lenses.toml --origin board").up_deg - 90) <
          0.3);
  }
}

}  // namespace marey::test
