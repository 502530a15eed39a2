// At 4K and 8K, launches no longer count, so these times show the work that a user's smaller GPU is bound by.
// Each job starts and ends where its row at 1080p does.
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "bench/resident.hpp"
#include "engine/opencv_views.hpp"
#include "marey/marey.hpp"

namespace marey::bench {
namespace {

class LargeFrames {
 public:
  LargeFrames(Bench& bench, Size size, std::string label)
      : bench_(bench),
        engine_(bench.engine_options()),
        size_(size),
        label_(std::move(label)),
        grey_(bench, size, false, clip_frames),
        colour_(bench, size, true, clip_frames) {}

  void time_motion() {
    constexpr int corners = CornerOptions{}.most,
                  camera_corners = CameraMotionOptions{}.detector.corners.most;
    from_host<std::uint8_t>("corners", corners_floor(size_, corners), [](Graph& graph, const auto& frame) {
      return Outputs{add_corners(graph, frame, {})};
    });
    Floor tracks = tracking_floor(size_, corners, 2);
    tracks.operations += corners_floor(size_, corners).operations;
    from_host<std::uint8_t>("track", tracks, [](Graph& graph, const auto& frame) {
      const auto pyramid = graph.add(BuildPyramid{}, frame);
      return Outputs{add_tracks(graph, pyramid, add_corners(graph, frame, {}), corners, {}, 5).alive};
    });

    Floor floor = motion_floor(size_, camera_corners);
    from_host<std::uint8_t>("motion fast", floor, [](Graph& graph, const auto& frame) {
      const MotionValues motion = add_motion(graph, frame, {});
      return Outputs{motion.camera, motion.objects, motion.mask};
    });
    floor.upload_bytes *= 3;
    from_host<Bgr>("motion best", floor, [](Graph& graph, const auto& frame) {
      const MotionValues motion = add_colour_motion(graph, frame, {MotionPreset::best});
      return Outputs{motion.camera, motion.objects, motion.mask};
    });
    on_device<Bgr>("background", background_floor(size_),
                   [](Graph& graph, const auto& frame) { return add_background(graph, frame, {}).mask; });
  }

  void time_flow() {
    for (const auto& [name, preset] : {std::pair{"flow fast", FlowPreset::fast},
                                       {"flow balanced", FlowPreset::balanced},
                                       {"flow best", FlowPreset::best}}) {
      const FlowOptions options{.preset = preset};
      on_device<std::uint8_t>(name, flow_floor(size_, preset), [&](Graph& graph, const auto& frame) {
        const auto now = graph.add(BuildPyramid{flow_levels(size_)}, frame);
        return add_flow(graph, graph.previous(now), now, options).flow;
      });
    }
  }

  void time_still_images() {
    constexpr int features = SiftOptions{}.most;
    const bool is_doubled = size_.width < 5000;
    from_host<std::uint8_t>(
        "features", sift_floor(is_doubled ? size_ : Size{size_.width / 2, size_.height / 2}, features),
        [](Graph& graph, const auto& frame) {
          const FeatureValues found = add_features(graph, frame, {});
          return Outputs{found.keypoints, found.descriptors};
        });
    const Region box{size_.width / 20, size_.height / 20, size_.width * 9 / 10, size_.height * 9 / 10};
    from_host<Bgr>("segment", segment_floor(size_), [&](Graph& graph, const auto& frame) {
      return Outputs{add_segmentation(graph, frame, {.box = box})};
    });
    const Homography turn{{1.02F, 0.03F, -30, -0.03F, 1.02F, 20, 1e-6F, 2e-6F, 1}};
    Floor steady = filter_floor(size_, 6, 34);
    steady.upload_bytes = steady.download_bytes = 3.0 * static_cast<double>(size_.area());
    from_host<Bgr>("stabilise", steady, [&](Graph& graph, const auto& frame) {
      return Outputs{graph.add(Warp<Bgr>{}, frame, graph.constant<Record<Homography>>("view", {}, turn))};
    });
  }

