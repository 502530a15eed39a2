#include "viewer/playback/dropped_files.hpp"

#include "io/image_files.hpp"
#include "io/text.hpp"
#include "io/toml_file.hpp"

namespace marey::viewer {
namespace {

bool is_named_like(const std::string& file, std::initializer_list<const char*> parts) {
  const std::string name = io::lower_case(Path(file).filename());
  return std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != std::string::npos; });
}

Suggestion for_one_input(const std::string& file, const std::optional<JobRequest>& present) {
  const bool is_image = io::has_image_ending(file);
  if (present) {
    const auto job = present->make();
    RunOptions shared;
    const Parameters rows = jobs::all_parameters(*job, shared);
    for (const Parameter& row : rows) {
      const bool fits =
          is_image ? row.unit == "IMAGE" || row.has(Parameter::takes_image) : row.unit.starts_with("INPUT");
      if (row.role != Parameter::Role::operand || !fits) continue;
      JobRequest request = *present;
      request.given[row.name] = {file};
      for (const Parameter& other : rows) {
        if (other.has(Parameter::per_input)) request.given.erase(other.name);
      }
      return {request, true};
    }
  }
  return {is_image ? JobRequest{"corners", {{"image", {file}}}} : JobRequest{"motion", {{"input", {file}}}},
          true};
}

}  // namespace

bool holds_settings(const Path& file) {
  try {
    if (io::ending_of(file) != ".toml") return false;
    const toml::table table = io::read_toml(file);
    return std::all_of(table.begin(), table.end(), [](const auto& entry) {
      const toml::array* list = entry.second.as_array();
      return entry.second.is_value() || (list != nullptr && (list->empty() || list->front().is_value()));
    });
  } catch (const Error&) {
    return true;  // Loading it names the cause, and leaves the job open.
  }
}

Suggestion suggest_job(std::vector<std::string> files, const std::optional<JobRequest>& present) {
  std::ranges::sort(files, {}, io::natural_key);
  JobRequest body{"body"};
  for (const std::string& file : files) {
    const std::string ending = io::ending_of(file);
    const bool is_rig =
        std::ranges::count(std::array{".toml", ".xml", ".json", ".cal", ".yml", ".yaml", ".txt"}, ending) > 0;
    const char* option = is_rig                                         ? "rig"
                         : is_named_like(file, {"empty", "background"}) ? "backgrounds"
                         : is_named_like(file, {"silhouette", "mask"})  ? "silhouettes"
                                                                        : "views";
    body.given[option].push_back(file);
  }
  const bool has_rig = body.given.contains("rig");
  if (has_rig && body.given.size() == 1) return {{"rig", body.given}, true};
  if (files.size() == 1) return for_one_input(files.front(), present);
  if (files.size() == 2 && std::ranges::all_of(files, io::has_image_ending))
    return {{"flow", {{"input", files}}}, true};
  return {body, false};
}

}  // namespace marey::viewer
