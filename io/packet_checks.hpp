// Signs of damage in a packet's own bytes, where its decoder sees none.
#pragma once

#include "io/ffmpeg.hpp"

namespace marey::io {

/// Whether an H.264 or HEVC slice contains a run of zeros, as left by an unreadable sector or an unfinished
/// download. A valid slice never does, but the decoders often accept it.
bool has_blank_sector(const AVPacket& packet, const AVCodecParameters& stream);

/// True only if the packet's end is known to be intact, so that damage in the next one did not begin in it.
bool has_intact_end(const AVPacket& packet, AVCodecID codec);

}  // namespace marey::io
