#include "engine/network/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "marey/error.hpp"

namespace marey::network {
namespace {

constexpr std::uint16_t half_one = 0x3c00;

/// A map's size is limited so that offsets within a batch fit in 32 bits.
constexpr int max_image_floats = 1 << 23;

int round_up(int count, int unit) { return pieces(count, unit) * unit; }

int floats_in(const FeatureMap& map) { return map.width * map.height * map.channels; }

/// A step, with the tensors that it reads and writes.
struct Node {
  NetworkStep step{.gather = gather_same, .window = 1, .stride = 1, .matrix = -1, .residual = -1};
  int input = -1, residual = -1, output = -1;
  bool writes_output = false;
};

/// Works back from the outputs, and takes into each step as many layers as it can.
class Fuser {
 public:
  explicit Fuser(const Model& model)
      : model_(model), writers_(model.tensors.size()), readers_(writers_.size()) {
    for (const Layer& layer : model.layers) writers_[layer.output] = &layer;
  }

  Network fuse(std::span<const int> wanted) {
    const FeatureMap input = map_of(model_.input);
    require(input.channels == input_channels, model_.input, "the input must be a colour image");
    network_.input_size = {input.width, input.height};
    for (const int output : wanted) count_reader(model_.outputs.at(output));
    for (const int output : wanted) {
      const int begin = network_.output_floats;
      add_output(model_.outputs[output]);
      network_.outputs.push_back({begin, network_.output_floats});
      network_.output_floats = round_up(network_.output_floats, 4);
    }
    plan_memory();
    return std::move(network_);
  }

 private:
  static void require(bool holds, int tensor, const char* what) {
    if (!holds) throw Error(fmt::format("at tensor {}, {}", tensor, what));
  }

  void count_reader(int tensor) {
    if (readers_[tensor]++ > 0 || writers_[tensor] == nullptr) return;
    for (const int input : writers_[tensor]->inputs) count_reader(input);
  }

  [[nodiscard]] FeatureMap map_of(int tensor) const {
    const std::vector<int>& shape = model_.tensors[tensor].shape;
    require(shape.size() == 4 && shape[0] == 1, tensor, "one image is expected");
    return {0, shape[2], shape[1], tensor == model_.input && shape[3] == 3 ? input_channels : shape[3]};
  }

  [[nodiscard]] const Layer& writer_of(int tensor) const {
    require(writers_[tensor] != nullptr, tensor, "the result of a layer is expected");
    return *writers_[tensor];
  }

  /// Whether a tensor's layer can be fused into its reader's step, since nothing else needs the tensor.
  [[nodiscard]] bool is_private(int tensor) const {
    return readers_[tensor] == 1 && writers_[tensor] != nullptr;
  }

  /// Reshaping changes no bytes, and concatenated parts are simply written one after the other.
  void add_output(int tensor, int activations = 0) {
    const Layer& layer = writer_of(tensor);
    const bool is_logistic = layer.type == LayerType::logistic && activations == 0;
    if (is_logistic || layer.type == LayerType::reshape || layer.type == LayerType::concatenate) {
      for (const int input : layer.inputs) {
        require(is_private(input), input, "a part of an output may have no other use");
        add_output(input, is_logistic ? logistic_at_end : activations);
      }
      return;
    }
    Node node = node_for(tensor);
    node.step.activations |= activations;
    node.step.out.offset = network_.output_floats;
    node.writes_output = true;
    network_.output_floats += floats_in(node.step.out);
    require(network_.output_floats < max_image_floats, tensor, "the outputs are too large");
    append(node);
  }

  /// Adds a node, after those whose results it reads.
  void append(const Node& node) {
    for (const int tensor : {node.residual, node.input}) {
      const auto writes_it = [&](const Node& other) {
        return other.output == tensor && !other.writes_output;
      };
      if (tensor < 0 || tensor == model_.input || std::ranges::any_of(nodes_, writes_it)) continue;
      append(node_for(tensor));
    }
    nodes_.push_back(node);
  }

  Node node_for(int tensor) {
    Node node{.output = tensor};
    node.step.out = map_of(tensor);
    if (writer_of(tensor).type == LayerType::add) tensor = take_addition(node, writer_of(tensor));
    const bool is_fused = tensor == node.output || (is_private(tensor) && is_gather(writer_of(tensor)));
    node.input = is_fused ? take_layers(node, writer_of(tensor)) : tensor;
    node.step.in = map_of(node.input);
    require(node.step.in.channels % 4 == 0, node.input, "the channels must be a multiple of 4");
    if (node.step.gather == gather_same) node.step.depth = node.step.in.channels;
    check_shapes(node);
    return node;
  }

  static bool is_gather(const Layer& layer) { return layer.type != LayerType::add; }

