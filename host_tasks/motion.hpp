// The host bodies of the motion operations. Each stands in the file named like its kernel.
#pragma once

#include "cl_kernels/records/motion_settings.h"
#include "host_tasks/isa.hpp"
#include "marey/operation.hpp"

namespace marey::host {

using Grey = ImageView<const uchar>;

/// Blurs and halves `from`. If `copy` is not null, `from` is also copied there.
template <Isa>
void halve(Grey from, ImageView<uchar> to, uchar* copy);

/// `mask` may have no data.
template <Isa>
void detect_corners(HostContext& host, Grey image, Grey mask, bool harris, float quality, float min_distance,
                    ListView<Corner> corners);

template <Isa>
void corner_response(Grey image, bool harris, ImageView<float> response);

template <Isa>
void refine_corners(Grey image, ListView<const Corner> corners, ListView<Corner> refined);

/// `previous` and `current` are the first levels of two pyramids.
template <Isa>
void track_points(Grey previous, Grey current, int window, LkSettings settings, ListView<const Track> tracks,
                  Range part, ListView<Track> moved);

/// Returns the next unused id.
template <Isa>
int refill_tracks(HostContext& host, ListView<const Track> tracks, ListView<const Corner> corners,
                  float min_distance, int next_id, ListView<Track> merged);

template <Isa>
CameraMotion fit_camera_motion(HostContext& host, ListView<const Track> tracks, CameraFit fit, Grey previous,
                               Grey current, int level, int allowed_tiles, const CameraHistory& history,
                               CameraHistory& next);

template <Isa>
void pack_mask(Grey image, MaskSize size, int level, uint* mask);

template <Isa>
void morph(const uint* mask, MaskSize size, int radius, uint flip, uint* result);

template <Isa>
void fill_holes(HostContext& host, const uint* mask, MaskSize size, uint* filled);

template <Isa>
void find_regions(HostContext& host, const uint* mask, const uint* strong, MaskSize size, RegionRules rules,
                  uint* kept, ListView<Region> regions);

template <Isa>
void expand_mask(const uint* mask, MaskSize size, int level, ImageView<uchar> image);

}  // namespace marey::host
