#pragma once

#include <fmt/format.h>

#include <opencv2/core/affine.hpp>
#include <opencv2/imgcodecs.hpp>

#include "engine/geometry/rig.hpp"
#include "tests/support/board_studio.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

/// Writes left/, middle/ and right/: a board of 5 cm squares that tumbles a metre before three cameras. The
/// middle one is upside down.
struct BoardScene {
  static constexpr int frames = 12;
  static constexpr Size size{480, 360};

  std::vector<Camera> cameras;

  BoardScene(const Folder& folder, Size corners) {
    const BoardPrint print = BoardPrint::chessboard(corners, 0.05);
    const std::array<cv::Vec3d, 3> turns{{{0, 0, 0}, {0.3, 0, 3.1}, {0, 0.4, 0.1}}};
    for (const char* name : {"left", "middle", "right"}) {
      const cv::Vec3d& turn = turns.at(cameras.size());
      const cv::Vec3d shift = cv::Vec3d(0, 0, 1) - cv::Affine3d(turn) * cv::Vec3d(0, 0, 1);
      const double focal = 450 + 20 * static_cast<double>(cameras.size());
      cameras.push_back(make_camera(size, {focal, focal, 239.5, 179.5, 0, {}, false},
                                    {turn[0], turn[1], turn[2]}, {shift[0], shift[1], shift[2]}));
      std::filesystem::create_directory(folder / name);
      const BoardRenderer renderer(cameras.back());
      for (int frame = 0; frame < frames; ++frame) {
        const cv::Affine3d pose =
            cv::Affine3d(cv::Vec3d(0.5 * std::sin(frame * 1.1), 0.45 * std::cos(frame * 1.7) - 0.2, 0),
                         {0.1 * std::sin(frame * 2.3), 0.04 * std::cos(frame), 1}) *
            cv::Affine3d(cv::Vec3d(0, 0, 0.4 * frame));
        cv::imwrite(folder / fmt::format("{}/{}.png", name, frame), renderer.render(print, pose));
      }
    }
  }
};

}  // namespace marey::test
