#include "engine/calibrate/saddles.hpp"

#include <opencv2/imgproc.hpp>
#include <span>

namespace marey::calibration {
namespace {

/// Squares that differ by some 15 grey levels reach this.
constexpr int min_saddle_response = 60;

/// The fewest corners from which part of a ChArUco board is of use.
constexpr int min_group = 6;

struct Saddle {
  cv::Point at;
  int response;
};

/// The ChESS response of Bennett and Lasenby: on a ring around a saddle, opposite pixels are alike, those a
/// quarter turn apart differ, and their mean is the centre's.
cv::Mat_<std::int16_t> saddle_responses(const cv::Mat& grey) {
  constexpr int radius = 3;
  constexpr std::array<std::array<int, 2>, 8> half_ring{
      {{3, 0}, {3, 1}, {2, 2}, {1, 3}, {0, 3}, {-1, 3}, {-2, 2}, {-3, 1}}};
  cv::Mat smooth;
  cv::blur(grey, smooth, {3, 3});
  smooth.convertTo(smooth, CV_16S);
  cv::Mat_<std::int16_t> responses(grey.size(), 0);
  const int width = grey.cols - 2 * radius;
  std::vector<std::int16_t> row(width);
  for (int y = radius; y < grey.rows - radius; ++y) {
    const auto* centre = smooth.ptr<std::int16_t>(y) + radius;
    for (int x = 0; x < width; ++x) {
      std::array<std::int16_t, half_ring.size()> pairs{};
      std::int16_t response = 0, ring = 0;
      const auto magnitude = [](int value) {
        return std::max(static_cast<std::int16_t>(value), static_cast<std::int16_t>(-value));
      };
#pragma GCC unroll 8
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const int offset = half_ring[i][1] * grey.cols + half_ring[i][0];
        pairs[i] = static_cast<std::int16_t>(centre[x + offset] + centre[x - offset]);
        ring = static_cast<std::int16_t>(ring + pairs[i]);
        response = static_cast<std::int16_t>(response - magnitude(centre[x + offset] - centre[x - offset]) +
                                             (i < 4 ? 0 : magnitude(pairs[i] - pairs[i % 4])));
      }
      row[x] = static_cast<std::int16_t>(response - magnitude(ring - 16 * centre[x]));
    }
    std::ranges::copy(row, responses[y] + radius);
  }
  return responses;
}

std::vector<Saddle> strongest_saddles(const cv::Mat& grey, std::size_t max_count) {
  const cv::Mat_<std::int16_t> responses = saddle_responses(grey);
  cv::Mat highest;
  cv::dilate(responses, highest, cv::Mat::ones(5, 5, CV_8U));
  std::vector<cv::Point> peaks;
  cv::findNonZero((responses == highest) & (responses > min_saddle_response), peaks);
  std::vector<Saddle> saddles;
  for (const cv::Point& peak : peaks) saddles.push_back({peak, responses(peak)});
  std::ranges::stable_sort(saddles, std::greater(), &Saddle::response);
  saddles.resize(std::min(saddles.size(), max_count));
  return saddles;
}

/// Saddles belong together if each is among the other's nearest of a like strength.
std::vector<std::vector<Saddle>> grouped(const std::vector<Saddle>& saddles) {
  constexpr std::size_t neighbours = 8;
  const int count = static_cast<int>(saddles.size());
  std::vector<std::vector<int>> nearest(count);
  for (int i = 0; i < count; ++i) {
    std::vector<std::pair<int, int>> others;
    for (int j = 0; j < count; ++j) {
      const auto [weak, strong] = std::minmax(saddles[i].response, saddles[j].response);
      const cv::Point apart = saddles[i].at - saddles[j].at;
      if (j != i && strong < 3 * weak) others.emplace_back(apart.dot(apart), j);
    }
    const auto near = std::span(others).first(std::min(others.size(), neighbours));
    std::partial_sort(others.begin(), others.begin() + std::ssize(near), others.end());
    for (const auto& [square, j] : near) nearest[i].push_back(j);
  }
  std::vector<std::vector<Saddle>> groups;
  std::vector<bool> is_taken(count);
  for (int seed = 0; seed < count; ++seed) {
    if (is_taken[seed]) continue;
    std::vector<int> members{seed};
    is_taken[seed] = true;
    groups.emplace_back();
    for (std::size_t next = 0; next < members.size(); ++next) {
      const int member = members[next];
      groups.back().push_back(saddles[member]);
      for (const int other : nearest[member]) {
        if (is_taken[other] || std::ranges::count(nearest[other], member) == 0) continue;
        is_taken[other] = true;
        members.push_back(other);
      }
    }
  }
  return groups;
}

}  // namespace

std::vector<SaddleGroup> saddle_groups(const cv::Mat& grey, int count) {
  std::vector<std::pair<int, SaddleGroup>> all;
  cv::Mat level = grey;
  for (int scale = 1; std::min(level.cols, level.rows) >= 32 && scale <= 16; scale *= 2) {
    for (std::vector<Saddle>& group : grouped(strongest_saddles(level, 3 * count + 300))) {
      if (group.size() < min_group) continue;
      std::ranges::stable_sort(group, std::greater(), &Saddle::response);
      std::vector<cv::Point> points;
      int strength = 0;
      for (const auto& [at, response] : group) {
        // A board's corners are about equally strong, and clutter that is linked to them is weaker.
        if (std::ssize(points) < count) {
          strength += response;
        } else if (2 * response < group[count - 1].response) {
          break;
        }
        points.push_back(at * scale);
      }
      all.push_back({strength, {cv::boundingRect(points), static_cast<int>(points.size())}});
    }
    cv::resize(level, level, {}, 0.5, 0.5, cv::INTER_AREA);
  }

  std::ranges::stable_sort(all, std::greater(), [](const auto& one) { return one.first; });
  std::vector<SaddleGroup> groups;
  for (const auto& [strength, group] : all) {
    const auto is_same = [&bounds = group.bounds](const SaddleGroup& other) {
      return (bounds & other.bounds).area() > 0.6 * std::max(bounds.area(), other.bounds.area());
    };
    if (groups.size() < 3 && std::ranges::none_of(groups, is_same)) groups.push_back(group);
  }
  return groups;
}

double saddle_contrast(const cv::Mat& grey, const cv::Vec2d& corner, const cv::Vec2d& across,
                       const cv::Vec2d& down) {
  const auto both_ways = [&](const cv::Vec2d& offset) {
    std::array<float, 2> values{};
    for (const int way : {0, 1}) {
      const cv::Vec2f at = corner + (2 * way - 1) * offset;
      cv::getRectSubPix(grey, {1, 1}, at, cv::Mat(1, 1, CV_32F, &values[way]), CV_32F);
    }
    std::ranges::sort(values);
    return values;
  };
  const auto main = both_ways(across + down), other = both_ways(across - down);
  return std::max(other[0] - main[1], 0.0F) - std::max(main[0] - other[1], 0.0F);
}

cv::Vec2d refined_saddle(const cv::Mat& grey, const cv::Vec2d& corner, double reach_px) {
  const int reach =
      std::clamp(static_cast<int>(reach_px), 2, 12 * (1 + std::max(grey.cols, grey.rows) / 1500));
  std::vector<cv::Point2f> point{cv::Vec2f(corner)};
  if (!cv::Rect2f(0, 0, static_cast<float>(grey.cols), static_cast<float>(grey.rows)).contains(point[0]))
    return corner;
  cv::cornerSubPix(grey, point, {reach, reach}, {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 0.001});
  return {point[0].x, point[0].y};
}

}  // namespace marey::calibration
