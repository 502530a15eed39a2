// The four stages of SIFT (Lowe, 2004).
#pragma once

#include <fmt/format.h>

#include "cl_kernels/math/scale_space.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/features.hpp"

namespace marey::ops {

/// A group of 256 items for each tile of these octaves.
inline Grid octave_tiles(ScaleSpaceLayout layout, Range octaves, Size tile) {
  int count = 0;
  for (int index = octaves.begin; index < octaves.end; ++index)
    count += math::tile_count(math::octave_of(layout, index), tile.width, tile.height);
  return Grid::of_groups(count, 256);
}

struct BuildScaleSpace {
  static constexpr auto name = "scale_space";
  static constexpr auto agreement = Agreement::bounded(1e-5);

  bool doubles = true;

  [[nodiscard]] Plan<ScaleSpace> plan(Size image) const {
    const ScaleSpaceShape shape{image, doubles};
    require_sides(name, image, min_octave_side);
    if (shape.first_octave_pixels() > max_first_octave_pixels) {
      throw Error(fmt::format("{}: {}x{}{} is past the limit of {} megapixels", name, image.width,
                              image.height, doubles ? ", doubled," : "",
                              max_first_octave_pixels / 1'000'000));
    }
    return {shape.first_octave_pixels(), {shape}};
  }

  static void on_host(HostContext& /*host*/, GreyImage::ConstView image, ScaleSpace::View space) {
    ON_BEST_ISA(host::build_scale_space, image, octave_blurs(space.layout), space);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<ScaleSpace> space) {
    constexpr Size tile{232, 16};
    const ScaleSpaceLayout layout = space.shape.layout();
    const OctaveBlurs blurs = octave_blurs(layout);
    const auto program = [](int radius) { return kernel_file("scale_space.cl", {{"RADIUS", radius}}); };
    const auto blur = [&](Range octaves, int from, int to) {
      device.launch(program(blurs[to].radius), "blur_level", octave_tiles(layout, octaves, tile), space,
                    layout, octaves.begin, from, to, blurs[to]);
    };
    const int octaves = math::octave_count(layout);
    for (int index = 0; index < octaves; ++index) {
      const Octave octave = math::octave_of(layout, index);
      if (index == 0) {
        device.launch(program(blur_radii[0]), "enlarge", per_pixel({pieces(octave.width, 4), octave.height}),
                      image, layout, octave, space, 1);
        blur({0, 1}, 1, 0);
      } else {
        device.launch(program(blur_radii[0]), "halve_octave", per_pixel({octave.width, octave.height}), space,
                      math::octave_of(layout, index - 1), octave);
      }
      for (int level = 1; level <= octave_layers; ++level) blur({index, index + 1}, level - 1, level);
    }
    // No octave waits for these levels, so they take one launch each.
    for (int level = octave_layers + 1; level < octave_levels; ++level) blur({0, octaves}, level - 1, level);
  }

 private:
  static Blur blur_between(double from_sigma, double to_sigma) {
    const double sigma = std::sqrt(to_sigma * to_sigma - from_sigma * from_sigma);
    Blur blur{*std::ranges::lower_bound(blur_radii, 3.5 * sigma), {}};
    const auto bell = [&](int i) { return std::exp(-0.5 * i * i / (sigma * sigma)); };
    double sum = 0;
    for (int i = -blur.radius; i <= blur.radius; ++i) sum += bell(i);
    for (int i = 0; i <= blur.radius; ++i) blur.weights[i] = static_cast<float>(bell(i) / sum);
    return blur;
  }

  /// An image is taken to come with a blur of half a pixel.
  static OctaveBlurs octave_blurs(ScaleSpaceLayout layout) {
    const auto sigma_of = [](double level) { return BASE_SIGMA * std::exp2(level / +octave_layers); };
    OctaveBlurs blurs{blur_between(layout.doubling != 0 ? 1 : 0.5, BASE_SIGMA)};
    for (int level = 1; level < octave_levels; ++level)
      blurs[level] = blur_between(sigma_of(level - 1), sigma_of(level));
    return blurs;
  }
};

/// The strongest, strongest first, with no angle yet. The list overflows when there are more.
struct FindKeypoints {
  static constexpr auto name = "keypoints";
  static constexpr auto agreement = Agreement::statistical(0.001, 0.99);

