#include "engine/multiview/view_check.hpp"

#include <numeric>

#include "engine/geometry/median.hpp"
#include "engine/geometry/rig.hpp"
#include "engine/multiview/coarse_hull.hpp"

namespace marey::multiview {
namespace {

constexpr int max_lag = 30;

/// The convex hull of the subject's silhouette in one view of one frame, as rays in the camera's own frame.
struct HullRays {
  std::vector<Vec3> rays;
  std::vector<bool> on_border;  ///< For each ray: the image's edge cuts the subject off there.
  Vec3 middle{};
  float size = 0;  ///< As an angle.

  HullRays() = default;
  HullRays(const Blob& blob, const Camera& camera) : size(4 * blob.radius / camera.fx) {
    const auto ray = [&](float x, float y) {
      return math::camera_direction(&camera, ray_through(camera, {x, y}));
    };
    middle = ray(blob.x, blob.y);
    for (const auto& [x, y] : blob.hull) {
      rays.push_back(ray(x, y));
      on_border.push_back(is_on_border(camera, {x, y}));
    }
  }
};

using ViewRays = std::vector<HullRays>;  // One for each frame.

ViewRays rays_of(std::span<const StoredFrame> frames, const std::vector<std::vector<int>>& chosen, int view,
                 const Camera& camera, std::size_t step) {
  ViewRays rays;
  for (std::size_t i = 0; i < frames.size(); i += step) {
    const Blobs& blobs = frames[i].blobs[view];
    rays.push_back(blobs.empty() ? HullRays() : HullRays(blobs[std::max(chosen[i][view], 0)], camera));
  }
  return rays;
}

/// The angles of the two epipolar tangent planes about the baseline; NaN where not known.
struct Tangents {
  std::array<float, 2> angles{NAN, NAN};
  float size = 0;  ///< The subject's size, as an angle about the baseline.
};

std::vector<Tangents> tangents_of(const ViewRays& rays, const Camera& camera, Vec3 baseline, Vec3 across) {
  const Vec3 u = math::camera_direction(&camera, across);
  const Vec3 v = math::camera_direction(&camera, cross(baseline, across));
  std::vector<Tangents> all(rays.size());
  for (std::size_t frame = 0; frame < rays.size(); ++frame) {
    const HullRays& hull = rays[frame];
    if (hull.rays.empty()) continue;
    std::vector<float> angles;
    for (const Vec3 ray : hull.rays) angles.push_back(std::atan2(dot(ray, v), dot(ray, u)));
    const auto [first, last] = std::ranges::minmax_element(angles);
    if (*last - *first > 2.6F) continue;  // The other camera lies behind the subject.
    const auto known = [&](auto angle) { return hull.on_border[angle - angles.begin()] ? NAN : *angle; };
    all[frame] = {{known(first), known(last)},
                  hull.size / std::hypot(dot(hull.middle, u), dot(hull.middle, v))};
  }
  return all;
}

class ViewPair {
 public:
  ViewPair(const ViewRays& a, const Camera& camera_a, const ViewRays& b, const Camera& camera_b) {
    const Vec3 baseline = normalised(position_of(camera_b) - position_of(camera_a));
    Vec3 ahead{};
    for (const HullRays& hull : a) ahead += math::world_direction(&camera_a, hull.middle);
    const Vec3 across = normalised(ahead - dot(ahead, baseline) * baseline);
    a_ = tangents_of(a, camera_a, baseline, across);
    b_ = tangents_of(b, camera_b, baseline, across);
  }

  /// The two views' differences in one tangent's angle, over the subject's size, with the second view `lag`
  /// frames later.
  [[nodiscard]] std::vector<float> gaps(int side, int lag) const {
    std::vector<float> gaps;
    for (int i = std::max(-lag, 0); std::max(i, i + lag) < std::ssize(a_); ++i) {
      const Tangents &a = a_[i], &b = b_[i + lag];
      const float gap = (a.angles.at(side) - b.angles.at(side)) / std::max(a.size, b.size);
      if (std::isfinite(gap)) gaps.push_back(gap);
    }
    return gaps;
  }

  /// The median on the better side, since a shadow spoils the one at the feet.
  [[nodiscard]] float typical_gap(int lag) const {
    float lowest = NAN;
    for (const int side : {0, 1}) {
      auto sizes = gaps(side, lag);
      for (float& gap : sizes) gap = std::abs(gap);
      if (!sizes.empty()) lowest = std::fmin(lowest, median(sizes));
    }
    return lowest;
  }

  /// How much the gaps vary over time. A constant gap comes from the calibration or the silhouettes, not from
  /// a lag.
  [[nodiscard]] float variation(int lag) const {
    constexpr float cap = 0.02F;
    float total = 0;
    for (const int side : {0, 1}) {
      const auto some = gaps(side, lag);
      if (some.size() < 8) {
        total += gaps(side, 0).size() < 8 ? 0 : cap;
        continue;
      }
      const float offset = std::clamp(median(some), -cap, cap);
      for (const float gap : some)
        total += std::min(std::abs(gap - offset), cap) / static_cast<float>(some.size());
    }
    return total;
  }

