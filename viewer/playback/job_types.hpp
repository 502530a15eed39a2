// The names of the jobs layer that the viewer uses throughout.
#pragma once

#include "jobs/layers.hpp"
#include "jobs/request.hpp"

namespace marey::viewer {

using jobs::Boxes, jobs::Cloud, jobs::MatchLines, jobs::Paths, jobs::Points, jobs::Raster, jobs::Skeleton,
    jobs::Surface;
using jobs::Content, jobs::CurveInfo, jobs::FrameResult, jobs::PixelPoint, jobs::Room;
using jobs::JobListener, jobs::JobRequest, jobs::RunOptions;

}  // namespace marey::viewer
