#include "viewer/panels/room_view.hpp"

#include "cl_kernels/math/projection.h"
#include "viewer/frame/widgets.hpp"

namespace marey::viewer {
namespace {

std::optional<Vec3> subject_of(const FrameResult& result, int person) {
  if (const Skeleton* skeleton = result.skeleton_of(person))
    return skeleton->body->joints(skeleton->state)[body::pelvis_joint];
  const auto* surface = result.first<Surface>();
  const auto* cloud = result.room->has_one_side ? result.first<Cloud>() : nullptr;
  const auto* points = surface != nullptr ? &surface->mesh.vertices
                       : cloud != nullptr ? &cloud->points
                                          : nullptr;
  if (points == nullptr || points->empty()) return std::nullopt;
  Vec3 sum{};
  for (const Vec3& point : *points) sum += point;
  return 1 / static_cast<float>(points->size()) * sum;
}

/// The point that the cameras' axes pass nearest to; where they are parallel, a few metres ahead.
Vec3 looked_at(const std::vector<Camera>& cameras) {
  const auto on_axis = [](const Camera& camera, std::optional<Vec3> near) {
    const Vec3 centre = position_of(camera), ahead = math::world_direction(&camera, Vec3{0, 0, 1});
    return centre + (near ? dot(*near - centre, ahead) : 3) * ahead;
  };
  std::optional<Vec3> point;
  for (int iteration = 0; iteration < 20; ++iteration) {
    Vec3 sum{};
    for (const Camera& camera : cameras) sum += on_axis(camera, point);
    point = 1 / static_cast<float>(cameras.size()) * sum;
  }
  return *point;
}

void draw_segment(const Projector& projector, Vec3 from, Vec3 to, ImU32 tint) {
  constexpr float near_m = 2 * Orbit::near_m;
  float from_depth = projector.depth_of(from), to_depth = projector.depth_of(to);
  if (from_depth > to_depth) {
    std::swap(from, to);
    std::swap(from_depth, to_depth);
  }
  if (!(to_depth > near_m)) return;
  if (from_depth < near_m) from += (near_m - from_depth) / (to_depth - from_depth) * (to - from);
  const auto a = projector(from), b = projector(to);
  if (a && b) ImGui::GetWindowDrawList()->AddLine(*a, *b, tint, px(1));
}

JointPositions places_seen(const Projector& projector, const Joints& joints) {
  JointPositions places;
  std::ranges::transform(joints, places.begin(), [&](const Vec3& joint) { return projector(joint); });
  return places;
}

}  // namespace

void RoomView::show(ImRect area) {
  if (area.GetWidth() < 8 || area.GetHeight() < 8) return;
  const FrameResult& result = *session_.now().result;
  orbit_.area = area;
  aim(result);
  ImGui::PushClipRect(area.Min, area.Max, true);
  constexpr ImU32 sky = colour::rgb(0x14171d), ground = colour::rgb(0x252a34);
  ImGui::GetWindowDrawList()->AddRectFilledMultiColor(area.Min, area.Max, sky, sky, ground, ground);
  draw_floor(*result.room);
  draw_cameras(*result.room);

  std::vector<SolidPainter::Solid> solids;
  for (const auto& [name, content] : result.layers) {
    if (!std::holds_alternative<Surface>(*content) && !std::holds_alternative<Cloud>(*content)) continue;
    const LayerStyle& style = session_.styles.of(name, *content);
    solids.push_back({content, colour::faded(style.tint, style.opacity), px(2 * style.size)});
  }
  painter_.paint(std::move(solids), orbit_);

  if (!result.pictures.planes.empty()) {
    ImGui::SetCursorScreenPos(area.Min + ImVec2(px(6), px(6)));
    ImGui::Checkbox("follow", &follows_);
    name_item("follow");
    tooltip("Keep the subject in the middle");
  }
  invisible_button("room", area.Min, area.GetSize(), ImGuiButtonFlags_MouseButtonMask_);
  if (!show_skeletons(result)) steer();
  ImGui::PopClipRect();
}

void RoomView::aim(const FrameResult& result) {
  const Room& room = *result.room;
  const Vec3 first_camera = position_of(room.cameras.front());
  orbit_.up = room.ground.up;
  if (std::exchange(fitted_to_, first_camera) != first_camera) {
    const auto subject = subject_of(result, session_.person);
    orbit_ = {.up = orbit_.up, .target = subject ? *subject : looked_at(room.cameras), .area = orbit_.area};
    float farthest_m = 1;
    for (const Camera& camera : room.cameras)
      farthest_m = std::max(farthest_m, length(position_of(camera) - orbit_.target));
    orbit_.distance_m = result.pictures.planes.empty() ? 2.8F * farthest_m : 4.6F;
    // Nearly opposite a camera, so that it is in sight behind the subject.
    const Vec3 away = (room.has_one_side ? -1.0F : 1.0F) * (orbit_.target - first_camera);
    orbit_.heading = std::atan2(dot(away, orbit_.level(0, 1)), dot(away, orbit_.level(1, 0))) + 0.5F;
    orbit_.elevation = result.pictures.planes.empty() ? 0.55F : 0.2F;
    follows_ = true;
  }
  const std::int64_t frames_passed = std::abs(result.frame - std::exchange(followed_frame_, result.frame));
  if (std::exchange(followed_person_, session_.person) != session_.person)
    orbit_.target = subject_of(result, session_.person).value_or(orbit_.target);
  if (const auto subject = follows_ && frames_passed > 0 ? subject_of(result, session_.person) : std::nullopt)
    orbit_.target = orbit_.target +
                    std::min(0.15F * static_cast<float>(frames_passed), 1.0F) * (*subject - orbit_.target);
}

void RoomView::steer() {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActive() && ImLengthSqr(io.MouseDelta) > 0) {
    if (io.MouseDown[ImGuiMouseButton_Left] && !io.KeyShift) {
      orbit_.heading -= io.MouseDelta.x / px(150);
      orbit_.elevation = std::clamp(orbit_.elevation + io.MouseDelta.y / px(150), -1.5F, 1.5F);
    } else {
      const ImVec2 shift = io.MouseDelta * (orbit_.distance_m / orbit_.focal());
      orbit_.target = orbit_.target - shift.x * orbit_.right() - shift.y * orbit_.down();
      follows_ = false;
    }
  }
  if (!ImGui::IsItemHovered()) return;
  orbit_.distance_m = std::clamp(orbit_.distance_m * std::pow(0.85F, io.MouseWheel), 0.3F, 500.0F);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) fit();
}

