// Sides A and B.
#include <set>

#include "tests/cli/workspace.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {

TEST_SUITE("viewer") {
  TEST_CASE("A and B play on the same frame, each with its own settings' result") {
    const Workspace folder;
    folder.run("marey motion in --device none --max-corners 200 --out a");
    const std::vector<double> inliers_of_a = folder.column("a/camera.csv", "inliers");
    ViewerWindow window(folder.path(), "motion in --device none --max-corners 200 --paused");
    window.settled();
    window.press("Right k");
    window.click("fold Corners");
    window.set_slider("max-corners", "40");

    window.press("l space");
    std::set<int> seen;
    window.until([&](const auto& status) {
      if (status.contains("a")) CHECK(status["a"]["frame"] == status["frame"]);
      if (status.contains("a")) seen.insert(status["frame"].template get<int>());
      return seen.size() == 8;
    });

    for (const int frame : {6, 3}) {
      window.click("scrubber", frame / 7.0);
      const auto status = window.settled();
      CHECK((status["frame"] == frame && status["a"]["frame"] == frame));
      CHECK((status["exact"] == true && status["a"]["exact"] == true));
      CHECK(status["layers"]["inliers and outliers"] <= 40);
      CHECK(status["a"]["layers"]["inliers and outliers"] >= inliers_of_a.at(frame));
    }

    // Without layers, both sides are the same picture.
    for (const std::string layer : {"boxes", "mask", "inliers and outliers"}) window.click("show " + layer);
    window.click("forth");
    const cv::Rect part(20, 60, 200, 100);
    CHECK(mean_difference(part_of(pixels_of(window, "A picture input"), part, MovingScene::size),
                          part_of(pixels_of(window, "picture input"), part, MovingScene::size)) < 1);

    window.click("forget A");
    window.press("Right");
    CHECK(window.settled()["frame"] == 5);
    CHECK_FALSE(window.settled().contains("a"));
    CHECK(window.quit() == 0);
  }
}

}  // namespace marey::test
