#pragma once

#include "marey/trace.hpp"

namespace marey::io {

/// Lanes in an observer's trace for some reader threads: the lowest numbers that no other readers hold.
class ReaderLanes {
 public:
  ReaderLanes(const Observer* observer, std::size_t count);
  ~ReaderLanes();
  ReaderLanes(const ReaderLanes&) = delete;
  ReaderLanes& operator=(const ReaderLanes&) = delete;

  [[nodiscard]] std::string name(int reader) const { return "reader " + std::to_string(numbers_[reader]); }

 private:
  const Observer* observer_;
  std::vector<int> numbers_;
};

}  // namespace marey::io
