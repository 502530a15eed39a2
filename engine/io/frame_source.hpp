#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/images.hpp"
#include "engine/io/files.hpp"

namespace marey {

/// The upright frames of a video or of a series of images.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  [[nodiscard]] virtual const Path& name() const = 0;
  [[nodiscard]] virtual Size size() const = 0;
  [[nodiscard]] virtual double frame_rate() const = 0;

  /// False if the first frame is stored as grey.
  [[nodiscard]] virtual bool has_colour() const = 0;

  /// False for images, whose times come from a frame rate that the caller gave.
  [[nodiscard]] virtual bool has_own_times() const = 0;

  /// What the file declares, for showing progress. It can be missing or wrong.
  [[nodiscard]] virtual std::optional<std::int64_t> expected_frames() const = 0;

  /// Of all frames, which may take reading through the file. Empty if only decoding would tell.
  virtual std::vector<double> frame_times_s() { return {}; }

  /// The next `read` gives exactly the frame that reading from the start would give as number `frame`.
  virtual void seek(std::int64_t frame) = 0;

  /// Reads the next frame into those of `grey` and `colour` that have data. Both need `block_slack` bytes
  /// after their last row. Returns the frame's time in seconds, or nothing at the end.
  virtual std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) = 0;
};

/// The times of frames that have none of their own.
std::vector<double> even_times_s(std::int64_t frames, double frame_rate);

struct SourceOptions {
  double image_fps = 25;
  int decoder_threads = 0;   ///< 0: one for each core.
  bool allows_pipe = false;  ///< The caller reads the source once, from front to back.

  /// Ends the wait for a silent pipe or camera. Any thread may call it.
  std::function<bool()> wants_stop = [] { return false; };
};

/// Opens a video file, one image, a folder of images or a glob.
std::unique_ptr<FrameSource> open_source(const Path& input, const SourceOptions& options = {});

}  // namespace marey
