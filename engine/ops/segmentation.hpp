// The steps of a segmentation into object and background. A share is how far a pixel is the object's, from 0
// to 255.
#pragma once

#include "cl_kernels/math/min_cut.h"
#include "cl_kernels/math/object_prior.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/segmentation.hpp"
#include "marey/images.hpp"

namespace marey::ops {

/// Three planes below each other: each pixel's gain, and the costs of cutting it from its right and its lower
/// neighbour. Those are 0 at the border.
using CutGraph = Image<float>;

/// Adds an image's colours, labelled by shares, to an earlier model.
template <BytePixel Pixel>
struct LearnColours {
  static constexpr auto name = "learn_colours";
  static constexpr auto agreement = Agreement::bounded(0.02);

  ColourLearning learning{128, 0, 3};

  [[nodiscard]] Plan<Record<ColourModel>> plan(Size image, Size shares, NoShape /*earlier*/) const {
    require_same_size(name, image, shares);
    require_range(name, "the samples to a side", learning.side, 1, 128);
    return {std::int64_t{learning.side} * learning.side, {}};
  }

  void on_host(HostContext& /*host*/, ImageView<const Pixel> image, GreyImage::ConstView shares,
               const ColourModel& earlier, ColourModel& model) const {
    ON_BEST_ISA(host::learn_colours, reinterpret_cast<const uchar*>(image.data), sizeof(Pixel), shares,
                learning, earlier, model);
  }

  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<GreyImage> shares,
                 OnDevice<Record<ColourModel>> earlier, OnDevice<Record<ColourModel>> model) const {
    device.launch(kernel_file("colour_model.cl", {{"CHANNELS", sizeof(Pixel)}}), "learn_colours",
                  Grid::of_groups(1, 256), image, shares, image.shape, learning, earlier, model);
  }
};

/// Adds the colour model's terms to each pixel's prior gain, and makes cuts cheap along the image's edges.
template <BytePixel Pixel>
struct BuildCutGraph {
  static constexpr auto name = "cut_graph";
  static constexpr auto agreement = Agreement::bounded(0.01);

  CutEnergy energy{};

  [[nodiscard]] Plan<CutGraph> plan(Size image, Size prior, NoShape /*model*/) const {
    require_same_size(name, image, prior);
    require_range(name, "the step of an edge", energy.edge_grey, 0.01, 1e6);
    return {image.area(), {{image.width, 3 * image.height}}};
  }

  void on_host(HostContext& /*host*/, ImageView<const Pixel> image, ImageView<const float> prior,
               const ColourModel& model, CutGraph::View terms) const {
    ON_BEST_ISA(host::cut_terms, reinterpret_cast<const uchar*>(image.data), sizeof(Pixel), prior, model,
                energy, terms.data);
  }

  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Image<float>> prior,
                 OnDevice<Record<ColourModel>> model, OnDevice<CutGraph> terms) const {
    device.launch(kernel_file("colour_model.cl", {{"CHANNELS", sizeof(Pixel)}}), "cut_terms",
                  per_pixel(image.shape), image, prior, image.shape, model, energy, terms);
  }
};

/// Steps towards the minimum cut. Where that is unique, the shares end as 0 and 255.
struct SolveCut {
  static constexpr auto name = "min_cut";
  static constexpr auto agreement = Agreement::statistical(1, 0.999);

  CutSolving solving{0.1F, 0};
  int batches = 1;        ///< Of 8 steps.
  bool has_start = true;  ///< False ignores `start`, and begins from the gains.

  [[nodiscard]] Plan<GreyImage> plan(Size terms, Size start) const {
    require_same_size(name, terms, {start.width, 3 * start.height});
    require_range(name, "the number of batches", batches, 1, 1000);
    require_range(name, "the step", solving.step, 1e-6, 1e6);
    return {start.area(), {start}};
  }

