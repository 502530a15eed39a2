// FFmpeg logs to standard error unless told not to, and this library never prints. Some damage shows in that
// log alone, so Marey listens to it.
#pragma once

#include <atomic>
#include <vector>

#include "io/ffmpeg.hpp"

namespace marey::io::ffmpeg {

void silence();

/// Before `codec` is opened: has `flag` set whenever one of its threads paints over damage. That happens
/// before the frame comes out.
void flag_concealment(AVCodecContext& codec, std::atomic<bool>& flag);

/// While it lives, collects the places in their files at which this thread's demuxers meet errors.
class DemuxerErrors {
 public:
  explicit DemuxerErrors(std::vector<std::int64_t>& positions);
  ~DemuxerErrors();
  DemuxerErrors(const DemuxerErrors&) = delete;
  DemuxerErrors& operator=(const DemuxerErrors&) = delete;
};

}  // namespace marey::io::ffmpeg
