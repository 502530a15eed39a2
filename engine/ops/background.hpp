#pragma once

#include "cl_kernels/math/background.h"
#include "engine/ops/binding.hpp"
#include "engine/ops/silhouettes.hpp"
#include "host_tasks/background.hpp"
#include "marey/background.hpp"

namespace marey::ops {

/// The mixture's other modes: each pixel's rarer colours, and all weights.
using BackgroundRivals = Image<std::uint32_t>;

/// A row for each plane, long enough for whole vectors.
inline Size rivals_shape(Size frame) {
  return {16 * pieces(static_cast<int>(frame.area()), 16), math::rival_planes};
}

/// Classifies a frame as `ExtractSilhouettes` does, against a background that it then adapts to that frame.
/// The sets hold one image. Takes and gives the number of frames seen, and with 0 it starts anew.
struct AdaptBackground {
  static constexpr auto name = "background";
  /// For the evidence, the picture's three channels and its slack, and the age.
  static constexpr auto levels = Agreement::statistical(1, 0.99);
  static constexpr std::array agreement{levels, levels, levels, levels, levels, Agreement::exact()};

  int history_frames = BackgroundOptions().history_frames;

  [[nodiscard]] Plan<GreyImage, BackgroundSet, BackgroundRivals, Record<int>> plan(
      const ImageSetShape& frame, int exposures, const ImageSetShape& picture, Size rivals,
      NoShape /*age*/) const {
    require_range(name, "the history", history_frames, 2, BackgroundOptions::max_history);
    for (const int count : {frame.count(), exposures, picture.count()})
      require_range(name, "the number of images", count, 1, 1);
    const Size size = frame.size_of(0);
    require_same_size(name, size, picture.size_of(0));
    require_same_size(name, rivals, rivals_shape(size));
    return {size.area(), {size, picture, rivals, {}}};
  }

  void on_host(HostContext& /*host*/, const ColourSet::ConstView& frame, std::span<const Exposure> exposures,
               const BackgroundSet::ConstView& picture, BackgroundRivals::ConstView rivals, const int& age,
               GreyImage::View evidence, const BackgroundSet::View& next_picture,
               BackgroundRivals::View next_rivals, int& next_age) const {
    ON_BEST_ISA(host::learn_background, reinterpret_cast<const uchar*>(frame.data),
                static_cast<int>(evidence.size.area()), rivals.size.width, exposures[0], age, history_frames,
                {reinterpret_cast<const uint*>(picture.data), rivals.data},
                {reinterpret_cast<uint*>(next_picture.data), next_rivals.data}, evidence.data);
    next_age = math::age_after(age);
  }

  void on_device(DeviceContext& device, const OnDevice<ColourSet>& frame, OnDevice<Array<Exposure>> exposures,
                 const OnDevice<BackgroundSet>& picture, OnDevice<BackgroundRivals> rivals,
                 OnDevice<Record<int>> age, OnDevice<GreyImage> evidence,
                 const OnDevice<BackgroundSet>& next_picture, OnDevice<BackgroundRivals> next_rivals,
                 OnDevice<Record<int>> next_age) const {
    const int pixels = static_cast<int>(evidence.shape.area());
    device.launch(kernel_file("background.cl"), "learn_background", Grid::in_any_groups(pixels, 256), frame,
                  pixels, rivals.shape.width, exposures, age, history_frames, picture, rivals, evidence,
                  next_picture, next_rivals, next_age);
  }
};

}  // namespace marey::ops
