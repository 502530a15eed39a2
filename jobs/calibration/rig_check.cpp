#include "jobs/calibration/rig_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/multiview/view_check.hpp"
#include "io/networks/pose_networks.hpp"
#include "jobs/capture/footage_survey.hpp"
#include "jobs/capture/keypoint_capture.hpp"
#include "jobs/capture/look_ahead.hpp"

namespace marey::jobs {
namespace {

/// Over the stature. The rays of a good rig miss by 0.5 to 1.5%.
constexpr float max_ray_miss = 0.022F;

/// Only the start of a capture is wanted.
class StartListener final : public capture::CaptureListener {
 public:
  explicit StartListener(Run& run) : run_(run) {}

  void between_frames() override { run_.stop_if_asked(); }
  void warn(const std::string& text) override { run_.listener.warn(text); }
  void found(const body::Subject& /*subject*/, std::int64_t /*frame*/) override {}
  Pipeline& compile(const Graph& graph, const body::TrackerValues& /*values*/,
                    std::vector<ValueId> outputs) override {
    return pipeline_.emplace(run_.engine().compile(graph, outputs));
  }

 private:
  Run& run_;
  std::optional<Pipeline> pipeline_;
};

std::string described_view(const io::Footage& footage, int view) {
  return fmt::format("{} as '{}'", footage.source(view).name().string(), footage.names()[view]);
}

/// `errors` are what each camera's given lag lacks, in frames.
void require_right_lags(const io::Footage& footage, std::vector<double> errors) {
  if (std::ranges::all_of(
          errors, [&](double error) { return std::abs(error - errors.front()) < capture::min_lag_error; }))
    return;
  const double first = errors.front();
  for (std::size_t view = 0; view < errors.size(); ++view)
    errors[view] = std::round(10 * (footage.lags()[view] + errors[view] - first)) / 10 + 0.0;
  throw Error(fmt::format("the views fit --lags {:g}, and not the {:g} that were given",
                          fmt::join(errors, " "), fmt::join(footage.lags(), " ")));
}

void tell_lags(const Run& run, const io::Footage& footage) {
  if (const std::string lags = capture::describe_lags(footage); !lags.empty()) run.listener.say(lags + "\n");
}

void require_keypoints_agree(const Run& run, const io::Footage& footage,
                             const capture::FootageSurvey& survey) {
  run.listener.say(
      "how far each view's keypoints miss the joints, over the subject's height, and how often it agrees:\n");
  std::vector<std::string> misfits;
  for (int view = 0; view < std::ssize(footage.names()); ++view) {
    const float miss = survey.found.misses[view], agreement = survey.found.agreements[view];
    run.listener.say(fmt::format(
        "  {}  {}\n", footage.names()[view],
        std::isnan(agreement) ? "not known"
        : std::isnan(miss)    ? "never agrees"
                              : fmt::format("{:.1f}%, in {:.0f}% of frames", 100 * miss, 100 * agreement)));
    if (miss > max_ray_miss || agreement < 2 * people::min_view_agreement)
      misfits.push_back(described_view(footage, view));
  }
  if (misfits.empty()) return;
  throw multiview::ViewsDisagree(
      fmt::format("the keypoints of {} miss by over {:.1f}%, or agree less than half of the time; check the "
                  "calibration, the "
                  "lags, and that no camera has been moved",
                  fmt::join(misfits, ", "), 100 * max_ray_miss));
}

/// Nothing if the network follows nobody. Otherwise the footage has its lags afterwards.
std::optional<body::Subject> check_keypoints(Run& run, const RigCheckInputs& inputs, io::Footage& footage,
                                             const capture::KeypointSource& source) {
  const body::Body body = body::make_body(BodyKind::capsules);
  const capture::CaptureOptions options{.start = inputs.start, .finds_lags = inputs.files.lags.empty()};
  StartListener listener(run);
  const capture::FootageSurvey survey =
      capture::survey_footage(run.engine(), footage, source, run.options.range(), body, options, listener);
  if (survey.are_lags_given && !survey.better_order) {
    std::vector<double> errors;
    std::ranges::transform(survey.lags, std::back_inserter(errors), &people::Lag::offset);
    require_right_lags(footage, errors);
  }
  const bool needs_keypoints = !inputs.keypoints.empty() || (!footage.has_silhouettes() && survey.is_at_odds);
  if (!survey.has_steady_person() && !survey.better_order && !needs_keypoints) return std::nullopt;
  capture::adopt_survey(survey, footage, listener);
  require_keypoints_agree(run, footage, survey);
  capture::KeypointCapture capture(run.engine(), footage, source, survey.options, run.options.range(), body,
                                   options, listener);
  capture.next(false);
  if (!capture.subject() && needs_keypoints)
    throw io::file_error(footage.source(0).name(),
                         "no frame shows a subject in two views, so there is nothing to check the rig by");
  return capture.subject();
}

/// A rig may be checked with a small object too, which no unit brings near a person's size.
void require_plausible_if_person(const multiview::SubjectSize& size) {
  const bool may_be_person = size.known_height_m || size.fitting_unit() != nullptr || size.metres() >= 0.5F;
  if (may_be_person && !size.is_plausible()) throw multiview::ViewsDisagree(size.describe_fault());
}

/// Returns whether they agree. If they do not, and have real backgrounds, it throws.
bool do_silhouettes_agree(const Run& run, const io::Footage& footage, const multiview::ViewCheck& check,
                          bool has_backgrounds) {
  run.listener.say(
      "how far each view's silhouettes are from agreeing with the others', over the subject's size:\n");
  std::vector<std::string> misfits;
  for (int view = 0; view < std::ssize(check.gaps); ++view) {
    const float gap = check.gaps[view];
    run.listener.say(fmt::format("  {}  {}\n", footage.names()[view],
                                 std::isnan(gap) ? "not known" : fmt::format("{:.1f}%", 100 * gap)));
    if (gap > multiview::max_view_error) misfits.push_back(described_view(footage, view));
  }
  if (misfits.empty() || !has_backgrounds) return misfits.empty();
  throw multiview::ViewsDisagree(fmt::format(
      "{} {} off by over {:.0f}%; check the order, the calibration and the silhouettes",
      fmt::join(misfits, ", "), misfits.size() == 1 ? "is" : "are", 100 * multiview::max_view_error));
}

/// Without a `subject` from keypoints, it also finds the lags and the subject.
RigCheck check_silhouettes(Run& run, const RigCheckInputs& inputs, io::Footage& footage,
                           const std::optional<body::Subject>& subject) {
  const auto stop_if_asked = [&run] { run.stop_if_asked(); };
  capture::LookAhead look_ahead(run.engine(), footage, stop_if_asked);
  const int frames = capture::CaptureOptions().look_ahead;
  const bool finds_lags = inputs.files.lags.empty() && !subject;
  capture::FrameWindow window =
      capture::read_checked_window(look_ahead, footage, run.options.range(), frames, finds_lags);
  if (window.broke_off) std::rethrow_exception(window.broke_off);
  const bool has_backgrounds = !inputs.files.backgrounds.empty() || !inputs.files.silhouettes.empty();
  if (window.frames.empty() && has_backgrounds)
    throw io::file_error(footage.source(0).name(),
                         "no frame shows a subject in two views, so there is nothing to check the rig by");

  const multiview::ViewCheck check = multiview::check_views(window.frames, look_ahead.packer().cameras());
  if (!finds_lags && !subject && has_backgrounds)
    require_right_lags(footage, {check.lags.begin(), check.lags.end()});
  const bool agree = do_silhouettes_agree(run, footage, check, has_backgrounds);
  if (subject) return {subject};

  const body::Body body = body::make_body(BodyKind::capsules);
  body::Initialiser initialiser(run.engine(), look_ahead.packer(), footage.whole_rig(), body, inputs.start,
                                stop_if_asked);
  if (agree && (finds_lags ? capture::start_synchronised(initialiser, look_ahead, footage, window,
                                                         run.options.range(), frames)
                           : initialiser.start(window.frames)))
    return {initialiser.subject()};
  if (has_backgrounds && initialiser.hull_size()) require_plausible_if_person(*initialiser.hull_size());
  return {std::nullopt, has_backgrounds};
}

}  // namespace

RigCheck check_rig(Run& run, const RigCheckInputs& inputs,
                   const std::function<void(const std::vector<Camera>&)>& opened) {
  const FootageFiles& files = inputs.files;
  capture::KeypointSource source{open_keypoint_files(run, files, inputs.keypoints), nullptr,
                                 !files.views.empty()};
  if (source.has_pictures) source.networks = io::read_pose_networks(inputs.networks);
  const bool has_keypoints = source.has_pictures || !source.files.empty();
  io::Footage footage = open_footage(
      run, files,
      {.has_keypoints = has_keypoints, .blank_views = blank_views_for(inputs.keypoints, source.files)});
  if (footage.names().size() < 2) throw UsageError("one camera is in use, but a check takes at least two");
  opened(footage.setup().cameras);

  RigCheck check{has_keypoints ? check_keypoints(run, inputs, footage, source) : std::nullopt};
  if (!check.subject && !footage.has_silhouettes())
    footage = open_footage(run, files, {.may_use_median = true});
  if (footage.has_silhouettes()) check = check_silhouettes(run, inputs, footage, check.subject);
  if (check.is_conclusive) tell_lags(run, footage);
  return check;
}

}  // namespace marey::jobs
