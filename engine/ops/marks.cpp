#include "engine/ops/marks.hpp"

#include <unordered_map>

#include "cl_kernels/math/marks.h"
#include "engine/ops/binding.hpp"

namespace marey::ops {
namespace {

template <class StrokeOf>
void fill_strokes(Strokes::View strokes, int count, const StrokeOf& stroke_of) {
  strokes.resize(count);
  for (int i = 0; i < count; ++i) strokes[i] = stroke_of(i);
}

template <class... Arguments>
void launch_marks(DeviceContext& device, const char* kernel, OnDevice<Strokes> strokes,
                  const Arguments&... arguments) {
  device.launch(kernel_file("marks.cl"), kernel,
                Grid::in_any_groups(std::max(strokes.shape.capacity, 1), 128), arguments..., strokes,
                strokes.shape.capacity);
}

ArrowGrid arrow_grid(Size flow) {
  const int spacing = std::max(std::max(flow.width, flow.height) / 48, 16);
  const auto count = [&](int length) { return (length + spacing - 1 - spacing / 2) / spacing; };
  return {count(flow.width), count(flow.height), spacing};
}

/// Appends lines of one width, for as long as there is room.
struct ObjectPen {
  void line(SourcePoint from, SourcePoint to, int id) const {
    if (strokes.size() == strokes.capacity()) return;
    strokes.resize(strokes.size() + 1);
    // A thinner line would lose its colour in 4:2:0 video.
    strokes[strokes.size() - 1] =
        math::line_stroke(from.x, from.y, to.x, to.y, std::max(width_px / 2, 0.8F), math::pen_of_id(id));
  }

  void box(const MovingObject& object) const {
    const auto [x, y, width, height, area] = object.region;
    const auto corner = [&, left = x, top = y, across = width - 1, down = height - 1](int i) {
      return SourcePoint{math::to_real(left + (i == 1 || i == 2 ? across : 0)),
                         math::to_real(top + (i / 2 == 1 ? down : 0))};
    };
    for (int i = 0; i < 4; ++i) line(corner(i), corner(i + 1), object.id);
  }

  /// Above its box. A digit is a path over the six points of a figure eight, which are numbered row by row.
  void number(const MovingObject& object) const {
    constexpr std::array<std::string_view, 10> digits{"01540",  "15",     "013245", "0132354", "02315",
                                                      "102354", "104532", "015",    "0154023", "320154"};
    const float step = 5 * width_px, top = std::max(math::to_real(object.region.y) - 2.8F * step, width_px);
    float left = math::to_real(object.region.x);
    for (const char digit : std::to_string(static_cast<unsigned>(object.id))) {
      const std::string_view path = digits.at(digit - '0');
      const auto point = [&](std::size_t i) {
        const int place = path[i] - '0';
        return SourcePoint{left + step * math::to_real(place % 2), top + step * math::to_real(place / 2)};
      };
      for (std::size_t i = 1; i < path.size(); ++i) line(point(i - 1), point(i), object.id);
      left += 1.8F * step;
    }
  }

