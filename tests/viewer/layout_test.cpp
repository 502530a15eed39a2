// The room that the picture gets, and what is remembered of the panels.
#include "viewer/layout.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {

TEST_SUITE("viewer") {
  TEST_CASE("in a small window the picture gets most of the room, and a changed layout comes back") {
    const Workspace folder;
    const ViewerWindow::Start start{.before = "XDG_CONFIG_HOME=" + folder.path().string(),
                                    .screen = "1366x700"};
    const auto share_of_stage = [](ViewerWindow& window) {
      window.settled();
      return window.place_of("stage").area() / (1366 * 700);
    };
    double arranged = 0;
    {
      ViewerWindow window(folder.path(), "motion in --device none --paused", start);
      const double usual = share_of_stage(window);
      CHECK(usual > 0.6);
      const auto controls = window.settled()["controls"];
      CHECK((controls.contains("threshold") && controls.contains("show mask") &&
             !controls.contains("max-return")));
      window.press("Tab");
      CHECK(share_of_stage(window) > 0.85);
      window.press("Tab");
      CHECK(share_of_stage(window) == usual);

      window.click("fold Tracking");
      window.click("panel Plots");
      window.drag(window.point_in("settings' edge"), window.point_in("settings' edge") + cv::Point2d(60, 0));
      window.click("panel Scheduler");
      arranged = share_of_stage(window);
      CHECK(arranged < usual);
      CHECK(window.quit() == 0);
    }
    ViewerWindow window(folder.path(), "motion in --device none --paused", start);
    CHECK(share_of_stage(window) == arranged);
    CHECK(window.settled()["controls"].contains("window"));
    window.click("View");
    window.click("Default layout");
    CHECK(share_of_stage(window) > 0.6);
  }

  TEST_CASE("a layout that cannot be read gives the default one, and its file stays") {
    const Folder folder;
    for (const char* text :
         {"{\"version\": 2}", "{\"version\": 1, \"open\": {\"Draw\": false}, \"lengths\": 3}", "[", ""}) {
      viewer::Layout layout(folder.write("viewer.json", text));
      CHECK_SAYS(layout.why_unread, "viewer.json");
      CHECK(layout.is_open("Draw"));
      layout.set_open("Layers", false);
      layout.save();
      CHECK(contents(folder / "viewer.json") == text);
    }
  }

  TEST_CASE("nothing of a slider lies over its value") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --device none --paused --threshold 31.5");
    window.settled();
    const cv::Mat slider = pixels_of(window, "threshold");
    const cv::Scalar handle_blue{0xbd, 0x6f, 0x3a};
    CHECK(count_near(slider.rowRange(0, slider.rows - 4), handle_blue) == 0);
    CHECK(count_near(slider.colRange(0, slider.cols / 2), handle_blue) > slider.cols);
    CHECK(count_near(slider.colRange(slider.cols * 3 / 5, slider.cols), handle_blue) == 0);
  }
}

}  // namespace marey::test
