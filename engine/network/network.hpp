// A network that is ready to run: its layers fused into steps, its weights packed and its memory planned.
#pragma once

#include <span>

#include "cl_kernels/records/network.h"
#include "engine/network/model.hpp"
#include "marey/views.hpp"

namespace marey::network {

/// The input's three channels are padded to this.
inline constexpr int input_channels = 4;

struct Network {
  std::vector<FusedStep> steps;
  std::vector<std::uint16_t> weights;
  Size input_size;

  /// Where each of the wanted outputs lies among an image's output floats.
  std::vector<Range> outputs;

  /// For each image.
  int memory_floats = 0;
  int output_floats = 0;
  std::int64_t multiply_adds = 0;

  [[nodiscard]] int input_floats() const { return static_cast<int>(input_size.area()) * input_channels; }
};

/// Takes only the layers that the `wanted` ones of the model's outputs need. Throws if a layer's shapes do
/// not fit, or if it has a form that no step computes.
Network fuse_layers(const Model& model, std::span<const int> wanted);

}  // namespace marey::network
