#pragma once

#include <any>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <limits>
#include <thread>

#include "engine/images.hpp"
#include "io/frame_source.hpp"
#include "io/reader_lanes.hpp"
#include "marey/engine.hpp"

namespace marey::io {

struct FrameRange {
  std::int64_t begin = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();  ///< Not included.
  /// Frames of one source come at their own times and wait for nobody: of too many, the oldest is dropped.
  bool is_live = false;
  /// Frames that are lost to damage come too, marked as such, so that no number is skipped.
  bool keeps_lost = false;
  /// Colour frames go to the device as soon as they are decoded, for several pipelines to take.
  bool is_uploaded = false;
};

/// One moment as all sources see it.
struct Frames {
  std::int64_t index = 0;
  double time_s = 0;             ///< Of the first source.
  Buffer<GreySet> grey;          ///< Unless only colour was asked for.
  Buffer<ImageSet<Bgr>> colour;  ///< Of the sources that were asked for it.
  Buffer<YuvImage> yuv;          ///< Of the first source, if asked for.
  Buffer<Image<float>> floats;   ///< If asked for: a deep source's grey levels, neither rounded nor bounded.
  ValueRange value_range;        ///< By which those were scaled.
  bool is_lost = false;          ///< To damage, in some source.
  bool follows_loss = false;     ///< The frames before it were lost, and have been passed over.
  std::any attachment;           ///< What a job keeps with the frame on its way.

  /// The first source's frame, in the same memory.
  [[nodiscard]] Buffer<Image<std::uint8_t>> first() const { return {grey.shape.size_of(0), grey.block}; }
  [[nodiscard]] Buffer<Image<Bgr>> first_in_colour() const { return {colour.shape.size_of(0), colour.block}; }

  /// `floats` has three columns for each pixel of a source in colour.
  [[nodiscard]] Buffer<Image<FloatBgr>> floats_in_colour() const {
    return {{floats.shape.width / 3, floats.shape.height}, floats.block};
  }
};

/// Of `Frames::floats`.
Size floats_shape(const FrameSource& source);

/// Fills `frames.floats` from a frame as `source` stores it.
void copy_floats(const FrameSource& source, const cv::Mat& stored, ValueRange range, Frames& frames);

ImageSetShape shape_of(std::span<const std::unique_ptr<FrameSource>> sources);

class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// Nothing once the shortest source has ended. Throws at the frame that cannot be read.
  virtual std::optional<Frames> next() = 0;

  /// False if `next` would have to wait for its frame.
  virtual bool is_ready() { return true; }

  /// After the end: a source that ended while others had more frames.
  [[nodiscard]] virtual const FrameSource* ended_early() const { return nullptr; }
};

/// A reader thread for each source, decoding a few frames ahead and straight into the memory that the
/// device uploads from. Without overlap, a frame is read only once it is asked for.
class FrameFeed final : public FrameReader {
 public:
  /// The last `colour_sources` sources are read in colour. With none of the three layouts, the one
  /// source is read as floats.
  FrameFeed(const Engine& engine, const Sources& sources, FrameRange range, int colour_sources = 0,
            bool in_grey = true, bool in_yuv = false);

  ~FrameFeed() override;

  std::optional<Frames> next() override;
  bool is_ready() override;
  [[nodiscard]] const FrameSource* ended_early() const override { return ended_early_; }

  [[nodiscard]] std::int64_t dropped() const { return dropped_; }

  /// Is called when the feed ends, to wake readers that wait for their sources.
  std::function<void()> on_end;

 private:
  struct Slot {
    Frames frames;
    int unread = 0;  ///< Sources, and then the upload if there is one.
    std::vector<int> ended{};
    std::exception_ptr error{};
  };

  std::optional<Frames> next_slot();
  void read_ahead(int source, const std::stop_token& stop);
  void upload_ahead(const std::stop_token& stop);
  void read_live(const std::stop_token& stop);
  void allocate(Frames& frames) const;
  bool read(int source, Frames& frames);
  static std::optional<double> read_floats(FrameSource& source, Frames& frames);

  const Engine& engine_;
  const Sources& sources_;
  FrameRange range_;
  ImageSetShape grey_shape_;
  ImageSetShape colour_shape_;
  std::optional<YuvShape> yuv_shape_;
  std::optional<Size> floats_shape_;
  int ahead_;
  ReaderLanes lanes_;
  const FrameSource* ended_early_ = nullptr;

  std::atomic<std::int64_t> dropped_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Slot> slots_;  ///< From frame `next_` on.
  std::int64_t next_;
  std::int64_t allowed_end_;
  std::vector<std::jthread> readers_;
};

}  // namespace marey::io
