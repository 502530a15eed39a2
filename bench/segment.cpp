#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/cases.hpp"
#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "marey/segmentation.hpp"
#include "tools/score/masks.hpp"

namespace marey::bench {
namespace {

using Segmenter = std::function<cv::Mat(const cv::Mat& image, cv::Rect box)>;

cv::Mat grab_cut(const cv::Mat& image, cv::Rect box) {
  cv::Mat labels, background, object;
  cv::theRNG() = cv::RNG(1);
  cv::grabCut(image, labels, box, background, object, 5, cv::GC_INIT_WITH_RECT);
  return labels & 1;
}

cv::Mat segment_with(const Engine& engine, SegmentMethod method, const cv::Mat& image, cv::Rect box) {
  Graph graph;
  const auto mask = add_segmentation(graph, graph.input<ColourImage>("image", {image.cols, image.rows}),
                                     {method, {box.x, box.y, box.width, box.height}});
  const Pending result = engine.compile(graph, {mask}).submit(as_view<Bgr>(image));
  return as_mat(result.get(mask)).clone();
}

/// Over every fifth frame, from a box 5 px around the truth.
double segment_jaccard(const Segmenter& segment, const Path& clip) {
  double sum = 0;
  for (int frame = 0; frame < 30; frame += 5) {
    const cv::Mat image = cv::imread(clip / fmt::format("frames/{:05}.jpg", frame));
    const cv::Mat truth = cv::imread(clip / fmt::format("masks/{:05}.png", frame), cv::IMREAD_GRAYSCALE);
    const cv::Rect box =
        (cv::boundingRect(truth) - cv::Point(5, 5) + cv::Size(10, 10)) & cv::Rect({}, image.size());
    const cv::Mat found = segment(image, box);
    sum += tools::MaskOverlap().add(as_view(found), as_view(truth));
  }
  return sum / 6;
}

constexpr std::array segment_methods{std::pair{SegmentMethod::graph_cut, "graph-cut"},
                                     std::pair{SegmentMethod::level_set, "level-set"},
                                     std::pair{SegmentMethod::snake, "snake"}};

}  // namespace

void segment_accuracy(Bench& bench) {
  for (const std::string set : {"", "tune", "check"}) {
    const auto score = [&](const std::string& method, const std::string& runner, const Segmenter& segment) {
      bench.add(mean_row(
          {fmt::format("segment {} on {}, Jaccard", method, (Path(set) / "motion").string()), runner},
          cases_of(bench, set, "motion"), std::bind_front(segment_jaccard, segment)));
    };
    if (bench.measures_host) score("by GrabCut", opencv_name(), grab_cut);
    for (const EngineOptions& runner : bench.runners()) {
      const Engine engine(runner);
      for (const auto& [method, name] : segment_methods)
        score(name, runner_name(engine), std::bind_front(segment_with, engine, method));
    }
  }
}

/// The box is nine tenths of each side. A call goes from the caller's memory to host memory.
void segment_speed(Bench& bench) {
  const cv::Mat image = ResidentClip(bench, full_hd, true, 2).at(0);
  const cv::Rect box(96, 54, 1728, 972);
  if (bench.measures_host) {
    const double begin_us = trace_clock_us();
    grab_cut(image, box);
    bench.add({"segment graph-cut 1080p", opencv_name(), (trace_clock_us() - begin_us) / 1e3, "ms", "",
               "GrabCut, 5 rounds"});
  }
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    for (const auto& [method, name] : segment_methods) {
      Graph graph;
      const auto mask = add_segmentation(graph, graph.input<ColourImage>("image", full_hd),
                                         {method, {box.x, box.y, box.width, box.height}});
      Pipeline pipeline = engine.compile(graph, {mask});
      const auto submit = [&](std::int64_t /*step*/) { return pipeline.submit(as_view<Bgr>(image)); };
      bench.add(timing_row(fmt::format("segment {} 1080p", name), engine,
                           time_pipeline(pipeline, submit, bench.seconds), segment_floor(full_hd), "<= 5"));
      fmt::print("  ({})\n", describe_tasks(pipeline.report()));
    }
  }
}

}  // namespace marey::bench
