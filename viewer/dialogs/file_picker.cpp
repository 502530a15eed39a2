#include "viewer/dialogs/file_picker.hpp"

#include <imgui_stdlib.h>

#include "io/text.hpp"
#include "viewer/frame/widgets.hpp"

namespace marey::viewer {

void FilePicker::open(const std::string& near, bool takes_several) {
  is_opening_ = true;
  takes_several_ = takes_several;
  std::error_code ignored;
  const Path beside = Path(near).parent_path();
  go_to(std::filesystem::is_directory(beside, ignored) ? beside : folder_.empty() ? "." : folder_);
}

void FilePicker::go_to(const Path& folder) {
  std::error_code error, ignored;
  std::vector<std::pair<std::string, Entry>> found;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    const bool is_folder = at->is_directory(ignored);
    if (!name.starts_with('.'))
      found.push_back({(is_folder ? "0" : "1") + io::natural_key(name), {name, is_folder}});
  }
  error_ = error ? io::file_error(folder, error.message()).what() : "";
  if (error) return;
  std::ranges::sort(found, {}, [](const auto& keyed) -> const std::string& { return keyed.first; });
  entries_ = {{"..", true}};
  for (auto& [key, entry] : found) entries_.push_back(std::move(entry));
  typed_ = folder_ = std::filesystem::weakly_canonical(std::filesystem::absolute(folder, ignored), ignored);
  picked_.clear();
}

/// Returns whether a file was picked by a double click.
bool FilePicker::show_entries() {
  std::optional<Path> entered;
  bool is_done = false;
  ImGuiListClipper visible;
  for (visible.Begin(static_cast<int>(entries_.size())); visible.Step();) {
    for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
      const auto& [name, is_folder] = entries_[i];
      ImGui::PushID(i);
      const bool is_clicked =
          ImGui::Selectable("", picked_.contains(i),
                            ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_DontClosePopups);
      name_item("file " + name);
      ImGui::SameLine(px(6));
      label(is_folder ? name + "/" : name, is_folder ? colour::accent : colour::text);
      ImGui::PopID();
      if (!is_clicked) continue;
      if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
        if (is_folder) entered = folder_ / name;
        is_done = !is_folder;
        picked_.insert(i);
      } else if (takes_several_ && ImGui::GetIO().KeyShift && !picked_.empty()) {
        const auto [first, last] = std::minmax({*picked_.begin(), i});
        for (int between = first; between <= last; ++between) picked_.insert(between);
      } else if (!takes_several_ || !ImGui::GetIO().KeyCtrl) {
        picked_ = {i};
      } else if (picked_.erase(i) == 0) {
        picked_.insert(i);
      }
    }
  }
  if (entered) go_to(*entered);
  return is_done;
}

std::optional<std::vector<std::string>> FilePicker::show() {
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup("Choose");
  ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5F, 0.5F});
  if (!ImGui::BeginPopupModal("Choose", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return std::nullopt;
  ImGui::SetNextItemWidth(px(560));
  if (ImGui::InputText("##folder", &typed_, ImGuiInputTextFlags_EnterReturnsTrue)) go_to(typed_);
  if (!error_.empty()) wrapped_label(error_, colour::red);
  ImGui::BeginChild("entries", {px(560), std::min(px(360), 0.6F * ImGui::GetIO().DisplaySize.y)});
  bool is_done = show_entries();
  ImGui::EndChild();

  is_done |= button(picked_.empty() ? "Choose this folder" : "Choose");
  ImGui::SameLine();
  if (button("Back") || is_done) ImGui::CloseCurrentPopup();
  if (takes_several_) {
    ImGui::SameLine();
    label("Ctrl and Shift pick several.", colour::dim);
  }
  ImGui::EndPopup();
  if (!is_done) return std::nullopt;

  std::vector<std::string> paths;
  for (const int i : picked_) paths.push_back((folder_ / entries_[i].name).lexically_normal());
  if (paths.empty()) paths.push_back(folder_);
  return paths;
}

}  // namespace marey::viewer
