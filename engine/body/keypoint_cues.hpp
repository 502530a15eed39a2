// From the keypoint tracks of a frame to what the body tracker reads of one person.
#pragma once

#include "engine/body/markers.hpp"
#include "engine/people/track.hpp"

namespace marey::body {

/// Where the silhouettes come from. It decides how far they are trusted against the keypoints.
enum class SilhouetteSource { none, network, footage };

/// A track with all its lengths multiplied by `factor`.
people::Track scaled(people::Track track, float factor);

/// `tracks` are everyone's, in metres. `own` is one of them, or null if the person has none in this frame.
void fill_cues(PersonCues& cues, const people::Track* own, std::span<const people::Track> tracks,
               const Markers& markers, float stature_m, SilhouetteSource silhouettes);

/// The masks of each view's crop, one below the other; black for a view without one.
void fill_masks(GreyImage::View masks, const people::Track* own);

/// The keypoints' term in the cost of a pose.
float keypoint_cost(const Body& body, const PersonCues& cues, const BodyState& state);

}  // namespace marey::body