  /// Returns the operand that the step computes itself. The other is its residual.
  int take_addition(Node& node, const Layer& layer) const {
    const auto merit = [&](int tensor) {
      return !is_private(tensor) ? 0 : writer_of(tensor).type == LayerType::convolution ? 2 : 1;
    };
    const int own = merit(layer.inputs[1]) > merit(layer.inputs[0]) ? 1 : 0;
    node.residual = layer.inputs[1 - own];
    for (const int input : layer.inputs) {
      require(model_.tensors[input].shape == model_.tensors[layer.output].shape && input != model_.input &&
                  node.step.out.channels % 4 == 0,
              layer.output, "ADD needs two maps of one shape, with a multiple of 4 channels");
    }
    if (layer.has_relu6) node.step.activations |= relu_after_residual;
    return layer.inputs[own];
  }

  /// Takes a layer, and those before it that fit into the same step. Returns the tensor that they read.
  int take_layers(Node& node, const Layer& layer) {
    NetworkStep& step = node.step;
    const int input = layer.inputs.front();
    switch (layer.type) {
      case LayerType::convolution:
        return take_convolution(node, layer);
      case LayerType::depthwise:
        step.gather = gather_depthwise;
        if (layer.has_relu6) step.activations |= relu_after_gather;
        take_filter(step, layer, constant(layer.inputs[2], {map_of(layer.output).channels}));
        return take_window(step, layer);
      case LayerType::max_pool:
      case LayerType::resize:
      case LayerType::depth_to_space:
        step.gather = layer.type == LayerType::max_pool ? gather_maximum
                      : layer.type == LayerType::resize ? gather_enlarged
                                                        : gather_unfolded;
        step.depth = map_of(layer.output).channels;
        return input;
      default:
        require(false, layer.output,
                "PAD may only precede a convolution, and LOGISTIC, RESHAPE and CONCATENATION an output");
        return input;
    }
  }

  int take_convolution(Node& node, const Layer& layer) {
    NetworkStep& step = node.step;
    const int input = layer.inputs.front(), outputs = step.out.channels, window = window_of(layer);
    const int channels = map_of(input).channels, own_channels = model_.tensors[input].shape[3];
    const auto weights = constant(layer.inputs[1], {outputs, window, window, own_channels});
    const auto biases = constant(layer.inputs[2], {outputs});
    if (layer.has_relu6) step.activations |= relu_after_product;

    // One output would leave most of a vector idle, so filter each channel and then add them up.
    if (outputs == 1 && window == 3 && channels == own_channels) {
      step.gather = gather_depthwise;
      take_filter(step, layer, std::vector<std::uint16_t>(channels));
      step.matrix = pack(biases, channels, [](int /*row*/, int /*column*/) { return half_one; });
      return take_window(step, layer);
    }

    const int padded = round_up(channels, 4), depth = window * window * padded;
    require(depth <= max_gathered, layer.output, "CONV_2D has too many weights for each channel");
    step.matrix = pack(biases, depth, [&](int row, int column) -> std::uint16_t {
      const int tap = row / padded, channel = row % padded;
      return channel < own_channels ? weights[(column * window * window + tap) * own_channels + channel] : 0;
    });
    const LayerType before = writers_[input] != nullptr ? writers_[input]->type : LayerType::add;
    if (window > 1 || layer.stride > 1 || before == LayerType::pad) {
      step.gather = gather_window;
      step.depth = depth;
      return take_window(step, layer);
    }
    const FeatureMap in = map_of(input);
    require(in.width == step.out.width && in.height == step.out.height, layer.output, "the size is wrong");
    const bool gathers = before == LayerType::depthwise || before == LayerType::resize;
    return is_private(input) && gathers ? take_layers(node, writer_of(input)) : input;
  }

  void take_filter(NetworkStep& step, const Layer& layer, std::span<const std::uint16_t> biases) {
    const int window = window_of(layer);
    step.depth = static_cast<int>(biases.size());
    require((window == 3 || window == 5) && layer.stride <= 2, layer.output,
            "DEPTHWISE_CONV_2D must be 3x3 or 5x5, with a stride of 1 or 2");
    const auto weights = constant(layer.inputs[1], {1, window, window, step.depth});
    step.filter = pack(biases, window * window,
                       [&](int tap, int channel) { return weights[tap * step.depth + channel]; });
  }

  /// Sets the window, the stride and the padding, which may come from a layer of its own.
  int take_window(NetworkStep& step, const Layer& layer) const {
    int input = layer.inputs.front();
    const FeatureMap in = map_of(input);
    step.window = window_of(layer);
    step.stride = layer.stride;
    const int padding = std::max((step.out.width - 1) * step.stride + step.window - in.width, 0);
    const int last = in.width + (layer.pads_to_same ? step.stride - 1 : step.stride - step.window);
    require(
        in.width == in.height && step.out.width == step.out.height && step.out.width == last / step.stride,
        layer.output, "a convolution needs square maps of matching sizes");
    step.padding = layer.pads_to_same ? padding / 2 : 0;
    if (writers_[input] == nullptr || writers_[input]->type != LayerType::pad) return input;

    input = writers_[input]->inputs.front();
    const FeatureMap inner = map_of(input);
    require(inner.width == inner.height && inner.width <= in.width, input, "PAD needs square maps");
    step.padding += (in.width - inner.width) / 2;
    return input;
  }

