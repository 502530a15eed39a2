// A graph that has been placed, given memory and bound to kernels, ready to take frames.
#pragma once

#include <functional>
#include <future>
#include <map>

#include "marey/graph.hpp"
#include "marey/report.hpp"

namespace marey {

namespace detail {
class Supervisor;
struct Recording;

struct OutputMemory {
  int value;
  bool is_on_device;
  std::shared_ptr<void> memory;  ///< A host block, or a `cl_mem`.
};
using Results = std::vector<OutputMemory>;

/// The arguments of one `submit`.
struct FrameData {
  std::vector<Block> inputs;              ///< Null for one that is on the device.
  std::map<int, void*> device_buffers{};  ///< The caller's `cl_mem`, by input or output value.
};

struct StateBytes {
  Block block;
  std::size_t size;
};
using States = std::map<int, StateBytes>;
}  // namespace detail

/// A graph's state between two frames. It fits any pipeline compiled from that graph with the same outputs,
/// on any device.
class Snapshot {
 public:
  /// The host memory that it takes.
  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class Pipeline;
  detail::States states_;
};

/// An extra argument of `Pipeline::submit`, which has one of the device outputs written into your `cl_mem`.
/// If that is larger than the output, up to `block_slack` bytes after the output may be overwritten too.
struct DeviceOutput {
  ValueId value;
  void* memory = nullptr;
};

/// A frame in flight. Its results stay valid for as long as it is held. Holding it does not stall the
/// pipeline.
class Pending {
 public:
  /// Waits for the frame, and rethrows what a task threw.
  template <class Kind>
  [[nodiscard]] typename Kind::ConstView get(const Value<Kind>& output) const& {
    return Kind::view(static_cast<std::byte*>(memory_of(output, false)), output.shape);
  }
  template <class Kind>
  void get(const Value<Kind>& output) const&& = delete;  // The view would outlive its memory.

  /// The same for a device output. The buffer is ready for use on any queue. It is recycled when this
  /// `Pending` is gone and nobody else has retained it, after the commands that are then in
  /// `EngineOptions::queue`.
  template <class Kind>
  [[nodiscard]] DeviceBuffer<Kind> on_device(const Value<Kind>& output) const& {
    return {output.shape, memory_of(output, true)};
  }
  template <class Kind>
  void on_device(const Value<Kind>& output) const&& = delete;

  void wait() const { results_.get(); }
  [[nodiscard]] bool ready() const;

 private:
  friend class Pipeline;
  friend struct detail::Recording;
  explicit Pending(std::shared_future<detail::Results> results) : results_(std::move(results)) {}
  [[nodiscard]] void* memory_of(ValueId output, bool is_on_device) const;

  std::shared_future<detail::Results> results_;
};

/// One thread at a time may call a pipeline. Different pipelines are independent.
class Pipeline {
 public:
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  ~Pipeline();  ///< Finishes the frames in flight.

  /// Starts a frame, waiting only while `depth()` frames are in flight. An `ImageView` is copied. A
  /// `Buffer` is used in place, and must not be written to again. Throws unless each has the type and
  /// the shape of its input.
  ///
  /// A `DeviceBuffer` is used in place too. The frame starts after all commands that are in
  /// `EngineOptions::queue` now. Until it has ended, do not write to its device inputs, and do not use the
  /// buffer of a `DeviceOutput`.
  template <class... Inputs>
  Pending submit(const Inputs&... inputs) {
    detail::FrameData frame;
    (stage(frame, inputs), ...);
    return submit_frame(std::move(frame));
  }

  /// One input of any type, as `submit` takes it.
  class Input {
   public:
    template <class Given>
    explicit Input(Given given)
        : stage_([given](Pipeline& pipeline, detail::FrameData& frame) { pipeline.stage(frame, given); }) {}

   private:
    friend class Pipeline;
    std::function<void(Pipeline&, detail::FrameData&)> stage_;
  };

  /// `submit` for a caller that learns the number of inputs only at run time.
  Pending submit_list(const std::vector<Input>& inputs) {
    detail::FrameData frame;
    for (const Input& input : inputs) input.stage_(*this, frame);
    return submit_frame(std::move(frame));
  }

  /// How many frames can be in flight. It does not change.
  [[nodiscard]] int depth() const;

  /// These first finish the frames in flight. Once a task has failed, frames that depend on its
  /// state fail too, until `restore`.
  [[nodiscard]] Snapshot save();
  void restore(const Snapshot& snapshot);
  template <class Kind, class Contents>
  void set(const Value<Kind>& state, const Contents& contents) {
    std::vector<std::byte> bytes(Kind::bytes(state.shape));
    Kind::copy(contents, Kind::view(bytes.data(), state.shape));
    set_bytes(state, bytes);
  }
  /// Sets one state back to all zero bytes.
  template <class Kind>
  void clear(const Value<Kind>& state) {
    set_bytes(state, std::vector<std::byte>(Kind::bytes(state.shape)));
  }

  /// Sets all state back to all zero bytes, and recovers from a failed task as `restore` does.
  void clear();

  /// Any thread may call this, at any time.
  [[nodiscard]] PipelineReport report() const;

 private:
  friend class Engine;
  friend struct detail::Recording;
  explicit Pipeline(std::unique_ptr<detail::Supervisor> supervisor);

  template <class Kind>
  void stage(detail::FrameData& frame, const Buffer<Kind>& buffer) {
    check_input(frame, detail::InputType::of<Kind>(buffer.shape), Kind::bytes(buffer.shape));
    frame.inputs.push_back(buffer.block);
  }
  template <class Kind>
  void stage(detail::FrameData& frame, const DeviceBuffer<Kind>& buffer) {
    const int value =
        check_input(frame, detail::InputType::of<Kind>(buffer.shape), Kind::bytes(buffer.shape));
    frame.inputs.emplace_back();
    frame.device_buffers[value] = buffer.memory;
  }
  template <class T>
  void stage(detail::FrameData& frame, ImageView<T> image) {
    using Kind = Image<std::remove_const_t<T>>;
    check_input(frame, detail::InputType::of<Kind>(image.size), Kind::bytes(image.size));
    constexpr int bytes = sizeof(T);
    frame.inputs.push_back(stage_rows({reinterpret_cast<const std::byte*>(image.data),
                                       {image.size.width * bytes, image.size.height},
                                       image.stride * bytes}));
  }
  void stage(detail::FrameData& frame, DeviceOutput output);

  /// Checks what is given for the frame's next input, and returns that input's value.
  int check_input(const detail::FrameData& frame, const detail::InputType& given, std::size_t bytes);
  Block stage_rows(ImageView<const std::byte> rows);
  Pending submit_frame(detail::FrameData frame);
  void set_bytes(ValueId state, std::span<const std::byte> bytes);

  std::unique_ptr<detail::Supervisor> supervisor_;
};

}  // namespace marey
