#pragma once

#include "io/export/motion_output.hpp"

namespace marey::io {

std::unique_ptr<MotionOutput> open_csv(const Path& path, const body::Body& body,
                                       const ExportOptions& options);
std::unique_ptr<MotionOutput> open_trc(const Path& path, const body::Body& body, double frame_rate);
std::unique_ptr<MotionOutput> open_bvh(const Path& path, const body::Body& body, double frame_rate);
std::unique_ptr<MotionOutput> open_c3d(const Path& path, const body::Body& body, double frame_rate);

}  // namespace marey::io
