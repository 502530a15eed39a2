#include "marey/flow.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/video.hpp>

#include "bench/cases.hpp"
#include "bench/resident.hpp"
#include "engine/flow/flow_error.hpp"
#include "engine/opencv_views.hpp"
#include "io/flow_files.hpp"

namespace marey::bench {
namespace {

using Errors = std::array<double, 5>;
using Estimator = std::function<cv::Mat(const cv::Mat& a, const cv::Mat& b)>;

/// The four of Middlebury, then Sintel's.
constexpr std::array pairs{"Dimetrodon", "Grove2", "RubberWhale", "Urban2", "cave_2"};
constexpr std::array preset_names{"fast", "balanced", "best"};
constexpr std::array presets{FlowPreset::fast, FlowPreset::balanced, FlowPreset::best};

void score(Bench& bench, const std::string& name, const std::string& runner, const std::string& target,
           const Estimator& estimate) {
  const auto error_on = [&](const Path& pair, const char* truth) {
    const cv::Mat flow = estimate(cv::imread(pair / "a.png", cv::IMREAD_GRAYSCALE),
                                  cv::imread(pair / "b.png", cv::IMREAD_GRAYSCALE));
    flow::FlowError error;
    error.add(as_view<FlowVector>(flow), io::read_flow(pair / truth).view());
    return error;
  };
  Errors errors{};
  for (std::size_t i = 0; i < pairs.size(); ++i)
    errors.at(i) = error_on(bench.data / "flow" / pairs.at(i), "truth.flo").mean_px();
  for (const std::string set : {"tune", "check"}) {
    const auto outliers = [&](const Path& pair) { return 100 * error_on(pair, "truth.png").outlier_share(); };
    bench.add(mean_row({fmt::format("{}, outliers on {}", name, set), runner, 0, "%"},
                       cases_of(bench, set, "flow"), outliers));
  }
  bench.add({name + ", endpoint error on Middlebury", runner,
             (errors[0] + errors[1] + errors[2] + errors[3]) / 4, "px", target,
             fmt::format("{:.3f}", fmt::join(errors, " "))});
}

cv::Mat estimate_with(const Engine& engine, const FlowOptions& options, const cv::Mat& a, const cv::Mat& b) {
  Graph graph;
  const Size size = as_view(a).size;
  const auto pyramid_of = [&](const char* name) {
    return graph.add(BuildPyramid{flow_levels(size)}, graph.input<GreyImage>(name, size));
  };
  const auto first = pyramid_of("a"), second = pyramid_of("b");
  const auto flow = add_flow(graph, first, second, options).flow;
  const Pending result = engine.compile(graph, {flow}).submit(as_view(a), as_view(b));
  return as_mat(result.get(flow)).clone();
}

struct Cost {
  Timing timing;
  double megabytes;  ///< On the device, or else what the process grew by; the clip's frames included.
  std::string tasks;
};

Cost cost_of(const EngineOptions& runner, const ResidentClip& clip, FlowPreset preset, double seconds) {
  const Engine engine(runner);
  const Size size = as_view(clip.at(0)).size;
  Graph graph;
  const auto frame = clip.add_to<GreyImage>(graph, engine, size);
  const auto now = graph.add(BuildPyramid{flow_levels(size)}, frame);
  const auto flow = add_flow(graph, graph.previous(now), now, {.preset = preset}).flow;
  malloc_trim(0);
  const double before_mb = resident_mb();
  Pipeline pipeline = ResidentClip::compile(engine, graph, flow);
  const Timing timing = clip.time(engine, pipeline, frame, seconds);
  const PipelineReport report = pipeline.report();
  return {timing,
          engine.device() ? static_cast<double>(report.device_memory_bytes) / 1e6 : resident_mb() - before_mb,
          describe_tasks(report)};
}

}  // namespace

void flow_accuracy(Bench& bench) {
  for (const auto& [name, preset] : {std::pair{"DIS fast", cv::DISOpticalFlow::PRESET_FAST},
                                     {"DIS medium", cv::DISOpticalFlow::PRESET_MEDIUM}}) {
    score(bench, name, opencv_name(), "", [chosen = preset](const cv::Mat& a, const cv::Mat& b) {
      cv::Mat flow;
      cv::DISOpticalFlow::create(chosen)->calc(a, b, flow);
      return flow;
    });
  }
  constexpr std::array targets{"DIS fast", "DIS medium, each", "<= 0.187; last 1.715"};
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    const auto score_own = [&](const std::string& name, const std::string& target,
                               const FlowOptions& options) {
      score(bench, "flow " + name, runner_name(engine), target,
            std::bind_front(estimate_with, engine, options));
    };
    for (std::size_t i = 0; i < presets.size(); ++i)
      score_own(preset_names.at(i), targets.at(i), {.preset = presets.at(i)});
    score_own("dis", "", {FlowMethod::dis});
    score_own("lk", "", {FlowMethod::lk});
    score_own("hs", "", {FlowMethod::hs});
  }
}

void flow_speed(Bench& bench) {
  const ResidentClip clip(bench, full_hd, false);
  double peer_ms = 0;
  for (const auto& [name, preset] : {std::pair{"flow fast 1080p", cv::DISOpticalFlow::PRESET_FAST},
                                     {"flow balanced 1080p", cv::DISOpticalFlow::PRESET_MEDIUM}}) {
    if (!bench.measures_host) break;
    const auto peer = cv::DISOpticalFlow::create(preset);
    cv::Mat flow;
    peer_ms = time_calls_ms([&](std::int64_t step) { peer->calc(clip.at(step), clip.at(step + 1), flow); },
                            bench.seconds);
    bench.add({name, opencv_name(), peer_ms, "ms", "",
               preset == cv::DISOpticalFlow::PRESET_FAST ? "DIS fast" : "DIS medium"});
  }

  constexpr std::array targets{"", "<= 0.6", "<= 6"};
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    for (std::size_t i = 0; i < presets.size(); ++i) {
      const Cost cost = cost_of(runner, clip, presets.at(i), bench.seconds);
      const std::string name = fmt::format("flow {} 1080p", preset_names.at(i));
      bench.add(timing_row(name, engine, cost.timing, flow_floor(full_hd, presets.at(i)), targets.at(i)));
      fmt::print("  ({})\n", cost.tasks);
      bench.add({name + ", memory", runner_name(engine), cost.megabytes, "MB", "<= 400"});
      if (presets.at(i) == FlowPreset::balanced && !engine.device())
        bench.add({name + ", speed over DIS medium", runner_name(engine), peer_ms / cost.timing.latency_ms,
                   "", ">= 1.5", "by latency"});
    }
  }
}

void flow_scaling(Bench& bench) {
  for (const Size size : {Size{640, 480}, {1280, 720}, full_hd, {3840, 2160}, {7680, 4320}}) {
    const ResidentClip clip(bench, size, false, 3);
    const double megapixels = static_cast<double>(size.area()) / 1e6;
    for (const EngineOptions& runner : bench.runners()) {
      const Cost cost = cost_of(runner, clip, FlowPreset::balanced, bench.seconds);
      bench.add({fmt::format("flow balanced {}x{}, a megapixel", size.width, size.height),
                 runner_name(Engine(runner)), cost.timing.ms / megapixels, "ms", "flat",
                 fmt::format("{:.0f} MB", cost.megabytes / megapixels)});
    }
  }
}

}  // namespace marey::bench
