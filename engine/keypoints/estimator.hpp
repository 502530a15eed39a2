// Runs BlazePose's networks on crops of a frame's views, all in one batch.
#pragma once

#include "engine/keypoints/blazepose.hpp"
#include "engine/keypoints/keypoints.hpp"
#include "marey/engine.hpp"

namespace marey::keypoints {

/// Where a person is in a view, as both networks give it: a circle around the body.
struct BodyCircle {
  Vec2 centre;  ///< Between the hips.
  Vec2 top;     ///< On the circle, above the head.

  [[nodiscard]] float radius() const { return length(top - centre); }
};

/// A crop's place in its view.
struct CropFrame {
  Vec2 centre, across, down;

  /// Upright around a person.
  static CropFrame around(BodyCircle region);

  /// It then shows their left as their right.
  [[nodiscard]] bool is_mirrored() const { return across.x * down.y < across.y * down.x; }
  [[nodiscard]] Vec2 pixel_at(float u, float v) const {
    return centre + (u - 0.5F) * across + (v - 0.5F) * down;
  }
};

struct CropRequest {
  int view;
  CropFrame frame;
  std::vector<CropCover> covers{};  ///< Of too many, the first are left out.
};

struct Detection {
  int view;
  BodyCircle region;
  float score;
};

struct Estimate {
  Pose2D pose;
  float presence;     ///< The chance that the crop shows someone.
  BodyCircle region;  ///< For the next crop.
  CropFrame frame;
  std::vector<std::uint8_t> mask{};  ///< Of the crop, `landmark_side` each way, if masks were asked for.
};

inline constexpr auto detector_stage = "detector", landmarks_stage = "landmarks";

/// Compiles the graph of a stage. The pipeline must last until the next call with the same name.
using CompileNamed = std::function<Pipeline&(const std::string& name, const Graph& graph,
                                             const std::vector<ValueId>& outputs)>;

class Estimator {
 public:
  /// Without `compile`, it keeps its pipelines to itself.
  Estimator(Engine engine, std::shared_ptr<const BlazePose> networks, ImageSetShape views, bool makes_masks,
            CompileNamed compile = {});

  [[nodiscard]] const ImageSetShape& views() const { return views_; }

  /// Compiles both networks now, and not when they are first needed.
  void compile();

  /// The people in these crops, the surest first. One whom several crops show is given once.
  std::vector<Detection> detect(const Buffer<ColourSet>& colours, std::span<const CropRequest> crops);

  /// One for each crop.
  std::vector<Estimate> estimate(const Buffer<ColourSet>& colours, std::span<const CropRequest> crops);

 private:
  /// A network's pipeline. It is compiled anew when a batch outgrows it.
  struct Stage {
    const char* name;
    int capacity = 0;
    Pipeline* pipeline = nullptr;
    std::optional<Pipeline> own{};
  };

  void reserve(Stage& stage, int crops);
  Pending submit(Stage& stage, const Buffer<ColourSet>& colours, std::span<const CropRequest> crops);

  Engine engine_;
  std::shared_ptr<const BlazePose> networks_;
  ImageSetShape views_;
  bool makes_masks_;
  CompileNamed compile_;

  Stage detector_{detector_stage};
  Value<Array<float>> anchors_;
  Stage landmarker_{landmarks_stage};
  Value<List<Landmarks>> landmarks_;
  Value<GreyImage> masks_;
};

}  // namespace marey::keypoints
