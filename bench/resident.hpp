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

/// Copies the next of a clip's frames, which lie in rows and are played back and forth.
template <class Kind>
struct NextFrame {
  static constexpr auto name = "next_frame";

  typename Kind::Shape shape;

  [[nodiscard]] Plan<Kind, Record<int>> plan(Size clip, NoShape /*step*/) const {
    return {clip.width, {shape, {}}};
  }
  static void on_host(HostContext& /*host*/, ImageView<const char> clip, const int& step,
                      typename Kind::View frame, int& next) {
    std::memcpy(frame.data, clip.row(static_cast<int>(back_and_forth(step, clip.size.height))),
                clip.size.width);
    next = step + 1;
  }
  static void on_device(DeviceContext& device, OnDevice<Image<char>> clip, OnDevice<Record<int>> step,
                        OnDevice<Kind> frame, OnDevice<Record<int>> next) {
    constexpr auto source = R"(
      kernel void pick(global const int4* clip, int words, int last, global const int* step, global int4* to,
                       global int* next) {
        const int i = get_global_id(0), row = last - abs(*step % (2 * last) - last);
        if (i < words) to[i] = clip[row * words + i];
        if (i == 0) *next = *step + 1;
      })";
    const int words = clip.shape.width / 16;
    device.launch({name, source}, "pick", Grid::covering(words, 256), clip, words, clip.shape.height - 1,
                  step, frame, next);
  }
};

/// A few frames of a real clip that stay where the graph runs, played back and forth.
class ResidentClip {
 public:
  ResidentClip(const Bench& bench, Size size, bool in_colour, int count = 8);

  [[nodiscard]] const cv::Mat& at(std::int64_t step) const {
    return frames_[back_and_forth(step, frames_.size())];
  }

  /// A device takes its frames from a copy of the clip, and the host from `time`.
  template <class Kind>
  Value<Kind> add_to(Graph& graph, const Engine& engine, const typename Kind::Shape& shape) const {
    if (!engine.device()) return graph.input<Kind>("frame", shape);
    const Size rows{pieces(static_cast<int>(frames_[0].total() * frames_[0].elemSize()), 16) * 16,
                    static_cast<int>(frames_.size())};
    std::vector<char> bytes(rows.area());
    for (int i = 0; i < rows.height; ++i)
      std::copy(frames_[i].datastart, frames_[i].dataend, &bytes[i * rows.width]);
    const auto clip = graph.constant<Image<char>>("clip", rows, ImageView<const char>{bytes.data(), rows});
    const auto step = graph.state<Record<int>>("step");
    const auto [frame, next] = graph.add(NextFrame<Kind>{shape}, clip, step);
    graph.carry(step, next);
    return frame;
  }

  template <class Kind>
  static Pipeline compile(const Engine& engine, Graph& graph, const Value<Kind>& result) {
    return engine.compile(graph, {graph.add(FirstByte<Kind>{}, result)});
  }

  template <class Kind>
  [[nodiscard]] Timing time(const Engine& engine, Pipeline& pipeline, const Value<Kind>& frame,
                            double seconds) const {
    if (engine.device())
      return time_pipeline(
          pipeline, [&](std::int64_t /*step*/) { return pipeline.submit(); }, seconds);
    std::vector<Buffer<Kind>> buffers;
    for (const cv::Mat& pixels : frames_)
      std::memcpy(buffers.emplace_back(engine.allocate<Kind>(frame.shape)).block.get(), pixels.data,
                  Kind::bytes(frame.shape));
    return time_pipeline(
        pipeline,
        [&](std::int64_t step) { return pipeline.submit(buffers[back_and_forth(step, buffers.size())]); },
        seconds);
  }

 private:
  std::vector<cv::Mat> frames_;
};

inline constexpr Size full_hd{1920, 1080};

}  // namespace marey::bench
