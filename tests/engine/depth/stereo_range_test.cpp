// Stereo with no range given, and with rows that are out of line.
#include <opencv2/imgproc.hpp>

#include "engine/depth/disparity_range.hpp"
#include "marey/jobs.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/playback/watcher.hpp"

namespace marey::test {
namespace {

/// A textured box before a textured wall.
struct BoxPair {
  BoxPair(int wall_px, int box_px, cv::Rect place = {330, 50, 120, 90})
      : wall(wall_px), near(box_px), box(place) {
    const cv::Mat behind = texture({960, 200}, 3, 1.2), front = texture({box.width, box.height}, 4, 1.2);
    left = behind.colRange(160, 800).clone();
    right = behind.colRange(160 + wall, 800 + wall).clone();
    front.copyTo(left(box));
    front.copyTo(right(box - cv::Point(near, 0)));
  }

  /// Lowers the right image, and turns it clockwise about its centre.
  void misalign(double rows, double degrees) {
    cv::Matx23d move = cv::getRotationMatrix2D_({319.5F, 99.5F}, -degrees, 1);
    move(1, 2) += rows;
    cv::warpAffine(right.clone(), right, move, right.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  }

  void write(const Folder& folder, const std::string& left_name = "l.png",
             const std::string& right_name = "r.png") const {
    cv::imwrite(folder / left_name, left);
    cv::imwrite(folder / right_name, right);
  }

  void check(const cv::Mat& disparity) const {
    REQUIRE(disparity.size() == left.size());
    const auto share_at = [&](cv::Rect part, int wanted) {
      return cv::mean(cv::abs(disparity(part) - wanted) < 0.5)[0] / 255;
    };
    CHECK(share_at(box + cv::Point(4, 4) - cv::Size(8, 8), near) > 0.95);
    CHECK(share_at({80, 150, 480, 35}, wall) > 0.97);
  }

  int wall, near;
  cv::Rect box;
  cv::Mat left, right;
};

cv::Mat read_pfm(const Path& path) { return cv::imread(path, cv::IMREAD_UNCHANGED); }

cv::Mat disparity_of(const JobResult& result) {
  const Tensor& found = result.values.at("disparity");
  return {static_cast<int>(found.shape[0]), static_cast<int>(found.shape[1]), CV_32F,
          const_cast<void*>(found.data)};
}

Tensor image_tensor(const cv::Mat& image) { return Tensor::of(image.ptr(), {image.rows, image.cols}); }

}  // namespace

TEST_SUITE("depth") {
  TEST_CASE("stereo finds its range: far beyond 127, negative, and for a small thing") {
    const Workspace folder;
    for (const BoxPair& pair : {BoxPair(20, 170), BoxPair(-25, 30), BoxPair(-60, -20), BoxPair(0, 6),
                                BoxPair(8, 230, {403, 61, 18, 18})}) {
      for (const std::string& options : {std::string(), on_device}) {
        INFO(pair.wall, " to ", pair.near, options);
        pair.write(folder);
        const Outcome outcome =
            shell(folder, "marey stereo l.png r.png --out d.pfm --report r.json" + options);
        REQUIRE(outcome.status == 0);
        pair.check(read_pfm(folder / "d.pfm"));
        const auto report = folder.json("r.json");
        const int min = report["min_disparity"], max = report["max_disparity"];
        CHECK(min > pair.wall - 10);
        CHECK(max < pair.near + 25);
        CHECK(report["settings"]["max-disparity"] == max);
        CHECK_SAYS(outcome.output, fmt::format("disparities from {} to {}", min, max));
        CHECK(outcome.output.find("warning") == std::string::npos);
      }
    }
  }

  TEST_CASE("an end of the range that is given stays, also from a settings file, and the other is found") {
    const Workspace folder;
    const BoxPair pair(-25, 170);
    pair.write(folder);
    folder.write("both.toml", "version = 1\nmax-disparity = 127\nmin-disparity = 0\n");
    folder.write("one.toml", "version = 1\nmax-disparity = \"auto\"\nmin-disparity = -40\n");
    for (const auto& [options, name, value] :
         {std::tuple{"--max-disparity 200", "max_disparity", 200},
          {"--config one.toml", "min_disparity", -40},
          {"--config both.toml --min-disparity -30 --max-disparity auto", "min_disparity", -30}}) {
      folder.run(std::string("marey stereo l.png r.png --out d.pfm --report r.json ") + options);
      pair.check(read_pfm(folder / "d.pfm"));
      CHECK(folder.json("r.json")[name] == value);
    }
    BoxPair(20, 170).write(folder);
    CHECK_SAYS(shell(folder, "marey stereo l.png r.png --out d.pfm --config both.toml").output,
               "but only those from 0 to 127 are tried");
    CHECK(cv::checkRange(read_pfm(folder / "d.pfm"), true, nullptr, 0, 127.5));
    CHECK_SAYS(shell(folder, "marey stereo l.png r.png --out d.pfm --max-disparity near").output, "or auto");
  }

  TEST_CASE("rows that are out of line are measured and corrected, or the pair is refused") {
    const Workspace folder;
    for (const auto& [rows, degrees] : {std::pair{0.5, 0.0}, {1, 0}, {-3.3, 0}, {9, 0}, {0, 0.4}, {2, -1}}) {
      for (const char* range : {"", " --min-disparity 0 --max-disparity 63"}) {
        INFO(rows, " rows, ", degrees, " degrees", range);
        BoxPair pair(10, 40);
        pair.misalign(rows, degrees);
        pair.write(folder);
        CHECK_SAYS(
            shell(folder, std::string("marey stereo l.png r.png --out d.pfm --report r.json") + range).output,
            "which is corrected");
        pair.check(read_pfm(folder / "d.pfm"));
        CHECK(std::abs(folder.json("r.json")["row_offset_px"].get<double>() - rows) < 0.1);
        CHECK(std::abs(folder.json("r.json")["roll_degrees"].get<double>() - degrees) < 0.03);
      }
    }

    BoxPair pair(10, 40);
    pair.write(folder);
    folder.run(
        "marey stereo l.png r.png --out d.pfm && marey stereo l.png r.png --out kept.pfm --row-offset keep");
    CHECK((contents(folder / "d.pfm") == contents(folder / "kept.pfm")));
    pair.misalign(1, 0);
    pair.write(folder);
    CHECK_SAYS(shell(folder, "marey stereo l.png r.png --out d.pfm --row-offset keep").output,
               "and is left so");
    pair.misalign(50, 0);
    pair.write(folder);
    CHECK_SAYS(shell(folder, "marey stereo l.png r.png --out far.pfm").output,
               "check that they are rectified");
    CHECK_FALSE(exists(folder / "far.pfm"));
  }

  TEST_CASE("a swapped pair is refused or named, in memory too") {
    const Workspace folder;
    const BoxPair pair(10, 40);
    pair.write(folder);
    CHECK_SAYS(shell(folder, "marey stereo r.png l.png --out d.pfm").output, "look swapped");
    CHECK_FALSE(exists(folder / "d.pfm"));
    folder.run("marey stereo r.png l.png --out d.pfm --min-disparity -50");

    std::string warnings;
    JobProcessor stereo("stereo", {.words = {{"device", {"none"}}},
                                   .warn = [&](const std::string& text) { warnings += text; }});
    stereo.push({image_tensor(pair.right), image_tensor(pair.left)});
    CHECK(stereo.pop()->values.at("confirmed_share").at<double>() == 0);
    CHECK_SAYS(warnings, "look swapped");

    // A flat scene looks the same inside out.
    BoxPair(30, 30).write(folder);
    const Outcome flat = shell(folder, "marey stereo r.png l.png --out d.pfm");
    CHECK(flat.status == 0);
    CHECK_SAYS(flat.output, "may be swapped");
  }

  TEST_CASE("a clip that starts blank and in which something comes nearer is right in every way of calling") {
    const Workspace folder;
    std::vector<BoxPair> clip;
    for (const int near : {0, 30, 31, 90, 200, 40}) {
      clip.emplace_back(10, near).misalign(1.5, 0);
      if (near == 0) clip.back().left = clip.back().right = cv::Mat::zeros(200, 640, CV_8U);
    }
    folder.run("mkdir l r");
    for (std::size_t i = 0; i < clip.size(); ++i)
      clip[i].write(folder, fmt::format("l/{}.png", i), fmt::format("r/{}.png", i));

    const Outcome outcome = shell(folder, "marey stereo l r --out all --device none --report r.json");
    CHECK_SAYS(outcome.output, "frame 0 is left out");
    CHECK_SAYS(outcome.output, "from frame 4, disparities from");
    CHECK(folder.json("r.json")["max_disparity"] > 200);

    const std::map<std::string, std::vector<std::string>> inputs{
        {"left", {folder / "l"}}, {"right", {folder / "r"}}, {"device", {"none"}}};
    JobStream stream("stereo", {.words = inputs});
    JobProcessor processor("stereo", {.words = {{"device", {"none"}}}});
    for (const BoxPair& pair : clip) processor.push({image_tensor(pair.left), image_tensor(pair.right)});
    for (std::size_t i = 0; i < clip.size(); ++i) {
      CAPTURE(i);
      const JobResult streamed = stream.next().value(), processed = processor.pop().value();
      if (i == 0) continue;
      const cv::Mat written = read_pfm(folder / fmt::format("all/{:06}.pfm", i));
      clip[i].check(written);
      CHECK(cv::norm(disparity_of(streamed), written, cv::NORM_INF) == 0);
      CHECK(cv::norm(disparity_of(processed), written, cv::NORM_INF) == 0);
      CHECK(processed.values.at("max_disparity").at<int>() > clip[i].near);
      CHECK(std::abs(processed.values.at("row_offset").at<float>() - 1.5) < 0.1);
    }

    Watcher watcher;
    watcher.settle({.open = jobs::JobRequest{"stereo", inputs}});
    for (const int frame : {4, 1, 2, 3}) {
      CAPTURE(frame);
      watcher.settle({.seek = frame});
      const jobs::Raster::Plane& plane = watcher.layer<jobs::Raster>("disparity").planes.at(0);
      clip[frame].check(cv::Mat(200, 640, CV_32F, const_cast<void*>(plane.data)));
    }
  }

  TEST_CASE("a clip's range covers every frame, changes seldom, and shrinks again") {
    depth::RangeFollower follower(std::nullopt, std::nullopt);
    int changes = 0;
    const auto show = [&](depth::DisparityRange scene) {
      const depth::DisparityRange before = follower.range();
      follower.follow(scene);
      changes += follower.range() != before ? 1 : 0;
      CHECK((follower.range().joined(scene) == follower.range()));
    };
    for (int frame = 0; frame < 200; ++frame) show({10 + frame % 2, 40 + frame});
    CHECK(changes < 12);
    const depth::DisparityRange near = follower.range();
    follower.pass_over(depth::DisparityRange{-300, 500});
    show({10, 239});
    CHECK((follower.range() == near));
    for (int frame = 0; frame < 40; ++frame) show({10, 40});
    CHECK(follower.range().max < 64);
  }
}

}  // namespace marey::test
