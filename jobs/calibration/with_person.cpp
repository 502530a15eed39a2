#include "jobs/calibration/with_person.hpp"

#include <fmt/format.h>

#include "engine/calibrate/person_fit.hpp"
#include "io/networks/pose_networks.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/capture/footage_survey.hpp"
#include "jobs/capture/keypoint_capture.hpp"
#include "jobs/capture/survey_sampler.hpp"

namespace marey::jobs {
namespace {

/// Of footage from when someone first shows.
constexpr double max_sampled_s = 90;

/// The person is measured in so many stretches at most, each of so many frames.
constexpr int max_measurements = 3, measured_frames = 100;

/// As `PersonRigDeviations::distances`. Beyond it a warning is due.
constexpr double doubtful_distance_deviation = 0.04;

/// Lets the user stop, and keeps what a capture finds of its subject.
class SubjectListener final : public capture::CaptureListener {
 public:
  explicit SubjectListener(Run& run) : run_(run) {}

  void between_frames() override { run_.stop_if_asked(); }
  void found(const body::Subject& /*subject*/, std::int64_t /*frame*/) override {}
  Pipeline& compile(const Graph& graph, const body::TrackerValues& /*values*/,
                    std::vector<ValueId> outputs) override {
    return pipeline_.emplace(run_.engine().compile(graph, outputs));
  }

 private:
  Run& run_;
  std::optional<Pipeline> pipeline_;
};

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
  SubjectListener listener(run);
  capture::SurveySampler sampler(run.engine(), footage, source, range.begin);
  const people::SurveySamples& samples = sampler.samples;
  const auto wanted = [&](std::int64_t end) {
    return std::min(std::llround(max_sampled_s / samples.interval_s),
                    static_cast<long long>((end - sampler.first_frame() - 1) / sampler.stride + 1));
  };
  const std::int64_t end = std::min(footage.source(0).expected_frames().value_or(range.end), range.end);
  while (!sampler.has_ended() && std::ssize(samples.times_s) < wanted(range.end)) {
    const std::int64_t count = std::min(std::ssize(samples.times_s) + 10LL, wanted(range.end));
    sampler.sample_up_to(count, footage.time_of(range.end), listener);
    run.listener.progress(std::min<std::int64_t>(count, wanted(end)), wanted(end));
  }
  if (samples.times_s.empty())
    throw io::file_error(footage.source(0).name(), "no frame of any view shows a person");

  const std::vector<people::ViewSamples> poses = samples.poses();
  for (std::size_t view = 0; view < poses.size(); ++view)
    sampled.cameras[view].samples = calibration::main_person(poses[view]);
  sampled.first_frame = static_cast<double>(sampler.first_frame());
  sampled.stride = static_cast<double>(sampler.stride);
  sampled.interval_s = samples.interval_s;
  return sampled;
}

/// From sole to crown, in the rig's unit. Keypoints give that only through ordinary proportions, which are
/// some 3% off, so the tracker's body is fitted to the person's outlines, as `body` does it.
float measure_height(Run& run, const io::Footage& footage, const capture::KeypointSource& source,
                     const people::Trail& path, std::span<const std::int64_t> frames, float rough_height) {
  const body::Body body = body::make_body(BodyKind::capsules);
  capture::CaptureOptions options{.look_ahead = measured_frames};
  options.start.metres_per_unit = 1;
  options.start.up = {0, 0, 1};
  const std::int64_t length = frames.back() - frames.front();
  const std::int64_t count =
      std::clamp<std::int64_t>((length + measured_frames / 2) / measured_frames, 1, max_measurements);
  std::vector<float> heights;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t begin = frames[i * std::ssize(frames) / count];
    SubjectListener listener(run);
    capture::KeypointCapture capture(
        run.engine(), footage, source, {footage.setup().cameras, rough_height, 1, {path}},
        {begin, std::min(begin + measured_frames, frames.back() + 1)}, body, options, listener);
    if (capture.next(false) && capture.subject()) heights.push_back(body.height(capture.subject()->shape));
    if (getenv("DBG")) fmt::print("height {:.4f} of {:.4f}\n", heights.back(), rough_height);  // TMP
  }
  if (heights.empty()) throw Error("the person cannot be followed with the cameras that were found");
  return static_cast<float>(cv::mean(heights)[0]);
}

void report_on(Run& run, const calibration::PersonRig& fit, const SampledPerson& sampled, const Rig& rig,
               double height_m) {
  for (std::size_t i = 0; i < rig.names.size(); ++i) {
    const Vec3 at = position_of(rig.cameras[i]);
    const double lag = fit.cameras[i].lag * sampled.stride;
    tell_result(
        run, fmt::format(
                 "{}: at ({:.2f}, {:.2f}, {:.2f}) m, focal length {:.1f} px; keypoints miss by {:.0f} mm{}",
                 rig.names[i], at.x, at.y, at.z, rig.cameras[i].fx, 1000 * height_m * fit.misses[i],
                 describe_lag(lag)));
    run.add_figure("lag_frames " + rig.names[i], lag);
    run.add_figure("keypoint_miss_mm " + rig.names[i], 1000 * height_m * fit.misses[i]);
  }
  const auto [distances, up, focal, lag] = fit.deviations;
  const bool has_lenses = fit.cameras.front().has_known_lens;
  tell_result(
      run,
      fmt::format(
          "from {:.1f} s of motion, with an uncertainty of {:.1f}% in distances, {:.1f} degrees in up, "
          "{}and {:.1f} frames in lags; any error of --height adds to the distances'",
          fit.moments * sampled.interval_s, 100 * distances, up * 180 / CV_PI,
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

  run.listener.note("fitting the cameras to the person");
  calibration::PersonRig fit;
  run.engine().execute([&] {
    fit = calibration::fit_rig_to_person(sampled.cameras,
                                         static_cast<int>(capture::max_lag_s / sampled.interval_s),
                                         [&] { run.stop_if_asked(); });
  });

  // The fit's unit is about the person's height.
  const auto height = static_cast<float>(settings.height_m);
  Calibration result{.has_floor = true};
  std::vector<double> lags;
  for (const calibration::PersonCamera& camera : fit.cameras) {
    result.rig.names.push_back(camera.name);
    result.rig.cameras.push_back(camera.lens.camera(camera.from_world.motion()));
    lags.push_back(camera.lag * sampled.stride);
  }
  scale_world(result.rig.cameras, height);
  io::Footage footage = footage_of(open_calibration_views(run, settings, lengths), result.rig.cameras);
  footage.add_lags(lags);
  people::Trail path;
  std::vector<std::int64_t> frames;
  for (const auto& [sample, pelvis] : fit.path) {
    const std::int64_t frame = std::llround(sampled.first_frame + sample * sampled.stride);
    const cv::Vec3f at = pelvis * height;
    path.emplace_back(footage.time_of(frame), Vec3{at[0], at[1], at[2]});
    if (frame >= footage.first_frame()) frames.push_back(frame);
  }

  const float correction =
      frames.empty() ? 1 : height / measure_height(run, footage, source, path, frames, height);
  scale_world(result.rig.cameras, correction);
  for (const auto& [time_s, pelvis] : path) result.points.push_back(correction * pelvis);
  report_on(run, fit, sampled, result.rig, settings.height_m);
  return result;
}

}  // namespace marey::jobs
