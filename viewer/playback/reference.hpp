// Side A of a comparison: the job under the settings that were kept, which follows side B frame by frame.
#pragma once

#include "viewer/playback/player.hpp"

namespace marey::viewer {

class Reference {
 public:
  /// Starts from what B shows now. A pipe cannot be opened again, so then A has only that one frame.
  Reference(JobRequest request, const LayerChoices& layers, const PlayerStatus& kept, Curves curves,
            std::function<void()> on_change);

  /// For B's thread, as a `FrameSupplier`. Gives nothing at once for the frame that it gave last.
  ShownFrame follow(std::int64_t frame, const std::function<bool()>& gives_up);

  // These are for the window's thread.

  void show_layers(const LayerChoices& layers);

  /// Takes A's news, and pairs them with B's.
  void update(const PlayerStatus& b);

  /// The frame that B shows. It has no result if A lacks that frame, and `why_none` then says why.
  [[nodiscard]] const ShownFrame& shown() const { return shown_; }
  [[nodiscard]] const std::string& why_none() const { return why_none_; }
  [[nodiscard]] const Curves& curves() const { return curves_; }
  [[nodiscard]] const JobRequest& request() const { return request_; }
  [[nodiscard]] bool is_idle() const { return is_idle_; }

 private:
  JobRequest request_;
  ShownFrame kept_;  ///< It stands in until A has worked out as good a result itself.
  ShownFrame shown_;
  std::string why_none_;
  Curves curves_;
  bool is_idle_ = false;

  std::int64_t followed_frame_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Player> player_;
};

}  // namespace marey::viewer
