#include "viewer/panels/pose_editor.hpp"

#include <fmt/format.h>

#include "engine/body/correction.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

bool can_correct(const Session& session) {
  return session.setup()->corrections_row() != nullptr && !session.now().is_playing && session.now().result &&
         session.is_answered();
}

void correct(Session& session, std::int64_t frame, const std::optional<Joints>& joints) {
  session.change([&](Setup& setup) { setup.correct(frame, joints); });
}

std::optional<int> joint_under_pointer(const JointPositions& places) {
  std::optional<int> nearest;
  float min_distance2 = px(9) * px(9);
  for (int joint = 0; joint < std::ssize(places); ++joint) {
    const float distance2 =
        places[joint] ? ImLengthSqr(*places[joint] - ImGui::GetMousePos()) : min_distance2;
    if (distance2 < min_distance2) {
      nearest = joint;
      min_distance2 = distance2;
    }
  }
  return nearest;
}

}  // namespace

void PoseEditor::begin_frame(const Session& session) {
  if (drag_ && !ImGui::IsMouseDown(ImGuiMouseButton_Left) && !ImGui::IsMouseReleased(ImGuiMouseButton_Left))
    drag_.reset();
  if (!drag_ && session.is_answered()) draft_.reset();
}

Joints PoseEditor::joints_of(const Skeleton& skeleton) const {
  return draft_ && skeleton.number == 1 ? *draft_ : skeleton.body->joints(skeleton.state);
}

bool PoseEditor::edit(Session& session, const std::string& view, const Skeleton& skeleton,
                      const JointPositions& places, const Aim& aim) {
  if (!can_correct(session) || (drag_ && drag_->view != view)) return false;
  for (std::size_t joint = 0; joint < places.size(); ++joint) {
    if (places[joint]) named_places()[view + ": " + joint_names[joint]] = {*places[joint], *places[joint]};
  }
  const bool is_panning = ImGui::IsItemActive() && !ImGui::IsItemActivated();
  const auto joint = drag_                                   ? drag_->joint
                     : ImGui::IsItemHovered() && !is_panning ? joint_under_pointer(places)
                                                             : std::nullopt;
  if (!joint) return false;

  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (const auto& place = places[*joint]) {
    ImGui::GetWindowDrawList()->AddCircle(*place, px(7), colour::white, 16, px(1.5F));
    chip(*place + ImVec2(px(12), 0), joint_names[*joint], {0, 0.5F});
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) drag_ = {view, *joint, *place - ImGui::GetMousePos()};
  }
  if (drag_ && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(2))) {
    const body::Body& body = *skeleton.body;
    const Vec3 place = aim(ImGui::GetMousePos() + drag_->grip, body.joints(skeleton.state)[*joint]);
    if (body::is_known(place)) draft_ = body.joints(with_joint_at(body, skeleton.state, *joint, place));
  }
  if (drag_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
    drag_.reset();
    if (draft_) correct(session, session.now().result->frame, draft_);
  }
  return true;
}

void show_pose_controls(Session& session) {
  if (session.setup()->corrections_row() == nullptr || !section(session, "Pose")) return;
  const auto& result = session.now().result;
  const Skeleton* skeleton = result ? result->skeleton_of(1) : nullptr;
  wrapped_label(session.now().is_playing ? "Pause, and drag a joint to correct it."
                : skeleton == nullptr    ? "Correcting a pose takes its skeleton."
                : result->first<Skeletons>()->are_numbered
                    ? "Drag a joint of person 1 in any view to correct it."
                    : "Drag a joint in any view to correct it.",
                colour::dim);
  if (button("Swap sides", "For a body that faces the wrong way",
             can_correct(session) && skeleton != nullptr))
    correct(session, session.now().result->frame,
            body::with_sides_swapped(skeleton->body->joints(skeleton->state)));
  ImGui::SameLine();
  if (button("Track on", "From this pose", can_correct(session))) session.play(true);

  std::optional<std::int64_t> taken_back;
  for (const auto& [frame, joints] : session.setup()->corrections()) {
    if (icon_button(fmt::format("take back {}", frame), Icon::close, "Take this correction back"))
      taken_back = frame;
    ImGui::SameLine();
    if (ImGui::Selectable(fmt::format("corrected in frame {}", frame).c_str(), frame == session.playhead()))
      session.pause_at(frame);
  }
  if (taken_back) correct(session, *taken_back, std::nullopt);
}

}  // namespace marey::viewer
