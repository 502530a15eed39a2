// The one window, with OpenGL and Dear ImGui set up in it.
#pragma once

#include "io/files.hpp"
#include "marey/views.hpp"
#include "viewer/frame/input_queue.hpp"

namespace marey::viewer {

class Window {
 public:
  /// A `scale` of 0 follows the display, and an empty `size` the scale. Throws an Error that says what to do
  /// if there can be no window.
  Window(float scale, Size size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Ends `wait_for_input`. Any thread may call it.
  static void wake();
  void wait_for_input(double seconds) const;
  [[nodiscard]] bool has_input() const { return !input_.is_empty(); }
  [[nodiscard]] int presses() const { return input_.presses(); }

  /// True once for each time that the user has tried to close the window.
  bool take_close_request();

  Input begin_frame();
  void draw();

  /// Call it between `draw` and `show`.
  void save_screenshot(const Path& path) const;
  void show();
  void hide();

  void set_title(const std::string& title);
  /// Returns the new scale.
  float scale_by(float factor);
  [[nodiscard]] Size size() const;
  [[nodiscard]] bool is_resized() const { return size() != first_size_; }
  [[nodiscard]] const std::string& renderer() const { return renderer_; }

 private:
  void follow_scale();

  GLFWwindow* window_ = nullptr;
  InputQueue input_;
  float given_scale_;
  Size first_size_{};
  std::pair<float, float> applied_{};  ///< The theme's scale and density.
  std::string title_;
  std::string renderer_;
};

}  // namespace marey::viewer
