// From evidence of motion to a clean mask and its regions.
#pragma once

#include "cl_kernels/records/motion.h"
#include "marey/masks.hpp"
#include "marey/pyramid.hpp"

namespace marey::ops {

/// The cells that are in both masks, or in either.
struct CombineMasks {
  static constexpr auto name = "combine_masks";
  static constexpr auto agreement = Agreement::exact();

  enum Rule { both, either } rule = both;

  [[nodiscard]] static Plan<BitMask> plan(Size a, Size b);
  void on_host(HostContext& host, BitMask::ConstView a, BitMask::ConstView b, BitMask::View result) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> a, OnDevice<BitMask> b,
                 OnDevice<BitMask> result) const;
};

/// The 4-connected regions of a mask that are large enough and have strong cells: as a mask,
/// and as a list in reading order. The mask's cells are the pixels of pyramid level `level` of `frame`.
struct FindRegions {
  static constexpr auto name = "regions";
  static constexpr auto agreement = Agreement::exact();

  Size frame;
  int level = 0;
  int min_area_px = 0;
  int max_regions = 256;       ///< With 0, only the mask is made.
  int cells_per_strong = 100;  ///< 0 asks for one strong cell in all.

  [[nodiscard]] Plan<BitMask, List<Region>> plan(Size mask, Size strong) const;
  void on_host(HostContext& host, BitMask::ConstView mask, BitMask::ConstView strong, BitMask::View kept,
               ListView<Region> regions) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> strong,
                 OnDevice<BitMask> kept, OnDevice<List<Region>> regions) const;
};

}  // namespace marey::ops
