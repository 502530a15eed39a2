// The host bodies of SIFT and of registration. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/features.h"
#include "cl_kernels/records/motion_settings.h"
#include "host_tasks/isa.hpp"
#include "marey/features.hpp"

namespace marey {

/// The first blur makes the first level from the image. Each of the others makes a level from the one before.
using OctaveBlurs = std::array<Blur, octave_levels>;

/// The blur radii that are supported. The device builds a program for each.
inline constexpr std::array blur_radii{5, 7, 9, 11};

namespace host {

using ScaleLevels = ScaleSpaceView<const float>;

template <Isa>
void build_scale_space(ImageView<const uchar> image, const OctaveBlurs& blurs, ScaleSpaceView<float> space);

template <Isa>
void find_keypoints(ScaleLevels space, KeypointRule rule, ListView<Keypoint> keypoints);

template <Isa>
void orient_keypoints(HostContext& host, ScaleLevels space, ListView<const Keypoint> keypoints,
                      ListView<Keypoint> oriented);

template <Isa>
void describe_keypoints(HostContext& host, ScaleLevels space, ListView<const Keypoint> keypoints,
                        bool is_rooted, ListView<Descriptor> descriptors);

template <Isa>
void match_descriptors(HostContext& host, ListView<const Descriptor> a, ListView<const Descriptor> b,
                       float ratio2, ListView<Match> matches);

template <Isa>
void vote_on_maps(ListView<const Match> matches, ListView<const Keypoint> from, ListView<const Keypoint> to,
                  CameraFit fit, std::span<int> votes);

template <Isa>
void measure_shifts(ImageView<const uchar> first, ImageView<const uchar> second, const Homography& map,
                    ImageView<TileShift> shifts);

}  // namespace host
}  // namespace marey
