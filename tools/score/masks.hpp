// Compares masks with their truth.
#pragma once

#include <string>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::tools {

/// Counts pixels over any number of masks, in which all but 0 is set. A truth with only CDnet's labels is
/// read as CDnet does: 50 is a shadow and so not set, and 85 and 170 do not count.
struct MaskOverlap {
  std::int64_t both = 0, only_found = 0, only_true = 0, unscored = 0;

  /// Returns the Jaccard index of this pair alone.
  double add(ImageView<const std::uint8_t> found, ImageView<const std::uint8_t> truth);

  // Each is 1 if there is nothing to count.
  [[nodiscard]] double jaccard() const;
  [[nodiscard]] double f_measure() const;
  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
};

/// Each path is an image, a folder or a video. A truth that has only some frames is paired by the numbers in
/// the files' names, less `offset`.
std::string describe_masks(const Path& result, const Path& truth, int offset);

}  // namespace marey::tools
