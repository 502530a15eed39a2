#pragma once

#include <doctest/doctest.h>

#include "viewer/playback/player.hpp"

namespace marey::test {

using namespace viewer;

/// A playback on the caller's thread, which never waits for a frame's time or for the user to rest.
class Watcher : Playback::Listener {
 public:
  /// Until the wishes are answered.
  const PlayerStatus& ask(const PlayerRequest& request) {
    playback_.receive(request, ++count_);
    while (now.answered < count_) work();
    return now;
  }

  /// Until there is nothing left to do.
  const PlayerStatus& settle(const PlayerRequest& request = {}) {
    ask(request);
    while (playback_.due_us()) work();
    INFO(now.error);
    REQUIRE(now.error.empty());
    return now;
  }

  void work() {
    REQUIRE(playback_.due_us());
    playback_.work();
  }

  /// Since the last call.
  int frames_computed() {
    return static_cast<int>(std::ranges::count(log->take_spans(), SpanLog::frames_lane, &Span::lane));
  }

  template <class Type>
  [[nodiscard]] const Type& layer(const std::string& name) const {
    REQUIRE(now.result->content_of(name) != nullptr);
    return std::get<Type>(*now.result->content_of(name));
  }

  PlayerStatus now;
  Curves curves;

 private:
  void set_status(const PlayerStatus& status) override { now = status; }
  void add_readings(std::int64_t frame, std::vector<float> readings) override {
    curves[frame] = std::move(readings);
  }
  void drop_readings_from(std::int64_t frame) override {
    curves.erase(curves.lower_bound(frame), curves.end());
  }

  Playback playback_{*this};
  std::int64_t count_ = 0;
};

inline JobRequest with(JobRequest request, const std::string& name, const std::string& word) {
  request.given[name] = {word};
  return request;
}

}  // namespace marey::test
