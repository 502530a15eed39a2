#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/rig.hpp"
#include "io/rigs/rig_file.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/board_scene.hpp"
#include "tests/support/rig_error.hpp"

namespace marey::test {

TEST_SUITE("calibrate") {
  TEST_CASE("a chain of cameras is recovered, from boards that look the same when turned") {
    for (const Size corners : {Size{8, 6}, {5, 5}}) {
      const Workspace folder;
      const BoardScene scene(folder, corners);
      // The outer cameras never see the board together, and one of them is a video.
      for (int frame = 0; frame < BoardScene::frames; ++frame)
        cv::imwrite(folder / fmt::format("{}/{}.png", frame % 2 == 0 ? "left" : "right", frame),
                    texture(BoardScene::size, 1, 6));
      folder.run("ffmpeg -v error -i right/%d.png -c:v ffv1 right.mkv");
      folder.run(
          fmt::format("marey calibrate --views left right.mkv 'middle/*.png' --board {}x{} --square 0.05 "
                      "--lens pinhole --out rig.toml --report r.json",
                      corners.width, corners.height));

      const Rig rig = read_rig(folder / "rig.toml");
      CHECK(rig.names == std::vector<std::string>{"cam01", "cam02", "cam03"});
      for (const auto& [found, truth] :
           {std::pair{rig.cameras[1], scene.cameras[2]}, {rig.cameras[2], scene.cameras[1]}}) {
        CHECK(std::abs(found.fx / truth.fx - 1) < 0.01);
        CHECK(length(position_of(found) - position_of(truth)) < 0.01);
        CHECK(cv::norm(cv::Matx33f(found.rotation) - cv::Matx33f(truth.rotation)) < 0.02);
      }
      CHECK_SAYS(contents(folder / "r.json"), "rms_in_rig_px cam03");
    }
  }

  TEST_CASE("a small board is found in a large frame of a raw stream") {
    const Workspace folder;
    const BoardScene scene(folder, {8, 6});
    folder.run(
        "ffmpeg -v error -i left/%d.png -vf scale=264:198,pad=1920:1080:828:441:gray -crf 5 -pix_fmt yuv420p "
        "far.h264");
    const Outcome outcome =
        shell(folder, "marey calibrate --views far.h264 --board 8x6 --samples 6 --out rig.toml");
    CHECK_SAYS(outcome.output, "over 6 frames");
    CHECK_SAYS(outcome.output, "only near its centre");
  }

  TEST_CASE("calibrate names what keeps it from a result") {
    const Workspace folder;
    const BoardScene scene(folder, {8, 6});
    folder.run(
        "mkdir still mixed && for i in 0 1 2 3 4 5 6 7; do cp left/0.png still/$i.png; cp middle/$((i * 5 % "
        "11)).png mixed/$i.png; done && marey calibrate --views left middle --board 8x6 --only-lenses --out "
        "lenses.toml");
    for (const auto& [options, cause] :
         {std::pair<std::string, std::string>{"in --board 8x6",
                                              "in: no frame shows a whole chessboard of 8x6"},
          {"left --board 9x7", "one less than the squares"},
          {"left/0.png left/1.png --board 8x6", "only 2 of its frames"},
          {"still --board 8x6", "faces one way"},
          {"left mixed --board 8x6 --square 0.05", "agree on the board's poses at no lag"},
          {"left/0.png middle/0.png --board 8x6 --square 0.05 --lenses lenses.toml", "which way round"},
          {"in in in --board 8x6 --square 0.05 --lenses lenses.toml",
           "has 2 cameras (left, middle), but there are 3 views"},
          {"left --board 8x6 --lens wide --lenses lenses.toml", "either --lens or --lenses"},
          {"left", "give --board"},
          {"left middle --from-person", "takes --height"},
          {"left middle --board 8x6", "takes --square"},
          {"left/* middle/* --board 8x6", "quote each camera's glob"},
          {"left --board 8x6 --frames 50:", "ends before frame 50"},
          {"left --board 8", "such as 9x6"}}) {
      CHECK_SAYS(shell(folder, "marey calibrate --out rig.toml --views " + options).output, cause);
      CHECK_FALSE(exists(folder / "rig.toml"));
    }
  }
}

TEST_SUITE("calibrate-data") {
  TEST_CASE("OpenCV's chessboard pairs calibrate within a quarter of a pixel") {
    if (lacks_data()) return;
    const Workspace folder;
    folder.run(
        fmt::format("marey calibrate --views '{0}/left*.jpg' '{0}/right*.jpg' --board 9x6 --square 0.025 "
                    "--out rig.toml --report r.json",
                    data("multiview/chessboard").string()));
    for (const char* figure : {"rms_px left", "rms_px right", "rms_in_rig_px left", "rms_in_rig_px right"})
      CHECK(folder.json("r.json").at(figure) <= 0.25);
    const Rig rig = read_rig(folder / "rig.toml");
    CHECK(std::abs(rig.cameras[0].fx - 535.9) < 5);  // As in OpenCV's own left_intrinsics.yml.
    CHECK(std::abs(rig.cameras[1].translation[0] + 0.083) < 0.002);
  }

  TEST_CASE("four webcams that are only roughly in step calibrate from a small inverted ChArUco board") {
    if (lacks_data()) return;
    const Workspace folder;
    folder.run(fmt::format(
        "marey calibrate --views '{}'/cam_?.mp4 --board 3x4 --square 0.054 --out rig.toml --report r.json",
        data("tune/charuco").string()));
    for (int camera = 0; camera < 4; ++camera)
      CHECK(folder.json("r.json").at(fmt::format("rms_in_rig_px cam_{}", camera)) < 0.4);

    // Caliscope's rig leaves 0.8 px on these corners, and has the nearest two cameras 2 cm closer together.
    const RigError error(read_rig(folder / "rig.toml").cameras,
                         read_rig(data("tune/charuco/camera_array.toml")).cameras);
    CHECK(error.focal < 0.03);
    CHECK(error.distance < 0.06);
  }
}

}  // namespace marey::test
