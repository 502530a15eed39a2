// Silhouettes that are kept small in memory, so that many frames can be visited in any order.
#pragma once

#include "engine/multiview/blobs.hpp"
#include "engine/multiview/camera_setup.hpp"
#include "marey/engine.hpp"

namespace marey::multiview {

/// Pairs of a value and a length.
std::vector<std::uint8_t> encode_runs(std::span<const std::uint8_t> pixels);

/// Into pixels that are 0 already.
void decode_runs(std::span<const std::uint8_t> runs, std::uint8_t* pixels);

struct StoredFrame {
  std::int64_t frame;
  double time_s;
  std::vector<Blobs> blobs{};                       ///< Of each view.
  std::vector<std::vector<std::uint8_t>> packed{};  ///< Each view's runs.

  /// Two views have foreground, or the only one has.
  [[nodiscard]] bool shows_something() const;
};

/// Shrinks large silhouettes, finds their blobs, and run-length encodes them.
class FramePacker {
 public:
  FramePacker(Engine engine, const std::vector<Camera>& cameras);

  /// Of the shrunk silhouettes.
  [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_; }
  [[nodiscard]] const ImageSetShape& shape() const { return shape_; }

  /// Takes a silhouette for each camera.
  [[nodiscard]] StoredFrame pack(std::int64_t frame, double time_s,
                                 std::span<const ImageView<const std::uint8_t>> silhouettes) const;
  [[nodiscard]] Buffer<GreySet> unpack(const StoredFrame& frame) const;

 private:
  Engine engine_;
  std::vector<Camera> cameras_;
  ImageSetShape shape_;
};

}  // namespace marey::multiview
