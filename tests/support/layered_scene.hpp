// A textured card in front of a textured wall, both facing along z, with its exact depth.
#pragma once

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/rig.hpp"
#include "io/rigs/rig_file.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

struct LayeredScene {
  static constexpr float wall_z = 3, card_z = 2, card_reach = 0.3F;

  /// It stands at (x, y, 0), turned about y to look at the card.
  static Camera camera_at(Size size, double x, double y, double k1 = 0, bool turns = true) {
    const double turn = turns ? std::atan2(x, card_z) : 0, focal = size.width;
    return make_camera(size, {focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0, 0, {k1}, false},
                       {0, turn, 0}, {-x * std::cos(turn), -y, x * std::sin(turn)});
  }

  struct View {
    cv::Mat image, depth;
  };

  static View seen_by(const Camera& camera) {
    static const cv::Mat pattern = texture({900, 900}, 5, 1.2);
    View view{{}, cv::Mat(camera.height, camera.width, CV_32F)};
    cv::Mat places(view.depth.size(), CV_32FC2);
    const Vec3 centre = position_of(camera);
    for (int y = 0; y < camera.height; ++y) {
      for (int x = 0; x < camera.width; ++x) {
        const Vec3 ray = ray_through(camera, {math::to_real(x), math::to_real(y)});
        Vec3 hit = centre + card_z / ray.z * ray;
        const bool is_on_card = std::max(std::abs(hit.x), std::abs(hit.y)) < card_reach;
        if (!is_on_card) hit = centre + wall_z / ray.z * ray;
        view.depth.at<float>(y, x) = math::camera_point(&camera, hit).z;
        places.at<cv::Point2f>(y, x) =
            cv::Point2f(hit.x, hit.y) * camera.fx / hit.z + cv::Point2f(450, is_on_card ? 700 : 300);
      }
    }
    cv::remap(pattern, view.image, places, {}, cv::INTER_CUBIC, cv::BORDER_REFLECT);
    return view;
  }

  /// Writes rig.toml, and v0.png and so on. The first view is in the middle.
  static Rig write(const Folder& folder, Size size, double k1 = 0) {
    Rig rig;
    for (const auto [x, y] : {cv::Point2d(0, 0), {0.25, 0}, {-0.25, 0.05}, {0.05, 0.25}, {0, -0.25}}) {
      rig.names.push_back(fmt::format("v{}", rig.names.size()));
      cv::imwrite(folder / (rig.names.back() + ".png"),
                  seen_by(rig.cameras.emplace_back(camera_at(size, x, y, k1))).image);
    }
    folder.write("rig.toml", io::rig_as_toml(rig));
    return rig;
  }
};

}  // namespace marey::test
