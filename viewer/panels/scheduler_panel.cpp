#include "viewer/panels/scheduler_panel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"
#include "jobs/report.hpp"
#include "scheduler/pins.hpp"
#include "viewer/frame/widgets.hpp"

namespace marey::viewer {
namespace {

constexpr std::size_t frame_times_shown = 60;

void labelled(const std::string& text, float width) {
  ImGui::SameLine(0, px(16));
  label(text, colour::dim);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(px(width));
}

void right_aligned(const std::string& text, ImU32 tint = colour::text) {
  ImGui::SetCursorPosX(
      ImGui::GetCursorPosX() +
      std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x, 0.0F));
  label(text, tint);
}

ImU32 place_colour(Place place) {
  return place == Place::split ? colour::teal
                               : colour_of(place == Place::host ? Activity::host : Activity::compute);
}

}  // namespace

void SchedulerPanel::take_news() {
  timeline_.add(session_.take_spans());
  const PlayerStatus& now = session_.now();
  if (std::exchange(last_report_, now.report) == now.report) return;
  if (!now.report) return frame_ms_.clear();
  if (frame_ms_.size() == frame_times_shown) frame_ms_.pop_front();
  frame_ms_.push_back(static_cast<float>(now.frame_ms));
}

void SchedulerPanel::show(ImRect area) {
  float controls_height = 38;
  panel("engine", cut(area, ImGuiDir_Up, controls_height), unscrolled, [&] { show_controls(); });
  panel("tasks", cut(area, ImGuiDir_Left, session_.layout.length("tasks", 620), "tasks' edge"), unscrolled,
        [&] { show_tasks(); });
  panel("timeline", area, unscrolled,
        [&] { timeline_.show(session_.now().frame_ms, session_.now().is_playing); });
}

void SchedulerPanel::show_controls() {
  const Setup& setup = *session_.setup();
  heading("Scheduler");

  Words values{"auto", "none", "all"}, names{"auto", "none: the host alone", "all GPUs"};
  if (const auto& devices = session_.now().devices) {
    for (const DeviceInfo& device : *devices) {
      values.push_back(jobs::device_word(device, *devices));
      names.push_back(fmt::format("{}: {}", device.index, device.name));
    }
  }
  const Words& given = setup.options().devices;
  const std::string device = given.empty() ? "auto" : fmt::to_string(fmt::join(given, ", "));
  const auto known = std::ranges::find(values, device);
  labelled("device", 190);
  if (const auto choice =
          choose("device", known != values.end() ? names[known - values.begin()] : device, names)) {
    session_.change([&](Setup& edited) {
      edited.set("device", *choice == 0 ? Words() : Words{values[*choice]});
      if (values[*choice] == "none") edited.set("pin", {});
    });
  }
  tooltip("Running on " + session_.now().runs_on);

  const Parameter& placement = *setup.find("placement");
  labelled("placement", 84);
  if (const auto choice = choose("placement", placement.words().front(), placement.choices))
    session_.set("placement", {placement.choices[*choice]});
  tooltip("auto goes by measured times, and dop by each task's degree of parallelism");

  ImGui::SameLine(0, px(16));
  if (bool overlaps = !setup.options().no_overlap; ImGui::Checkbox("overlap", &overlaps))
    session_.set("no-overlap", {fmt::to_string(!overlaps)});
  name_item("overlap");
  tooltip("Read, transfer and compute several frames at once. It shows best when playing flat out.");

  if (!setup.options().pins.empty()) {
    ImGui::SameLine(0, px(16));
    if (button("Unpin all", fmt::to_string(fmt::join(setup.options().pins, "\n")))) session_.set("pin", {});
  }
  show_frame_time();
}

void SchedulerPanel::show_frame_time() {
  const PlayerStatus& now = session_.now();
  if (!now.report || now.report->tasks.empty()) return;
  ImGui::SameLine(0, px(24));
  const ImVec2 corner = ImGui::GetCursorScreenPos(), size{px(120), ImGui::GetFrameHeight()};
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size, colour::well, px(3));
  const float longest_ms = std::max(std::ranges::max(frame_ms_), 1e-6F), bar = size.x / frame_times_shown;
  for (std::size_t i = 0; i < frame_ms_.size(); ++i) {
    const float x = corner.x + size.x - bar * static_cast<float>(frame_ms_.size() - i);
    draw.AddRectFilled({x, corner.y + size.y * (1 - 0.9F * frame_ms_[i] / longest_ms)},
                       {x + bar, corner.y + size.y}, colour::faded(colour::accent, 0.8F));
  }
  ImGui::Dummy(size);
  ImGui::SameLine();
  bold_label(io::time_text(now.frame_ms) + " a frame");
  tooltip("For how long tasks or transfers were under way, for each frame. Decoding is not counted.");

  std::string rest = now.is_playing && now.frames_per_s > 0
                         ? fmt::format("{} frames/s   ", short_number(now.frames_per_s))
                         : "";
  if (now.report->upload_bytes + now.report->download_bytes > 0) {
    rest += fmt::format("↑ {}   ↓ {}", io::bytes_text(static_cast<double>(now.report->upload_bytes)),
                        io::bytes_text(static_cast<double>(now.report->download_bytes)));
  }
  ImGui::SameLine(0, px(12));
  label(rest, colour::dim);
  tooltip("Sent to the device and read back, for each frame. Hidden layers are not read back.");
}

