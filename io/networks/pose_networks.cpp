#include "io/networks/pose_networks.hpp"

#include <fmt/format.h>

#include "io/networks/tflite.hpp"

namespace marey::io {
namespace {

constexpr std::uintmax_t max_network_bytes = 256 << 20;

template <class Fuse>
auto read_network(const Path& path, const Fuse& fuse) try {
  const MappedFile file(path, max_network_bytes);
  try {
    return fuse(parse_tflite(file.bytes()));
  } catch (const Error& error) {
    throw file_error(path, error.what());
  }
} catch (const Error& error) {
  throw Error(fmt::format(
      "{}; take this file from MediaPipe 0.10.14, or leave out --networks to use the built-in one",
      error.what()));
}

}  // namespace

std::shared_ptr<const keypoints::BlazePose> read_pose_networks(const Path& folder) {
  using keypoints::BlazePose;
  if (folder.empty()) {
    return std::make_shared<const BlazePose>(keypoints::fuse_detector(parse_tflite(built_in_detector())),
                                             keypoints::fuse_landmarker(parse_tflite(built_in_landmarker())));
  }
  auto detector = read_network(folder / "pose_detection.tflite", keypoints::fuse_detector);
  return std::make_shared<const BlazePose>(
      std::move(detector), read_network(folder / "pose_landmark_full.tflite", keypoints::fuse_landmarker));
}

}  // namespace marey::io
