// One camera's sightings of a board, and what a calibration makes of them.
#pragma once

#include <optional>

#include "engine/calibrate/lens_fit.hpp"

namespace marey::calibration {

/// The corners at a moment that may lie between two sightings.
struct MovingCorners {
  BoardSighting sighting;
  BoardCorners velocities;  ///< In pixels a second; 0 where they are not known.
};

struct BoardCamera {
  std::string name;
  double interval_s = 1;                   ///< Between the frames that were looked at.
  std::vector<BoardSighting> sightings{};  ///< In order.
  LensFit fit{};

  Pose from_world{};
  double lag_s = 0;          ///< By which it shows a moment later than the first camera does.
  double rms_in_rig_px = 0;  ///< Over the moments that it shares.
  int shared_moments = 0;
  double position_deviation = 0;  ///< Relative to the first camera.

  /// Whether the sightings follow from each other, as in a video and unlike photographs.
  [[nodiscard]] bool is_continuous(const Board& board) const;

  /// At a time of its own clock. Only a continuous recording is interpolated.
  [[nodiscard]] std::optional<MovingCorners> corners_at(const Board& board, double time_s,
                                                        bool interpolates) const;
};

/// The numbering of a sighting that lies nearest to these corners.
BoardCorners numbered_like(const Board& board, const BoardSighting& sighting, const BoardCorners& like);

}  // namespace marey::calibration
