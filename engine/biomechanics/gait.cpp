#include "engine/biomechanics/gait.hpp"

#include <functional>

#include "engine/body/thresholds.hpp"
#include "engine/geometry/median.hpp"

namespace marey::biomechanics {
namespace {

/// Standard deviations of the Gaussians that smooth the feet's paths, and that take the pelvis's sway out of
/// the walking direction.
constexpr double foot_smoothing_s = 0.025, heading_smoothing_s = 0.25;

/// A longer time without a pose ends a stretch.
constexpr double max_frame_gap_s = 0.11;

constexpr double min_step_s = 0.3, max_step_s = 1.5;

/// Over the leg's length: how far a foot swings at least, and how far ahead of the other it lands.
constexpr float min_swing = 0.2F, min_step_length = 0.1F;

/// A foot stands flat from the first of these after its strike, and the second is about half a step.
constexpr double settling_s = 0.12, midstance_s = 0.28;

/// In metres a second. A standing foot that slides back more slowly is taken to be on the floor.
constexpr float min_belt_speed = 0.25F;

/// Over the leg's length: how much lower than at a strike a walker's pelvis may be over the standing foot.
constexpr float max_dip = 0.015F;

/// The samples between two gaps.
class Stretch {
 public:
  explicit Stretch(std::span<const GaitSample> samples) : samples_(samples) {
    for (int i = 0; i < std::ssize(samples); ++i)
      headings_.push_back(
          normalised(smoothed(i, heading_smoothing_s, [&](int k) { return samples[k].ahead; })));
    for (const int side : {0, 1})
      strikes_[side] = peaks([&](int i) { return dot(samples_[i].heels[side], headings_[i]); });
    belt_speed_ = belt_speed();
  }

  [[nodiscard]] std::vector<Step> steps_of(int side) const {
    const std::vector<int>& strikes = strikes_[side];
    const std::vector<int> offs = peaks([&](int i) { return -dot(samples_[i].toes[side], headings_[i]); });
    std::vector<Step> steps;
    for (std::size_t n = 0; n < strikes.size(); ++n) {
      const GaitSample& at = samples_[strikes[n]];
      const int midstance = sample_at(strikes[n], -midstance_s);
      const float length_m = step_length(side, strikes[n]);
      if (!at.is_upright || length_m < min_step_length * at.leg_m) continue;
      const bool is_vaulted = samples_[midstance].pelvis_height_m > at.pelvis_height_m - max_dip * at.leg_m;
      Step& step = steps.emplace_back(
          Step{side == 0, {at.frame, at.time_s}, {}, length_m, is_vaulted, {}, at.is_doubtful});
      const auto off = std::ranges::upper_bound(offs, strikes[n]);
      if (off != offs.end() && (n + 1 == strikes.size() || *off < strikes[n + 1]) &&
          samples_[*off].time_s - at.time_s < 1.5 * max_step_s)
        step.toe_off = {samples_[*off].frame, samples_[*off].time_s};
    }
    return steps;
  }

 private:
  /// So many seconds after another, as far as the stretch reaches.
  [[nodiscard]] int sample_at(int sample, double seconds) const {
    const auto found =
        std::ranges::lower_bound(samples_, samples_[sample].time_s + seconds, {}, &GaitSample::time_s);
    return static_cast<int>(std::min(found, samples_.end() - 1) - samples_.begin());
  }

  [[nodiscard]] float heel_ahead(int side, int sample, Vec3 heading) const {
    return dot(heading, smoothed(sample, foot_smoothing_s,
                                 [&](int k) { return samples_[k].pelvis + samples_[k].heels[side]; }));
  }

  /// How fast standing feet move back, which is 0 except on a treadmill.
  [[nodiscard]] float belt_speed() const {
    std::vector<float> speeds{0};
    for (const int side : {0, 1}) {
      for (const int strike : strikes_[side]) {
        const int early = sample_at(strike, settling_s), late = sample_at(strike, midstance_s);
        const auto apart_s = static_cast<float>(samples_[late].time_s - samples_[early].time_s);
        if (apart_s > 0)
          speeds.push_back(
              (heel_ahead(side, early, headings_[strike]) - heel_ahead(side, late, headings_[strike])) /
              apart_s);
      }
    }
    const float speed = quantile(speeds, 0.6);
    return speed > min_belt_speed ? speed : 0;
  }

  /// Each footprint is taken while the foot stands flat: the other's before the strike, and this one's after
  /// it.
  [[nodiscard]] float step_length(int side, int strike) const {
    const int before = sample_at(strike, -midstance_s), after = sample_at(strike, settling_s);
    return heel_ahead(side, after, headings_[strike]) - heel_ahead(1 - side, before, headings_[strike]) +
           belt_speed_ * static_cast<float>(samples_[after].time_s - samples_[before].time_s);
  }

