// From a raw mask to a clean one and objects with lasting ids, for `motion` and `background`.
#pragma once

#include "marey/motion.hpp"

namespace marey::motion {

/// The pixels of a pyramid level, so that one set of sizes serves every resolution.
struct Cells {
  Size frame;
  int level = 0;
  Value<GreyImage> allowed;  ///< 255 in the cells that the user's mask leaves whole, else 0.
  std::optional<Value<BitMask>> allowed_bits;  ///< The same, if there is a mask.

  [[nodiscard]] Size size() const { return PyramidShape{frame}.size_at(level); }
};

/// Takes the first level whose shorter side is under `side`.
Cells add_cells(Graph& graph, Size frame, int side,
                const std::optional<Value<GreyImage>>& mask = std::nullopt);

/// Closes, fills holes and opens, within the cells that are allowed.
Value<BitMask> add_clean_up(Graph& graph, const Cells& cells, const Value<BitMask>& raw,
                            const CleanUpOptions& options, bool fills_holes = true);

struct Objects {
  Value<BitMask> kept;    ///< Their cells.
  Value<GreyImage> mask;  ///< Their pixels.
  Value<MovingObjects> list;
};

/// The regions that are large enough, and have `strong` cells if the options ask for that.
Objects add_objects(Graph& graph, const Cells& cells, const Value<BitMask>& solid,
                    const Value<BitMask>& strong, const CleanUpOptions& options);

}  // namespace marey::motion
