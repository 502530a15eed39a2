// A playback on a thread of its own. No call waits for the engine.
#pragma once

#include <condition_variable>
#include <thread>

#include "viewer/playback/playback.hpp"

namespace marey {

class Player : Playback::Audience {
 public:
  /// `on_news` is called from other threads, whenever there may be more to see.
  explicit Player(std::function<void()> on_news = [] {});

  /// Returns the count that `PlayerStatus::answered` will reach.
  std::int64_t ask(const PlayerRequest& wishes);

  [[nodiscard]] PlayerStatus standing() const;

  /// Brings the caller's copy up to date, and says whether it has changed.
  bool update(Curves& curves);

  std::vector<Span> take_spans() { return log_->take_spans(); }

 private:
  void serve(const std::stop_token& stop);
  void add_note(const std::string& text, bool is_warning);

  void note(const std::string& text) override { add_note(text, false); }
  void warn(const std::string& text) override { add_note(text, true); }
  [[nodiscard]] bool wants_stop() const override;
  void stands(const PlayerStatus& standing) override;
  void reads(std::int64_t frame, std::vector<float> readings) override;
  void forgets_readings_from(std::int64_t frame) override;

  std::function<void()> on_news_;
  std::shared_ptr<SpanLog> log_ = std::make_shared<SpanLog>();

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  std::optional<PlayerRequest> wishes_;
  std::int64_t wish_count_ = 0;
  std::stop_token stop_;
  PlayerStatus standing_;
  std::vector<PlayerStatus::Note> notes_;
  Curves new_readings_;
  std::optional<std::int64_t> forgotten_from_;

  std::jthread thread_;
};

}  // namespace marey
