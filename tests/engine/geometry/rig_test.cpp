#include "engine/geometry/rig.hpp"

#include <opencv2/calib3d.hpp>

#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("io") {
  TEST_CASE("projection is OpenCV's for ordinary and fisheye lenses, and rays lead back") {
    const cv::Matx33d matrix{500, 0, 320, 0, 510, 240, 0, 0, 1};
    const cv::Vec3d rotation{0.1, -0.3, 0.2};
    const cv::Vec3d translation{0.2, -0.1, 3};
    const std::vector<cv::Point3d> points{{0, 0, 0}, {1, 0.5, 0.2}, {-1.2, 0.9, -0.4}};
    for (const bool fisheye : {false, true}) {
      const auto distortion = fisheye ? std::vector{0.05, -0.02, 0.01, 0.003}
                                      : std::vector{-0.2, 0.05, 0.002, -0.001, 0.01, 0.02, 0.0, 0.001};
      std::vector<cv::Point2d> expected;
      fisheye ? cv::fisheye::projectPoints(points, expected, rotation, translation, matrix, distortion)
              : cv::projectPoints(points, rotation, translation, matrix, distortion, expected);
      const Camera camera = make_camera({640, 480}, {500, 510, 320, 240, 0, distortion, fisheye},
                                        std::to_array(rotation.val), std::to_array(translation.val));
      for (std::size_t i = 0; i < points.size(); ++i) {
        const cv::Point3f p = points[i];
        const Vec2 pixel = project(camera, {p.x, p.y, p.z}).value();
        CHECK(cv::norm(cv::Point2d(pixel.x, pixel.y) - expected[i]) < 0.002);
        const Vec3 direction = normalised(Vec3{p.x, p.y, p.z} - position_of(camera));
        CHECK(length(ray_through(camera, pixel) - direction) < 1e-4);
      }
    }
  }

  TEST_CASE("rays are exact out to the rim of a fisheye, and under strong distortion of either sign") {
    for (const auto& [lens, max_degrees] :
         {std::pair{Lens{150, 150, 320, 200, 0, {0.02, -0.003}, true}, 88},
          {Lens{300, 300, 320, 200, 0, {0.6, 0.2, 0.002, -0.001}, false}, 45},
          {Lens{300, 300, 320, 200, 0, {0.5, 0, 0, 0, 0, 0.9, 0.05}, false}, 65}}) {
      const Camera camera = make_camera({640, 400}, lens);
      for (int degrees = 0; degrees <= max_degrees; ++degrees) {
        const float angle = static_cast<float>(degrees * CV_PI / 180);
        const Vec3 direction{0.8F * std::sin(angle), -0.6F * std::sin(angle), std::cos(angle)};
        CHECK(length(ray_through(camera, project(camera, direction).value()) - direction) < 2e-4);
      }
    }
  }

  TEST_CASE("a point that strong distortion would fold back into the image is not seen") {
    const Camera camera = make_camera({640, 480}, {500, 500, 320, 240, 0, {-0.3}, false}, {}, {});
    const math::Pixel folded = math::pixel_of(&camera, {1.7F, 0, 1});
    CHECK(folded.x < 640);
    CHECK(is_in_image(&camera, folded) == 0);
    CHECK_FALSE(project(camera, {1.7F, 0, 1}));
    CHECK_FALSE(project(camera, {0, 0, -1}));
  }

  TEST_CASE("a lens with too many coefficients is refused") {
    CHECK_SAYS(error_of([] {
                 make_camera({640, 480}, {500, 500, 320, 240, 0, std::vector(9, 0.1), false});
               }),
               "at most 8");
  }

  TEST_CASE("halving the images scales the intrinsics about pixel centres, and turning them does not fit") {
    const Camera camera = make_camera({640, 480}, {500, 500, 319.5, 239.5, 0, {}, false}, {}, {});
    CHECK(resized(camera, {320, 240})->fx == 250);
    CHECK(resized(camera, {320, 240})->cx == 159.5);
    CHECK_FALSE(resized(camera, {480, 640}));
  }
}

}  // namespace marey::test
