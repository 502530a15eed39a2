// Tells the networks where to look for the people that a `PeopleTracker` follows, and for new ones.
#pragma once

#include "engine/keypoints/finder.hpp"
#include "engine/people/people_tracker.hpp"

namespace marey::people {

/// One whole frame of the tracker. `schedule` lasts from frame to frame as that does.
void step_with_networks(PeopleTracker& tracker, keypoints::SearchSchedule& schedule,
                        keypoints::Estimator& estimator, const Buffer<ColourSet>& colours, double time_s,
                        std::vector<float> lateness_s);

/// Gives the wanted people's sightings, which another detector has found, the network's masks.
void add_masks(std::vector<Track>& tracks, const PeopleTracker& tracker, keypoints::Estimator& estimator,
               const Buffer<ColourSet>& colours);

}  // namespace marey::people
