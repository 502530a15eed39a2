#include "jobs/capture/footage_survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/multiview/view_check.hpp"
#include "engine/people/view_order.hpp"
#include "jobs/capture/survey_sampler.hpp"

namespace marey::capture {
namespace {

using Finding = people::Lag::Finding;

/// A survey covers the frames that are wanted, within these bounds. It takes the longer one while a lag or
/// the subject is missing.
constexpr double min_survey_s = 25, max_survey_s = 60;

/// In metres.
float likely_unit(const io::Footage& footage, const CaptureOptions& options) {
  return options.start.metres_per_unit.value_or(multiview::guess_metres_per_unit(footage.whole_rig()));
}

people::PeopleOptions people_options(const io::Footage& footage, const body::Body& body,
                                     const CaptureOptions& options, std::int64_t first_frame) {
  const body::StartOptions& start = options.start;
  float stature_m = start.height_m.value_or(1.7F);
  if (start.known.contains(body::stature_measure)) stature_m = start.known.at(body::stature_measure);
  if (const auto joints = start.first_joints(first_frame))
    stature_m = body::fit_to_joints(body, *joints, start.known).values[stature_value];
  return {footage.has_views() ? footage.setup().grey_cameras : footage.setup().cameras,
          stature_m / likely_unit(footage, options), options.people};
}

/// Its lags are then in samples.
void judge_samples(const people::SurveySamples& samples, people::Interval wanted, FootageSurvey& survey) {
  const std::vector<Camera>& cameras = survey.options.cameras;
  survey.samples = samples.times_s.size();
  std::vector<double> lags(cameras.size());
  if (survey.samples > 1 && lags.size() > 1) {
    const auto reach =
        std::min(std::ceil(max_lag_s / samples.interval_s), static_cast<double>(survey.samples));
    survey.lags = people::find_lags(samples.poses(), cameras, static_cast<int>(reach));
    if (!survey.are_lags_given) std::ranges::transform(survey.lags, lags.begin(), &people::Lag::offset);
  }
  survey.found = people::survey_people(samples, survey.options, lags, wanted);
  survey.better_order = people::better_order(samples, cameras, lags);

  // Rays that meet by chance can make a person of views that have nothing in common.
  const bool matches_no_lag = std::ranges::count(survey.lags, Finding::no_match, &people::Lag::finding) + 1 ==
                              std::ssize(survey.lags);
  const auto judged =
      std::ranges::count_if(survey.found.agreements, [](float share) { return !std::isnan(share); });
  survey.is_at_odds = survey.samples > 1 && judged >= 2 &&
                      (survey.found.people.empty() || (matches_no_lag && !survey.are_lags_given &&
                                                       !people::do_any_agree(samples, cameras, lags)));
}

/// Makes the subject whoever stands at these joints in the first second, if anyone does.
void choose_subject_at(const Joints& joints, float metres_per_unit, double time_s,
                       std::vector<people::SurveyedPerson>& people) {
  const Vec3 pelvis = 0.5F / metres_per_unit * (joints[body::left_leg] + joints[body::right_leg]);
  const auto distance_of = [&](const people::SurveyedPerson& person) {
    const auto point = std::ranges::lower_bound(person.trail, time_s, {}, &people::Trail::value_type::first);
    const bool is_there = point != person.trail.end() && point->first < time_s + 1;
    return is_there ? length(point->second - pelvis) / person.stature : INFINITY;
  };
  const auto nearest = std::ranges::min_element(people, {}, distance_of);
  if (nearest != people.end() && distance_of(*nearest) < 0.3F)
    std::rotate(people.begin(), nearest, nearest + 1);
}

std::string why_no_lag(Finding finding) {
  return finding == Finding::too_still ? "the people in it move too little"
         : finding == Finding::repeats
             ? "the motion repeats, so that several lags fit alike"
             : "with this calibration it agrees with the other views at no lag of up to 10 s";
}

std::string describe_order(const std::vector<int>& order, const io::Footage& footage) {
  std::vector<std::string> files, moved, cameras;
  for (int camera = 0; camera < std::ssize(order); ++camera) {
    files.push_back(footage.pictures(order[camera]).name().string());
    if (order[camera] == camera) continue;
    moved.push_back(footage.pictures(camera).name().string());
    cameras.push_back(footage.names()[camera]);
  }
  if (moved.size() > 2)
    return fmt::format("they fit the cameras far better in the order {}", fmt::join(files, " "));
  return fmt::format("{} fit cameras '{}' far better the other way round; check their order",
                     fmt::join(moved, " and "), fmt::join(cameras, "' and '"));
}

void require_agreement(const FootageSurvey& survey, const io::Footage& footage) {
  if (survey.better_order) throw multiview::ViewsDisagree(describe_order(*survey.better_order, footage));
  if (survey.empty_views.size() + 1 == footage.names().size() && !survey.empty_views.empty() &&
      survey.is_whole)
    throw io::file_error(footage.pictures(survey.empty_views.front()).name(),
                         "it shows nobody, and two views must show the subject");
  if (!survey.is_at_odds) return;
  if (survey.are_lags_given)
    throw Error(
        "the views show people, but agree on none at the --lags that were given; leave those out to have "
        "them found");
  throw multiview::ViewsDisagree(
      "they show people, but agree on none at any lag of up to 10 s; check their order, that they are of one "
      "recording, and the calibration and its size in pixels");
}

}  // namespace

bool FootageSurvey::has_steady_person() const {
  if (found.people.empty()) return false;
  const people::Trail& trail = found.people.front().trail;
  double longest = 0, begin_s = trail.front().first;
  for (std::size_t i = 1; i < trail.size(); ++i) {
    if (trail[i].first - trail[i - 1].first > 2.5 * interval_s) begin_s = trail[i].first;
    longest = std::max(longest, trail[i].first - begin_s);
  }
  return longest + interval_s >= std::min(1.0, 0.6 * interval_s * static_cast<double>(samples));
}

double FootageSurvey::lag_error() const {
  if (!are_lags_given || lags.empty()) return 0;
  std::vector<double> sorted;
  std::ranges::transform(lags, std::back_inserter(sorted), &people::Lag::offset);
  std::ranges::sort(sorted);
  const std::size_t group = std::min<std::size_t>(sorted.size(), 3);
  double least = INFINITY;
  for (std::size_t i = 0; i + group <= sorted.size(); ++i)
    least = std::min(least, sorted[i + group - 1] - sorted[i]);
  return least < min_lag_error ? 0 : least / static_cast<double>(group - 1);
}

FootageSurvey survey_footage(const Engine& engine, const io::Footage& footage, const KeypointSource& source,
                             io::FrameRange range, const body::Body& body, const CaptureOptions& options,
                             CaptureListener& listener) {
  // A camera that is early shows the first of the wanted frames before the others do.
  const bool is_causal = options.look_ahead == 1;
  const std::int64_t begin = std::max(range.begin, footage.first_frame());
  const std::int64_t lead =
      options.finds_lags && !is_causal
          ? std::min<std::int64_t>(std::llround(max_lag_s * footage.source(0).frame_rate()), begin)
          : 0;
  const people::Interval wanted{footage.time_of(begin), footage.time_of(range.end)};
  const double lead_s = wanted.begin_s - footage.time_of(begin - lead);

  SurveySampler sampler(engine, footage, source, begin - lead);
  const auto between_frames = [&] { listener.between_frames(); };
  const people::SurveySamples& samples = sampler.samples;
  FootageSurvey survey{.options = people_options(footage, body, options, begin),
                       .are_lags_given = !options.finds_lags,
                       .interval_s = samples.interval_s};
  for (double length_s = std::clamp(wanted.end_s - wanted.begin_s, min_survey_s, max_survey_s);;
       length_s = max_survey_s) {
    if (is_causal) {
      sampler.sample_up_to(1, wanted.begin_s, between_frames);
    } else {
      sampler.sample_up_to(static_cast<std::size_t>((lead_s + length_s) / samples.interval_s) + 1,
                           wanted.end_s, between_frames);
    }
    engine.execute([&] { judge_samples(samples, wanted, survey); });
    const bool has_lags =
        !options.finds_lags ||
        std::ranges::count(survey.lags, Finding::found, &people::Lag::finding) == std::ssize(survey.lags);
    if (sampler.has_ended() || is_causal || length_s == max_survey_s || survey.better_order ||
        (has_lags && !survey.found.people.empty()))
      break;
  }
  survey.is_whole = sampler.has_ended();
  for (people::Lag& lag : survey.lags) lag.offset *= static_cast<double>(sampler.stride);
  for (int view = 0; view < std::ssize(samples.views); ++view) {
    if (!sampler.shows_someone(view) && survey.samples > 1) survey.empty_views.push_back(view);
  }

  if (const auto joints = options.start.first_joints(begin))
    choose_subject_at(*joints, likely_unit(footage, options), wanted.begin_s, survey.found.people);
  for (const people::SurveyedPerson& person : survey.found.people) {
    if (person.prominence > 0) survey.options.surveyed.push_back(person.trail);
  }
  if (!survey.found.people.empty()) survey.options.usual_stature = survey.found.people.front().stature;
  return survey;
}

void adopt_survey(const FootageSurvey& survey, io::Footage& footage, CaptureListener& listener) {
  const auto described = [&](int view) {
    return fmt::format("{} as '{}'", footage.pictures(view).name().string(), footage.names()[view]);
  };
  require_agreement(survey, footage);
  const std::vector<float>& agreements = survey.found.agreements;
  std::vector<double> lags;
  for (int view = 0; view < std::ssize(agreements); ++view) {
    // A view that agrees with the others at several lags is well calibrated, whatever it does at none.
    const bool has_open_lag = !survey.lags.empty() && survey.lags[view].finding == Finding::repeats;
    if (agreements[view] < people::min_view_agreement && survey.samples > 1 && !has_open_lag) {
      listener.warn(fmt::format(
          "{} disagrees with the other views on where people are; check its calibration{}", described(view),
          survey.are_lags_given ? " and its lag" : ", and that it has not been moved"));
    }
    const bool is_empty = std::ranges::count(survey.empty_views, view) > 0;
    if (is_empty && survey.empty_views.size() < agreements.size())
      listener.warn(fmt::format("{} shows nobody{}", described(view),
                                survey.is_whole ? "" : " at first, so its lag is not known"));
    if (survey.lags.empty()) continue;
    if (survey.are_lags_given) {
      if (std::abs(survey.lags[view].offset) < min_lag_error) continue;
      listener.warn(fmt::format(
          "the keypoints give camera '{}' a lag of {:.1f} frames, not {:g}; check --lags, or leave them out",
          footage.names()[view], footage.lags()[view] + survey.lags[view].offset, footage.lags()[view]));
      continue;
    }
    lags.push_back(survey.lags[view].offset);
    if (survey.lags[view].finding == Finding::found || is_empty) continue;
    listener.warn(fmt::format(
        "the lag of camera '{}' cannot be found, as {}; it is taken to be 0, so give --lags if it is not",
        footage.names()[view], why_no_lag(survey.lags[view].finding)));
  }
  if (!lags.empty()) footage.add_lags(lags);
}

}  // namespace marey::capture
