// A rig's recordings, in step with each other, and the way from their frames to silhouettes.
#pragma once

#include "engine/ops/silhouettes.hpp"
#include "engine/studio/studio.hpp"
#include "io/frame_feed.hpp"
#include "io/paired_source.hpp"

namespace marey {

/// An input for each camera, with the cameras at those inputs' sizes.
struct Recordings {
  io::Sources sources;
  std::vector<Camera> cameras;
};

class Footage {
 public:
  struct Parts {
    std::vector<std::string> names;            ///< Of the cameras.
    std::vector<Camera> whole_rig;             ///< With those that are not in use.
    Recordings silhouettes;                    ///< If there are none, they are extracted from the views.
    Recordings views;                          ///< With silhouettes, only if edges are wanted.
    std::vector<BackgroundPixel> backgrounds;  ///< A set of the views' shape.
  };
  explicit Footage(Parts parts);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<Camera>& whole_rig() const { return whole_rig_; }
  [[nodiscard]] const io::FrameSource& source(int view) const { return *sources_[view]; }
  [[nodiscard]] bool extracts_silhouettes() const { return !backgrounds_.empty(); }

  /// In the rig's own unit.
  [[nodiscard]] const Studio& studio() const { return studio_; }

  /// By how many frames each camera shows a moment later than the first does.
  [[nodiscard]] const std::vector<int>& lags() const { return lags_; }
  void add_lags(const std::vector<int>& lags);

  /// The first frame that all cameras have.
  [[nodiscard]] std::int64_t first_frame() const;

  /// Puts other recordings of the same cameras in step with these, at the present lags.
  [[nodiscard]] io::Sources in_step(io::Sources others) const;

  /// These three go together, with one `with_greys`. One feed at a time may exist. It gives lost
  /// frames too.
  ViewValues add_inputs(Graph& graph, bool with_greys = false) const;
  [[nodiscard]] std::unique_ptr<io::FrameFeed> feed(const Engine& engine, io::FrameRange range,
                                                    bool with_greys = false) const;

  /// `further` are for inputs that were added to the graph after these.
  template <class... Further>
  static Pending submit(Pipeline& pipeline, const io::Frames& frames, const Further&... further) {
    if (!frames.colour.block) return pipeline.submit(frames.grey, further...);
    return frames.grey.block ? pipeline.submit(frames.colour, frames.grey, further...)
                             : pipeline.submit(frames.colour, further...);
  }

 private:
  std::vector<std::string> names_;
  std::vector<Camera> whole_rig_;
  std::vector<BackgroundPixel> backgrounds_;
  Studio studio_;
  std::vector<int> lags_;
  std::shared_ptr<const io::Timeline> timeline_;  ///< Of the first camera, if it has times.
  io::Sources sources_;                           ///< Each a PairedSource: any silhouettes, then any views.
};

}  // namespace marey