  void on_host(HostContext& host, CutGraph::ConstView terms, GreyImage::ConstView start,
               GreyImage::View shares) const {
    ON_BEST_ISA(host::solve_cut, host, terms.data, has_start ? start.data : nullptr, solving, batches,
                shares);
  }

  void on_device(DeviceContext& device, OnDevice<CutGraph> terms, OnDevice<GreyImage> start,
                 OnDevice<GreyImage> shares) const {
    const Size size = shares.shape;
    const std::array states{device.scratch<float>(4 * size.area()), device.scratch<float>(4 * size.area())};
    const bool lean = is_lean(device, "min_cut.cl");
    const Size tile = lean ? Size{48, 32} : Size{64, 48};
    const Grid tiles = Grid{
        {pieces(size.width, tile.width - 2 * math::cut_batch),
         pieces(size.height, tile.height - 2 * math::cut_batch)},
        lean ? Size{16, 16}
             : Size{32, 8}}.costing(15e3);
    for (int batch = 0; batch < batches; ++batch) {
      device.launch(kernel_file(device, "min_cut.cl"), "cut_steps", tiles, terms, size, solving,
                    batch == 0 ? 1 : 0, has_start ? 1 : 0, start, states[batch % 2], states[1 - batch % 2],
                    shares);
    }
  }
};

/// How well edges fence each pixel off from those that are hinted as background, along paths with one bend.
/// Its mean over the other pixels is about 128.
struct BarrierDistance {
  static constexpr auto name = "barrier_distance";
  static constexpr auto agreement = Agreement::exact();

  int sweeps = 1;  ///< Each is along the rows and then the columns, and lets a path turn once more.

  [[nodiscard]] static Plan<GreyImage> plan(Size image, Size hints) {
    require_same_size(name, image, hints);
    require_range(name, "the number of pixels", static_cast<double>(image.area()), 1, 1 << 21);
    return {image.area(), {image}};
  }

  void on_host(HostContext& host, ColourImage::ConstView image, GreyImage::ConstView hints,
               GreyImage::View distances) const {
    ON_BEST_ISA(host::barrier_distances, host, reinterpret_cast<const uchar*>(image.data), hints, sweeps,
                distances);
  }

  void on_device(DeviceContext& device, OnDevice<ColourImage> image, OnDevice<GreyImage> hints,
                 OnDevice<GreyImage> distances) const {
    const Program program = kernel_file("object_prior.cl");
    const Size size = image.shape;
    const auto barriers = device.scratch<math::Barrier>(size.area());
    for (int pass = 0; pass < 2 * sweeps; ++pass) {
      device.launch(program, "spread_barriers", Grid::covering(pass % 2 != 0 ? size.width : size.height, 32),
                    image, hints, size, pass, barriers);
    }
    device.launch(program, "scale_barriers", Grid::of_groups(1, 256), barriers, hints,
                  static_cast<int>(size.area()), distances);
  }
};

/// From hints and barrier distances: each pixel's prior gain, and the share that this alone would give it.
struct ObjectPrior {
  static constexpr auto name = "object_prior";
  static constexpr std::array agreement{Agreement::bounded(1e-4), Agreement::bounded(1)};

  PriorRules rules{};

  [[nodiscard]] static Plan<Image<float>, GreyImage> plan(Size hints, Size barriers) {
    require_same_size(name, hints, barriers);
    return {hints.area(), {hints, hints}};
  }

  void on_host(HostContext& /*host*/, GreyImage::ConstView hints, GreyImage::ConstView barriers,
               ImageView<float> priors, GreyImage::View shares) const {
    ON_BEST_ISA(host::object_priors, hints, barriers, rules, priors, shares);
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> hints, OnDevice<GreyImage> barriers,
                 OnDevice<Image<float>> priors, OnDevice<GreyImage> shares) const {
    device.launch(kernel_file("object_prior.cl"), "object_priors", per_pixel(hints.shape), hints, barriers,
                  hints.shape, rules, priors, shares);
  }
};

}  // namespace marey::ops
