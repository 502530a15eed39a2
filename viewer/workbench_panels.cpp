// Which panels the window has, and where. The picture gets what they leave.
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/workbench.hpp"

namespace marey::viewer {
namespace {

/// A narrower window has the layers below the settings.
bool has_room_for_two_sides() { return ImGui::GetIO().DisplaySize.x >= px(1480); }

bool has_room_for_scheduler() { return ImGui::GetIO().DisplaySize.y >= px(900); }

bool has_several_frames(const PlayerStatus& now) {
  return now.info && now.info->frames.end - now.info->frames.begin > 1;
}

}  // namespace

Words Workbench::panel_names() const {
  const PlayerStatus& now = session_.now();
  Words names{"Settings"};
  if (has_room_for_two_sides() && now.info && !now.info->layers.empty()) names.emplace_back("Layers");
  if (now.result && now.result->room && !now.result->pictures.planes.empty()) names.emplace_back("3D view");
  if (has_several_frames(now) && !now.info->curves.empty()) names.emplace_back("Plots");
  names.emplace_back("Scheduler");
  return names;
}

bool Workbench::shows(const std::string& panel) const {
  return !shows_picture_alone_ && std::ranges::count(panel_names(), panel) > 0 &&
         session_.layout.is_open("panel " + panel, panel != "Scheduler" || has_room_for_scheduler());
}

void Workbench::toggle(const std::string& panel) {
  session_.layout.set_open("panel " + panel, !shows(panel));
  shows_picture_alone_ = false;
}

void Workbench::show_panel_buttons() {
  const float top = ImGui::GetCursorPosY();
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(px(7), px(2)));
  for (float gap = 24; const std::string& name : panel_names()) {
    ImGui::SameLine(0, px(std::exchange(gap, 3.0F)));
    ImGui::SetCursorPosY(top + px(1));
    ImGui::GetCurrentWindow()->DC.CurrLineTextBaseOffset = 0;
    if (toggle_button(name, shows(name), "Show or fold this panel; Tab folds them all", "panel " + name))
      toggle(name);
  }
  ImGui::PopStyleVar();
}

void Workbench::show_panels(ImRect area) {
  float status_height = 28, transport_height = 38;
  show_status_line(session_, window_.renderer(), cut(area, ImGuiDir_Down, status_height));
  if (session_.setup() == nullptr) return show_stage(area);

  Layout& layout = session_.layout;
  if (shows("Scheduler"))
    scheduler_.show(cut(area, ImGuiDir_Down, layout.length("scheduler", 250), "scheduler's edge"));
  if (!has_room_for_two_sides()) show_side_panels(area);
  if (has_several_frames(session_.now()))
    panel("transport", cut(area, ImGuiDir_Down, transport_height), unscrolled,
          [&] { show_transport(session_); });
  if (shows("Plots")) {
    float& height =
        session_.now().info->curves.size() > 2 ? layout.length("plots", 96) : layout.length("few plots", 56);
    panel("plots", cut(area, ImGuiDir_Down, height, "plots' edge"), unscrolled, [&] { plots_.show(); });
  }
  if (has_room_for_two_sides()) show_side_panels(area);
  show_stage(area);
}

void Workbench::show_side_panels(ImRect& area) {
  const auto show_results = [&] {
    show_tables(session_);
    show_layers(session_);
    show_comparison(session_);
    show_pose_controls(session_);
  };
  if (shows("Settings")) {
    panel("settings", cut(area, ImGuiDir_Left, session_.layout.length("settings", 290), "settings' edge"),
          scrolled, [&] {
            show_settings(session_);
            if (tools_.show_controls()) dialogs_.save_settings();
            if (!has_room_for_two_sides()) show_results();
          });
  }
  if (shows("Layers"))
    panel("layers", cut(area, ImGuiDir_Right, session_.layout.length("layers", 252), "layers' edge"),
          scrolled, show_results);
}

void Workbench::show_stage(ImRect area) {
  show_banner(session_, area);
  named_places()["stage"] = area;
  const auto& result = session_.now().result;
  if (!result) return show_placeholder(session_, area);
  if (result->pictures.planes.empty()) return room_.show(area);
  if (shows("3D view"))
    room_.show(cut(area, ImGuiDir_Right, session_.layout.length("room", 320), "room's edge"));
  canvas_.show(area);
}

}  // namespace marey::viewer
