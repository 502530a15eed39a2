#include "io/video_hardware.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

#include "io/ffmpeg.hpp"
#include "marey/devices.hpp"

namespace marey::io {
namespace {

class FfmpegHardware final : public VideoHardware {
 public:
  FfmpegHardware(const char* name, AVBufferRef* device) : name_(name), device_(device) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] AVBufferRef* device() const override { return device_; }

  [[nodiscard]] std::optional<int> format_of(const AVFrame& decoded) const override {
    if (decoded.hw_frames_ctx == nullptr) return std::nullopt;
    return reinterpret_cast<const AVHWFramesContext*>(decoded.hw_frames_ctx->data)->sw_format;
  }

  bool download(const AVFrame& decoded, AVFrame& to) override {
    return av_hwframe_transfer_data(&to, &decoded, 0) >= 0;
  }

 private:
  const char* name_;
  AVBufferRef* device_;
};

VideoHardware* first_that_opens() {
  // OpenCL's drivers are tried in a child process, which would inherit a driver that is half started.
  std::ignore = list_devices();
  ffmpeg::silence();
  for (const auto& [type, name] : {std::pair{AV_HWDEVICE_TYPE_CUDA, "NVDEC"},
                                   {AV_HWDEVICE_TYPE_D3D11VA, "D3D11"},
                                   {AV_HWDEVICE_TYPE_VIDEOTOOLBOX, "VideoToolbox"},
                                   {AV_HWDEVICE_TYPE_VAAPI, "VA-API"}}) {
    AVBufferRef* device = nullptr;
    if (av_hwdevice_ctx_create(&device, type, nullptr, nullptr, 0) < 0) continue;
    // It is never closed: when the process ends, its driver may have shut down first.
    static VideoHardware* const hardware = new FfmpegHardware(name, device);
    return hardware;
  }
  return nullptr;
}

}  // namespace

PendingHardware open_video_hardware() {
  static const PendingHardware hardware = std::async(std::launch::async, first_that_opens);
  return hardware;
}

}  // namespace marey::io
