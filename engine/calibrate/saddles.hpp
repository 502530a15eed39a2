// Saddle points of brightness, as where four squares of a board meet.
#pragma once

#include <opencv2/core.hpp>

namespace marey::calibration {

struct SaddleGroup {
  cv::Rect bounds;
  int count;
};

/// The few groups of saddle points that could be a board of `count` corners, the likeliest
/// first. This takes milliseconds, where OpenCV's detectors search a frame without a board for a second.
std::vector<SaddleGroup> saddle_groups(const cv::Mat& grey, int count);

/// Looks into the four squares around a corner, `across` and `down` from it. Gives by how much the two on the
/// main diagonal are both darker than the others; negative if they are both lighter, and 0 if neither.
double saddle_contrast(const cv::Mat& grey, const cv::Vec2d& corner, const cv::Vec2d& across,
                       const cv::Vec2d& down);

/// To a fraction of a pixel, from the edges within `reach_px`.
cv::Vec2d refined_saddle(const cv::Mat& grey, const cv::Vec2d& corner, double reach_px);

}  // namespace marey::calibration
