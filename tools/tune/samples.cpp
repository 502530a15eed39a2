#include "tools/tune/samples.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "io/image_files.hpp"
#include "io/scene_files.hpp"

namespace marey {
namespace {

constexpr int sample_frames = 6;

cv::Mat texture(cv::Size size, int seed) {
  cv::Mat coarse(size / 6, CV_8UC3), fine;
  cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, 0, 256);
  cv::resize(coarse, fine, size, 0, 0, cv::INTER_CUBIC);
  return fine;
}

}  // namespace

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
  frames.close();
  frames.publish();
  return {path};
}

JobRequest Samples::on_scene(JobRequest::Make make) {
  if (!scene_) {
    const io::SceneFiles files =
        io::write_scene(folder_ / "scene", demo::Stage(is_small_ ? 3 : 8, {640, 480}), sample_frames);
    scene_ = {make, {{"rig", {files.rig}}, {"views", files.views}, {"backgrounds", files.backgrounds}}};
  }
  return {make, scene_->given};
}

std::vector<JobRequest> Samples::requests_for(const std::string& job) {
  const auto with = [](JobRequest request, std::map<std::string, std::vector<std::string>> more) {
    request.given.merge(more);
    return request;
  };
  if (job == "body") {
    const JobRequest body =
        with(on_scene(make_body_job), {{"particles", {is_small_ ? "64" : "2000"}}, {"layers", {"3"}}});
    return {with(body, {{"search", {"crossover"}}}), with(body, {{"preset", {"paper"}}}),
            with(body, {{"tracker", {"pso"}}})};
  }
  if (job == "hull")
    return {with(on_scene(make_hull_job), {{"frames", {"0:2"}}, {"resolution", {is_small_ ? "48" : "256"}}})};
  if (job == "flow") return {{make_flow_job, {{"input", clip()}, {"check", {"true"}}}}};
  const auto frame = [&](int number) { return fmt::format("{}/{:06}.bmp", clip().front(), number); };
  if (job == "register")
    return {{make_register_job,
             {{"a", {frame(0)}}, {"b", {frame(2)}}, {"max-features", {is_small_ ? "500" : "12000"}}}}};
  if (job == "stereo")
    return {{make_stereo_job,
             {{"left", {frame(0)}}, {"right", {frame(2)}}, {"max-disparity", {is_small_ ? "15" : "127"}}}}};
  if (job == "background") return {{make_background_job, {{"input", clip()}, {"save-masks", {"true"}}}}};
  if (job == "filter") {
    return {
        {make_filter_job, {{"input", clip()}, {"apply", {is_small_ ? "resize:320x180" : "resize:1280x720"}}}},
        {make_filter_job, {{"input", clip()}, {"apply", {"grey", "sobel", "threshold"}}}}};
  }
  const JobRequest motion{
      make_motion_job,
      {{"input", clip()}, {"max-corners", {is_small_ ? "100" : "4000"}}, {"save-masks", {"true"}}}};
  return {motion, with(motion, {{"preset", {"best"}}})};
}

}  // namespace marey
