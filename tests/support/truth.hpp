// The measures of features and depth on public data, which the tests and the benchmarks share.
#pragma once

#include <opencv2/core.hpp>

#include "jobs/request.hpp"
#include "marey/features.hpp"

namespace marey::test {

/// Over the five pairs of one of Oxford's sets, with a ratio test of 0.8. A match is correct within 3 pixels.
struct MatchCounts {
  double correct = 0, all = 0;

  [[nodiscard]] double precision() const { return correct / all; }
};

MatchCounts count_matches(const Engine& engine, const Path& set, DescriptorKind kind);
MatchCounts count_opencv_matches(const Path& set);

/// In per cent of the pixels that both cameras see.
double bad_disparities(const Engine& engine, const Path& pair, int max_disparity, double truth_scale);

/// Of templeRing's middle view, against the depths of the view before it and the view after it.
struct TempleScore {
  double in_box;  ///< Of its confident points.
  double
      right;  ///< In the box and within 1 mm, of those where the other view has a depth; for the worse view.
  double right_of_all;  ///< The same, with a point that the other view has no depth for counted as wrong.
  double coverage;      ///< Of its pixels brighter than 50.
};

TempleScore score_temple(const jobs::RunOptions& options, const Path& folder);

/// Runs a job, and gives what it says.
std::string run_job(const std::string& name, const std::map<std::string, std::vector<std::string>>& given,
                    const jobs::RunOptions& options);

}  // namespace marey::test
