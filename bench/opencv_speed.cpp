// The peer: the same stages at the same settings in OpenCV, from host memory to host memory.
#include "bench/opencv_speed.hpp"

#include <cstdlib>
#include <opencv2/calib3d.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "bench/bench.hpp"
#include "engine/opencv_views.hpp"
#include "marey/motion.hpp"

namespace marey::bench {
namespace {

using Points = std::vector<cv::Point2f>;

/// `Picture` is cv::Mat for the CPU, and cv::UMat for OpenCL.
template <class Picture>
class OpenCvMotion {
 public:
  void advance(const io::Frames& frames) {
    std::swap(previous_, current_);
    as_mat(frames.first().view()).copyTo(current_);
  }

  [[nodiscard]] Points corners(const CornerOptions& o = {}) const {
    Points found;
    cv::goodFeaturesToTrack(current_, found, o.most, o.quality, o.least_distance_px);
    return found;
  }

  /// Drops the points that are lost, from both lists.
  Points track(Points& from) const {
    Picture start, end, status, error;
    cv::Mat(from).reshape(2, 1).copyTo(start);
    const TrackingOptions& o = options_.camera.tracking;
    cv::calcOpticalFlowPyrLK(previous_, current_, start, end, status, error, {o.window_px, o.window_px},
                             o.levels, {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, o.iterations, 0.01});
    // Through matrices: OpenCV 4.6 overruns a vector that it downloads a column into.
    cv::Mat ends, found;
    end.copyTo(ends);
    status.copyTo(found);
    Points to(ends.begin<cv::Point2f>(), ends.end<cv::Point2f>());
    for (Points* points : {&from, &to}) {
      std::erase_if(*points,
                    [&](const cv::Point2f& point) { return found.data[&point - points->data()] == 0; });
    }
    return to;
  }

  void find_motion(const io::Frames& frames) {
    advance(frames);
    Points from = std::exchange(corners_, corners(options_.camera.detector.corners));
    if (from.empty()) return;
    const Points to = track(from);
    cv::warpPerspective(previous_, warped_,
                        cv::findHomography(from, to, cv::RANSAC, options_.camera.inlier_px), current_.size());
    cv::absdiff(current_, warped_, warped_);
    cv::threshold(warped_, warped_, 25, 255, cv::THRESH_BINARY);
    warped_.copyTo(mask_);
  }

 private:
  MotionOptions options_;
  Picture previous_, current_, warped_;
  Points corners_;
  cv::Mat mask_;
};

template <class Picture>
void time_stages(Bench& bench, const std::vector<io::Frames>& clip, const std::string& runner,
                 const std::string& detail) {
  const auto at = [&](std::int64_t step) -> const io::Frames& {
    return clip[back_and_forth(step, clip.size())];
  };
  OpenCvMotion<Picture> peer;
  peer.advance(at(0));
  const auto add = [&](const char* name, const std::function<void(std::int64_t)>& call) {
    bench.add({name, runner, time_calls_ms(call, bench.seconds), "ms", "", detail});
  };
  const Points first = peer.corners();
  add("motion 1080p", [&](std::int64_t step) { peer.find_motion(at(step + 1)); });
  Points points;
  add("4000 corners", [&](std::int64_t step) { peer.advance(at(step)), points = peer.corners(); });
  add("LK, 4000 points, one way",
      [&](std::int64_t step) { peer.advance(at(step + 1)), peer.track(points = first); });
}

}  // namespace

double time_opencv_motion_ms(const Path& clip) {
  const Engine host({.devices = {"none"}});
  const double begin_us = trace_clock_us();
  io::Sources sources;
  sources.push_back(io::open_source(clip));
  io::FrameFeed feed(host, sources, {});
  OpenCvMotion<cv::Mat> peer;
  double count = 0;
  for (; const auto frames = feed.next(); ++count) peer.find_motion(*frames);
  return (trace_clock_us() - begin_us) / 1e3 / count;
}

void opencv_speed(Bench& bench) {
  const Engine host({.devices = {"none"}});
  io::Sources sources;
  sources.push_back(io::open_source(drive_file(bench)));
  const auto clip = decode_all(host, sources);
  time_stages<cv::Mat>(bench, clip, opencv_name(), "");

  // OpenCV chooses its device through the environment; give it ours.
  const auto device = Engine(bench.engine_options()).device();
  if (!device) return;
  setenv("OPENCV_OPENCL_DEVICE",
         (device->platform + (device->type == DeviceType::cpu ? ":CPU:" : ":GPU:")).c_str(), 1);
  if (cv::ocl::useOpenCL())
    time_stages<cv::UMat>(bench, clip, "OpenCV " CV_VERSION " OpenCL", cv::ocl::Device::getDefault().name());
}

}  // namespace marey::bench
