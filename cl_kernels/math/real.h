// Lets a header of formulas compile as OpenCL C and as C++. `real`, `whole` and `word` are a float, an int
// and a uint in a kernel and in ordinary C++, and SIMD vectors of those in host_tasks/. So formulas over them
// select with ?: and never branch.
#pragma once

#include "cl_kernels/records/portable.h"

#ifdef __OPENCL_C_VERSION__
#define MATH_BEGIN
#define MATH_END
#define MATH static inline __attribute__((always_inline))
#define GLOBAL global
#define UNROLL _Pragma("unroll")
typedef float real;
typedef int whole;
typedef uint word;
#define to_whole convert_int
#define to_real convert_float
#define real_of_bits as_float
#define bits_of as_uint
// Never the larger of a number and its negative: within another `max`, NVIDIA's compiler drops the sign.
#define absolute(number) ((int)abs(number))
#define any_lane(comparison) (comparison)
#define splat(value) ((float)(value))
#define quick_sqrt native_sqrt
#define quick_rsqrt native_rsqrt
#define quick_recip native_recip
// For a kernel that relies on its group's size. A plain `kernel` works in any, and may be tuned.
#define kernel_of(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1)))
// As `get_group_id`, but also in a launch that is cut into several.
#define group_index(axis) \
  ((int)(get_group_id(axis) + (uint)get_global_offset(axis) / (uint)get_local_size(axis)))

// LEAN is 1 in the variant of a program for AMD's and Intel's GPUs, which have far fewer registers for an
// item than NVIDIA's. It gives the same bytes.
#ifndef LEAN
#define LEAN 0
#endif
#if LEAN
#define UNROLL_UNLESS_LEAN _Pragma("unroll 1")
#define ROLLED_IF_LEAN _Pragma("unroll 1")
#else
#define UNROLL_UNLESS_LEAN UNROLL
#define ROLLED_IF_LEAN
#endif

// Hints for AMD's compiler, which otherwise trades occupancy for loads in flight. None changes a result.
#if LEAN && defined(__AMDGCN__)
// Before a kernel: keep to the registers that let four waves share a SIMD unit.
#define FOUR_WAVES __attribute__((amdgpu_waves_per_eu(4)))
// Finish this value before any later load, and compute nothing from it ahead of time.
#define SETTLE(value) __asm__ volatile("" : "+v"(value) : : "memory")
// This value of whole words is the same in all items, so it can lie in scalar registers.
typedef int __attribute__((may_alias)) AnyWord;
#define UNIFORM(value)                                                                    \
  UNROLL for (int word = 0; word < sizeof(value) / 4; ++word)((AnyWord*)&(value))[word] = \
      __builtin_amdgcn_readfirstlane(((AnyWord*)&(value))[word])
#else
#define FOUR_WAVES
#define SETTLE(value)
#define UNIFORM(value)
#endif
#else
#include "cl_kernels/math/real.hpp"
#define UNROLL_UNLESS_LEAN UNROLL
#define ROLLED_IF_LEAN
#define SETTLE(value)
#endif

/// For a `real` whose lanes are all the same.
#ifdef MAREY_LANES
#define FIRST_LANE(value) ((value)[0])
#else
#define FIRST_LANE(value) (value)
#endif
