#include "engine/ops/objects.hpp"

#include <climits>
#include <utility>

#include "engine/ops/binding.hpp"

namespace marey::ops {
namespace {

struct Box {
  float x, y, width, height;  ///< x and y are its centre.

  explicit Box(const Region& r)
      : x(static_cast<float>(2 * r.x + r.width) / 2),
        y(static_cast<float>(2 * r.y + r.height) / 2),
        width(static_cast<float>(r.width)),
        height(static_cast<float>(r.height)) {}
};

/// Intersection over union of the boxes at twice their size, so that a small, fast object still overlaps
/// itself.
float affinity(const MovingObject& object, const Region& region) {
  const Box a(object.region);
  const Box b(region);
  const auto steps = static_cast<float>(object.frames_missing + 1);
  const auto shared = [](float centre_a, float reach_a, float centre_b, float reach_b) {
    return std::max(0.0F, std::min(centre_a + reach_a, centre_b + reach_b) -
                              std::max(centre_a - reach_a, centre_b - reach_b));
  };
  const float both = shared(a.x + steps * object.dx, a.width, b.x, b.width) *
                     shared(a.y + steps * object.dy, a.height, b.y, b.height);
  return both / (4 * (a.width * a.height + b.width * b.height) - both) / (1 + 0.1F * (steps - 1));
}

MovingObject continued(const MovingObject& object, const Region& region) {
  const Box from(object.region);
  const Box to(region);
  const auto steps = static_cast<float>(object.frames_missing + 1);
  return {object.id, region, 0.7F * object.dx + 0.3F * (to.x - from.x) / steps,
          0.7F * object.dy + 0.3F * (to.y - from.y) / steps, 0};
}

/// Finds the regions that an object may have become, without trying them all.
class RegionsByRow {
 public:
  RegionsByRow(HostContext& host, ListView<const Region> regions)
      : spans_(host.scratch<Span>(regions.size())) {
    for (int region = 0; region < regions.size(); ++region) {
      const Box box(regions[region]);
      spans_[region] = {box.y - box.height, box.y + box.height, region};
    }
    std::ranges::sort(spans_, {}, &Span::top);
    for (std::size_t i = 1; i < spans_.size(); ++i)
      spans_[i].max_bottom = std::max(spans_[i].max_bottom, spans_[i - 1].max_bottom);
  }

  /// Visits at least those whose doubled boxes share rows with the object's, where it is expected.
  template <class Visit>
  void visit_near(const MovingObject& object, const Visit& visit) const {
    const Box box(object.region);
    const float y = box.y + static_cast<float>(object.frames_missing + 1) * object.dy;
    for (auto span = std::ranges::lower_bound(spans_, y - box.height, {}, &Span::max_bottom);
         span != spans_.end() && span->top < y + box.height; ++span)
      visit(span->region);
  }

 private:
  struct Span {
    float top;
    float max_bottom;  ///< Of this one and all before it.
    int region;
  };
  std::span<Span> spans_;
};

}  // namespace

Plan<MovingObjects, Record<int>> IdentifyObjects::plan(Capacity regions, Capacity known,
                                                       NoShape /*next_id*/) {
  require_range(name, "the room for objects", known.capacity, regions.capacity, 1 << 25);
  return {1, {known, {}}};
}

void IdentifyObjects::on_host(HostContext& host, ListView<const Region> regions,
                              MovingObjects::ConstView known, const int& next_id, MovingObjects::View objects,
                              int& later_id) const {
  struct Pair {
    float cost;
    int object, region;
    auto operator<=>(const Pair&) const = default;
  };
  const RegionsByRow by_row(host, regions);
  const auto for_each_pair = [&](const auto& use) {
    for (int object = 0; object < known.size(); ++object) {
      by_row.visit_near(known[object], [&](int region) {
        if (const float a = affinity(known[object], regions[region]); a > 0.05F)
          use(Pair{-a, object, region});
      });
    }
  };
  std::int64_t count = 0;
  for_each_pair([&](Pair /*pair*/) { ++count; });
  const auto pairs = host.scratch<Pair>(count);
  auto next = pairs.begin();
  for_each_pair([&](Pair pair) { *next++ = pair; });
  std::ranges::sort(pairs);

  objects.resize_like(regions);
  for (int region = 0; region < regions.size(); ++region) objects[region] = {-1, regions[region], 0, 0, 0};
  const auto matched = host.scratch<bool>(known.size());
  std::ranges::fill(matched, false);
  for (const Pair& pair : pairs) {
    if (matched[pair.object] || objects[pair.region].id >= 0) continue;
    matched[pair.object] = true;
    objects[pair.region] = continued(known[pair.object], regions[pair.region]);
  }

  later_id = next_id;
  for (MovingObject& object : objects) {
    if (object.id < 0) object.id = std::exchange(later_id, later_id == INT_MAX ? 0 : later_id + 1);
  }
  // Known objects are sorted by frames missing, so a full list drops those that have been missing longest.
  for (int object = 0; object < known.size(); ++object) {
    MovingObject missing = known[object];
    if (!matched[object] && ++missing.frames_missing <= memory_frames) objects.push_back(missing);
  }
}

}  // namespace marey::ops
