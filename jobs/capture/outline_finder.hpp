#pragma once

#include "jobs/capture/keypoint_frames.hpp"

namespace marey::capture {

/// Gives the outlines of a person's silhouettes, in views that are aimed at their keypoints.
class OutlineFinder {
 public:
  OutlineFinder(const Engine& engine, const KeypointScene& scene) : engine_(engine), scene_(scene) {
    Graph graph;
    const auto views = scene.footage.add_views(graph, scene.is_in_colour);
    const auto person = scene.add_person(graph);
    const auto state = graph.input<Record<BodyState>>("aim");
    std::tie(aimed_, aims_) =
        body::add_aimed_silhouettes(graph, views, scene.setup(), state, aimed_side, person);
    pipeline_.emplace(engine.compile(graph, {aimed_, aims_}));
  }

  void find(const io::Frames& frames, std::span<const people::Track> tracks, body::ShapeSample& sample) {
    const people::Track& own = sample.track;
    std::vector<Pipeline::Input> inputs = scene_.footage.inputs_of(frames);
    scene_.append_person(inputs, engine_, tracks, own.number, nullptr);
    const auto state = engine_.allocate<Record<BodyState>>();
    state.view() = body::aim_at(own);
    inputs.emplace_back(state);
    const Pending result = pipeline_->submit_list(inputs);

    // Waiting inside `execute` would take a thread that the pipeline's host tasks may need.
    const auto aimed = result.get(aimed_);
    const auto aims = result.get(aims_);
    engine_.execute([&] { sample.take_silhouettes(aimed, aims); });
  }

 private:
  const Engine& engine_;
  const KeypointScene& scene_;
  Value<GreyImage> aimed_;
  Value<Array<Aim>> aims_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace marey::capture
