#pragma once

#include "scheduler/runtime/machine.hpp"

namespace marey::detail {

/// The memory of every value, as rings that frames step through. A ring has one place more than there
/// are frames in flight, because the oldest frame still reads the state that the one before it left.
class Storage {
 public:
  Storage(const Machine& machine, const Work& work, const Schedule& schedule, int ring_size);

  [[nodiscard]] int ring_size() const { return ring_size_; }
  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }

  /// Where `value` lies as `frame` sees it.
  [[nodiscard]] const Block& on_host(int value, std::int64_t frame) const;
  [[nodiscard]] const cl::Buffer& on_device(int value, Site site, std::int64_t frame) const;

  /// Whether the device's buffer is the host's block, and whether that is a new one in every frame.
  [[nodiscard]] bool is_shared(int value, Site site) const;
  [[nodiscard]] bool changes_buffer(int value, Site site) const;

  /// Gives `frame` its inputs, and new memory for its outputs: the caller may still hold the old.
  void begin_frame(std::int64_t frame, const std::vector<Block>& inputs);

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
    std::vector<int> reads_left;  ///< Only for a value that is lent its memory.
  };

  void allocate(int value);
  void replace_block(int value, std::int64_t frame, Block block);

  const Machine& machine_;
  const Work& work_;
  const Schedule& schedule_;
  int ring_size_;
  std::vector<Rings> rings_;
  std::shared_ptr<MemoryPool> lender_ = std::make_shared<MemoryPool>();
  std::size_t device_bytes_ = 0;
};

}  // namespace marey::detail
