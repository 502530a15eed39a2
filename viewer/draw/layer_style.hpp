#pragma once

#include <map>

#include "viewer/frame/theme.hpp"
#include "viewer/playback/job_types.hpp"

namespace marey::viewer {

/// How the user wants one layer drawn. Each type of data reads the fields that mean something to it.
struct LayerStyle {
  enum class FlowAs { colour, arrows, both };

  float opacity = 1;
  ImU32 tint = colour::green;
  float size = 1;   ///< Of marks and lines.
  float range = 0;  ///< The value at the end of the colour scale; 0 follows the data.
  int level = 1;
  int trail_length = 8;
  FlowAs flow_as = FlowAs::both;
  bool shows_inliers = true;
};

class LayerStyles {
 public:
  /// The layer's style. A new layer gets defaults that suit its content.
  LayerStyle& of(const std::string& layer, const Content& content);

 private:
  std::map<std::string, LayerStyle> styles_;
  int masks_ = 0;
  int clouds_ = 0;
};

}  // namespace marey::viewer
