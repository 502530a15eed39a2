// The smaller steps of `motion` on the host, one at a time, beside OpenCV's functions on the same data.
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "engine/ops/camera_motion.hpp"
#include "engine/ops/masks.hpp"
#include "marey/motion.hpp"

namespace marey::bench {

void motion_steps(Bench& bench) {
  const ResidentClip clip(bench, full_hd, false);
  const Engine engine({.devices = {"none"}, .overlap = false});
  const MotionOptions options{.camera = {.detector = {.subpixel = true}}, .clean_up = {.open_cells = 1}};
  Graph graph;
  const auto frame = clip.add_to<GreyImage>(graph, engine, full_hd);
  const MotionValues motion = add_motion(graph, frame, options);
  Pipeline pipeline = engine.compile(graph, {motion.mask, motion.raw_mask, *motion.tracks, *motion.corners});
  std::ignore = clip.time(engine, pipeline, frame, bench.seconds);
  const PipelineReport report = pipeline.report();

  pipeline.submit(as_view(clip.at(0))).wait();
  const Pending result = pipeline.submit(as_view(clip.at(1)));
  std::vector<cv::Point2f> from, to, corners, refined;
  for (const Track& track : result.get(*motion.tracks)) {
    if (track.status == track_ok)
      to.emplace_back(track.x, track.y), from.emplace_back(track.x - track.dx, track.y - track.dy);
  }
  for (const Corner& corner : result.get(*motion.corners)) corners.emplace_back(corner.x, corner.y);
  const auto bits = result.get(motion.raw_mask);
  cv::Mat1b cells(bits.size.height, bits.size.width);
  cells.forEach([&](uchar& cell, const int* at) { cell = bits(at[1], at[0]) ? 255 : 0; });

  std::vector<cv::Mat> pyramid;
  cv::Mat out, sums, centres;
  const auto square = [](int radius) { return cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U); };
  const cv::TermCriteria four_steps{cv::TermCriteria::COUNT, 4, 0};
  const std::map<std::string, std::function<void()>> peers{
      {BuildPyramid::name, [&] { cv::buildPyramid(clip.at(0), pyramid, options.camera.tracking.levels); }},
      {RefineCorners::name,
       [&] {
         cv::cornerSubPix(clip.at(1), refined = corners, {5, 5}, {-1, -1}, four_steps);
       }},
      {ops::FitCameraMotion::name,
       [&] { out = cv::findHomography(from, to, cv::RANSAC, options.camera.inlier_px); }},
      {CloseMask::name,
       [&] { cv::morphologyEx(cells, out, cv::MORPH_CLOSE, square(options.clean_up.close_cells)); }},
      {OpenMask::name,
       [&] { cv::morphologyEx(cells, out, cv::MORPH_OPEN, square(options.clean_up.open_cells)); }},
      {FillHoles::name,
       [&] {
         cv::floodFill(cells.clone(), {0, 0}, 128);
       }},
      {ops::FindRegions::name, [&] { cv::connectedComponentsWithStats(cells, out, sums, centres, 4); }},
      {ExpandMask::name, [&] { cv::resize(cells, out, clip.at(0).size(), 0, 0, cv::INTER_NEAREST); }}};
  for (const TaskReport& task : report.tasks) {
    const auto peer = peers.find(task.name);
    if (peer == peers.end()) continue;
    const std::string name = "motion's " + task.name;
    bench.add({name, opencv_name(),
               time_calls_ms([&](std::int64_t /*step*/) { peer->second(); }, bench.seconds / 4), "ms"});
    bench.add({name, runner_name(engine), task.ms, "ms"});
  }
}

}  // namespace marey::bench
