// The viewer in a real window, on a display of its own, worked by real clicks and keys. The tests and the
// benchmark both use it, so what goes wrong is thrown.
#pragma once

#include <sys/types.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <opencv2/core/mat.hpp>

#include "io/temporary_folder.hpp"

namespace marey::test {

/// A shell command that is ended with the object.
class Process {
 public:
  explicit Process(const std::string& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Once it has ended.
  std::optional<int> exit_status();

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// Xvfb, which takes local connections only.
class Desktop {
 public:
  explicit Desktop(const std::string& size = "1500x940");

  /// For DISPLAY.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] cv::Mat pixels() const;
  void xdotool(const std::string& commands) const;

 private:
  io::TemporaryFolder folder_;
  Process server_;
  std::string name_;
};

class ViewerWindow {
 public:
  using Json = nlohmann::json;

  struct Start {
    std::string before{};  ///< Variables. Unless they say otherwise, the layout is the default one.
    std::string screen = "1500x940";
    std::string program = "marey";  ///< Beside this one.
  };

  /// Runs `marey view` with these arguments in a folder.
  ViewerWindow(const Path& folder, const std::string& arguments, const Start& start);
  ViewerWindow(const Path& folder, const std::string& arguments) : ViewerWindow(folder, arguments, Start()) {}

  [[nodiscard]] const Desktop& desktop() const { return desktop_; }

  /// The `--status` for which `holds` is true.
  Json until(const std::function<bool(const Json&)>& holds);
  Json settled();

  /// In the window's pixels.
  cv::Rect2d place_of(const std::string& control);
  cv::Point2d point_in(const std::string& control, double across = 0.5, double down = 0.5);

  // These return once the window has taken the input.
  void point_at(cv::Point2d place);
  void click(const std::string& control, double across = 0.5);
  void drag(cv::Point2d from, cv::Point2d to);
  void scroll(int notches);
  void press(const std::string& keys);
  void choose(const std::string& list, const std::string& entry);

  /// In place of all text in the field that has the keyboard.
  void type(const std::string& text);
  void set_slider(const std::string& control, const std::string& number);

  /// Leaves by its menu's shortcut, and gives its exit status.
  int quit();

 private:
  void send(const std::string& commands, int releases);

  Desktop desktop_;
  io::TemporaryFolder folder_;
  Process viewer_;
};

}  // namespace marey::test
