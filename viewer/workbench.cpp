#include "viewer/workbench.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/playback/dropped_files.hpp"

namespace marey::viewer {
namespace {

/// The job, and the name of its first input.
std::string title_of(const Setup& setup) {
  for (const Parameter& row : setup.own_rows()) {
    const Words words = row.role == Parameter::Role::operand || row.role == Parameter::Role::required_file
                            ? row.words()
                            : Words();
    if (words.empty() || row.has(Parameter::output)) continue;
    const Path path = words.front();
    return fmt::format("{}  ·  {}", setup.job_name(),
                       (path.has_filename() ? path.filename() : path).string());
  }
  return setup.job_name();
}

/// Without the reason why the host is alone.
std::string in_short(const std::string& runs_on) {
  return runs_on.starts_with("the host alone") ? runs_on.substr(0, runs_on.find(" (")) : runs_on;
}

}  // namespace

std::vector<Workbench::Command> Workbench::commands() {
  const auto open = [this] {
    const Setup* setup = session_.setup();
    dialogs_.open_job(setup != nullptr && setup->needs_input() ? setup->lasting_request()
                                                               : JobRequest{"motion"});
  };
  const auto copy_command = [this] {
    if (session_.setup()->has_unsaved_work()) return dialogs_.save_settings();  // That gives it too.
    ImGui::SetClipboardText(session_.setup()->command().c_str());
    session_.offer_command("Copied: ", session_.setup()->command());
  };
  return {{"Open…", "Ctrl+O", GLFW_KEY_O, false, open},
          {"Load settings…", "Ctrl+L", GLFW_KEY_L, true, [this] { dialogs_.load_settings(); }},
          {"Save settings…", "Ctrl+S", GLFW_KEY_S, true, [this] { dialogs_.save_settings(); }},
          {"Export results…", "Ctrl+E", GLFW_KEY_E, true, [this] { dialogs_.export_results(); }},
          {"Copy the command line", "Ctrl+C", GLFW_KEY_C, true, copy_command},
          {"Save a screenshot…", "Ctrl+P", GLFW_KEY_P, false, [this] { dialogs_.save_screenshot(); }},
          {"Quit", "Ctrl+Q", GLFW_KEY_Q, false,
           [this] { dialogs_.after_asking([this] { wants_to_quit_ = true; }); }}};
}

void Workbench::take(const Input& input) {
  if (window_.take_close_request()) commands().back().act();
  if (!input.dropped.empty() && dialogs_.is_open()) {
    dialogs_.drop(input.dropped);
  } else if (!input.dropped.empty()) {
    take_dropped(input.dropped);
  }
  if (input.keys.empty() || dialogs_.is_open() || ImGui::GetIO().WantTextInput) return;

  press_transport_keys(session_, input);
  for (const Input::Key& key : input.keys) {
    if (key.has_control) {
      for (const Command& command : commands()) {
        if (command.key == key.code && (!command.needs_job || session_.setup() != nullptr)) command.act();
      }
      if (key.code == GLFW_KEY_EQUAL || key.code == GLFW_KEY_KP_ADD) scale_by(1.125F);
      if (key.code == GLFW_KEY_MINUS || key.code == GLFW_KEY_KP_SUBTRACT) scale_by(1 / 1.125F);
      if (key.code == GLFW_KEY_Z) tools_.undo();
      continue;
    }
    if (key.code == GLFW_KEY_TAB) shows_picture_alone_ = !shows_picture_alone_;
    if (key.code == GLFW_KEY_ESCAPE) tools_.put_tool_away();
    if (key.code == GLFW_KEY_F) {
      canvas_.fit();
      room_.fit();
    }
    if (key.code == GLFW_KEY_K) session_.keep();
    if (key.code == GLFW_KEY_W) plots_.jump_to_worst();
    if (key.code == GLFW_KEY_ESCAPE) session_.dismiss();
  }
}

void Workbench::take_dropped(const Words& paths) {
  const Setup* setup = session_.setup();
  if (setup != nullptr && paths.size() == 1 && holds_settings(paths.front()))
    return session_.attempt([&] { session_.load_settings(paths.front()); });
  const Suggestion suggestion =
      suggest_job(paths, setup != nullptr ? std::optional(setup->lasting_request()) : std::nullopt);
  if (!suggestion.is_sure) return dialogs_.open_job(suggestion.request);
  dialogs_.after_asking([this, request = suggestion.request] { session_.open(request, true); });
}

void Workbench::build(const Input& input) {
  named_places().clear();
  editor_.begin_frame(session_);
  scheduler_.take_news();
  if (const auto path = dialogs_.take_screenshot_path()) screenshot_ = path;
  take(input);
  tools_.begin_frame();
  window_.set_title(session_.setup() != nullptr ? title_of(*session_.setup()) + " – Marey" : "Marey");

  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2());
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(px(7), px(6)));
  ImGui::Begin("Marey", nullptr,
               unscrolled | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar(3);
  const ImRect area(ImGui::GetCursorScreenPos(), ImGui::GetIO().DisplaySize);
  show_menus();
  show_panels(area);
  dialogs_.show();
  ImGui::End();
  ImGui::Render();
}

void Workbench::show_menus() {
  if (!ImGui::BeginMenuBar()) return;
  const auto menu = [](const char* name, const std::function<void()>& entries) {
    if (!ImGui::BeginMenu(name)) return name_item(name);
    entries();
    ImGui::EndMenu();
  };
  ImGui::SetCursorPosX(px(10));
  menu("File", [&] {
    for (const Command& command : commands()) {
      if (ImGui::MenuItem(command.name, command.shortcut, false,
                          !command.needs_job || session_.setup() != nullptr))
        command.act();
      name_item(command.name);
    }
  });
  menu("View", [&] {
    if (ImGui::MenuItem("Fit all pictures", "F")) {
      canvas_.fit();
      room_.fit();
    }
    ImGui::Separator();
    for (const std::string& name : panel_names()) {
      if (ImGui::MenuItem(name.c_str(), nullptr, shows(name))) toggle(name);
    }
    ImGui::MenuItem("The picture alone", "Tab", &shows_picture_alone_);
    if (ImGui::MenuItem("Default layout")) {
      session_.layout.reset_panels();
      shows_picture_alone_ = false;
    }
    name_item("Default layout");
    ImGui::Separator();
    if (ImGui::MenuItem("Larger text", "Ctrl+=")) scale_by(1.125F);
    if (ImGui::MenuItem("Smaller text", "Ctrl+-")) scale_by(1 / 1.125F);
  });
  menu("Help", show_keys);

  if (const Setup* setup = session_.setup()) {
    show_panel_buttons();
    ImGui::SameLine(0, px(20));
    bold_label(title_of(*setup));
    const std::string runs_on = in_short(session_.now().runs_on);
    const float from = ImGui::GetWindowWidth() - ImGui::CalcTextSize(runs_on.c_str()).x - px(12);
    ImGui::SameLine(std::max(from, ImGui::GetItemRectMax().x + px(24)));
    label(runs_on, colour::dim);
    tooltip(session_.now().runs_on);
  }
  ImGui::EndMenuBar();
}

void Workbench::draw() {
  rasters_.upload();
  solids_.render();
  window_.draw();
  rasters_.end_frame();
  if (!screenshot_) return;
  session_.attempt([&] {
    window_.save_screenshot(*screenshot_);
    session_.notice = "Saved " + screenshot_->string();
  });
  screenshot_.reset();
}

}  // namespace marey::viewer
