#include <fmt/format.h>

#include <opencv2/features2d.hpp>

#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "marey/features.hpp"
#include "tests/support/truth.hpp"

namespace marey::bench {
namespace {

void time_matching(Bench& bench, const Engine& engine, const cv::Mat& a, const cv::Mat& b) {
  Graph graph;
  const auto from = graph.input<Descriptors>("a", {a.rows}), to = graph.input<Descriptors>("b", {b.rows});
  Pipeline pipeline = engine.compile(graph, {graph.add(MatchDescriptors{}, from, to)});
  const auto pinned = [&](const cv::Mat& rows) {
    const auto buffer = engine.allocate<Descriptors>({rows.rows});
    Descriptors::copy(std::span(reinterpret_cast<const Descriptor*>(rows.data), rows.rows), buffer.view());
    return buffer;
  };
  const auto submit = [&, first = pinned(a), second = pinned(b)](std::int64_t /*step*/) {
    return pipeline.submit(first, second);
  };
  bench.add(timing_row(fmt::format("matching {} against {}", a.rows, b.rows), engine,
                       time_pipeline(pipeline, submit, bench.seconds), matching_floor(a.rows, b.rows),
                       "<= 2"));
  fmt::print("  ({})\n", describe_tasks(pipeline.report()));
}

}  // namespace

void features_accuracy(Bench& bench) {
  for (const std::string set : {"graf", "boat", "leuven"}) {
    const auto add = [&](const std::string& how, const std::string& runner, test::MatchCounts counts,
                         const char* target) {
      bench.add({fmt::format("correct {} matches on {}", how, set), runner, counts.correct, "", target,
                 fmt::format("precision {:.3f}", counts.precision())});
    };
    add("SIFT", opencv_name(), test::count_opencv_matches(bench.data / "features" / set), "");
    for (const EngineOptions& runner : bench.runners()) {
      const Engine engine(runner);
      for (const auto& [how, kind] :
           {std::pair{"SIFT", DescriptorKind::sift}, {"RootSIFT", DescriptorKind::root}})
        add(how, runner_name(engine), test::count_matches(engine, bench.data / "features" / set, kind),
            ">= OpenCV");
    }
  }
}

void features_speed(Bench& bench) {
  constexpr int matched = 12000;
  const ResidentClip clip(bench, full_hd, false, 2);
  const auto peer = cv::SIFT::create(0, 3, 0.04, 10, 1.6, CV_8U);
  std::vector<cv::KeyPoint> keypoints;
  std::array<cv::Mat, 2> rows;
  const auto describe = [&](std::int64_t step) {
    peer->detectAndCompute(clip.at(step), {}, keypoints, rows.at(step % 2));
  };
  if (bench.measures_host) {
    const double peer_ms = time_calls_ms(describe, bench.seconds);
    bench.add({"SIFT 1080p, doubled", opencv_name(), peer_ms, "ms", "",
               fmt::format("{} features", keypoints.size())});
  } else {
    for (const int frame : {0, 1}) describe(frame);
  }
  for (cv::Mat& all : rows) all = all.rowRange(0, std::min(all.rows, matched));

  if (bench.measures_host) {
    cv::Mat a, b;
    rows[0].convertTo(a, CV_32F), rows[1].convertTo(b, CV_32F);
    std::vector<std::vector<cv::DMatch>> nearest;
    const double begin_us = trace_clock_us();
    cv::BFMatcher().knnMatch(a, b, nearest, 2);
    bench.add({fmt::format("matching {} against {}", a.rows, b.rows), opencv_name(),
               (trace_clock_us() - begin_us) / 1e3, "ms", "", "one way"});
  }

  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    Graph graph;
    const FeatureValues values = add_features(graph, graph.input<GreyImage>("image", full_hd), {});
    Pipeline pipeline = engine.compile(graph, {values.keypoints, values.descriptors});
    const auto submit = [&](std::int64_t step) { return pipeline.submit(as_view(clip.at(step))); };
    const Pending first = submit(0);
    const int features = first.get(values.keypoints).size();
    Row row = timing_row("SIFT 1080p, doubled", engine, time_pipeline(pipeline, submit, bench.seconds),
                         sift_floor(full_hd, features), "latency 0.9");
    row.detail += fmt::format(", {} features", features);
    bench.add(row);
    fmt::print("  ({})\n", describe_tasks(pipeline.report()));
    const auto pinned = engine.allocate<GreyImage>(full_hd);
    GreyImage::copy(as_view(clip.at(0)), pinned.view());
    const auto submit_pinned = [&](std::int64_t /*step*/) { return pipeline.submit(pinned); };
    if (engine.device()) {
      bench.add(timing_row("SIFT 1080p, from pinned memory", engine,
                           time_pipeline(pipeline, submit_pinned, bench.seconds),
                           sift_floor(full_hd, features)));
    }
    time_matching(bench, engine, rows[0], rows[1]);
  }
}

}  // namespace marey::bench
