// How the user has arranged the window, which is kept between runs.
#pragma once

#include <map>
#include <optional>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::viewer {

class Layout {
 public:
  /// viewer.json in the user's configuration folder; empty if they have none.
  static Path usual_path();

  /// A file that is missing or cannot be used gives the default layout. In the second case `why_unread` says
  /// why.
  explicit Layout(Path path = {});

  /// Writes the file, if anything has changed. One that could not be read is left as it is.
  void save();

  /// Whether a panel or a section is unfolded. Until the user chooses, that is `by_default`.
  [[nodiscard]] bool is_open(const std::string& name, bool by_default = true) const {
    return open_.contains(name) ? open_.at(name) : by_default;
  }
  void set_open(const std::string& name, bool is_open) { open_[name] = is_open; }

  /// A panel's width or height, in unscaled pixels, for the user to change.
  float& length(const std::string& name, float by_default) {
    return lengths_.try_emplace(name, by_default).first->second;
  }

  void reset_panels();

  Size window{};    ///< Empty until the user has changed it.
  float scale = 0;  ///< Likewise.
  std::string why_unread;

 private:
  [[nodiscard]] std::string as_json() const;

  Path path_;
  std::map<std::string, bool> open_;
  std::map<std::string, float> lengths_;
  std::string saved_;
};

}  // namespace marey::viewer
