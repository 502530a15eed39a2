// oneTBB's library is not built for ThreadSanitizer, which therefore cannot see work pass between its
// threads. The two files that use oneTBB are built without the sanitizer too, and declare each handover
// instead.
#pragma once

#ifdef MAREY_DECLARE_HANDOVERS
#include <sanitizer/tsan_interface.h>
#endif

namespace marey::detail {

#ifdef MAREY_DECLARE_HANDOVERS
inline void hand_over(void* token) { __tsan_release(token); }
inline void take_over(void* token) { __tsan_acquire(token); }
#else
inline void hand_over(void* /*token*/) {}
inline void take_over(void* /*token*/) {}
#endif

}  // namespace marey::detail
