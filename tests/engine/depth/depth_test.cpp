#include "io/float_images.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/layered_scene.hpp"
#include "tests/support/truth.hpp"

namespace marey::test {
namespace {

double share_of(const cv::Mat& mask) { return cv::mean(mask)[0] / 255; }

/// Writes left.png and right.png, and gives the left one's disparity.
cv::Mat write_pair(const Folder& folder) {
  constexpr double baseline = 0.17;
  const auto left = LayeredScene::seen_by(LayeredScene::camera_at({240, 180}, 0, 0));
  cv::imwrite(folder / "left.png", left.image);
  cv::imwrite(folder / "right.png",
              LayeredScene::seen_by(LayeredScene::camera_at({240, 180}, baseline, 0, 0, false)).image);
  return 240 * baseline / left.depth;
}

}  // namespace

TEST_SUITE("depth") {
  TEST_CASE("stereo measures a card before a wall, and fills what is hidden from the wall") {
    const Workspace folder;
    const cv::Mat truth = write_pair(folder);
    const cv::Rect hidden(78, 60, 4, 60), card(95, 65, 50, 50);
    for (const std::string& options :
         {std::string(), on_device, std::string(" --cost sad"), std::string(" --cost ncc --aggregation sgm8"),
          std::string(" --aggregation window --min-disparity -8"),
          std::string(" --max-disparity 400 --memory 16")}) {
      CAPTURE(options);
      folder.run("marey stereo left.png right.png --out d.pfm --confidence c.png" + options +
                 (options.find("max-") == std::string::npos ? " --max-disparity 31" : ""));
      const cv::Mat error = cv::abs(cv::imread(folder / "d.pfm", cv::IMREAD_UNCHANGED) - truth);
      const cv::Mat confidence = cv::imread(folder / "c.png", cv::IMREAD_GRAYSCALE);
      CHECK(share_of(error.colRange(20, 240) < 1) > 0.97);
      CHECK(cv::mean(error(card))[0] < 0.25);  // Whole pixels would be 0.4 off.
      CHECK(share_of(error(hidden) < 1) > 0.7);
      CHECK(share_of(confidence(hidden) == 0) > 0.6);
      CHECK(share_of(confidence(card) > 20) > 0.95);
    }
    cv::Mat stored;
    truth.convertTo(stored, CV_8U, 5);
    cv::imwrite(folder / "truth.png", stored);
    cv::Mat mask = cv::Mat::zeros(truth.size(), CV_8U);
    mask(card) = 255;
    cv::imwrite(folder / "mask.png", mask);
    CHECK_SAYS(shell(folder, "marey score d.pfm --truth truth.png --truth-scale 5 --mask mask.png").output,
               "0.00% of 2500 pixels");
    CHECK_SAYS(shell(folder, "marey score d.pfm --truth truth.png").output, "100.00% of 43200 pixels");
  }

  TEST_CASE("stereo refuses what is no pair, and leaves such frames out of a series") {
    const Workspace folder;
    write_pair(folder);
    cv::imwrite(folder / "other.png", texture({240, 180}, 8));
    cv::imwrite(folder / "flat.png", cv::Mat::zeros(180, 240, CV_8U));
    cv::imwrite(folder / "small.png", texture({200, 180}));
    for (const auto& [pair, cause] :
         {std::pair<std::string, std::string>{"left.png other.png", "nothing in common"},
          {"flat.png flat.png", "nothing in common"},
          {"right.png left.png", "the left one comes first"},
          {"left.png small.png", "small.png: it is 200x180, but left.png is 240x180"}}) {
      const Outcome outcome = shell(folder, "marey stereo " + pair + " --out d.pfm");
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, cause);
      CHECK_FALSE(exists(folder / "d.pfm"));
    }
    folder.run(
        "mkdir l r && for i in 0 1 2; do cp left.png l/$i.png; cp right.png r/$i.png; done; cp flat.png "
        "r/1.png");
    CHECK_SAYS(shell(folder, "marey stereo l r --out all").output, "frame 1 is left out");
    CHECK(contents(folder / "all/000000.pfm") == contents(folder / "all/000002.pfm"));
    CHECK_FALSE(exists(folder / "all/000001.pfm"));
    CHECK_SAYS(shell(folder, "marey stereo l r --out d.pfm").output, "name a folder");
    CHECK(shell(folder, "marey stereo r l --out swapped").status == 1);
  }

