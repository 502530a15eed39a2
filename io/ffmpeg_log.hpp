// FFmpeg logs to standard error unless told not to, and this library never prints. Some damage shows in that
// log alone, so Marey listens to it.
#pragma once

#include <atomic>
#include <vector>

#include "io/ffmpeg.hpp"

namespace marey::io::ffmpeg {

void silence();

/// Makes `flag` be set whenever one of the codec's threads conceals an error, which is before the frame comes
/// out. Call it before `codec` is opened.
void flag_concealment(AVCodecContext& codec, std::atomic<bool>& flag);

/// During its lifetime, collects the file positions at which this thread's demuxers log errors.
class DemuxerErrors {
 public:
  explicit DemuxerErrors(std::vector<std::int64_t>& positions);
  ~DemuxerErrors();
  DemuxerErrors(const DemuxerErrors&) = delete;
  DemuxerErrors& operator=(const DemuxerErrors&) = delete;
};

}  // namespace marey::io::ffmpeg
