// For timing from a frame on the device to a result on the device.
#pragma once

#include <cstring>
#include <opencv2/core.hpp>

#include "bench/bench.hpp"

namespace marey::bench {

/// Makes a frame wait for a result without reading the result back.
template <class Kind>
struct FirstByte {
  static constexpr auto name = "first_byte";

  [[nodiscard]] static Plan<Record<char>> plan(const typename Kind::Shape& /*result*/) {
    return {1 << 10, {}};
  }
  static void on_host(HostContext& /*host*/, typename Kind::ConstView /*result*/, char& first) { first = 0; }
  static void on_device(DeviceContext& device, OnDevice<Kind> result, OnDevice<Record<char>> first) {
    device.launch({name, "kernel void copy(global const uchar* from, global uchar* to) { *to = *from; }"},
                  "copy", Grid::of_groups(1, 1), result, first);
  }
};

/// Copies one of a clip's frames, which lie in rows.
template <class Kind>
struct PickFrame {
  static constexpr auto name = "pick_frame";

  typename Kind::Shape shape;

  [[nodiscard]] Plan<Kind> plan(Size clip, NoShape /*number*/) const { return {clip.width, {shape}}; }
  static void on_host(HostContext& /*host*/, ImageView<const char> clip, const int& number,
                      typename Kind::View frame) {
    std::memcpy(frame.data, clip.row(number), clip.size.width);
  }
  static void on_device(DeviceContext& device, OnDevice<Image<char>> clip, OnDevice<Record<int>> number,
                        OnDevice<Kind> frame) {
    const int words = clip.shape.width / 16;
    device.launch(
        {name,
         "kernel void pick(global const int4* clip, global const int* number, int words, global int4* to) {\n"
         "  if (get_global_id(0) < words) to[get_global_id(0)] = clip[*number * words + get_global_id(0)];\n"
         "}"},
        "pick", Grid::covering(words, 256), clip, number, words, frame);
  }
};

/// A few frames of a real clip that stay where the graph runs, played back and forth.
class ResidentClip {
 public:
  ResidentClip(const Bench& bench, Size size, bool in_colour, int count = 8);

  [[nodiscard]] const cv::Mat& at(std::int64_t step) const {
    return frames_[back_and_forth(step, frames_.size())];
  }

  template <class Kind>
  Value<Kind> add_to(Graph& graph, const typename Kind::Shape& shape) const {
    const Size rows{pieces(static_cast<int>(frames_[0].total() * frames_[0].elemSize()), 16) * 16,
                    static_cast<int>(frames_.size())};
    std::vector<char> bytes(rows.area());
    for (int i = 0; i < rows.height; ++i)
      std::copy(frames_[i].datastart, frames_[i].dataend, &bytes[i * rows.width]);
    const auto clip = graph.constant<Image<char>>("clip", rows, ImageView<const char>{bytes.data(), rows});
    return graph.add(PickFrame<Kind>{shape}, clip, graph.input<Record<int>>("frame number"));
  }

  template <class Kind>
  static Pipeline compile(const Engine& engine, Graph& graph, const Value<Kind>& result) {
    return engine.compile(graph, {graph.add(FirstByte<Kind>{}, result)});
  }

  [[nodiscard]] Timing time(const Engine& engine, Pipeline& pipeline, double seconds) const;

 private:
  std::vector<cv::Mat> frames_;
};

inline constexpr Size full_hd{1920, 1080};

/// OpenCV on the CPU, as a row's runner.
std::string opencv_name();

}  // namespace marey::bench
