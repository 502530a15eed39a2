#include "engine/people/lags.hpp"

#include <map>
#include <numeric>

#include "engine/geometry/median.hpp"
#include "marey/parallel.hpp"

namespace marey::people {
namespace {

using keypoints::limb_keypoints;
using Finding = Lag::Finding;

/// Over the stature: by how much the planes of one joint differ between synchronised views.
constexpr float plane_spread = 0.015F;

/// Each view is compared with so many of those that are placed before it.
constexpr std::size_t max_partners = 3;

/// The `agreement` of one person with themselves is well above this, and that of two people below.
constexpr float min_agreement = 0.4F;

/// A person in one view of a pair. Each joint lies in a plane through both cameras.
struct Planes {
  std::array<Vec2, limb_keypoints> normals{};  ///< Unit vectors across the baseline.
  std::array<float, limb_keypoints> weights{};
  float reach = 0;  ///< The person's distance from the baseline, in statures: it turns angles into lengths.
  int before = -1, after = -1;  ///< The same person in the neighbouring samples.
};

using PlaneSamples = std::vector<std::vector<Planes>>;

int nearest_in(const std::vector<Pose2D>& poses, const Pose2D& pose) {
  const auto distance = [&](const Pose2D& other) { return keypoints::pose_distance(pose, other); };
  const auto nearest = std::ranges::min_element(poses, {}, distance);
  return nearest != poses.end() && distance(*nearest) < 0.3F ? static_cast<int>(nearest - poses.begin()) : -1;
}

PlaneSamples planes_of(const ViewSamples& samples, const Camera& camera, Vec3 baseline) {
  const Vec3 x = normalised(cross(baseline, std::abs(baseline.x) < 0.8F ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  const Vec3 y = cross(baseline, x);
  PlaneSamples all(samples.size());
  for (std::size_t k = 0; k < samples.size(); ++k) {
    for (const Pose2D& pose : samples[k]) {
      const Rays rays = rays_of(camera, pose);
      Planes& planes = all[k].emplace_back();
      float sines = 0, count = 1e-6F;
      for (int i = 0; i < limb_keypoints; ++i) {
        const Vec2 across{dot(rays[i].direction, x), dot(rays[i].direction, y)};
        if (rays[i].confidence < keypoints::min_confidence || length(across) < 1e-3F) continue;
        planes.normals[i] = 1 / length(across) * across;
        planes.weights[i] = rays[i].confidence;
        sines += length(across);
        ++count;
      }
      planes.reach = sines / count * camera.fy / std::max(keypoints::apparent_stature(pose), 1.0F);
      if (k > 0) planes.before = nearest_in(samples[k - 1], pose);
      if (k + 1 < samples.size()) planes.after = nearest_in(samples[k + 1], pose);
    }
  }
  return all;
}

/// From 0 to 1, with left and right either way.
float agreement(const Planes& a, const Planes& b) {
  const float scale = std::max(a.reach * b.reach, 0.25F) / (plane_spread * plane_spread);
  std::array<float, 2> sums{}, weights{1, 1};
  for (int i = 0; i < limb_keypoints; ++i) {
    for (int way = 0; way < 2; ++way) {
      const int other = way == 0 ? i : keypoints::opposite[i];
      const Vec2 apart = a.normals[i] - b.normals[other];
      const float weight = std::min(a.weights[i], b.weights[other]);
      sums[way] += weight / (1 + scale * dot(apart, apart));
      weights[way] += weight;
    }
  }
  // Views of one person also agree on how far that person is from the baseline.
  const bool is_alike = std::min(a.reach, b.reach) > 0.6F * std::max(a.reach, b.reach) - 0.2F;
  return is_alike ? std::max(sums[0] / weights[0], 0.9F * sums[1] / weights[1]) : 0;
}

/// A view against one that is placed already.
class ViewPair {
 public:
  ViewPair(PlaneSamples own, PlaneSamples partner, int partner_lag, int max_lag)
      : own_(std::move(own)), partner_(std::move(partner)), partner_lag_(partner_lag), max_lag_(max_lag) {
    for (int k = 0; k < std::ssize(partner_); ++k) {
      for (const Planes& person : partner_[k]) rows_.push_back({k, &person});
    }
    parallel_for(static_cast<int>(rows_.size()), 16, [&](int begin, int end) {
      for (Row& row : std::span(rows_).subspan(begin, end - begin)) {
        for (int lag = -max_lag; lag <= max_lag; ++lag) row.agreements.push_back(match_of(row, lag).first);
      }
    });
  }

  /// Adds, for each lag, by how much the two views agree better there than at most lags. Someone who stands
  /// still adds nothing.
  void add_evidence(std::vector<float>& evidence) const {
    for (const Row& row : rows_) {
      float sum = 0, count = 1e-6F;
      for (const float value : row.agreements) {
        sum += std::max(value, 0.0F);
        count += value >= 0 ? 1 : 0;
      }
      for (std::size_t i = 0; i < evidence.size(); ++i)
        evidence[i] += row.agreements[i] >= 0 ? row.agreements[i] - sum / count : 0;
    }
  }

  /// Adds the agreements at one lag.
  void add_agreements(int lag, std::vector<float>& all) const {
    for (const Row& row : rows_) {
      if (row.agreements[lag + max_lag_] >= 0) all.push_back(row.agreements[lag + max_lag_]);
    }
  }

  /// Adds by how much `lag` agrees better than `rival`, for each sample that both have.
  void add_gains(int lag, int rival, std::vector<float>& gains) const {
    for (const Row& row : rows_) {
      const float own = row.agreements[lag + max_lag_], other = row.agreements[rival + max_lag_];
      if (std::min(own, other) >= 0) gains.push_back(own - other);
    }
  }

  /// A moving joint's plane is off by the rest of the lag times its speed.
  struct Motion {
    int joint;
    float offset, own_speed, partner_speed, weight;  ///< In statures, and statures a sample.
  };

  [[nodiscard]] std::vector<Motion> motions(int lag) const {
    std::vector<Motion> all;
    for (const Row& row : rows_) {
      const auto [value, own] = match_of(row, lag);
      const Planes& partner = *row.person;
      if (value < 0.5F * min_agreement ||
          std::min({own->before, own->after, partner.before, partner.after}) < 0)
        continue;
      const int k = row.sample - partner_lag_ + lag;
      const std::array<const Planes*, 6> six{&own_[k - 1][own->before],
                                             own,
                                             &own_[k + 1][own->after],
                                             &partner_[row.sample - 1][partner.before],
                                             &partner,
                                             &partner_[row.sample + 1][partner.after]};
      for (int i = 0; i < limb_keypoints; ++i) {
        const auto turn = [&](int from, int to) {
          const Vec2 a = six[from]->normals[i], b = six[to]->normals[i];
          return (a.x * b.y - a.y * b.x) * std::sqrt(own->reach * partner.reach);
        };
        const float weight =
            std::ranges::min(six, {}, [i](const Planes* one) { return one->weights[i]; })->weights[i];
        if (weight > 0) all.push_back({i, turn(1, 4), turn(0, 2) / 2, turn(3, 5) / 2, weight});
      }
    }
    return all;
  }

 private:
  /// A person in one of the partner's samples.
  struct Row {
    int sample;
    const Planes* person;
    std::vector<float> agreements{};  ///< For each lag; negative if the view then shows nobody.
  };

  [[nodiscard]] std::pair<float, const Planes*> match_of(const Row& row, int lag) const {
    std::pair<float, const Planes*> best{-1, nullptr};
    const int sample = row.sample - partner_lag_ + lag;
    if (sample < 0 || sample >= std::ssize(own_)) return best;
    for (const Planes& own : own_[sample]) {
      if (const float value = agreement(own, *row.person); value > best.first) best = {value, &own};
    }
    return best;
  }

  PlaneSamples own_, partner_;
  int partner_lag_, max_lag_;
  std::vector<Row> rows_;
};

struct Slope {
  double value = 0;
  double variance = INFINITY;
};

/// Robust regression of the offsets on the speeds. Each joint has an intercept, for the detector's bias. The
/// two views' speeds have independent noise, so their product does not shrink the slope as a square would.
Slope fit_slope(const std::vector<ViewPair::Motion>& motions) {
  Slope slope;
  std::array<double, limb_keypoints> intercepts{};
  for (int iteration = 0; iteration < 8; ++iteration) {
    struct Sums {
      double weight = 0.5, offset = 0, speed = 0;
    };
    std::array<Sums, limb_keypoints> sums;
    double along = 0, squares = 0, errors = 0;
    for (const auto& [joint, offset, own, partner, confidence] : motions) {
      const double speed = (own + partner) / 2, error = offset - intercepts[joint] - slope.value * speed;
      const double weight = confidence / (1 + (std::pow(error, 2) + std::pow(own - partner, 2)) /
                                                  std::pow((iteration < 2 ? 2.0 : 1.0) * plane_spread, 2));
      sums[joint] = {sums[joint].weight + weight, sums[joint].offset + weight * offset,
                     sums[joint].speed + weight * speed};
      along += weight * offset * speed;
      squares += weight * own * partner;
      errors += std::pow(weight * error * speed, 2);
    }
    for (const Sums& sum : sums) {
      along -= sum.offset * sum.speed / sum.weight;
      squares -= sum.speed * sum.speed / sum.weight;
    }
    if (squares <= 0) return {};
    slope = {std::clamp(along / squares, -2.0, 2.0), errors / (squares * squares)};
    for (int i = 0; i < limb_keypoints; ++i)
      intercepts[i] = (sums[i].offset - slope.value * sums[i].speed) / sums[i].weight;
  }
  return slope;
}

/// Whether the gains are above 0 by more than noise, which neighbouring samples share, can explain.
bool is_clear_gain(const std::vector<float>& gains) {
  const auto count = static_cast<float>(gains.size());
  const float mean = std::reduce(gains.begin(), gains.end()) / count;
  float squares = 0;
  for (const float gain : gains) squares += (gain - mean) * (gain - mean);
  return mean > 0.02F && mean * count > 4 * std::sqrt(squares);
}

struct Placed {
  int view;
  double lag;
};

/// The lag of one view against those that are placed.
class LagSearch {
 public:
  LagSearch(std::span<const ViewSamples> views, std::span<const Camera> cameras, int view,
            std::span<const Placed> partners, int max_lag)
      : partners_(partners), max_lag_(max_lag), evidence_(2 * max_lag + 1) {
    pairs_.reserve(partners.size());
    for (const auto& [partner, lag] : partners) {
      const Vec3 baseline = normalised(position_of(cameras[partner]) - position_of(cameras[view]));
      pairs_.emplace_back(planes_of(views[view], cameras[view], baseline),
                          planes_of(views[partner], cameras[partner], baseline),
                          static_cast<int>(std::lround(lag)), max_lag);
      pairs_.back().add_evidence(evidence_);
    }
  }

  [[nodiscard]] Lag result() const {
    // Of the peaks, take the one that agrees better than each other where both have samples.
    const std::vector<int> peaks = high_peaks();
    const auto beats_all = [&](int lag) {
      return std::ranges::all_of(peaks, [&](int rival) { return rival == lag || beats(lag, rival); });
    };
    const auto winner = std::ranges::find_if(peaks, beats_all);
    const int lag = winner != peaks.end() ? *winner : peaks.front();
    if (typical_agreement(lag) < min_agreement)
      return {typical_agreement(0) < min_agreement ? Finding::no_match : Finding::too_still};

    double sum = 0, weights = 0;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const Slope slope = fit_slope(pairs_[i].motions(lag));
      const double weight = 1 / (slope.variance + 1e-6);
      sum += weight * (slope.value + partners_[i].lag - std::round(partners_[i].lag));
      weights += weight;
    }

    // In samples. Neighbouring samples share their noise, which makes it some three times the formal one.
    const double error = 3 / std::sqrt(weights), samples = lag + sum / weights;
    if (!(error < 0.45) || evidence_at(lag) < 0.5F) return {Finding::too_still};
    if (winner == peaks.end()) return {Finding::repeats};
    return {Finding::found, std::abs(samples) > 2 * error ? samples : 0};
  }

 private:
  [[nodiscard]] float evidence_at(int lag) const { return evidence_[lag + max_lag_]; }

  /// The highest lag of each stretch that has over half the greatest evidence, the highest first.
  [[nodiscard]] std::vector<int> high_peaks() const {
    const float highest = std::ranges::max(evidence_);
    if (highest <= 0) return {0};
    std::vector<int> peaks;
    std::optional<float> valley;
    for (int lag = -max_lag_; lag <= max_lag_; ++lag) {
      const float value = evidence_at(lag);
      if (value > 0.5F * highest &&
          (!valley || *valley < 0.7F * std::min(value, evidence_at(peaks.back())))) {
        peaks.push_back(lag);
        valley = value;
      } else if (valley && value > evidence_at(peaks.back())) {
        peaks.back() = lag;
        valley = value;
      } else if (valley) {
        valley = std::min(*valley, value);
      }
    }
    std::ranges::stable_sort(peaks, std::greater(), [&](int lag) { return evidence_at(lag); });
    return peaks;
  }

  [[nodiscard]] bool beats(int lag, int rival) const {
    std::vector<float> gains;
    for (const ViewPair& pair : pairs_) pair.add_gains(lag, rival, gains);
    if (gains.size() >= 8) return is_clear_gain(gains);

    // Lags that are far apart share no samples, and different stretches compare only roughly.
    return evidence_at(rival) < 0.6F * evidence_at(lag) ||
           typical_agreement(rival) < 0.85F * typical_agreement(lag);
  }

  /// Not everyone whom a partner shows is in this view too, so it is the upper quartile.
  [[nodiscard]] float typical_agreement(int lag) const {
    std::vector<float> all{0};
    for (const ViewPair& pair : pairs_) pair.add_agreements(lag, all);
    return quantile(all, 0.75);
  }

  std::span<const Placed> partners_;
  int max_lag_;
  std::vector<ViewPair> pairs_;
  std::vector<float> evidence_;
};

}  // namespace

std::vector<Lag> find_lags(std::span<const ViewSamples> views, std::span<const Camera> cameras,
                           int max_samples) {
  const int count = static_cast<int>(views.size());
  std::vector<Lag> best;

  // Place the views one by one, from the first. If that view is of no use, start from the next.
  for (int anchor = 0; anchor < std::min(count - 1, 3) || anchor == 0; ++anchor) {
    std::vector<Lag> lags(count);
    std::vector<Placed> placed{{anchor, 0}};
    lags[anchor].finding = Finding::found;
    std::vector<std::size_t> tried_with(count);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (int view = 0; view < count; ++view) {
        if (lags[view].finding == Finding::found || tried_with[view] == placed.size()) continue;
        tried_with[view] = placed.size();
        const auto partners = std::span(placed).last(std::min(placed.size(), max_partners));
        lags[view] = LagSearch(views, cameras, view, partners, max_samples).result();
        if (lags[view].finding != Finding::found) continue;
        placed.push_back({view, lags[view].offset});
        has_grown = true;
      }
    }
    if (best.empty() || placed.size() > 1) best = lags;
    if (placed.size() > 1) break;
  }
  return best;
}

}  // namespace marey::people
