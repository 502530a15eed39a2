// Generated images with known structure.
#pragma once

#include <opencv2/core.hpp>

#include "engine/opencv_views.hpp"
#include "marey/pyramid.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// Ordinary, odd, thin and tiny.
inline const std::vector<Size> awkward_sizes{{320, 240}, {641, 479}, {1920, 16}, {16, 1920},
                                             {33, 7},    {10, 10},   {1, 1}};

/// Noise with detail at several scales, the finest blurred by `sigma`.
cv::Mat texture(Size size, int seed = 1, double sigma = 1.5);

/// Three textures, as blue, green and red.
cv::Mat colour_texture(Size size, int seed = 1, double sigma = 1.5);

/// The image moved by a homography, with its border mirrored.
cv::Mat warped(const cv::Mat& image, const cv::Matx33d& to_from);
cv::Mat shifted(const cv::Mat& image, double dx, double dy);

cv::Mat checkerboard(Size size, int square);

/// A JPEG file's bytes, with an EXIF tag that says how to turn it.
std::string with_exif_orientation(std::string jpeg, int orientation);

inline Value<GreyImage> constant_image(Graph& graph, const cv::Mat& image) {
  return graph.constant<GreyImage>("image", as_view(image).size, as_view(image));
}

/// Runs a graph that has no inputs, once.
inline Pending run_once(const Engine& engine, const Graph& graph, const std::vector<ValueId>& outputs) {
  return engine.compile(graph, outputs).submit();
}

}  // namespace marey::test
