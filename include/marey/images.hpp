// Kinds of image, and the records of marey/records.h for kernels.
#pragma once

#include "marey/data.hpp"
#include "marey/records.h"

namespace marey {

using GreyImage = Image<std::uint8_t>;
using ColourImage = Image<Bgr>;

template <class T>
concept BytePixel = std::is_same_v<T, std::uint8_t> || std::is_same_v<T, Bgr>;
template <class T>
concept FloatPixel = std::is_same_v<T, float> || std::is_same_v<T, FloatBgr>;
template <class T>
concept AnyPixel = BytePixel<T> || FloatPixel<T>;

template <class Pixel>
inline constexpr bool is_float_pixel = FloatPixel<std::remove_const_t<Pixel>>;

/// OpenCL C `source`, preceded by Marey's records: `Bgr`, `Homography`, `CameraMotion`, `Track` and the
/// others.
std::string with_records(const std::string& source);

}  // namespace marey
