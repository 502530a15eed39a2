// Bodies, particles and hulls as a still holds them.
#pragma once

#include "engine/ops/batch.hpp"
#include "jobs/layers.hpp"

namespace marey::jobs {

/// `parts` are those of all views.
void add_surface(Surface& surface, const body::Body& body, const BodyState& state,
                 std::span<const DrawnPart> parts);

/// The middles of the particles' parts' ends; of many particles, only some.
Cloud cloud_of(const body::Body& body, Batch::ConstView spheres);

}  // namespace marey::jobs