void SchedulerPanel::show_tasks() {
  const auto& report = session_.now().report;
  constexpr ImGuiTableFlags flags = ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY |
                                    ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_NoSavedSettings;
  if (!report || report->tasks.empty()) return label(report ? "No task runs." : "", colour::dim);
  if (!ImGui::BeginTable("table", 5, flags)) return;
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableSetupColumn("task", 0, px(190));
  ImGui::TableSetupColumn("DOP", 0, px(52));
  ImGui::TableSetupColumn("a frame", 0, px(72));
  ImGui::TableSetupColumn("place", 0, px(92));
  ImGui::TableSetupColumn("reason", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableHeadersRow();

  EngineOptions engine;
  try {
    engine = session_.setup()->options().engine_options();
  } catch (const UsageError&) {
    // The playback reports it.
  }
  const double longest_ms = std::max(std::ranges::max(report->tasks, {}, &TaskReport::ms).ms, 1e-9);
  ImGuiListClipper visible;
  for (visible.Begin(static_cast<int>(report->tasks.size())); visible.Step();) {
    for (int row = visible.DisplayStart; row < visible.DisplayEnd; ++row) {
      const TaskReport& task = report->tasks[row];
      ImGui::PushID(row);
      ImGui::TableNextColumn();
      label(task.name);
      if (task.calls > 1) {
        ImGui::SameLine();
        label(fmt::format("×{}", task.calls), colour::dim);
      }
      ImGui::TableNextColumn();
      right_aligned(short_number(static_cast<double>(task.dop)));
      ImGui::TableNextColumn();
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      ImGui::GetWindowDrawList()->AddRectFilled(
          corner,
          corner + ImVec2(ImGui::GetContentRegionAvail().x * static_cast<float>(task.ms / longest_ms),
                          ImGui::GetTextLineHeight()),
          colour::faded(place_colour(task.placed), 0.3F));
      right_aligned(io::time_text(task.ms));
      ImGui::TableNextColumn();
      show_place(task, engine);
      ImGui::TableNextColumn();
      constexpr std::string_view in_full = "its degree of parallelism";
      label(task.reason.starts_with(in_full) ? "DOP" + task.reason.substr(in_full.size()) : task.reason,
            colour::dim);
      tooltip(task.reason);
      ImGui::PopID();
    }
  }
  ImGui::EndTable();
}

void SchedulerPanel::show_place(const TaskReport& task, const EngineOptions& engine) {
  const auto names_it = [&](const auto& pin) { return pin_names_task(pin.first, task.name); };
  const bool is_pinned = std::ranges::any_of(engine.pins, names_it);
  ImGui::PushStyleColor(ImGuiCol_Text, place_colour(task.placed));
  const std::string place = jobs::place_names.at(static_cast<std::size_t>(task.placed));
  if (ImGui::Selectable((place + (is_pinned ? ", pinned" : "") + "###place").c_str()))
    ImGui::OpenPopup("pin");
  ImGui::PopStyleColor();
  name_item("place " + task.name);
  tooltip(task.device + "\nClick to pin it.");
  if (!ImGui::BeginPopup("pin")) return;

  const auto pin_to = [&](const std::string& choice, const std::string& text) {
    const bool is_chosen = ImGui::Selectable(text.c_str());
    name_item("pin: " + choice);
    if (!is_chosen) return;
    Words pins;
    for (const auto& [name, to] : engine.pins) {
      if (!pin_names_task(name, task.name))
        pins.push_back(name + "=" + jobs::place_names.at(static_cast<std::size_t>(to)));
    }
    if (choice != "nowhere") pins.push_back(task.name + "=" + choice);
    session_.set("pin", pins);
  };
  if (is_pinned) pin_to("nowhere", "Leave it to the placement");
  const auto& devices = session_.now().devices;
  const bool has_device = engine.devices != Words{"none"} && devices &&
                          std::ranges::count(*devices, "", &DeviceInfo::why_unusable) > 0;
  for (const Place possible : task.possible_places) {
    const std::string name = jobs::place_names.at(static_cast<std::size_t>(possible));
    if (possible == Place::host || has_device)
      pin_to(name, possible == Place::split ? "Split it between host and device" : "Pin to the " + name);
  }
  ImGui::EndPopup();
}

}  // namespace marey::viewer
