// How a user points out an object: with a box or with strokes.
#pragma once

#include <opencv2/core/mat.hpp>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::io {

/// The part of a box X,Y,W,H that lies in the image.
cv::Rect parse_box(const std::string& text, Size image);

/// The marks for `add_marked_segmentation`, from strokes in BGR: green on the object, and red or blue on the
/// background. On a black canvas, white is the object's too. On a copy of the `image`, only what differs from
/// it is a stroke. Throws if nothing marks the object.
cv::Mat marks_of_scribbles(const Path& name, const cv::Mat& scribbles, const cv::Mat& image);

}  // namespace marey::io
