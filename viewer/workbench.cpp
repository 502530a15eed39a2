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
    JobRequest request = setup != nullptr && setup->needs_input() ? setup->request() : JobRequest{"motion"};
    if (setup != nullptr && setup->has_unsaved_corrections())
      request.given.erase(setup->corrections_row()->name);
    dialogs_.open_job(request);
  };
  const auto copy_command = [this] {
    if (session_.setup()->has_unsaved_corrections()) return dialogs_.save_settings();  // That gives it too.
    ImGui::SetClipboardText(session_.setup()->command().c_str());
    session_.notice = "Copied: " + session_.setup()->command();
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
      if (key.code == GLFW_KEY_EQUAL || key.code == GLFW_KEY_KP_ADD) window_.scale_by(1.125F);
      if (key.code == GLFW_KEY_MINUS || key.code == GLFW_KEY_KP_SUBTRACT) window_.scale_by(1 / 1.125F);
      continue;
    }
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
      suggest_job(paths, setup != nullptr ? std::optional(setup->request()) : std::nullopt);
  if (!suggestion.is_sure) return dialogs_.open_job(suggestion.request);
  dialogs_.after_asking([this, request = suggestion.request] { session_.open(request, true); });
}

void Workbench::build(const Input& input) {
  named_places().clear();
  editor_.begin_frame(session_);
  scheduler_.take_news();
  if (const auto path = dialogs_.take_screenshot_path()) screenshot_ = path;
  take(input);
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
    ImGui::MenuItem("Settings and layers", nullptr, &shows_sides_);
    ImGui::MenuItem("3D view", nullptr, &shows_room_);
    ImGui::MenuItem("Plots", nullptr, &shows_plots_);
    ImGui::MenuItem("Scheduler", nullptr, &shows_scheduler_);
    if (ImGui::MenuItem("Default layout")) {
      sizes_ = {};
      shows_sides_ = shows_room_ = shows_plots_ = shows_scheduler_ = true;
    }
    ImGui::Separator();
    if (ImGui::MenuItem("Larger text", "Ctrl+=")) window_.scale_by(1.125F);
    if (ImGui::MenuItem("Smaller text", "Ctrl+-")) window_.scale_by(1 / 1.125F);
  });
  menu("Help", show_keys);

  if (const Setup* setup = session_.setup()) {
    ImGui::SameLine(0, px(28));
    bold_label(title_of(*setup));
    const std::string runs_on = in_short(session_.now().runs_on);
    const float from = ImGui::GetWindowWidth() - ImGui::CalcTextSize(runs_on.c_str()).x - px(12);
    ImGui::SameLine(std::max(from, ImGui::GetItemRectMax().x + px(24)));
    label(runs_on, colour::dim);
    tooltip(session_.now().runs_on);
  }
  ImGui::EndMenuBar();
}

void Workbench::show_panels(ImRect area) {
  float status_height = 28, transport_height = 38;
  show_status_line(session_, window_.renderer(), cut(area, ImGuiDir_Down, status_height));
  if (session_.setup() == nullptr) return show_stage(area);

  const auto outline = session_.now().info;
  if (shows_scheduler_) scheduler_.show(cut(area, ImGuiDir_Down, sizes_.scheduler, "scheduler's edge"));
  if (outline && outline->frames.end - outline->frames.begin > 1) {
    panel("transport", cut(area, ImGuiDir_Down, transport_height), unscrolled,
          [&] { show_transport(session_); });
    if (shows_plots_ && !outline->curves.empty())
      panel("plots",
            cut(area, ImGuiDir_Down, outline->curves.size() > 2 ? sizes_.plots : sizes_.few_plots,
                "plots' edge"),
            unscrolled, [&] { plots_.show(); });
  }
  if (shows_sides_) {
    panel("settings", cut(area, ImGuiDir_Left, sizes_.settings, "settings' edge"), scrolled,
          [&] { show_settings(session_); });
    if (outline && !outline->layers.empty()) {
      panel("layers", cut(area, ImGuiDir_Right, sizes_.layers, "layers' edge"), scrolled, [&] {
        show_layers(session_);
        show_pose_controls(session_);
        show_comparison(session_);
      });
    }
  }
  show_stage(area);
}

void Workbench::show_stage(ImRect area) {
  show_banner(session_, area);
  named_places()["stage"] = area;
  const auto& result = session_.now().result;
  if (!result) return show_placeholder(session_, area);
  if (result->pictures.planes.empty()) return room_.show(area);
  if (result->room && shows_room_) room_.show(cut(area, ImGuiDir_Right, sizes_.room, "room's edge"));
  canvas_.show(area);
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
