#pragma once

#include "scheduler/runtime/machine.hpp"
#include "scheduler/runtime/schedule.hpp"

namespace marey::detail {

/// The memory of every value, as rings that frames step through. A ring has one place more than there
/// are frames in flight, because the oldest frame still reads the state that the one before it left.
class Storage {
 public:
  Storage(const Machine& machine, const Schedule& schedule, int ring_size);

  [[nodiscard]] int ring_size() const { return ring_size_; }
  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }

  /// Where `value` lies as `frame` sees it.
  [[nodiscard]] const Block& on_host(int value, std::int64_t frame) const;
  [[nodiscard]] const cl::Buffer& on_device(int value, std::int64_t frame) const;

  /// Gives `frame` its inputs, and new memory for its outputs: the caller may still hold the old.
  void begin_frame(std::int64_t frame, std::vector<Block> inputs);

  [[nodiscard]] Block fresh_block(int value) const;

  /// Large values that only pass between host tasks have memory from their writer's start to their last
  /// reader's end, and not a ring's worth. Calls of `end_task` must not overlap.
  void begin_task(int task, std::int64_t frame);
  void end_task(int task, std::int64_t frame);

  /// The state that `frame` will start from. No frame may be in flight.
  [[nodiscard]] std::vector<std::byte> read_state(int state, std::int64_t frame) const;
  void write_state(int state, std::int64_t frame, std::span<const std::byte> bytes);

 private:
  struct Rings {
    std::vector<Block> host;
    std::vector<cl::Buffer> device;
    std::vector<int> reads_left;  ///< Only for a value that is lent its memory.
  };

  const Machine& machine_;
  const Schedule& schedule_;
  int ring_size_;
  std::vector<Rings> rings_;
  std::shared_ptr<MemoryPool> lender_ = std::make_shared<MemoryPool>(nullptr);
  std::size_t device_bytes_ = 0;
};

}  // namespace marey::detail
