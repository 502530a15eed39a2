// What the filters for bytes and for floats share when they bind their bodies.
#pragma once

#include "engine/ops/binding.hpp"
#include "host_tasks/filters.hpp"
#include "marey/filters.hpp"

namespace marey {

/// The type of one channel.
template <class Pixel>
using SampleOf = std::conditional_t<is_float_pixel<Pixel>, float, uchar>;

template <class Pixel>
inline constexpr int channels_of = sizeof(Pixel) == sizeof(SampleOf<Pixel>) ? 1 : 3;

template <class Pixel>
auto samples_of(ImageView<Pixel> image) {
  using Sample = std::conditional_t<std::is_const_v<Pixel>, const SampleOf<Pixel>, SampleOf<Pixel>>;
  return host::Picture<Sample>{reinterpret_cast<Sample*>(image.data), image.size, channels_of<Pixel>};
}

/// `file` is that of the kernels for bytes.
template <class Pixel>
Program filter_program(const char* file = "") {
  return kernel_file(is_float_pixel<Pixel> ? "float_filters.cl" : file, {{"CHANNELS", channels_of<Pixel>}});
}

inline int pixels_in(Size size) { return static_cast<int>(size.area()); }

/// An item for each `run` pixels.
inline Grid per_run(Size size, int run) { return Grid::in_any_groups(pieces(pixels_in(size), run), 256); }

}  // namespace marey
