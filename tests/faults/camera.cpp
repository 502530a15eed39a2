// With MAREY_CAMERA_FRAMES set, /dev/zero answers as a Video4Linux camera that is unplugged after so many
// frames. They are 64x48 and 50 a second, and frame n has the grey level n all over. With MAREY_CAMERA_JPEG
// it is a webcam that is set to Motion JPEG, and gives that file. As in the driver for USB cameras, setting
// the format resets the rate, to 5 a second.
#include <dlfcn.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <vector>

namespace {

class FakeCamera {
 public:
  static bool is(int descriptor) {
    struct stat own {
    }, zero{};
    return std::getenv("MAREY_CAMERA_FRAMES") != nullptr && fstat(descriptor, &own) == 0 &&
           stat("/dev/zero", &zero) == 0 && S_ISCHR(own.st_mode) && own.st_rdev == zero.st_rdev;
  }

  void add_buffer(void* memory) { buffers_.push_back(memory); }

  /// An error number.
  int answer(unsigned request, void* argument) {
    auto* buffer = static_cast<v4l2_buffer*>(argument);
    switch (request) {
      case VIDIOC_QUERYCAP:
        static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
      case VIDIOC_S_FMT:
        is_jpeg_ =
            !jpeg_.empty() && static_cast<v4l2_format*>(argument)->fmt.pix.pixelformat == V4L2_PIX_FMT_MJPEG;
        if (!jpeg_.empty()) rate_ = 5;
        [[fallthrough]];
      case VIDIOC_G_FMT:
        static_cast<v4l2_format*>(argument)->fmt.pix = {
            width, height, is_jpeg_ ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_GREY, V4L2_FIELD_NONE};
        return 0;
      case VIDIOC_S_PARM:
        rate_ =
            static_cast<int>(static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe.denominator);
        return 0;
      case VIDIOC_G_PARM:
        static_cast<v4l2_streamparm*>(argument)->parm.capture = {
            V4L2_CAP_TIMEPERFRAME, 0, {1, static_cast<unsigned>(rate_)}};
        return 0;
      case VIDIOC_REQBUFS:
        static_cast<v4l2_requestbuffers*>(argument)->count = 8;
        return 0;
      case VIDIOC_QUERYBUF:
        buffer->length = width * height;
        return 0;
      case VIDIOC_QBUF:
        queued_.push_back(buffer->index);
        return 0;
      case VIDIOC_DQBUF:
        return take_frame(*buffer);
      case VIDIOC_G_INPUT:
      case VIDIOC_ENUMINPUT:
      case VIDIOC_STREAMON:
      case VIDIOC_STREAMOFF:
        return 0;
      default:
        return ENODATA;
    }
  }

 private:
  static constexpr unsigned width = 64, height = 48;
  using Clock = std::chrono::steady_clock;

  int take_frame(v4l2_buffer& buffer) {
    if (frame_ == std::atoi(std::getenv("MAREY_CAMERA_FRAMES"))) return ENODEV;
    if (queued_.empty() || Clock::now() < due_) return EAGAIN;
    due_ = Clock::now() + std::chrono::milliseconds(1000 / rate_);
    buffer.index = queued_.front();
    queued_.pop_front();
    const std::string bytes = is_jpeg_ ? jpeg_ : std::string(width * height, static_cast<char>(frame_));
    buffer.bytesused = bytes.size();
    buffer.timestamp = {9000 + frame_ / rate_, frame_ % rate_ * (1'000'000 / rate_)};
    bytes.copy(static_cast<char*>(buffers_[buffer.index]), bytes.size());
    ++frame_;
    return 0;
  }

  static std::string read_jpeg() {
    const char* path = std::getenv("MAREY_CAMERA_JPEG");
    std::ifstream file(path != nullptr ? path : "", std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::string jpeg_ = read_jpeg();
  bool is_jpeg_ = !jpeg_.empty();
  int rate_ = 50;
  std::vector<void*> buffers_;
  std::deque<unsigned> queued_;
  Clock::time_point due_;
  int frame_ = 0;
};

FakeCamera& fake_camera() {
  static FakeCamera camera;
  return camera;
}

}  // namespace

extern "C" int marey_ioctl(int descriptor, unsigned long request, void* argument) __asm__("ioctl");
extern "C" int marey_ioctl(int descriptor, unsigned long request, void* argument) {
  if (!FakeCamera::is(descriptor))
    return reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"))(descriptor, request,
                                                                                         argument);
  errno = fake_camera().answer(static_cast<unsigned>(request), argument);
  return errno == 0 ? 0 : -1;
}

extern "C" void* mmap64(void* place, size_t bytes, int access, int flags, int descriptor, off64_t offset) {
  void* memory = reinterpret_cast<decltype(&mmap64)>(dlsym(RTLD_NEXT, "mmap64"))(place, bytes, access, flags,
                                                                                 descriptor, offset);
  if (FakeCamera::is(descriptor)) fake_camera().add_buffer(memory);
  return memory;
}
