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
#define any_lane(comparison) (comparison)
#define splat(value) ((float)(value))
#define quick_sqrt native_sqrt
#define quick_rsqrt native_rsqrt
#define quick_recip native_recip
// For a kernel that relies on its group's size. A plain `kernel` works in any, and may be tuned.
#define kernel_of(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1)))
#else
#include "cl_kernels/math/real.hpp"
#endif

/// For a `real` whose lanes are all the same.
#ifdef MAREY_LANES
#define FIRST_LANE(value) ((value)[0])
#else
#define FIRST_LANE(value) (value)
#endif
