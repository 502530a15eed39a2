// A quick look at each pair before it is matched: which disparities it has, and whether its rows are in line.
#pragma once

#include "engine/depth/disparity_range.hpp"
#include "engine/depth/row_offset.hpp"
#include "marey/engine.hpp"

namespace marey::depth {

struct PairSurvey {
  SceneDisparities scene;
  RowOffset correction{};      ///< What was undone in `right`.
  std::optional<RowFit> rows;  ///< What is left after that, if it could be measured.
  bool are_rows_lost = false;  ///< There is texture, but no offset lines it up.
  GreyImage::ConstView right;
  std::optional<Pending> owner;  ///< Of the pixels of `right`, unless they are the caller's.

  [[nodiscard]] RowOffset offset() const { return rows ? correction + rows->offset : correction; }
};

/// Of a sample of textured windows, the share that the right image shows at their disparity. Smoothing finds
/// a smooth disparity between any two images, so only this shows whether they are a pair.
double confirmed_share(GreyImage::ConstView left, GreyImage::ConstView right,
                       ImageView<const float> disparity);

/// It starts each pair from the correction of the one before, so a clip takes one pass a frame.
class StereoSurveyor {
 public:
  /// Smaller images have too few windows to measure.
  static constexpr int min_side = 32;

  /// The disparities that it searches in images of this size.
  static DisparityRange search_range(Size size);

  StereoSurveyor(Engine engine, Size size, bool corrects_rows);

  PairSurvey survey(const Buffer<GreyImage>& left, GreyImage::ConstView right);

  /// The next pair does not follow the last.
  void forget() { correction_ = {}; }

 private:
  struct Pass {
    RowOffset correction;
    Pending result;
    CoarseMatch match;
    RowMeasurement rows;

    [[nodiscard]] float support() const { return rows.fit ? rows.fit->support : 0; }

    /// Up to a quarter of the windows can match by chance, but then with large residuals.
    [[nodiscard]] bool is_reliable() const {
      return support() > 0.35F || (support() > 0.16F && rows.fit->scatter < 0.25F);
    }
  };

  Pass run_pass(const Buffer<GreyImage>& left, GreyImage::ConstView right, RowOffset correction,
                int reach_rows);
  Pass refine(const Buffer<GreyImage>& left, GreyImage::ConstView right, Pass pass);
  Pass find_rows(const Buffer<GreyImage>& left, GreyImage::ConstView right);

  Engine engine_;
  int shrink_;
  bool corrects_rows_;
  Value<GreyImage> aligned_, confidence_;
  Value<Image<float>> disparity_;
  Value<Image<BlockMatch>> blocks_;
  std::optional<Pipeline> pipeline_;
  RowOffset correction_{};
};

}  // namespace marey::depth
