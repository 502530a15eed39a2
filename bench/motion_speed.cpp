#include <fmt/format.h>

#include "bench/overlap.hpp"
#include "bench/resident.hpp"
#include "marey/motion.hpp"

namespace marey::bench {
namespace {

constexpr int corner_count = CornerOptions{}.most,
              camera_corners = CameraMotionOptions{}.detector.corners.most;

std::vector<io::Frames> drive_clip(const Bench& bench, const Engine& engine) {
  io::Sources sources;
  sources.push_back(io::open_source(drive_file(bench)));
  return decode_all(engine, sources);
}

Workload streaming(const Engine& engine, const std::vector<io::Frames>& clip, const Graph& graph,
                   const std::vector<ValueId>& outputs, const Floor& floor) {
  const auto pipeline = std::make_shared<Pipeline>(engine.compile(graph, outputs));
  return {pipeline,
          [pipeline, clip](std::int64_t step) {
            return pipeline->submit(clip[back_and_forth(step, clip.size())].first());
          },
          floor};
}

Workload whole_motion(const Engine& engine, const std::vector<io::Frames>& clip) {
  Graph graph;
  const MotionValues motion = add_motion(graph, graph.input<GreyImage>("frame", clip[0].first().shape), {});
  return streaming(engine, clip, graph, {motion.camera, motion.objects, motion.mask},
                   motion_floor(full_hd, camera_corners));
}

void time_best(Bench& bench, const Engine& engine) {
  io::Sources sources;
  sources.push_back(io::open_source(drive_file(bench)));
  io::FrameFeed feed(engine, sources, {}, 1, false);
  const auto clip = decode_all(feed);
  Graph graph;
  const MotionValues motion =
      add_colour_motion(graph, graph.input<ColourImage>("frame", full_hd), {MotionPreset::best});
  Pipeline pipeline = engine.compile(graph, {motion.camera, motion.objects, motion.mask});
  const auto submit = [&](std::int64_t step) {
    return pipeline.submit(clip[back_and_forth(step, clip.size())].first_in_colour());
  };
  Floor floor = motion_floor(full_hd, camera_corners);
  floor.upload_bytes *= 3;
  bench.add(timing_row("motion best 1080p, in colour", engine, time_pipeline(pipeline, submit, bench.seconds),
                       floor, "<= 4"));
  fmt::print("  ({})\n", describe_tasks(pipeline.report()));
}

void time_parts(Bench& bench, const Engine& engine, const std::vector<io::Frames>& clip) {
  Graph graph;
  const auto frame = graph.input<GreyImage>("frame", clip[0].first().shape);
  const auto corners = add_corners(graph, frame, {});
  const Workload detection = streaming(engine, clip, graph, {corners}, corners_floor(full_hd, corner_count));
  bench.add(timing_row("4000 corners", engine,
                       time_pipeline(*detection.pipeline, detection.submit, bench.seconds), detection.floor,
                       "<= 0.15"));

  // The first frame's corners are tracked from every frame into the next.
  std::vector<Track> points;
  const Pending first = detection.submit(0);
  for (const Corner& corner : first.get(corners)) points.push_back({corner.x, corner.y});
  const auto pyramid = graph.add(BuildPyramid{}, frame);
  const auto moved = graph.add(TrackPoints{{.most_return_px = 0}}, graph.previous(pyramid), pyramid,
                               graph.constant<Tracks>("points", corners.shape, points));
  const Workload tracking = streaming(engine, clip, graph, {moved}, tracking_floor(full_hd, corner_count, 1));
  bench.add(timing_row("LK, 4000 points, one way", engine,
                       time_pipeline(*tracking.pipeline, tracking.submit, bench.seconds), tracking.floor,
                       "<= 0.2"));
}

void measure_memory(Bench& bench, const Engine& engine, const Workload& motion) {
  const double device_mb = static_cast<double>(motion.pipeline->report().device_memory_bytes) / 1e6;
  const int frames =
      engine.device()->type == DeviceType::gpu ? static_cast<int>(10000 * bench.seconds) + 1 : 20;
  const double before_mb = resident_mb();
  tools::measure_pace(*motion.pipeline, motion.submit, 0, frames);
  bench.add({"motion 1080p, device memory", runner_name(engine), device_mb, "MB", "<= 300",
             fmt::format("the process grew by {:.1f} MB over {} frames", resident_mb() - before_mb, frames)});
}

double time_motion_ms(const Bench& bench, const Engine& engine) {
  const Workload motion = whole_motion(engine, drive_clip(bench, engine));
  return time_pipeline(*motion.pipeline, motion.submit, bench.seconds).ms;
}

}  // namespace

void motion_speed(Bench& bench) {
  for (const EngineOptions& options : bench.runners()) {
    const Engine engine(options);
    const auto clip = drive_clip(bench, engine);
    const Workload motion = whole_motion(engine, clip);
    bench.add(timing_row("motion 1080p", engine,
                         time_pipeline(*motion.pipeline, motion.submit, bench.seconds), motion.floor,
                         "<= 0.35"));
    fmt::print("  ({})\n", describe_tasks(motion.pipeline->report()));
    time_best(bench, engine);
    time_parts(bench, engine, clip);
    if (!engine.device()) continue;

    const auto copied = [&](std::int64_t step) {
      return motion.pipeline->submit(clip[back_and_forth(step, clip.size())].first().view());
    };
    bench.add(timing_row("motion 1080p, copied from caller's memory", engine,
                         time_pipeline(*motion.pipeline, copied, bench.seconds), motion.floor));
    measure_memory(bench, engine, motion);
    measure_overlap(bench, "motion 1080p",
                    [&](const Engine& other) { return whole_motion(other, drive_clip(bench, other)); });
  }
}

void motion_on_cores(Bench& bench) {
  bench.add(cores_row("motion 1080p", [&](int threads) {
    return time_motion_ms(bench, Engine({.devices = {"none"}, .threads = threads}));
  }));
}

}  // namespace marey::bench
