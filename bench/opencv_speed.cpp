// The peer: the same stages at the same settings in OpenCV, from host memory to host memory.
#include <cstdlib>
#include <opencv2/calib3d.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "bench/bench.hpp"
#include "engine/io/opencv_views.hpp"
#include "engine/motion/motion.hpp"

namespace marey::bench {
namespace {

using Points = std::vector<cv::Point2f>;

/// `Picture` is cv::Mat for the CPU, and cv::UMat for OpenCL.
template <class Picture>
class OpenCvMotion {
 public:
  explicit OpenCvMotion(const std::vector<Frames>& clip) : clip_(clip) { advance(0); }

  void advance(std::int64_t step) {
    std::swap(previous_, current_);
    as_mat(clip_[back_and_forth(step, clip_.size())].first().view()).copyTo(current_);
  }

  [[nodiscard]] Points corners() const {
    Points found;
    const CornerOptions& o = options_.detector.corners;
    cv::goodFeaturesToTrack(current_, found, o.most, o.quality, o.least_distance_px);
    return found;
  }

  /// Drops the points that are lost, from both lists.
  Points track(Points& from) const {
    Picture start, end, status, error;
    cv::Mat(from).reshape(2, 1).copyTo(start);
    const TrackingOptions& o = options_.tracking;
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

  void find_motion(std::int64_t step) {
    advance(step + 1);
    Points from = std::exchange(corners_, corners());
    if (from.empty()) return;
    const Points to = track(from);
    cv::warpPerspective(previous_, warped_, cv::findHomography(from, to, cv::RANSAC, options_.inlier_px),
                        current_.size());
    cv::absdiff(current_, warped_, warped_);
    cv::threshold(warped_, warped_, 25, 255, cv::THRESH_BINARY);
    warped_.copyTo(mask_);
  }

 private:
  const std::vector<Frames>& clip_;
  MotionOptions options_;
  Picture previous_, current_, warped_;
  Points corners_;
  cv::Mat mask_;
};

template <class Picture>
void time_stages(Bench& bench, const std::vector<Frames>& clip, const std::string& runner,
                 const std::string& detail) {
  OpenCvMotion<Picture> peer(clip);
  const auto add = [&](const char* name, const std::function<void(std::int64_t)>& call) {
    bench.add({name, runner, time_calls_ms(call, bench.seconds), "ms", "", detail});
  };
  const Points first = peer.corners();
  add("motion 1080p", [&](std::int64_t step) { peer.find_motion(step); });
  Points points;
  add("4000 corners", [&](std::int64_t step) { peer.advance(step), points = peer.corners(); });
  add("LK, 4000 points, one way",
      [&](std::int64_t step) { peer.advance(step + 1), peer.track(points = first); });
}

}  // namespace

void opencv_speed(Bench& bench) {
  const Engine host({.devices = {"none"}});
  Sources sources;
  sources.push_back(open_source(bench.data / "video/fullhd/drive_1080p.264"));
  const auto clip = decode_all(host, sources);
  time_stages<cv::Mat>(bench, clip, "OpenCV " CV_VERSION " CPU",
                       std::to_string(cv::getNumThreads()) + " threads");

  // OpenCV chooses its device through the environment; give it ours.
  const auto device = Engine(bench.engine_options()).device();
  if (!device) return;
  setenv("OPENCV_OPENCL_DEVICE",
         (device->platform + (device->type == DeviceType::cpu ? ":CPU:" : ":GPU:")).c_str(), 1);
  if (cv::ocl::useOpenCL())
    time_stages<cv::UMat>(bench, clip, "OpenCV " CV_VERSION " OpenCL", cv::ocl::Device::getDefault().name());
}

}  // namespace marey::bench
