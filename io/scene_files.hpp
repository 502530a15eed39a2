#pragma once

#include <functional>

#include "engine/demo/stage.hpp"
#include "io/files.hpp"

namespace marey::io {

/// The generated scene as a user would have it on disk.
struct SceneFiles {
  Path rig;
  Path truth;
  std::vector<std::string> silhouettes;  ///< Folders of images.
  std::vector<std::string> views;        ///< Videos.
  std::vector<std::string> backgrounds;  ///< Videos of one frame.
};

inline constexpr double scene_frame_rate = 50;

/// `between_frames` may throw, to stop.
SceneFiles write_scene(
    const Path& folder, const demo::Stage& stage, int frames,
    const std::function<void()>& between_frames = [] {});

}  // namespace marey::io
