#include "tools/tune/tune.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "io/frame_folder.hpp"
#include "io/image_files.hpp"
#include "io/outputs.hpp"
#include "io/scene_files.hpp"
#include "io/temporary_folder.hpp"
#include "scheduler/profiles.hpp"
#include "tools/profile/record.hpp"
#include "tools/tune/search.hpp"

namespace marey::tools {
namespace {

constexpr int sample_frames = 6;

cv::Mat texture(cv::Size size, int seed) {
  cv::Mat coarse(size / 6, CV_8UC3), fine;
  cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, 0, 256);
  cv::resize(coarse, fine, size, 0, 0, cv::INTER_CUBIC);
  return fine;
}

/// Synthetic footage, and jobs on it that together use every knob of the built-in operations.
class Samples {
 public:
  static const std::vector<std::string>& job_names();

  /// `is_small` gives small frames, for a CPU device, on which the usual size would take too long.
  explicit Samples(bool is_small) : is_small_(is_small) {}

  /// The footage is written when it is first needed, and lasts as long as this object.
  std::vector<jobs::JobRequest> requests_for(const std::string& job);

 private:
  std::vector<std::string> clip();
  jobs::JobRequest on_scene(const std::string& job);

  bool is_small_;
  io::TemporaryFolder folder_;
  std::optional<jobs::JobRequest> scene_;
};

const std::vector<std::string>& Samples::job_names() {
  static const std::vector<std::string> names{"motion", "flow", "background", "filter",
                                              "body",   "hull", "register",   "stereo"};
  return names;
}

/// A camera pans over a wall, and a patch crosses it the other way.
std::vector<std::string> Samples::clip() {
  const Path path = folder_ / "clip";
  if (exists(path)) return {path};
  const cv::Size size = is_small_ ? cv::Size(480, 270) : cv::Size(1920, 1080);
  const cv::Mat wall = texture(size + cv::Size(2 * sample_frames, 0), 1), patch = texture(size / 5, 2);
  io::FrameFolderOutput frames(path, {.endings = {".bmp"}});
  for (int frame = 0; frame < sample_frames; ++frame) {
    const cv::Mat picture = wall(cv::Rect({2 * frame, 0}, size)).clone();
    patch.copyTo(picture(cv::Rect(cv::Point(size / 3) + cv::Point(5 * frame, 0), patch.size())));
    frames.write(frame, ".bmp", io::encode_image(".frame.bmp", picture));
  }
  frames.close_and_publish();
  return {path};
}

jobs::JobRequest Samples::on_scene(const std::string& job) {
  if (!scene_) {
    const io::SceneFiles files =
        io::write_scene(folder_ / "scene", demo::Stage(is_small_ ? 3 : 8, {640, 480}), sample_frames);
    scene_ = {job, {{"rig", {files.rig}}, {"views", files.views}, {"backgrounds", files.backgrounds}}};
  }
  return {job, scene_->given};
}

std::vector<jobs::JobRequest> Samples::requests_for(const std::string& job) {
  const auto with = [](jobs::JobRequest request, std::map<std::string, std::vector<std::string>> more) {
    request.given.merge(more);
    return request;
  };
  if (job == "body") {
    const jobs::JobRequest body =
        with(on_scene("body"), {{"particles", {is_small_ ? "64" : "2000"}}, {"layers", {"3"}}});
    return {with(body, {{"search", {"crossover"}}}), with(body, {{"preset", {"paper"}}}),
            with(body, {{"tracker", {"pso"}}})};
  }
  if (job == "hull")
    return {with(on_scene("hull"), {{"frames", {"0:2"}}, {"resolution", {is_small_ ? "48" : "256"}}})};
  if (job == "flow") return {{"flow", {{"input", clip()}, {"check", {"true"}}}}};
  const auto frame = [&](int number) { return fmt::format("{}/{:06}.bmp", clip().front(), number); };
  if (job == "register")
    return {{"register",
             {{"a", {frame(0)}}, {"b", {frame(2)}}, {"max-features", {is_small_ ? "500" : "12000"}}}}};
  if (job == "stereo")
    return {{"stereo",
             {{"left", {frame(0)}}, {"right", {frame(2)}}, {"max-disparity", {is_small_ ? "15" : "127"}}}}};
  if (job == "background") return {{"background", {{"input", clip()}, {"save-masks", {"true"}}}}};
  if (job == "filter") {
    return {{"filter", {{"input", clip()}, {"apply", {is_small_ ? "resize:320x180" : "resize:1280x720"}}}},
            {"filter", {{"input", clip()}, {"apply", {"grey", "sobel", "threshold"}}}}};
  }
  const jobs::JobRequest motion{
      "motion", {{"input", clip()}, {"max-corners", {is_small_ ? "100" : "4000"}}, {"save-masks", {"true"}}}};
  return {motion, with(motion, {{"preset", {"best"}}})};
}

void tune_device(const DeviceInfo& device, const TuneOptions& options, jobs::JobListener& listener) {
  const Path path = options.out.empty() ? tuning_path(device) : Path(options.out);
  if (path.empty())
    throw Error("there is no cache folder for the profile: set HOME or XDG_CACHE_HOME, or give --out");
  io::TextOutput file(path);
  listener.note(fmt::format("tuning {} ({})", device.name, device.platform));
  check_device(device);

  // Start from the stored profile, so that its choices for the jobs that are not tuned now are kept.
  TuningSearch search({.devices = {std::to_string(device.index)}}, find_tuning(device), listener);
  search.measure_costs();
  Samples samples(device.type == DeviceType::cpu);
  bool has_route = false;
  for (const std::string& job : options.jobs.empty() ? Samples::job_names() : options.jobs) {
    for (jobs::JobRequest request : samples.requests_for(job)) {
      request.given["device"] = {device.type == DeviceType::cpu ? "none" : std::to_string(device.index)};
      const RecordedJob recorded = record_job(request, "", listener);
      if (!std::exchange(has_route, true)) search.choose_route(*recorded.recording);
      search.choose_knobs(*recorded.recording);
    }
  }
  file.write(tuning_text(device, search.best()));
  file.close_and_publish();
  listener.say(fmt::format("the profile of {} is in {}\n", device.name, path.string()));
}

}  // namespace

Parameters TuneOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {option::text("device", devices, optional, "DEVICE",
                       "as for a job; default all GPUs, or else all other devices"),
          option::text("jobs", jobs, optional, "JOB...",
                       fmt::format("tune only for some of {}", fmt::join(Samples::job_names(), ", "))),
          option::file("out", out, optional, "F.json", "write the profile here, and not into the cache")};
}

void tune_devices(const TuneOptions& options, jobs::JobListener& listener) {
  for (const std::string& job : options.jobs) {
    if (std::ranges::count(Samples::job_names(), job) == 0)
      throw UsageError(
          fmt::format("jobs has '{}', but takes {}", job, fmt::join(Samples::job_names(), ", ")));
  }
  const Engine engine({.devices = options.devices.empty() ? std::vector<std::string>{"all"} : options.devices,
                       .placement = Placement::device,
                       .falls_back = false});
  if (!engine.device()) throw Error("there is no device to tune; jobs run on " + engine.description());
  if (!options.out.empty() && engine.devices().size() > 1)
    throw UsageError("--out holds one profile, so name one device with --device");
  for (const DeviceInfo& device : engine.devices()) tune_device(device, options, listener);
}

}  // namespace marey::tools
