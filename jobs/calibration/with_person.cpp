#include "jobs/calibration/with_person.hpp"

#include <fmt/format.h>

#include "engine/body/camera_fit.hpp"
#include "engine/calibrate/person_fit.hpp"
#include "engine/calibrate/person_floor.hpp"

#include "io/networks/pose_networks.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/capture/footage_survey.hpp"
#include "jobs/capture/shape_samples.hpp"
#include "jobs/capture/survey_sampler.hpp"

namespace marey::jobs {
namespace {

/// Of footage from when someone first shows.
constexpr double max_sampled_s = 90;

/// As `PersonRigDeviations::distances`. Beyond it a warning is due.
constexpr double doubtful_distance_deviation = 0.07;

capture::KeypointSource open_person_source(Run& run, const CalibrationSettings& settings) {
  const std::size_t count = std::max(settings.views.size(), settings.keypoints.size());
  if (count < 2)
    throw UsageError("--from-person takes the --views or the --keypoints of two cameras or more");
  if (!settings.views.empty() && !settings.keypoints.empty() &&
      settings.views.size() != settings.keypoints.size())
    throw UsageError(fmt::format("--views lists {} cameras, but --keypoints lists {}", settings.views.size(),
                                 settings.keypoints.size()));
  if (settings.views.empty() && settings.lenses.empty())
    throw UsageError("keypoints do not tell the size of their images; add --lenses or --views");
  capture::KeypointSource source{.has_pictures = !settings.views.empty()};
  if (source.has_pictures) source.networks = io::read_pose_networks(settings.networks);
  source.files = open_keypoint_files(run, settings.keypoints);
  return source;
}

io::Footage footage_of(CalibrationViews views, const std::vector<Camera>& cameras) {
  return io::Footage(
      {.names = views.names, .whole_rig = cameras, .views = {std::move(views.sources), cameras}});
}

/// The survey's samples of each view's main person, and the frames that those are of.
struct SampledPerson {
  std::vector<calibration::PersonCamera> cameras;
  double first_frame, stride, interval_s;
  bool has_several = false;  ///< People, in a view for much of the time.
};

SampledPerson sample_person(Run& run, CalibrationViews views, const capture::KeypointSource& source) {
  SampledPerson sampled{};
  std::vector<Camera> unplaced;
  for (std::size_t view = 0; view < views.names.size(); ++view) {
    const Size size = views.sources[view]->size();
    const Intrinsics lens = views.lenses.empty() ? Intrinsics::ideal(size, calibration::usual_focal_px(size))
                                                 : views.lenses[view];
    sampled.cameras.push_back({views.names[view], lens, !views.lenses.empty()});
    unplaced.push_back(lens.camera());
  }
  const io::Footage footage = footage_of(std::move(views), unplaced);
  const io::FrameRange range = run.options.range();
  capture::SurveySampler sampler(run.engine(), footage, source, range.begin);
  const people::SurveySamples& samples = sampler.samples;
  const auto wanted = [&](std::int64_t end) {
    return std::min(std::llround(max_sampled_s / samples.interval_s),
                    static_cast<long long>((end - sampler.first_frame() - 1) / sampler.stride + 1));
  };
  const std::int64_t end = std::min(footage.source(0).expected_frames().value_or(range.end), range.end);
  while (!sampler.has_ended() && std::ssize(samples.times_s) < wanted(range.end)) {
    const std::int64_t count = std::min(std::ssize(samples.times_s) + 10LL, wanted(range.end));
    sampler.sample_up_to(count, footage.time_of(range.end), [&] { run.stop_if_asked(); });
    run.listener.progress(std::min<std::int64_t>(count, wanted(end)), wanted(end));
  }
  if (samples.times_s.empty())
    throw io::file_error(footage.source(0).name(), "no frame of any view shows a person");

  const std::vector<people::ViewSamples> poses = samples.poses();
  for (std::size_t view = 0; view < poses.size(); ++view)
    sampled.cameras[view].samples = calibration::main_person(poses[view]);
  sampled.has_several = std::ranges::any_of(poses, [](const people::ViewSamples& view) {
    return 4 * std::ranges::count_if(view, [](const auto& everyone) { return everyone.size() > 1; }) >
           std::ssize(view);
  });
  sampled.first_frame = static_cast<double>(sampler.first_frame());
  sampled.stride = static_cast<double>(sampler.stride);
  sampled.interval_s = samples.interval_s;
  return sampled;
}

Rig rig_of(const calibration::PersonAdjustment& fit, double metres_per_unit) {
  Rig rig;
  for (const calibration::PersonCamera& camera : fit.cameras) {
    rig.names.push_back(camera.name);
    rig.cameras.push_back(camera.lens.camera(camera.from_world.motion()));
  }
  scale_world(rig.cameras, static_cast<float>(metres_per_unit));
  return rig;
}

/// Turns and shifts the fit's world so that it stands on the floor, and locates the person at all moments.
void stand_on(const cv::Affine3d& floor, calibration::PersonAdjustment& fit) {
  for (calibration::PersonCamera& camera : fit.cameras)
    camera.from_world = calibration::Pose(camera.from_world.motion() * calibration::inverse_of(floor));
  fit.gather(SIZE_MAX);
}

/// The pelvis by the first camera's frames.
std::map<std::int64_t, Vec3> path_of(const calibration::PersonAdjustment& fit, const SampledPerson& sampled,
                                     double metres_per_unit) {
  std::map<std::int64_t, Vec3> path;
  for (const auto& [sample, views, points, is_located] : fit.skeletons) {
    if (!is_located[keypoints::left_hip] || !is_located[keypoints::right_hip]) continue;
    const cv::Vec3f at = metres_per_unit / 2 * (points[keypoints::left_hip] + points[keypoints::right_hip]);
    path[std::llround(sampled.first_frame + sample * sampled.stride)] = {at[0], at[1], at[2]};
  }
  return path;
}

/// Keypoints give the person's height only through ordinary proportions, and shift with the side that they
/// are seen from. So the tracker's body and the cameras are fitted to the person's outlines too. Returns the
/// height in the fit's unit.
double fit_to_body(Run& run, CalibrationViews views, const capture::KeypointSource& source,
                   const SampledPerson& sampled, calibration::PersonAdjustment& fit) {
  constexpr float usual_height_m = 1.7F;
  io::Footage footage = footage_of(std::move(views), rig_of(fit, usual_height_m).cameras);
  std::vector<double> lags;
  for (const calibration::PersonCamera& camera : fit.cameras) lags.push_back(camera.lag * sampled.stride);
  footage.add_lags(lags);
  const std::vector<body::ShapeSample> samples =
      capture::sample_shapes(run.engine(), footage, source, path_of(fit, sampled, usual_height_m),
                             usual_height_m, [&] { run.stop_if_asked(); });
  if (samples.empty()) throw Error("the person cannot be followed with the cameras that were found");

  const body::Body body = body::make_body(BodyKind::capsules);
  body::CameraFit fitted;
  run.engine().execute([&] { fitted = body::fit_cameras_to_person(body, samples, fit.cameras.size()); });
  for (std::size_t i = 0; i < fit.cameras.size(); ++i) {
    cv::Affine3d motion = fitted.motions[i];
    motion.translation(motion.translation() / usual_height_m);
    fit.cameras[i].from_world = calibration::Pose(fit.cameras[i].from_world.motion() * motion);
  }
  if (source.has_pictures)
    stand_on(calibration::floor_under(body, fitted.poses, usual_height_m, fit.cameras), fit);
  return body.height(fitted.poses.front()) / usual_height_m;
}

std::vector<std::vector<SeenPoint>> keypoints_seen(const calibration::PersonAdjustment& fit,
                                                   const SampledPerson& sampled) {
  std::vector<std::vector<SeenPoint>> seen(fit.cameras.size());
  for (const auto& [sample, views, points, is_located] : fit.skeletons) {
    for (const calibration::Skeleton::View& view : views) {
      const std::int64_t frame =
          std::llround(sampled.first_frame + (sample + view.assumed_lag) * sampled.stride);
      for (int i = 0; i < keypoints::limb_keypoints; ++i) {
        const auto [at, confidence, depth] = view.seen.pose[i];
        if (is_located[i] && confidence >= keypoints::min_confidence)
          seen[view.camera].push_back({{at.x, at.y}, fit.error_px(view, i, points[i]), frame});
      }
    }
  }
  return seen;
}

void report_on(Run& run, const calibration::PersonAdjustment& fit,
               const calibration::PersonRigDeviations& deviations, const SampledPerson& sampled,
               const Rig& rig, double height_m) {
  const std::vector<double> misses = fit.misses();
  for (std::size_t i = 0; i < rig.names.size(); ++i) {
    const Vec3 at = position_of(rig.cameras[i]);
    const double lag = fit.cameras[i].lag * sampled.stride;
    tell_result(
        run, fmt::format(
                 "{}: at ({:.2f}, {:.2f}, {:.2f}) m, focal length {:.1f} px; keypoints miss by {:.0f} mm{}",
                 rig.names[i], at.x, at.y, at.z, rig.cameras[i].fx, 1000 * height_m * misses[i],
                 describe_lag(lag)));
    run.add_figure("lag_frames " + rig.names[i], lag);
    run.add_figure("keypoint_miss_mm " + rig.names[i], 1000 * height_m * misses[i]);
  }
  const auto [distances, up, focal, lag] = deviations;
  const bool has_lenses = fit.cameras.front().has_known_lens;
  tell_result(
      run,
      fmt::format(
          "from {:.1f} s of motion, with an uncertainty of {:.1f}% in distances, {:.1f} degrees in up, "
          "{}and {:.1f} frames in lags, if --height is right",
          fit.shared_moments * sampled.interval_s, 100 * distances, up * 180 / CV_PI,
          has_lenses ? "" : fmt::format("{:.1f}% in focal lengths, ", 100 * focal), lag * sampled.stride));
  run.add_figure("distance_uncertainty_percent", 100 * distances);
  run.add_figure("up_uncertainty_deg", up * 180 / CV_PI);
  if (distances > doubtful_distance_deviation) {
    run.listener.warn(
        fmt::format("the rig is rough; record the person for longer, walking all over the space{}",
                    has_lenses ? "" : ", or give --lenses"));
  }
}

}  // namespace

Calibration calibrate_with_person(Run& run, const CalibrationSettings& settings) {
  const capture::KeypointSource source = open_person_source(run, settings);
  std::vector<std::int64_t> lengths;
  for (const auto& files : source.files) lengths.push_back(files->frame_count());
  const SampledPerson sampled = sample_person(run, open_calibration_views(run, settings, lengths), source);

  if (sampled.has_several)
    run.listener.warn(
        "several people are in view, and in each the one who moves most is taken; if that fails, record one "
        "alone");
  run.listener.note("fitting the cameras to the person");
  calibration::PersonAdjustment fit(sampled.cameras);
  calibration::PersonRigDeviations deviations;
  run.engine().execute([&] {
    fit = calibration::fit_rig_to_person(sampled.cameras,
                                         static_cast<int>(capture::max_lag_s / sampled.interval_s),
                                         [&] { run.stop_if_asked(); });
    deviations = calibration::deviations_of(fit);
  });
  stand_on(calibration::floor_under(fit.skeletons, fit.cameras), fit);
  const double metres_per_unit =
      settings.height_m /
      fit_to_body(run, open_calibration_views(run, settings, lengths), source, sampled, fit);

  Calibration result{rig_of(fit, metres_per_unit), {}, true};
  for (const auto& [frame, pelvis] : path_of(fit, sampled, metres_per_unit)) result.points.push_back(pelvis);
  if (run.options.destination == Destination::viewer) result.seen = keypoints_seen(fit, sampled);
  report_on(run, fit, deviations, sampled, result.rig, settings.height_m);
  return result;
}

}  // namespace marey::jobs
