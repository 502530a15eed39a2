// The names of the jobs layer that the viewer uses throughout.
#pragma once

#include "jobs/layers.hpp"
#include "jobs/request.hpp"

namespace marey::viewer {

using jobs::Boxes, jobs::Cloud, jobs::MatchLines, jobs::Paths, jobs::Points, jobs::Raster, jobs::Residuals,
    jobs::Skeleton, jobs::Skeletons, jobs::StickFigures, jobs::Surface;
using jobs::Content, jobs::CurveInfo, jobs::FactTable, jobs::FrameResult, jobs::PixelPoint, jobs::Room;
using jobs::JobListener, jobs::JobRequest, jobs::RunOptions;

}  // namespace marey::viewer
