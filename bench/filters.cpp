#include <fmt/format.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "bench/resident.hpp"
#include "engine/geometry/rig.hpp"
#include "engine/opencv_views.hpp"
#include "jobs/builtin/filter_chain.hpp"

namespace marey::bench {
namespace {

struct Case {
  std::string step;
  bool in_colour;
  double bytes, operations;  ///< For each pixel of the input, at the least.
  std::function<void(const cv::Mat& in, cv::Mat& out)> peer{};
};

constexpr Homography slight_turn{{1.02F, 0.03F, -30, -0.03F, 1.02F, 20, 1e-6F, 2e-6F, 1}};

std::vector<Case> cases_for(const Lens& lens, Size size) {
  const cv::Matx33d matrix(lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1);
  cv::Mat table, fractions;
  cv::initUndistortRectifyMap(matrix, lens.distortion, cv::noArray(), matrix, {size.width, size.height},
                              CV_16SC2, table, fractions);
  const auto sobel = [x = cv::Mat(), y = cv::Mat()](const cv::Mat& in, cv::Mat& out) mutable {
    cv::Sobel(in, x, CV_32F, 1, 0), cv::Sobel(in, y, CV_32F, 0, 1);
    cv::magnitude(x, y, x);
    x.convertTo(out, CV_8U);
  };
  const auto warp = [](const cv::Mat& in, cv::Mat& out) {
    cv::warpPerspective(in, out, cv::Matx33f(slight_turn.h), in.size());
  };
  const cv::Size smaller(size.width * 2 / 3, size.height * 2 / 3);
  using In = const cv::Mat&;
  using Out = cv::Mat&;
  return {
      {"grey", true, 4, 4, [](In in, Out out) { cv::cvtColor(in, out, cv::COLOR_BGR2GRAY); }},
      {"threshold", false, 2, 1, [](In in, Out out) { cv::threshold(in, out, 127, 255, cv::THRESH_BINARY); }},
      {fmt::format("resize:{}x{}", smaller.width, smaller.height), true, 3 + 4.0 / 3, 6,
       [=](In in, Out out) { cv::resize(in, out, smaller, 0, 0, cv::INTER_AREA); }},
      {"undistort:formula", true, 6, 40,
       [=](In in, Out out) { cv::undistort(in, out, matrix, lens.distortion); }},
      {"undistort:table", true, 14, 22,
       [=](In in, Out out) { cv::remap(in, out, table, fractions, cv::INTER_LINEAR); }},
      {"warp", true, 6, 34, warp},
      {"gaussian:1.5", true, 6, 2 * 11 * 3, [](In in, Out out) { cv::GaussianBlur(in, out, {}, 1.5); }},
      {"sobel", false, 2, 12, sobel},
      {"bilateral:3:30", true, 6, 48 * 12, [](In in, Out out) { cv::bilateralFilter(in, out, 0, 30, 3); }},
      {"diffusion:10:15", true, 6, 10 * 8 * 12},
      {"equalise", false, 3, 2, [](In in, Out out) { cv::equalizeHist(in, out); }}};
}

}  // namespace

void time_filters(Bench& bench, Size size, const std::string& label) {
  const double scale = size.width / 1920.0;
  const Lens lens{1400 * scale, 1400 * scale, 960 * scale, 540 * scale, 0, {-0.25, 0.08, 0.001, -0.001, 0},
                  false};
  const ResidentClip grey(bench, size, false, 4), colour(bench, size, true, 4);
  for (const Case& one : cases_for(lens, size)) {
    const ResidentClip& clip = one.in_colour ? colour : grey;
    const std::string name = one.step + " " + label + (one.in_colour ? " in colour" : " in grey");
    cv::Mat out;
    if (one.peer && bench.measures_host)
      bench.add({name, opencv_name(),
                 time_calls_ms([&](std::int64_t step) { one.peer(clip.at(step), out); }, bench.seconds),
                 "ms"});
    for (const EngineOptions& runner : bench.runners()) {
      const Engine engine(runner);
      Graph graph;
      // What a frame shows does not change a filter's time, so one that stays on the device will do.
      const auto add_frame = [&]<class Pixel>(ImageView<Pixel> first) -> jobs::AnyImage {
        if (engine.device()) return graph.constant<Image<Pixel>>("frame", size, first);
        return clip.add_to<Image<Pixel>>(graph, engine, size);
      };
      const jobs::AnyImage frame =
          one.in_colour ? add_frame(as_view<Bgr>(clip.at(0))) : add_frame(as_view(clip.at(0)));
      jobs::Chain chain{frame, make_camera(size, lens, {}, {})};
      if (one.step == "warp") {
        chain.image = graph.add(Warp<Bgr>{}, std::get<Value<ColourImage>>(frame),
                                graph.constant<Record<Homography>>("map", {}, slight_turn));
      } else {
        jobs::add_step(graph, chain, one.step);
      }
      Pipeline pipeline = std::visit(
          [&](const auto& image) { return ResidentClip::compile(engine, graph, image); }, chain.image);
      const Timing timing = std::visit(
          [&](const auto& image) { return clip.time(engine, pipeline, image, bench.seconds); }, frame);
      bench.add(timing_row(name, engine, timing, filter_floor(size, one.bytes, one.operations),
                           size == full_hd ? "3 floors" : "5 floors"));
    }
  }
}

void filters(Bench& bench) { time_filters(bench, full_hd, "1080p"); }

}  // namespace marey::bench
