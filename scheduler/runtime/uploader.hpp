// Inputs that go to a device once, and ahead of the pipelines that take them.
#pragma once

#include <optional>

#include "marey/trace.hpp"
#include "scheduler/opencl/opencl_device.hpp"

namespace marey::detail {

class Uploader : public std::enable_shared_from_this<Uploader> {
 public:
  Uploader(std::shared_ptr<OpenClDevice> device, std::shared_ptr<Observer> observer)
      : device_(std::move(device)), observer_(std::move(observer)) {}

  /// The same memory, which now has a copy on the device for as long as it is held. If the device fails it
  /// has none, and the pipeline that takes it meets the fault.
  Block upload(Block block, std::size_t bytes);

  struct Ready {
    const cl::Buffer* buffer;
    bool is_first_use;  ///< Reports count the upload for that one.
  };

  /// That copy, if the block has one of these bytes on this device.
  static std::optional<Ready> take_copy(const Block& block, std::size_t bytes, const OpenClDevice& device);

 private:
  struct Copy;

  std::shared_ptr<OpenClDevice> device_;
  std::shared_ptr<Observer> observer_;

  std::mutex upload_mutex_;
  cl::CommandQueue queue_;
  std::int64_t uploads_ = 0;

  std::mutex free_mutex_;
  std::multimap<std::size_t, cl::Buffer> free_;
};

}  // namespace marey::detail
