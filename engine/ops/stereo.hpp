#pragma once

#include "cl_kernels/math/stereo_costs.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/volume.hpp"

namespace marey::ops {

/// Brings the right image of a pair into line with the left one's rows, by cubic interpolation. The border
/// repeats. An offset of zero gives an exact copy.
struct AlignRows {
  static constexpr auto name = "align_rows";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreyImage> plan(Size image, NoShape /*offset*/) {
    return {image.area(), {image}};
  }
  static void on_host(HostContext& /*host*/, GreyImage::ConstView image, const RowOffset& offset,
                      GreyImage::View aligned) {
    ON_BEST_ISA(host::align_rows, image, offset, aligned);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Record<RowOffset>> offset,
                        OnDevice<GreyImage> aligned) {
    device.launch(kernel_file("align_rows.cl"), "align_rows", per_pixel(image.shape), image, image.shape,
                  offset, aligned);
  }
};

/// The best disparity for each pixel of the left image of a rectified pair.
struct MatchStereo {
  static constexpr auto name = "stereo";
  /// Exact, but for the rounding of correlations.
  static constexpr auto agreement = Agreement::statistical(0, 0.995);

  StereoCost cost;
  VolumeSearch search;

  [[nodiscard]] Plan<Picks> plan(Size left, Size right) const {
    require_same_size(name, left, right);
    search.check(name, left);
    require_range(name, "the kind of cost", cost.kind, census_cost, gradient_cost);
    require_range(name, "the window's radius", cost.radius, cost.kind == ncc_cost ? 1 : 0,
                  math::max_stereo_radius);
    require_range(name, "the gain", cost.gain, 1, 4);
    require_range(name, "the first disparity", cost.first_disparity, -max_image_side, max_image_side);
    return {left.area(), {left}};
  }

  void on_host(HostContext& host, GreyImage::ConstView left, GreyImage::ConstView right,
               Picks::View picks) const {
    const host::FillBand fill = ON_BEST_ISA(host::stereo_costs, host, left, right, cost, search.levels);
    ON_BEST_ISA(host::pick_levels, host, search.bands(left.size), fill, left, search.smoothness, picks);
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> left, OnDevice<GreyImage> right,
                 OnDevice<Picks> picks) const {
    constexpr int rows_each = 32;
    const Size size = left.shape;
    const int signature_words = cost.kind == gradient_cost ? 2 : 1;
    const bool is_small = cost.radius <= 2 && cost.kind != ncc_cost;
    const int columns = !is_small ? 1
                        : is_lean(device, "stereo_costs.cl")
                            ? 2
                            : choose_number(device, "stereo_costs.columns", {6, 4, 8});
    const Program program = kernel_file(device, "stereo_costs.cl",
                                        {{"COLUMNS", columns},
                                         {"COST", cost.kind},
                                         {"RADIUS", cost.radius},
                                         {"SIGNATURE_WORDS", signature_words}});
    const auto tones = device.scratch<math::Tone>(2);
    if (cost.kind == gradient_cost)
      device.launch(program, "measure_tones", Grid::of_groups(1, 256), left, right, size, tones);
    std::array<DeviceMemory, 2> signatures, moments;
    for (const int i : {0, 1}) {
      signatures[i] = device.scratch<uint>(signature_words * size.area());
      moments[i] = device.scratch<uint>(cost.kind == ncc_cost ? 2 * size.area() : 1);
      device.launch(program, "sign_pixels", per_pixel(size), i == 0 ? left : right, size, tones, i,
                    signatures[i], moments[i]);
    }
    search.launch(device, left, picks, [&](Band band, int words, DeviceMemory costs) {
      device.launch(
          program, "stereo_costs",
          Grid::in_any_groups({pieces(size.width, columns) * words, pieces(band.rows, rows_each)}, {128, 1})
              .costing(200.0 * (2 * cost.radius + 1 + columns) * (rows_each + 2 * cost.radius)),
          signatures[0], signatures[1], moments[0], moments[1], band, words, cost, costs);
    });
  }
};

/// Sub-pixel disparity and its confidence, which is 0 where the left-right check fails. Those
/// pixels are filled in.
struct CheckDisparity {
  static constexpr auto name = "check_disparity";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  int first_disparity = 0;

