#include "tools/tune/samples.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "io/frame_folder.hpp"
#include "io/image_files.hpp"
#include "io/scene_files.hpp"

namespace marey::tools {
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

}  // namespace marey::tools