 private:
  std::vector<Tangents> a_, b_;
};

/// `pairs[a][b]` for b below a.
using Pairs = std::vector<std::vector<ViewPair>>;

Pairs pairs_of(const std::vector<ViewRays>& rays, const std::vector<Camera>& cameras) {
  Pairs pairs(cameras.size());
  for (std::size_t a = 0; a < cameras.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) pairs[a].emplace_back(rays[a], cameras[a], rays[b], cameras[b]);
  }
  return pairs;
}

/// Calls `use(pair, its lag)` for each pair that a view is in, with that view at `own_lag`.
template <class Use>
void for_pairs_with(const Pairs& pairs, const std::vector<int>& lags, int view, int own_lag, const Use& use) {
  for (int other = 0; other < std::ssize(pairs); ++other) {
    if (other < view) use(pairs[view][other], lags[other] - own_lag);
    if (other > view) use(pairs[other][view], own_lag - lags[other]);
  }
}

/// Greedily shifts the view whose shift lowers the variation most, as long as that gain is clear.
std::vector<int> find_lags(const Pairs& pairs, int reach) {
  std::vector<int> lags(pairs.size());
  for (std::size_t round = 0; round < 2 * pairs.size(); ++round) {
    float best_ratio = 0.85F;
    std::optional<std::pair<int, int>> best;
    for (int view = 0; view < std::ssize(pairs); ++view) {
      const auto variation_at = [&](int lag) {
        float sum = 1e-3F * static_cast<float>(pairs.size() - 1);
        for_pairs_with(pairs, lags, view, lag,
                       [&](const ViewPair& pair, int apart) { sum += pair.variation(apart); });
        return sum;
      };
      const float present = variation_at(lags[view]);
      for (int lag = -reach; lag <= reach; ++lag) {
        const float ratio = variation_at(lag) / present + 0.005F * static_cast<float>(std::abs(lag));
        if (ratio < best_ratio) {
          best_ratio = ratio;
          best = {view, lag};
        }
      }
    }
    if (!best) break;
    lags[best->first] = best->second;
  }
  return lags;
}

std::vector<float> gaps_of(const Pairs& pairs, const std::vector<int>& lags) {
  std::vector<float> gaps;
  for (int view = 0; view < std::ssize(pairs); ++view) {
    std::vector<float> own;
    for_pairs_with(pairs, lags, view, lags[view], [&](const ViewPair& pair, int apart) {
      if (const float gap = pair.typical_gap(apart); !std::isnan(gap)) own.push_back(gap);
    });
    gaps.push_back(own.empty() ? NAN : median(own));
  }
  return gaps;
}

/// The mean over pairs and sides. Cameras in a ring all agree on the head's height, so the feet count too.
float disagreement(const Pairs& pairs) {
  float sum = 0;
  int count = 0;
  for (const auto& row : pairs) {
    for (const ViewPair& pair : row) {
      for (const int side : {0, 1}) {
        for (const float gap : pair.gaps(side, 0)) {
          sum += std::min(std::abs(gap), 0.1F);
          ++count;
        }
      }
    }
  }
  return count > 0 ? sum / static_cast<float>(count) : NAN;
}

std::optional<std::pair<int, int>> find_swap(std::span<const StoredFrame> frames,
                                             const std::vector<std::vector<int>>& chosen,
                                             const std::vector<Camera>& cameras) {
  const std::size_t step = frames.size() / 12 + 1;
  const int count = static_cast<int>(cameras.size());
  std::vector<ViewRays> given;
  for (int view = 0; view < count; ++view)
    given.push_back(rays_of(frames, chosen, view, cameras[view], step));
  const float present = disagreement(pairs_of(given, cameras));
  if (!(present > 0.01F)) return std::nullopt;

  std::optional<std::pair<int, int>> best;
  float lowest = 0.5F * present;
  for (int b = 0; b < count; ++b) {
    for (int a = 0; a < b; ++a) {
      auto swapped = given;
      swapped[a] = rays_of(frames, chosen, b, cameras[a], step);
      swapped[b] = rays_of(frames, chosen, a, cameras[b], step);
      if (const float left = disagreement(pairs_of(swapped, cameras)); left < lowest) {
        lowest = left;
        best = {a, b};
      }
    }
  }
  return best;
}

}  // namespace

bool ViewCheck::has_lag() const {
  return std::ranges::any_of(lags, [this](int lag) { return lag != lags.front(); });
}

ViewCheck check_views(std::span<const StoredFrame> frames, const std::vector<Camera>& cameras) {
  std::vector<std::vector<int>> chosen;
  for (const StoredFrame& frame : frames) {
    const auto location = locate_subject(frame.blobs, cameras);
    chosen.push_back(location ? location->blobs : std::vector<int>(cameras.size()));
  }
  std::vector<ViewRays> rays;
  for (int view = 0; view < std::ssize(cameras); ++view)
    rays.push_back(rays_of(frames, chosen, view, cameras[view], 1));
  const Pairs pairs = pairs_of(rays, cameras);

  ViewCheck check{.swapped = find_swap(frames, chosen, cameras)};
  const int count = static_cast<int>(frames.size());
  check.lags = find_lags(pairs, check.swapped || count < 20 ? 0 : std::min(max_lag, count / 4));
  check.gaps = gaps_of(pairs, check.lags);
  return check;
}

}  // namespace marey::multiview
