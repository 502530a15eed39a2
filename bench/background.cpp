#include "marey/background.hpp"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video.hpp>

#include "bench/cases.hpp"
#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "tools/score/masks.hpp"

namespace marey::bench {
namespace {

using Subtractor = std::function<cv::Mat(const cv::Mat& frame)>;

/// Pooled over the frames with truth. Highway has CDnet's own layout, and begins at its frame 500.
double f_measure(const Subtractor& subtract, const Path& clip) {
  const bool is_highway = clip.filename() == "highway";
  const auto source = io::open_source(clip / (is_highway ? "input" : "clip.mp4"));
  const cv::Mat with_slack(source->size().height + 1, source->size().width, CV_8UC3);
  cv::Mat frame = with_slack.rowRange(0, source->size().height);
  tools::MaskOverlap overlap;
  for (int index = 0; source->read({}, as_view<Bgr>(frame)); ++index) {
    const cv::Mat found = subtract(frame);
    const Path path = clip / (is_highway ? fmt::format("groundtruth/gt{:06}.png", 500 + index)
                                         : fmt::format("truth/{:06}.png", index));
    if (!exists(path)) continue;
    const cv::Mat truth = cv::imread(path, cv::IMREAD_GRAYSCALE);
    overlap.add(as_view(found), as_view(truth));
  }
  return overlap.f_measure();
}

double own_f_measure(const Engine& engine, const Path& clip) {
  std::optional<Pipeline> pipeline;
  Value<GreyImage> mask;
  const auto subtract = [&](const cv::Mat& frame) {
    if (!pipeline) {
      Graph graph;
      mask = add_background(graph, graph.input<ColourImage>("frame", {frame.cols, frame.rows})).mask;
      pipeline.emplace(engine.compile(graph, {mask}));
    }
    const Pending result = pipeline->submit(as_view<Bgr>(frame));
    return as_mat(result.get(mask)).clone();
  };
  return f_measure(subtract, clip);
}

/// The best of MOG2 and KNN, with shadows and without, after an opening and a closing.
double peer_f_measure(const Path& clip) {
  double best = 0;
  for (int variant = 0; variant < 4; ++variant) {
    const auto peer = variant < 2 ? cv::Ptr<cv::BackgroundSubtractor>(cv::createBackgroundSubtractorMOG2())
                                  : cv::Ptr<cv::BackgroundSubtractor>(cv::createBackgroundSubtractorKNN());
    const auto subtract = [&](const cv::Mat& frame) {
      cv::Mat mask;
      peer->apply(frame, mask);
      cv::morphologyEx(mask > (variant % 2 == 0 ? 200 : 0), mask, cv::MORPH_OPEN, cv::Mat::ones(3, 3, CV_8U));
      cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat::ones(7, 7, CV_8U));
      return mask;
    };
    best = std::max(best, f_measure(subtract, clip));
  }
  return best;
}

}  // namespace

void background_speed(Bench& bench) {
  const ResidentClip clip(bench, full_hd, true);
  const auto peer = cv::createBackgroundSubtractorMOG2();
  cv::Mat mask;
  constexpr auto name = "background 1080p, with clean-up";
  if (bench.measures_host) {
    bench.add({name, opencv_name(),
               time_calls_ms([&](std::int64_t step) { peer->apply(clip.at(step), mask); }, bench.seconds),
               "ms", "", "MOG2 alone"});
  }

  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    Graph graph;
    const auto frame = clip.add_to<ColourImage>(graph, engine, full_hd);
    Pipeline pipeline = ResidentClip::compile(engine, graph, add_background(graph, frame, {}).mask);
    bench.add(timing_row(name, engine, clip.time(engine, pipeline, frame, bench.seconds),
                         background_floor(full_hd), "<= 0.4"));
    fmt::print("  ({})\n", describe_tasks(pipeline.report()));
  }
}

void background_accuracy(Bench& bench) {
  for (const auto& [set, target] : {std::pair{"", ">= 0.95"}, {"tune", ">= 0.82"}, {"check", ">= 0.90"}}) {
    const std::string name = fmt::format("background on {}, F", (Path(set) / "background").string());
    const auto clips = cases_of(bench, set, "background");
    if (bench.measures_host) bench.add(mean_row({name, opencv_name()}, clips, peer_f_measure));
    for (const EngineOptions& runner : bench.runners()) {
      const Engine engine(runner);
      bench.add(mean_row({name, runner_name(engine), 0, "", target}, clips,
                         std::bind_front(own_f_measure, engine)));
    }
  }
}

}  // namespace marey::bench
