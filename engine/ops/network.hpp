// A convolutional network on a batch of crops, with the steps before and after it. A batch is a list of
// crops, and whatever belongs to its spare capacity is left as it is.
#pragma once

#include "cl_kernels/records/crops.h"
#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "engine/network/network.hpp"
#include "marey/operation.hpp"

namespace marey::ops {

using Crops = List<Crop>;

inline constexpr int max_crops = 256;

/// Red, green, blue and 0 for each pixel of each crop.
struct CutCrops {
  static constexpr auto name = "crops";
  static constexpr auto agreement = Agreement::statistical(2e-3, 0.999);

  int side = landmark_side;
  float black = 0;                ///< White is 1.
  bool has_black_border = false;  ///< Otherwise a view's border repeats.

  [[nodiscard]] Plan<Array<float>> plan(const ImageSetShape& colours, int places, Capacity crops) const;
  void on_host(HostContext& host, const ColourSet::ConstView& colours, std::span<const ImagePlace> places,
               Crops::ConstView crops, std::span<float> pixels) const;
  void on_device(DeviceContext& device, const OnDevice<ColourSet>& colours,
                 OnDevice<Array<ImagePlace>> places, OnDevice<Crops> crops,
                 OnDevice<Array<float>> pixels) const;
};

/// All of a network's steps. It takes the network's weights as a value, so that a device has them too.
struct RunNetwork {
  static constexpr auto name = "network";
  /// On real crops, the layers amplify rounding in a few of the mask's largest logits.
  static constexpr auto agreement = Agreement::statistical(0.02, 0.9999);

  std::shared_ptr<const network::Network> network;

  [[nodiscard]] Plan<Array<float>> plan(int weights, Capacity crops, int pixels) const;
  void on_host(HostContext& host, std::span<const std::uint16_t> weights, Crops::ConstView crops,
               std::span<const float> pixels, std::span<float> outputs) const;
  void on_device(DeviceContext& device, OnDevice<Array<std::uint16_t>> weights, OnDevice<Crops> crops,
                 OnDevice<Array<float>> pixels, OnDevice<Array<float>> outputs) const;
};

struct ReadLandmarks {
  static constexpr auto name = "read_landmarks";
  static constexpr auto agreement = Agreement::bounded(1e-4);

  LandmarkLayout layout;

  [[nodiscard]] Plan<List<Landmarks>> plan(int outputs, Capacity crops) const;
  void on_host(HostContext& host, std::span<const float> outputs, Crops::ConstView crops,
               ListView<Landmarks> found) const;
  void on_device(DeviceContext& device, OnDevice<Array<float>> outputs, OnDevice<Crops> crops,
                 OnDevice<List<Landmarks>> found) const;
};

/// The crops' masks, one below the other.
struct ReadMasks {
  static constexpr auto name = "read_masks";
  static constexpr auto agreement = Agreement::bounded(1);

  LandmarkLayout layout;

  [[nodiscard]] Plan<GreyImage> plan(int outputs, Capacity crops) const;
  void on_host(HostContext& host, std::span<const float> outputs, Crops::ConstView crops,
               GreyImage::View masks) const;
  void on_device(DeviceContext& device, OnDevice<Array<float>> outputs, OnDevice<Crops> crops,
                 OnDevice<GreyImage> masks) const;
};

}  // namespace marey::ops
