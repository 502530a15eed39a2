#include "tools/profile/pace.hpp"

#include <deque>

namespace marey::tools {

Pace measure_pace(const Pipeline& pipeline, const SubmitStep& submit, std::int64_t first,
                  std::int64_t min_frames, double seconds) {
  std::deque<std::pair<Pending, double>> in_flight;
  std::vector<float> latencies_us;
  const auto finish_oldest = [&] {
    in_flight.front().first.wait();
    latencies_us.push_back(static_cast<float>(trace_clock_us() - in_flight.front().second));
    in_flight.pop_front();
  };

  const double begin_us = trace_clock_us();
  std::int64_t count = 0;
  for (double now_us = begin_us;
       count < std::max<std::int64_t>(min_frames, 1) || now_us < begin_us + seconds * 1e6;
       now_us = trace_clock_us()) {
    in_flight.emplace_back(submit(first + count++), now_us);
    if (std::ssize(in_flight) == pipeline.depth()) finish_oldest();
  }
  while (!in_flight.empty()) finish_oldest();
  const double frame_us = (trace_clock_us() - begin_us) / static_cast<double>(count);

  std::ranges::sort(latencies_us);
  return {count, frame_us / 1e3, latencies_us[count / 2] / 1e3, latencies_us[count * 99 / 100] / 1e3};
}

}  // namespace marey::tools
