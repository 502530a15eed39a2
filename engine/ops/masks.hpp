// From evidence of motion to a clean mask and its regions.
#pragma once

#include "cl_kernels/records/motion.h"
#include "marey/masks.hpp"
#include "marey/pyramid.hpp"

namespace marey::ops {

/// Gives the cells with weak evidence and those with strong evidence. The threshold rises above
/// `min_grey` with the frame's mean evidence, and strong is three times that.
struct ThresholdEvidence {
  static constexpr auto name = "threshold";
  static constexpr auto agreement = Agreement::exact();

  float min_grey = 4;

  [[nodiscard]] Plan<BitMask, BitMask> plan(Size evidence) const;
  void on_host(HostContext& host, GreyImage::ConstView evidence, BitMask::View weak,
               BitMask::View strong) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> evidence, OnDevice<BitMask> weak,
                 OnDevice<BitMask> strong) const;
};

/// The 4-connected regions of a mask that are large enough and of which a hundredth is strong: as a mask,
/// and as a list in reading order. The mask's cells are the pixels of pyramid level `level` of `frame`.
struct FindRegions {
  static constexpr auto name = "regions";
  static constexpr auto agreement = Agreement::exact();

  Size frame;
  int level = 0;
  int min_area_px = 0;
  int max_regions = 256;

  [[nodiscard]] Plan<BitMask, List<Region>> plan(Size mask, Size strong) const;
  void on_host(HostContext& host, BitMask::ConstView mask, BitMask::ConstView strong, BitMask::View kept,
               ListView<Region> regions) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> strong,
                 OnDevice<BitMask> kept, OnDevice<List<Region>> regions) const;
};

}  // namespace marey::ops