  Strokes::View strokes;
  float width_px;
};

}  // namespace

void MarkCorners::on_host(HostContext& /*host*/, Corners::ConstView corners, Strokes::View strokes) const {
  fill_strokes(strokes, corners.size(),
               [&](int i) { return math::dot_stroke(corners[i].x, corners[i].y, radius_px, green_pen); });
}

void MarkCorners::on_device(DeviceContext& device, OnDevice<Corners> corners,
                            OnDevice<Strokes> strokes) const {
  launch_marks(device, name, strokes, corners, radius_px);
}

Plan<Strokes> MarkSteps::plan(Capacity tracks, NoShape /*camera*/) {
  return {tracks.capacity * step_strokes, {{tracks.capacity * step_strokes}}};
}

void MarkSteps::on_host(HostContext& /*host*/, Tracks::ConstView tracks, const CameraMotion& camera,
                        Strokes::View strokes) const {
  fill_strokes(strokes, tracks.size() * step_strokes, [&](int i) {
    return math::step_stroke(tracks[i / step_strokes], camera, inlier_px, i % step_strokes);
  });
}

void MarkSteps::on_device(DeviceContext& device, OnDevice<Tracks> tracks,
                          OnDevice<Record<CameraMotion>> camera, OnDevice<Strokes> strokes) const {
  launch_marks(device, name, strokes, tracks, camera, inlier_px);
}

Plan<Strokes> MarkTrails::plan(Capacity tracks, Capacity /*earlier*/, Capacity /*earlier_strokes*/) {
  return {tracks.capacity * trail_strokes, {{tracks.capacity * trail_strokes}}};
}

void MarkTrails::on_host(HostContext& /*host*/, Tracks::ConstView tracks, Tracks::ConstView earlier,
                         Strokes::ConstView earlier_strokes, Strokes::View strokes) const {
  const int known = std::min(earlier.size(), earlier_strokes.size() / trail_strokes);
  fill_strokes(strokes, tracks.size() * trail_strokes, [&](int i) {
    return math::trail_stroke(tracks[i / trail_strokes], earlier.begin(), known, earlier_strokes.begin(),
                              dot_radius_px, i % trail_strokes);
  });
}

void MarkTrails::on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Tracks> earlier,
                           OnDevice<Strokes> earlier_strokes, OnDevice<Strokes> strokes) const {
  launch_marks(device, name, strokes, tracks, earlier, earlier_strokes, dot_radius_px);
}

Plan<Strokes> MarkArrows::plan(Size flow) {
  const ArrowGrid grid = arrow_grid(flow);
  const int count = grid.columns * grid.rows * arrow_strokes;
  return {count, {{std::max(count, 1)}}};
}

void MarkArrows::on_host(HostContext& /*host*/, FlowImage::ConstView flow, Strokes::View strokes) {
  const ArrowGrid grid = arrow_grid(flow.size);
  fill_strokes(strokes, grid.columns * grid.rows * arrow_strokes, [&](int i) {
    return math::arrow_stroke(flow.data, flow.size.width, grid, i / arrow_strokes, i % arrow_strokes);
  });
}

void MarkArrows::on_device(DeviceContext& device, OnDevice<FlowImage> flow, OnDevice<Strokes> strokes) {
  launch_marks(device, name, strokes, flow, flow.shape.width, arrow_grid(flow.shape));
}

Plan<Strokes, List<ObjectTrail>> MarkObjects::plan(Capacity objects, Capacity trails) {
  constexpr int strokes_each = 100, max_strokes = 1 << 16;
  return {1, {{std::min(objects.capacity, max_strokes / strokes_each) * strokes_each}, trails}};
}

void MarkObjects::on_host(HostContext& /*host*/, MovingObjects::ConstView objects,
                          ListView<const ObjectTrail> earlier, Strokes::View strokes,
                          ListView<ObjectTrail> trails) const {
  std::unordered_map<int, const ObjectTrail*> by_id;
  for (const ObjectTrail& trail : earlier) by_id.emplace(trail.id, &trail);
  const ObjectPen pen{strokes, line_width_px};
  strokes.resize(0);
  for (const auto draw : {&ObjectPen::box, &ObjectPen::number}) {
    for (const MovingObject& object : objects) {
      if (object.frames_missing == 0) (pen.*draw)(object);
    }
  }

  trails.resize(std::min(objects.size(), trails.capacity()));
  for (int i = 0; i < trails.size(); ++i) {
    const auto known = by_id.find(objects[i].id);
    ObjectTrail& trail = trails[i] = known != by_id.end() ? *known->second : ObjectTrail{objects[i].id};
    if (objects[i].frames_missing > 0) continue;
    const Region& box = objects[i].region;
    std::shift_right(trail.points.begin(), trail.points.end(), 1);
    trail.points[0] = {math::to_real(2 * box.x + box.width - 1) / 2,
                       math::to_real(2 * box.y + box.height - 1) / 2};
    trail.length = std::min(trail.length + 1, static_cast<int>(trail.points.size()));
    for (int k = 1; k < trail.length; ++k) pen.line(trail.points.at(k - 1), trail.points.at(k), trail.id);
  }
}

}  // namespace marey::ops
