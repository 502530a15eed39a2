#pragma once

#include "marey/corners.hpp"

namespace marey {

using Tracks = List<Track>;

struct TrackingOptions {
  int window_px = 21;  ///< Odd.
  int levels = 4;      ///< Above the image itself. Levels smaller than 16 pixels are not used.
  int iterations = 20;
  float least_texture = 0.02F;  ///< Of the gradient's weaker direction, in squared grey levels per pixel.
  float least_correlation = 0.65F;
  float most_return_px = 1.5F;  ///< How far tracking back may miss the start; 0 skips that check.
};

/// Moves tracks from one frame to the next by pyramidal Lucas-Kanade with gain and offset. The list
/// keeps its order, and the status of a track that ends says why.
struct TrackPoints {
  static constexpr auto name = "track";
  static constexpr auto agreement = Agreement::statistical(0.02, 0.98);

  TrackingOptions options;

  [[nodiscard]] Plan<Tracks> plan(PyramidShape previous, PyramidShape current, Capacity tracks) const;
  void on_host(HostContext& host, Pyramid::ConstView previous, Pyramid::ConstView current,
               Tracks::ConstView tracks, Tracks::View moved) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                 OnDevice<Tracks> tracks, OnDevice<Tracks> moved) const;
};

/// Drops the tracks that ended, and fills the room with the strongest corners that lie clear of the
/// rest. Takes and gives the next unused id.
struct RefillTracks {
  static constexpr auto name = "refill";
  static constexpr auto agreement = Agreement::exact();

  float least_distance_px = 5;

  [[nodiscard]] static Plan<Tracks, Record<int>> plan(Capacity tracks, Capacity corners, NoShape next_id);
  void on_host(HostContext& host, Tracks::ConstView tracks, Corners::ConstView corners, const int& next_id,
               Tracks::View merged, int& later_id) const;
  void on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Corners> corners,
                 OnDevice<Record<int>> next_id, OnDevice<Tracks> merged,
                 OnDevice<Record<int>> later_id) const;
};

}  // namespace marey
