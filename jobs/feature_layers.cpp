#include "jobs/feature_layers.hpp"

#include <opencv2/core.hpp>

#include "cl_kernels/math/scale_space.h"

namespace marey {

LayerRecipe scale_space_layer(const Value<ScaleSpace>& space) {
  return {{"scale space", "the image under ever more blur, halved with each octave"},
          {space},
          [=](const Pending& result, const Content* /*earlier*/) {
            const auto [floats, layout] = result.get(space);
            const auto images = std::make_shared<std::vector<cv::Mat>>();
            Raster raster{.spread = Raster::Spread::levels, .owner = images};
            for (int level = 0; level < octave_layers * math::octave_count(layout); ++level) {
              const Octave octave = math::octave_of(layout, level / octave_layers);
              cv::Mat(octave.height, octave.width, CV_32F,
                      const_cast<float*>(floats) + math::level_offset(octave, level % octave_layers),
                      octave.pitch * sizeof(float))
                  .convertTo(images->emplace_back(), CV_8U, 255);
              raster.planes.push_back({images->back().data, {octave.width, octave.height}});
            }
            return raster;
          }};
}

LayerRecipe keypoints_layer(const std::vector<Value<Keypoints>>& views, bool is_shown) {
  return {{"features", "each with its size and direction", is_shown},
          {views.begin(), views.end()},
          [=](const Pending& result, const Content* /*earlier*/) {
            Points points;
            for (int view = 0; view < std::ssize(views); ++view) {
              for (const Keypoint& one : result.get(views[view]))
                points.items.push_back(
                    {{one.x, one.y}, one.strength, std::sqrt(2.0F) * one.scale, one.angle, view});
            }
            return points;
          }};
}

}  // namespace marey
