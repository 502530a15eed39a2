#include <fmt/format.h>

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

/// Runs a job that saves masks, and gives the number after `measure` in their score.
double mask_score(const std::string& job, const Path& truth, const std::string& measure, int offset = 0) {
  const Folder folder;
  const Outcome outcome = shell(
      folder,
      fmt::format("marey {} --out m --save-masks --quiet && marey score m/masks --truth '{}' --offset {}",
                  job, truth.string(), offset));
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  return std::stod(outcome.output.substr(outcome.output.find(measure) + measure.size()));
}

double mean_jaccard(const std::string& set, const std::string& preset) {
  double sum = 0, clips = 0;
  for (const Path& clip : std::filesystem::directory_iterator(data(set))) {
    sum += mask_score(fmt::format("motion '{}/frames' --preset {}", clip.string(), preset), clip / "masks",
                      "index");
    ++clips;
  }
  return sum / clips;
}

}  // namespace

TEST_SUITE("motion-data" * doctest::skip(lacks_data())) {
  TEST_CASE("moving objects in real footage are found whole") {
    CHECK(mean_jaccard("motion", "fast") >= 0.59);
    CHECK(mean_jaccard("motion", "best") >= 0.68);
    CHECK(mean_jaccard("tune/motion", "fast") >= 0.5);
    CHECK(mean_jaccard("tune/motion", "best") >= 0.6);
  }

  TEST_CASE("the cars on a highway are told from the road, the trees and their shadows") {
    const Path highway = data("background/highway");
    CHECK(mask_score(fmt::format("background '{}/input'", highway.string()), highway / "groundtruth",
                     "F-measure", 500) >= 0.95);
  }

  TEST_CASE("cars are found behind a waving tree, and by a camera that shakes") {
    for (const char* name : {"fall", "traffic"}) {
      const Path clip = data("tune/background") / name;
      CHECK(mask_score(fmt::format("background '{}/clip.mp4'", clip.string()), clip / "truth", "F-measure") >=
            0.85);
    }
  }
}

}  // namespace marey::test
