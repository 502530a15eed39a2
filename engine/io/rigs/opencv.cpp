// OpenCV's YAML and XML, with a file for each camera or one for a stereo pair.
#include <fmt/core.h>

#include "engine/io/rigs/formats.hpp"
#include "engine/io/rigs/opencv_storage.hpp"

namespace marey {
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

bool is_fisheye(const Fields& fields, const Place& place) {
  const std::string model = lower_case(fields.text(place, {"distortion_model"}));
  if (model == "equidistant" || model == "fisheye") return true;
  if (model.empty() || model == "plumb_bob" || model == "rational_polynomial" || model == "radtan") {
    return fields.flag(place, {"fisheye", "fisheye_model"});
  }
  throw place.fault(fmt::format("the distortion_model '{}' is not supported", model));
}

std::vector<double> size_of(const Fields& fields, const Place& place) {
  const Spellings width{"image_width", "width"};
  if (fields.find(place, width) == nullptr) return fields.numbers(place, {"image_size", "resolution"});
  return {fields.required_number(place, width), fields.required_number(place, {"image_height", "height"})};
}

Intrinsics intrinsics_of(const Fields& fields, const Place& place, const Spellings& matrix,
                         const Spellings& distortions) {
  return {place, size_of(fields, place), fields.required_numbers(place, matrix),
          fields.required_numbers(place, distortions), is_fisheye(fields, place)};
}

Extrinsics extrinsics_of(const Fields& fields, const Place& place) {
  return {place, fields.numbers(place, rotation_key), fields.numbers(place, translation_key)};
}

Extrinsics at_origin(const Place& place) { return {place, {0, 0, 0}, {0, 0, 0}}; }

/// A lone number under K2 is a distortion coefficient.
bool is_stereo(const Fields& fields, const Place& place) {
  return fields.numbers(place, numbered(matrix_key, 2)).size() > 1;
}

CameraEntry stereo_camera(const Fields& fields, const Path& path, int number) {
  const Place place{path, number == 1 ? "left" : "right"};
  return {place.camera,
          intrinsics_of(fields, place, numbered(matrix_key, number), numbered(distortions_key, number)),
          number == 1 ? at_origin(place) : extrinsics_of(fields, place)};
}

}  // namespace

RigEntries read_opencv(const std::vector<Path>& paths, const std::vector<std::string>& names) {
  RigEntries rig{ending_of(paths[0]) == ".xml" ? "OpenCV XML" : "OpenCV YAML"};
  const bool is_alone = paths.size() == 1;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Place place{paths[i]};
    const Fields fields = read_opencv_storage(paths[i]);
    if (is_stereo(fields, place)) {
      if (!is_alone) throw place.fault("it holds a stereo pair, so give it alone");
      return {rig.format, {stereo_camera(fields, paths[i], 1), stereo_camera(fields, paths[i], 2)}};
    }
    Extrinsics extrinsics = extrinsics_of(fields, place);
    if (is_alone && extrinsics.rotation.empty() && extrinsics.translation.empty())
      extrinsics = at_origin(place);
    rig.cameras.push_back({names[i], intrinsics_of(fields, place, matrix_key, distortions_key), extrinsics});
  }
  return rig;
}

}  // namespace marey
