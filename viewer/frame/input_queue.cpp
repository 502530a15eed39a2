#include "viewer/frame/input_queue.hpp"

#include <GLFW/glfw3.h>

#include <map>

#include "marey/trace.hpp"
#include "viewer/frame/theme.hpp"

namespace marey::viewer {
namespace {

// Dear ImGui takes its input as state in Debian 12's version, and as events in later ones.
#if IMGUI_VERSION_NUM < 18700
void set_key(int code, bool is_down) { ImGui::GetIO().KeysDown[code] = is_down; }

void set_pointer_and_modifiers(ImVec2 pointer, unsigned buttons, bool has_control, bool has_shift) {
  ImGuiIO& io = ImGui::GetIO();
  io.MousePos = pointer;
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
    io.MouseDown[button] = (buttons >> button & 1) != 0;
  io.KeyCtrl = has_control;
  io.KeyShift = has_shift;
}
#else
/// Only the keys that Dear ImGui's own controls act on.
void set_key(int code, bool is_down) {
  static const std::map<int, ImGuiKey> keys{{GLFW_KEY_TAB, ImGuiKey_Tab},
                                            {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                            {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                            {GLFW_KEY_UP, ImGuiKey_UpArrow},
                                            {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                            {GLFW_KEY_PAGE_UP, ImGuiKey_PageUp},
                                            {GLFW_KEY_PAGE_DOWN, ImGuiKey_PageDown},
                                            {GLFW_KEY_HOME, ImGuiKey_Home},
                                            {GLFW_KEY_END, ImGuiKey_End},
                                            {GLFW_KEY_INSERT, ImGuiKey_Insert},
                                            {GLFW_KEY_DELETE, ImGuiKey_Delete},
                                            {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                            {GLFW_KEY_SPACE, ImGuiKey_Space},
                                            {GLFW_KEY_ENTER, ImGuiKey_Enter},
                                            {GLFW_KEY_KP_ENTER, ImGuiKey_KeypadEnter},
                                            {GLFW_KEY_ESCAPE, ImGuiKey_Escape}};
  if (code >= GLFW_KEY_A && code <= GLFW_KEY_Z) {
    ImGui::GetIO().AddKeyEvent(static_cast<ImGuiKey>(ImGuiKey_A + code - GLFW_KEY_A), is_down);
  } else if (const auto key = keys.find(code); key != keys.end()) {
    ImGui::GetIO().AddKeyEvent(key->second, is_down);
  }
}

void set_pointer_and_modifiers(ImVec2 pointer, unsigned buttons, bool has_control, bool has_shift) {
  ImGuiIO& io = ImGui::GetIO();
  io.ConfigInputTrickleEventQueue = false;  // `feed` has chosen this frame's events.
  io.AddMousePosEvent(pointer.x, pointer.y);
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
    io.AddMouseButtonEvent(button, (buttons >> button & 1) != 0);
  io.AddKeyEvent(ImGuiMod_Ctrl, has_control);
  io.AddKeyEvent(ImGuiMod_Shift, has_shift);
}
#endif

}  // namespace

void InputQueue::add(GLFWwindow* window, Event event) {
  event.at_us = trace_clock_us();
  static_cast<InputQueue*>(glfwGetWindowUserPointer(window))->events_.push_back(std::move(event));
}

void InputQueue::listen_to(GLFWwindow* window) {
  glfwSetWindowUserPointer(window, this);
  glfwSetCursorPosCallback(window, [](GLFWwindow* in, double x, double y) {
    add(in, {.kind = Kind::move, .x = static_cast<float>(x), .y = static_cast<float>(y)});
  });
  glfwSetCursorEnterCallback(window, [](GLFWwindow* in, int has_entered) {
    if (has_entered == 0) add(in, {.kind = Kind::move, .is_down = true, .x = -1e9F, .y = -1e9F});
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* in, int button, int action, int /*modifiers*/) {
    add(in, {Kind::button, button, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window, [](GLFWwindow* in, double x, double y) {
    add(in, {.kind = Kind::scroll, .x = static_cast<float>(x), .y = static_cast<float>(y)});
  });
  glfwSetKeyCallback(window, [](GLFWwindow* in, int key, int scancode, int action, int modifiers) {
    // Shortcuts go by the letter on the key, not by where it lies.
    const char* name = glfwGetKeyName(key, scancode);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z' && name[1] == 0) key = GLFW_KEY_A + name[0] - 'a';
    if (key >= 0) add(in, {Kind::key, key, action != GLFW_RELEASE, modifiers});
  });
  glfwSetCharCallback(window, [](GLFWwindow* in, unsigned letter) {
    add(in, {Kind::letter, static_cast<int>(letter)});
  });
  glfwSetDropCallback(window, [](GLFWwindow* in, int count, const char** paths) {
    add(in, {.kind = Kind::drop, .paths = {paths, paths + count}});
  });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* in) { add(in, {Kind::redraw}); });
  glfwSetWindowCloseCallback(window, [](GLFWwindow* in) { add(in, {Kind::redraw}); });
}

Input InputQueue::feed() {
  Input input{.since_us = events_.empty() ? trace_clock_us() : events_.front().at_us};
  std::set<int> changed_keys;
  std::set<Kind> kinds;
  for (; !events_.empty(); events_.pop_front()) {
    const Event& event = events_.front();
    const bool is_printable =
        event.kind == Kind::key && event.code < GLFW_KEY_ESCAPE && (event.modifiers & GLFW_MOD_CONTROL) == 0;
    if (!is_printable) {
      kinds.insert(event.kind);
      const bool is_repeat = event.kind == Kind::key && !changed_keys.insert(event.code).second;
      // A shortcut is read from the modifiers that are down at the end of its frame.
      const bool ends_chord = event.kind == Kind::key && event.code >= GLFW_KEY_LEFT_SHIFT &&
                              !event.is_down && !input.keys.empty();
      if (kinds.size() > 1 || is_repeat || ends_chord) break;
    }
    apply(event, input);
    if (event.kind != Kind::button) continue;
    events_.pop_front();
    break;
  }

  set_pointer_and_modifiers(
      {pointer_x_, pointer_y_}, buttons_,
      keys_down_.contains(GLFW_KEY_LEFT_CONTROL) || keys_down_.contains(GLFW_KEY_RIGHT_CONTROL),
      keys_down_.contains(GLFW_KEY_LEFT_SHIFT) || keys_down_.contains(GLFW_KEY_RIGHT_SHIFT));
  return input;
}

void InputQueue::apply(const Event& event, Input& input) {
  ImGuiIO& io = ImGui::GetIO();
  if (event.kind == Kind::scroll ||
      ((event.kind == Kind::key || event.kind == Kind::button) && !event.is_down))
    ++presses_;
  switch (event.kind) {
    case Kind::move:
      // A drag goes on outside the window.
      if (!event.is_down || buttons_ == 0) {
        pointer_x_ = event.x;
        pointer_y_ = event.y;
      }
      break;
    case Kind::button:
      buttons_ = (buttons_ & ~(1U << event.code)) | (event.is_down ? 1U : 0U) << event.code;
      break;
    case Kind::scroll:
      io.MouseWheelH += event.x;
      io.MouseWheel += event.y;
      break;
    case Kind::key:
      set_key(event.code, event.is_down);
      keys_down_.erase(event.code);
      if (!event.is_down) break;
      keys_down_.insert(event.code);
      input.keys.push_back(
          {event.code, (event.modifiers & GLFW_MOD_CONTROL) != 0, (event.modifiers & GLFW_MOD_SHIFT) != 0});
      break;
    case Kind::letter:
      io.AddInputCharacter(event.code);
      break;
    case Kind::drop:
      input.dropped = event.paths;
      break;
    case Kind::redraw:
      break;
  }
}

}  // namespace marey::viewer
