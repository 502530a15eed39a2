// A look ahead: some frames' silhouettes, kept small in memory so that they can be visited in any order.
#pragma once

#include "engine/studio/blobs.hpp"
#include "engine/studio/footage.hpp"

namespace marey {

struct Moment {
  std::int64_t frame;
  double time_s;
  std::vector<Blobs> blobs{};                       ///< Of each view.
  std::vector<std::vector<std::uint8_t>> packed{};  ///< Each view's runs: a value, then a length.
};

struct Stretch {
  std::vector<Moment> skipped;  ///< The frames before it, which show nobody and hold no silhouettes.
  std::vector<Moment> moments;
  std::int64_t end = 0;  ///< The frame after it.
  bool is_last = false;  ///< Nothing follows.
  const io::FrameSource* ended_early = nullptr;
  std::exception_ptr broke_off{};  ///< Why, if the input did not end as it should.
};

class LookAhead {
 public:
  /// `between_frames` may throw, to stop.
  LookAhead(const Engine& engine, const Footage& footage, std::function<void()> between_frames);

  /// Of the silhouettes that a stretch holds, which are reduced if they are large. In the rig's own unit.
  [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_; }
  [[nodiscard]] const ImageSetShape& shape() const { return shape_; }

  /// From the first frame in which two views show something, for as long as they do.
  Stretch read(io::FrameRange range, int max_frames);

  [[nodiscard]] Buffer<GreySet> silhouettes(const Moment& moment) const;

 private:
  Moment moment_of(const io::Frames& frames);

  const Engine& engine_;
  const Footage& footage_;
  std::function<void()> between_frames_;
  std::vector<Camera> cameras_;
  ImageSetShape shape_;
  Value<GreySet> extracted_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace marey
