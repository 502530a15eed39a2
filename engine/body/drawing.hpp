// A tracked body as pictures: its silhouette, and its lines on a view.
#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "engine/body/body.hpp"

namespace marey::body {

/// A pose's parts in each view, as the tracker's graph gives them.
std::vector<DrawnPart> drawn_parts(const Body& body, const BodyState& state, std::span<const Camera> cameras);

/// A convex polygon.
std::vector<cv::Point2f> outline_of(BodyKind kind, const DrawnPart& part);

/// `scale` is the mask's over the camera's.
cv::Mat silhouette_of(BodyKind kind, std::span<const DrawnPart> parts, cv::Size size, float scale);

/// The body's outline and its skeleton, orange on its left and blue on its right. `scale` is the picture's
/// over the camera's.
void draw_body(cv::Mat picture, float scale, BodyKind kind, std::span<const DrawnPart> parts,
               const Camera& camera, const ExportedPoints& points, const std::string& label = "");

}  // namespace marey::body
