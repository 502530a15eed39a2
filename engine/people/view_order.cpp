#include "engine/people/view_order.hpp"

#include <map>
#include <numeric>

namespace marey::people {
namespace {

constexpr std::size_t max_compared_samples = 24;

/// Over the stature: the miss at which a pair of sightings counts half.
constexpr float usual_pair_miss = 0.012F;

/// The mean agreement that a better order must have, and must add for each view that it moves.
constexpr float min_order_agreement = 0.4F, min_order_gain = 0.2F;

/// How well views agree when they are taken for those of certain cameras.
class Agreements {
 public:
  Agreements(const SurveySamples& samples, std::span<const Camera> cameras, std::span<const double> lags)
      : samples_(samples), cameras_(cameras), lags_(lags) {}

  /// The mean over the other views; `cameras` has each view's.
  float of_view(int view, std::span<const int> cameras) {
    float sum = 0;
    for (int other = 0; other < std::ssize(cameras); ++other)
      sum += other == view ? 0 : of_pair({view, cameras[view]}, {other, cameras[other]});
    return sum / static_cast<float>(cameras.size() - 1);
  }

  /// A view, and the camera that it is taken for.
  using Match = std::pair<int, int>;

  /// From 0 to 1, over the samples in which both show someone.
  float of_pair(Match a, Match b) {
    if (b < a) std::swap(a, b);
    const auto [known, is_new] = pairs_.try_emplace({a, b});
    if (!is_new) return known->second;
    float sum = 0, count = 0;
    for (std::size_t k = 0; k < rays_as(a).size(); ++k) {
      const std::vector<Rays>&firsts = rays_as(a)[k], &seconds = rays_as(b)[k];
      float best = 0;
      for (const Rays& first : firsts) {
        for (const Rays& second : seconds) {
          if (const auto paired = pair_views(first, second))
            best = std::max(best, 1 / (1 + std::pow(paired->miss / usual_pair_miss, 2.0F)));
        }
      }
      sum += best;
      count += firsts.empty() || seconds.empty() ? 0 : 1;
    }
    return known->second = sum / std::max(count, 3.0F);
  }

 private:
  /// For each compared sample, everyone there.
  const std::vector<std::vector<Rays>>& rays_as(Match match) {
    const auto [view, camera] = match;
    const auto [known, is_new] = rays_.try_emplace(match);
    const std::size_t count = samples_.times_s.size();
    for (std::size_t k = 0; is_new && k < count; k += 1 + count / max_compared_samples) {
      std::vector<Rays>& own = known->second.emplace_back();
      for (const Sighting& sighting : samples_.at(view, k, lags_[view]))
        own.push_back(rays_of(cameras_[camera], sighting.pose));
    }
    return known->second;
  }

  const SurveySamples& samples_;
  std::span<const Camera> cameras_;
  std::span<const double> lags_;
  std::map<Match, std::vector<std::vector<Rays>>> rays_;
  std::map<std::pair<Match, Match>, float> pairs_;
};

/// Each view's camera, given that of one. The view and camera that agree best with those so far come next.
std::vector<int> grown_from(Agreements::Match anchor, int count, Agreements& agreements) {
  std::vector<int> cameras(count, -1);
  cameras[anchor.first] = anchor.second;
  for (int matched = 1; matched < count; ++matched) {
    std::pair<float, Agreements::Match> best{-1, {}};
    for (int view = 0; view < count; ++view) {
      for (int camera = 0; camera < count && cameras[view] < 0; ++camera) {
        if (std::ranges::count(cameras, camera) > 0) continue;
        float sum = view == camera ? 0.1F * static_cast<float>(matched) : 0;
        for (int other = 0; other < count; ++other)
          sum += cameras[other] < 0 ? 0 : agreements.of_pair({view, camera}, {other, cameras[other]});
        best = std::max(best, {sum, {view, camera}});
      }
    }
    cameras[best.second.first] = best.second.second;
  }
  return cameras;
}

}  // namespace

std::optional<std::vector<int>> better_order(const SurveySamples& samples, std::span<const Camera> cameras,
                                             std::span<const double> lags) {
  const int count = static_cast<int>(cameras.size());
  if (count < 2) return std::nullopt;
  Agreements agreements(samples, cameras, lags);
  std::vector<int> given(count);
  std::iota(given.begin(), given.end(), 0);
  const auto own = [&](int view) { return agreements.of_view(view, given); };
  if (own(std::ranges::min(given, {}, own)) >= min_order_agreement + min_order_gain) return std::nullopt;

  // On a circle of cameras every turn of the right order fits, and the one that moves fewest views wins.
  std::optional<std::vector<int>> order;
  float most = 0;
  const int anchor = std::ranges::max(given, {}, own);
  for (const int camera : given) {
    const std::vector<int> tried = grown_from({anchor, camera}, count, agreements);
    float gain = 0;
    for (const int view : given) {
      const float agreement = agreements.of_view(view, tried);
      gain += agreement - own(view);
      if (tried[view] != view) gain -= agreement < min_order_agreement ? INFINITY : min_order_gain;
    }
    if (gain <= most) continue;
    most = gain;
    order.emplace(count);
    for (const int view : given) (*order)[tried[view]] = view;
  }
  return order;
}

bool do_any_agree(const SurveySamples& samples, std::span<const Camera> cameras,
                  std::span<const double> lags) {
  Agreements agreements(samples, cameras, lags);
  for (int a = 0; a < std::ssize(cameras); ++a) {
    for (int b = 0; b < a; ++b) {
      if (agreements.of_pair({a, a}, {b, b}) >= min_view_agreement) return true;
    }
  }
  return false;
}

}  // namespace marey::people
