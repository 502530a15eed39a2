// How the viewer itself performs.
#pragma once

#include <cstddef>
#include <deque>

namespace marey::viewer {

/// The latest measurements of one thing.
class Samples {
 public:
  void add(double value);
  [[nodiscard]] std::size_t count() const { return count_; }

  /// 0 while there are none.
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double latest() const { return values_.empty() ? 0 : values_.back(); }

 private:
  std::deque<float> values_;
  std::size_t count_ = 0;
};

struct Statistics {
  Samples build_ms;           ///< From the input to Dear ImGui's draw lists.
  Samples draw_ms;            ///< Sending images and drawing, with the wait for the screen.
  Samples change_ms;          ///< From the input that changes a paused frame to its result on the screen.
  Samples beyond_compute_ms;  ///< That, less the time of one frame's tasks and transfers.
};

/// Of the whole process.
double resident_megabytes();

}  // namespace marey::viewer
