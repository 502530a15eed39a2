// With MAREY_CAMERA_FRAMES set, /dev/zero answers as a Video4Linux camera that is unplugged after so many
// frames. They are 64x48 and 50 a second, and frame n has the grey level n all over.
#include <dlfcn.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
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
      case VIDIOC_G_FMT:
      case VIDIOC_S_FMT:
        static_cast<v4l2_format*>(argument)->fmt.pix = {width, height, V4L2_PIX_FMT_GREY, V4L2_FIELD_NONE};
        return 0;
      case VIDIOC_G_PARM:
        static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, 50};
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
    due_ = Clock::now() + std::chrono::milliseconds(20);
    buffer.index = queued_.front();
    queued_.pop_front();
    buffer.bytesused = width * height;
    buffer.timestamp = {9000 + frame_ / 50, frame_ % 50 * 20000};
    std::memset(buffers_[buffer.index], frame_++, buffer.bytesused);
    return 0;
  }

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