/// A grid line every half metre, or fewer when zoomed out. Lines fade with their distance from the target.
void RoomView::draw_floor(const Room& room) const {
  constexpr int reach = 10;
  const Projector projector(orbit_);
  const float cell_m = 0.5F * std::exp2(std::max(std::floor(std::log2(orbit_.distance_m / 6)), 0.0F));
  const ImVec2 middle =
      ImVec2(dot(orbit_.target, orbit_.level(1, 0)), dot(orbit_.target, orbit_.level(0, 1))) / cell_m;
  const Vec3 along_x = orbit_.level(cell_m, 0), along_y = orbit_.level(0, cell_m),
             origin = room.ground.floor * orbit_.up;
  for (int row = -reach; row < reach; ++row) {
    for (int column = -reach; column < reach; ++column) {
      const ImVec2 at = ImVec2(std::round(middle.x), std::round(middle.y)) +
                        ImVec2(static_cast<float>(column), static_cast<float>(row));
      const float strength = 1 - std::sqrt(ImLengthSqr(at - middle)) / reach;
      if (strength <= 0) continue;
      const Vec3 corner = origin + at.x * along_x + at.y * along_y;
      draw_segment(projector, corner, corner + along_x,
                   colour::faded(at.y == 0 ? colour::red : colour::dim, 0.55F * strength));
      draw_segment(projector, corner, corner + along_y,
                   colour::faded(at.x == 0 ? colour::green : colour::dim, 0.55F * strength));
    }
  }
}

void RoomView::draw_cameras(const Room& room) const {
  const Projector projector(orbit_);
  const float depth_m = std::max(0.35F, 0.035F * orbit_.distance_m);
  for (std::size_t i = 0; i < room.cameras.size(); ++i) {
    const Camera& camera = room.cameras[i];
    const Vec3 centre = position_of(camera);
    if (projector.depth_of(centre) < 0.3F * orbit_.distance_m) continue;  // It would fill the view.
    const auto corner = [&](float x, float y) {
      return centre + depth_m * math::world_direction(
                                    &camera, Vec3{x * camera.cx / camera.fx, y * camera.cy / camera.fy, 1});
    };
    const std::array corners{corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)};
    for (std::size_t k = 0; k < corners.size(); ++k) {
      draw_segment(projector, centre, corners[k], colour::dim);
      draw_segment(projector, corners[k], corners[(k + 1) % 4], k == 0 ? colour::accent : colour::text);
    }
    const Vec3 foot = centre + (room.ground.floor - dot(centre, orbit_.up)) * orbit_.up;
    draw_segment(projector, centre, foot, colour::faded(colour::dim, 0.3F));
    if (const auto place = projector(centre + 0.6F * depth_m * orbit_.up))
      chip(*place, room.names[i], {0.5F, 1}, colour::dim);
  }
}

bool RoomView::show_skeletons(const FrameResult& result) {
  const Projector projector(orbit_);
  const FrameResult* kept = session_.compares() ? session_.kept()->shown().result.get() : nullptr;
  if (const auto* skeletons = kept != nullptr ? kept->first<Skeletons>() : nullptr) {
    for (Skeleton grey : skeletons->items) {
      grey.is_lost = true;
      draw_bones(places_seen(projector, grey.body->joints(grey.state)), grey, {}, false);
    }
  }
  for (const auto& [name, content] : result.layers) {
    const auto* skeletons = std::get_if<Skeletons>(content.get());
    if (skeletons == nullptr) continue;
    for (const Skeleton& skeleton : skeletons->items)
      draw_bones(places_seen(projector, editor_.joints_of(skeleton)), skeleton,
                 session_.styles.of(name, *content), skeletons->are_numbered);
  }
  const Skeleton* first = result.skeleton_of(1);
  return first != nullptr &&
         editor_.edit(session_, "room", *first, places_seen(projector, editor_.joints_of(*first)),
                      [&](ImVec2 pointer, Vec3 joint) {
                        return projector.point_at(pointer, projector.depth_of(joint));
                      });
}

}  // namespace marey::viewer
