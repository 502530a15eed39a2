#include "engine/depth/stereo_survey.hpp"

#include "engine/depth/stereo.hpp"
#include "engine/limits.hpp"
#include "engine/ops/filters.hpp"

namespace marey {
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

StereoSurveyor::StereoSurveyor(Engine engine, Size size, bool corrects_rows)
    : engine_(std::move(engine)), shrink_(shrink_factor(size)), corrects_rows_(corrects_rows) {
  Graph graph;
  const auto left = graph.input<GreyImage>("left", size), right = graph.input<GreyImage>("right", size);
  const auto correction = graph.input<Record<RowOffset>>("row offset");
  const Resize<std::uint8_t> shrink{{size.width / shrink_, size.height / shrink_}};
  const DisparityRange range = search_range(size);

  // A loop of one turn, which only names the tasks "survey/...".
  blocks_ = graph.repeat("survey", 1, blocks_, [&](int /*iteration*/, const auto& /*carried*/) {
    aligned_ = graph.add(AlignRows{}, right, correction);
    const auto small_left = graph.add(shrink, left), small_right = graph.add(shrink, aligned_);
    const StereoValues coarse =
        add_stereo(graph, small_left, small_right,
                   {.min_disparity = range.min / shrink_, .max_disparity = range.max / shrink_});
    disparity_ = coarse.unsmoothed;
    confidence_ = coarse.confidence;
    return graph.add(MatchBlocks{range.min, range.max}, left, aligned_, disparity_);
  });
  pipeline_.emplace(engine_.compile(graph, {aligned_, disparity_, confidence_, blocks_}));
}

StereoSurveyor::Pass StereoSurveyor::look(const Buffer<GreyImage>& left, GreyImage::ConstView right,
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
    Pass refined = look(left, right, wanted, 0);
    if (refined.support() < pass.support() / 2) break;
    pass = std::move(refined);
  }
  return pass;
}

/// Starts from the last pair's correction. If that finds little of the texture again, it tries other
/// offsets, spaced so that one is near: a coarse match survives an offset of about one of its own rows.
StereoSurveyor::Pass StereoSurveyor::find_rows(const Buffer<GreyImage>& left, GreyImage::ConstView right) {
  Pass first = look(left, right, correction_, 0);
  if (!corrects_rows_ || !first.rows.has_texture) return first;
  if (Pass pass = refine(left, right, first); pass.is_sound()) return pass;
  const float step = 1.5F * static_cast<float>(shrink_);
  constexpr float roll = 0.025F;
  for (const RowOffset guess : {RowOffset{},
                                {step, 0, 0},
                                {-step, 0, 0},
                                {0, roll, 0},
                                {0, -roll, 0},
                                {2 * step, 0, 0},
                                {-2 * step, 0, 0}}) {
    if (Pass pass = refine(left, right, look(left, right, guess, shrink_ + 1)); pass.is_sound()) return pass;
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
          pass.is_sound() ? pass.rows.fit : std::nullopt,
          pass.rows.has_texture && !pass.is_sound(),
          pass.match.right,
          pass.result};
}

}  // namespace marey
