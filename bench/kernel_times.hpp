#pragma once

#include <map>

#include "marey/trace.hpp"

namespace marey::bench {

/// Adds up the device's time for each kernel.
class KernelTimes final : public Observer {
 public:
  void record(Span span) override;

  /// Each kernel's microseconds and launches a frame since the last call, the slowest first.
  std::string take_summary();

 private:
  struct Total {
    double us = 0;
    int launches = 0;
    int frames = 0;
    std::int64_t last_frame = -1;
  };

  std::mutex mutex_;
  std::map<std::string, Total> totals_;
};

}  // namespace marey::bench
