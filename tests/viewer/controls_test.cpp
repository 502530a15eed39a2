// The transport, the settings and the scheduler's controls.
#include "tests/cli/workspace.hpp"
#include "tests/viewer/screen.hpp"

namespace marey::test {

TEST_SUITE("viewer") {
  TEST_CASE("keys, buttons and the scrubber move through the clip, and a range loops") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --device none --paused");
    const auto frame = [&] { return window.settled()["frame"].get<int>(); };
    CHECK(frame() == 0);
    window.press("Right Right Right");
    CHECK(frame() == 3);
    const cv::Mat third = pixels_of(window, "picture input");
    window.click("back");
    CHECK(frame() == 2);
    CHECK(mean_difference(pixels_of(window, "picture input"), third) > 5);
    window.click("last");
    CHECK(frame() == 7);
    window.click("scrubber", 3 / 7.0);
    CHECK(frame() == 3);
    CHECK(mean_difference(pixels_of(window, "picture input"), third) == 0);

    window.press("i Right Right o space");
    std::vector<int> seen;
    window.until([&](const auto& status) {
      if (seen.empty() || seen.back() != status["frame"]) seen.push_back(status["frame"]);
      return seen.size() > 12;
    });
    CHECK(std::ranges::min(seen) >= 3);
    CHECK(std::ranges::max(seen) <= 5);
    window.click("play");
    CHECK(window.settled()["playing"] == false);

    window.press("l space");
    CHECK(frame() == 7);
  }