  void time_stereo() {
    cv::Mat sheared;
    cv::warpAffine(grey_.at(0), sheared, cv::Matx23d(1, -108.0 / size_.height, -10, 0, 1, 0),
                   grey_.at(0).size());
    const auto left = pinned<std::uint8_t>(grey_.at(0)), right = pinned<std::uint8_t>(sheared);
    for (const auto& [name, preset] :
         {std::pair{"stereo fast", StereoPreset::fast}, {"stereo best", StereoPreset::best}}) {
      Graph graph;
      const auto first = graph.input<GreyImage>("left", size_),
                 second = graph.input<GreyImage>("right", size_);
      Pipeline pipeline =
          engine_.compile(graph, {add_stereo(graph, first, second, {.preset = preset}).disparity});
      add(name,
          time_pipeline(
              pipeline, [&](std::int64_t /*step*/) { return pipeline.submit(left, right); }, bench_.seconds),
          stereo_floor(size_, 128, 4));
    }
  }

 private:
  using Outputs = std::vector<ValueId>;
  static constexpr int clip_frames = 4;

  template <class Pixel>
  [[nodiscard]] const ResidentClip& clip() const {
    return std::is_same_v<Pixel, Bgr> ? colour_ : grey_;
  }

  template <class Pixel>
  [[nodiscard]] Buffer<Image<Pixel>> pinned(const cv::Mat& pixels) const {
    auto buffer = engine_.allocate<Image<Pixel>>(size_);
    Image<Pixel>::copy(as_view<Pixel>(pixels), buffer.view());
    return buffer;
  }

  void add(const std::string& job, Timing timing, const Floor& floor) {
    bench_.add(timing_row(job + " " + label_, engine_, timing, floor, "5 floors"));
  }

  template <class Pixel, class Build>
  void from_host(const std::string& job, const Floor& floor, const Build& build) {
    std::vector<Buffer<Image<Pixel>>> frames(clip_frames);
    for (int i = 0; i < clip_frames; ++i) frames[i] = pinned<Pixel>(clip<Pixel>().at(i));
    Graph graph;
    const Outputs outputs = build(graph, graph.input<Image<Pixel>>("frame", size_));
    Pipeline pipeline = engine_.compile(graph, outputs);
    const auto submit = [&](std::int64_t step) {
      return pipeline.submit(frames[back_and_forth(step, clip_frames)]);
    };
    add(job, time_pipeline(pipeline, submit, bench_.seconds), floor);
  }

  template <class Pixel, class Build>
  void on_device(const std::string& job, const Floor& floor, const Build& build) {
    Graph graph;
    const auto frame = clip<Pixel>().template add_to<Image<Pixel>>(graph, engine_, size_);
    Pipeline pipeline = ResidentClip::compile(engine_, graph, build(graph, frame));
    add(job, clip<Pixel>().time(engine_, pipeline, frame, bench_.seconds), floor);
  }

  Bench& bench_;
  Engine engine_;
  Size size_;
  std::string label_;
  ResidentClip grey_, colour_;
};

void time_large_frames(Bench& bench, Size size, const std::string& label) {
  if (!Engine(bench.engine_options()).device()) return fmt::print("{} is timed only on a device\n", label);
  // The trials of `auto` would disturb these short timings.
  const Placement usual = std::exchange(bench.placement, Placement::device);
  LargeFrames frames(bench, size, label);
  frames.time_motion();
  frames.time_flow();
  frames.time_still_images();
  frames.time_stereo();
  time_filters(bench, size, label);
  bench.placement = usual;
}

}  // namespace

void speed_at_4k(Bench& bench) { time_large_frames(bench, {3840, 2160}, "4K"); }
void speed_at_8k(Bench& bench) { time_large_frames(bench, {7680, 4320}, "8K"); }

}  // namespace marey::bench
