#include "engine/io/rig_file.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/toml_file.hpp"
#include "engine/limits.hpp"

namespace marey {
namespace {

constexpr int rig_version = 1;

class CameraTable {
 public:
  CameraTable(const Path& path, std::string key, const toml::table& table)
      : path_(&path), name_(table["name"].value_or(std::move(key))), table_(&table) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] auto line() const { return table_->source().begin.line; }

  [[nodiscard]] Camera camera() const {
    const auto size = numbers("size", 2, 2);
    const auto matrix = numbers("matrix", 9, 9);
    const auto rotation = numbers("rotation", 3, 3);
    const auto translation = numbers("translation", 3, 3);
    if (std::ranges::min(size) < 2 || std::ranges::max(size) > most_image_side) {
      throw fault(fmt::format("size must be from 2 to {} pixels a side", most_image_side));
    }
    if (matrix[0] <= 0 || matrix[4] <= 0 || matrix[6] != 0 || matrix[7] != 0 || matrix[8] != 1) {
      throw fault("matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0");
    }
    const auto fisheye = (*table_)["fisheye"];
    if (fisheye && !fisheye.is_boolean()) throw fault("fisheye must be true or false");
    return make_camera({static_cast<int>(std::lround(size[0])), static_cast<int>(std::lround(size[1]))},
                       {matrix[0], matrix[4], matrix[2], matrix[5], matrix[1], numbers("distortions", 0, 8),
                        fisheye.value_or(false)},
                       {rotation[0], rotation[1], rotation[2]},
                       {translation[0], translation[1], translation[2]});
  }

 private:
  [[nodiscard]] Error fault(const std::string& cause) const {
    return file_error(*path_, fmt::format("camera '{}' (line {}): {}", name_, line(), cause));
  }

  void flatten(const char* key, const toml::node& node, std::vector<double>& values) const {
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& element : *array) flatten(key, element, values);
    } else if (const double value = node.value_or(0.0); node.is_number() && std::abs(value) < 1e12) {
      values.push_back(value);
    } else {
      throw fault(fmt::format("{} holds something that is not a finite number", key));
    }
  }

  [[nodiscard]] std::vector<double> numbers(const char* key, std::size_t least, std::size_t most) const {
    const toml::node* node = table_->get(key);
    if (node == nullptr) throw fault(fmt::format("it has no {}", key));
    std::vector<double> values;
    flatten(key, *node, values);
    if (values.size() < least || values.size() > most) {
      throw fault(fmt::format("{} has {} numbers, but must have {}{}", key, values.size(),
                              least < most ? "at most " : "", most));
    }
    return values;
  }

  const Path* path_;
  std::string name_;
  const toml::table* table_;
};

}  // namespace

Rig read_rig(const Path& path) {
  const toml::table file = read_toml(path);
  require_version(path, file, rig_version);
  std::vector<CameraTable> tables;
  for (const auto& [key, node] : file) {
    if (node.is_table() && lower_case(std::string(key.str())) != "metadata") {
      tables.emplace_back(path, std::string(key.str()), *node.as_table());
    }
  }
  if (tables.empty() || tables.size() > most_views) {
    throw file_error(
        path, fmt::format("it has {} camera tables, but a rig must have 1 to {}", tables.size(), most_views));
  }
  std::ranges::sort(tables, {}, &CameraTable::line);

  Rig rig;
  for (const CameraTable& table : tables) {
    rig.names.push_back(table.name());
    rig.cameras.push_back(table.camera());
  }
  return rig;
}

}  // namespace marey
