#include "tests/support/board_studio.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/rodrigues.hpp"

#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 7
#include <opencv2/aruco.hpp>
#else
#include <opencv2/objdetect/aruco_dictionary.hpp>
#endif

namespace marey::test {
namespace {

cv::Mat marker_image(int dictionary, int id, int side_px) {
  cv::Mat image;
#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 7
  cv::aruco::getPredefinedDictionary(dictionary)->drawMarker(id, 504, image);
#else
  cv::aruco::getPredefinedDictionary(dictionary).generateImageMarker(id, 504, image);
#endif
  cv::resize(image, image, {side_px, side_px}, 0, 0, cv::INTER_AREA);
  return image;
}

/// `paint` gets each white square.
BoardPrint printed(Size corners, double square_m, bool starts_white,
                   const std::function<void(cv::Mat)>& paint) {
  constexpr int side = BoardPrint::square_px;
  const cv::Mat image(side * (corners.height + 3), side * (corners.width + 3), CV_8U, cv::Scalar(255));
  for (int row = 0; row <= corners.height; ++row) {
    for (int column = 0; column <= corners.width; ++column) {
      cv::Mat square = image({side * (column + 1), side * (row + 1), side, side});
      if (((row + column) % 2 == 0) == starts_white) {
        paint(square);
      } else {
        square.setTo(0);
      }
    }
  }
  return {image, square_m};
}

}  // namespace

BoardPrint BoardPrint::chessboard(Size corners, double square_m) {
  return printed(corners, square_m, false, [](const cv::Mat& /*square*/) {});
}

BoardPrint BoardPrint::charuco(Size corners, double square_m, int dictionary, float marker_share, bool legacy,
                               int first_id) {
  const int margin = static_cast<int>(std::lround(square_px * (1 - marker_share) / 2)),
            side = square_px - 2 * margin;
  return printed(corners, square_m, legacy && corners.height % 2 == 1,
                 [&, id = first_id](const cv::Mat& square) mutable {
                   marker_image(dictionary, id++, side).copyTo(square({margin, margin, side, side}));
                 });
}

BoardRenderer::BoardRenderer(const Camera& camera, int oversampling)
    : camera_(camera), oversampling_(oversampling) {
  cv::Mat_<cv::Vec2f> pixels(camera.height * oversampling, camera.width * oversampling);
  pixels.forEach([&](cv::Vec2f& pixel, const int* at) {
    pixel = (cv::Vec2f(cv::Vec2i(at[1], at[0])) + cv::Vec2f(0.5, 0.5)) / oversampling - cv::Vec2f(0.5, 0.5);
  });
  const cv::Matx33d matrix(camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1);
  const std::vector<double> distortion(camera.distortion, camera.distortion + (camera.fisheye != 0 ? 4 : 8));
  if (camera.fisheye != 0) {
    cv::fisheye::undistortPoints(pixels.reshape(2, 1), rays_, matrix, distortion);
  } else {
    cv::undistortPoints(pixels.reshape(2, 1), rays_, matrix, distortion, cv::noArray(), cv::noArray(),
                        {cv::TermCriteria::COUNT, 20, 0});
  }
  rays_ = rays_.reshape(2, pixels.rows);
}

cv::Mat BoardRenderer::render(const BoardPrint& print, const cv::Affine3d& world_from_board,
                              const cv::Mat& background) const {
  const cv::Affine3d pose =
      cv::Affine3d(cv::Matx33d(cv::Matx33f(camera_.rotation)), cv::Vec3f(camera_.translation)) *
      world_from_board;
  cv::Mat image(rays_.size(), CV_8U, cv::Scalar(150));
  if (!background.empty()) cv::resize(background, image, image.size());
  if ((pose.rotation() * cv::Vec3d(0, 0, 1)).dot(pose.translation()) > 0) {
    const cv::Matx44d& m = pose.matrix;
    const double step = print.square_m / BoardPrint::square_px;
    const cv::Matx33d board_from_print(step, 0, -step * (print.image.cols - 1) / 2, 0, step,
                                       -step * (print.image.rows - 1) / 2, 0, 0, 1);
    const cv::Matx33d plane(m(0, 0), m(0, 1), m(0, 3), m(1, 0), m(1, 1), m(1, 3), m(2, 0), m(2, 1), m(2, 3));
    cv::Mat places, ink;
    cv::perspectiveTransform(rays_, places, (plane * board_from_print).inv());

    // Blurring the print to the size of a ray's footprint keeps its edges from aliasing.
    const double footprint_px =
        cv::norm(pose.translation()) / (camera_.fx * static_cast<float>(oversampling_)) / step;
    cv::GaussianBlur(print.image * 0.8 + 25, ink, {}, 0.3 + 0.5 * footprint_px);
    cv::remap(ink, image, places, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
  }
  cv::resize(image, image, {camera_.width, camera_.height}, 0, 0, cv::INTER_AREA);
  cv::GaussianBlur(image, image, {}, 0.5);
  return image;
}

Camera camera_looking_at(Size size, const Lens& lens, const cv::Vec3d& from, const cv::Vec3d& to) {
  const cv::Vec3d z = cv::normalize(to - from), x = cv::normalize(z.cross({0, 0, 1})), y = z.cross(x);
  const cv::Matx33d rotation(x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]);
  return make_camera(size, lens, rotation_vector(rotation), std::to_array((-(rotation * from)).val));
}

cv::Affine3d waved_board(double time_s, const cv::Vec3d& middle, double reach_m) {
  const auto wave = [&](double speed, double phase) { return std::sin(speed * time_s + phase); };
  return cv::Affine3d(cv::Vec3d(0, 0, 0.6 * wave(0.83, 0)),
                      middle + reach_m * cv::Vec3d(wave(0.61, 1), 0.5 * wave(0.37, 2), 0.6 * wave(1.07, 3))) *
         cv::Affine3d(cv::Vec3d(0.45 * wave(1.31, 4) - CV_PI / 2, 0, 0)) *
         cv::Affine3d(cv::Vec3d(0, 0, 0.7 * wave(0.53, 5)));
}

}  // namespace marey::test
