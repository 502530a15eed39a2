#include "viewer/layout.hpp"

#include <nlohmann/json.hpp>

#include "io/outputs.hpp"

namespace marey::viewer {
namespace {

constexpr int layout_version = 1;

}  // namespace

Path Layout::usual_path() {
  for (const auto& [variable, within] : {std::pair{"XDG_CONFIG_HOME", ""}, {"HOME", ".config"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && Path(folder).is_absolute()) return Path(folder) / within / "marey/viewer.json";
  }
  return {};
}

Layout::Layout(Path path) : path_(std::move(path)) {
  std::error_code ignored;
  try {
    if (exists(path_, ignored)) {
      const auto json = nlohmann::json::parse(io::read_text_file(path_));
      if (json.at("version") != layout_version)
        throw io::file_error(path_, "it is of another version of Marey");
      json.at("open").get_to(open_);
      json.at("lengths").get_to(lengths_);
      window = {json.at("window").at(0), json.at("window").at(1)};
      scale = json.at("scale");
    }
  } catch (const Error& error) {
    why_unread = error.what();
  } catch (const nlohmann::json::exception&) {
    why_unread = path_.string() + ": it is damaged";
  }
  if (!why_unread.empty()) reset_panels();
  std::erase_if(lengths_, [](const auto& length) { return length.second < 1; });
  saved_ = as_json();
}

void Layout::reset_panels() {
  open_.clear();
  lengths_.clear();
}

std::string Layout::as_json() const {
  const nlohmann::ordered_json json{{"version", layout_version},
                                    {"window", {window.width, window.height}},
                                    {"scale", scale},
                                    {"open", open_},
                                    {"lengths", lengths_}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void Layout::save() {
  if (path_.empty() || !why_unread.empty()) return;
  const std::string text = as_json();
  if (std::exchange(saved_, text) == text) return;
  try {
    io::write_file(path_, text);
  } catch (const std::exception&) {
    // A home that cannot be written to must not keep anyone from using the viewer.
  }
}

}  // namespace marey::viewer
