// Each host body is a template over the instruction set, specialised by compiling its file once for each.
#pragma once

namespace marey::host {

enum class Isa { baseline, avx2, avx512 };

/// The widest that this CPU has, or the one that `limit_isa` set if that is narrower.
Isa best_isa();

/// Lets tests run the narrower bodies too.
void limit_isa(Isa widest);

#ifdef MAREY_LANES
inline constexpr Isa this_isa = Isa::MAREY_ISA;
#endif

}  // namespace marey::host

/// Calls a host body with the arguments that follow it.
#ifdef __x86_64__
#define ON_BEST_ISA(body, ...)                                                                       \
  (marey::host::best_isa() == marey::host::Isa::avx512 ? body<marey::host::Isa::avx512>(__VA_ARGS__) \
   : marey::host::best_isa() == marey::host::Isa::avx2 ? body<marey::host::Isa::avx2>(__VA_ARGS__)   \
                                                       : body<marey::host::Isa::baseline>(__VA_ARGS__))
#else
#define ON_BEST_ISA(body, ...) body<marey::host::Isa::baseline>(__VA_ARGS__)
#endif
