#include "engine/calibrate/charuco.hpp"

#include <opencv2/calib3d.hpp>
#include <set>

#include "engine/calibrate/saddles.hpp"
#include "engine/geometry/median.hpp"

namespace marey::calibration {
namespace {

const std::vector<cv::Point2f> unit_marker{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}};

cv::Vec2d mapped(const cv::Matx33d& homography, const cv::Vec2d& point) {
  const cv::Vec3d image = homography * cv::Vec3d(point[0], point[1], 1);
  return {image[0] / image[2], image[1] / image[2]};
}

/// Two markers in diagonally adjacent squares.
struct MarkerPair {
  int first, second;  ///< Among the markers.
  cv::Point step;     ///< In squares.
  float marker_share;
};

std::vector<MarkerPair> adjacent_pairs(const std::vector<ArucoMarker>& markers) {
  // A small marker's outline tells its perspective poorly, so only the mean of opposite sides is used.
  std::vector<cv::Matx22d> axes;
  std::vector<cv::Vec2d> centres;
  for (const auto& [id, c] : markers) {
    const cv::Point2f across = (c[1] - c[0] + c[2] - c[3]) / 2, down = (c[3] - c[0] + c[2] - c[1]) / 2;
    axes.emplace_back(across.x, down.x, across.y, down.y);
    centres.emplace_back(cv::Vec2f((c[0] + c[1] + c[2] + c[3]) / 4));
  }
  std::vector<MarkerPair> pairs;
  for (int a = 0; a < std::ssize(markers); ++a) {
    for (int b = 0; b < a; ++b) {
      if (cv::norm(axes[a] - axes[b]) > 0.35 * cv::norm(axes[a])) continue;
      const cv::Vec2d offset = (0.5 * (axes[a] + axes[b])).inv() * (centres[b] - centres[a]);
      const auto [less, more] = std::minmax({std::abs(offset[0]), std::abs(offset[1])});
      if (less < 0.9 || more > 2.6 || more > 1.35 * less) continue;
      pairs.push_back(
          {a, b, {offset[0] > 0 ? 1 : -1, offset[1] > 0 ? 1 : -1}, static_cast<float>(2 / (less + more))});
    }
  }

  // Large markers that are two squares apart lie like small ones in adjacent squares.
  std::vector<float> shares{0};
  std::ranges::transform(pairs, std::back_inserter(shares), &MarkerPair::marker_share);
  const float usual = quantile(shares, 0.75);
  std::erase_if(pairs, [&](const MarkerPair& pair) { return pair.marker_share < 0.7F * usual; });
  return pairs;
}

std::vector<MarkerPair> pairs_that_fit(const CharucoLayout& layout, const std::vector<ArucoMarker>& markers,
                                       std::vector<MarkerPair> pairs) {
  std::erase_if(pairs, [&](const MarkerPair& pair) {
    const auto from = layout.square_of(markers[pair.first].id),
               to = layout.square_of(markers[pair.second].id);
    return !from || !to || *to - *from != pair.step;
  });
  return pairs;
}

/// From the board's plane, in squares, to the image. Only the markers near a corner are used, since a lens
/// bends the board as a whole.
std::optional<cv::Matx33d> homography_near(const cv::Vec2d& corner, const CharucoLayout& layout,
                                           const std::vector<ArucoMarker>& markers) {
  std::vector<cv::Point2f> on_board, in_image;
  for (const auto& [id, corners] : markers) {
    const cv::Point2f centre = cv::Point2f(layout.square_of(id).value()) + cv::Point2f(0.5, 0.5);
    if (cv::norm(cv::Vec2d(centre.x, centre.y) - corner) > 2.2) continue;
    for (const cv::Point2f& unit : unit_marker) on_board.push_back(centre + layout.marker_share * unit);
    in_image.insert(in_image.end(), corners.begin(), corners.end());
  }
  if (on_board.size() < 2 * unit_marker.size()) return std::nullopt;
  const cv::Mat homography = cv::findHomography(on_board, in_image);
  return homography.empty() ? std::nullopt : std::optional<cv::Matx33d>(homography);
}

}  // namespace

std::optional<cv::Point> CharucoLayout::square_of(int id) const {
  // Two rows hold as many markers as one has squares.
  const int number = id - first_id, in_first_row = (squares.width + (starts_with_marker ? 1 : 0)) / 2;
  const bool is_in_second = number % squares.width >= in_first_row;
  const int row = 2 * (number / squares.width) + (is_in_second ? 1 : 0);
  if (number < 0 || row >= squares.height) return std::nullopt;
  const int place = number % squares.width - (is_in_second ? in_first_row : 0);
  return cv::Point(2 * place + (starts_with_marker == is_in_second ? 1 : 0), row);
}

