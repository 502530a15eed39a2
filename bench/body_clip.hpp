#pragma once

#include "engine/body/start.hpp"

namespace marey::bench {

/// A clip of data/body with its subject found, as `marey body` has it after its first pass.
struct BodyClip {
  /// The silhouettes are the folders cam1, cam2... or the videos mask01.mkv...; the views are cam01.mp4...
  BodyClip(const Engine& engine, const Path& folder, BodyKind kind, bool with_views, std::uint32_t seed = 0);

  Body body;
  Sources sources;
  Start start;
};

/// The search that `marey body` takes on this engine.
Search default_search(const Engine& engine);

}  // namespace marey::bench
