// A tracked body as pictures: its silhouette, and the overlay of all views.
#pragma once

#include "engine/body/tracker.hpp"
#include "engine/io/frame_source.hpp"

namespace marey {

/// Pixels of the drawn body and of a silhouette, to be added up over views and frames.
struct Overlap {
  std::int64_t both = 0;
  std::int64_t either = 0;

  void add(BodyKind kind, std::span<const DrawnPart> parts, ImageView<const std::uint8_t> silhouette);
  [[nodiscard]] double intersection_over_union() const {
    return static_cast<double>(both) / static_cast<double>(std::max<std::int64_t>(either, 1));
  }
};

/// All views in a grid, with the body's outline and its skeleton: orange on its left, blue on its right.
class BodyOverlay {
 public:
  BodyOverlay(std::vector<Camera> cameras, BodyKind kind);

  [[nodiscard]] Size size() const { return size_; }

  /// `parts` are those of all views. The picture is valid until the next call.
  ImageView<const Bgr> draw(const ImageSet<Bgr>::ConstView& views, std::span<const DrawnPart> parts,
                            const JointsRow& row);

 private:
  std::vector<Camera> cameras_;
  BodyKind kind_;
  int columns_;
  Size tile_;
  Size size_;
  std::vector<Bgr> pixels_;
};

}  // namespace marey
