// A timeline of the recent work of every thread and queue.
#pragma once

#include <deque>
#include <optional>
#include <unordered_set>

#include "marey/trace.hpp"
#include "viewer/frame/theme.hpp"

namespace marey::viewer {

class Timeline {
 public:
  void add(const std::vector<Span>& spans);

  /// Fills the rest of the current panel.
  void show(double frame_ms, bool is_playing);

  /// Each lane's name, with how many of its bars were in sight when it was last shown.
  [[nodiscard]] std::vector<std::pair<std::string, int>> lanes() const;

 private:
  struct Bar {
    double begin_us, end_us;
    const std::string* name;  ///< Null for a frame.
    std::int64_t frame;
    std::size_t bytes;
    Span::Kind kind;
    Activity activity;
  };

  struct Lane {
    std::string name;
    std::deque<Bar> bars;  ///< In the order in which they ended.
    int in_sight = 0;
  };

  void steer(ImRect area);
  void draw_ruler(ImRect area) const;
  void draw_lanes(float left, ImRect area, bool is_hovered);
  void draw_lane(Lane& lane, ImRect area, bool is_hovered) const;
  [[nodiscard]] float x_of(double time_us, ImRect area) const;

  std::vector<Lane> lanes_;
  std::unordered_set<std::string> names_;
  double latest_us_ = 0, latest_step_us_ = 0;
  std::optional<double> latest_kernel_us_;

  bool follows_ = true;
  bool has_own_width_ = false;
  double end_us_ = 0, width_us_ = 1e5;
  double moved_us_ = 0;
};

ImU32 colour_of(Activity activity);

}  // namespace marey::viewer
