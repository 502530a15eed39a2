#pragma once

#include <unordered_map>

#include "marey/trace.hpp"

namespace marey::detail {

/// A span's category in traces and reports, such as "host", "kernel" or "upload".
const char* category_of(const Span& span);

/// A key that sorts lanes in the order in which a frame passes through them.
std::string lane_order(const std::string& lane);

/// Writes Chrome trace events as they come.
class TraceWriter {
 public:
  explicit TraceWriter(std::ostream& out);

  /// Later spans show as a process of this name.
  void begin_run(const std::string& name);
  void write(const std::vector<Span>& spans);
  void finish();

 private:
  const std::string& quoted(const std::string& text);
  int thread_of(const std::string& lane, std::string& text);

  std::ostream& out_;
  int process_ = 0;
  std::unordered_map<std::string, int> threads_;  ///< By lane.
  std::unordered_map<std::string, std::string> quoted_;
};

}  // namespace marey::detail
