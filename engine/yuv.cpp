#include "engine/yuv.hpp"

#include <array>
#include <cmath>

namespace marey {

YuvMatrix YuvCoding::matrix() const {
  constexpr std::array<std::array<double, 2>, 3> shares{{{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};
  const auto [red, blue] = shares.at(static_cast<std::size_t>(standard));
  const double green = 1 - red - blue;
  const double luma = is_full_range ? 1 : 219.0 / 255, chroma = is_full_range ? 1 : 224.0 / 255;
  const double per_u = 2 * (1 - blue) / chroma, per_v = 2 * (1 - red) / chroma;
  const auto coarse = [](double factor) { return static_cast<int>(std::lround(8192 * factor)); };
  const auto fine = [](double factor) { return static_cast<int>(std::lround(32768 * factor)); };
  return {is_full_range ? 0 : 16,
          coarse(1 / luma),
          coarse(per_v),
          coarse(-per_u * blue / green),
          coarse(-per_v * red / green),
          coarse(per_u),
          fine(luma * red),
          fine(luma * green),
          fine(luma * blue),
          fine(-red / per_u),
          fine(-green / per_u),
          fine((1 - blue) / per_u),
          fine((1 - red) / per_v),
          fine(-green / per_v),
          fine(-blue / per_v)};
}

}  // namespace marey
