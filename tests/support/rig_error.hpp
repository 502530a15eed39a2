// How far a rig is from the true one, whatever their worlds.
#pragma once

#include <opencv2/core.hpp>

#include "marey/camera.hpp"

namespace marey::test {

struct RigError {
  /// The worst of each, as a share of the true value.
  double distance = 0, focal = 0;

  /// Between the rig's z and the true up. Cameras' orientations relate the two worlds.
  double up_deg = 0;

  /// The mean by which the cameras stand higher.
  double height_m = 0;

  RigError(const std::vector<Camera>& found, const std::vector<Camera>& truth, Vec3 up = {0, 0, 1}) {
    cv::Vec3f z;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const auto apart = [i](const std::vector<Camera>& rig, std::size_t other) {
        return length(position_of(rig.at(i)) - position_of(rig.at(other)));
      };
      for (std::size_t other = 0; other < i; ++other)
        distance = std::max<double>(distance, std::abs(apart(found, other) / apart(truth, other) - 1));
      focal = std::max<double>(focal, std::abs(found.at(i).fx / truth[i].fx - 1));
      z += cv::Matx33f(truth[i].rotation).t() * (cv::Matx33f(found[i].rotation) * cv::Vec3f(0, 0, 1));
      height_m +=
          (position_of(found[i]).z - dot(position_of(truth[i]), up)) / static_cast<double>(truth.size());
    }
    const Vec3 own{z[0], z[1], z[2]};
    up_deg = std::atan2(length(cross(own, up)), dot(own, up)) * 180 / CV_PI;
  }
};

}  // namespace marey::test
