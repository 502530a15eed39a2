#pragma once

#include "marey/trace.hpp"

namespace marey::viewer {

/// Keeps spans until they are fetched, and only so many if nobody does.
class SpanLog final : public Observer {
 public:
  /// The lane on which a playback marks each frame that it has waited for.
  static inline const std::string frames_lane = "frames";

  void record(Span span) override;

  std::vector<Span> take_spans();

  /// For how long any task or transfer has been under way since the last call. Decoding does not count.
  double take_busy_us();

 private:
  std::mutex mutex_;
  std::vector<Span> spans_;
  std::vector<std::pair<double, double>> busy_;
};

}  // namespace marey::viewer
