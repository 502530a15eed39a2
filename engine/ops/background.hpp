#pragma once

#include "engine/ops/silhouettes.hpp"
#include "marey/background.hpp"

namespace marey::ops {

/// The mixture's other modes: each pixel's rarer colours, and all weights.
using BackgroundRivals = Image<std::uint32_t>;

Size rivals_shape(Size frame);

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
      NoShape age) const;
  void on_host(HostContext& host, const ColourSet::ConstView& frame, std::span<const Exposure> exposures,
               const BackgroundSet::ConstView& picture, BackgroundRivals::ConstView rivals, const int& age,
               GreyImage::View evidence, const BackgroundSet::View& next_picture,
               BackgroundRivals::View next_rivals, int& next_age) const;
  void on_device(DeviceContext& device, const OnDevice<ColourSet>& frame, OnDevice<Array<Exposure>> exposures,
                 const OnDevice<BackgroundSet>& picture, OnDevice<BackgroundRivals> rivals,
                 OnDevice<Record<int>> age, OnDevice<GreyImage> evidence,
                 const OnDevice<BackgroundSet>& next_picture, OnDevice<BackgroundRivals> next_rivals,
                 OnDevice<Record<int>> next_age) const;
};

}  // namespace marey::ops
