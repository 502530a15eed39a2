// A rig's recordings, synchronised, and the graph inputs that turn their frames into silhouettes.
#pragma once

#include "engine/multiview/camera_setup.hpp"
#include "engine/ops/silhouettes.hpp"
#include "io/frame_feed.hpp"
#include "io/paired_source.hpp"

namespace marey::io {

/// An input for each camera, with the cameras at those inputs' sizes.
struct Recordings {
  Sources sources;
  std::vector<Camera> cameras;
};

class Footage {
 public:
  struct Parts {
    std::vector<std::string> names;            ///< Of the cameras.
    std::vector<Camera> whole_rig;             ///< Including the cameras that are not in use.
    Recordings silhouettes;                    ///< If there are none, `backgrounds` may give them.
    Recordings views;                          ///< With silhouettes, only if edges or keypoints are wanted.
    std::vector<BackgroundPixel> backgrounds;  ///< A set of the views' shape.
  };
  explicit Footage(Parts parts);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<Camera>& whole_rig() const { return whole_rig_; }
  [[nodiscard]] const FrameSource& source(int view) const { return *sources_[view]; }
  [[nodiscard]] bool extracts_silhouettes() const { return !backgrounds_.empty(); }

  [[nodiscard]] bool has_silhouettes() const { return extracts_silhouettes() || is_given_silhouettes_; }
  [[nodiscard]] bool has_views() const { return !setup_.grey_cameras.empty(); }

  /// In the rig's own unit.
  [[nodiscard]] const multiview::CameraSetup& setup() const { return setup_; }

  /// By how many frames each camera shows a moment later than the first does.
  /// The frames are paired at the nearest whole number.
  [[nodiscard]] const std::vector<double>& lags() const { return lags_; }
  template <class Number>
  void add_lags(const std::vector<Number>& lags) {
    for (std::size_t i = 0; i < lags_.size(); ++i) lags_[i] += lags.at(i) - lags.front();
    apply_lags();
  }

  /// Since the first camera's first frame.
  [[nodiscard]] double time_of(std::int64_t frame) const {
    return timeline_ ? timeline_->time_of(frame) : static_cast<double>(frame) / source(0).frame_rate();
  }

  /// A camera's own number for a frame.
  [[nodiscard]] std::int64_t own_number(int view, std::int64_t frame) const {
    return pictures(view).own_number(frame);
  }

  /// For each camera, how long after a frame's moment its picture was taken.
  [[nodiscard]] std::vector<float> lateness_s(std::int64_t frame) const;

  /// A camera's view, or else its silhouettes. No feed may exist while it is read.
  [[nodiscard]] PairedSource& pictures(int view) const;
  [[nodiscard]] ImageSetShape pictures_shape() const {
    return shape_of(std::span(sources_).last(names_.size()));
  }

  /// The first frame that all cameras have.
  [[nodiscard]] std::int64_t first_frame() const;

  /// Synchronises other recordings of the same cameras with these, at the present lags.
  [[nodiscard]] Sources in_step(Sources others) const;

  /// `add_inputs`, `feed` and `submit` belong together, and need the same `with_greys`. Only one feed may
  /// exist at a time. It also gives the frames that are lost to damage.
  multiview::ViewValues add_inputs(Graph& graph, bool with_greys = false) const;
  [[nodiscard]] std::unique_ptr<FrameFeed> feed(const Engine& engine, FrameRange range,
                                                bool with_greys = false) const;

  /// The same two for a capture with keypoints, whose graph takes the frames' `grey` if silhouettes are
  /// given, and then their `colour` if it is `in_colour`.
  multiview::ViewValues add_views(Graph& graph, bool in_colour) const;
  [[nodiscard]] std::unique_ptr<FrameFeed> feed_views(const Engine& engine, FrameRange range,
                                                      bool in_colour) const;
  [[nodiscard]] std::vector<Pipeline::Input> inputs_of(const Frames& frames) const;

  /// `further` are for inputs that were added to the graph after these.
  template <class... Further>
  Pending submit(Pipeline& pipeline, const Frames& frames, const Further&... further) const {
    if (!extracts_silhouettes()) return pipeline.submit(frames.grey, further...);
    return frames.grey.block ? pipeline.submit(frames.colour, frames.grey, further...)
                             : pipeline.submit(frames.colour, further...);
  }

 private:
  void apply_lags();

  bool is_given_silhouettes_;
  std::vector<std::string> names_;
  std::vector<Camera> whole_rig_;
  std::vector<BackgroundPixel> backgrounds_;
  multiview::CameraSetup setup_;
  std::vector<double> lags_;
  std::shared_ptr<const Timeline> timeline_;  ///< Of the first camera, if it has times.
  Sources sources_;                           ///< Each a PairedSource: any silhouettes, then any views.
};

}  // namespace marey::io
