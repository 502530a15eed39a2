#pragma once

#include <functional>

#include "io/ffmpeg.hpp"
#include "io/files.hpp"

namespace marey::io {

/// True for "-", which is standard input, and for a named pipe.
bool is_pipe(const Path& path);

/// A pipe as FFmpeg's input. FFmpeg's own reader blocks while the writer is silent, and cannot be stopped.
class PipeInput {
 public:
  PipeInput(const Path& path, std::function<bool()> wants_stop);
  ~PipeInput();
  PipeInput(const PipeInput&) = delete;
  PipeInput& operator=(const PipeInput&) = delete;

  [[nodiscard]] AVIOContext* context() const { return context_; }

 private:
  int read(std::uint8_t* bytes, int max_bytes);

  int descriptor_;
  std::function<bool()> wants_stop_;
  AVIOContext* context_ = nullptr;
};

}  // namespace marey::io
