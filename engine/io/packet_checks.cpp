#include "engine/io/packet_checks.hpp"

#include <cstring>
#include <string_view>

namespace marey {
namespace {

std::string_view bytes_in(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

/// The first byte after the first long run of zeros; 0 if there is none. Zeros at the end are padding.
char byte_after_zeros(std::string_view bytes) {
  static constexpr std::array<char, 16> zeros{};
  const void* run = memmem(bytes.data(), bytes.size(), zeros.data(), zeros.size());
  if (run == nullptr) return 0;
  const std::size_t after = bytes.find_first_not_of('\0', static_cast<const char*>(run) - bytes.data());
  return after == std::string_view::npos ? '\0' : bytes[after];
}

}  // namespace

bool has_blank_sector(const AVPacket& packet, const AVCodecParameters& stream) {
  const bool is_h264 = stream.codec_id == AV_CODEC_ID_H264;
  if (!is_h264 && stream.codec_id != AV_CODEC_ID_HEVC) return false;

  // Only in MP4 and Matroska does each unit begin with its length. Elsewhere, zeros may be a lost transport
  // packet, which the container tells of, or padding.
  const int size_at = is_h264 ? 4 : 21;
  if (stream.extradata_size <= size_at || stream.extradata[0] != 1) return false;
  const std::size_t length_bytes = (stream.extradata[size_at] & 3) + 1;
  for (std::string_view rest = bytes_in(packet); rest.size() > length_bytes;) {
    std::size_t length = 0;
    for (const unsigned char byte : rest.substr(0, length_bytes)) length = length << 8 | byte;
    if (length == 0 || length > rest.size() - length_bytes) return false;  // The decoder sees that.
    const std::string_view unit = rest.substr(length_bytes, length);
    const int type = is_h264 ? unit[0] & 31 : unit[0] >> 1 & 63;
    const bool is_slice = is_h264 ? type == 1 || type == 5 : type < 32;
    // A 1 ends a start code, which some recorders leave between the slices of one unit.
    if (const char after = is_slice ? byte_after_zeros(unit) : '\0'; after != 0 && after != 1) return true;
    rest.remove_prefix(length_bytes + length);
  }
  return false;
}

bool notices_broken_end(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_MPEG1VIDEO || codec == AV_CODEC_ID_MPEG2VIDEO ||
         codec == AV_CODEC_ID_MPEG4;
}

bool ends_whole(const AVPacket& packet, AVCodecID codec) {
  if (codec != AV_CODEC_ID_MJPEG) return notices_broken_end(codec);
  const std::string_view bytes = bytes_in(packet), padding("\0\xFF", 2);
  return bytes.substr(0, bytes.find_last_not_of(padding) + 1).ends_with("\xFF\xD9");
}

}  // namespace marey
