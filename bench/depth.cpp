#include <fmt/core.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/resident.hpp"
#include "engine/depth/stereo.hpp"
#include "engine/io/opencv_views.hpp"
#include "engine/io/temporary_folder.hpp"
#include "tests/support/truth.hpp"

namespace marey::bench {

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

  const TemporaryFolder folder;
  const Path boards = bench.data / "multiview/chessboard";
  std::istringstream said(test::run_job(make_calibrate_job,
                                        {{"views", {boards / "left*.jpg", boards / "right*.jpg"}},
                                         {"board", {"9x6"}},
                                         {"square", {"0.025"}},
                                         {"out", {folder.path()}}},
                                        {}));
  for (std::string line; std::getline(said, line);)
    bench.add(
        {"chessboard RMS", "host", std::stod(line.substr(line.find("RMS") + 3)), "px", "<= 0.25", line});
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
    for (const Aggregation aggregation : {Aggregation::four_paths, Aggregation::eight_paths}) {
      const Engine engine(runner);
      Graph graph;
      const auto first = graph.input<GreyImage>("left", full_hd),
                 second = graph.input<GreyImage>("right", full_hd);
      Pipeline pipeline =
          engine.compile(graph, {add_stereo(graph, first, second, {.aggregation = aggregation}).disparity});
      const auto submit = [&](std::int64_t /*step*/) {
        return pipeline.submit(as_view(left), as_view(right));
      };
      Row row = timing_row(fmt::format("stereo 1080p, 128 disparities, {} paths", path_count(aggregation)),
                           engine, time_pipeline(pipeline, submit, bench.seconds),
                           stereo_floor(full_hd, 128, path_count(aggregation)), "<= 8, 2 GB");
      if (engine.device())
        row.detail += fmt::format(", {} MB on the device", pipeline.report().device_memory_bytes / 1'000'000);
      bench.add(row);
      fmt::print("  ({})\n", describe_tasks(pipeline.report()));
    }
  }
}

}  // namespace marey::bench
