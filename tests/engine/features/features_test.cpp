#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/median.hpp"
#include "marey/registration.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/support/truth.hpp"

namespace marey::test {
namespace {

struct FoundFeatures {
  std::vector<Keypoint> keypoints;
  cv::Mat descriptors;
  bool overflowed;
};

FoundFeatures features_of(const Engine& engine, const cv::Mat& image, int most = 3000) {
  Graph graph;
  const FeatureValues values = add_features(graph, constant_image(graph, image), {.most = most});
  const Pending result = run_once(engine, graph, {values.keypoints, values.descriptors});
  const auto keypoints = result.get(values.keypoints);
  cv::Mat rows;
  cv::Mat(keypoints.size(), descriptor_length, CV_8U,
          const_cast<Descriptor*>(result.get(values.descriptors).begin()))
      .convertTo(rows, CV_32F);
  return {{keypoints.begin(), keypoints.end()}, rows, keypoints.overflowed()};
}

std::vector<cv::DMatch> distinct_matches(const cv::Mat& a, const cv::Mat& b) {
  std::vector<std::vector<cv::DMatch>> nearest;
  cv::BFMatcher().knnMatch(a, b, nearest, 2);
  std::vector<cv::DMatch> matches;
  for (const auto& two : nearest) {
    if (two[0].distance < 0.8F * two[1].distance) matches.push_back(two[0]);
  }
  return matches;
}

/// The farthest that a corner of the image lands from where it should.
double corner_error(const nlohmann::json& result, const cv::Matx33d& truth, cv::Size size) {
  cv::Matx33d found;
  for (int i = 0; i < 9; ++i) found.val[i] = result["homography"][i / 3][i % 3];
  const cv::Point2d far(size);
  const std::vector<cv::Point2d> corners{{0, 0}, {far.x, 0}, {0, far.y}, far};
  std::vector<cv::Point2d> a, b;
  cv::perspectiveTransform(corners, a, found), cv::perspectiveTransform(corners, b, truth);
  return cv::norm(a, b, cv::NORM_INF);
}

}  // namespace

TEST_SUITE("features") {
  TEST_CASE("register keeps all features unless it is given a limit") {
    cv::Mat noise(900, 900, CV_32F);
    cv::RNG(1).fill(noise, cv::RNG::NORMAL, 128, 280);
    cv::GaussianBlur(noise, noise, {}, 1.2);
    noise.convertTo(noise, CV_8U);
    Graph graph;
    const auto image = constant_image(graph, noise);
    const auto all = add_registration(graph, image, image, {}).from.keypoints;
    const Pending result = run_once(host_engine(), graph, {all});
    CHECK(result.get(all).size() > SiftOptions().most);
    CHECK_FALSE(result.get(all).overflowed());
    CHECK(add_registration(graph, image, image, {.sift = {.most = 500}}).from.keypoints.shape.capacity ==
          500);
  }

  TEST_CASE("features turn with the image by quarters and halves, with no offset") {
    for (const Engine* engine : both_engines()) {
      const cv::Mat image = texture({202, 151});
      const FoundFeatures upright = features_of(*engine, image);
      for (const auto turn : {cv::ROTATE_90_CLOCKWISE, cv::ROTATE_180}) {
        cv::Mat turned;
        cv::rotate(image, turned, turn);
        const FoundFeatures other = features_of(*engine, turned);
        std::vector<float> errors;
        for (const cv::DMatch& match : distinct_matches(upright.descriptors, other.descriptors)) {
          const Keypoint a = upright.keypoints[match.queryIdx], b = other.keypoints[match.trainIdx];
          errors.push_back(turn == cv::ROTATE_180 ? std::hypot(201 - a.x - b.x, 150 - a.y - b.y)
                                                  : std::hypot(150 - a.y - b.x, a.x - b.y));
        }
        REQUIRE(errors.size() > 200);
        CHECK(100 * errors.size() >= 99 * upright.keypoints.size());
        CHECK(quantile(errors, 1) < 0.01);
      }
    }
  }

  TEST_CASE("past the limit, the strongest features are kept and the list overflows") {
    for (const Engine* engine : both_engines()) {
      const FoundFeatures all = features_of(*engine, texture({200, 150})),
                          few = features_of(*engine, texture({200, 150}), 50);
      CHECK_FALSE(all.overflowed);
      CHECK(std::ranges::is_sorted(all.keypoints, std::greater{}, &Keypoint::strength));
      CHECK(few.overflowed);
      REQUIRE(few.keypoints.size() == 50);
      CHECK(cv::norm(few.descriptors, all.descriptors.rowRange(0, 50)) == 0);
    }
  }

  TEST_CASE("a chessboard, whose features tie, gives the same bytes each time") {
    for (const Engine* engine : both_engines()) {
      const FoundFeatures first = features_of(*engine, checkerboard({160, 120}, 8), 100);
      REQUIRE(first.overflowed);
      for (int run = 0; run < 4; ++run) {
        const FoundFeatures again = features_of(*engine, checkerboard({160, 120}, 8), 100);
        CHECK(std::ranges::equal(std::as_bytes(std::span(first.keypoints)),
                                 std::as_bytes(std::span(again.keypoints))));
      }
    }
  }

  TEST_CASE("descriptors match OpenCV's, at the same places, sizes and angles") {
    const cv::Mat image = texture({320, 240});
    std::vector<cv::KeyPoint> theirs;
    cv::Mat descriptors;
    cv::SIFT::create()->detectAndCompute(image, {}, theirs, descriptors);
    const FoundFeatures ours = features_of(host_engine(), image);
    int same = 0;
    for (const cv::DMatch& match : distinct_matches(descriptors, ours.descriptors)) {
      const cv::KeyPoint a = theirs[match.queryIdx];
      const Keypoint b = ours.keypoints[match.trainIdx];
      same += std::hypot(a.pt.x - b.x, a.pt.y - b.y) < 1 && std::abs(a.size / (2 * b.scale) - 1) < 0.1F &&
                      std::cos(a.angle * CV_PI / 180 - b.angle) > 0.97
                  ? 1
                  : 0;
    }
    CHECK(same > 0.8 * static_cast<double>(theirs.size()));
  }

  TEST_CASE("features writes COLMAP's text for images of any size, and all features unless limited") {
    const Workspace folder;
    std::filesystem::create_directory(folder / "photos");
    cv::Mat speckle = texture({600, 400}, 2, 0.8), spot = cv::Mat::zeros(41, 51, CV_8U);
    cv::circle(spot, {30, 20}, 4, 255, cv::FILLED);
    cv::imwrite(folder / "photos/a.png", speckle), cv::imwrite(folder / "photos/b c.png", spot);
    cv::imwrite(folder / "photos/flat.jpg", spot * 0);
    folder.run("marey features photos --contrast 0.005 --device none --out all");
    CHECK(contents(folder / "all/flat.jpg.txt") == "0 128\n");
    CHECK_SAYS(contents(folder / "all/b c.png.txt").substr(0, 24), "128\n30.500 20.500 ");

    std::istringstream text(contents(folder / "all/a.png.txt"));
    const std::vector<double> numbers(std::istream_iterator<double>(text), {});
    CHECK(numbers.at(0) > 600.0 * 400 / 64 + 1024);  // More than there is room for at first.
    CHECK(static_cast<double>(numbers.size()) == 2 + 132 * numbers.at(0));

    CHECK_SAYS(shell(folder,
                     "marey features photos/a.png --contrast 0.005 --device none --max-features 7 --quiet "
                     "--out few.txt")
                   .output,
               "more features than the limit of 7");
    CHECK(contents(folder / "few.txt").starts_with("7 128\n"));
    CHECK_SAYS(contents(folder / "all/a.png.txt"), contents(folder / "few.txt").substr(2));
    CHECK_SAYS(shell(folder, "marey features photos --out one.txt").output, "name a folder");

    cv::imwrite(folder / "photos/b tiny.png", spot.rowRange(0, 5));
    const Outcome broken = shell(folder, "marey features photos --out some");
    CHECK(broken.status == 1);
    CHECK_SAYS(broken.output, "b tiny.png: it is 51x5, and features take at least 12");
    CHECK(exists(folder / "some/b c.png.txt"));
  }

  TEST_CASE("register finds a known map under a change of light, and warps by it") {
    const Workspace folder;
    const cv::Mat a = texture({320, 240});
    cv::imwrite(folder / "a.png", a);
    for (const auto& [model, truth] :
         {std::pair<std::string, cv::Matx33d>{"homography", {0.8, -0.35, 70, 0.3, 0.85, -30, 3e-4, -2e-4, 1}},
          {"affine", {-0.7, 0.2, 240, -0.1, -0.8, 230, 0, 0, 1}}}) {
      CAPTURE(model);
      cv::Mat b;
      cv::warpPerspective(a, b, truth, {300, 260}, cv::INTER_CUBIC);
      cv::imwrite(folder / "plain.png", b);
      b = b * 0.7 + 20;
      texture({70, 70}, 9).copyTo(b(cv::Rect(100, 90, 70, 70)));
      cv::imwrite(folder / "b.png", b);
      const std::string command = "marey register a.png b.png --model " + model;
      folder.run(command + " --out map.json --matches m.csv --warped w.png");
      folder.run(fmt::format("{} --out device.json{}", command, on_device));
      folder.run(command + " --out coarse.json --refinements 0");
      const double error = corner_error(folder.json("map.json"), truth, a.size());
      CHECK(error < 0.05);
      CHECK(error < corner_error(folder.json("coarse.json"), truth, a.size()));
      CHECK(corner_error(folder.json("device.json"), truth, a.size()) < 0.05);
      CHECK(folder.json("map.json")["inliers"] > 100);
      CHECK(folder.json("map.json")["matches"] == folder.column("m.csv", "xb").size());
      CHECK((folder.json("map.json")["homography"][2][0] == 0) == (model == "affine"));
      CHECK(cv::norm(cv::imread(folder / "w.png"), cv::imread(folder / "plain.png"), cv::NORM_L1) <
            3.0 * 300 * 260);
    }
  }

  TEST_CASE("register says so when images have nothing in common, and writes nothing") {
    const Workspace folder;
    const cv::Mat a = texture({320, 240});
    cv::imwrite(folder / "a.png", a);
    folder.write("map.json", "earlier");
    for (const cv::Mat& b :
         {texture({300, 260}, 2), texture({320, 240}, 3, 3), cv::Mat(a * 0), checkerboard({320, 240}, 16)}) {
      cv::imwrite(folder / "b.png", b);
      const Outcome outcome = shell(folder, "marey register a.png b.png --ratio 0.95 --out map.json");
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, "a.png and b.png have nothing in common");
      CHECK(contents(folder / "map.json") == "earlier");
    }
  }
}

