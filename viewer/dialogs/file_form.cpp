#include "viewer/dialogs/file_form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <imgui_stdlib.h>

#include "io/text.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {

void FileForm::add(const Parameter& row, const Words& words) {
  const bool is_words = holds_words(row);
  fields_.push_back({row.name, row.help, row.role != Parameter::Role::optional_file,
                     !is_words && std::holds_alternative<Words>(row.get()), is_words,
                     is_words ? Words{fmt::to_string(fmt::join(words, " "))} : words});
}

bool FileForm::show_field(std::size_t place) {
  Field& field = fields_[place];
  // A list always ends in an empty line, for adding another file.
  if (field.lines.empty() || (field.is_list && !field.lines.back().empty())) field.lines.emplace_back();
  ImGui::BeginGroup();
  ImGui::AlignTextToFramePadding();
  label(field.name, field.is_required ? colour::white : colour::dim);
  tooltip(field.help);

  bool is_entered = false;
  for (std::size_t i = 0; i < field.lines.size(); ++i) {
    if (i == 0) ImGui::SameLine(px(100));
    if (i > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(100));
    ImGui::PushID(static_cast<int>(i));
    ImGui::SetNextItemWidth(px(440));
    if (place == 0 && i == 0 && ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::InputTextWithHint("##line", i == 0 ? field.help.c_str() : "another", &field.lines[i]);
    is_entered |= ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter));
    if (i == 0) name_item("field " + field.name);
    if (!field.is_words && i + 1 == field.lines.size()) {
      ImGui::SameLine();
      if (ImGui::Button("Browse…")) {
        picker_.open(field.lines.front(), field.is_list);
        picking_for_ = place;
      }
      name_item("browse " + field.name);
    }
    ImGui::PopID();
  }
  ImGui::EndGroup();
  if (ImGui::IsItemHovered()) hovered_ = place;
  return is_entered;
}

bool FileForm::show() {
  hovered_.reset();
  bool is_entered = false;
  for (std::size_t place = 0; place < fields_.size(); ++place) {
    ImGui::PushID(fields_[place].name.c_str());
    is_entered |= show_field(place);
    ImGui::PopID();
  }
  if (const auto paths = picker_.show()) {
    hovered_ = picking_for_;
    drop(*paths);
  }
  return is_entered;
}

void FileForm::drop(const Words& paths) {
  const auto filled = given();
  const auto first_empty = std::ranges::find_if(
      fields_, [&](const Field& field) { return !field.is_words && !filled.contains(field.name); });
  const std::size_t place = hovered_.value_or(first_empty - fields_.begin());
  if (place >= fields_.size()) return;
  Field& field = fields_[place];
  std::erase(field.lines, "");
  field.lines.insert(field.lines.end(), paths.begin(), paths.end());
  if (!field.is_list) field.lines = {paths.front()};
}

std::map<std::string, Words> FileForm::given() const {
  std::map<std::string, Words> words;
  const char* home = std::getenv("HOME");
  for (const Field& field : fields_) {
    for (const std::string& line : field.lines) {
      for (const std::string_view word : io::split_words(line, field.is_words ? SIZE_MAX : 1)) {
        const bool is_at_home = word.starts_with("~/") && home != nullptr;
        words[field.name].push_back(is_at_home ? home + std::string(word.substr(1)) : std::string(word));
      }
    }
  }
  return words;
}

std::optional<std::string> FileForm::missing() const {
  const auto filled = given();
  for (const Field& field : fields_) {
    if (field.is_required && !filled.contains(field.name)) return field.name;
  }
  return std::nullopt;
}

}  // namespace marey::viewer
