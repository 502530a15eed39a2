// The first pass over a clip: where the subject appears, which way they face, and their shape.
#pragma once

#include "engine/body/pose_finder.hpp"
#include "engine/io/frame_feed.hpp"

namespace marey {

struct StartOptions {
  std::optional<float> metres_per_unit;  ///< Of the rig; inferred if not given.
  std::optional<Point3> up;
  int shape_frames = 240;  ///< How many frames the shape is fitted to.
  Search search = Search::limbs;
  std::uint32_t seed = 0;
  std::function<void()> between_frames = [] {};  ///< May throw, to stop.
};

struct Start {
  Studio studio;  ///< In metres, and with its up direction.
  float metres_per_unit = 1;
  std::int64_t frame = 0;  ///< The first with the subject in it.
  BodyState state{};
};

/// The silhouettes hold something, but nothing that one person seen through these cameras explains.
class ViewsDisagree : public Error {
 public:
  explicit ViewsDisagree(std::vector<int> suspects)
      : Error("the views do not fit their cameras"), views(std::move(suspects)) {}
  std::vector<int> views;
};

/// `studio` is in the rig's own unit. Returns nothing if no frame has foreground in two views.
std::optional<Start> find_start(const Engine& engine, const Sources& sources, FrameRange range,
                                const Studio& studio, const Body& body, const StartOptions& options);

}  // namespace marey
