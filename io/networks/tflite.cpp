#include "io/networks/tflite.hpp"

#include <fmt/format.h>
#include <tflite_generated.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "marey/error.hpp"

namespace marey::io {
namespace {

using network::LayerType;
using tflite::LayerCode;

constexpr std::int64_t max_tensor_numbers = 1 << 23;
constexpr std::int64_t max_weights = 1 << 26;
constexpr std::size_t max_tensors = 2048;

void require_intact(bool holds) {
  if (!holds) throw Error("it is damaged, or is not a .tflite file");
}

template <class Vector>
auto item_of(const Vector* vector, std::int64_t index) {
  require_intact(vector != nullptr && index >= 0 && index < vector->size());
  return vector->Get(static_cast<flatbuffers::uoffset_t>(index));
}

std::int64_t count_of(const std::vector<int>& shape) {
  std::int64_t count = 1;
  for (const int side : shape) {
    count *= side;
    require_intact(side > 0 && count <= max_tensor_numbers);
  }
  return count;
}

std::vector<int> indices_of(tflite::Indices type, const void* table) {
  const auto widened = [&]<class Table>(const Table* typed) {
    require_intact(typed != nullptr && typed->values() != nullptr);
    return std::vector<int>(typed->values()->begin(), typed->values()->end());
  };
  if (type == tflite::Indices::Uint8s) return widened(static_cast<const tflite::Uint8s*>(table));
  if (type == tflite::Indices::Uint16s) return widened(static_cast<const tflite::Uint16s*>(table));
  require_intact(type == tflite::Indices::Int32s);
  return widened(static_cast<const tflite::Int32s*>(table));
}

/// From compressed sparse rows, along the last dimension.
std::vector<std::uint16_t> densified(const tflite::Sparsity& sparsity, const std::vector<int>& shape,
                                     const std::vector<std::uint16_t>& stored) {
  const int rank = static_cast<int>(shape.size());
  for (int i = 0; i < rank; ++i) {
    if (item_of(sparsity.order(), i) != i || sparsity.order()->size() != shape.size() ||
        item_of(sparsity.dimensions(), i)->is_compressed() != (i + 1 == rank))
      throw Error("its sparse weights are not stored by rows");
  }
  const tflite::Dimension* last = item_of(sparsity.dimensions(), rank - 1);
  const auto starts = indices_of(last->row_starts_type(), last->row_starts());
  const auto columns = indices_of(last->columns_type(), last->columns());
  std::vector<std::uint16_t> dense(count_of(shape));
  require_intact(starts.size() == dense.size() / shape.back() + 1 && std::ranges::is_sorted(starts) &&
                 starts.front() == 0 && starts.back() == std::ssize(stored) &&
                 columns.size() == stored.size());
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    for (int i = starts[row]; i < starts[row + 1]; ++i) {
      require_intact(columns[i] >= 0 && columns[i] < shape.back());
      dense[row * shape.back() + columns[i]] = stored[i];
    }
  }
  return dense;
}

class TfliteReader {
 public:
  explicit TfliteReader(const tflite::Model& file) : file_(file), graph_(*item_of(file.graphs(), 0)) {}

  network::Model read() {
    require_intact(graph_.tensors()->size() <= max_tensors);
    for (const tflite::Tensor* tensor : *graph_.tensors()) {
      model_.tensors.push_back({{tensor->shape()->begin(), tensor->shape()->end()}});
      count_of(model_.tensors.back().shape);
    }
    model_.input = checked(item_of(graph_.inputs(), 0));
    is_written_.resize(model_.tensors.size());
    is_written_[model_.input] = true;
    for (const tflite::Layer* layer : *graph_.layers()) read_layer(*layer);
    for (const int output : *graph_.outputs()) model_.outputs.push_back(checked(output));
    return std::move(model_);
  }

