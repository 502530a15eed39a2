#include <fmt/ranges.h>

#include "jobs/types/motion.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <numbers>
#include <unordered_map>

#include "cl_kernels/math/marks.h"
#include "engine/ops/marks.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

Paths extended(const Paths* earlier, Tracks::ConstView tracks) {
  std::unordered_map<int, const Paths::Trail*> by_id;
  if (earlier != nullptr) {
    for (const Paths::Trail& trail : earlier->items) by_id.emplace(trail.id, &trail);
  }
  Paths paths;
  for (const Track& track : tracks) {
    if (track.status != track_ok) continue;
    Paths::Trail trail{
        track.id, track.age > 0 ? 2 : 1, {{{track.x, track.y}, {track.x - track.dx, track.y - track.dy}}}};
    if (const auto before = by_id.find(track.id); before != by_id.end()) {
      trail.length = std::min<int>(before->second->length + 1, trail.points.size());
      std::copy_n(before->second->points.begin(), trail.length - 1, trail.points.begin() + 1);
    }
    paths.items.push_back(trail);
  }
  return paths;
}

void append_row(std::string& rows, std::string_view frame_and_time, const Track& track) {
  constexpr std::array statuses{"ok", "outside", "flat", "mismatch", "inconsistent"};
  const float speed = std::hypot(track.dx, track.dy);
  // A step too short to print has no direction worth printing.
  const float direction =
      speed < 0.0005F ? 0 : std::atan2(track.dy, track.dx) * 180 / std::numbers::pi_v<float>;
  fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{}{},{:.3f},{:.3f},{:.3f},{:.1f},{}\n"),
                 frame_and_time, track.id, track.x, track.y, speed, direction, statuses.at(track.status));
}

std::vector<MovingObject> in_view(MovingObjects::ConstView objects) {
  std::vector<MovingObject> seen;
  std::ranges::copy_if(objects, std::back_inserter(seen),
                       [](const MovingObject& one) { return one.frames_missing == 0; });
  return seen;
}

}  // namespace

OutputType corners_type(const Value<Corners>& corners) {
  OutputType type{.needs = {corners}};
  type.open_file = [=](Definition& job, const std::string& name, const std::string& path) {
    const io::FrameRange frames = job.result_frames();
    const bool is_clip = frames.end - frames.begin > 1;
    return long_csv_file(is_clip ? "frame,time_s,x,y,score\n" : "x,y,score\n",
                         [=](const Frame& frame, std::string& rows) {
                           const std::string start = is_clip ? row_start(frame) : "";
                           for (const auto& [x, y, score] : frame.get(corners))
                             rows += fmt::format("{}{},{},{}\n", start, x, y, score);
                         })(job, name, path);
  };
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"points", points_tensor(frame.get(corners))},
                        {"scores", rows_tensor(frame.get(corners), &Corner::score)}};
  };
  type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
    const ops::MarkCorners dots{ops::line_width_px(picture.shape.size) + 1.5F};
    return job.add(ops::DrawStrokes{}, picture, job.add(dots, corners));
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Points points;
    for (const auto& [x, y, score] : frame.get(corners)) points.items.push_back({{x, y}, score});
    return points;
  };
  return type;
}

OutputType tracks_type(const Value<Tracks>& alive, const std::optional<Value<Tracks>>& moved) {
  // Those of the frame before, with the ones that ended here, and then the new ones.
  const auto tracks_of = [=](const Frame& frame) {
    const auto old = frame.get(moved.value_or(alive)), now = frame.get(alive);
    std::vector<Track> all(old.begin(), old.end());
    if (moved)
      all.insert(all.end(), now.begin() + std::ranges::count(old, track_ok, &Track::status), now.end());
    return all;
  };
  OutputType type{
      .needs = {alive, moved.value_or(alive)}, .accumulates = true, .curves = {{"tracks that go on"}}};
  type.open_file = long_csv_file("frame,time_s,id,x,y,speed,direction,status\n",
                                 [=](const Frame& frame, std::string& rows) {
                                   const std::string start = row_start(frame);
                                   for (const Track& track : tracks_of(frame)) append_row(rows, start, track);
                                 });
  type.tensors = [=](const Frame& frame) {
    const std::vector<Track> all = tracks_of(frame);
    const auto step_of = [](const Track& track) { return std::array{track.dx, track.dy}; };
    return NamedTensors{{"ids", rows_tensor(all, &Track::id)},
                        {"points", points_tensor(all)},
                        {"steps", rows_tensor(all, step_of)},
                        {"status", rows_tensor(all, &Track::status)}};
  };
  type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
    const auto earlier = job.state<ops::Strokes>("trails", {alive.shape.capacity * trail_strokes});
    const auto trails = job.add(ops::MarkTrails{ops::line_width_px(picture.shape.size) + 0.5F}, alive,
                                job.previous(alive), earlier);
    job.carry(earlier, trails);
    return job.add(ops::DrawStrokes{}, picture, trails);
  };
  type.layer = [=](const Frame& frame, const Content* earlier) {
    return extended(std::get_if<Paths>(earlier), frame.get(alive));
  };
  type.readings = [=](const Frame& frame) {
    const auto has_moved = [](const Track& track) { return track.age > 0; };
    return std::vector{static_cast<float>(std::ranges::count_if(frame.get(alive), has_moved))};
  };
  return type;
}