  static void check_shapes(const Node& node) {
    const NetworkStep& step = node.step;
    const bool halves = step.gather == gather_maximum;
    const bool doubles = step.gather == gather_enlarged || step.gather == gather_unfolded;
    const auto fits = [&](int in, int out) { return halves ? in == 2 * out : !doubles || 2 * in == out; };
    require(fits(step.in.width, step.out.width) && fits(step.in.height, step.out.height), node.output,
            "MAX_POOL_2D must halve a map, and RESIZE_BILINEAR and DEPTH_TO_SPACE must double it");
    const int gathered = step.gather == gather_window     ? step.window * step.window * step.in.channels
                         : step.gather == gather_unfolded ? step.in.channels / 4
                                                          : step.in.channels;
    require(step.depth == gathered && gathered % 4 == 0 &&
                (step.matrix >= 0 ? gathered <= max_gathered : gathered == step.out.channels),
            node.output, "the channels do not match");
  }

  [[nodiscard]] int window_of(const Layer& layer) const {
    const std::vector<int>& shape = model_.tensors[layer.inputs[1]].shape;
    require(shape.size() == 4 && shape[1] <= 5, layer.inputs[1], "weights of up to 5x5 pixels are expected");
    return shape[1];
  }

  [[nodiscard]] std::span<const std::uint16_t> constant(int tensor, const std::vector<int>& shape) const {
    const Tensor& found = model_.tensors[tensor];
    require(found.shape == shape && !found.halves.empty(), tensor, "weights of another shape are expected");
    return found.halves;
  }

  /// Appends the biases and `rows` rows of weights, and returns where they start.
  template <class Weight>
  int pack(std::span<const std::uint16_t> biases, int rows, const Weight& weight) {
    const int columns = static_cast<int>(biases.size()), pitch = round_up(columns, weight_row_unit);
    const std::size_t start = network_.weights.size();
    network_.weights.resize(start + static_cast<std::size_t>(rows + 1) * pitch);
    std::uint16_t* packed = network_.weights.data() + start;
    std::ranges::copy(biases, packed);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column)
        packed[(1 + row) * pitch + column] = weight(row, column);
    }
    return static_cast<int>(start);
  }

  /// Each map takes the first gap that it fits, and leaves it after its last reader. A step that feeds the
  /// next runs together with it on the host, so its input lasts one step longer.
  void plan_memory() {
    std::map<int, std::size_t> last_read;
    std::map<int, int> reads;
    for (const Node& node : nodes_) {
      for (const int tensor : {node.input, node.residual}) ++reads[tensor];
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      const bool feeds_next =
          !node.writes_output && reads[node.output] == 1 && nodes_[i + 1].input == node.output;
      network_.steps.push_back({node.step, node.input == model_.input, node.writes_output, feeds_next});
      for (const int tensor : {node.input, node.residual}) last_read[tensor] = i + (feeds_next ? 1 : 0);
    }

    std::map<int, int> offsets;
    std::map<Range, int> taken;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      NetworkStep& step = network_.steps[i].step;
      std::erase_if(taken, [&](const auto& entry) { return last_read[entry.second] < i; });
      if (node.input != model_.input) step.in.offset = offsets.at(node.input);
      if (node.residual >= 0) step.residual = offsets.at(node.residual);
      const int taps = step.gather == gather_depthwise ? step.window * step.window : 0;
      network_.multiply_adds += std::int64_t{step.out.width} * step.out.height * step.depth *
                                (taps + (step.matrix >= 0 ? step.out.channels : 0));
      if (node.writes_output) continue;

      const int floats = round_up(floats_in(step.out), weight_row_unit) + weight_row_unit;
      int begin = 0;
      for (const auto& [range, tensor] : taken) {
        if (range.begin - begin >= floats) break;
        begin = range.end;
      }
      taken[{begin, begin + floats}] = node.output;
      step.out.offset = offsets[node.output] = begin;
      network_.memory_floats = std::max(network_.memory_floats, begin + floats);
      require(network_.memory_floats < max_image_floats, node.output, "the maps are too large");
    }
  }

  const Model& model_;
  std::vector<const Layer*> writers_;  ///< By tensor.
  std::vector<int> readers_;           ///< By tensor: how many of the needed layers read it.
  std::vector<Node> nodes_;
  Network network_;
};

}  // namespace

Network fuse_layers(const Model& model, std::span<const int> wanted) { return Fuser(model).fuse(wanted); }

}  // namespace marey::network
