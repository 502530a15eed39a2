#include "engine/motion/objects.hpp"

#include "engine/ops/binding.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/objects.hpp"
#include "marey/filters.hpp"

namespace marey::motion {
namespace {

/// No mask has more regions of at least this area, so a list of this capacity is never cut.
int max_regions(Size frame, int level, int min_area_cells) {
  const std::int64_t checkerboard = (PyramidShape{frame}.size_at(level).area() + 1) / 2;
  const std::int64_t by_area = frame.area() / std::max(min_area_cells << 2 * level, 1);
  return static_cast<int>(std::clamp<std::int64_t>(by_area, 1, checkerboard));
}

}  // namespace

Cells add_cells(Graph& graph, Size frame, int side, const std::optional<Value<GreyImage>>& mask) {
  Cells cells{frame};
  while (std::min(frame.width, frame.height) >> cells.level >= side) ++cells.level;
  if (!mask) {
    const std::vector<std::uint8_t> all(cells.size().area(), 255);
    cells.allowed =
        graph.constant<GreyImage>("allowed", cells.size(), GreyImage::ConstView{all.data(), cells.size()});
    return cells;
  }
  require_same_size("mask", mask->shape, frame);
  cells.allowed = graph.add(Threshold{0}, *mask);
  if (cells.level == 0) {
    cells.allowed_bits = graph.add(PackMask{}, cells.allowed);
    return cells;
  }
  // A cell's pixels lie around its centre, so they reach into the squares before it.
  const auto whole = graph.add(PackMask{254}, graph.add(Resize<std::uint8_t>{cells.size()}, cells.allowed));
  cells.allowed_bits = graph.add(ErodeMask{1}, whole);
  cells.allowed = graph.add(ExpandMask{}, *cells.allowed_bits);
  return cells;
}

Value<BitMask> add_clean_up(Graph& graph, const Cells& cells, const Value<BitMask>& raw,
                            const CleanUpOptions& options, bool fills_holes) {
  const auto within_mask = [&](const Value<BitMask>& mask) {
    return cells.allowed_bits
               ? graph.add(ops::CombineMasks{ops::CombineMasks::both}, mask, *cells.allowed_bits)
               : mask;
  };
  const auto joined = options.close_cells == 0 ? within_mask(raw)
                                               : graph.add(CloseMask{options.close_cells}, within_mask(raw));
  const auto filled = within_mask(fills_holes ? graph.add(FillHoles{}, joined) : joined);
  return options.open_cells == 0 ? filled : graph.add(OpenMask{options.open_cells}, filled);
}

Objects add_objects(Graph& graph, const Cells& cells, const Value<BitMask>& solid,
                    const Value<BitMask>& strong, const CleanUpOptions& options) {
  require_range("objects", "min_area_cells", options.min_area_cells, 0, 100000);
  require_range("objects", "memory_frames", options.memory_frames, 0, 10000);
  const Size frame = cells.frame;
  const int level = cells.level;
  const auto [kept, regions] = graph.add(ops::FindRegions{frame, level, options.min_area_cells << 2 * level,
                                                          max_regions(frame, level, options.min_area_cells)},
                                         solid, options.needs_strong_evidence ? strong : solid);

  // Follow the regions from frame to frame, with as much room again for those that are out of sight. That
  // room is the same for all usual areas, so that the viewer's saved states stay valid when the setting
  // changes.
  constexpr int min_usual_area_cells = 24;
  const int room = 2 * max_regions(frame, level, std::min(options.min_area_cells, min_usual_area_cells));
  const auto known = graph.state<MovingObjects>("objects", {room});
  const auto next_id = graph.state<Record<int>>("next object id");
  const auto [objects, later_id] =
      graph.add(ops::IdentifyObjects{options.memory_frames}, regions, known, next_id);
  graph.carry(known, objects);
  graph.carry(next_id, later_id);
  return {kept, graph.add(ExpandMask{frame, level}, kept), objects};
}

}  // namespace marey::motion
