#include "engine/studio/survey.hpp"

#include <fmt/format.h>

#include <numeric>

#include "engine/geometry/median.hpp"
#include "engine/geometry/rig.hpp"
#include "engine/studio/sighting.hpp"

namespace marey {
namespace {

constexpr int max_lag = 30;

/// The subject's outline in one view of one frame, as rays in the camera's own frame.
struct Outline {
  std::vector<Vec3> rays;
  std::vector<bool> on_border;  ///< Where the outline is the image's, not the subject's.
  Vec3 middle{};
  float size = 0;  ///< As an angle.

  Outline() = default;
  Outline(const Blob& blob, const Camera& camera) : size(4 * blob.radius / camera.fx) {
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

using Outlines = std::vector<Outline>;  // One for each frame.

Outlines outlines_of(const Stretch& stretch, const std::vector<std::vector<int>>& chosen, int view,
                     const Camera& camera, std::size_t step) {
  Outlines outlines;
  for (std::size_t i = 0; i < stretch.moments.size(); i += step) {
    const Blobs& blobs = stretch.moments[i].blobs[view];
    outlines.push_back(blobs.empty() ? Outline() : Outline(blobs[std::max(chosen[i][view], 0)], camera));
  }
  return outlines;
}

/// The angles of the two touching planes about the line between the cameras; NaN where not known.
struct Tangents {
  std::array<float, 2> angles{NAN, NAN};
  float size = 0;  ///< The subject's, as such an angle.
};

std::vector<Tangents> tangents_of(const Outlines& outlines, const Camera& camera, Vec3 baseline,
                                  Vec3 across) {
  const Vec3 u = math::camera_direction(&camera, across);
  const Vec3 v = math::camera_direction(&camera, cross(baseline, across));
  std::vector<Tangents> all(outlines.size());
  for (std::size_t frame = 0; frame < outlines.size(); ++frame) {
    const Outline& outline = outlines[frame];
    if (outline.rays.empty()) continue;
    std::vector<float> angles;
    for (const Vec3 ray : outline.rays) angles.push_back(std::atan2(dot(ray, v), dot(ray, u)));
    const auto [least, most] = std::ranges::minmax_element(angles);
    if (*most - *least > 2.6F) continue;  // The other camera lies behind the subject.
    const auto known = [&](auto angle) { return outline.on_border[angle - angles.begin()] ? NAN : *angle; };
    all[frame] = {{known(least), known(most)},
                  outline.size / std::hypot(dot(outline.middle, u), dot(outline.middle, v))};
  }
  return all;
}

class ViewPair {
 public:
  ViewPair(const Outlines& a, const Camera& camera_a, const Outlines& b, const Camera& camera_b) {
    const Vec3 baseline = normalised(position_of(camera_b) - position_of(camera_a));
    Vec3 ahead{};
    for (const Outline& outline : a) ahead += math::world_direction(&camera_a, outline.middle);
    const Vec3 across = normalised(ahead - dot(ahead, baseline) * baseline);
    a_ = tangents_of(a, camera_a, baseline, across);
    b_ = tangents_of(b, camera_b, baseline, across);
  }

  /// On one side, with the second view `lag` frames later, and over the subject's size.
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
    float least = NAN;
    for (const int side : {0, 1}) {
      auto sizes = gaps(side, lag);
      for (float& gap : sizes) gap = std::abs(gap);
      if (!sizes.empty()) least = std::fmin(least, median(sizes));
    }
    return least;
  }

  /// How much the gaps vary. A steady one is the calibration's or the silhouettes' doing, not a lag's.
  [[nodiscard]] float unrest(int lag) const {
    constexpr float cap = 0.02F;
    float total = 0;
    for (const int side : {0, 1}) {
      const auto some = gaps(side, lag);
      if (some.size() < 8) {
        total += gaps(side, 0).size() < 8 ? 0 : cap;
        continue;
      }
      const float steady = std::clamp(median(some), -cap, cap);
      for (const float gap : some)
        total += std::min(std::abs(gap - steady), cap) / static_cast<float>(some.size());
    }
    return total;
  }

 private:
  std::vector<Tangents> a_, b_;
};

/// `pairs[a][b]` for b below a.
using Pairs = std::vector<std::vector<ViewPair>>;

Pairs pairs_of(const std::vector<Outlines>& outlines, const std::vector<Camera>& cameras) {
  Pairs pairs(cameras.size());
  for (std::size_t a = 0; a < cameras.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b)
      pairs[a].emplace_back(outlines[a], cameras[a], outlines[b], cameras[b]);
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

/// Moves one view at a time, the one that gains most, as long as the gain is beyond doubt.
std::vector<int> find_lags(const Pairs& pairs, int reach) {
  std::vector<int> lags(pairs.size());
  for (std::size_t round = 0; round < 2 * pairs.size(); ++round) {
    float best_ratio = 0.85F;
    std::optional<std::pair<int, int>> best;
    for (int view = 0; view < std::ssize(pairs); ++view) {
      const auto unrest_at = [&](int lag) {
        float sum = 1e-3F * static_cast<float>(pairs.size() - 1);
        for_pairs_with(pairs, lags, view, lag,
                       [&](const ViewPair& pair, int apart) { sum += pair.unrest(apart); });
        return sum;
      };
      const float present = unrest_at(lags[view]);
      for (int lag = -reach; lag <= reach; ++lag) {
        const float ratio = unrest_at(lag) / present + 0.005F * static_cast<float>(std::abs(lag));
        if (ratio < best_ratio) best_ratio = ratio, best = {view, lag};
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
        for (const float gap : pair.gaps(side, 0)) sum += std::min(std::abs(gap), 0.1F), ++count;
      }
    }
  }
  return count > 0 ? sum / static_cast<float>(count) : NAN;
}

std::optional<std::pair<int, int>> find_swap(const Stretch& stretch,
                                             const std::vector<std::vector<int>>& chosen,
                                             const std::vector<Camera>& cameras) {
  const std::size_t step = stretch.moments.size() / 12 + 1;
  const int count = static_cast<int>(cameras.size());
  std::vector<Outlines> given;
  for (int view = 0; view < count; ++view)
    given.push_back(outlines_of(stretch, chosen, view, cameras[view], step));
  const float present = disagreement(pairs_of(given, cameras));
  if (!(present > 0.01F)) return std::nullopt;

  std::optional<std::pair<int, int>> best;
  float least = 0.5F * present;
  for (int b = 0; b < count; ++b) {
    for (int a = 0; a < b; ++a) {
      auto swapped = given;
      swapped[a] = outlines_of(stretch, chosen, b, cameras[a], step);
      swapped[b] = outlines_of(stretch, chosen, a, cameras[b], step);
      if (const float left = disagreement(pairs_of(swapped, cameras)); left < least)
        least = left, best = {a, b};
    }
  }
  return best;
}

}  // namespace

bool Survey::has_lag() const {
  return std::ranges::any_of(lags, [this](int lag) { return lag != lags.front(); });
}

Survey survey_views(const Stretch& stretch, const std::vector<Camera>& cameras) {
  std::vector<std::vector<int>> chosen;
  for (const Moment& moment : stretch.moments) {
    const auto where = locate(moment.blobs, cameras);
    chosen.push_back(where ? where->blobs : std::vector<int>(cameras.size()));
  }
  std::vector<Outlines> outlines;
  for (int view = 0; view < std::ssize(cameras); ++view)
    outlines.push_back(outlines_of(stretch, chosen, view, cameras[view], 1));
  const Pairs pairs = pairs_of(outlines, cameras);

  Survey survey{.swapped = find_swap(stretch, chosen, cameras)};
  const int frames = static_cast<int>(stretch.moments.size());
  survey.lags = find_lags(pairs, survey.swapped || frames < 20 ? 0 : std::min(max_lag, frames / 4));
  survey.gaps = gaps_of(pairs, survey.lags);
  return survey;
}

std::string describe_lags(const Footage& footage) {
  const std::vector<int>& lags = footage.lags();
  const auto usual =
      std::ranges::max_element(lags, {}, [&](int lag) { return std::ranges::count(lags, lag); });
  std::vector<std::string> parts;
  for (std::size_t view = 0; view < lags.size(); ++view) {
    const int lag = lags[view] - *usual;
    if (lag == 0) continue;
    parts.push_back(
        fmt::format("camera '{}' has a lag of {} frame{}: it shows each moment that much {} than '{}'",
                    footage.names()[view], lag, std::abs(lag) == 1 ? "" : "s", lag > 0 ? "later" : "earlier",
                    footage.names()[usual - lags.begin()]));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Stretch survey_footage(LookAhead& scout, Footage& footage, io::FrameRange range, int max_frames,
                       bool finds_lags) {
  const auto read = [&] {
    return scout.read({std::max(range.begin, footage.first_frame()), range.end}, max_frames);
  };
  Stretch stretch = read();
  if (stretch.moments.empty()) return stretch;
  const Survey survey = survey_views(stretch, scout.cameras());
  if (survey.swapped) {
    const auto [a, b] = *survey.swapped;
    throw ViewsDisagree(
        fmt::format("{} and {} fit cameras '{}' and '{}' far better the other way round; check their order",
                    footage.source(a).name().string(), footage.source(b).name().string(), footage.names()[a],
                    footage.names()[b]));
  }
  if (!finds_lags || !survey.has_lag()) return stretch;
  footage.add_lags(survey.lags);
  return read();
}

}  // namespace marey
