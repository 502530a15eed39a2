#include "tests/cli/workspace.hpp"
#include "tests/support/board_scene.hpp"
#include "tests/support/layered_scene.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {

TEST_SUITE("viewer") {
  TEST_CASE("features follow their limit, and matches show in both images") {
    const Workspace folder;
    {
      ViewerWindow window(folder.path(), "features in --paused --device none");
      CHECK(window.settled()["layers"]["features"] > 100);
      window.set_slider("max-features", "40");
      window.press("Right");
      CHECK(window.settled()["layers"]["features"] == 40);
      CHECK(window.settled()["frame"] == 1);
      window.click("show scale space");
      CHECK(window.settled()["layers"].contains("scale space"));
    }
    ViewerWindow window(folder.path(), "register in/0.png in/5.png --device none");
    window.settled();
    for (const char* picture : {"picture input", "picture input 2"})
      CHECK(count_near(pixels_of(window, picture), inlier_green) > 200);
    cv::Mat channels[3];
    cv::split(part_of(pixels_of(window, "picture A on B"), {170, 20, 40, 120}, MovingScene::size), channels);
    CHECK(cv::mean(cv::abs(channels[0] - channels[2]))[0] < 3);
  }

  TEST_CASE("an end of stereo's range goes from auto to a number and back") {
    const Workspace folder;
    const Size size{200, 150};
    LayeredScene::write(folder, size);
    cv::imwrite(folder / "right.png",
                LayeredScene::seen_by(LayeredScene::camera_at(size, 0.2, 0, 0, false)).image);
    ViewerWindow window(folder.path(), "stereo v0.png right.png --device none");
    const auto picture = [&] {
      CHECK(window.settled()["error"] == "");
      cv::Mat shown;  // A message takes room from the picture.
      cv::resize(pixels_of(window, "picture disparity"), shown, {size.width, size.height});
      return shown;
    };
    const cv::Mat found = picture();
    window.click("max-disparity");
    window.settled();
    window.set_slider("max-disparity", "15");
    CHECK(cv::norm(picture(), found, cv::NORM_L1) / static_cast<double>(found.total()) > 10);
    window.click("auto max-disparity");
    CHECK(cv::norm(picture(), found, cv::NORM_L1) / static_cast<double>(found.total()) < 10);
  }

  TEST_CASE("disparity and depth show the card brighter than the wall") {
    const Workspace folder;
    const Size size{200, 150};
    LayeredScene::write(folder, size);
    cv::imwrite(folder / "right.png",
                LayeredScene::seen_by(LayeredScene::camera_at(size, 0.2, 0, 0, false)).image);
    for (const auto& [job, picture] : {std::pair<std::string, std::string>{
                                           "stereo v0.png right.png --max-disparity 31", "picture disparity"},
                                       {"stereo v0.png right.png", "picture disparity"},
                                       {"depth --rig rig.toml --views v?.png", "picture v0"}}) {
      ViewerWindow window(folder.path(), job + " --device none");
      CHECK(window.settled()["error"] == "");
      const auto green_in = [&, shown = pixels_of(window, picture)](cv::Rect part) {
        return cv::mean(part_of(shown, part, size))[1];
      };
      CHECK(green_in({80, 55, 40, 40}) > green_in({140, 55, 30, 40}) + 100);
    }
  }

  TEST_CASE("calibrate shows the corners in every view, what they cover, and their errors") {
    const Workspace folder;
    const BoardScene scene(folder, {8, 6});
    ViewerWindow window(folder.path(), "calibrate --views left middle right --board 8x6 --paused");
    CHECK(window.settled()["layers"]["corners"] == 3 * 48);
    CHECK(window.settled()["controls"].contains("room"));

    // The board stays near the middle of each picture.
    folder.run(
        "marey calibrate --views left middle right --board 8x6 --square 0.05 --out rig.toml --report r.json");
    const auto cameras = window.settled()["tables"]["Calibration"];
    REQUIRE(cameras.size() == 3);
    for (const auto& camera : cameras) {
      const double rms_px = folder.json("r.json")["rms_px " + camera["camera"].get<std::string>()];
      CHECK(std::abs(std::stod(camera["error"].get<std::string>()) - rms_px) < 0.011);
      CHECK(std::abs(std::stoi(camera["covered"].get<std::string>()) - 35) < 20);
    }
    const cv::Mat shaded = pixels_of(window, "picture left");
    CHECK(count_near(shaded, {0xff, 0x9a, 0x4c}) > 200);
    window.click("show coverage");
    const cv::Mat bare = pixels_of(window, "picture left");
    const auto change_in = [&](cv::Rect part) {
      return mean_difference(part_of(shaded, part, BoardScene::size), part_of(bare, part, BoardScene::size));
    };
    CHECK(change_in({440, 320, 30, 30}) > 20);
    CHECK(change_in({220, 160, 40, 40}) == 0);
  }
}

}  // namespace marey::test
