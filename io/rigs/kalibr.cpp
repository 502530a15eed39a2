// Kalibr's camchain: cam0, cam1 and so on, each with its pose from the one before.
#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "io/rigs/formats.hpp"

namespace marey::io {
namespace {

Intrinsics kalibr_lens(const Fields& camera, const FileLocation& place) {
  const std::string model = lower_case(camera.text(place, {"camera_model"}));
  const std::string distortion = lower_case(camera.text(place, {"distortion_model"}));
  const bool is_fisheye = distortion == "equidistant" || distortion == "equi";
  if (model != "pinhole" || (!is_fisheye && distortion != "radtan" && distortion != "none")) {
    throw place.fault(
        fmt::format("camera_model '{}' with distortion_model '{}' is not supported; calibrate with "
                    "pinhole-radtan or pinhole-equi",
                    model, distortion));
  }
  const std::vector<double> k = camera.required_numbers(place, {"intrinsics"});
  if (k.size() != 4)
    throw place.fault(fmt::format("intrinsics has {} numbers, but must have fu, fv, pu and pv", k.size()));
  Intrinsics lens{
      place, camera.numbers(place, {"resolution"}), {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1}, {}, is_fisheye};
  if (distortion == "none") return lens;
  lens.distortions = camera.required_numbers(place, {"distortion_coeffs"});
  if (lens.distortions.size() != 4 && lens.distortions.size() != 5) {
    throw place.fault(
        fmt::format("distortion_coeffs has {} numbers, but {} has 4", lens.distortions.size(), distortion));
  }
  return lens;
}

std::optional<cv::Matx44d> transform_under(const Fields& camera, const FileLocation& place,
                                           const std::string& key) {
  const std::vector<double> n = camera.numbers(place, {key});
  if (n.empty()) return std::nullopt;
  if (n.size() != 16 || cv::norm(cv::Vec4d(&n[12]) - cv::Vec4d(0, 0, 0, 1)) > 1e-6)
    throw place.fault(key + " must be a 4x4 matrix whose last row is 0, 0, 0, 1");
  return cv::Matx44d(n.data());
}

std::optional<cv::Matx44d> camera_from_imu(const Fields& camera, const FileLocation& place) {
  if (const auto inverse = transform_under(camera, place, "T_imu_cam")) return inverse->inv();
  return transform_under(camera, place, "T_cam_imu");
}

/// Chains that were edited for visual odometry often keep only the poses from the IMU.
cv::Matx44d camera_from_previous(const Fields& camera, const Fields& previous, const FileLocation& place) {
  if (const auto given = transform_under(camera, place, "T_cn_cnm1")) return *given;
  const auto own = camera_from_imu(camera, place);
  const auto other = camera_from_imu(previous, place);
  if (!own || !other) throw place.fault("it has no T_cn_cnm1, so its extrinsics are missing");
  return *own * other->inv();
}

bool is_kalibr_camera(const std::string& key) {
  return key.size() > 3 && key.starts_with("cam") &&
         key.find_first_not_of("0123456789", 3) == std::string::npos;
}

}  // namespace

RigEntries read_kalibr(const Path& path, const Fields& file) {
  RigEntries rig{"Kalibr"};
  const auto count = std::ranges::count_if(file.group_keys(), is_kalibr_camera);
  cv::Matx44d camera_from_first = cv::Matx44d::eye();
  const Fields* previous = nullptr;
  for (int number = 0; number < count; ++number) {
    const FileLocation place{path, fmt::format("cam{}", number)};
    const Fields* camera = file.group(place, place.camera);
    if (camera == nullptr) throw place.fault("it is missing, so the chain is broken");
    if (previous != nullptr)
      camera_from_first = camera_from_previous(*camera, *previous, place) * camera_from_first;
    if (!cv::checkRange(camera_from_first, true, nullptr, -1e12, 1e12))
      throw place.fault("its pose holds a number that is too large");
    const cv::Matx33d rotation = camera_from_first.get_minor<3, 3>(0, 0);
    const cv::Matx31d translation = camera_from_first.get_minor<3, 1>(0, 3);
    rig.cameras.push_back(
        {place.camera,
         kalibr_lens(*camera, place),
         {place, {rotation.val, rotation.val + 9}, {translation.val, translation.val + 3}}});
    previous = camera;
  }
  return rig;
}

}  // namespace marey::io
