#include <fmt/format.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "engine/ops/volume.hpp"
#include "io/float_images.hpp"
#include "io/temporary_folder.hpp"
#include "marey/jobs.hpp"
#include "marey/stereo.hpp"
#include "tests/support/truth.hpp"

namespace marey::bench {
namespace {

Tensor grey_tensor(const cv::Mat& image) { return Tensor::of(image.ptr(), {image.rows, image.cols}); }

JobOptions stereo_options(const EngineOptions& runner,
                          std::map<std::string, std::vector<std::string>> words = {}) {
  words["device"] = runner.devices;
  return {std::move(words)};
}

/// The per cent of a pair's known pixels that are over 1 px off, or for KITTI 3 px, after its right image
/// has been lowered by `rows` and turned by `degrees`.
double bad_pixels(const Path& pair, const JobOptions& options, double rows, double degrees) {
  const cv::Mat left = cv::imread(pair / "left.png", cv::IMREAD_GRAYSCALE);
  cv::Mat right = cv::imread(pair / "right.png", cv::IMREAD_GRAYSCALE);
  cv::Matx23d move =
      cv::getRotationMatrix2D_(cv::Point2f(cv::Point(right.cols - 1, right.rows - 1)) / 2, degrees, 1);
  move(1, 2) += rows;
  cv::warpAffine(right.clone(), right, move, right.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);

  JobProcessor stereo("stereo", options);
  stereo.push({grey_tensor(left), grey_tensor(right)});
  const Tensor found = stereo.pop().value().values.at("disparity");
  const cv::Mat disparity(left.size(), CV_32F, const_cast<void*>(found.data));
  const double tolerance_px = pair.filename().string().starts_with("kitti") ? 3 : 1;
  return 100 * io::disparity_error(disparity / tolerance_px,
                                   io::read_disparity(pair / "truth.png") / tolerance_px, {})
                   .bad_share;
}

/// The whole job in memory, with its survey and its check.
void stereo_job_speed(Bench& bench, const cv::Mat& left, const cv::Mat& right) {
  for (const EngineOptions& runner : bench.runners()) {
    const auto time = [&](const std::string& name, const JobOptions& options, const cv::Mat& second) {
      JobProcessor stereo("stereo", options);
      JobResult last;
      const auto step = [&](std::int64_t /*step*/) {
        stereo.push({grey_tensor(left), grey_tensor(second)});
        while (stereo.is_due()) last = stereo.pop().value();
      };
      while (last.frame < 8) step(0);
      constexpr int frames_a_call = 8;
      const double ms = time_calls_ms(
          [&](std::int64_t /*call*/) {
            for (int i = 0; i < frames_a_call; ++i) step(i);
          },
          bench.seconds);
      const auto end = [&](const char* which) { return last.values.at(which).at<int>(); };
      bench.add({"stereo job 1080p, " + name, runner_name(Engine(runner)), ms / frames_a_call, "ms", "",
                 fmt::format("disparities {} to {}", end("min_disparity"), end("max_disparity"))});
    };
    cv::Mat lowered;
    cv::warpAffine(right, lowered, cv::Matx23d(1, 0, 0, 0, 1, 1.5), right.size());
    time("no survey",
         stereo_options(runner,
                        {{"min-disparity", {"0"}}, {"max-disparity", {"127"}}, {"row-offset", {"keep"}}}),
         right);
    time("range given", stereo_options(runner, {{"min-disparity", {"0"}}, {"max-disparity", {"127"}}}),
         right);
    time("range found", stereo_options(runner), right);
    time("range found, rows corrected", stereo_options(runner), lowered);
  }
}

}  // namespace

void stereo_accuracy(Bench& bench) {
  struct Trial {
    const char* name;
    std::map<std::string, std::vector<std::string>> words;
    double rows, degrees;
  };
  const std::vector<Trial> trials{{"defaults", {}, 0, 0},
                                  {"fast", {{"preset", {"fast"}}}, 0, 0},
                                  {"a row off", {}, 1, 0},
                                  {"a row off, rows kept", {{"row-offset", {"keep"}}}, 1, 0},
                                  {"rolled by 0.3 degrees", {}, 0, 0.3},
                                  {"rolled by 0.3 degrees, rows kept", {{"row-offset", {"keep"}}}, 0, 0.3}};
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);  // Keeps the device open.
    for (const char* set : {"tune", "check"}) {
      const std::set<Path> pairs(std::filesystem::directory_iterator(bench.data / set / "stereo"), {});
      for (const Trial& trial : trials) {
        double sum = 0;
        std::string each;
        for (const Path& pair : pairs) {
          const double bad = bad_pixels(pair, stereo_options(runner, trial.words), trial.rows, trial.degrees);
          sum += bad;
          each += fmt::format("{}{} {:.1f}", each.empty() ? "" : ", ", pair.filename().string(), bad);
        }
        bench.add({fmt::format("bad pixels on {}, {}", set, trial.name), runner_name(engine),
                   sum / static_cast<double>(pairs.size()), "%", "", each});
      }
    }
  }
}