OutputType camera_motion_type(const Value<Record<CameraMotion>>& camera) {
  OutputType type{.needs = {camera}, .curves = {{"inliers"}}};
  type.open_file = csv_file(camera_header, [=](const Frame& frame, std::string& rows) {
    constexpr std::array statuses{"unknown", "ok", "fixed"};
    const CameraMotion& motion = frame.get(camera);
    rows += fmt::format("{}{},{},{}\n", row_start(frame), fmt::join(motion.current_from_previous.h, ","),
                        motion.inliers, statuses.at(motion.status));
  });
  type.tensors = [=](const Frame& frame) {
    const CameraMotion& motion = frame.get(camera);
    return NamedTensors{{"homography", copy_as_tensor(motion.current_from_previous.h, 9, {3, 3})},
                        {"inliers", number_tensor(motion.inliers)},
                        {"camera_status", number_tensor(motion.status)}};
  };
  type.readings = [=](const Frame& frame) {
    return std::vector{static_cast<float>(frame.get(camera).inliers)};
  };
  return type;
}

OutputType inliers_type(const Value<Tracks>& tracks, const Value<Record<CameraMotion>>& camera,
                        float inlier_px) {
  OutputType type{.needs = {tracks, camera}};
  type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
    return job.add(ops::DrawStrokes{}, picture, job.add(ops::MarkSteps{inlier_px}, tracks, camera));
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    MatchLines lines;
    for (const Track& track : frame.get(tracks)) {
      if (math::shows_motion(track) == 0) continue;
      const bool follows = math::follows_camera(track, frame.get(camera), inlier_px) != 0;
      lines.items.push_back({{track.x - track.dx, track.y - track.dy}, {track.x, track.y}, follows});
    }
    return lines;
  };
  return type;
}

OutputType objects_type(const Value<MovingObjects>& objects) {
  OutputType type{.needs = {objects}, .curves = {{"objects"}}};
  type.open_file = [=](Definition& job, const std::string& name, const std::string& path) {
    const auto add_rows = [=, &user = job.run.listener, has_warned = false](const Frame& frame,
                                                                            std::string& rows) mutable {
      for (const MovingObject& object : in_view(frame.get(objects))) {
        const Region& box = object.region;
        rows += fmt::format("{}{},{},{},{},{},{}\n", row_start(frame), object.id, box.x, box.y, box.width,
                            box.height, box.area);
      }
      if (frame.get(objects).overflowed() && !std::exchange(has_warned, true)) {
        user.warn(fmt::format(
            "from frame {}, too many unseen objects wait to keep their ids, and the oldest lose them; "
            "lower --memory",
            frame.images.index));
      }
    };
    return csv_file("frame,time_s,id,x,y,width,height,area\n", add_rows)(job, name, path);
  };
  type.tensors = [=](const Frame& frame) {
    const std::vector<MovingObject> seen = in_view(frame.get(objects));
    const auto box_of = [](const MovingObject& one) {
      return std::array{one.region.x, one.region.y, one.region.width, one.region.height};
    };
    return NamedTensors{{"ids", rows_tensor(seen, &MovingObject::id)},
                        {"boxes", rows_tensor(seen, box_of)},
                        {"areas", rows_tensor(seen, [](const MovingObject& one) { return one.region.area; })},
                        {"overflowed", number_tensor(frame.get(objects).overflowed() ? 1 : 0)}};
  };
  type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
    const auto earlier = job.state<List<ops::ObjectTrail>>("objects' trails", ops::MarkObjects::max_trails);
    const auto [strokes, trails] =
        job.add(ops::MarkObjects{ops::line_width_px(picture.shape.size)}, objects, earlier);
    job.carry(earlier, trails);
    return job.add(ops::DrawStrokes{}, picture, strokes);
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Boxes boxes;
    for (const auto& [id, box, dx, dy, frames_missing] : in_view(frame.get(objects)))
      boxes.items.push_back({id, box.x, box.y, box.width, box.height});
    return boxes;
  };
  type.readings = [=](const Frame& frame) {
    return std::vector{static_cast<float>(in_view(frame.get(objects)).size())};
  };
  return type;
}

}  // namespace marey::jobs
