// The checkpoints from which a job can go on at some of its frames.
#pragma once

#include "viewer/playback/job_session.hpp"

namespace marey::viewer {

class Checkpoints {
 public:
  struct Entry {
    Checkpoint checkpoint;
    bool is_exact;  ///< It comes from all earlier frames, under the present settings.
  };

  explicit Checkpoints(std::size_t max_bytes = std::size_t{256} << 20) : max_bytes_(max_bytes) {}

  /// Whether such a checkpoint would be better than what there is.
  [[nodiscard]] bool lacks(std::int64_t frame, bool is_exact) const;

  /// When there is no more room, the one that has the nearest neighbours goes, but never that of `playhead`.
  void add(const Entry& entry, std::int64_t playhead);

  [[nodiscard]] std::optional<Entry> latest_up_to(std::int64_t frame, bool must_be_exact) const;
  void drop(std::int64_t frame);

  /// Those after this frame are exact no longer.
  void outdate_after(std::int64_t frame);

 private:
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::map<std::int64_t, Entry> checkpoints_;
};

}  // namespace marey::viewer
