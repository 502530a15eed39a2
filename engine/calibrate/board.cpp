#include "engine/calibrate/board.hpp"

namespace marey::calibration {

double distance_between(const BoardCorners& a, const BoardCorners& b) {
  double squares = 0;
  int count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!is_seen(a[i] - b[i])) continue;
    squares += (a[i] - b[i]).dot(a[i] - b[i]);
    ++count;
  }
  return count > 0 ? std::sqrt(squares / count) : INFINITY;
}

cv::Vec3d Board::point(int corner) const {
  const int row = corner / corners.width, column = corner % corners.width;
  return square * cv::Vec3d(column - (corners.width - 1) / 2.0, row - (corners.height - 1) / 2.0, 0);
}

bool Board::gives_pose(const BoardCorners& found) const {
  constexpr int min_corners = 6;
  if (std::ranges::count_if(found, is_seen) < min_corners) return false;
  std::vector<int> in_row(corners.height), in_column(corners.width);
  for (int i = 0; i < count(); ++i) {
    in_row[i / corners.width] += is_seen(found[i]) ? 1 : 0;
    in_column[i % corners.width] += is_seen(found[i]) ? 1 : 0;
  }
  const auto has_two_lines = [](const std::vector<int>& lines) {
    return std::ranges::count_if(lines, [](int seen) { return seen >= 2; }) >= 2;
  };
  return has_two_lines(in_row) && has_two_lines(in_column);
}

std::vector<BoardCorners> Board::numberings(const BoardSighting& sighting) const {
  const BoardCorners& found = sighting.corners;
  if (sighting.has_markers || (corners.width + corners.height) % 2 == 1) return {found};
  std::vector<BoardCorners> all{found, {found.rbegin(), found.rend()}};
  if (corners.width != corners.height) return all;
  const BoardCorners turned = quarter_turned(found, corners.width);
  all.push_back(turned);
  all.emplace_back(turned.rbegin(), turned.rend());
  return all;
}

BoardCorners quarter_turned(const BoardCorners& corners, int width) {
  const int height = static_cast<int>(corners.size()) / width;
  BoardCorners turned;
  for (int i = 0; i < width * height; ++i)
    turned.push_back(corners[(height - 1 - i % height) * width + i / height]);
  return turned;
}

}  // namespace marey::calibration
