// Signs of damage in a packet's own bytes, where its decoder sees none.
#pragma once

#include "io/ffmpeg.hpp"

namespace marey::io {

/// Whether a slice of H.264 or HEVC has a run of zeros within it, as an unreadable sector or an unfinished
/// download leaves. Those formats never do, but their decoders often make a picture of it.
bool has_blank_sector(const AVPacket& packet, const AVCodecParameters& stream);

/// For the packet before a broken one: false unless the damage is known not to have begun in it.
bool ends_whole(const AVPacket& packet, AVCodecID codec);

}  // namespace marey::io
