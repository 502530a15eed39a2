#include <opencv2/calib3d.hpp>

#include "engine/geometry/vectors.hpp"
#include "engine/io/rig_file.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

const std::string camera_table = R"(size = [640.0, 480]
matrix = [[500, 0, 320], [0, 510, 240], [0, 0, 1]]
distortions = [-0.1, 0.01, 0, 0]
rotation = [0.1, 0.2, 0.3]
translation = [1, 2, 3]
)";

std::string with(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

}  // namespace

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
        const math::Pixel pixel = pixel_of(&camera, math::camera_point(&camera, {p.x, p.y, p.z}));
        CHECK(cv::norm(cv::Point2d(pixel.x, pixel.y) - expected[i]) < 0.002);
        const math::Vec3 direction = unit3(math::Vec3{p.x, p.y, p.z} - math::camera_centre(&camera));
        CHECK(length(math::vec3(ray_through(camera, pixel.x, pixel.y)) - direction) < 1e-4);
      }
    }
  }

  TEST_CASE("a point that strong distortion would fold back into the image is not seen") {
    const Camera camera = make_camera({640, 480}, {500, 500, 320, 240, 0, {-0.3}, false}, {}, {});
    const math::Pixel folded = math::pixel_of(&camera, {1.7F, 0, 1});
    CHECK(folded.x < 640);
    CHECK(is_in_image(&camera, folded) == 0);
  }

  TEST_CASE("halving the images scales the intrinsics about pixel centres, and turning them does not fit") {
    const Camera camera = make_camera({640, 480}, {500, 500, 319.5, 239.5, 0, {}, false}, {}, {});
    CHECK(resized(camera, {320, 240})->fx == 250);
    CHECK(resized(camera, {320, 240})->cx == 159.5);
    CHECK_FALSE(resized(camera, {480, 640}));
  }

  TEST_CASE("a rig keeps the order of its file, as Windows saves it too") {
    const Folder folder;
    const Rig rig =
        read_rig(folder.write("r.toml", "\xEF\xBB\xBF[cam_2]\r\nname = 'left'\r\n" + camera_table +
                                            "[cam_10]\n" + camera_table + "[metadata]\nerror = 0.0\n"));
    CHECK((rig.names == std::vector<std::string>{"left", "cam_10"}));
    CHECK(rig.cameras[1].fy == 510);
    CHECK(rig.cameras[1].translation[2] == 3);
  }

  TEST_CASE("a faulty rig is named with its camera and the cause") {
    const Folder folder;
    const auto fault = [&](const std::string& text) {
      return error_of([&] { read_rig(folder.write("r.toml", text)); });
    };
    const std::string good = "[a]\n" + camera_table;
    CHECK_SAYS(fault(""), "r.toml: the file is empty");
    CHECK_SAYS(fault("[a\n"), "line 1 is not valid TOML");
    CHECK_SAYS(fault("x = 1"), "0 camera tables");
    CHECK_SAYS(fault("version = 2\n" + good), "version");
    CHECK_SAYS(fault(with(good, "rotation", "turn")), "camera 'a' (line 1): it has no rotation");
    CHECK_SAYS(fault(with(good, "[1, 2, 3]", "[1, 2]")), "translation has 2 numbers");
    CHECK_SAYS(fault(with(good, "500", "nan")), "not a finite number");
    CHECK_SAYS(fault(with(good, "500", "0")), "matrix must be");
    CHECK_SAYS(fault(with(good, "640.0", "1e9")), "size must be");
  }
}

}  // namespace marey::test
