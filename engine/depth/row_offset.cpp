#include "engine/depth/row_offset.hpp"

#include <opencv2/core.hpp>

#include "engine/geometry/median.hpp"
#include "marey/parallel.hpp"

namespace marey::depth {
namespace {

constexpr int sample_side = 16;
constexpr int min_samples = 12;

struct RowSample {
  bool has_texture = false;
  cv::Vec3d terms;    ///< 1, and its place from the right image's centre.
  double offset = 0;  ///< In rows.
  double weight = 0;  ///< The inverse of its variance; 0 if it was not found again.
};

/// The correlations around a place, as [row][column].
using Peak = std::array<std::array<float, 3>, 3>;

/// Climbs from `place` to the nearest peak of correlation, if that is near.
std::optional<Peak> climb(const Window<sample_side>& window, GreyImage::ConstView image, cv::Point& place) {
  constexpr int max_steps = 3;
  for (int step = 0; step < max_steps; ++step) {
    Peak peak;
    cv::Point best(1, 1);
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < 3; ++x) peak[y][x] = window.correlation(image, place.x + x - 1, place.y + y - 1);
    }
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < 3; ++x) {
        if (peak[y][x] == -1) return std::nullopt;  // At the image's border.
        if (peak[y][x] > peak[best.y][best.x]) best = {x, y};
      }
    }
    if (best == cv::Point(1, 1)) return peak;
    place += best - cv::Point(1, 1);
  }
  return std::nullopt;
}

/// (x, y) is the first pixel of a window of the left image.
RowSample sample_at(const CoarseMatch& match, int x, int y, int reach_rows) {
  constexpr float min_variance = 9, min_correlation = 0.75F;
  constexpr int min_confidence = 32;
  const Size size = match.left.size, coarse = match.disparity.size;
  const Window<sample_side> window(match.left, x, y);
  RowSample sample;
  sample.has_texture = window.variance() >= min_variance;
  const int coarse_x = (x + sample_side / 2) * coarse.width / size.width;
  const int coarse_y = (y + sample_side / 2) * coarse.height / size.height;
  if (!sample.has_texture || match.confidence(coarse_x, coarse_y) < min_confidence) return sample;

  // Find it again to the nearest pixel.
  const int expected = x - cvRound(match.scale() * match.disparity(coarse_x, coarse_y));
  const int reach_columns = cvCeil(match.scale() / 2);
  cv::Point place(expected, y);
  float best = -1;
  for (int row = y - reach_rows; row <= y + reach_rows; ++row) {
    for (int column = expected - reach_columns; column <= expected + reach_columns; ++column) {
      const float correlation = window.correlation(match.right, column, row);
      if (correlation > best) place = {column, row};
      best = std::max(best, correlation);
    }
  }
  const std::optional<Peak> found = climb(window, match.right, place);
  if (!found || (*found)[1][1] < min_correlation) return sample;

  // Fit a paraboloid to the peak. A lone edge leaves it flat along the edge, and tells nothing.
  const Peak& peak = *found;
  const double slope_x = (peak[1][2] - peak[1][0]) / 2, slope_y = (peak[2][1] - peak[0][1]) / 2;
  const double xx = 2 * peak[1][1] - peak[1][0] - peak[1][2], yy = 2 * peak[1][1] - peak[0][1] - peak[2][1];
  const double xy = (peak[0][2] + peak[2][0] - peak[0][0] - peak[2][2]) / 4;
  const double curvature = yy - xy * xy / (xx + 1e-6);
  if (curvature < 0.1 * yy + 1e-3) return sample;
  const double fraction = (slope_y - slope_x * xy / (xx + 1e-6)) / curvature;
  if (std::abs(fraction) > 1) return sample;

  sample.terms = {1, place.x + (sample_side - size.width) / 2.0, y + (sample_side - size.height) / 2.0};
  sample.offset = place.y - y + fraction;
  sample.weight = 1 / (0.01 + 0.05 * (1 - peak[1][1]) / curvature);
  return sample;
}

