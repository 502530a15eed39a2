// What the built-in operations share when they bind their bodies.
#pragma once

#include <initializer_list>

#include "marey/operation.hpp"

namespace marey {

using Macros = std::initializer_list<std::pair<const char*, int>>;

/// A file of cl_kernels/, with macros defined.
Program kernel_file(const std::string& name, Macros macros = {});

inline Grid per_pixel(Size size) { return Grid::in_any_groups(size, {32, 8}); }

/// `DeviceContext::choose` among numbers.
int choose_number(DeviceContext& device, const std::string& knob, std::initializer_list<int> values);

/// Whether the device's profile asks for the variant of a kernel file that takes few registers.
bool is_lean(DeviceContext& device, const std::string& file);

/// For a file that has such a variant: with LEAN defined as the profile asks.
Program kernel_file(DeviceContext& device, const std::string& name, Macros macros = {});

/// For a file that includes math/packed.h: `program` with NATIVE defined as the profile asks.
Program with_instructions(DeviceContext& device, Program program);

/// Throws unless `least <= value <= most`.
void require_range(const char* task, const char* what, double value, double least, double most);

/// Throws unless both sides are from `min_side` to the limit for images.
void require_sides(const char* task, Size image, int min_side = 1);

void require_same_size(const char* task, Size a, Size b);

}  // namespace marey