  KeypointRule rule;
  int max_keypoints;

  [[nodiscard]] Plan<Keypoints> plan(ScaleSpaceShape space) const {
    require_range(name, "the number of features", max_keypoints, 1, max_features);
    require_range(name, "the contrast", rule.contrast, 1e-4F, 1);
    require_range(name, "the edge ratio", rule.edge_ratio, 1, 1000);
    return {space.first_octave_pixels(), {{max_keypoints}}};
  }

  void on_host(HostContext& /*host*/, ScaleSpace::ConstView space, Keypoints::View keypoints) const {
    ON_BEST_ISA(host::find_keypoints, space, rule, keypoints);
  }

  void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints) const {
    // The finest blobs that an octave holds take over 16 of its pixels each.
    const int room = static_cast<int>(space.shape.first_octave_pixels() / 16) + 64;
    const auto tally = device.scratch<int>(strength_bins + 1);
    const auto found = device.scratch<Keypoint>(room), binned = device.scratch<Keypoint>(room);
    const Grid per_keypoint = Grid::in_any_groups(room / 16, 64).never_cut();

    const Program program = kernel_file(device, "keypoints.cl");
    device.launch(program, "clear_tally", Grid::covering(strength_bins + 1, 256), tally);
    const ScaleSpaceLayout layout = space.shape.layout();
    device.launch(program, "find_extrema", octave_tiles(layout, {0, math::octave_count(layout)}, {64, 16}),
                  space, layout, rule, found, room, tally);
    device.launch(program, "start_bins", Grid::of_groups(1, 256), tally, room, keypoints, max_keypoints);
    device.launch(program, "fill_bins", per_keypoint, found, tally, binned);
    device.launch(program, "rank_keypoints", per_keypoint, binned, tally, keypoints);
  }
};

/// Each keypoint once for each of its main directions, in the same order and up to the same capacity.
struct OrientKeypoints {
  static constexpr auto name = "orientations";
  static constexpr auto agreement = Agreement::statistical(0.001, 0.99);
  static constexpr int compass_items = 64;

  [[nodiscard]] static Plan<Keypoints> plan(ScaleSpaceShape /*space*/, Capacity keypoints) {
    return {std::int64_t{compass_items} * keypoints.capacity, {keypoints}};
  }

  static void on_host(HostContext& host, ScaleSpace::ConstView space, Keypoints::ConstView keypoints,
                      Keypoints::View oriented) {
    ON_BEST_ISA(host::orient_keypoints, host, space, keypoints, oriented);
  }

  static void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints,
                        OnDevice<Keypoints> oriented) {
    const int capacity = keypoints.shape.capacity;
    const auto found = device.scratch<Orientations>(capacity);
    const Program program = kernel_file("orientations.cl");
    device.launch(program, "find_orientations", Grid::of_groups(capacity, compass_items).costing(15e3), space,
                  space.shape.layout(), keypoints, found);
    device.launch(program, "list_orientations",
                  Grid::covering(capacity, 256).costing(10.0 * capacity / 256 + 1000), keypoints, found,
                  oriented, capacity);
  }
};

struct DescribeKeypoints {
  static constexpr auto name = "descriptors";
  static constexpr auto agreement = Agreement::statistical(1, 0.999);

  bool is_rooted = false;

  [[nodiscard]] static Plan<Descriptors> plan(ScaleSpaceShape /*space*/, Capacity keypoints) {
    return {std::int64_t{descriptor_length} * keypoints.capacity, {keypoints}};
  }

  void on_host(HostContext& host, ScaleSpace::ConstView space, Keypoints::ConstView keypoints,
               Descriptors::View descriptors) const {
    ON_BEST_ISA(host::describe_keypoints, host, space, keypoints, is_rooted, descriptors);
  }

  void on_device(DeviceContext& device, OnDevice<ScaleSpace> space, OnDevice<Keypoints> keypoints,
                 OnDevice<Descriptors> descriptors) const {
    device.launch(kernel_file(device, "descriptors.cl"), "describe",
                  Grid::of_groups(keypoints.shape.capacity, descriptor_length).costing(10e3), space,
                  space.shape.layout(), keypoints, is_rooted ? 1 : 0, descriptors);
  }
};

}  // namespace marey::ops
