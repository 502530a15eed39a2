// Flow as Middlebury's .flo and as KITTI's 16-bit PNG.
#pragma once

#include <vector>

#include "cl_kernels/records/flow.h"
#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::io {

/// `valid` may have no data. Where it is 0, the flow is written as unknown.
std::string flow_as_flo(ImageView<const FlowVector> flow, ImageView<const uchar> valid = {});

/// The same. Flow beyond the format's 512 pixels is unknown too.
std::string flow_as_kitti(ImageView<const FlowVector> flow, ImageView<const uchar> valid = {});

struct StoredFlow {
  Size size;
  std::vector<FlowVector> vectors;  ///< NaN where unknown.

  [[nodiscard]] ImageView<const FlowVector> view() const { return {vectors.data(), size}; }
};

/// Reads either format, chosen by the file's extension.
StoredFlow read_flow(const Path& path);

}  // namespace marey::io
