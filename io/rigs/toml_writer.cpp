#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "engine/geometry/rodrigues.hpp"
#include "io/rigs/formats.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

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
