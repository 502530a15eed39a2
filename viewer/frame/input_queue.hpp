// The user's input, handed to Dear ImGui no faster than it can tell one event from the next. Its own back end
// samples the state once a frame, which loses a click or a key that a slow frame spans.
#pragma once

#include <deque>
#include <string>
#include <vector>

struct GLFWwindow;

namespace marey::viewer {

struct Input {
  struct Key {
    int code;  ///< GLFW's.
    bool has_control, has_shift;
  };
  std::vector<Key> keys;  ///< Pressed or repeated.
  std::vector<std::string> dropped;
  double since_us = 0;  ///< When the oldest of this frame's events came.
};

class InputQueue {
 public:
  /// Takes the window's user pointer.
  void listen_to(GLFWwindow* window);

  [[nodiscard]] bool is_empty() const { return events_.empty(); }

  /// How many keys and buttons have been let go, and wheel notches turned.
  [[nodiscard]] int presses() const { return presses_; }

  /// Between the back end's start of a frame and Dear ImGui's own.
  Input feed();

 private:
  enum class Kind { move, button, scroll, key, letter, drop, redraw };

  struct Event {
    Kind kind;
    int code = 0;
    bool is_down = false;
    int modifiers = 0;
    float x = 0, y = 0;
    std::vector<std::string> paths{};
    double at_us = 0;
  };

  static void add(GLFWwindow* window, Event event);
  void apply(const Event& event, Input& input);

  std::deque<Event> events_;
  float pointer_x_ = -1e9F, pointer_y_ = -1e9F;
  unsigned buttons_ = 0;
  int presses_ = 0;
};

}  // namespace marey::viewer
