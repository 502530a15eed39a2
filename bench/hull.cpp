#include <fmt/format.h>

#include "bench/body_clip.hpp"
#include "bench/resident.hpp"
#include "engine/ops/occupancy.hpp"

namespace marey::bench {
namespace {

/// The grid is a cube of 2.2 m around the subject of punch.
Row time_occupancy(jobs::Run& run, const Path& clip, double seconds) {
  const io::Footage footage = jobs::open_footage(run, silhouette_files(clip));
  const auto feed = footage.feed(run.engine(), {0, 30});
  const auto frames = decode_all(*feed);
  capture::LookAhead look_ahead(run.engine(), footage, [] {});
  const Vec3 centre =
      multiview::locate_subject(look_ahead.read({}, 1).frames.at(0).blobs, look_ahead.packer().cameras())
          .value()
          .centre;

  constexpr int side = 256;
  constexpr float reach = 1.1F;
  const GridPlace place{{centre[0] - reach, centre[1] - reach, centre[2] - reach}, 2 * reach / side};
  const auto& cameras = footage.setup().cameras;
  Graph graph;
  const auto silhouettes = footage.add_inputs(graph).silhouettes;
  const auto grid =
      graph.add(ops::FuseOccupancy{{side, side, side}, {1, 1, 0}}, silhouettes,
                graph.constant<Array<Camera>>("cameras", static_cast<int>(cameras.size()), cameras),
                graph.constant<Record<GridPlace>>("place", {}, place));
  Pipeline& pipeline = run.compile(graph, {graph.add(FirstByte<Voxels>{}, grid)});
  const Timing timing = time_pipeline(
      pipeline,
      [&](std::int64_t step) {
        return footage.submit(pipeline, frames[back_and_forth(step, frames.size())]);
      },
      seconds);
  return timing_row("occupancy, 256 cubed from 8 views", run.engine(), timing,
                    occupancy_floor(side, static_cast<double>(frames[0].grey.shape.pixels())), "3 floors");
}

}  // namespace

void hull(Bench& bench) {
  for (const EngineOptions& runner : bench.runners()) {
    as_job(runner,
           [&](jobs::Run& run) { bench.add(time_occupancy(run, bench.data / "body/punch", bench.seconds)); });
  }
}

}  // namespace marey::bench
