// Follows everyone in calibrated views by their keypoints, and gives each a lasting identity. It has no body
// model: it says who is where, and which keypoints are theirs. A copy is a point to rewind to.
#pragma once

#include "engine/people/track.hpp"

namespace marey::people {

/// Where someone's pelvis was, at times in order.
using Trail = std::vector<std::pair<double, Vec3>>;

struct PeopleOptions {
  std::vector<Camera> cameras;

  /// A person's likely stature in the rig's unit. Only one camera relies on it.
  float usual_stature = 1.7F;

  /// How many people get a number; 0 is everyone.
  int wanted = 1;

  /// From a survey of the footage: the people there, in the order of their numbers.
  std::vector<Trail> surveyed{};
};

class PeopleTracker {
 public:
  explicit PeopleTracker(std::shared_ptr<const PeopleOptions> options) : options_(std::move(options)) {}

  [[nodiscard]] const PeopleOptions& options() const { return *options_; }
  [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }

  /// A whole frame, from all that a detector has found in it.
  void step(double time_s, std::vector<float> lateness_s, std::vector<Sighting> sightings);

  // The parts of `step`, for a detector that is told where to look.

  /// Predicts everyone's pose. `lateness_s` is as for `Track::update`.
  void begin_frame(double time_s, std::vector<float> lateness_s);

  /// Gives the sightings to the tracks that they are nearest to, and returns the rest. Tracks whose id is
  /// below `first_id` are left alone.
  std::vector<Sighting> assign(std::vector<Sighting> sightings, int first_id = 0);

  /// Starts a track for each group of sightings that agree on a person, and returns the rest.
  std::vector<Sighting> admit(std::vector<Sighting> sightings);

  /// Settles who the new tracks are, and retires the lost ones.
  void end_frame();

  /// The id that the next new track gets.
  [[nodiscard]] int next_id() const { return next_id_; }

  /// That of someone who is wanted and lost, or else the usual one.
  [[nodiscard]] float usual_stature() const;

  /// Whether someone who is wanted has no track, or has one that no view shows.
  [[nodiscard]] bool misses_someone() const;

  /// Whether someone who is wanted has been gone for less than two seconds, and so is likely about.
  [[nodiscard]] bool has_just_lost_someone() const;

 private:
  [[nodiscard]] float distance_of(const Track& track, const Sighting& sighting) const;
  void discount_hidden(const Track& track, Sighting& sighting) const;
  [[nodiscard]] bool stands_alone(const Track& track) const;
  [[nodiscard]] bool is_tracked(const Pose3D& pose, float stature) const;

  void retire_lost();
  void recognise(Track& track);
  void give_numbers();
  [[nodiscard]] bool is_number_taken(int number) const;

  std::shared_ptr<const PeopleOptions> options_;
  std::vector<Track> tracks_;
  std::vector<Track> absent_;  ///< As they were last seen.
  int next_id_ = 1;
  int first_new_id_ = 1;  ///< Of this frame.
  int last_number_ = 0;
  double time_s_ = 0;
  std::vector<float> lateness_s_;
};

/// How much someone looks like the subject of a recording in this frame: large and central in many views.
float prominence_of(const Track& track, std::span<const Camera> cameras);

}  // namespace marey::people