std::optional<CharucoLayout> find_layout(const Board& board, const std::vector<ArucoMarker>& markers) {
  const std::vector<MarkerPair> pairs = adjacent_pairs(markers);
  std::set<int> ids;
  for (const MarkerPair& pair : pairs) ids.insert({markers[pair.first].id, markers[pair.second].id});
  if (ids.size() < 4) return std::nullopt;

  // Numbers may start anywhere, but only a view of the whole board can tell so.
  const int across = board.corners.width + 1, down = board.corners.height + 1;
  const int first_id = std::ssize(ids) >= across * down / 2 && *ids.rbegin() > across * down / 2 &&
                               *ids.rbegin() - *ids.begin() < std::ssize(ids)
                           ? *ids.begin()
                           : 0;
  std::vector<CharucoLayout> fitting;
  for (const auto& [width, height] : std::set<std::pair<int, int>>{{across, down}, {down, across}}) {
    for (const bool starts_with_marker : {false, true}) {
      CharucoLayout layout{{width, height}, starts_with_marker, first_id};
      std::vector<float> shares;
      std::ranges::transform(pairs_that_fit(layout, markers, pairs), std::back_inserter(shares),
                             &MarkerPair::marker_share);
      if (10 * shares.size() < 9 * pairs.size()) continue;
      layout.marker_share = std::min(median(shares), 0.9F);
      fitting.push_back(layout);
    }
  }
  return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

BoardCorners charuco_corners(const Board& board, const CharucoLayout& layout, bool is_inverted,
                             const std::vector<ArucoMarker>& markers, const cv::Mat& grey) {
  // A marker that is misread, or belongs to something else, has no neighbour that fits.
  std::set<int> confirmed;
  for (const MarkerPair& pair : pairs_that_fit(layout, markers, adjacent_pairs(markers)))
    confirmed.insert({pair.first, pair.second});
  std::vector<ArucoMarker> own;
  for (const int index : confirmed) own.push_back(markers[index]);

  const int width = layout.squares.width - 1;
  const double margin = (1 - layout.marker_share) / 2;
  const bool starts_dark = layout.starts_with_marker == is_inverted;
  BoardCorners corners(board.count(), hidden_corner);
  std::vector<float> contrasts(board.count()), seen_contrasts;
  for (int i = 0; i < board.count(); ++i) {
    const int row = i / width, column = i % width;
    const cv::Vec2d place(column + 1, row + 1);
    const auto homography = homography_near(place, layout, own);
    if (!homography) continue;
    const cv::Vec2d expected = mapped(*homography, place);
    const cv::Vec2d across = mapped(*homography, place + cv::Vec2d(1, 0)) - expected;
    const cv::Vec2d down = mapped(*homography, place + cv::Vec2d(0, 1)) - expected;
    const double side_px = std::min(cv::norm(across), cv::norm(down)),
                 reach_px = std::max(margin * side_px, 2.0);
    if (!cv::Rect2d(reach_px + 1, reach_px + 1, grey.cols - 2 * reach_px - 3, grey.rows - 2 * reach_px - 3)
             .contains(expected))
      continue;
    corners[i] = refined_saddle(grey, expected, reach_px);
    if (corners[i] == cv::Vec2d(cv::Vec2f(expected))) continue;  // OpenCV found no saddle within reach.
    const double contrast = saddle_contrast(grey, corners[i], 0.6 * margin * across, 0.6 * margin * down);
    contrasts[i] = static_cast<float>(starts_dark == ((row + column) % 2 == 0) ? contrast : -contrast);
    if (contrasts[i] > 0) seen_contrasts.push_back(contrasts[i]);
  }

  // A corner under a finger does not look like the others.
  const float min_contrast = seen_contrasts.empty() ? 1 : 0.4F * median(seen_contrasts);
  for (int i = 0; i < board.count(); ++i)
    corners[i] = contrasts[i] >= min_contrast ? corners[i] : hidden_corner;

  // Number them as a chessboard of the stated shape would be.
  const bool is_turned = width != board.corners.width;
  if (is_turned) corners = quarter_turned(corners, width);
  const bool is_first_dark = starts_dark != (is_turned && board.corners.width % 2 == 1);
  if (!is_first_dark) std::ranges::reverse(corners);
  return corners;
}

}  // namespace marey::calibration
