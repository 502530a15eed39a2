#include "tests/fuzz/small_tflite.hpp"

#include <tflite_generated.h>

#include <numeric>
#include <random>

namespace marey::test {
namespace {

using tflite::LayerCode;

class TfliteWriter {
 public:
  int image(int side, int channels) { return tensor({1, side, side, channels}); }

  int tensor(const std::vector<int>& shape, tflite::NumberType type = tflite::NumberType::FLOAT32,
             std::uint32_t buffer = 0) {
    tensors_.push_back(tflite::CreateTensorDirect(out_, &shape, type, buffer));
    shapes_.push_back(shape);
    return static_cast<int>(tensors_.size()) - 1;
  }

  int layer(LayerCode code, const std::vector<int>& inputs, int output,
            tflite::Options type = tflite::Options::NONE, flatbuffers::Offset<void> options = 0) {
    const auto known = std::ranges::find(codes_, code);
    const auto index = static_cast<std::uint32_t>(known - codes_.begin());
    if (known == codes_.end()) codes_.push_back(code);
    const std::vector outputs{output};
    layers_.push_back(tflite::CreateLayerDirect(out_, index, &inputs, &outputs, type, options));
    return output;
  }

  int convolution(int input, int channels, int window = 1, int stride = 1,
                  tflite::Padding padding = tflite::Padding::SAME) {
    const std::vector inputs{input, weights({channels, window, window, shapes_[input][3]}),
                             weights({channels})};
    const int side = (shapes_[input][1] - (padding == tflite::Padding::SAME ? 1 : window)) / stride + 1;
    const auto activation = window > 1 && channels > 1 ? tflite::Activation::RELU6 : tflite::Activation::NONE;
    return layer(LayerCode::CONV_2D, inputs, image(side, channels), tflite::Options::Convolution,
                 tflite::CreateConvolution(out_, padding, stride, stride, activation).Union());
  }

  int depthwise(int input, int window, int stride) {
    const int channels = shapes_[input][3];
    const std::vector inputs{input, weights({1, window, window, channels}), weights({channels})};
    return layer(
        LayerCode::DEPTHWISE_CONV_2D, inputs, image((shapes_[input][1] - 1) / stride + 1, channels),
        tflite::Options::Depthwise,
        tflite::CreateDepthwise(out_, tflite::Padding::SAME, stride, stride, tflite::Activation::RELU6)
            .Union());
  }

  int add(int a, int b) {
    return layer(LayerCode::ADD, {a, b}, tensor(shapes_[a]), tflite::Options::Addition,
                 tflite::CreateAddition(out_).Union());
  }

  int pad(int input) {
    const int sides = tensor({4, 2}, tflite::NumberType::INT32, buffer(std::vector{0, 0, 1, 1, 1, 1, 0, 0}));
    return layer(LayerCode::PAD, {input, sides}, image(shapes_[input][1] + 2, shapes_[input][3]));
  }

  int pool(int input) {
    return layer(LayerCode::MAX_POOL_2D, {input}, image(shapes_[input][1] / 2, shapes_[input][3]),
                 tflite::Options::Pool, tflite::CreatePool(out_, 2, 2, 2, 2).Union());
  }

  int resize(int input) {
    return layer(LayerCode::RESIZE_BILINEAR, {input}, image(2 * shapes_[input][1], shapes_[input][3]),
                 tflite::Options::Resize, tflite::CreateResize(out_, false, true).Union());
  }

  std::string finish(const std::vector<int>& inputs, const std::vector<int>& outputs) {
    std::vector<flatbuffers::Offset<tflite::Code>> codes;
    for (const LayerCode code : codes_) codes.push_back(tflite::CreateCode(out_, 0, 0, code));
    const std::vector graphs{tflite::CreateGraphDirect(out_, &tensors_, &inputs, &outputs, &layers_)};
    tflite::FinishModelBuffer(out_, tflite::CreateModelDirect(out_, &codes, &graphs, &buffers_));
    return {reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize()};
  }

 private:
  template <class Number>
  std::uint32_t buffer(const std::vector<Number>& numbers) {
    const auto bytes = out_.CreateVector(reinterpret_cast<const std::uint8_t*>(numbers.data()),
                                         numbers.size() * sizeof(Number));
    buffers_.push_back(tflite::CreateBuffer(out_, bytes));
    return static_cast<std::uint32_t>(buffers_.size()) - 1;
  }

  /// Half floats of either sign, from 1/16 to 1/2 in size, and a few subnormal ones.
  int weights(const std::vector<int>& shape) {
    std::vector<std::uint16_t> halves(std::reduce(shape.begin(), shape.end(), 1, std::multiplies()));
    for (std::uint16_t& half : halves)
      half = static_cast<std::uint16_t>((random_() & 0x8000) |
                                        ((random_() % 16 == 0 ? 0 : 0x2c00) + random_() % 0xc00));
    const int stored = tensor(shape, tflite::NumberType::FLOAT16, buffer(halves));
    return layer(LayerCode::DEQUANTIZE, {stored}, tensor(shape));
  }

  flatbuffers::FlatBufferBuilder out_;
  std::mt19937 random_{1};
  std::vector<flatbuffers::Offset<tflite::Buffer>> buffers_{tflite::CreateBuffer(out_)};
  std::vector<flatbuffers::Offset<tflite::Tensor>> tensors_;
  std::vector<std::vector<int>> shapes_;
  std::vector<flatbuffers::Offset<tflite::Layer>> layers_;
  std::vector<LayerCode> codes_;
};

}  // namespace

std::string small_tflite(int last_code) {
  TfliteWriter net;
  const int input = net.image(16, 3);
  const int stem = net.convolution(net.pad(input), 8, 3, 2, tflite::Padding::VALID);
  const int block = net.add(stem, net.convolution(net.depthwise(net.convolution(stem, 20), 5, 1), 8));
  const int small = net.add(net.pool(block), net.convolution(net.depthwise(block, 3, 2), 8));
  const int tiny = net.convolution(net.depthwise(net.depthwise(small, 3, 1), 5, 2), 32);
  const int unfolded = net.layer(LayerCode::DEPTH_TO_SPACE, {tiny}, net.image(4, 8));
  const int large = net.add(net.resize(net.add(unfolded, small)), block);
  const int mask = net.convolution(large, 1, 3), heat = net.convolution(large, 7);
  const int flat = net.layer(LayerCode::RESHAPE, {net.convolution(small, 3)}, net.tensor({1, 48}));
  return net.finish({input}, {mask, heat, net.layer(LayerCode{last_code}, {flat}, net.tensor({1, 48}))});
}

}  // namespace marey::test
