// TOML of Pose2Sim, Anipose, FreeMoCap and Caliscope.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "engine/geometry/rodrigues.hpp"
#include "io/rigs/formats.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/text.hpp"
#include "io/toml_file.hpp"

namespace marey::io {
namespace {

constexpr int toml_rig_version = 1;

struct CameraTable {
  std::string default_name;
  const toml::table* table;
};

void flatten(const toml::node& node, Fields::Words& words) {
  node.visit([&]<typename Node>(const Node& value) {
    if constexpr (toml::is_array<Node>) {
      for (const toml::node& element : value) flatten(element, words);
    } else if constexpr (toml::is_string<Node> || toml::is_number<Node> || toml::is_boolean<Node>) {
      words.push_back(fmt::format("{}", *value));
    } else {
      words.emplace_back(toml::is_table<Node> ? "a table" : "a date or time");
    }
  });
}

Fields fields_of(const toml::table& table) {
  Fields fields;
  for (const auto& [key, node] : table) {
    // Caliscope writes "null" for what it has not calibrated yet.
    if (node.value<std::string_view>() == "null") continue;
    Fields::Words words;
    flatten(node, words);
    fields.add(key.str(), std::move(words));
  }
  return fields;
}

/// Caliscope also has tables for its board, and for stereo pairs with a rotation and a translation.
bool is_camera(const std::string& lower_key, const toml::table& table) {
  if (lower_key.starts_with("cam") && lower_key.find_first_not_of("_0123456789", 3) == std::string::npos)
    return true;
  for (const auto& [key, node] : table) {
    const std::string name = lower_case(std::string(key.str()));
    if (name == "matrix" || name == "distortions" || name == "size") return true;
  }
  return false;
}

std::vector<CameraTable> camera_tables(const Path& path, const toml::table& file) {
  require_version(path, file, toml_rig_version);
  std::vector<CameraTable> tables;
  for (const auto& [key, node] : file) {
    const toml::table* table = node.as_table();
    if (table == nullptr) continue;
    const std::string lower_key = lower_case(std::string(key.str()));
    if (lower_key == "metadata") {
      require_version(path, *table, toml_rig_version);
    } else if (is_camera(lower_key, *table)) {
      tables.push_back({std::string(key.str()), table});
    } else if (lower_key == "cameras") {
      for (const auto& [number, camera] : *table) {
        if (camera.is_table()) tables.push_back({fmt::format("cam_{}", number.str()), camera.as_table()});
      }
    }
  }
  std::ranges::sort(tables, std::less{},
                    [](const CameraTable& camera) { return camera.table->source().begin; });
  return tables;
}

/// Whole values get a ".0", because Python's toml package refuses arrays that mix integers and floats.
std::string float_array(const std::vector<float>& values) {
  std::vector<std::string> words;
  for (const float value : values) {
    std::string& word = words.emplace_back(fmt::to_string(value == 0 ? 0.0F : value));
    if (word.find_first_not_of("-0123456789") == std::string::npos) word += ".0";
  }
  return fmt::format("[{}]", fmt::join(words, ", "));
}

std::string toml_string(const std::string& text) {
  const toml::value<std::string> value(decode_text(text));
  std::ostringstream stream;
  stream << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return stream.str();
}

/// The shortest list that OpenCV takes.
std::vector<float> distortions_of(const Camera& camera) {
  const float* k = camera.distortion;
  const bool is_rational = k[5] != 0 || k[6] != 0 || k[7] != 0;
  return {k, k + (is_rational ? 8 : k[4] != 0 ? 5 : 4)};
}

std::vector<float> rotation_of(const Camera& camera) {
  const auto vector = rotation_vector(cv::Matx33d(cv::Matx33f(camera.rotation)));
  return {vector.begin(), vector.end()};
}

}  // namespace

RigEntries read_toml_rig(const Path& path) {
  const toml::table file = read_toml(path);
  RigEntries rig{"TOML"};
  for (const auto& [default_name, table] : camera_tables(path, file)) {
    const Fields fields = fields_of(*table);
    FileLocation place{path, default_name, static_cast<int>(table->source().begin.line)};
    if (const std::string name = fields.text(place, {"name"}); !name.empty()) place.camera = name;
    if (fields.flag(place, {"ignore"})) continue;
    rig.cameras.push_back(
        {place.camera,
         {place, fields.numbers(place, {"size"}), fields.required_numbers(place, {"matrix"}),
          fields.required_numbers(place, {"distortions"}), fields.flag(place, {"fisheye"})},
         {place, fields.numbers(place, {"rotation"}), fields.numbers(place, {"translation"})}});
  }
  return rig;
}

std::string rig_as_toml(const Rig& rig) {
  // Anipose orders the cameras by their keys, as text.
  const std::size_t digits = std::max<std::size_t>(2, fmt::to_string(rig.cameras.size()).size());
  std::string text;
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Camera& camera = rig.cameras[i];
    text += fmt::format("[cam_{:0{}}]\nname = {}\n", i + 1, digits, toml_string(rig.names[i]));
    if (camera.width > 0) text += fmt::format("size = [{}, {}]\n", camera.width, camera.height);
    text += fmt::format("matrix = [{}, {}, {}]\n", float_array({camera.fx, camera.skew, camera.cx}),
                        float_array({0, camera.fy, camera.cy}), float_array({0, 0, 1}));
    text += fmt::format("distortions = {}\nrotation = {}\ntranslation = {}\nfisheye = {}\n\n",
                        float_array(distortions_of(camera)), float_array(rotation_of(camera)),
                        float_array({camera.translation, camera.translation + 3}), camera.fisheye != 0);
  }
  return text + fmt::format("[metadata]\nversion = {}\n", toml_rig_version);
}

}  // namespace marey::io
