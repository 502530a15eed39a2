#include "viewer/statistics.hpp"

#include <unistd.h>

#include <fstream>

#include "engine/geometry/median.hpp"

namespace marey::viewer {

void Samples::add(double value) {
  constexpr std::size_t max_values = 300;
  if (values_.size() == max_values) values_.pop_front();
  values_.push_back(static_cast<float>(value));
  ++count_;
}

double Samples::quantile(double share) const {
  return values_.empty() ? 0 : marey::quantile({values_.begin(), values_.end()}, share);
}

double resident_megabytes() {
  double all_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

}  // namespace marey::viewer
