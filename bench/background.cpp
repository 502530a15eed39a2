#include "marey/background.hpp"

#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/video.hpp>

#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"

namespace marey::bench {
namespace {

/// Pooled over the frames with truth, in which 255 moves, and 0 and 50 do not.
double f_measure(const Engine& engine, const Path& highway) {
  constexpr int first_frame = 500, first_truth = 700;
  io::Sources sources;
  sources.push_back(io::open_source(highway / "input"));
  Graph graph;
  const auto mask = add_background(graph, graph.input<ColourImage>("frame", sources[0]->size()), {}).mask;
  Pipeline pipeline = engine.compile(graph, {mask});
  double right = 0, wrong = 0;
  io::FrameFeed feed(engine, sources, {}, 1, false);
  while (const auto frames = feed.next()) {
    const Pending result = pipeline.submit(frames->first_in_colour());
    if (first_frame + frames->index < first_truth) continue;
    const cv::Mat found = as_mat(result.get(mask));
    const cv::Mat truth = cv::imread(
        highway / fmt::format("groundtruth/gt{:06}.png", first_frame + frames->index), cv::IMREAD_GRAYSCALE);
    right += cv::countNonZero(found & (truth == 255));
    wrong += cv::countNonZero((found & (truth <= 50)) | (~found & (truth == 255)));
  }
  return 2 * right / (2 * right + wrong);
}

}  // namespace

void background_speed(Bench& bench) {
  const ResidentClip clip(bench, full_hd, true);
  const auto peer = cv::createBackgroundSubtractorMOG2();
  cv::Mat mask;
  constexpr auto unclean = "background 1080p, before clean-up";
  if (bench.measures_host) {
    bench.add({unclean, opencv_name(),
               time_calls_ms([&](std::int64_t step) { peer->apply(clip.at(step), mask); }, bench.seconds),
               "ms", "", "MOG2"});
  }

  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    Graph graph;
    const auto frame = clip.add_to<ColourImage>(graph, engine, full_hd);
    const BackgroundValues values = add_background(graph, frame, {});
    for (const auto& [name, result, target] : {std::tuple{unclean, values.evidence, "3 floors"},
                                               {"background 1080p, with clean-up", values.mask, ""}}) {
      Pipeline pipeline = ResidentClip::compile(engine, graph, result);
      bench.add(timing_row(name, engine, clip.time(engine, pipeline, frame, bench.seconds),
                           background_floor(full_hd), target));
      fmt::print("  ({})\n", describe_tasks(pipeline.report()));
    }
  }
}

void background_accuracy(Bench& bench) {
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    bench.add({"background on highway, F", runner_name(engine),
               f_measure(engine, bench.data / "background/highway"), "", ">= 0.95"});
  }
}

}  // namespace marey::bench
