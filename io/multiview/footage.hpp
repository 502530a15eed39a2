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
    Recordings silhouettes;                    ///< If there are none, they are extracted from the views.
    Recordings views;                          ///< With silhouettes, only if edges are wanted.
    std::vector<BackgroundPixel> backgrounds;  ///< A set of the views' shape.
  };
  explicit Footage(Parts parts);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<Camera>& whole_rig() const { return whole_rig_; }
  [[nodiscard]] const FrameSource& source(int view) const { return *sources_[view]; }
  [[nodiscard]] bool extracts_silhouettes() const { return !backgrounds_.empty(); }

  /// In the rig's own unit.
  [[nodiscard]] const multiview::CameraSetup& setup() const { return setup_; }

  /// By how many frames each camera shows a moment later than the first does.
  [[nodiscard]] const std::vector<int>& lags() const { return lags_; }
  void add_lags(const std::vector<int>& lags);

  /// The first frame that all cameras have.
  [[nodiscard]] std::int64_t first_frame() const;

  /// Synchronises other recordings of the same cameras with these, at the present lags.
  [[nodiscard]] Sources in_step(Sources others) const;

  /// `add_inputs`, `feed` and `submit` belong together, and need the same `with_greys`. Only one feed may
  /// exist at a time. It also gives the frames that are lost to damage.
  multiview::ViewValues add_inputs(Graph& graph, bool with_greys = false) const;
  [[nodiscard]] std::unique_ptr<FrameFeed> feed(const Engine& engine, FrameRange range,
                                                bool with_greys = false) const;

  /// `further` are for inputs that were added to the graph after these.
  template <class... Further>
  static Pending submit(Pipeline& pipeline, const Frames& frames, const Further&... further) {
    if (!frames.colour.block) return pipeline.submit(frames.grey, further...);
    return frames.grey.block ? pipeline.submit(frames.colour, frames.grey, further...)
                             : pipeline.submit(frames.colour, further...);
  }

 private:
  std::vector<std::string> names_;
  std::vector<Camera> whole_rig_;
  std::vector<BackgroundPixel> backgrounds_;
  multiview::CameraSetup setup_;
  std::vector<int> lags_;
  std::shared_ptr<const Timeline> timeline_;  ///< Of the first camera, if it has times.
  Sources sources_;                           ///< Each a PairedSource: any silhouettes, then any views.
};

}  // namespace marey::io
