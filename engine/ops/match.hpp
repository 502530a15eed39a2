#pragma once

#include "engine/ops/sift.hpp"

namespace marey {

using FeatureMatches = List<Match>;

/// For each descriptor of the first list, in order, the nearest of all in the second, if it is nearer than
/// `ratio` times the next.
struct MatchDescriptors {
  static constexpr auto name = "match";
  static constexpr auto agreement = Agreement::exact();

  float ratio = 0.8F;

  [[nodiscard]] Plan<FeatureMatches> plan(Capacity a, Capacity b) const;
  void on_host(HostContext& host, Descriptors::ConstView a, Descriptors::ConstView b,
               FeatureMatches::View matches) const;
  void on_device(DeviceContext& device, OnDevice<Descriptors> a, OnDevice<Descriptors> b,
                 OnDevice<FeatureMatches> matches) const;
};

}  // namespace marey
