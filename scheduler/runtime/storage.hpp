#pragma once

#include "scheduler/runtime/frame_request.hpp"

namespace marey::detail {

/// The suspect of an `UnfitTask` that the device has no room for.
inline constexpr auto lack_of_memory = "lack of memory";

/// The memory of every value, as rings that frames step through. A ring has one slot more than there
/// are frames in flight, because the oldest frame still reads the state that the one before it left.
/// On a device, values and scratch whose lifetimes do not overlap share their buffers.
class Storage {
 public:
  /// Throws an `UnfitTask` if a buffer is too large for its device, or all of them together are.
  Storage(const Machine& machine, const Work& work, const Schedule& schedule, int ring_size);

  [[nodiscard]] int ring_size() const { return ring_size_; }
  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }

  /// Where `value` lies as `frame` sees it.
  [[nodiscard]] const Block& on_host(int value, std::int64_t frame) const;
  [[nodiscard]] const cl::Buffer& on_device(int value, Site site, std::int64_t frame) const;

  /// The buffers for a task's calls of `DeviceContext::scratch`, in order. All frames share them.
  [[nodiscard]] const std::vector<cl::Buffer>& scratch(int task, Site site) const {
    return scratch_.at({task, site});
  }

  /// Whether the device's buffer is a view of the host's block.
  [[nodiscard]] bool is_shared(int value, Site site) const;
  /// Whether the device's buffer may be another one in every frame.
  [[nodiscard]] bool changes_buffer(int value, Site site) const;
  /// Whether the latest frame brought this input on the device.
  [[nodiscard]] bool came_on_device(int value) const { return rings_[value].came_on_device; }

  /// Gives `frame` its inputs, and new memory for its outputs: the caller may still hold the old.
  void begin_frame(std::int64_t frame, const FrameRequest& request);

  /// Lets go of the inputs that no later frame reads, so that an idle pipeline holds none.
  void end_frame(std::int64_t frame);

  /// Large values that only pass between host tasks have memory from their writer's start to their last
  /// reader's end, and not a ring's worth. Calls of `end_task` must not overlap.
  void begin_task(int task, std::int64_t frame);
  void end_task(int task, std::int64_t frame);

  /// The state that `frame` starts from. It can be read from the end of the frame before until `frame`
  /// has ended and another has begun, and written while no frame is in flight.
  [[nodiscard]] StateBytes read_state(int state, std::int64_t frame) const;
  void write_state(int state, std::int64_t frame, std::span<const std::byte> bytes);

 private:
  struct Rings {
    std::vector<Block> host;
    std::map<Site, std::vector<cl::Buffer>> devices;
    std::vector<int> reads_left;  ///< Only for a value with short-lived host memory.

    // For a value that may be in a buffer of the caller's.
    bool needs_slack = false;
    std::vector<cl::Buffer> copies;  ///< For frames in which kernels cannot use that buffer. Made on demand.
    std::atomic<bool> came_on_device = false;
  };

  /// A share of a device's memory, given back when this ends.
  using Claim = std::shared_ptr<void>;

  void allocate_on_device(Site site);
  void claim_memory(Site site, std::size_t bytes, const std::map<int, std::size_t>& bytes_by_task);
  void allocate_on_host(int value);
  [[nodiscard]] bool may_be_callers(int value) const;
  void bind_callers_buffer(int value, std::int64_t frame, const CallerBuffers& buffers);
  Block download_input(int value, const CallerBuffers& buffers);
  cl::Buffer make_buffer(Site site, std::size_t bytes);
  void replace_block(int value, std::int64_t frame, Block block);

  const Machine& machine_;
  const Work& work_;
  const Schedule& schedule_;
  int ring_size_;
  std::vector<Claim> claims_;
  std::vector<Rings> rings_;
  std::shared_ptr<MemoryPool> short_lived_pool_ = std::make_shared<MemoryPool>();
  std::map<std::pair<int, Site>, std::vector<cl::Buffer>> scratch_;
  std::atomic<std::size_t> device_bytes_ = 0;
};

}  // namespace marey::detail
