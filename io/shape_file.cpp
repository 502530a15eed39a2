#include "io/shape_file.hpp"

#include <algorithm>

#include "io/toml_file.hpp"

namespace marey::io {
namespace {

constexpr int shape_version = 1;

/// All bodies begin with these: the stature and the skeleton's lengths.
constexpr int skeleton_measures = 8;

}  // namespace

std::string shape_as_toml(const body::Body& body, const BodyState& shape) {
  std::string text = fmt::format("version = {}\nmodel = \"{}\"\n\n[measures]\n", shape_version,
                                 body_names.at(static_cast<std::size_t>(body.kind)));
  for (std::size_t i = 0; i < body.measures.size(); ++i)
    text += fmt::format("{} = {:.5f}\n", body.measures[i].name, shape.values[pose_slots + i]);
  return text;
}

body::KnownMeasures read_shape(const Path& path, const body::Body& body) {
  const toml::table file = read_toml(path);
  require_version(path, file, shape_version);
  const toml::table* measures = file["measures"].as_table();
  const auto* model = std::ranges::find(body_names, lower_case(file["model"].value_or("")));
  if (measures == nullptr || model == body_names.end())
    throw file_error(
        path, "this is not a shape: it needs a model and a [measures] table, as --save-shape writes them");
  const body::Body own = body::make_body(static_cast<BodyKind>(model - body_names.begin()));

  const double stature = (*measures)["stature"].value_or(0.0);
  if (!(stature >= 0.5 && stature <= 2.6)) throw file_error(path, "stature must be from 0.5 to 2.6 metres");
  body::KnownMeasures known;
  for (const auto& [key, node] : *measures) {
    const auto fault = [&, name = key.str(), line = node.source().begin.line](const std::string& cause) {
      return file_error(path, fmt::format("line {}: {} {}", line, name, cause));
    };
    const auto measure =
        std::ranges::find(own.measures, lower_case(std::string(key.str())), &body::Measure::name);
    if (measure == own.measures.end()) throw fault(fmt::format("is no measure of the {} body", *model));
    const double metres = node.value_or(double{NAN});
    const double usual = measure->mean * stature;
    if (!(std::abs(metres - usual) <= std::max(8 * measure->deviation * stature, 0.3 * std::abs(usual))))
      throw fault(fmt::format("must be a length in metres, near {:.3f} for this stature", usual));
    const int place = static_cast<int>(measure - own.measures.begin());
    if (own.kind == body.kind || place < skeleton_measures) known[place] = static_cast<float>(metres);
  }
  return known;
}

}  // namespace marey::io
