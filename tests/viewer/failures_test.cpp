// Opening files, and what goes wrong.
#include "tests/cli/workspace.hpp"
#include "tests/viewer/dropping.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {
namespace {

const cv::Scalar error_red{0x29, 0x22, 0x6e};

std::string text_at(ViewerWindow& window, const char* field) { return window.settled()[field]; }

}  // namespace

TEST_SUITE("viewer") {
  TEST_CASE("with no display or no OpenGL, the message says what to do") {
    const Workspace folder;
    const Outcome no_display = shell(folder, "env -u DISPLAY -u WAYLAND_DISPLAY marey view motion in");
    CHECK(no_display.status == 1);
    CHECK_SAYS(no_display.output, "there is no display");
    CHECK_SAYS(no_display.output, "xvfb-run");

    const Desktop desktop;
    const std::string on_desktop = "DISPLAY=" + desktop.name();
    const Outcome old_driver =
        shell(folder, on_desktop + " MESA_GL_VERSION_OVERRIDE=2.1 marey view motion in");
    CHECK(old_driver.status == 1);
    CHECK_SAYS(old_driver.output, "takes OpenGL 3.2");

    CHECK(shell(folder, on_desktop + " marey view motion in --threshold 999").status == 2);
    CHECK(shell(folder, on_desktop + " marey view corners in/0.png --screenshot in/0.png").status == 2);
    const Outcome unattended = shell(folder, on_desktop + " marey view motion absent.mp4 --screenshot s.png");
    CHECK(unattended.status == 1);
    CHECK_SAYS(unattended.output, "absent.mp4");
  }

  TEST_CASE("a bad file or setting shows in the window, which goes on to other files") {
    const Workspace folder;
    folder.write("broken.mp4", "not a video");
    ViewerWindow window(folder.path(), "motion broken.mp4 --device none");
    CHECK_SAYS(text_at(window, "error"), "broken.mp4");
    CHECK(count_near(pixels_of(window, "banner"), error_red, 2) > 5000);

    window.press("ctrl+o");
    window.click("track");
    window.click("browse input");
    window.click("file in");
    window.click("Choose");
    window.click("Open");
    CHECK(text_at(window, "error").empty());
    const int trails = window.settled()["layers"]["trails"];
    CHECK(trails > 100);

    // The host alone has no device to pin to, so only a file can ask for that.
    window.click("place pyramid");
    CHECK_FALSE(window.settled()["controls"].contains("pin: device"));
    window.click("pin: host");
    window.settled();
    drop_files(window.desktop(), {folder.write("pinned.toml", "pin = ['pyramid=device']\n")});
    window.until([](const auto& status) { return status["error"] != ""; });
    CHECK_SAYS(text_at(window, "error"), "cannot pin 'pyramid'");
    window.click("Undo");
    CHECK(text_at(window, "error").empty());
    CHECK(window.settled()["layers"]["trails"] == trails);

    drop_files(window.desktop(), {folder.write("typo.toml", "max-corner = 20\n")});
    window.until([](const auto& status) { return status["error"] != ""; });
    CHECK_SAYS(text_at(window, "error"), "'max-corner' is not among");
    drop_files(window.desktop(), {folder.write("few.toml", "max-corners = 20\n")});
    window.until([](const auto& status) { return status["layers"]["trails"] == 20; });
    drop_files(window.desktop(), {folder / "in/1.png", folder / "in/0.png"});
    window.until(
        [](const auto& status) { return status.contains("layers") && status["layers"].contains("flow"); });
    CHECK_SAYS(text_at(window, "command"), "in/0.png /");
    CHECK(window.quit() == 0);
  }

  TEST_CASE("a device that is lost costs a warning, and no result") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "track in --max-corners 50" + on_device,
                        {with_fault("clEnqueueNDRangeKernel 40 lost")});
    CHECK_SAYS(text_at(window, "warning"), "the work moves to the host");
    CHECK(window.place_of("banner").height > 0);
    CHECK(window.settled()["frame"] == 7);
    CHECK(window.settled()["layers"]["trails"] == 50);
    CHECK(window.settled()["places"]["track"] == "host");
    window.press("Escape Home");
    CHECK(text_at(window, "warning").empty());
    CHECK(window.settled()["frame"] == 0);
  }
}

}  // namespace marey::test
