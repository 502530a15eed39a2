// A control for each row of the job's table of parameters.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <imgui_stdlib.h>

#include "io/text.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

/// The value that the job chose for a setting of "auto" or 0, as a suffix in brackets.
std::string chosen_for(const Session& session, const Parameter& row) {
  const auto& chosen = session.now().chosen;
  const Words words = row.words();
  const bool is_automatic = words == Words{"auto"} || words == Words{"0"};
  if (!is_automatic || !chosen || !chosen->contains(row.name) || chosen->at(row.name) == words) return "";
  return " (" + chosen->at(row.name).front() + ")";
}

std::optional<Words> number_control(const Parameter& row, double usual, const std::string& suffix) {
  const std::string unit = row.unit.empty() || row.unit.size() > 6 ? ""
                           : row.unit == "%"                       ? "%%"
                                                                   : " " + row.unit;
  const bool is_wide = row.min >= 0 && (row.max > 200 || (usual > 0 && row.max > 30 * usual));
  const ImGuiSliderFlags flags = is_wide ? ImGuiSliderFlags_Logarithmic : 0;
  if (std::holds_alternative<double>(row.get())) {
    double value = std::get<double>(row.get());
    const double low = row.min, high = row.max;
    // The precision also sets the smallest step from 0 on a logarithmic slider.
    int decimals = usual > 0 && usual < 0.1 ? 4 : high > 100 ? 1 : 2;
    const auto is_shown_in_full = [&] {
      const double scaled = value * std::pow(10, decimals);
      return std::abs(scaled - std::round(scaled)) <= 1e-6 * std::abs(scaled);
    };
    while (decimals < 6 && !is_shown_in_full()) ++decimals;
    const std::string digits = fmt::format("%.{}f", decimals);
    if (!slider(row.name, value, low, high, digits + unit + suffix, flags)) return std::nullopt;
    return Words{fmt::format("{:.7g}", value)};
  }

  int value = std::get<int>(row.get());
  const int low = static_cast<int>(row.min), high = static_cast<int>(row.max);
  const bool has_changed = high == INT_MAX ? ImGui::InputInt(("##" + row.name).c_str(), &value)
                                           : slider(row.name, value, low, high, "%d" + unit + suffix, flags);
  if (!has_changed) return std::nullopt;
  return Words{std::to_string(low + (std::clamp(value, low, high) - low) / row.stride * row.stride)};
}

/// A checkbox for "auto", and a slider while that is not ticked.
std::optional<Words> number_or_auto_control(const Parameter& row) {
  const float width = ImGui::CalcItemWidth(), left = ImGui::GetCursorPosX();
  bool is_automatic = !std::holds_alternative<int>(row.get());
  if (ImGui::Checkbox(((is_automatic ? "auto###auto " : "###auto ") + row.name).c_str(), &is_automatic))
    return Words{is_automatic ? "auto" : std::to_string(row.first_manual_value)};
  if (is_automatic) return std::nullopt;
  name_item("auto " + row.name);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(width - (ImGui::GetCursorPosX() - left));
  return number_control(row, 0, "");
}

std::optional<Words> words_control(const Parameter& row) {
  std::string text = fmt::to_string(fmt::join(row.words(), " "));
  if (!ImGui::InputText(("##" + row.name).c_str(), &text, ImGuiInputTextFlags_EnterReturnsTrue))
    return std::nullopt;
  const auto words = io::split_words(text);
  return Words(words.begin(), words.end());
}

std::optional<Words> control(const Session& session, const Parameter& row) {
  if (!row.choices.empty()) {
    const auto choice = choose(row.name, row.words().front() + chosen_for(session, row), row.choices);
    return choice ? std::optional(Words{row.choices[*choice]}) : std::nullopt;
  }
  std::optional<Words> words;
  if (holds_words(row)) {
    words = words_control(row);
  } else if (row.may_be_auto) {
    words = number_or_auto_control(row);
  } else if (!std::holds_alternative<bool>(row.get())) {
    words =
        number_control(row, io::parse_number(session.setup()->default_of(row.name).front(), false).value(),
                       chosen_for(session, row));
  } else if (bool is_on = std::get<bool>(row.get()); ImGui::Checkbox(("##" + row.name).c_str(), &is_on)) {
    words = Words{fmt::to_string(is_on)};
  }
  name_item(row.name);
  return words;
}

