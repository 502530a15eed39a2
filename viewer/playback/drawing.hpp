// What a user draws over the picture for one parameter: a region mask, scribbles, points or a box.
#pragma once

#include <opencv2/core/mat.hpp>

#include "viewer/playback/setup.hpp"

namespace marey::viewer {

/// In the picture's pixels.
struct Stroke {
  std::vector<PixelPoint> points;
  float radius_px = 0;  ///< With 0, it is the rectangle from its first point to its last.

  /// The pixels whose centres that rectangle holds.
  [[nodiscard]] cv::Rect rectangle(Size picture) const;
};

class Drawing {
 public:
  enum class Ink { add, background, erase };

  Drawing(const Parameter& row, Size picture) : row_(&row), size_(picture) {}

  /// Takes what the parameter has now. Throws if its file cannot be read, or does not fit the picture.
  void read(const Raster::Plane& picture);

  /// On a mask, `add` includes and `erase` excludes. A stroke takes away the points within its radius of its
  /// end, or else adds one there. A box is replaced.
  void draw(const Stroke& stroke, Ink ink);
  void clear();
  [[nodiscard]] bool is_blank() const { return mask.empty() && points.empty() && box.empty(); }

  /// Scribbles say nothing until one of them marks the object.
  [[nodiscard]] bool lacks_object() const;

  /// Gives it to its parameter, as words or as a draft.
  void apply_to(Setup& setup) const;

  [[nodiscard]] const Parameter& row() const { return *row_; }

  // Copies share these images, which are never changed. They are empty if nothing is drawn.
  cv::Mat mask;        ///< Of the region, or of the strokes on the object.
  cv::Mat background;  ///< Of the strokes there.
  std::vector<PixelPoint> points;
  cv::Rect box;

 private:
  const Parameter* row_;
  Size size_;
};

}  // namespace marey::viewer
