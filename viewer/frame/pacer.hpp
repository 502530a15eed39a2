#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "marey/trace.hpp"
#include "viewer/frame/window.hpp"

namespace marey::viewer {

/// Decides when to draw a frame: only when there is something new to see.
class Pacer {
 public:
  /// Asks for a new frame. Any thread may call it.
  void tell_news() {
    if (!has_news_.exchange(true)) Window::wake();
  }

  void wait(const Window& window, bool is_playing, bool is_animating) {
    // While playing, pause for at least as long as drawing took, so that the engine gets its share of the
    // CPU. Input ends the pause.
    const double rest_us = is_playing ? std::max(took_us_, 15e3 - took_us_) : 0;
    for (;;) {
      const double idle_us = trace_clock_us() - drawn_us_;
      const double due_us = frames_to_settle_ > 0 ? std::max(rest_us, 15e3) : is_animating ? 1e5 : 5e5;
      const double left_us = !skipping_until_us_ ? (has_news_ ? rest_us : due_us) - idle_us
                             : has_news_         ? 0
                                                 : *skipping_until_us_ - trace_clock_us();
      window.wait_for_input(left_us / 1e6);
      if (window.has_input() || left_us <= 0) break;
    }
    // Dear ImGui takes a frame or two to answer a click in full.
    frames_to_settle_ = window.has_input() ? 2 : frames_to_settle_ - 1;
    has_news_ = false;
    begun_us_ = trace_clock_us();
    if (!skipping_until_us_) first_undrawn_us_ = begun_us_;
  }

  /// Whether to skip drawing a frame that would only delay the next: more input is waiting, or the result of
  /// a change is due within the time that drawing takes.
  bool skips(const Window& window, std::optional<double> change_pending_us) {
    const double longest_us = std::min(took_us_, 3e4);
    if (trace_clock_us() - first_undrawn_us_ > longest_us) return false;
    if (!window.has_input() && change_pending_us.value_or(longest_us) >= longest_us) return false;
    skipping_until_us_ = first_undrawn_us_ + longest_us;
    return true;
  }

  [[nodiscard]] bool has_settled() const { return frames_to_settle_ <= 0; }

  void note_drawn() {
    skipping_until_us_.reset();
    drawn_us_ = trace_clock_us();
    took_us_ = drawn_us_ - begun_us_;
  }

 private:
  std::atomic<bool> has_news_ = true;
  int frames_to_settle_ = 2;
  double begun_us_ = 0, drawn_us_ = 0, took_us_ = 0, first_undrawn_us_ = 0;
  std::optional<double> skipping_until_us_;
};

}  // namespace marey::viewer
