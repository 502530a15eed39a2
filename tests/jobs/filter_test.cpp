#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/number_table.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

/// Holds colour.png, grey.png, and three frames in clip.mkv.
struct Pictures : Folder {
  Pictures() {
    cv::merge(std::vector{grey, texture({160, 120}, 2), texture({160, 120}, 3)}, colour);
    cv::imwrite(*this / "colour.png", colour);
    cv::imwrite(*this / "grey.png", grey);
    REQUIRE(shell(*this, "ffmpeg -v error -loop 1 -i colour.png -frames:v 3 -c:v ffv1 clip.mkv").status == 0);
  }

  [[nodiscard]] cv::Mat filtered(const std::string& arguments, const char* result = "out.png") const {
    const Outcome outcome = shell(*this, "marey filter " + arguments);
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    return cv::imread(*this / result, cv::IMREAD_UNCHANGED);
  }

  cv::Mat grey = texture({160, 120});
  cv::Mat colour;
};

}  // namespace

TEST_SUITE("filters") {
  TEST_CASE("a chain runs in order, and stays on the device from its upload to its download") {
    const Pictures p;
    const cv::Mat found =
        p.filtered(fmt::format("colour.png --apply Gray resize:0.5 gaussian:1,5 --out out.png --report "
                               "r.json --placement device --device '{}'",
                               device_name()));
    cv::Mat expected;
    cv::cvtColor(p.colour, expected, cv::COLOR_BGR2GRAY);
    cv::resize(expected, expected, {80, 60}, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(expected, expected, {}, 1.5);
    CHECK(cv::norm(found, expected, cv::NORM_INF) <= 2);
    const auto report = nlohmann::json::parse(contents(p / "r.json"));
    CHECK(report["upload_bytes_per_frame"] == 160 * 120 * 3);
    CHECK(report["download_bytes_per_frame"] == 80 * 60);
  }

  TEST_CASE("grey stays grey, and a clip goes to a folder, a video or one image, with its histogram") {
    const Pictures p;
    CHECK(cv::norm(p.filtered("grey.png --apply grey --out out.png"), p.grey, cv::NORM_INF) == 0);
    CHECK(p.filtered("clip.mkv --apply bilateral diffusion:2 equalise --out f", "f/000002.png").type() ==
          CV_8UC3);
    CHECK(p.filtered("clip.mkv --apply sobel:x --frames 1:2 --out out.png").type() == CV_8U);

    const cv::Mat mask =
        p.filtered("clip.mkv --apply threshold:128 --out f --histogram h.csv", "f/000002.png");
    const auto rows = read_number_table(p / "h.csv", {"count"});
    REQUIRE(rows.size() == 3 * 256);
    CHECK(*rows.back().cells[0] == cv::countNonZero(mask));

    REQUIRE(shell(p, "marey filter clip.mkv --apply grey resize:90x50 --out small.mp4").status == 0);
    CHECK(p.filtered("small.mp4 --apply grey --out g", "g/000002.png").size() == cv::Size(90, 50));
  }

  TEST_CASE("undistort takes its lens from the rig, also after a resize") {
    const Pictures p;
    p.write("rig.toml",
            "[cam]\nsize = [160, 120]\nmatrix = [[150, 0, 79.5], [0, 150, 59.5], [0, 0, 1]]\n"
            "distortions = [-0.3, 0.1, 0, 0]\nrotation = [0, 0, 0]\ntranslation = [0, 0, 0]\n");
    cv::Mat half, expected;
    cv::resize(p.colour, half, {80, 60}, 0, 0, cv::INTER_AREA);
    cv::undistort(half, expected, cv::Matx33d(75, 0, 39.5, 0, 75, 29.5, 0, 0, 1),
                  std::vector{-0.3, 0.1, 0.0, 0.0});
    for (const char* step : {"undistort", "undistort:table"})
      CHECK(cv::norm(p.filtered(
                         fmt::format("colour.png --rig rig.toml --apply resize:0.5 {} --out out.png", step)),
                     expected, cv::NORM_INF) <= 4);
  }

  TEST_CASE("a wrong step or output is named, and earlier output stays") {
    const Pictures p;
    p.write("out.png", "earlier");
    for (const auto& [arguments, says] :
         {std::pair{"grey.png --apply blur", "'blur' is not among the steps: grey, "},
          {"grey.png --apply gaussian:99", "'99' must be a number from 0.1 to 32"},
          {"grey.png --apply gaussian:1:2", "too many arguments"},
          {"grey.png --apply resize", "its form is resize:FACTOR|WxH"},
          {"grey.png --apply resize:99999x2", "from 1 to 16384"},
          {"grey.png --apply sobel:z", "must be one of length, x, y"},
          {"grey.png --apply undistort", "from --rig"},
          {"grey.png --apply histogram", "--histogram F.csv"},
          {"clip.mkv --apply grey", "an image holds one frame"},
          {"out.png --apply grey", "out.png"}}) {
      const Outcome outcome = shell(p, fmt::format("marey filter {} --out out.png", arguments));
      CHECK(outcome.status != 0);
      CHECK_SAYS(outcome.output, says);
    }
    CHECK(contents(p / "out.png") == "earlier");
  }
}

}  // namespace marey::test
