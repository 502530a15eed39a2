// Queues input events, and hands Dear ImGui only as many in a frame as it can tell apart. Its own back end
// samples the state once a frame, which loses a click or a key press that falls within one slow frame.
#pragma once

#include <deque>
#include <set>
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
  /// Installs the input callbacks. It overwrites the window's GLFW user pointer.
  void listen_to(GLFWwindow* window);

  [[nodiscard]] bool is_empty() const { return events_.empty(); }

  /// How many keys and buttons have been let go, and wheel notches turned.
  [[nodiscard]] int presses() const { return presses_; }

  /// Applies this frame's events. Call it between the back end's NewFrame and ImGui::NewFrame.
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
  std::set<int> keys_down_;
  unsigned buttons_ = 0;
  int presses_ = 0;
};

}  // namespace marey::viewer
