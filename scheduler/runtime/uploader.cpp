#include "scheduler/runtime/uploader.hpp"

namespace marey::detail {

/// The deleter of an uploaded block, through which the block finds its copy.
struct Uploader::Copy {
  std::shared_ptr<Uploader> uploader;
  Block host;
  std::size_t bytes;
  cl::Buffer buffer;
  bool is_used = false;  ///< Under the uploader's `free_mutex_`.

  void operator()(std::byte* /*memory*/) {
    host.reset();
    const std::lock_guard lock(uploader->free_mutex_);
    uploader->free_.emplace(bytes, std::move(buffer));
  }
};

Block Uploader::upload(Block block, std::size_t bytes) {
  if (!device_->allows_buffer(bytes)) return block;
  std::unique_lock lock(free_mutex_);
  auto recycled = free_.extract(bytes);
  lock.unlock();
  try {
    const cl::Buffer buffer = recycled ? recycled.mapped() : device_->make_buffer(bytes);
    const std::lock_guard uploading(upload_mutex_);
    if (queue_() == nullptr) queue_ = device_->make_queue(false);
    const double begin_us = trace_clock_us();
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, block.get());
    queue_.finish();
    if (observer_) {
      observer_->record({"upload ahead", Activity::upload, "device upload ahead", uploads_++, begin_us,
                         trace_clock_us(), bytes, Span::Kind::transfer});
    }
    return {block.get(), Copy{shared_from_this(), block, bytes, buffer}};
  } catch (const DeviceFault&) {
    return block;
  } catch (const cl::Error&) {
    return block;
  }
}

std::optional<Uploader::Ready> Uploader::take_copy(const Block& block, std::size_t bytes,
                                                   const OpenClDevice& device) {
  Copy* copy = std::get_deleter<Copy>(block);
  const bool fits = copy != nullptr && copy->host.get() == block.get() && copy->bytes >= bytes &&
                    copy->uploader->device_.get() == &device;
  if (!fits) return std::nullopt;
  const std::lock_guard lock(copy->uploader->free_mutex_);
  return Ready{&copy->buffer, !std::exchange(copy->is_used, true)};
}

}  // namespace marey::detail
