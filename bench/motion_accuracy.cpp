#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "bench/cases.hpp"
#include "engine/opencv_views.hpp"
#include "marey/jobs.hpp"
#include "marey/motion.hpp"
#include "tools/score/masks.hpp"

namespace marey::bench {
namespace {

using Points = std::vector<cv::Point2f>;

/// Where points of `a` lie in `b`; far away if they are lost.
using Tracker = std::function<Points(const cv::Mat& a, const cv::Mat& b, const Points& points)>;
const cv::Point2f lost{-1e6F, -1e6F};

/// Both trackers get four images in their pyramids, as the published baseline has.
constexpr int levels = 3;

Points track_with_opencv(const cv::Mat& a, const cv::Mat& b, const Points& points) {
  Points moved;
  std::vector<std::uint8_t> found;
  cv::calcOpticalFlowPyrLK(a, b, points, moved, found, cv::noArray(), {21, 21}, levels);
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = found[i] != 0 ? moved[i] : lost;
  return moved;
}

Points track_with_marey(const Engine& engine, const cv::Mat& a, const cv::Mat& b, const Points& points) {
  std::vector<Track> tracks;
  for (const cv::Point2f& point : points) tracks.push_back({point.x, point.y});
  Graph graph;
  const auto first = graph.add(BuildPyramid{levels}, graph.input<GreyImage>("a", as_view(a).size));
  const auto second = graph.add(BuildPyramid{levels}, graph.input<GreyImage>("b", as_view(b).size));
  const auto moved = graph.add(TrackPoints{}, first, second,
                               graph.constant<Tracks>("points", {static_cast<int>(tracks.size())}, tracks));
  const Pending result = engine.compile(graph, {moved}).submit(as_view(a), as_view(b));
  Points found;
  for (const Track& track : result.get(moved))
    found.push_back(track.status == track_ok ? cv::Point2f{track.x, track.y} : lost);
  return found;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double share_within_a_pixel(const Path& pair, double gain, const Tracker& tracker) {
  const cv::Mat a = cv::imread(pair / "a.png", cv::IMREAD_GRAYSCALE);
  const cv::Mat b = cv::imread(pair / "b.png", cv::IMREAD_GRAYSCALE) * gain;
  const cv::Mat_<cv::Point2f> truth = cv::readOpticalFlow(pair / "truth.flo");
  Points points;
  cv::goodFeaturesToTrack(a, points, 1000, 0.01, 7);
  std::erase_if(points, [&](cv::Point2f point) { return cv::norm(truth(point)) > 1e9; });
  const Points moved = tracker(a, b, points);
  double right = 0;
  for (std::size_t i = 0; i < points.size(); ++i)
    right += cv::norm(moved[i] - points[i] - truth(points[i])) < 1 ? 1 : 0;
  return 100 * right / static_cast<double>(points.size());
}

double score_tracker(Bench& bench, const std::string& runner, double gain, const Tracker& tracker,
                     const std::string& target) {
  std::vector<double> shares;
  for (const char* pair : {"Dimetrodon", "Grove2", "RubberWhale", "Urban2", "cave_2"}) {
    shares.push_back(share_within_a_pixel(bench.data / "flow" / pair, gain, tracker));
  }
  bench.add({gain == 1 ? "sparse LK within 1 px" : "sparse LK within 1 px, b dimmed to 0.6", runner,
             mean_of(shares), "%", target, fmt::format("{:.1f}", fmt::join(shares, " "))});
  return mean_of(shares);
}

/// Over all frames but the first.
double mean_jaccard(const EngineOptions& runner, const std::string& preset, const Path& clip) {
  JobStream motion("motion",
                   {{{"input", {clip / "frames"}}, {"preset", {preset}}, {"device", runner.devices}}});
  std::vector<double> scores;
  while (const auto result = motion.next()) {
    const cv::Mat truth =
        cv::imread(clip / fmt::format("masks/{:05}.png", result->frame), cv::IMREAD_GRAYSCALE);
    const GreyImage::ConstView mask{static_cast<const std::uint8_t*>(result->values.at("mask").data),
                                    as_view(truth).size};
    if (result->frame > 0) scores.push_back(tools::MaskOverlap().add(mask, as_view(truth)));
  }
  return mean_of(scores);
}

}  // namespace

void motion_accuracy(Bench& bench) {
  const double peer = score_tracker(bench, "OpenCV " CV_VERSION " CPU", 1, track_with_opencv, "");
  score_tracker(bench, "OpenCV " CV_VERSION " CPU", 0.6, track_with_opencv, "");
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    const Tracker ours = std::bind_front(track_with_marey, engine);
    const double share = score_tracker(bench, runner_name(engine), 1, ours, fmt::format(">= {:.1f}", peer));
    score_tracker(bench, runner_name(engine), 0.6, ours, fmt::format(">= {:.1f}", share - 3));

    for (const auto& [set, preset, target] : {std::tuple{"", "fast", ">= 0.59"},
                                              {"", "best", ">= 0.68"},
                                              {"tune", "fast", ">= 0.42"},
                                              {"tune", "best", ">= 0.55"},
                                              {"check", "fast", ">= 0.58"},
                                              {"check", "best", ">= 0.68"}}) {
      bench.add(mean_row({fmt::format("motion {} on {}, Jaccard", preset, (Path(set) / "motion").string()),
                          runner_name(engine), 0, "", target},
                         cases_of(bench, set, "motion"), std::bind_front(mean_jaccard, runner, preset)));
    }
  }
}

}  // namespace marey::bench