 private:
  [[nodiscard]] int checked(int tensor) const {
    item_of(graph_.tensors(), tensor);
    return tensor;
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> stored_numbers(int tensor) const {
    const auto* bytes = item_of(file_.buffers(), item_of(graph_.tensors(), tensor)->buffer())->bytes();
    require_intact(bytes != nullptr && bytes->size() >= sizeof(Number));
    std::vector<Number> numbers(bytes->size() / sizeof(Number));
    std::memcpy(numbers.data(), bytes->data(), numbers.size() * sizeof(Number));
    return numbers;
  }

  /// Weights stay half floats, so DEQUANTIZE and DENSIFY only pass them on.
  void read_weights(int from, int to) {
    network::Tensor& result = model_.tensors[to];
    const tflite::Tensor& tensor = *item_of(graph_.tensors(), from);
    if (tensor.type() != tflite::NumberType::FLOAT16)
      throw Error(fmt::format("its weights are {}, not FLOAT16", tflite::EnumNameNumberType(tensor.type())));
    result.halves = is_written_[from] ? model_.tensors[from].halves : stored_numbers<std::uint16_t>(from);
    if (tensor.sparsity() != nullptr)
      result.halves = densified(*tensor.sparsity(), result.shape, result.halves);
    weights_ += std::ssize(result.halves);
    require_intact(std::ssize(result.halves) == count_of(result.shape) && weights_ <= max_weights);
    const auto is_finite = [](std::uint16_t half) { return (half & 0x7c00) != 0x7c00; };
    require_intact(std::ranges::all_of(result.halves, is_finite));
  }

  void read_layer(const tflite::Layer& stored) {
    static const std::map<LayerCode, std::pair<LayerType, int>> types_and_inputs{
        {LayerCode::CONV_2D, {LayerType::convolution, 3}},
        {LayerCode::DEPTHWISE_CONV_2D, {LayerType::depthwise, 3}},
        {LayerCode::PAD, {LayerType::pad, 1}},
        {LayerCode::ADD, {LayerType::add, 2}},
        {LayerCode::MAX_POOL_2D, {LayerType::max_pool, 1}},
        {LayerCode::RESIZE_BILINEAR, {LayerType::resize, 1}},
        {LayerCode::DEPTH_TO_SPACE, {LayerType::depth_to_space, 1}},
        {LayerCode::LOGISTIC, {LayerType::logistic, 1}},
        {LayerCode::RESHAPE, {LayerType::reshape, 1}},
        {LayerCode::CONCATENATION, {LayerType::concatenate, 0}}};

    const tflite::Code& entry = *item_of(file_.codes(), stored.code_index());
    const LayerCode code = std::max(entry.code(), LayerCode{entry.short_code()});
    name_ = code == LayerCode::CUSTOM && entry.custom_name() != nullptr ? entry.custom_name()->str()
                                                                        : tflite::EnumNameLayerCode(code);
    if (name_.empty()) name_ = fmt::format("number {}", static_cast<int>(code));
    const int output = checked(item_of(stored.outputs(), 0));
    require_intact(!is_written_[output]);

    if (code == LayerCode::DEQUANTIZE || code == LayerCode::DENSIFY) {
      read_weights(item_of(stored.inputs(), 0), output);
    } else {
      const auto known = types_and_inputs.find(code);
      if (known == types_and_inputs.end()) throw Error(fmt::format("Marey does not run its layer {}", name_));
      const auto [type, count] = known->second;
      network::Layer layer{type, {}, output};
      for (std::int64_t i = 0; i < (count > 0 ? count : std::int64_t{stored.inputs()->size()}); ++i) {
        layer.inputs.push_back(checked(item_of(stored.inputs(), i)));
        require_form(is_written_[layer.inputs.back()], "inputs that are not half floats or layers' results");
      }
      read_options(stored, layer);
      model_.layers.push_back(std::move(layer));
    }
    is_written_[output] = true;
  }

  void require_form(bool holds, std::string_view otherwise) const {
    if (!holds) throw Error(fmt::format("Marey does not run its layer {} with {}", name_, otherwise));
  }

  template <class Options>
  const Options& options_of(const tflite::Layer& stored, network::Layer& layer) const {
    const Options* options = stored.options_as<Options>();
    require_intact(options != nullptr);
    if constexpr (requires { options->activation(); }) {
      const bool may_have_relu6 = layer.type != LayerType::max_pool && layer.type != LayerType::concatenate;
      layer.has_relu6 = may_have_relu6 && options->activation() == tflite::Activation::RELU6;
      require_form(layer.has_relu6 || options->activation() == tflite::Activation::NONE,
                   fmt::format("the activation {}", tflite::EnumNameActivation(options->activation())));
    }
    if constexpr (requires { options->dilation_x(); }) {
      layer.stride = options->stride_x();
      layer.pads_to_same = options->padding() == tflite::Padding::SAME;
      require_form(options->dilation_x() == 1 && options->dilation_y() == 1, "dilation");
      require_form((layer.stride == 1 || layer.stride == 2) && options->stride_y() == layer.stride,
                   "this stride");
    }
    return *options;
  }

  void read_options(const tflite::Layer& stored, network::Layer& layer) const {
    if (layer.type == LayerType::convolution) options_of<tflite::Convolution>(stored, layer);
    if (layer.type == LayerType::depthwise) options_of<tflite::Depthwise>(stored, layer);
    if (layer.type == LayerType::add) options_of<tflite::Addition>(stored, layer);
    if (layer.type == LayerType::concatenate)
      require_form(options_of<tflite::Concatenation>(stored, layer).axis() == 1, "another axis than 1");
    if (layer.type == LayerType::max_pool) {
      const auto& pool = options_of<tflite::Pool>(stored, layer);
      require_form(pool.width() == 2 && pool.height() == 2 && pool.stride_x() == 2 && pool.stride_y() == 2,
                   "another window than 2x2");
    }
    if (layer.type == LayerType::resize) {
      const auto& resize = options_of<tflite::Resize>(stored, layer);
      require_form(resize.has_half_pixel_centres() && !resize.aligns_corners(),
                   "pixels' centres at whole numbers");
    }
    if (layer.type == LayerType::pad) {
      const auto sides = stored_numbers<int>(item_of(stored.inputs(), 1));
      const int width = sides.size() == 8 ? sides[2] : 0;
      require_form(sides == std::vector{0, 0, width, width, width, width, 0, 0}, "unequal sides");
    }
  }

  const tflite::Model& file_;
  const tflite::Graph& graph_;
  network::Model model_;
  std::vector<bool> is_written_;
  std::int64_t weights_ = 0;
  std::string name_;  ///< Of the layer that is being read.
};

}  // namespace

network::Model parse_tflite(std::string_view bytes) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  require_intact(tflite::VerifyModelBuffer(verifier));
  return TfliteReader(*tflite::GetModel(bytes.data())).read();
}

}  // namespace marey::io
