// The video engine of a GPU, through FFmpeg's device layer.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>

struct AVBufferRef;
struct AVFrame;

namespace marey::io {

enum class CodecChoice { automatic, software, hardware };

class VideoHardware {
 public:
  virtual ~VideoHardware() = default;

  /// Of its interface, such as "VA-API".
  [[nodiscard]] virtual std::string name() const = 0;

  /// FFmpeg's device context.
  [[nodiscard]] virtual AVBufferRef* device() const = 0;

  /// How `download` lays out this frame's pixels; nothing if it was not decoded here.
  [[nodiscard]] virtual std::optional<int> format_of(const AVFrame& decoded) const = 0;

  /// `to` has that format, and its memory.
  virtual bool download(const AVFrame& decoded, AVFrame& to) = 0;
};

/// Null if there is none.
using PendingHardware = std::shared_future<VideoHardware*>;

/// Opens the machine's video engine in the background, once for the process.
PendingHardware open_video_hardware();

/// Whether a clip is long enough to repay the start of the hardware, which takes up to half a second.
inline bool repays_hardware(double frames, double pixels) { return frames * pixels >= 6e8; }

}  // namespace marey::io
