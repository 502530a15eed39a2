#include "engine/calibrate/board_finder.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/calibrate/saddles.hpp"
#include "engine/geometry/median.hpp"

namespace marey::calibration {
namespace {

/// Part of an image, at a size that suits a detector.
struct Patch {
  cv::Mat image;
  cv::Point2f origin;
  double scale;

  Patch(const cv::Mat& grey, const cv::Rect& bounds, int longest_side)
      : origin(bounds.tl()),
        scale(std::min(1.0 * longest_side / std::max(bounds.width, bounds.height), 3.0)) {
    cv::resize(grey(bounds), image, {}, scale, scale, scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  }

  void move_into_whole(std::vector<cv::Point2f>& points) const {
    const cv::Point2f half(0.5, 0.5);
    for (cv::Point2f& point : points) point = (point + half) / scale - half + origin;
  }
};

/// With room for the board's outer squares and its margin.
cv::Rect widened(const SaddleGroup& group, const Board& board, const cv::Mat& grey) {
  const int side = std::max(group.bounds.width, group.bounds.height);
  const int margin = 16 + 2 * side / (std::min(board.corners.width, board.corners.height) - 1);
  return (group.bounds + cv::Size(2 * margin, 2 * margin) - cv::Point(margin, margin)) &
         cv::Rect(0, 0, grey.cols, grey.rows);
}

/// Around each corner, this far into the squares. They are positive if the squares alternate with the first
/// one dark.
std::vector<float> contrasts_at(double depth, const Board& board, const BoardCorners& corners,
                                const cv::Mat& grey) {
  const auto [width, height] = board.corners;
  std::vector<float> contrasts;
  for (int i = 0; i < board.count(); ++i) {
    const int row = i / width, column = i % width;
    const cv::Vec2d across = column > 0 ? corners[i] - corners[i - 1] : corners[i + 1] - corners[i];
    const cv::Vec2d down = row > 0 ? corners[i] - corners[i - width] : corners[i + width] - corners[i];
    const double contrast = saddle_contrast(grey, corners[i], depth * across, depth * down);
    contrasts.push_back(static_cast<float>((row + column) % 2 == 0 ? contrast : -contrast));
  }
  return contrasts;
}

/// A marker's dark border leaves less contrast than there is beside the corner.
bool has_blank_squares(const Board& board, const BoardCorners& corners, const cv::Mat& grey) {
  const auto usual = [&](double depth) {
    return std::abs(median(contrasts_at(depth, board, corners, grey)));
  };
  return std::min({usual(0.16), usual(0.24), usual(0.32)}) > 0.9F * usual(0.08);
}

BoardCorners find_chessboard(const Board& board, const cv::Mat& grey, const cv::Rect& bounds) {
  // OpenCV's older detector is quick, and copes with bent rows. The newer finds blurred and oblique boards.
  const auto [width, height] = board.corners;
  const Patch patch(grey, bounds, std::max(640, 32 * std::max(width, height)));
  constexpr int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
  std::vector<cv::Point2f> found;
  if (std::min(patch.image.cols, patch.image.rows) < 32 ||
      (!cv::findChessboardCorners(patch.image, {width, height}, found, flags) &&
       !cv::findChessboardCornersSB(patch.image, {width, height}, found)))
    return {};
  patch.move_into_whole(found);

  // A window must hold no edge but its own corner's, and a board's outer squares are often cut narrow.
  double spacing = grey.cols;
  for (int i = 0; i < std::ssize(found); ++i) {
    if (i % width > 0) spacing = std::min(spacing, cv::norm(found[i] - found[i - 1]));
    if (i >= width) spacing = std::min(spacing, cv::norm(found[i] - found[i - width]));
  }
  BoardCorners corners;
  for (const auto [x, y] : found) corners.push_back(refined_saddle(grey, {x, y}, spacing / 4));
  if ((found[1] - found[0]).cross(found[width] - found[0]) < 0) {
    for (auto row = corners.begin(); row != corners.end(); row += width) std::reverse(row, row + width);
  }

  // The detectors also make grids of markers' corners and of clutter.
  const auto alternation = [&](double depth) {
    double sum = 0;
    for (const float contrast : contrasts_at(depth, board, corners, grey))
      sum += contrast > 0 ? 1 : contrast < 0 ? -1 : 0;
    return sum / board.count();
  };
  const double near = alternation(0.08), far = alternation(0.3);
  if (std::max(std::abs(near), std::abs(far)) < 0.95) return {};
  if (near + far < 0) std::ranges::reverse(corners);
  return corners;
}

std::vector<ArucoMarker> markers_in(const Patch& patch, int dictionary, bool is_inverted) {
  std::vector<ArucoMarker> markers = find_aruco_markers(is_inverted ? ~patch.image : patch.image, dictionary);
  for (ArucoMarker& marker : markers) patch.move_into_whole(marker.corners);
  return markers;
}

FoundBoard find_charuco(const Board& board, const cv::Mat& grey, const Patch& patch,
                        const std::optional<CharucoStyle>& known) {
  const auto with = [&](const CharucoStyle& style, const std::vector<ArucoMarker>& markers) {
    const BoardCorners corners = charuco_corners(board, style.layout, style.is_inverted, markers, grey);
    return board.gives_pose(corners) ? FoundBoard{{corners, true}, style} : FoundBoard{};
  };
  if (known) return with(*known, markers_in(patch, known->dictionary, known->is_inverted));
  for (const int dictionary : aruco_dictionaries()) {
    for (const bool is_inverted : {false, true}) {
      const std::vector<ArucoMarker> markers = markers_in(patch, dictionary, is_inverted);
      if (const auto layout = find_layout(board, markers))
        return with({dictionary, is_inverted, *layout}, markers);
    }
  }
  return {};
}

}  // namespace

FoundBoard find_board(const Board& board, const cv::Mat& grey, const std::optional<CharucoStyle>& known) {
  const int marker_patch_side = std::max(640, 64 * std::max(board.corners.width, board.corners.height));
  FoundBoard best;
  const auto seen_in = [](const FoundBoard& found) {
    return std::ranges::count_if(found.sighting.corners, is_seen);
  };
  for (bool is_first = true; const SaddleGroup& group : saddle_groups(grey, board.count())) {
    const cv::Rect bounds = widened(group, board, grey);
    const bool may_be_whole = 3 * group.count >= 2 * board.count();
    const BoardCorners plain = !known && may_be_whole ? find_chessboard(board, grey, bounds) : BoardCorners();
    if (!plain.empty() && has_blank_squares(board, plain, grey)) return {{plain}};

    // Markers that are too small to read still leave a chessboard.
    FoundBoard found = known || std::exchange(is_first, false)
                           ? find_charuco(board, grey, {grey, bounds, marker_patch_side}, known)
                           : FoundBoard();
    if (!found.style && !best.style)
      found.sighting.corners = known && may_be_whole ? find_chessboard(board, grey, bounds) : plain;
    if (seen_in(found) > seen_in(best)) best = found;
    if (seen_in(best) == board.count()) break;
  }
  return best;
}

}  // namespace marey::calibration
