#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

enum class FlowFormat { automatic, flo, kitti, wheel };

struct FlowStyle {
  FlowFormat format = FlowFormat::automatic;  ///< Of a folder's files and of a .png.
  float full_px = 0;                          ///< The length at full saturation; 0 follows the flow.
  std::optional<Value<GreyImage>> valid{};    ///< Where it is 0, the flow is written and drawn as unknown.
};

OutputType flow_type(const Value<FlowImage>& flow, const FlowStyle& style = {});

}  // namespace marey::jobs
