// Pictures to look at, in the input's own depth as far as the output can hold that.
#pragma once

#include <variant>

#include "jobs/definition.hpp"

namespace marey::jobs {

using AnyImage =
    std::variant<Value<GreyImage>, Value<ColourImage>, Value<Image<float>>, Value<Image<FloatBgr>>>;

inline Size size_of(const AnyImage& image) {
  return std::visit([](const auto& value) { return value.shape; }, image);
}

inline ValueId id_of(const AnyImage& image) {
  return std::visit([](const ValueId& value) { return value; }, image);
}

/// Whether its pixels are floats, on the scale of grey levels.
inline bool is_deep(const AnyImage& image) { return image.index() >= 2; }

/// What a deep image's grey levels stand for.
enum class LevelMeaning {
  values,       ///< The input's, by its range.
  differences,  ///< Between such values.
  full_range,   ///< All that the format can hold.
};

/// Files are one image, a video or a folder of images, by the name's ending. A deep image goes back to
/// numbers of `format`. The viewer takes only 8 bits.
OutputType picture_type(const AnyImage& image, LevelMeaning meaning = {},
                        std::optional<io::DeepFormat> format = {});

}  // namespace marey::jobs
