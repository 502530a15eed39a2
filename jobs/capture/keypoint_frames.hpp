// The inputs of a graph that reads a frame with its keypoints.
#pragma once

#include "engine/body/keypoint_cues.hpp"
#include "engine/body/keypoint_start.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/capture/observer.hpp"

namespace marey::capture {

/// What a capture with keypoints has to work with, once the rig's unit is known.
struct KeypointScene {
  const io::Footage& footage;
  body::SilhouetteSource silhouettes;
  bool is_in_colour;
  float metres_per_unit = 1;
  Vec3 up{0, 0, 1};
  std::uint32_t ignored_views = 0;  ///< As `PersonCues` has them.

  /// In metres.
  [[nodiscard]] multiview::CameraSetup setup() const;
  [[nodiscard]] std::vector<people::Track> tracks_of(const io::Frames& frames) const;

  /// Adds a person's inputs to a graph.
  body::PersonValues add_person(Graph& graph) const;

  /// Appends what those inputs take. Without a `model`, no keypoint counts.
  void append_person(std::vector<Pipeline::Input>& inputs, const Engine& engine,
                     std::span<const people::Track> tracks, int number, const body::PersonModel* model) const;
};

const SharedObservation& observation_of(const io::Frames& frames);

/// Null if that person has none.
const people::Track* find_track(std::span<const people::Track> tracks, int number);

/// Whether the keypoints tell where someone is in this frame.
inline bool is_located(const people::Track& track) {
  return !track.sightings.empty() && track.located_s == track.seen_s;
}

}  // namespace marey::capture
