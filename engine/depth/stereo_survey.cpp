#include "engine/depth/stereo_survey.hpp"

#include <atomic>
#include <opencv2/imgproc.hpp>

#include "engine/limits.hpp"
#include "engine/opencv_views.hpp"
#include "marey/filters.hpp"
#include "marey/parallel.hpp"
#include "marey/stereo.hpp"

namespace marey::depth {
namespace {

/// To a width of 160 to 320 pixels, at which matching costs a few hundredths of that at full size.
int shrink_factor(Size size) {
  const int by_width = std::max(std::min(size.width / 160, 8), size.width / 320);
  return std::max(std::min(by_width, size.height / 16), 1);
}

}  // namespace

DisparityRange StereoSurveyor::search_range(Size size) {
  // Beyond these, the images have little in common.
  const int max_levels = (max_volume_levels - 2) * shrink_factor(size);
  return {-std::min({size.width / 2, max_volume_levels, max_levels / 3}),
          std::min({size.width * 3 / 4, 2 * max_volume_levels, max_levels * 2 / 3})};
}

double confirmed_share(GreyImage::ConstView left, GreyImage::ConstView right,
                       ImageView<const float> disparity) {
  // Large images are compared at a coarser grain, at which noise and blur matter little.
  constexpr int radius = 6, pixels = (2 * radius + 1) * (2 * radius + 1);
  const int grain = 1 + std::max(left.size.width, left.size.height) / 400;
  std::array<cv::Mat, 2> smooth;
  for (cv::Mat& image : smooth) image.create(left.size.height, left.size.width, CV_8U);
  parallel_bands(left.size.height, 64, [&](int begin, int end) {
    // OpenCV blurs a band with the rows beyond it.
    for (const int i : {0, 1})
      cv::blur(as_mat(i == 0 ? left : right).rowRange(begin, end), smooth[i].rowRange(begin, end),
               {grain | 1, grain | 1});
  });
  const auto slope = [&](const cv::Mat& image, int x, int y) {
    const auto at = [&](int i, int j) {
      return image.at<uchar>(std::clamp(y + j * grain, 0, image.rows - 1),
                             std::clamp(x + i * grain, 0, image.cols - 1));
    };
    return cv::Point2d(at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1));
  };

  const int spacing = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(left.size.area()) / 600)));
  std::atomic<int> textured = 0, confirmed = 0;
  const auto check_row = [&](int y) {
    for (int x = spacing / 2; x < left.size.width; x += spacing) {
      const int partner = x - static_cast<int>(std::lround(disparity(x, y)));
      double aa = 0, bb = 0, ab = 0;
      for (int j = -radius * grain; j <= radius * grain; j += grain) {
        for (int i = -radius * grain; i <= radius * grain; i += grain) {
          const cv::Point2d a = slope(smooth[0], x + i, y + j), b = slope(smooth[1], partner + i, y + j);
          aa += a.dot(a);
          bb += b.dot(b);
          ab += a.dot(b);
        }
      }
      if (aa < 8 * pixels) continue;
      ++textured;
      confirmed += ab > 0.7 * std::sqrt(aa * bb) ? 1 : 0;
    }
  };
  parallel_for(pieces(left.size.height - spacing / 2, spacing), 1, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) check_row(spacing / 2 + row * spacing);
  });
  return static_cast<double>(confirmed) / std::max(textured.load(), 1);
}

