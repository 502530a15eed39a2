#pragma once

#include "engine/keypoints/blazepose.hpp"
#include "engine/people/track.hpp"
#include "io/keypoints/keypoint_files.hpp"
#include "io/multiview/footage.hpp"

namespace marey::capture {

/// Where a capture's keypoints come from.
struct KeypointSource {
  std::vector<std::unique_ptr<io::KeypointFiles>> files;  ///< For each camera, or else none.
  std::shared_ptr<const keypoints::BlazePose> networks;   ///< Without files, or to make masks beside them.
  bool has_pictures = true;                               ///< False if the footage's views are blank.

  /// What the files have of a view in a frame of the footage. `picture` gives the people's colours.
  [[nodiscard]] std::vector<people::Sighting> read(const io::Footage& footage, int view, std::int64_t frame,
                                                   ColourImage::ConstView picture = {}) const {
    std::vector<people::Sighting> sightings;
    for (const keypoints::Pose2D& pose : files[view]->read(footage.own_number(view, frame)))
      sightings.push_back({view, pose, {picture, pose}});
    return sightings;
  }
};

}  // namespace marey::capture
