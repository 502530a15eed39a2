// What each job shows, and how it is looked at.
#include <opencv2/imgcodecs.hpp>

#include "marey/job.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/walker_scene.hpp"
#include "tests/viewer/screen.hpp"
#include "viewer/viewer.hpp"

namespace marey::test {
namespace {

using Status = ViewerWindow::Json;

/// A metre at the left and five at the right; the top half is unknown.
struct SlopingDepth {
  static constexpr auto name = "sloping_depth";
  [[nodiscard]] static Plan<Image<float>> plan(Size size) { return {1, {size}}; }
  static void on_host(HostContext& /*host*/, GreyImage::ConstView image, ImageView<float> depth) {
    for (int y = 0; y < image.size.height; ++y) {
      for (int x = 0; x < image.size.width; ++x)
        depth(x, y) = 2 * y < image.size.height
                          ? 0
                          : 1 + 4 * static_cast<float>(x) / static_cast<float>(image.size.width);
    }
  }
};

/// One that the viewer has never heard of.
class DepthJob final : public Job {
 public:
  [[nodiscard]] About about() const override { return {"slope"}; }
  Parameters parameters() override {
    return {option::file("input", input_, Parameter::Role::operand, "INPUT", "")};
  }

  void define(JobGraph& job) override {
    job.open({input_});
    job.output("depth", job.add(SlopingDepth{}, job.grey()), {.kind = ImageKind::depth});
  }

 private:
  std::string input_;
};

}  // namespace

TEST_SUITE("viewer") {
  TEST_CASE("motion's mask, inliers and outliers lie where the scene has them, and layers switch") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "motion in --device none");
    const Status end = window.settled();
    CHECK(end["frame"] == 7);
    CHECK(end["exact"] == true);
    CHECK(end["layers"]["boxes"] == 1);

    const cv::Rect patch = MovingScene::patch_at(7), scenery{170, 20, 60, 140};
    const auto seen = [&](cv::Rect part) {
      return part_of(pixels_of(window, "picture input"), part, MovingScene::size);
    };
    CHECK(count_near(seen(patch), outlier_orange) > 4 * count_near(seen(patch), inlier_green));
    CHECK(count_near(seen(scenery), inlier_green) > 500);

    window.click("show inliers and outliers");
    CHECK(count_near(seen(scenery), inlier_green) == 0);
    CHECK(redness(seen(patch)) > 50);
    CHECK(redness(seen(scenery)) == 0);
    window.click("show mask");
    CHECK(redness(seen(patch)) < 10);
    CHECK_FALSE(window.settled()["layers"].contains("mask"));

