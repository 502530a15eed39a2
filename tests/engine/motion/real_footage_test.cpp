#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>

#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("motion-data" * doctest::skip(lacks_data())) {
  TEST_CASE("moving objects in real footage reach a mean Jaccard index of 0.55, and of 0.68 at best") {
    const Folder folder;
    for (const auto& [preset, least] : {std::pair{"fast", 0.55}, {"best", 0.68}}) {
      double sum = 0;
      for (const char* clip : {"blackswan", "car-shadow", "dog"}) {
        const Outcome outcome =
            shell(folder, fmt::format("marey motion '{0}/frames' --preset {1} --out m --save-masks "
                                      "--quiet && marey score m/masks --truth '{0}/masks'",
                                      (data("motion") / clip).string(), preset));
        INFO(outcome.output);
        REQUIRE(outcome.status == 0);
        sum += std::stod(outcome.output.substr(outcome.output.find("0.")));
      }
      CHECK(sum / 3 >= least);
    }
  }

  TEST_CASE("the cars on a highway are told from the road, the trees and their shadows") {
    const Folder folder;
    const Path highway = data("background/highway");
    REQUIRE(shell(folder, fmt::format("marey background '{}/input' --out b --save-masks", highway.string()))
                .status == 0);
    double right = 0, wrong = 0;
    for (int frame = 700; frame <= 1000; ++frame) {
      const cv::Mat truth =
          cv::imread(highway / fmt::format("groundtruth/gt{:06}.png", frame), cv::IMREAD_GRAYSCALE);
      const cv::Mat mask =
          cv::imread(folder / fmt::format("b/masks/{:06}.png", frame - 500), cv::IMREAD_GRAYSCALE);
      right += cv::countNonZero(mask & (truth == 255));
      wrong += cv::countNonZero((mask & (truth <= 50)) | (~mask & (truth == 255)));
    }
    CHECK(2 * right / (2 * right + wrong) >= 0.95);
  }
}

}  // namespace marey::test
