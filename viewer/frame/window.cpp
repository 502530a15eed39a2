#include "viewer/frame/window.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <epoxy/gl.h>
#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "io/image_files.hpp"
#include "io/outputs.hpp"
#include "viewer/frame/theme.hpp"

namespace marey::viewer {
namespace {

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no cause is known";
}

/// Opens a window of the preferred size, or smaller if the screen is.
GLFWwindow* open_window(float scale, Size size) {
  const bool has_size = size.width > 0 && size.height > 0;
  auto [width, height] =
      has_size ? Size{std::max(size.width, 640), std::max(size.height, 480)} : Size{1500, 940};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    int room_x = 0, room_y = 0;
    if (scale == 0) glfwGetMonitorContentScale(monitor, &scale, nullptr);
    if (has_size) scale = 1;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room_x, &room_y);
    width = std::min(static_cast<int>(static_cast<float>(width) * scale), room_x);
    height = std::min(static_cast<int>(static_cast<float>(height) * scale), room_y);
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "marey");
  return glfwCreateWindow(width, height, "Marey", nullptr, nullptr);
}

}  // namespace

Window::Window(float scale, Size size) : given_scale_(scale) {
  if (glfwInit() == GLFW_FALSE) {
    throw Error(fmt::format(
        "there is no display for the viewer ({}). Start it on a desktop or through `ssh -X`; for a picture, "
        "use `xvfb-run marey view ... --screenshot F.png`; for a video, run the job with --overlay F.mp4",
        last_glfw_error()));
  }
  window_ = open_window(scale, size);
  if (window_ == nullptr) {
    const std::string cause = last_glfw_error();
    glfwTerminate();
    throw Error(
        fmt::format("the viewer takes OpenGL 3.2, which this display lacks ({}). Install your GPU's "
                    "driver, or Mesa: libgl1 and libgl1-mesa-dri on Debian",
                    cause));
  }
  glfwSetWindowSizeLimits(window_, 640, 480, GLFW_DONT_CARE, GLFW_DONT_CARE);
  first_size_ = this->size();
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  input_.listen_to(window_);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  ImGui_ImplOpenGL3_Init("#version 150");
  glfwSetMonitorCallback(nullptr);
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::wake() { glfwPostEmptyEvent(); }

void Window::wait_for_input(double seconds) const {
  if (has_input() || seconds <= 0) return glfwPollEvents();
  glfwWaitEventsTimeout(seconds);
}

bool Window::take_close_request() {
  const bool is_asked = glfwWindowShouldClose(window_) == GLFW_TRUE;
  glfwSetWindowShouldClose(window_, GLFW_FALSE);
  return is_asked;
}

/// Reapplies the theme if the scale has changed, as when the window moves to another screen.
void Window::follow_scale() {
  int pixels = 0, units = 0;
  float content = 1;
  glfwGetFramebufferSize(window_, &pixels, nullptr);
  glfwGetWindowSize(window_, &units, nullptr);
  glfwGetWindowContentScale(window_, &content, nullptr);
  const float density = pixels > 0 && units > 0 ? static_cast<float>(pixels) / static_cast<float>(units) : 1;
  const std::pair wanted{std::clamp(given_scale_ > 0 ? given_scale_ : content / density, 0.5F, 4.0F),
                         density};
  if (std::exchange(applied_, wanted) == wanted) return;
  apply_theme(wanted.first, density);
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
}

float Window::scale_by(float factor) { return given_scale_ = factor * applied_.first; }

Size Window::size() const {
  Size size{};
  glfwGetWindowSize(window_, &size.width, &size.height);
  return size;
}

Input Window::begin_frame() {
  follow_scale();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  Input input = input_.feed();
  ImGui::NewFrame();
  return input;
}

void Window::draw() {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  glViewport(0, 0, width, height);
  const ImVec4 backdrop = ImColor(colour::backdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::save_screenshot(const Path& path) const {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  cv::Mat picture(height, width, CV_8UC3);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_BGR, GL_UNSIGNED_BYTE, picture.data);
  cv::flip(picture, picture, 0);
  io::write_file(path, io::encode_image(path, picture));
}

void Window::show() { glfwSwapBuffers(window_); }

void Window::hide() { glfwHideWindow(window_); }

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

}  // namespace marey::viewer