  TEST_CASE("a change recomputes the paused frame, is compared with A, and is reset") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "corners in --device none");
    const auto corners = [&] { return window.settled()["layers"]["corners"].get<int>(); };
    const int all = corners();
    window.press("k");
    window.set_slider("max-corners", "25");
    CHECK(corners() == 25);
    const int in_a = count_near(pixels_of(window, "A picture input"), inlier_green);
    CHECK(in_a > 8 * count_near(pixels_of(window, "picture input"), inlier_green));

    window.choose("comparison", "wipe");
    const cv::Mat wiped = pixels_of(window, "picture input");
    CHECK(count_near(wiped.colRange(0, wiped.cols / 2), inlier_green) >
          8 * count_near(wiped.colRange(wiped.cols / 2, wiped.cols), inlier_green));

    window.click("reset max-corners");
    CHECK(corners() == all);
    window.drag(window.point_in("min-distance", 0.1), window.point_in("min-distance", 0.75));
    CHECK(corners() < all / 10);
    CHECK(window.settled()["statistics"]["change_ms"]["count"] >= 3);
    window.click("Back to A");
    CHECK(corners() == all);
    CHECK(window.settled()["command"] == "marey corners in --out corners.csv --device none");

    const cv::Mat without_help = window.desktop().pixels();
    window.point_at(window.point_in("help quality"));
    window.settled();
    const cv::Rect beside(cv::Point(window.point_in("help quality")) + cv::Point(30, 20), cv::Size(250, 60));
    CHECK(mean_difference(window.desktop().pixels()(beside), without_help(beside)) > 3);
  }

  TEST_CASE("saved settings give the command line the bytes that the viewer exports") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --placement host");
    window.settled();
    window.choose("camera", "dominant");
    for (const std::string group : {"For exports", "Corners", "Alignment"}) window.click("fold " + group);
    window.click("inlier-distance", 0.3);
    window.set_slider("max-corners", "300");
    window.point_at(window.point_in("help quality"));
    window.scroll(-10);
    window.click("save-masks");
    window.scroll(10);
    const int inliers = window.settled()["readings"]["inliers"];

    window.press("ctrl+s");
    window.type("tuned.toml");
    const std::string command = "marey motion in --out motion --config tuned.toml";
    CHECK(window.settled()["notice"] == "Saved. To repeat this run: " + command);
    window.press("ctrl+e");
    window.type("exported");
    CHECK(window.settled()["notice"] == "Exported exported");

    folder.run(command + " && mv motion again && diff -r again exported && test -f again/masks/000007.png");
    CHECK(folder.column("again/camera.csv", "inliers").back() == inliers);
    folder.run("marey motion in --placement host --out usual && ! cmp -s usual/camera.csv again/camera.csv");

    // What exists is replaced only at the second word.
    window.click("Reset all");
    window.press("ctrl+s");
    window.click("Save");
    CHECK(window.settled()["dialog"] == "Save settings");
    window.click("Cancel");
    CHECK(window.settled()["readings"]["inliers"] != inliers);
    window.press("ctrl+l");
    window.click("Load");
    CHECK(window.settled()["readings"]["inliers"] == inliers);
  }

  TEST_CASE("devices, placements and pins switch while it plays, and the timeline follows") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --max-corners 60 --paused --placement host --device '" +
                                           device_name() + "'");
    window.settled();
    const auto has_lane = [](const auto& status, const char* lane) {
      return std::ranges::count(status["lanes"], lane) > 0;
    };
    const auto until_placed = [&](const char* task, const char* place) {
      return window.until([&](const auto& status) { return status["places"][task] == place; });
    };
    const cv::Scalar host_blue{240, 156, 91}, device_green{134, 207, 95};
    CHECK(has_lane(window.settled(), "reader 0"));
    CHECK(count_near(pixels_of(window, "lanes"), host_blue, 4) > 100);
    CHECK(count_near(pixels_of(window, "lanes"), device_green, 4) == 0);

    window.press("l space");
    window.choose("placement", "device");
    CHECK(until_placed("pyramid", "device")["playing"] == true);
    window.until([&](const auto& status) {
      return has_lane(status, "device compute") && has_lane(status, "device upload");
    });
    window.click("place pyramid");
    window.click("pin: host");
    CHECK(until_placed("pyramid", "host")["places"]["corners"] == "device");
    window.click("overlap");
    const auto playing =
        window.until([](const auto& status) { return status["frame_ms"] > 0 && status["frames_per_s"] > 0; });
    CHECK_SAYS(playing["command"].get<std::string>(), "--placement device --pin pyramid=host --no-overlap");

    window.press("space");
    CHECK(count_near(pixels_of(window, "lanes"), device_green, 4) > 100);
    const int with_mask = window.settled()["download_bytes"];
    window.click("show mask");
    CHECK(window.settled()["download_bytes"] == with_mask - MovingScene::size.area());

    // What is saved repeats the placement.
    window.press("ctrl+s");
    window.type("placed.toml");
    folder.run("marey motion in --config placed.toml --out m --report r.json");
    const auto report = folder.json("r.json"), places = window.settled()["places"];
    for (const auto& task : report["tasks"]) CHECK(task["placed"] == places[task["name"].get<std::string>()]);

    window.click("Unpin all");
    window.choose("placement", "auto");
    window.choose("device", "none: the host alone");
    CHECK(window.settled()["places"]["corners"] == "host");
    CHECK(window.settled()["error"] == "");
  }

  TEST_CASE("under dop the device's lanes show its work") {
    const Workspace folder;
    ViewerWindow window(folder.path(),
                        "track in --max-corners 60 --placement dop --device '" + device_name() + "'");
    const auto bars = window.settled()["bars_in_sight"];
    for (const char* lane : {"device compute", "device tasks", "device kernels", "device download"})
      CHECK(bars[lane] > 0);
  }

  TEST_CASE("a pin on a run without a GPU moves one task, and only possible pins are offered") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "background in --paused --placement host");
    const auto before = window.settled()["places"];
    if (!Engine().device()) window.choose("placement", "auto");
    window.click("place close");
    window.click("pin: device");
    auto after = window.settled()["places"];
    CHECK(after["close"] == "device");
    after["close"] = "host";
    CHECK(after == before);

    window.point_at(window.point_in("place close"));
    window.scroll(-20);
    window.click("place objects");
    CHECK(window.settled()["controls"].contains("pin: host"));
    for (const char* pin : {"pin: device", "pin: split", "pin: nowhere"})
      CHECK_FALSE(window.settled()["controls"].contains(pin));
  }

  TEST_CASE("a user's own program has the viewer, and offers a command that starts that program") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "in --placement host --device '" + device_name() + "'",
                        {.program = "stabilise"});
    window.settled();
    const cv::Mat before = pixels_of(window, "picture steady");
    window.set_slider("zoom", "1.8");
    CHECK(mean_difference(pixels_of(window, "picture steady"), before) > 5);
    const std::string command = window.settled()["command"];
    CHECK_SAYS(command, "/stabilise in --out ");
    folder.run(command + " && ls *.mp4");
  }
}

}  // namespace marey::test