std::string help_of(const Setup& setup, const Parameter& row) {
  if (holds_words(row)) return fmt::format("--{}: {}\n\nEnter applies it.", row.name, row.help);
  const std::string range = row.min == row.max ? ""
                                               : fmt::format("\n{} to {} {}\nCtrl-click to type a number.",
                                                             row.min, row.max, row.unit);
  return fmt::format("--{}: {}\n\nThe default is {}.{}", row.name, row.help,
                     setup.default_of(row.name).front(), range);
}

void show_row(Session& session, const Parameter& row) {
  const Setup& setup = *session.setup();
  const bool can_reset = !setup.is_default(row) && row.role != Parameter::Role::required_file;
  const float left = ImGui::GetCursorPosX(), width = ImGui::GetContentRegionAvail().x;
  ImGui::AlignTextToFramePadding();
  label(row.name, can_reset ? colour::white : colour::rgb(0xb4bbc7));
  name_item("help " + row.name);
  if (ImGui::IsItemHovered()) tooltip(help_of(setup, row));

  const bool needs_a_line = row.role == Parameter::Role::required_file;
  if (!needs_a_line) ImGui::SameLine(left + std::max(0.42F * width, ImGui::GetItemRectSize().x + px(4)));
  ImGui::SetNextItemWidth(needs_a_line ? -1 : -ImGui::GetFrameHeight());
  if (const auto words = control(session, row); words && *words != row.words()) session.set(row.name, *words);
  if (!can_reset) return;
  ImGui::SameLine(left + width - ImGui::GetFrameHeight() + px(3));
  if (icon_button("reset " + row.name, Icon::reset, "Back to the default"))
    session.set(row.name, setup.default_of(row.name));
}

/// Empty for the few that stand on top.
std::string group_of(const Parameter& row) {
  if (row.has(Parameter::output)) return "For exports";
  if (row.group.empty() && row.role == Parameter::Role::optional_file) return "Inputs";
  return row.group;
}

bool is_changed(const Setup& setup, const Parameter& row) {
  return row.role == Parameter::Role::setting && !setup.is_default(row);
}

void show_group(Session& session, const std::string& group, const std::vector<const Parameter*>& rows) {
  const auto changed =
      std::ranges::count_if(rows, [&](const Parameter* row) { return is_changed(*session.setup(), *row); });
  const std::string name = session.setup()->job_name() + ": " + group;
  const bool is_open = group.empty() || session.layout.is_open(name, false);
  if (!group.empty() &&
      fold_heading(group, is_open, false, changed > 0 && !is_open ? fmt::format("{} changed", changed) : ""))
    session.layout.set_open(name, !is_open);
  if (!is_open) return;
  for (const Parameter* row : rows) show_row(session, *row);
}

}  // namespace

bool section(Session& session, const std::string& name) {
  const bool is_open = session.layout.is_open(name);
  if (fold_heading(name, is_open, true)) session.layout.set_open(name, !is_open);
  return is_open;
}

bool holds_words(const Parameter& row) {
  return row.role != Parameter::Role::setting &&
         (row.unit == "STEP..." || row.unit == "N..." || row.unit.starts_with("NAME"));
}

void show_settings(Session& session) {
  const Setup& setup = *session.setup();
  std::vector<const Parameter*> rows;
  for (const Parameter& row : setup.own_rows()) {
    if (row.role == Parameter::Role::setting || holds_words(row)) rows.push_back(&row);
  }
  rows.push_back(setup.find("seed"));
  if (!section(session, "Settings")) return;

  ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::CalcTextSize("Reset all").x -
                  2 * ImGui::GetStyle().FramePadding.x);
  if (button("Reset all", "",
             std::ranges::any_of(rows, [&](const Parameter* row) { return is_changed(setup, *row); }))) {
    session.change([&](Setup& edited) {
      for (const Parameter* row : rows) {
        if (is_changed(edited, *row)) edited.set(row->name, edited.default_of(row->name));
      }
    });
  }

  // The job's own groups keep their order, between the main settings and the groups that all jobs have.
  Words groups{""};
  for (const Parameter* row : rows) {
    if (std::ranges::count(groups, row->group) == 0) groups.push_back(row->group);
  }
  for (const char* shared : {"Inputs", "For exports", "Other"}) {
    std::erase(groups, shared);
    groups.emplace_back(shared);
  }
  for (const std::string& group : groups) {
    std::vector<const Parameter*> members;
    std::ranges::copy_if(rows, std::back_inserter(members),
                         [&](const Parameter* row) { return group_of(*row) == group; });
    if (!members.empty()) show_group(session, group, members);
  }
}

}  // namespace marey::viewer
