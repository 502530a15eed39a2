// Morphology and connected regions, on masks of one bit a pixel.
#pragma once

#include "marey/graph.hpp"
#include "marey/images.hpp"

namespace marey {

/// A binary image: one bit a pixel, 32 to a word, the leftmost lowest. Each row begins a word; spare bits are
/// zero.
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
  static void add_numbers(ConstView mask, detail::Numbers& numbers) {
    numbers.add(mask.words, word_count(mask.size));
  }
  static void draw_pattern(View mask, int seed);
};

/// Sets the pixels that are above the level.
struct PackMask {
  static constexpr auto name = "pack_mask";
  static constexpr auto agreement = Agreement::exact();

  int level = 0;

  [[nodiscard]] Plan<BitMask> plan(Size image) const;
  void on_host(HostContext& host, GreyImage::ConstView image, BitMask::View mask) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<BitMask> mask) const;
};

/// A mask as an image of 0 and 255.
struct ExpandMask {
  static constexpr auto name = "mask";
  static constexpr auto agreement = Agreement::exact();

  Size frame{};   ///< The size to enlarge it to; empty for its own.
  int level = 0;  ///< The pyramid level of `frame` that the mask has the size of.

  [[nodiscard]] Plan<GreyImage> plan(Size mask) const;
  void on_host(HostContext& host, BitMask::ConstView mask, GreyImage::View image) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<GreyImage> image) const;
};

enum class MorphologyKind { dilate, erode, close, open };

/// Morphology with a square of side `2 * radius + 1`. Pixels beyond the border have no effect.
template <MorphologyKind Kind>
struct Morphology {
  static constexpr auto name = std::array{"dilate", "erode", "close", "open"}[static_cast<int>(Kind)];
  static constexpr auto agreement = Agreement::exact();

  int radius = 1;  ///< Up to 31.

  [[nodiscard]] Plan<BitMask> plan(Size mask) const;
  void on_host(HostContext& host, BitMask::ConstView mask, BitMask::View result) const;
  void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> result) const;
};
using DilateMask = Morphology<MorphologyKind::dilate>;
using ErodeMask = Morphology<MorphologyKind::erode>;
using CloseMask = Morphology<MorphologyKind::close>;
using OpenMask = Morphology<MorphologyKind::open>;

/// Sets the pixels that have no 4-connected path of empty pixels to the border.
struct FillHoles {
  static constexpr auto name = "fill_holes";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<BitMask> plan(Size mask);
  static void on_host(HostContext& host, BitMask::ConstView mask, BitMask::View filled);
  static void on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> filled);
};

using Regions = List<Region>;

struct RegionOptions {
  int min_area_px = 0;
  int max_regions = 4096;  ///< The list overflows when there are more.
};

struct RegionValues {
  Value<BitMask> mask;     ///< Without the regions that are too small.
  Value<Regions> regions;  ///< In reading order.
};

/// The 4-connected regions of a mask.
RegionValues add_regions(Graph& graph, const Value<BitMask>& mask, const RegionOptions& options = {});

}  // namespace marey
