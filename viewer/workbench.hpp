// The window's layout: its menus, its panels, and the keys.
#pragma once

#include "viewer/dialogs/dialogs.hpp"
#include "viewer/frame/window.hpp"
#include "viewer/panels/canvas.hpp"
#include "viewer/panels/plots.hpp"
#include "viewer/panels/room_view.hpp"
#include "viewer/panels/scheduler_panel.hpp"

namespace marey::viewer {

class Workbench {
 public:
  Workbench(Window& window, Session& session) : window_(window), session_(session) {}

  /// Makes Dear ImGui's draw lists.
  void build(const Input& input);

  /// Draws them, and leaves the showing to the caller.
  void draw();
  void skip_drawing() { rasters_.skip_frame(); }

  [[nodiscard]] bool wants_to_quit() const { return wants_to_quit_; }

  /// Whether what it shows changes with time alone.
  [[nodiscard]] bool is_restless() const { return dialogs_.is_open() || !session_.is_idle(); }

  /// What the window shows, for `--status`.
  [[nodiscard]] std::string status_as_json(bool has_settled) const;

 private:
  struct Command {
    const char* name;
    const char* shortcut;
    int key;  ///< With Ctrl.
    bool needs_job;
    std::function<void()> act;
  };

  std::vector<Command> commands();
  void take(const Input& input);
  void take_dropped(const Words& paths);
  void show_menus();
  void show_panel_buttons();
  void show_panels(ImRect area);
  void show_side_panels(ImRect& area);
  void show_stage(ImRect area);

  void scale_by(float factor) { session_.layout.scale = window_.scale_by(factor); }

  /// Those that the job has and the window has room for, which the user can fold away.
  [[nodiscard]] Words panel_names() const;
  [[nodiscard]] bool shows(const std::string& panel) const;
  void toggle(const std::string& panel);

  Window& window_;
  Session& session_;
  RasterPainter rasters_;
  SolidPainter solids_;
  PoseEditor editor_;
  DrawingTools tools_{session_};
  Canvas canvas_{session_, rasters_, editor_, tools_};
  RoomView room_{session_, solids_, editor_};
  Plots plots_{session_};
  SchedulerPanel scheduler_{session_};
  Dialogs dialogs_{session_};

  bool shows_picture_alone_ = false;
  bool wants_to_quit_ = false;
  std::optional<Path> screenshot_;
};

}  // namespace marey::viewer
