#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "engine/images.hpp"
#include "engine/yuv.hpp"
#include "io/files.hpp"
#include "io/value_range.hpp"
#include "io/video_hardware.hpp"

namespace marey::io {

class DeepScale;

/// The upright frames of a video or of a series of images.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  [[nodiscard]] virtual const Path& name() const = 0;
  [[nodiscard]] virtual Size size() const = 0;
  [[nodiscard]] virtual double frame_rate() const = 0;

  /// A pixel's width over its height, when it is shown.
  [[nodiscard]] virtual double pixel_aspect() const { return 1; }

  /// False if the first frame is stored as grey.
  [[nodiscard]] virtual bool has_colour() const = 0;

  /// False for images, whose times come from a frame rate that the caller gave.
  [[nodiscard]] virtual bool has_own_times() const = 0;

  /// False for a pipe or a camera.
  [[nodiscard]] virtual bool can_rewind() const { return true; }

  /// Empty if the first frame is stored with 8 bits.
  [[nodiscard]] virtual std::optional<DeepFormat> deep_format() const { return std::nullopt; }

  /// Of a source that can give its frames as YUV.
  [[nodiscard]] virtual std::optional<YuvCoding> yuv_coding() const { return std::nullopt; }

  /// The range by which `read` scales a deep source to 8 bits.
  [[nodiscard]] virtual std::optional<ValueRange> value_range() const { return std::nullopt; }

  /// The frame count that the file declares, for showing progress. It can be missing or wrong.
  [[nodiscard]] virtual std::optional<std::int64_t> expected_frames() const = 0;

  /// The times of all frames, which may need a pass through the file. Empty if only decoding would give them.
  virtual std::vector<double> frame_times_s() { return {}; }

  /// The next `read` gives exactly the frame that reading from the start would give as number `frame`.
  virtual void seek(std::int64_t frame) = 0;

  /// Reads the next frame into those of `grey` and `colour` that have data. Both need `block_slack` bytes
  /// after their last row. Returns the frame's time in seconds, or nothing at the end.
  virtual std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) = 0;

  /// For a source with a `yuv_coding`: the frame that `read` has just given.
  virtual void copy_yuv(YuvImage::View /*yuv*/) {}

  /// Like `read`, but gives a deep source's own values, as grey or BGR.
  virtual std::optional<double> read_stored(cv::Mat& pixels) = 0;

  /// Whether the last frame was lost to damage. It keeps its number and time, with the next good one's
  /// pixels.
  [[nodiscard]] virtual bool was_lost() const { return false; }
};

using Sources = std::vector<std::unique_ptr<FrameSource>>;

/// Base class for a source that wraps another, and forwards its properties.
class SourceWrapper : public FrameSource {
 public:
  explicit SourceWrapper(std::unique_ptr<FrameSource> source) : source_(std::move(source)) {}

  [[nodiscard]] const Path& name() const override { return source_->name(); }
  [[nodiscard]] Size size() const override { return source_->size(); }
  [[nodiscard]] double frame_rate() const override { return source_->frame_rate(); }
  [[nodiscard]] double pixel_aspect() const override { return source_->pixel_aspect(); }
  [[nodiscard]] bool has_colour() const override { return source_->has_colour(); }
  [[nodiscard]] bool has_own_times() const override { return source_->has_own_times(); }
  [[nodiscard]] bool can_rewind() const override { return source_->can_rewind(); }
  [[nodiscard]] std::optional<DeepFormat> deep_format() const override { return source_->deep_format(); }
  [[nodiscard]] std::optional<ValueRange> value_range() const override { return source_->value_range(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return source_->expected_frames();
  }
  std::vector<double> frame_times_s() override { return source_->frame_times_s(); }

 protected:
  [[nodiscard]] FrameSource& source() const { return *source_; }

 private:
  std::unique_ptr<FrameSource> source_;
};

/// Evenly spaced times, for frames that have no timestamps.
std::vector<double> even_times_s(std::int64_t frames, double frame_rate);

/// Callbacks for a source's notes and warnings. They are called on the thread that reads it.
struct Messages {
  std::function<void(const std::string&)> note = [](const std::string& /*text*/) {};
  std::function<void(const std::string&)> warn = [](const std::string& /*text*/) {};
  /// What decodes a video from now on: "software", or the hardware's name.
  std::function<void(const Path&, const std::string&)> decoder = [](const Path& /*video*/,
                                                                    const std::string& /*name*/) {};
};

struct SourceOptions {
  double image_fps = 25;
  int decoder_threads = 0;  ///< 0: one for each core.
  CodecChoice decoder = CodecChoice::software;
  std::function<PendingHardware()> open_hardware = open_video_hardware;
  /// What the caller means to read.
  std::int64_t first_frame = 0, end_frame = std::numeric_limits<std::int64_t>::max();
  bool allows_pipe = false;  ///< The caller reads the source once, from front to back.

  /// Polled, from any thread, while waiting for a pipe or camera. Returning true ends the wait.
  std::function<bool()> wants_stop = [] { return false; };

  bool is_live = false;       ///< No frame may be held back to look ahead.
  bool ignores_exif = false;  ///< Photographs stay as they are stored, which is how COLMAP reads them.

  /// An image of another size than most, or one that cannot be read, is named in a warning and given as lost.
  bool skips_odd_images = false;
  Messages messages{};
  std::shared_ptr<DeepScale> scale{};  ///< Set this to share one scale with other sources.
};

/// Opens a video file, one image, a TIFF stack, a folder of images or a glob.
std::unique_ptr<FrameSource> open_source(const Path& input, const SourceOptions& options = {});

/// The same, but a deep source must still go through `scale_deep_sources`.
std::unique_ptr<FrameSource> open_unscaled_source(const Path& input, const SourceOptions& options);

std::unique_ptr<FrameSource> open_video(const Path& path, const SourceOptions& options);

/// Image files as the frames of a clip. A TIFF stack gives a frame for each page.
std::unique_ptr<FrameSource> open_images(const Path& name, const std::vector<Path>& images,
                                         const SourceOptions& options);

}  // namespace marey::io
