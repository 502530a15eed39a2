// A playback on a thread of its own. No call waits for the engine.
#pragma once

#include <condition_variable>
#include <thread>

#include "viewer/playback/playback.hpp"

namespace marey::viewer {

class Player : Playback::Listener {
 public:
  /// `on_change` is called from other threads, whenever there may be more to see.
  explicit Player(std::function<void()> on_change = [] {});

  /// Returns the count that `PlayerStatus::answered` will reach.
  std::int64_t ask(const PlayerRequest& request);

  [[nodiscard]] PlayerStatus status() const;

  /// Brings the caller's copy up to date, and says whether it has changed.
  bool update(Curves& curves);

  std::vector<Span> take_spans() { return log->take_spans(); }

 private:
  void serve(const std::stop_token& stop);
  void add_note(const std::string& text, bool is_warning);

  void started(const Engine& /*engine*/, const std::string& /*description*/) override {
  }  // The status has it.
  void note(const std::string& text) override { add_note(text, false); }
  void warn(const std::string& text) override { add_note(text, true); }
  [[nodiscard]] bool wants_stop() const override;
  [[nodiscard]] bool is_asked() const override;
  void set_status(const PlayerStatus& status) override;
  void add_readings(std::int64_t frame, std::vector<float> readings) override;
  void drop_readings_from(std::int64_t frame) override;

  std::function<void()> on_change_;

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  std::optional<PlayerRequest> request_;
  std::int64_t request_count_ = 0;
  std::stop_token stop_;
  PlayerStatus status_;
  std::vector<PlayerStatus::Note> notes_;
  Curves new_readings_;
  std::optional<std::int64_t> dropped_from_;

  std::jthread thread_;
};

}  // namespace marey::viewer
