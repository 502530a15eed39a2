#include "tools/tune/samples.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "io/frame_folder.hpp"
#include "io/image_files.hpp"
#include "io/outputs.hpp"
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

jobs::JobRequest with(jobs::JobRequest request, std::map<std::string, std::vector<std::string>> more) {
  request.given.merge(more);
  return request;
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
  const cv::Size size = frame_size();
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

std::vector<std::string> Samples::frame(int number) {
  return {fmt::format("{}/{:06}.bmp", clip().front(), number)};
}

std::vector<std::string> Samples::image(const std::string& name, const cv::Mat& pixels) {
  io::write_file(folder_ / name, io::encode_image(name, pixels));
  return {folder_ / name};
}

/// The cameras of the clip's even frames, with the wall one metre away.
std::vector<std::string> Samples::panning_rig() {
  const cv::Size size = frame_size();
  std::string text;
  for (int view = 0; view < sample_frames / 2; ++view) {
    text += fmt::format(
        "[cam_{0}]\nname = \"{1:06}\"\nsize = [{2}, {3}]\nmatrix = [[{2}, 0, {4}], [0, {2}, {5}], [0, 0, "
        "1]]\n"
        "distortions = [0.001, 0, 0, 0]\nrotation = [0, 0, 0]\ntranslation = [{6}, 0, 0]\n",
        view, 2 * view, size.width, size.height, size.width / 2, size.height / 2, -4.0 * view / size.width);
  }
  io::write_file(folder_ / "panning.toml", text);
  return {folder_ / "panning.toml"};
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
  if (job == "body") {
    const jobs::JobRequest body =
        with(on_scene("body"), {{"particles", {is_small_ ? "64" : "2000"}}, {"layers", {"3"}}});
    return {with(body, {{"search", {"crossover"}}}), with(body, {{"preset", {"paper"}}}),
            with(body, {{"tracker", {"pso"}}})};
  }
  if (job == "hull")
    return {with(on_scene("hull"),
                 {{"frames", {is_small_ ? "0:5" : "0:2"}}, {"resolution", {is_small_ ? "48" : "256"}}})};
  if (job == "flow")
    return {{"flow", {{"input", clip()}, {"check", {"true"}}}},
            {"flow", {{"input", clip()}, {"method", {"dis"}}}}};
  if (job == "register")
    return {
        {"register", {{"a", frame(0)}, {"b", frame(2)}, {"max-features", {is_small_ ? "500" : "12000"}}}}};
  if (job == "stereo")
    return {
        {"stereo", {{"left", frame(0)}, {"right", frame(2)}, {"max-disparity", {is_small_ ? "15" : "127"}}}}};
  if (job == "background") return {{"background", {{"input", clip()}, {"save-masks", {"true"}}}}};
  if (job == "filter") {
    return {{"filter", {{"input", clip()}, {"apply", {is_small_ ? "resize:320x180" : "resize:1280x720"}}}},
            {"filter", {{"input", clip()}, {"apply", {"grey", "sobel", "threshold"}}}}};
  }
  const jobs::JobRequest motion{
      "motion", {{"input", clip()}, {"max-corners", {is_small_ ? "100" : "4000"}}, {"save-masks", {"true"}}}};
  return {motion, with(motion, {{"preset", {"best"}}})};
}

std::vector<jobs::JobRequest> Samples::further_requests() {
  const cv::Size size = frame_size();
  cv::Mat deep, allowed(size, CV_8U, 255);
  texture(size, 3).convertTo(deep, CV_16U, 200);
  allowed.colRange(0, size.width / 8) = 0;
  const auto filter = [&](const std::vector<std::string>& input, const std::vector<std::string>& steps) {
    return jobs::JobRequest{
        "filter", {{"input", input}, {"apply", steps}, {"rig", panning_rig()}, {"cameras", {"000000"}}}};
  };
  const std::vector<std::string> steps{
      "undistort:formula", "undistort:table", "gaussian", "bilateral", "diffusion:2",
      "resize:0.8",        "equalise",        "grey",     "sobel",     "threshold"};
  const std::string box =
      fmt::format("{},{},{},{}", size.width / 3, size.height / 3, size.width / 5, size.height / 5);
  jobs::JobRequest without_backgrounds = with(on_scene("body"), {{"particles", {"64"}}, {"layers", {"2"}}});
  without_backgrounds.given.erase("backgrounds");
  const auto drawn = [&](const jobs::JobRequest& request) {
    return with(request, {{"overlay", {folder_ / (request.job + ".mp4")}}});
  };
  return {with(filter(frame(0), steps), {{"histogram", {folder_ / "histogram.csv"}}}),
          filter(image("deep.png", deep), steps),
          drawn({"corners", {{"input", frame(0)}}}),
          drawn({"track", {{"input", clip()}, {"max-corners", {"200"}}, {"subpixel", {"true"}}}}),
          drawn({"motion",
                 {{"input", clip()}, {"max-corners", {"200"}}, {"mask", image("allowed.png", allowed)}}}),
          drawn({"flow", {{"input", clip()}, {"method", {"lk"}}, {"preset", {"fast"}}}}),
          {"flow", {{"input", clip()}, {"preset", {"best"}}, {"frames", {"0:2"}}}},
          {"stabilise", {{"input", clip()}}},
          {"segment", {{"image", frame(0)}, {"box", {box}}}},
          {"depth",
           {{"rig", panning_rig()},
            {"views", {frame(0)[0], frame(2)[0], frame(4)[0]}},
            {"near", {"0.2"}},
            {"far", {"5"}}}},
          without_backgrounds};
}

std::vector<jobs::JobRequest> Samples::requests_for_every_kernel() {
  std::vector<jobs::JobRequest> all;
  for (const std::string& job : job_names()) std::ranges::copy(requests_for(job), std::back_inserter(all));
  std::ranges::copy(further_requests(), std::back_inserter(all));
  const std::map<std::string, std::string> endings{
      {"body", ".csv"},   {"track", ".csv"}, {"corners", ".csv"}, {"register", ".json"},
      {"stereo", ".pfm"}, {"depth", ".pfm"}, {"segment", ".png"}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto ending = endings.find(all[i].job);
    all[i].default_out(
        {folder_ / fmt::format("result-{}{}", i, ending != endings.end() ? ending->second : "")});
  }
  return all;
}

}  // namespace marey::tools