struct OffsetPlane {
  cv::Vec3d terms;
  cv::Vec3d errors;  ///< Standard errors.

  [[nodiscard]] double residual(const RowSample& sample) const {
    return sample.offset - terms.dot(sample.terms);
  }
};

/// Least squares, reweighted ever more strictly against outliers. A term stays 0 where `is_free` is 0.
OffsetPlane fit_offset_plane(const std::vector<RowSample>& samples, const cv::Vec3d& is_free) {
  std::vector<float> offsets;
  for (const RowSample& sample : samples) offsets.push_back(static_cast<float>(sample.offset));
  OffsetPlane plane{{median(offsets), 0, 0}, {}};
  for (const double tolerance_rows : {2.0, 1.0, 0.5, 0.5, 0.3, 0.3}) {
    cv::Matx33d normal = cv::Matx33d::eye() * 1e-6;
    cv::Vec3d sums;
    double squares = 0;
    for (const RowSample& sample : samples) {
      const double residual = plane.residual(sample);
      const double weight = sample.weight / std::pow(1 + std::pow(residual / (2 * tolerance_rows), 2), 2);
      const cv::Vec3d terms = sample.terms.mul(is_free);
      normal += weight * terms * terms.t();
      sums += weight * sample.offset * terms;
      squares += weight * residual * residual;
    }
    const cv::Matx33d inverse = normal.inv(cv::DECOMP_CHOLESKY);
    plane.terms = inverse * sums;
    for (int i = 0; i < 3; ++i)
      plane.errors[i] = std::sqrt(inverse(i, i) * squares / static_cast<double>(samples.size() - 3));
  }
  return plane;
}

}  // namespace

RowMeasurement measure_row_offset(const CoarseMatch& match, int reach_rows) {
  // About 400 windows, on a grid.
  const Size size = match.left.size;
  const int spacing = std::max(sample_side / 2, static_cast<int>(std::sqrt(size.area() / 400)));
  const Size grid{std::max(size.width - sample_side, 0) / spacing,
                  std::max(size.height - sample_side, 0) / spacing};
  std::vector<RowSample> samples(grid.area());
  parallel_for(static_cast<int>(grid.area()), 32, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      samples[i] = sample_at(match, i % grid.width * spacing + spacing / 2,
                             i / grid.width * spacing + spacing / 2, reach_rows);
    }
  });
  const auto textured = std::ranges::count(samples, true, &RowSample::has_texture);
  std::erase_if(samples, [](const RowSample& sample) { return sample.weight == 0; });
  RowMeasurement measurement{textured >= min_samples, std::nullopt};
  if (samples.size() < min_samples) return measurement;

  // Fit all terms, and then again without those that may be noise.
  OffsetPlane plane = fit_offset_plane(samples, {1, 1, 1});
  const auto is_significant = [&](int term) {
    return std::abs(plane.terms[term]) > 4 * plane.errors[term] ? 1.0 : 0.0;
  };
  plane = fit_offset_plane(samples, {1, is_significant(1), is_significant(2)});

  std::vector<float> residuals;
  for (const RowSample& sample : samples)
    residuals.push_back(static_cast<float>(std::abs(plane.residual(sample))));
  const auto fitting = std::ranges::count_if(residuals, [](float rows) { return rows < 0.75F; });
  if (fitting < min_samples) return measurement;
  const cv::Vec3f terms = plane.terms.mul({is_significant(0), 1, 1});
  measurement.fit = RowFit{{terms[0], terms[1], terms[2]},
                           median(residuals),
                           static_cast<float>(fitting) / static_cast<float>(textured)};
  return measurement;
}

float largest_offset(RowOffset offset, Size image) {
  return std::abs(offset.shift) + (std::abs(offset.roll) * static_cast<float>(image.width) +
                                   std::abs(offset.zoom) * static_cast<float>(image.height)) /
                                      2;
}

}  // namespace marey::depth
