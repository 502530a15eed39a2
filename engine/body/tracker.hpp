// The graph that follows a body from one frame to the next.
#pragma once

#include "engine/body/body.hpp"
#include "engine/body/search.hpp"
#include "engine/io/image_set.hpp"
#include "engine/ops/batch.hpp"
#include "scheduler/graph.hpp"

namespace marey {

enum class Likelihood {
  spans,  ///< Two-way overlap with the silhouettes.
  paper,  ///< Sampled points against the silhouettes and against edges.
};

struct TrackerOptions {
  Likelihood likelihood = Likelihood::spans;
  Search search = Search::crossover;
  int particles = usual_particles(search);
  int layers = usual_layers(search);
  int rows = 80;  ///< Of each aimed view, for the span cost: one every 33 mm of an adult.
};

/// The cameras of a frame's images, in metres. The images are the silhouettes, then any grey views.
struct Studio {
  ImageSetShape images;
  std::vector<Camera> cameras;
  std::vector<Camera> grey_cameras;
  Point3 up{0, 0, 1};

  /// Those that results are drawn in.
  [[nodiscard]] const std::vector<Camera>& shown_cameras() const {
    return grey_cameras.empty() ? cameras : grey_cameras;
  }

  /// Tells each camera where its image lies.
  void lay_out(const ImageSetShape& shape);
};

struct TrackerValues {
  Value<Record<BodyState>> state;  ///< To be set before the first frame.
  Value<Record<BodyState>> found;  ///< This frame's pose, which is the next frame's state.
  Value<Batch> mismatch;           ///< The span cost of that pose, whichever likelihood found it.
  Value<Array<DrawnPart>> drawn;   ///< Its parts in the grey views if there are any, else in the silhouettes.
};

TrackerValues add_body_tracker(Graph& graph, const Value<GreySet>& images, const Studio& studio,
                               const Body& body, const TrackerOptions& options);

/// The intersection over union of a body and silhouettes of equal area that have this span cost.
inline float overlap_of(float mismatch) {
  const float missed = mismatch / (1 + static_cast<float>(spill_tenths) / 10);
  return std::clamp((1 - missed) / (1 + missed), 0.0F, 1.0F);
}

}  // namespace marey
