#pragma once

#include <fmt/core.h>

#include <opencv2/core/affine.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/rig.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

/// Writes left/, middle/ and right/: a board of 5 cm squares that tumbles a metre before three cameras. The
/// middle one is upside down.
struct BoardScene {
  static constexpr int frames = 12;
  static constexpr Size size{480, 360};

  std::vector<Camera> cameras;

  BoardScene(const Folder& folder, Size corners) {
    constexpr int square_px = 40;
    cv::Mat print;
    cv::copyMakeBorder(
        checkerboard({(corners.width + 1) * square_px, (corners.height + 1) * square_px}, square_px), print,
        square_px, square_px, square_px, square_px, cv::BORDER_CONSTANT, 255);
    const double step = 0.05 / square_px;
    const cv::Matx33d board_from_print(step, 0, -step * print.cols / 2, 0, step, -step * print.rows / 2, 0, 0,
                                       1);

    const std::array<cv::Vec3d, 3> turns{{{0, 0, 0}, {0.3, 0, 3.1}, {0, 0.4, 0.1}}};
    for (const char* name : {"left", "middle", "right"}) {
      const cv::Vec3d& turn = turns.at(cameras.size());
      const cv::Vec3d shift = cv::Vec3d(0, 0, 1) - cv::Affine3d(turn) * cv::Vec3d(0, 0, 1);
      const double focal = 450 + 20 * static_cast<double>(cameras.size());
      cameras.push_back(make_camera(size, {focal, focal, 239.5, 179.5, 0, {}, false},
                                    {turn[0], turn[1], turn[2]}, {shift[0], shift[1], shift[2]}));
      std::filesystem::create_directory(folder / name);
      for (int frame = 0; frame < frames; ++frame) {
        const cv::Affine3d pose =
            cv::Affine3d(turn, shift) *
            cv::Affine3d(cv::Vec3d(0.5 * std::sin(frame * 1.1), 0.45 * std::cos(frame * 1.7) - 0.2, 0),
                         {0.1 * std::sin(frame * 2.3), 0.04 * std::cos(frame), 1}) *
            cv::Affine3d(cv::Vec3d(0, 0, 0.4 * frame));
        const cv::Matx44d& m = pose.matrix;
        const cv::Matx33d plane(m(0, 0), m(0, 1), m(0, 3), m(1, 0), m(1, 1), m(1, 3), m(2, 0), m(2, 1),
                                m(2, 3));
        cv::Mat image;
        cv::warpPerspective(
            print, image,
            cv::Matx33d(2 * focal, 0, 479.5, 0, 2 * focal, 359.5, 0, 0, 1) * plane * board_from_print,
            {2 * size.width, 2 * size.height}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, 150);
        cv::resize(image, image, {size.width, size.height}, 0, 0, cv::INTER_AREA);
        cv::GaussianBlur(image, image, {}, 0.7);
        cv::imwrite(folder / fmt::format("{}/{}.png", name, frame), image);
      }
    }
  }
};

}  // namespace marey::test
