#include "host_tasks/isa.hpp"

#include <algorithm>
#include <atomic>

namespace marey::host {
namespace {

Isa detect() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return Isa::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    return Isa::avx2;
  }
#endif
  return Isa::baseline;
}

std::atomic<Isa> limit{Isa::avx512};

}  // namespace

Isa best_isa() {
  static const Isa widest = detect();
  return std::min(widest, limit.load(std::memory_order_relaxed));
}

void limit_isa(Isa widest) { limit = widest; }

}  // namespace marey::host
