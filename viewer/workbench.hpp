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
  void show_panels(ImRect area);
  void show_stage(ImRect area);

  Window& window_;
  Session& session_;
  RasterPainter rasters_;
  SolidPainter solids_;
  PoseEditor editor_;
  Canvas canvas_{session_, rasters_, editor_};
  RoomView room_{session_, solids_, editor_};
  Plots plots_{session_};
  SchedulerPanel scheduler_{session_};
  Dialogs dialogs_{session_};

  /// Lengths of the layout.
  struct Sizes {
    float settings = 308, layers = 252, scheduler = 236, plots = 104, few_plots = 68, room = 350;
  } sizes_;
  bool shows_sides_ = true, shows_scheduler_ = true, shows_plots_ = true, shows_room_ = true;
  bool wants_to_quit_ = false;
  std::optional<Path> screenshot_;
};

}  // namespace marey::viewer
