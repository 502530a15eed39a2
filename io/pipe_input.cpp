#include "io/pipe_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

namespace marey::io {

bool is_pipe(const Path& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_fifo(path, ignored);
}

PipeInput::PipeInput(const Path& path, std::function<bool()> wants_stop)
    : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)),
      wants_stop_(std::move(wants_stop)) {
  if (descriptor_ < 0) throw file_error(path, std::strerror(errno));
  constexpr int buffer_bytes = 1 << 16;
  const auto call = [](void* self, std::uint8_t* bytes, int max_bytes) {
    return static_cast<PipeInput*>(self)->read(bytes, max_bytes);
  };
  context_ = avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(buffer_bytes)), buffer_bytes, 0, this,
                                call, nullptr, nullptr);
}

PipeInput::~PipeInput() {
  av_freep(&context_->buffer);
  avio_context_free(&context_);
  close(descriptor_);
}

int PipeInput::read(std::uint8_t* bytes, int max_bytes) {
  constexpr int poll_ms = 50;
  while (!wants_stop_()) {
    pollfd readable{descriptor_, POLLIN, 0};
    if (poll(&readable, 1, poll_ms) <= 0) continue;
    const auto count = ::read(descriptor_, bytes, max_bytes);
    if (count >= 0) return count == 0 ? AVERROR_EOF : static_cast<int>(count);
    if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

}  // namespace marey::io
