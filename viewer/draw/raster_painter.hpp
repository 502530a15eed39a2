// Draws images. They are uploaded to OpenGL as they are, and a shader colours them.
#pragma once

#include <deque>

#include "viewer/draw/layer_style.hpp"
#include "viewer/draw/shader.hpp"

namespace marey::viewer {

class RasterPainter {
 public:
  RasterPainter();

  /// Queues a plane for drawing in the current window, stretched over `area`.
  void paint(const Raster& raster, const Raster::Plane& plane, ImRect area, const LayerStyle& style);

  /// Uploads the images that are new. Call it before the frame is drawn.
  void upload();

  /// Frees unused textures. Call it after the frame is drawn.
  void end_frame();

  /// Call this instead of `upload` and `end_frame` when a frame is not drawn.
  void skip_frame() { calls_.clear(); }

 private:
  struct Texture {
    GLuint name = 0;
    Raster::Kind kind{};
    Raster::Plane plane{};
    std::shared_ptr<const void> owner{};  ///< Keeps the plane alive, since its address is the key.
    bool is_used = false;
  };

  struct DrawCall {
    RasterPainter* painter;
    Raster::Kind kind;
    Raster::Plane plane;
    std::shared_ptr<const void> owner;
    ImRect area;
    LayerStyle style;
    float range_min = 0;
    GLuint texture = 0;
  };

  GLuint send(const DrawCall& call);
  void draw(const DrawCall& call, const ImVec4& clip) const;

  std::map<Raster::Kind, GLuint> programs_;
  GLuint no_vertices_ = 0;
  std::vector<Texture> textures_;
  std::deque<DrawCall> calls_;
};

/// The colour scale of `heat`, `response` and `depth`, from 0 to 1.
ImU32 scale_colour(float share);

}  // namespace marey::viewer