  template <class Value>
  [[nodiscard]] std::invoke_result_t<Value, int> smoothed(int centre, double deviation_s,
                                                          const Value& value) const {
    auto sum = value(centre);
    float weights = 1;
    for (const int way : {-1, 1}) {
      for (int i = centre + way; i >= 0 && i < std::ssize(samples_); i += way) {
        const double offset = (samples_[i].time_s - samples_[centre].time_s) / deviation_s;
        if (std::abs(offset) > 3) break;
        const auto weight = static_cast<float>(std::exp(-offset * offset / 2));
        sum = sum + weight * value(i);
        weights += weight;
      }
    }
    return 1 / weights * sum;
  }

  /// Each is the highest between two lows that lie a swing below it. Towards an end of the stretch less will
  /// do, but the value must be falling there.
  [[nodiscard]] std::vector<int> peaks(const std::function<float(int)>& raw) const {
    std::vector<float> values;
    for (int i = 0; i < std::ssize(samples_); ++i) values.push_back(smoothed(i, foot_smoothing_s, raw));
    const auto falls_from = [&](int peak, int way) {
      const float swing = min_swing * samples_[peak].leg_m;
      for (int i = peak + way; i >= 0 && i < std::ssize(values); i += way) {
        if (values[i] > values[peak] || (values[i] == values[peak] && way < 0)) return false;
        if (values[i] < values[peak] - swing) return true;
        if (std::abs(samples_[i].time_s - samples_[peak].time_s) > max_step_s) return false;
      }
      return values[way < 0 ? 0 : values.size() - 1] < values[peak] - 0.2F * swing;
    };
    std::vector<int> found;
    for (int i = 0; i < std::ssize(values); ++i) {
      if (falls_from(i, -1) && falls_from(i, 1)) found.push_back(i);
    }
    return found;
  }

  std::span<const GaitSample> samples_;
  std::vector<Vec3> headings_;
  std::array<std::vector<int>, 2> strikes_;
  float belt_speed_;
};

/// Keeps the series of three or more steps of alternate feet. The method does not hold for running.
void add_walks(std::vector<Step> steps, Gait& gait) {
  std::ranges::sort(steps, {}, [](const Step& step) { return step.heel_strike.time_s; });
  for (auto first = steps.begin(); first != steps.end();) {
    auto end = first + 1;
    for (; end != steps.end(); ++end) {
      const Step& before = end[-1];
      const double duration_s = end->heel_strike.time_s - before.heel_strike.time_s;
      if (end->is_left == before.is_left || duration_s < min_step_s || duration_s > max_step_s) break;
      end->duration_s = duration_s;
    }
    if (end - first >= 3 && 2 * std::count_if(first, end, std::mem_fn(&Step::is_vaulted)) > end - first)
      gait.steps.insert(gait.steps.end(), first, end);
    first = end;
  }
}

}  // namespace

GaitSample GaitSample::of(const body::Body& body, const body::PoseRow& row, Vec3 up) {
  const Joints joints = body.joints(*row.state);
  const body::Feet feet = body.feet(*row.state);
  const Vec3 pelvis = joints[body::pelvis_joint], knee = joints[body::left_leg + 1];
  const Vec3 ahead = cross(joints[body::left_leg] - joints[body::right_leg], up);
  const float leg_m = length(joints[body::left_leg] - knee) + length(knee - joints[body::left_leg + 2]);
  const float confidence = std::min(row.limb_confidence[2], row.limb_confidence[3]);
  return {
      row.frame,
      row.time_s,
      pelvis,
      dot(pelvis, up),
      1 / std::max(length(ahead), 1e-6F) * ahead,
      {feet[0] - pelvis, feet[2] - pelvis},
      {feet[1] - pelvis, feet[3] - pelvis},
      leg_m,
      dot(normalised(joints[body::neck_joint] - pelvis), up) > 0.7F &&
          std::min(dot(pelvis - feet[0], up), dot(pelvis - feet[2], up)) > 0.6F * leg_m,
      row.confidence < body::thresholds.poor_overlap || confidence < body::thresholds.poor_limb_confidence};
}

double Gait::steps_per_minute() const {
  double seconds = 0, count = 0;
  for (const Step& step : steps) {
    seconds += step.duration_s.value_or(0);
    count += step.duration_s ? 1 : 0;
  }
  return 60 * count / seconds;
}

double Gait::mean_step_length_m(bool is_left) const {
  double sum = 0, count = 0;
  for (const Step& step : steps) {
    sum += step.is_left == is_left ? step.length_m : 0;
    count += step.is_left == is_left ? 1 : 0;
  }
  return sum / count;
}

Gait find_gait(std::span<const GaitSample> samples) {
  Gait gait;
  for (auto first = samples.begin(); first != samples.end();) {
    auto last = std::adjacent_find(first, samples.end(), [](const GaitSample& one, const GaitSample& next) {
      return next.time_s - one.time_s > max_frame_gap_s;
    });
    const auto end = last == samples.end() ? last : last + 1;
    const Stretch stretch({first, end});
    std::vector<Step> steps = stretch.steps_of(0);
    std::ranges::copy(stretch.steps_of(1), std::back_inserter(steps));
    add_walks(std::move(steps), gait);
    first = end;
  }
  return gait;
}

}  // namespace marey::biomechanics
