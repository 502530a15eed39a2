// A convolutional network as its file describes it: layers, and the tensors between them.
#pragma once

#include <cstdint>
#include <vector>

namespace marey::network {

struct Tensor {
  std::vector<int> shape;               ///< An image is 1 x height x width x channels.
  std::vector<std::uint16_t> halves{};  ///< The half floats of a constant.
};

enum class LayerType {
  convolution,  ///< Its inputs are an image, weights (out x height x width x in) and biases.
  depthwise,    ///< The same, with weights of 1 x height x width x channels.
  pad,
  add,
  max_pool,
  resize,
  depth_to_space,
  logistic,
  reshape,
  concatenate,
};

struct Layer {
  LayerType type;
  std::vector<int> inputs;
  int output;
  int stride = 1;
  bool pads_to_same = false;  ///< TensorFlow's "SAME" padding, and otherwise none.
  bool has_relu6 = false;
};

struct Model {
  std::vector<Tensor> tensors;
  std::vector<Layer> layers;  ///< Each reads only what earlier ones have written.
  int input = 0;
  std::vector<int> outputs;
};

}  // namespace marey::network
