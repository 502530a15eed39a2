// From evidence of motion to a clean mask and its regions.
#pragma once

#include "cl_kernels/records/motion.h"
#include "marey/pyramid.hpp"

namespace marey {

/// One bit a cell, 32 to a word, the leftmost lowest. Each row begins a word; spare bits are zero.
struct BitMask {
  template <class Word>
  struct Bits {
    Word* words;
    Size size;

    bool operator()(int x, int y) const {
      return (words[y * pieces(size.width, 32) + x / 32] >> x % 32 & 1) != 0;
    }
    operator Bits<const Word>() const { return {words, size}; }
  };
  using Shape = Size;
  using View = Bits<std::uint32_t>;
  using ConstView = Bits<const std::uint32_t>;

  static int word_count(Size size) { return pieces(size.width, 32) * size.height; }
  static std::size_t bytes(Size size) { return sizeof(std::uint32_t) * word_count(size); }
  static View view(std::byte* memory, Size size) { return {reinterpret_cast<std::uint32_t*>(memory), size}; }
};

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

/// Closing or opening by a square. Beyond the border, nothing grows in and nothing is worn away.
template <bool Closes>
struct Morphology {
  static constexpr auto name = Closes ? "close" : "open";
  static constexpr auto agreement = Agreement::exact();

  int radius = 1;

  [[nodiscard]] Plan<BitMask> plan(Size mask) const;
  void on_host(HostContext& host, BitMask::ConstView mask, BitMask::View result) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> result) const;
};
using CloseMask = Morphology<true>;
using OpenMask = Morphology<false>;

/// Sets the cells that have no 4-connected path of empty cells to the border.
struct FillHoles {
  static constexpr auto name = "fill_holes";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<BitMask> plan(Size mask);
  static void on_host(HostContext& host, BitMask::ConstView mask, BitMask::View filled);
  static void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> filled);
};

/// The 4-connected regions of a mask that are large enough and of which a hundredth is strong: as a mask,
/// and as a list in reading order. The mask's cells are the pixels of pyramid level `level` of `frame`.
struct FindRegions {
  static constexpr auto name = "regions";
  static constexpr auto agreement = Agreement::exact();

  Size frame;
  int level = 0;
  int min_area_px = 0;
  int most = 256;

  [[nodiscard]] Plan<BitMask, List<Region>> plan(Size mask, Size strong) const;
  void on_host(HostContext& host, BitMask::ConstView mask, BitMask::ConstView strong, BitMask::View kept,
               ListView<Region> regions) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> strong,
                 OnDevice<BitMask> kept, OnDevice<List<Region>> regions) const;
};

/// Such a mask at the size of the frame, as 0 and 255.
struct ExpandMask {
  static constexpr auto name = "mask";
  static constexpr auto agreement = Agreement::exact();

  Size frame;
  int level = 0;

  [[nodiscard]] Plan<GreyImage> plan(Size mask) const;
  void on_host(HostContext& host, BitMask::ConstView mask, GreyImage::View image) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<GreyImage> image) const;
};

}  // namespace marey
