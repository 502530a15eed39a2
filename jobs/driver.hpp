#pragma once

#include "jobs/output.hpp"

namespace marey::jobs {

/// The frames that a job has, and how they depend on each other.
struct FrameInfo {
  io::FrameRange frames;   ///< The end is as far as the files tell.
  bool has_state = false;  ///< A frame's result depends on earlier frames.
  int look_ahead = 0;      ///< It also depends on so many later ones.
  /// Warm-up frames after a seek that give an approximate result; none if it cannot be approximated.
  std::optional<int> warm_up{};
  bool can_seek = true;
};

struct SeekPosition {
  std::int64_t frame;
  std::shared_ptr<const SavedState> state{};              ///< Without one, this frame is taken for the first.
  std::function<bool(std::int64_t frame)> wants_state{};  ///< Before which of the later frames to save it.
};

/// Computes a job's frames. `GraphDriver` does so for one graph, and a job with several passes has its own.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Compiles for the outputs that are wanted. A `seek` must follow.
  virtual FrameInfo start() = 0;

  /// False if the state does not fit the present settings.
  virtual bool seek(const SeekPosition& position) = 0;

  /// Nothing after the last frame. With `runs_ahead`, later frames are started too. If the input breaks off,
  /// the frames in flight come before the error.
  virtual std::optional<Frame> next(bool runs_ahead) = 0;

  /// After the end: a source that ended while others had more frames.
  [[nodiscard]] virtual const io::FrameSource* ended_early() const = 0;

  /// For a driver whose frames do not all bring their state: whether frames are in flight, and the state
  /// that the last of them leaves.
  [[nodiscard]] virtual bool is_busy() const { return false; }
  virtual std::shared_ptr<const SavedState> save() { return nullptr; }
};

}  // namespace marey::jobs
