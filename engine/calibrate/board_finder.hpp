#pragma once

#include "engine/calibrate/charuco.hpp"

namespace marey::calibration {

struct CharucoStyle {
  int dictionary;
  bool is_inverted;
  CharucoLayout layout;
};

struct FoundBoard {
  BoardSighting sighting{};             ///< It has no corners if there is no board.
  std::optional<CharucoStyle> style{};  ///< If markers were read.
};

/// A chessboard must show whole, and of a ChArUco board a part will do. Without a `known` style, every
/// dictionary is tried, as printed and inverted.
FoundBoard find_board(const Board& board, const cv::Mat& grey, const std::optional<CharucoStyle>& known = {});

}  // namespace marey::calibration
