#include "tests/viewer/desktop.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <opencv2/imgproc.hpp>
#include <thread>

namespace marey::test {
namespace {

std::string text_so_far(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  return (std::ostringstream() << file.rdbuf()).str();
}

/// The limit is only there so that a hang becomes a failure.
bool comes_true(const std::function<bool()>& holds) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace

Process::Process(const std::string& command) {
  const std::array<const char*, 4> words{"sh", "-c", command.c_str(), nullptr};
  if (posix_spawnp(&id_, "sh", nullptr, nullptr, const_cast<char* const*>(words.data()), environ) != 0)
    throw Error("cannot start " + command);
}

Process::~Process() {
  if (status_) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

std::optional<int> Process::exit_status() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_)
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return status_;
}

Desktop::Desktop(const std::string& size)
    : server_(
          fmt::format("exec Xvfb -displayfd 3 -nolisten tcp -noreset -nocursor -screen 0 {1}x24 -fbdir '{0}' "
                      "3>'{0}/number' >'{0}/log' 2>&1",
                      folder_.path().string(), size)) {
  comes_true([&] { return text_so_far(folder_ / "number").ends_with('\n') || server_.exit_status(); });
  if (server_.exit_status()) throw Error("Xvfb did not start: " + text_so_far(folder_ / "log"));
  name_ = fmt::format(":{}", std::stoi(text_so_far(folder_ / "number")));
}

/// Xvfb keeps its screen as an XWD file: big-endian numbers, a colour map, and then the pixels.
cv::Mat Desktop::pixels() const {
  std::string file = text_so_far(folder_ / "Xvfb_screen0");
  const auto field = [&](int place) {
    int number = 0;
    for (const char byte : file.substr(4 * place, 4)) number = number << 8 | static_cast<std::uint8_t>(byte);
    return number;
  };
  cv::Mat picture;
  cv::cvtColor(cv::Mat(field(5), field(4), CV_8UC4, &file.at(field(0) + 12 * field(19)), field(12)), picture,
               cv::COLOR_BGRA2BGR);
  return picture;
}

void Desktop::xdotool(const std::string& commands) const {
  if (std::system(fmt::format("DISPLAY={} xdotool {}", name_, commands).c_str()) != 0)
    throw Error("xdotool failed: " + commands);
}

ViewerWindow::ViewerWindow(const Path& folder, const std::string& arguments, const Start& start)
    : desktop_(start.screen),
      viewer_(fmt::format(
          "cd '{}' && exec env DISPLAY={} XDG_CONFIG_HOME='{}' {} '{}' view {} --status '{}' >'{}' 2>&1",
          folder.string(), desktop_.name(), folder_.path().string(), start.before,
          std::filesystem::canonical("/proc/self/exe").replace_filename(start.program).string(), arguments,
          (folder_ / "status.json").string(), (folder_ / "log").string())) {
  point_at({700, 10});  // With no window manager, keys go to the window under the pointer.
}

ViewerWindow::Json ViewerWindow::until(const std::function<bool(const Json&)>& holds) {
  Json status;
  const bool has_held = comes_true([&] {
    if (viewer_.exit_status()) throw Error("the viewer has closed: " + text_so_far(folder_ / "log"));
    status = Json::parse(text_so_far(folder_ / "status.json"), nullptr, false);
    return status.is_object() && holds(status);
  });
  if (!has_held) throw Error("the viewer stays at " + status.dump());
  return status;
}

ViewerWindow::Json ViewerWindow::settled() {
  return until([](const Json& status) { return status["idle"].get<bool>(); });
}

cv::Rect2d ViewerWindow::place_of(const std::string& control) {
  int looks = 0;
  const Json status = until(
      [&](const Json& now) { return now["controls"].contains(control) || (now["idle"] && ++looks > 100); });
  if (!status["controls"].contains(control))
    throw Error(fmt::format("there is no '{}' in {}", control, status.dump()));
  const std::array<double, 4> sides = status["controls"][control];
  return {cv::Point2d(sides[0], sides[1]), cv::Point2d(sides[2], sides[3])};
}

cv::Point2d ViewerWindow::point_in(const std::string& control, double across, double down) {
  const cv::Rect2d place = place_of(control);
  return place.tl() + cv::Point2d(across * place.width, down * place.height);
}

void ViewerWindow::send(const std::string& commands, int releases) {
  const int before = until([](const Json&) { return true; })["keys_and_clicks"];
  desktop_.xdotool(commands);
  const int drawn =
      until([&](const Json& status) { return status["keys_and_clicks"] >= before + releases; })["drawn"];
  until([&](const Json& status) { return status["drawn"] > drawn; });
}

void ViewerWindow::point_at(cv::Point2d place) {
  const cv::Point pixel = place;
  send(fmt::format("mousemove {} {}", pixel.x, pixel.y), 0);
  until([&](const Json& status) { return status["pointer"] == Json{pixel.x, pixel.y}; });
}

void ViewerWindow::click(const std::string& control, double across) {
  point_at(point_in(control, across));
  send("click 1", 1);
}

void ViewerWindow::drag(cv::Point2d from, cv::Point2d to) {
  point_at(from);
  send("mousedown 1", 0);
  point_at((from + to) / 2);
  point_at(to);
  send("mouseup 1", 1);
}

void ViewerWindow::scroll(int notches) {
  send(fmt::format("click --repeat {} --delay 1 {}", std::abs(notches), notches > 0 ? 4 : 5),
       std::abs(notches));
}

void ViewerWindow::press(const std::string& keys) {
  send("key " + keys,
       static_cast<int>(std::ranges::count_if(keys, [](char c) { return c == ' ' || c == '+'; })) + 1);
}

void ViewerWindow::choose(const std::string& list, const std::string& entry) {
  click(list);
  click(list + ": " + entry);
}

void ViewerWindow::type(const std::string& text) {
  press("ctrl+a");
  send("type '" + text + "7'", static_cast<int>(text.size()) + 1);
  press("BackSpace");
  press("Return");
}

void ViewerWindow::set_slider(const std::string& control, const std::string& number) {
  point_at(point_in(control));
  send("keydown ctrl click 1 keyup ctrl", 2);
  type(number);
}

int ViewerWindow::quit() {
  desktop_.xdotool("key ctrl+q");
  if (!comes_true([&] { return viewer_.exit_status().has_value(); })) throw Error("the viewer does not quit");
  return *viewer_.exit_status();
}

}  // namespace marey::test
