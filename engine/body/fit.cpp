#include "engine/body/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace marey::body {
namespace {

float share(int part, int whole) { return static_cast<float>(part) / static_cast<float>(std::max(whole, 1)); }

FitCounts sum_of(std::span<const FitCounts> bands) {
  FitCounts sum{};
  for (const FitCounts& band : bands) {
    sum.foreground += band.foreground;
    sum.body += band.body;
    sum.seen += band.seen;
    sum.both += band.both;
    for (int i = 0; i < judged_limbs; ++i) {
      LimbCounts& limb = sum.limbs[i];
      limb.area += band.limbs[i].area;
      limb.spilled += band.limbs[i].spilled;
      limb.alone += band.limbs[i].alone;
    }
  }
  return sum;
}

/// A lost limb lies either behind other parts or on background. Two views must show it clear to confirm it.
float limb_confidence(const std::vector<FitCounts>& views, int limb) {
  std::vector<float> exposures{0, 0};
  float spill = 0;
  for (const FitCounts& view : views) {
    const LimbCounts& own = view.limbs[limb];
    exposures.push_back(share(own.alone, own.area));
    spill += share(own.spilled, own.area) / static_cast<float>(views.size());
  }
  std::ranges::sort(exposures, std::greater());
  const float exposure = std::min(exposures[0] / 0.5F, 1.0F) + std::min(exposures[1] / 0.3F, 1.0F);
  return (0.2F + 0.4F * exposure) * std::clamp((0.6F - spill) / 0.4F, 0.0F, 1.0F);
}

}  // namespace

Fit::Fit(std::span<const FitCounts> bands) {
  std::vector<FitCounts> seeing;
  std::vector<float> overlaps;
  for (std::size_t first = 0; first < bands.size(); first += fit_bands) {
    const FitCounts view = sum_of(bands.subspan(first, fit_bands));
    const bool sees = 4 * view.seen > view.body;
    support.push_back(sees ? share(view.both, view.seen) : NAN);
    if (!sees) continue;
    seeing.push_back(view);
    overlaps.push_back(share(view.both, view.foreground + view.seen - view.both));
  }
  if (seeing.size() < std::min<std::size_t>(support.size(), 2)) return;

  if (overlaps.size() >= 3) overlaps.erase(std::ranges::min_element(overlaps));
  overlap = std::reduce(overlaps.begin(), overlaps.end()) / static_cast<float>(overlaps.size());
  const FitCounts all = sum_of(bands);
  mismatch =
      share(10 * (all.foreground - all.both) + spill_tenths * (all.seen - all.both), 10 * all.foreground);
  for (int limb = 0; limb < judged_limbs; ++limb) limbs.at(limb) = limb_confidence(seeing, limb);
}

}  // namespace marey::body
