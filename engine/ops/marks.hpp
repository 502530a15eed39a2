// Results as strokes, for `DrawStrokes`.
#pragma once

#include "engine/ops/yuv.hpp"
#include "marey/flow.hpp"
#include "marey/motion.hpp"

namespace marey::ops {

/// Of lines that should stand out in a frame of this size.
inline float line_width_px(Size frame) {
  return static_cast<float>(std::max(1, std::min(frame.width, frame.height) / 500));
}

struct MarkCorners {
  static constexpr auto name = "mark_corners";
  static constexpr auto agreement = Agreement::exact();

  float radius_px;

  [[nodiscard]] static Plan<Strokes> plan(Capacity corners) { return {corners.capacity, {corners}}; }
  void on_host(HostContext& host, Corners::ConstView corners, Strokes::View strokes) const;
  void on_device(DeviceContext& device, OnDevice<Corners> corners, OnDevice<Strokes> strokes) const;
};

/// Each track's step: green where it follows the camera, and orange where it does not.
struct MarkSteps {
  static constexpr auto name = "mark_steps";
  static constexpr auto agreement = Agreement::statistical(0, 0.99);

  float inlier_px;

  [[nodiscard]] static Plan<Strokes> plan(Capacity tracks, NoShape camera);
  void on_host(HostContext& host, Tracks::ConstView tracks, const CameraMotion& camera,
               Strokes::View strokes) const;
  void on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Record<CameraMotion>> camera,
                 OnDevice<Strokes> strokes) const;
};

/// Each track with its last steps. It takes the tracks and its own strokes of the frame before. Ids must rise
/// along the list.
struct MarkTrails {
  static constexpr auto name = "mark_trails";
  static constexpr auto agreement = Agreement::exact();

  float dot_radius_px;

  [[nodiscard]] static Plan<Strokes> plan(Capacity tracks, Capacity earlier, Capacity earlier_strokes);
  void on_host(HostContext& host, Tracks::ConstView tracks, Tracks::ConstView earlier,
               Strokes::ConstView earlier_strokes, Strokes::View strokes) const;
  void on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Tracks> earlier,
                 OnDevice<Strokes> earlier_strokes, OnDevice<Strokes> strokes) const;
};

/// The flow on a grid of arrows.
struct MarkArrows {
  static constexpr auto name = "mark_arrows";
  static constexpr auto agreement = Agreement::statistical(0.01, 0.99);

  [[nodiscard]] static Plan<Strokes> plan(Size flow);
  static void on_host(HostContext& host, FlowImage::ConstView flow, Strokes::View strokes);
  static void on_device(DeviceContext& device, OnDevice<FlowImage> flow, OnDevice<Strokes> strokes);
};

/// The path that an object's centre has taken through the image, the latest point first.
struct ObjectTrail {
  int id;
  int length;
  std::array<SourcePoint, 50> points;
};

/// Each object's box, id and trail. If the strokes run out, boxes come first and ids next, so it is serial.
struct MarkObjects {
  static constexpr auto name = "mark_objects";
  static constexpr Capacity max_trails{512};

  float line_width_px;

  [[nodiscard]] static Plan<Strokes, List<ObjectTrail>> plan(Capacity objects, Capacity trails);
  void on_host(HostContext& host, MovingObjects::ConstView objects, ListView<const ObjectTrail> earlier,
               Strokes::View strokes, ListView<ObjectTrail> trails) const;
};

}  // namespace marey::ops