TEST_SUITE("features-data") {
  TEST_CASE("Oxford's sets give at least OpenCV's correct matches, at no lower precision") {
    if (lacks_data()) return;
    // OpenCV 4.6's, as marey-bench counts them.
    for (const auto& [set, theirs] :
         {std::pair{"graf", MatchCounts{1516, 2344}}, {"boat", {5421, 6329}}, {"leuven", {3670, 4191}}}) {
      for (const DescriptorKind kind : {DescriptorKind::sift, DescriptorKind::root}) {
        const MatchCounts ours = count_matches(host_engine(), data("features") / set, kind);
        CHECK(ours.correct >= theirs.correct);
        CHECK(ours.precision() >= theirs.precision());
      }
    }
  }

  TEST_CASE("photographs of different scenes are not registered") {
    if (lacks_data()) return;
    const Folder folder;
    for (const auto& [a, b] :
         {std::pair{"graf/img1", "boat/img1"}, {"boat/img1", "leuven/img6"}, {"leuven/img1", "graf/img4"}}) {
      const std::string command = fmt::format("marey register '{0}/{1}.png' '{0}/{2}.png' --out map.json",
                                              data("features").string(), a, b);
      CHECK_SAYS(shell(folder, command).output, "nothing in common");
    }
  }
}

}  // namespace marey::test
