#include "engine/calibrate/lens_fit.hpp"

#include <fmt/core.h>

#include <opencv2/calib3d.hpp>

#include "engine/geometry/median.hpp"
#include "marey/error.hpp"

namespace marey::calibration {
namespace {

constexpr int min_detections = 3;

/// OpenCV's time grows with the cube of the views, so it gets those that differ most from each other.
std::vector<BoardCorners> most_varied(const BoardDetections& detections) {
  constexpr std::size_t max_views_used = 40;
  std::vector<std::pair<double, const BoardCorners*>> left;
  for (const auto& [frame, corners] : detections) left.emplace_back(INFINITY, &corners);
  std::vector<BoardCorners> chosen;
  while (!left.empty() && chosen.size() < max_views_used) {
    const auto farthest = std::ranges::max_element(left, {}, [](const auto& one) { return one.first; });
    chosen.push_back(*farthest->second);
    left.erase(farthest);
    for (auto& [apart, corners] : left) apart = std::min(apart, cv::norm(*corners, chosen.back()));
  }
  return chosen;
}

LensFit calibrated(const Board& board, Size size, LensModel model, const BoardDetections& detections) {
  if (detections.size() < min_detections) {
    throw Error(fmt::format(
        "the board shows well in only {} of its frames, and a lens takes at least {}; 10 or more are better",
        detections.size(), min_detections));
  }
  const int flags = model == LensModel::wide ? cv::CALIB_RATIONAL_MODEL
                    : model == LensModel::pinhole
                        ? cv::CALIB_FIX_K1 | cv::CALIB_FIX_K2 | cv::CALIB_FIX_K3 | cv::CALIB_ZERO_TANGENT_DIST
                        : 0;
  const auto views = most_varied(detections);
  cv::Mat matrix, distortion;
  std::vector<cv::Mat> rotations;
  cv::calibrateCamera(std::vector(views.size(), board.points()), views, {size.width, size.height}, matrix,
                      distortion, rotations, cv::noArray(), flags | cv::CALIB_USE_LU,
                      {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 100, 1e-10});

  // Boards in parallel planes fit every focal length alike.
  double max_tilt = 0;
  const auto normal = [](const cv::Mat& rotation) {
    return cv::Affine3d(cv::Vec3d(rotation)) * cv::Vec3d(0, 0, 1);
  };
  for (const cv::Mat& rotation : rotations)
    max_tilt = std::max(max_tilt, cv::norm(normal(rotation).cross(normal(rotations[0]))));
  if (!(max_tilt > 0.1))
    throw Error(
        "the board faces one way in all of its frames, which tells no focal length; tilt it between them");
  std::vector<double> terms = distortion;
  terms.resize(model == LensModel::wide ? 8 : 5);
  return {size, matrix, terms, 0};
}

}  // namespace

cv::Affine3d LensFit::pose_of(const Board& board, const BoardCorners& corners) const {
  cv::Vec3d rotation, translation;
  cv::solvePnP(board.points(), corners, matrix, distortion, rotation, translation);
  return {rotation, translation};
}

double LensFit::mean_square_px(const Board& board, const BoardCorners& corners,
                               const cv::Affine3d& pose) const {
  BoardCorners expected;
  cv::projectPoints(board.points(), cv::Mat(pose.rotation()), pose.translation(), matrix, distortion,
                    expected);
  return cv::norm(expected, corners, cv::NORM_L2SQR) / static_cast<double>(corners.size());
}

LensFit fit_lens(const Board& board, Size size, LensModel model, BoardDetections& detections) {
  for (int round = 0;; ++round) {
    LensFit lens = calibrated(board, size, model, detections);
    std::vector<float> squares;
    for (const auto& [frame, corners] : detections)
      squares.push_back(
          static_cast<float>(lens.mean_square_px(board, corners, lens.pose_of(board, corners))));
    lens.rms_px = std::sqrt(cv::mean(squares)[0]);

    const float max_square = std::max(9 * median(squares), 1.0F);
    if (round == 2 || std::ranges::max(squares) <= max_square) return lens;
    auto detection = detections.begin();
    for (const float square : squares)
      detection = square > max_square ? detections.erase(detection) : std::next(detection);
  }
}

}  // namespace marey::calibration