  [[nodiscard]] static Plan<Image<float>, GreyImage> plan(Size picks) {
    return {picks.area(), {picks, picks}};
  }

  void on_host(HostContext& /*host*/, Picks::ConstView picks, ImageView<float> disparity,
               GreyImage::View confidence) const {
    ON_BEST_ISA(host::check_and_fill, picks, first_disparity, disparity, confidence);
  }

  void on_device(DeviceContext& device, OnDevice<Picks> picks, OnDevice<Image<float>> disparity,
                 OnDevice<GreyImage> confidence) const {
    device.launch(
        kernel_file("disparity.cl"), "check_and_fill",
        Grid::of_groups(picks.shape.height, 256).costing((4 + 0.001 * picks.shape.width) * picks.shape.width),
        picks, picks.shape.width, first_disparity, device.scratch<int>(picks.shape.area()), disparity,
        confidence);
  }
};

/// The best disparity for each whole block of 8x8 pixels of the left image, by the signs of its gradients. It
/// takes the disparity of a shrunken copy of the pair, and searches the whole range only where that does not
/// fit. So it cheaply finds what is too small to show in the copy.
struct MatchBlocks {
  static constexpr auto name = "match_blocks";
  static constexpr auto agreement = Agreement::exact();

  int min_disparity = 0;
  int max_disparity = 0;

  [[nodiscard]] Plan<Image<BlockMatch>> plan(Size left, Size right, Size coarse) const {
    require_same_size(name, left, right);
    require_sides(name, left, block_side);
    require_range(name, "the coarse width", coarse.width, 1, left.width);
    require_range(name, "the coarse height", coarse.height, 1, left.height);
    require_range(name, "the least disparity", min_disparity, -max_image_side, max_disparity);
    const Size blocks{left.width / block_side, left.height / block_side};
    return {blocks.area(), {blocks}};
  }

  void on_host(HostContext& host, GreyImage::ConstView left, GreyImage::ConstView right,
               ImageView<const float> coarse, ImageView<BlockMatch> matches) const {
    ON_BEST_ISA(host::match_blocks, host, left, right, coarse, search(left.size, coarse.size), matches);
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> left, OnDevice<GreyImage> right,
                 OnDevice<Image<float>> coarse, OnDevice<Image<BlockMatch>> matches) const {
    const Program program = kernel_file("match_blocks.cl");
    const Size strips{left.shape.width, matches.shape.height};
    std::array<DeviceMemory, 2> signs;
    for (const int i : {0, 1}) {
      signs[i] = device.scratch<std::uint16_t>(strips.area() + 1);
      device.launch(program, "sign_strips", per_pixel(strips), i == 0 ? left : right, left.shape, signs[i]);
    }
    device.launch(program, "match_blocks", Grid::in_any_groups(matches.shape, {32, 2}).costing(200e3), left,
                  signs[0], signs[1], coarse, search(left.shape, coarse.shape), matches);
  }

 private:
  [[nodiscard]] BlockSearch search(Size image, Size coarse) const {
    return {image.width, image.height, coarse.width, coarse.height, min_disparity, max_disparity};
  }
};

/// A median that pulls the disparity's edges to the image's.
struct MedianDisparity {
  static constexpr auto name = "median_disparity";
  static constexpr auto agreement = Agreement::statistical(1e-3, 0.999);

  int spacing_px = 3;  ///< Of its 3x3 pixels.

  [[nodiscard]] Plan<Image<float>> plan(Size disparity, Size image) const {
    require_range(name, "the spacing", spacing_px, 1, 16);
    require_same_size(name, disparity, image);
    return {image.area(), {image}};
  }

  void on_host(HostContext& /*host*/, ImageView<const float> from, GreyImage::ConstView image,
               ImageView<float> to) const {
    ON_BEST_ISA(host::median_disparity, from, image, spacing_px, to);
  }

  void on_device(DeviceContext& device, OnDevice<Image<float>> from, OnDevice<GreyImage> image,
                 OnDevice<Image<float>> to) const {
    device.launch(kernel_file("disparity.cl"), "median_disparity", per_pixel(from.shape), from, image,
                  from.shape, spacing_px, to);
  }
};

}  // namespace marey::ops
