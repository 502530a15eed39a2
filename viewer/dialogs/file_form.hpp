#pragma once

#include "viewer/dialogs/file_picker.hpp"
#include "viewer/playback/player_status.hpp"

namespace marey::viewer {

/// A form with a text field for each parameter that names files.
class FileForm {
 public:
  void clear() { fields_.clear(); }
  void add(const Parameter& row, const Words& words);

  /// Returns whether Enter was pressed in a field.
  bool show();

  /// Puts dropped paths into the field under the pointer, or else into the first empty one.
  void drop(const Words& paths);

  /// The values of the fields that are filled in.
  [[nodiscard]] std::map<std::string, Words> given() const;

  /// The name of the first required field that is empty.
  [[nodiscard]] std::optional<std::string> missing() const;

 private:
  struct Field {
    std::string name, help;
    bool is_required, is_list, is_words;
    Words lines;
  };

  bool show_field(std::size_t place);

  std::vector<Field> fields_;
  FilePicker picker_;
  std::size_t picking_for_ = 0;
  std::optional<std::size_t> hovered_;
};

}  // namespace marey::viewer