StereoSurveyor::StereoSurveyor(Engine engine, Size size, bool corrects_rows)
    : engine_(std::move(engine)), shrink_(shrink_factor(size)), corrects_rows_(corrects_rows) {
  Graph graph;
  const auto left = graph.input<GreyImage>("left", size), right = graph.input<GreyImage>("right", size);
  const auto correction = graph.input<Record<RowOffset>>("row offset");
  const Resize<std::uint8_t> shrink{{size.width / shrink_, size.height / shrink_}};
  const DisparityRange range = search_range(size);

  // A loop of one turn, which only names the tasks "survey/...".
  blocks_ = graph.repeat("survey", 1, blocks_, [&](int /*iteration*/, const auto& /*carried*/) {
    aligned_ = graph.add(ops::AlignRows{}, right, correction);
    const auto small_left = graph.add(shrink, left), small_right = graph.add(shrink, aligned_);
    const StereoValues coarse =
        add_stereo(graph, small_left, small_right,
                   {.min_disparity = range.min / shrink_, .max_disparity = range.max / shrink_});
    disparity_ = coarse.unsmoothed;
    confidence_ = coarse.confidence;
    return graph.add(ops::MatchBlocks{range.min, range.max}, left, aligned_, disparity_);
  });
  pipeline_.emplace(engine_.compile(graph, {aligned_, disparity_, confidence_, blocks_}));
}

StereoSurveyor::Pass StereoSurveyor::run_pass(const Buffer<GreyImage>& left, GreyImage::ConstView right,
                                              RowOffset correction, int reach_rows) {
  const auto record = engine_.allocate<Record<RowOffset>>();
  record.view() = correction;
  const Pending result = pipeline_->submit(left, right, record);
  const CoarseMatch match{left.view(), result.get(aligned_), result.get(disparity_), result.get(confidence_),
                          result.get(blocks_)};
  Pass pass{correction, result, match, {}};
  engine_.execute([&] { pass.rows = measure_row_offset(match, reach_rows); });
  return pass;
}

/// Corrects what a pass has measured and looks again, until little is left.
StereoSurveyor::Pass StereoSurveyor::refine(const Buffer<GreyImage>& left, GreyImage::ConstView right,
                                            Pass pass) {
  // A smaller offset costs less accuracy than interpolating does, so a well rectified pair keeps its pixels.
  constexpr float min_offset_rows = 0.3F, min_change_rows = 0.2F;
  constexpr int max_refinements = 4;
  for (int step = 0; pass.rows.fit && step < max_refinements; ++step) {
    RowOffset wanted = pass.correction + pass.rows.fit->offset;
    if (largest_offset(wanted, right.size) < min_offset_rows) wanted = {};
    if (largest_offset(wanted - pass.correction, right.size) < min_change_rows) break;
    Pass refined = run_pass(left, right, wanted, 0);
    if (refined.support() < pass.support() / 2) break;
    pass = std::move(refined);
  }
  return pass;
}

/// Starts from the last pair's correction. If that finds little of the texture again, it tries other
/// offsets, spaced so that one is near: a coarse match survives an offset of about one of its own rows.
StereoSurveyor::Pass StereoSurveyor::find_rows(const Buffer<GreyImage>& left, GreyImage::ConstView right) {
  Pass first = run_pass(left, right, correction_, 0);
  if (!corrects_rows_ || !first.rows.has_texture) return first;
  if (Pass pass = refine(left, right, first); pass.is_reliable()) return pass;
  const float step = 1.5F * static_cast<float>(shrink_);
  constexpr float roll = 0.025F;
  for (const RowOffset guess : {RowOffset{},
                                {step, 0, 0},
                                {-step, 0, 0},
                                {0, roll, 0},
                                {0, -roll, 0},
                                {2 * step, 0, 0},
                                {-2 * step, 0, 0}}) {
    if (Pass pass = refine(left, right, run_pass(left, right, guess, shrink_ + 1)); pass.is_reliable())
      return pass;
  }
  return first;
}

PairSurvey StereoSurveyor::survey(const Buffer<GreyImage>& left, GreyImage::ConstView right) {
  const Pass pass = find_rows(left, right);
  correction_ = pass.correction;
  SceneDisparities scene;
  engine_.execute([&] { scene = find_scene_disparities(pass.match); });
  return {scene,
          pass.correction,
          pass.is_reliable() ? pass.rows.fit : std::nullopt,
          pass.rows.has_texture && !pass.is_reliable(),
          pass.match.right,
          pass.result};
}

}  // namespace marey::depth