void depth_accuracy(Bench& bench) {
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    bench.add({"bad pixels on tsukuba", runner_name(engine),
               test::bad_disparities(engine, bench.data / "stereo/tsukuba", 16, 16), "%", "<= 3"});
    bench.add({"bad pixels on teddy", runner_name(engine),
               test::bad_disparities(engine, bench.data / "stereo/teddy", 64, 4), "%", "<= 7"});
    const double begin_us = trace_clock_us();
    const auto [in_box, right, right_of_all, coverage] =
        test::score_temple({.devices = runner.devices}, bench.data / "multiview/templeRing");
    bench.add({"temple: in the box and within 1 mm", runner_name(engine), 100 * right, "%", ">= 95",
               fmt::format("{:.1f} of all points; {:.1f} are in the box", 100 * right_of_all, 100 * in_box)});
    bench.add({"temple: bright pixels covered", runner_name(engine), 100 * coverage, "%", ">= 80",
               fmt::format("{:.2f} s a view, from its files", (trace_clock_us() - begin_us) / 3e6)});
  }
}

/// The right image is the left one, sheared to disparities from 10 to 118.
void stereo_speed(Bench& bench) {
  const cv::Mat left = ResidentClip(bench, full_hd, false, 2).at(0);
  cv::Mat right, disparity;
  cv::warpAffine(left, right, cv::Matx23d(1, -0.1, -10, 0, 1, 0), left.size());
  for (const auto& [mode, name] : {std::pair{cv::StereoSGBM::MODE_SGBM_3WAY, "3 paths"},
                                   {cv::StereoSGBM::MODE_HH4, "4 paths"},
                                   {cv::StereoSGBM::MODE_HH, "8 paths"}}) {
    if (!bench.measures_host) break;
    const auto peer = cv::StereoSGBM::create(0, 128, 3, 72, 288, 1, 0, 0, 0, 0, mode);
    bench.add(
        {fmt::format("stereo 1080p, 128 disparities, {}", name), opencv_name(),
         time_calls_ms([&](std::int64_t /*step*/) { peer->compute(left, right, disparity); }, bench.seconds),
         "ms"});
  }
  for (const EngineOptions& runner : bench.runners()) {
    for (const auto& [aggregation, preset] : {std::pair{Aggregation::four_paths, StereoPreset::best},
                                              {Aggregation::four_paths, StereoPreset::fast},
                                              {Aggregation::eight_paths, StereoPreset::best},
                                              {Aggregation::eight_paths, StereoPreset::fast}}) {
      const Engine engine(runner);
      Graph graph;
      const auto first = graph.input<GreyImage>("left", full_hd),
                 second = graph.input<GreyImage>("right", full_hd);
      Pipeline pipeline = engine.compile(
          graph,
          {add_stereo(graph, first, second, {.aggregation = aggregation, .preset = preset}).disparity});
      const auto submit = [&](std::int64_t /*step*/) {
        return pipeline.submit(as_view(left), as_view(right));
      };
      Row row =
          timing_row(fmt::format("stereo 1080p, 128 disparities, {} paths{}", ops::path_count(aggregation),
                                 preset == StereoPreset::fast ? ", fast" : ""),
                     engine, time_pipeline(pipeline, submit, bench.seconds),
                     stereo_floor(full_hd, 128, ops::path_count(aggregation)),
                     preset == StereoPreset::best             ? ""
                     : aggregation == Aggregation::four_paths ? "latency 2.4"
                                                              : "latency 3.4");
      if (engine.device())
        row.detail += fmt::format(", {} MB on the device", pipeline.report().device_memory_bytes / 1'000'000);
      bench.add(row);
      fmt::print("  ({})\n", describe_tasks(pipeline.report()));
    }
  }
  stereo_job_speed(bench, left, right);
}

}  // namespace marey::bench
