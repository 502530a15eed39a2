// SIFT's features, their matches, and the map between two images.
#pragma once

#include "jobs/definition.hpp"
#include "marey/registration.hpp"

namespace marey::jobs {

/// A list for each view. Memory gets the first.
OutputType keypoints_type(const std::vector<Value<Keypoints>>& views);

/// Keypoints with their descriptors. Files are COLMAP's, each named after the image that `name_of` gives.
OutputType features_type(const FeatureValues& features, std::function<Path(std::int64_t frame)> name_of);

/// For the viewer. The frame says which value it is, since images may differ in size.
OutputType scale_space_type(const Value<ScaleSpace>& space,
                            std::function<Value<ScaleSpace>(const Frame&)> space_of);

/// Whether enough matches agree.
bool has_map(const Frame& frame, const RegistrationValues& values);

OutputType matches_type(const RegistrationValues& values, float tolerance_px);

/// Files are JSON.
OutputType map_type(const RegistrationValues& values, MapModel model);

/// The first input as it lies on the second: an image file, and in the viewer a blend of the two.
OutputType warped_type(const RegistrationValues& values);

}  // namespace marey::jobs
