#include "jobs/builtin/stereo_clip.hpp"

#include <fmt/format.h>

#include <numbers>

#include "engine/limits.hpp"
#include "jobs/builtin/shared_parameters.hpp"

namespace marey::jobs {
namespace {

double roll_in_degrees(RowOffset offset) { return offset.roll * 180 / std::numbers::pi; }

std::string describe_offset(RowOffset offset, Size image) {
  std::string text = fmt::format("the right image's row offset is {:+.2f} px", offset.shift);
  if (offset.roll == 0 && offset.zoom == 0) return text;
  return text +
         fmt::format(" at its centre and up to {:.2f} px elsewhere (roll {:+.2f} degrees, zoom {:+.2f}%)",
                     depth::largest_offset(offset, image), roll_in_degrees(offset), 100 * offset.zoom);
}

/// Starts a message about a later frame than the first.
std::string from_frame(const io::Frames& frames, bool is_first) {
  return is_first ? "" : fmt::format("from frame {}, ", frames.index);
}

}  // namespace

StereoClip::StereoClip(Run& run, const io::Sources& sources, const StereoSettings& settings)
    : run_(run),
      left_name_(sources.front()->name()),
      right_name_(sources.back()->name()),
      size_(sources.front()->size()),
      settings_(settings),
      follower_(settings.min_disparity, settings.max_disparity) {
  require_one_size(sources, "; a rectified pair has one size");
  if (const int levels = follower_.range().levels(); levels < 1 || levels > max_volume_levels)
    throw UsageError(
        fmt::format("max-disparity must be from 0 to {} above min-disparity", max_volume_levels - 1));
}

StereoValues StereoClip::add_to(Graph& graph) const {
  StereoOptions options = settings_.matching;
  options.step_penalty = settings_.step_penalty.value_or(StereoOptions::preset_penalty);
  options.jump_penalty = settings_.jump_penalty.value_or(StereoOptions::preset_penalty);
  options.min_disparity = follower_.range().min;
  options.max_disparity = follower_.range().max;
  const auto left = graph.input<GreyImage>("left", size_);
  return add_stereo(graph, left, graph.input<GreyImage>("right", size_), options);
}

depth::PairSurvey StereoClip::survey(const io::Frames& frames) {
  const bool corrects_rows = settings_.rows == RowHandling::correct;
  const bool is_needed = corrects_rows || !settings_.min_disparity || !settings_.max_disparity;
  if (!is_needed || std::min(size_.width, size_.height) < depth::StereoSurveyor::min_side)
    return {{}, {}, std::nullopt, false, frames.grey.view()[1], std::nullopt};
  if (!surveyor_) surveyor_.emplace(run_.engine(), size_, corrects_rows);
  return surveyor_->survey(frames.first(), frames.grey.view()[1]);
}

void StereoClip::restart() {
  if (surveyor_) surveyor_->forget();
  follower_.forget();
}

std::optional<Graph> StereoClip::prepare(io::Frames& frames) {
  const depth::DisparityRange before = follower_.range();
  const depth::PairSurvey found = survey(frames);
  const bool is_swapped = check_order(found.scene.order);
  if (found.scene.range && !is_swapped && !found.are_rows_lost) {
    follower_.follow(*found.scene.range);
  } else {
    follower_.pass_over(found.scene.range);
  }
  if (found.scene.range && !is_swapped) {
    tell_of_range(frames, *found.scene.range);
    tell_of_rows(frames, found);
  }

  std::optional<Graph> graph;
  if (follower_.range() != before) add_to(graph.emplace());
  frames.attachment = Started{found, follower_.range(), is_swapped};
  return graph;
}

Pending StereoClip::submit(Pipeline& pipeline, const io::Frames& frames) {
  return pipeline.submit(frames.first(), std::any_cast<const Started&>(frames.attachment).survey.right);
}

StereoClip::Outcome StereoClip::finish(const io::Frames& frames, ImageView<const float> disparity) {
  const auto& started = std::any_cast<const Started&>(frames.attachment);
  double share = 0;
  if (!started.is_swapped)
    run_.engine().execute(
        [&] { share = depth::confirmed_share(frames.grey.view()[0], started.survey.right, disparity); });
  return {started.range, started.survey.offset(), started.is_swapped, started.survey.are_rows_lost, share};
}

void StereoClip::warn_if_doubtful(const Outcome& outcome) {
  if (!outcome.is_pair()) {
    warn_once(outcome.is_swapped ? "swap" : "mismatch", describe_mismatch(outcome));
  } else if (outcome.confirmed_share < 0.6) {
    warn_once("share", fmt::format("only {:.0f}% of the left image's texture is found again in the right; "
                                   "check the rectification and the range of disparities",
                                   100 * outcome.confirmed_share));
  }
}

/// Returns whether the pair counts as swapped.
bool StereoClip::check_order(depth::PairOrder order) {
  const bool expects_negative =
      settings_.min_disparity.value_or(0) < 0 || settings_.max_disparity.value_or(0) < 0;
  if (order == depth::PairOrder::usual || expects_negative) return false;
  if (order == depth::PairOrder::converged) {
    if (!std::exchange(has_looked_converged_, true))
      run_.listener.note(
          "the disparities are negative, as with cameras that converge; the scene's shape says that the left "
          "image does come first");
    return false;
  }
  // Cameras do not change places within a clip.
  if (order == depth::PairOrder::swapped && !settings_.min_disparity && !has_looked_converged_) return true;
  warn_once("order", fmt::format("{} and {} may be swapped, since they have negative disparities; check that "
                                 "the left one comes first. If the cameras converge, all is well",
                                 left_name_, right_name_));
  return false;
}

void StereoClip::tell_of_range(const io::Frames& frames, depth::DisparityRange scene) {
  const depth::DisparityRange range = follower_.range();
  const int tolerance = 4 + size_.width / 200;
  if (scene.min < range.min - tolerance || scene.max > range.max + tolerance) {
    warn_once("range", fmt::format("frame {} has disparities from {} to {}, but only those from {} to {} are "
                                   "tried, so some are wrong",
                                   frames.index, scene.min, scene.max, range.min, range.max));
  }
  if (told_range_ == range) return;
  const bool is_given = settings_.min_disparity && settings_.max_disparity;
  run_.listener.note(fmt::format("{}disparities from {} to {} are tried{}", from_frame(frames, !told_range_),
                                 range.min, range.max, is_given ? ", as given" : ""));
  told_range_ = range;
}

void StereoClip::tell_of_rows(const io::Frames& frames, const depth::PairSurvey& survey) {
  constexpr float harmful_rows = 0.5F;
  if (!survey.rows) return;
  if (depth::largest_offset(survey.rows->offset, size_) > harmful_rows) {
    warn_once("offset", fmt::format("in frame {}, {}, and is left so", frames.index,
                                    describe_offset(survey.rows->offset, size_)));
    return;
  }
  if (survey.rows->scatter > harmful_rows) {
    warn_once("scatter", fmt::format("in frame {}, rows are out of line by {:.1f} px in a way that no shift, "
                                     "roll or zoom mends; check the rectification",
                                     frames.index, survey.rows->scatter));
  }

  const RowOffset offset = survey.offset();
  if (told_offset_ && depth::largest_offset(offset - *told_offset_, size_) < harmful_rows) return;
  const bool is_corrected = depth::largest_offset(survey.correction, size_) > 0;
  run_.listener.note(from_frame(frames, !told_offset_) + describe_offset(offset, size_) +
                     (is_corrected ? ", which is corrected" : ", which needs no correction"));
  told_offset_ = offset;
}

void StereoClip::add_to_report(const Outcome& outcome) {
  reported_range_ = reported_range_.value_or(outcome.range).joined(outcome.range);
  run_.add_figure("min_disparity", reported_range_->min);
  run_.add_figure("max_disparity", reported_range_->max);

  const float largest = depth::largest_offset(outcome.offset, size_);
  if (largest <= reported_offset_) return;
  reported_offset_ = largest;
  run_.add_figure("row_offset_px", outcome.offset.shift);
  run_.add_figure("max_row_offset_px", largest);
  run_.add_figure("roll_degrees", roll_in_degrees(outcome.offset));
}

void StereoClip::warn_once(const std::string& topic, const std::string& text) {
  if (warned_of_.insert(topic).second) run_.listener.warn(text);
}

std::string StereoClip::describe_mismatch(const Outcome& outcome) const {
  if (outcome.is_swapped) {
    return fmt::format(
        "{} and {} look swapped: their disparities are negative, and their scene is inside out; check that "
        "the left one comes first, or give a negative --min-disparity",
        left_name_, right_name_);
  }
  const bool is_given = settings_.min_disparity || settings_.max_disparity;
  return fmt::format(
      "{} and {} have nothing in common along their rows{}; check that they are rectified{}", left_name_,
      right_name_,
      is_given ? fmt::format(" at disparities from {} to {}", outcome.range.min, outcome.range.max) : "",
      is_given ? ", that the left one comes first, and the range" : ", and of one scene");
}

}  // namespace marey::jobs