  TEST_CASE("stereo takes a large, soft and noisy pair for one") {
    const Workspace folder;
    write_pair(folder);
    for (const char* name : {"left.png", "right.png"}) {
      cv::Mat large, noise(720, 960, CV_16S);
      cv::resize(cv::imread(folder / name, cv::IMREAD_GRAYSCALE) * 0.4, large, noise.size());
      cv::randn(noise, 0, 4);
      cv::add(large, noise, large, {}, CV_8U);
      cv::imwrite(folder / name, large);
    }
    folder.run("marey stereo left.png right.png --out d.pfm");
    CHECK(std::abs(cv::imread(folder / "d.pfm", cv::IMREAD_UNCHANGED).at<float>(360, 480) - 81.6) < 1.5);
  }

  TEST_CASE("depth finds its own range, sees past the card, and writes points in the rig's world") {
    for (const auto& [k1, reference, options] : {std::tuple{0.0, 0, std::string()},
                                                 {-0.25, 1, on_device},
                                                 {0.0, 2, std::string(" --planes 300 --memory 16")}}) {
      CAPTURE(options);
      const Workspace folder;
      const Rig rig = LayeredScene::write(folder, {200, 150}, k1);
      folder.run(
          fmt::format("marey depth --rig rig.toml --views v{0}.png $(ls v?.png | grep -v v{0}) --out d.pfm "
                      "--out p.ply{1}",
                      reference, options));
      const auto [image, truth] = LayeredScene::seen_by(rig.cameras[reference]);
      const cv::Mat depth = cv::imread(folder / "d.pfm", cv::IMREAD_UNCHANGED);
      const int known = cv::countNonZero(depth);
      CHECK(known > (reference == 2 ? 0.3 : 0.65) * 200 * 150);
      CHECK(cv::countNonZero(cv::abs(depth - truth) < 0.02 * truth) > 0.97 * known);

      const std::string ply = contents(folder / "p.ply");
      CHECK_SAYS(ply.substr(0, 80), fmt::format("element vertex {}\n", known));
      const std::size_t first = ply.find("end_header\n") + 11;
      REQUIRE(ply.size() == first + 15 * known);
      std::vector<cv::Point> pixels;
      cv::findNonZero(depth, pixels);
      int right = 0;
      for (int i = 0; i < known; ++i) {
        Vec3 point;
        std::memcpy(&point, &ply[first + 15 * i], sizeof point);
        const float off =
            std::min(std::abs(point[2] - LayeredScene::card_z), std::abs(point[2] - LayeredScene::wall_z));
        right +=
            off < 0.06F && static_cast<uchar>(ply[first + 15 * i + 12]) == image.at<uchar>(pixels[i]) ? 1 : 0;
      }
      CHECK(right > 0.97 * known);
    }
  }

  TEST_CASE("depth names what keeps it from a result") {
    const Workspace folder;
    Rig rig = LayeredScene::write(folder, {200, 150});
    for (const int i : {1, 2})
      cv::imwrite(folder / fmt::format("other{}.png", i), texture({200, 150}, 10 + i));
    rig.cameras[1] = rig.cameras[0];
    folder.write("still.toml", io::rig_as_toml(rig));
    for (const auto& [options, cause] :
         {std::pair<std::string, std::string>{"rig.toml --cameras v0 v1 v2 --views v0.png other?.png",
                                              "anything in common"},
          {"still.toml --cameras v0 v1 --views v0.png v0.png", "from the same place"},
          {"rig.toml --cameras v0 v1 v2 --views v0.png other?.png --near 1 --far 5", "bear out hardly any"},
          {"rig.toml --views v?.png --near 2000 --far 3000", "its features lie at depths from"},
          {"rig.toml --views v0.png", "two views or more"},
          {"rig.toml --views v?.png --reference v9", "'v9' is none of the views"},
          {"rig.toml --views v?.png --near 2.6 --far 2.4", "no depth lies between"},
          {"rig.toml --views v?.png --out d.png", "written as .pfm or .ply"}}) {
      CHECK_SAYS(shell(folder, "marey depth --out d.pfm --rig " + options).output, cause);
      CHECK_FALSE(exists(folder / "d.pfm"));
    }
  }
}

TEST_SUITE("depth-data") {
  TEST_CASE("Middlebury's pairs have few bad pixels") {
    if (lacks_data()) return;
    CHECK(bad_disparities(host_engine(), data("stereo/tsukuba"), 16, 16) <= 3);
    CHECK(bad_disparities(host_engine(), data("stereo/teddy"), 64, 4) <= 7);
  }

  TEST_CASE("the temple's points lie in its box, and agree between views") {
    if (lacks_data()) return;
    const TempleScore score = score_temple({.devices = {"none"}}, data("multiview/templeRing"));
    CHECK(score.in_box >= 0.95);
    CHECK(score.right >= 0.95);
    CHECK(score.coverage >= 0.8);
  }
}

}  // namespace marey::test
