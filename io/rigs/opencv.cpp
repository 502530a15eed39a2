// OpenCV's YAML and XML, with a file for each camera, or one or two for a stereo pair.
#include <fmt/format.h>

#include "io/rigs/formats.hpp"

namespace marey::io {
namespace {

using Spellings = Fields::Spellings;

const Spellings matrix_key{"camera_matrix", "intrinsic_matrix", "intrinsics", "intrinsic", "mtx", "K", "M"};
const Spellings distortions_key{"distortion_coefficients",
                                "distortion_coeffs",
                                "dist_coeffs",
                                "dist_coeff",
                                "distortions",
                                "distortion",
                                "dist",
                                "D"};
const Spellings rotation_key{"rotation_vector", "rvec", "rotation_matrix", "rotation", "R"};
const Spellings translation_key{"translation_vector", "tvec", "translation_matrix", "translation", "T"};

Spellings numbered(Spellings key, int number) {
  for (std::string& spelling : key) spelling += fmt::format("_{}", number);
  return key;
}

bool is_fisheye(const Fields& fields, const FileLocation& place) {
  const std::string model = lower_case(fields.text(place, {"distortion_model"}));
  if (model == "equidistant" || model == "fisheye") return true;
  if (model.empty() || model == "plumb_bob" || model == "rational_polynomial" || model == "radtan") {
    return fields.flag(place, {"fisheye", "fisheye_model"});
  }
  throw place.fault(fmt::format("the distortion_model '{}' is not supported", model));
}

std::vector<double> size_of(const Fields& fields, const FileLocation& place) {
  const Spellings width{"image_width", "width"};
  if (fields.find(place, width) == nullptr) return fields.numbers(place, {"image_size", "resolution"});
  return {fields.required_number(place, width), fields.required_number(place, {"image_height", "height"})};
}

Intrinsics intrinsics_of(const Fields& fields, const FileLocation& place, const Spellings& matrix,
                         const Spellings& distortions) {
  return {place, size_of(fields, place), fields.required_numbers(place, matrix),
          fields.required_numbers(place, distortions), is_fisheye(fields, place)};
}

Extrinsics extrinsics_of(const Fields& fields, const FileLocation& place) {
  return {place, fields.numbers(place, rotation_key), fields.numbers(place, translation_key)};
}

Extrinsics at_origin(const FileLocation& place) { return {place, {0, 0, 0}, {0, 0, 0}}; }

/// A lone number under K2 is a distortion coefficient.
bool is_stereo(const Fields& fields, const FileLocation& place) {
  return fields.numbers(place, numbered(matrix_key, 2)).size() > 1;
}

bool has_pose(const Fields& fields, const FileLocation& place) {
  return fields.find(place, rotation_key) != nullptr || fields.find(place, translation_key) != nullptr;
}

bool has_lens(const Fields& fields, const FileLocation& place) {
  return fields.find(place, matrix_key) != nullptr || is_stereo(fields, place);
}

/// The pose is that of the right camera, and may come from another file.
std::vector<CameraEntry> stereo_cameras(const Fields& lenses, const Path& lens_path, const Fields& pose,
                                        const Path& pose_path) {
  const auto lens = [&](const char* name, int number) {
    return intrinsics_of(lenses, {lens_path, name}, numbered(matrix_key, number),
                         numbered(distortions_key, number));
  };
  return {{"left", lens("left", 1), at_origin({lens_path, "left"})},
          {"right", lens("right", 2), extrinsics_of(pose, {pose_path, "right"})}};
}

/// OpenCV's stereo_calib sample writes M1, D1, M2 and D2 into one file, and R and T into another.
std::optional<std::vector<CameraEntry>> as_two_stereo_files(const std::vector<Path>& paths) {
  if (paths.size() != 2) return std::nullopt;
  const std::array files{read_opencv_storage(paths[0]), read_opencv_storage(paths[1])};
  for (const int lenses : {0, 1}) {
    const int pose = 1 - lenses;
    if (is_stereo(files[lenses], {paths[lenses]}) && !has_pose(files[lenses], {paths[lenses]}) &&
        !has_lens(files[pose], {paths[pose]})) {
      return stereo_cameras(files[lenses], paths[lenses], files[pose], paths[pose]);
    }
  }
  return std::nullopt;
}

}  // namespace

RigEntries read_opencv(const std::vector<Path>& paths, const std::vector<std::string>& names) {
  RigEntries rig{ending_of(paths[0]) == ".xml" ? "OpenCV XML" : "OpenCV YAML"};
  if (const auto cameras = as_two_stereo_files(paths)) return {rig.format, *cameras};
  const bool is_alone = paths.size() == 1;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const FileLocation place{paths[i]};
    const Fields fields = read_opencv_storage(paths[i]);
    if (!has_lens(fields, place) && fields.group(place, "cam0") != nullptr) {
      if (!is_alone) throw place.fault("it holds a Kalibr camchain, so give it alone");
      return read_kalibr(paths[i], fields);
    }
    if (is_stereo(fields, place)) {
      if (!has_pose(fields, place))
        throw place.fault("it holds a stereo pair's lenses; give it with the one file that has R and T");
      if (!is_alone) throw place.fault("it holds a stereo pair, so give it alone");
      return {rig.format, stereo_cameras(fields, paths[i], fields, paths[i])};
    }
    if (is_alone && !has_lens(fields, place) && has_pose(fields, place))
      throw place.fault("it has no camera_matrix; give a stereo pair's R and T with the file of its lenses");
    Extrinsics extrinsics = extrinsics_of(fields, place);
    if (is_alone && extrinsics.rotation.empty() && extrinsics.translation.empty())
      extrinsics = at_origin(place);
    rig.cameras.push_back({names[i], intrinsics_of(fields, place, matrix_key, distortions_key), extrinsics});
  }
  return rig;
}

}  // namespace marey::io
