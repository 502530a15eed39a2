#include "jobs/capture/keypoint_frames.hpp"

namespace marey::capture {

multiview::CameraSetup KeypointScene::setup() const {
  multiview::CameraSetup setup = footage.setup();
  setup.scale(metres_per_unit);
  setup.up = up;
  return setup;
}

std::vector<people::Track> KeypointScene::tracks_of(const io::Frames& frames) const {
  std::vector<people::Track> tracks;
  for (const people::Track& track : observation_of(frames)->tracks)
    tracks.push_back(body::scaled(track, metres_per_unit));
  return tracks;
}

body::PersonValues KeypointScene::add_person(Graph& graph) const {
  body::PersonValues values{graph.input<Record<PersonCues>>("keypoints")};
  if (silhouettes == body::SilhouetteSource::network)
    values.masks = graph.input<GreyImage>(
        "masks", {landmark_side, landmark_side * static_cast<int>(footage.names().size())});
  return values;
}

void KeypointScene::append_person(std::vector<Pipeline::Input>& inputs, const Engine& engine,
                                  std::span<const people::Track> tracks, int number,
                                  const body::PersonModel* model) const {
  const people::Track* own = find_track(tracks, number);
  const auto cues = engine.allocate<Record<PersonCues>>();
  body::fill_cues(cues.view(), own, tracks, model != nullptr ? model->markers : body::Markers{},
                  model != nullptr ? model->shape.values[stature_value] : 1, silhouettes);
  cues.view().ignored_views = ignored_views;
  inputs.emplace_back(cues);
  if (silhouettes != body::SilhouetteSource::network) return;
  const auto masks =
      engine.allocate<GreyImage>({landmark_side, landmark_side * static_cast<int>(footage.names().size())});
  body::fill_masks(masks.view(), own);
  inputs.emplace_back(masks);
}

const SharedObservation& observation_of(const io::Frames& frames) {
  return std::any_cast<const SharedObservation&>(frames.attachment);
}

const people::Track* find_track(std::span<const people::Track> tracks, int number) {
  const auto track = std::ranges::find(tracks, number, &people::Track::number);
  return number > 0 && track != tracks.end() ? &*track : nullptr;
}

}  // namespace marey::capture
