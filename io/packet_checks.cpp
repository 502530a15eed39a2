#include "io/packet_checks.hpp"

#include <cstring>
#include <string_view>

namespace marey::io {
namespace {

std::string_view bytes_in(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

/// Zeros at the end are padding, and so are those before the 1 of a start code.
bool has_zeros_within(std::string_view bytes, std::size_t min_run) {
  const std::string zeros(min_run, '\0');
  while (const void* run = memmem(bytes.data(), bytes.size(), zeros.data(), zeros.size())) {
    const std::size_t after = bytes.find_first_not_of('\0', static_cast<const char*>(run) - bytes.data());
    if (after == std::string_view::npos) return false;
    if (bytes[after] != 1) return true;
    bytes.remove_prefix(after);
  }
  return false;
}

}  // namespace

bool has_blank_sector(const AVPacket& packet, const AVCodecParameters& stream) {
  const bool is_h264 = stream.codec_id == AV_CODEC_ID_H264;
  if (!is_h264 && stream.codec_id != AV_CODEC_ID_HEVC) return false;

  // Only in MP4 and Matroska does each NAL unit begin with its length. Elsewhere a recorder may put its own
  // headers between the units, with short runs of zeros.
  constexpr std::size_t min_run_in_slice = 16, min_run_in_stream = 256;
  const int size_at = is_h264 ? 4 : 21;
  if (stream.extradata_size <= size_at || stream.extradata[0] != 1)
    return has_zeros_within(bytes_in(packet), min_run_in_stream);
  const std::size_t length_bytes = (stream.extradata[size_at] & 3) + 1;
  for (std::string_view rest = bytes_in(packet); rest.size() > length_bytes;) {
    std::size_t length = 0;
    for (const unsigned char byte : rest.substr(0, length_bytes)) length = length << 8 | byte;
    if (length == 0 || length > rest.size() - length_bytes) return false;  // The decoder detects it.
    const std::string_view unit = rest.substr(length_bytes, length);
    const int type = is_h264 ? unit[0] & 31 : unit[0] >> 1 & 63;
    const bool is_slice = is_h264 ? type == 1 || type == 5 : type < 32;
    if (is_slice && has_zeros_within(unit, min_run_in_slice)) return true;
    rest.remove_prefix(length_bytes + length);
  }
  return false;
}

bool has_intact_end(const AVPacket& packet, AVCodecID codec) {
  if (codec != AV_CODEC_ID_MJPEG) return false;
  const std::string_view bytes = bytes_in(packet), padding("\0\xFF", 2);
  return bytes.substr(0, bytes.find_last_not_of(padding) + 1).ends_with("\xFF\xD9");
}

}  // namespace marey::io
