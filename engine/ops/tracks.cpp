#include "marey/tracks.hpp"

#include <fmt/format.h>

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"

namespace marey {
namespace {

LkSettings settings_for(const TrackingOptions& options, PyramidShape pyramid) {
  int levels = std::min(options.levels, pyramid.levels);
  while (levels > 0 && std::min(pyramid.size_at(levels).width, pyramid.size_at(levels).height) < 16) --levels;
  return {levels, options.iterations, options.least_texture, options.least_correlation,
          options.most_return_px};
}

}  // namespace

Plan<Tracks> TrackPoints::plan(PyramidShape previous, PyramidShape current, Capacity tracks) const {
  require_same_size(name, previous.size, current.size);
  require_range(name, "the previous pyramid's levels", previous.levels, current.levels, current.levels);
  require_range(name, "the window", options.window_px, 3, 63);
  require_range(name, "levels", options.levels, 0, BuildPyramid::most_levels);
  require_range(name, "iterations", options.iterations, 1, 100);
  require_range(name, "the number of points", tracks.capacity, 1, max_points);
  if (options.window_px % 2 == 0) {
    throw UsageError(fmt::format("the window is {} px, but must be odd to have a centre", options.window_px));
  }
  return {std::int64_t{tracks.capacity} * options.window_px,
          {tracks},
          Split::evenly(tracks.capacity, sizeof(Track), sizeof(ListHeader))};
}

void TrackPoints::on_host(HostContext& host, Pyramid::ConstView previous, Pyramid::ConstView current,
                          Tracks::ConstView tracks, Tracks::View moved) const {
  ON_BEST_ISA(host::track_points, previous[0], current[0], options.window_px,
              settings_for(options, current.shape), tracks, host.range(), moved);
}

void TrackPoints::on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                            OnDevice<Tracks> tracks, OnDevice<Tracks> moved) const {
  // Enough items that each one's column of the window fits in registers.
  const int group = options.window_px <= 21 ? 64 : options.window_px <= 31 ? 128 : 256;
  const double step_flops = 500 + 60.0 * options.window_px * options.window_px / group;
  const double item_flops = 2.0 * (current.shape.levels + 1) * (options.iterations + 3) * step_flops;
  device.launch(kernel_file(device, "track_points.cl", {{"WINDOW", options.window_px}, {"GROUP", group}}),
                "track_points",
                Grid::of_groups(device.range().size(), group)
                    .from({device.range().begin * group, 0})
                    .costing(item_flops),
                previous, current, current.shape.size, tracks, settings_for(options, current.shape), moved);
}

Plan<Tracks, Record<int>> RefillTracks::plan(Capacity tracks, Capacity corners, NoShape /*next_id*/) {
  require_range(name, "the number of points", tracks.capacity, 1, max_points);
  return {tracks.capacity + corners.capacity, {tracks, {}}};
}

void RefillTracks::on_host(HostContext& host, Tracks::ConstView tracks, Corners::ConstView corners,
                           const int& next_id, Tracks::View merged, int& later_id) const {
  later_id = ON_BEST_ISA(host::refill_tracks, host, tracks, corners, least_distance_px, next_id, merged);
}

void RefillTracks::on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Corners> corners,
                             OnDevice<Record<int>> next_id, OnDevice<Tracks> merged,
                             OnDevice<Record<int>> later_id) const {
  const Program program = kernel_file("refill_tracks.cl");
  const auto taken = device.scratch<uchar>(corners.shape.capacity);
  device.launch(
      program, "mark_taken",
      Grid::of_groups(pieces(corners.shape.capacity, 16), 256).costing(1000.0 + tracks.shape.capacity),
      tracks, corners, least_distance_px * least_distance_px, taken);
  device.launch(program, "merge",
                Grid::covering(std::max(tracks.shape.capacity, corners.shape.capacity), 256), tracks, corners,
                taken, next_id, tracks.shape.capacity, merged, later_id);
}

}  // namespace marey