    const cv::Mat bare = pixels_of(window, "picture input");
    for (const std::string layer : {"pyramid", "response", "evidence", "raw mask", "corners", "trails"}) {
      CAPTURE(layer);
      window.click("show " + layer);
      CHECK(mean_difference(pixels_of(window, "picture input"), bare) > 0.5);
      window.click("show " + layer);
    }
    CHECK(mean_difference(pixels_of(window, "picture input"), bare) == 0);
    CHECK(window.quit() == 0);
  }

  TEST_CASE("the probe reads the pixel under the pointer, at any zoom and pan") {
    const Workspace folder;
    const cv::Mat image = MovingScene().frame_at(0);
    ViewerWindow window(folder.path(), "corners in/0.png --device none");
    window.settled();
    window.click("show corners");

    const auto check_probe = [&](int x, int y) {
      const cv::Point2d pointer =
          window.point_in("picture input", (x + 0.5) / image.cols, (y + 0.5) / image.rows);
      window.point_at(pointer);
      const int grey = image.at<uchar>(y, x);
      CHECK(window.settled()["probe"][0] == fmt::format("({0}, {1}): R {2}  G {2}  B {2}", x, y, grey));
      return pointer;
    };
    const cv::Point pointer = check_probe(150, 60);
    const cv::Rect2d whole = window.place_of("picture input");
    const double whole_width = whole.width;
    const auto first_pointed = [&] {
      return window.point_in("picture input", (pointer.x - whole.x) / whole.width,
                             (pointer.y - whole.y) / whole.height);
    };
    window.scroll(8);
    CHECK(window.place_of("picture input").width > 7 * whole_width);
    CHECK(cv::norm(first_pointed() - cv::Point2d(pointer)) < 3);
    const cv::Point zoomed = check_probe(150, 60);
    CHECK(window.desktop().pixels().at<cv::Vec3b>(zoomed) == cv::Vec3b::all(image.at<uchar>(60, 150)));

    const cv::Point2d before = first_pointed();
    window.drag(pointer, pointer - cv::Point(200, -80));
    CHECK(cv::norm(first_pointed() - (before - cv::Point2d(200, -80))) < 1);
    check_probe(150, 60);
    window.press("f");
    CHECK(window.place_of("picture input").width == whole_width);
  }

  TEST_CASE("flow has the colours of the job's own picture, and can be arrows instead") {
    const Workspace folder;
    folder.run("marey flow in/0.png in/1.png --device none --max-flow 8 --out wheel.png");
    const cv::Mat wheel = cv::imread(folder / "wheel.png");
    ViewerWindow window(folder.path(), "flow in/0.png in/1.png --device none --max-flow 8");
    window.settled();
    window.choose("flow as", "colour");
    window.click("flow opacity", 0.995);
    for (const cv::Rect part : {cv::Rect(50, 80, 24, 16), cv::Rect(150, 20, 60, 140)}) {
      const cv::Mat seen = part_of(pixels_of(window, "picture input"), part, MovingScene::size);
      CHECK(cv::norm(cv::mean(seen) - cv::mean(wheel(part))) < 5);
    }
    window.point_at(window.point_in("picture input", 0.8, 0.5));
    const std::string probed = window.settled()["probe"][1];
    CHECK(std::stod(probed.substr(probed.find(' '))) == doctest::Approx(-MovingScene().pan.x).epsilon(0.03));

    window.choose("flow as", "arrows");
    const cv::Mat arrows = pixels_of(window, "picture input");
    CHECK(count_near(arrows, {90, 215, 255}, 50) > 200);
    CHECK(std::abs(redness(arrows)) < 5);
  }

  TEST_CASE("the filter's steps are typed live, and its result stands beside its input") {
    const Workspace folder;
    ViewerWindow window(folder.path(), "filter in --apply gaussian:1 --device none --paused");
    const cv::Mat blurred = pixels_of(window, "picture result");
    CHECK(mean_difference(blurred, pixels_of(window, "picture input")) < 20);
    window.click("apply");
    window.type("gaussian:2 threshold:128");
    const cv::Mat binary = pixels_of(window, "picture result");
    CHECK(count_near(binary, cv::Scalar::all(0)) + count_near(binary, cv::Scalar::all(255)) >
          0.85 * static_cast<double>(binary.total()));
    window.click("show step 1");
    CHECK(cv::mean(pixels_of(window, "picture step 1"))[0] ==
          doctest::Approx(cv::mean(blurred)[0]).epsilon(0.05));
  }

  TEST_CASE("a job that came after the viewer is drawn by its type of data") {
    const Workspace folder;
    const Desktop desktop;
    setenv("DISPLAY", desktop.name().c_str(), 1);
    add_job([] { return std::make_unique<DepthJob>(); });
    const jobs::JobRequest request{"slope", {{"input", {folder / "in"}}, {"device", {"none"}}}};
    viewer::view(request, {.screenshot = folder / "shot.png", .status = folder / "status.json"},
                 jobs::JobListener());
    unsetenv("DISPLAY");

    const std::array<int, 4> sides = folder.json("status.json")["controls"]["picture input"];
    const cv::Mat picture =
        cv::imread(folder / "shot.png")({cv::Point(sides[0], sides[1]), cv::Point(sides[2], sides[3])});
    const auto at = [&](int x, int y) {
      return cv::mean(part_of(picture, {x, y, 20, 20}, MovingScene::size));
    };
    CHECK(at(110, 20)[0] == at(110, 20)[2]);
    CHECK(at(110, 140)[2] > at(110, 140)[0] + 50);
    CHECK(at(215, 140)[1] < at(5, 140)[1] - 100);
  }

  TEST_CASE("--screenshot shows each job's last frame, and quits") {
    const Workspace clip;
    const WalkerScene scene;
    const Desktop desktop;
    const auto shoot = [&](const Folder& folder, const std::string& job) {
      CAPTURE(job);
      const Outcome outcome = shell(
          folder, fmt::format("DISPLAY={} marey view {} --device none --screenshot s.png --status s.json",
                              desktop.name(), job));
      REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
      const Status status = Status::parse(contents(folder / "s.json"));
      const std::array<int, 4> sides = status["controls"]["stage"];
      return std::pair{status, cv::imread(folder / "s.png")(
                                   {cv::Point(sides[0], sides[1]), cv::Point(sides[2], sides[3])})};
    };

    const auto [tracked, trails] = shoot(clip, "track in");
    CHECK(tracked["frame"] == 7);
    CHECK(count_near(trails, {255, 190, 60}) > tracked["layers"]["trails"].get<int>() / 6);
    CHECK(shoot(clip, "flow in").first["frame"] == 6);

    const auto [watched, mask] = shoot(scene, "background cam1.mp4 --frames 0:12");
    CHECK(watched["frame"] == 11);
    CHECK(watched["layers"]["boxes"] >= 1);

    const auto [carved, hull] = shoot(
        scene, "hull --rig calibration.toml --resolution 48 --frames 0:3 --silhouettes cam1 cam2 cam3 cam4");
    CHECK(carved["frame"] == 2);
    CHECK(count_near(hull.colRange(hull.cols - 300, hull.cols), model_teal * 0.7, 40) > 1000);
    CHECK(count_near(shoot(scene, "rig calibration.toml").second, {234, 227, 223}, 70) > 100);

    const auto [walked, body] = shoot(scene, "demo --length 4 --view-count 3");
    CHECK(walked["frame"] == 3);
    CHECK(walked["readings"]["confidence"] > 0.85);
    CHECK(count_near(body, outlier_orange) > 500);
  }

  TEST_CASE("at twice the scale, all controls are twice as large") {
    const Workspace folder;
    const auto size_of_button = [&](const std::string& options) {
      ViewerWindow window(folder.path(), "track in --paused --device none " + options);
      return window.place_of("play").size();
    };
    const cv::Size2d usual = size_of_button(""), doubled = size_of_button("--scale 2");
    CHECK(doubled.height == 2 * usual.height);

    // A desktop tells its density through the X resources.
    const Desktop desktop;
    folder.run(fmt::format(
        "export DISPLAY={}; echo 'Xft.dpi: 192' | xrdb -nocpp && marey view track in --device none "
        "--screenshot s.png --status s.json",
        desktop.name()));
    const std::array<double, 4> sides = folder.json("s.json")["controls"]["play"];
    CHECK(sides[3] - sides[1] == doubled.height);
  }
}

}  // namespace marey::test
