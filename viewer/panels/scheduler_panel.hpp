// Where the tasks run, why, and what that costs; and the controls that move them.
#pragma once

#include "viewer/panels/timeline.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class SchedulerPanel {
 public:
  explicit SchedulerPanel(Session& session) : session_(session) {}

  /// Collects new timings. Call it in every frame, even while the panel is hidden.
  void take_news();

  void show(ImRect area);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  void show_controls();
  void show_frame_time();
  void show_tasks();
  void show_place(const TaskReport& task, const EngineOptions& engine);

  Session& session_;
  Timeline timeline_;
  std::shared_ptr<const PipelineReport> last_report_;
  std::deque<float> frame_ms_;
};

}  // namespace marey::viewer
