// Images go to OpenGL as they are, and a shader gives them their colours.
#pragma once

#include <deque>

#include "viewer/draw/layer_style.hpp"
#include "viewer/draw/shader.hpp"

namespace marey::viewer {

class RasterPainter {
 public:
  RasterPainter();

  /// Into the present window, stretched over `area`.
  void paint(const Raster& raster, const Raster::Plane& plane, ImRect area, const LayerStyle& style);

  /// Before the frame is drawn: sends the images that are new.
  void upload();

  /// After it.
  void end_frame();

  /// In place of both.
  void skip_frame() { strokes_.clear(); }

 private:
  struct Texture {
    GLuint name = 0;
    Raster::Kind kind{};
    Raster::Plane plane{};
    std::shared_ptr<const void> owner{};  ///< So that no other image takes the plane's address.
    bool is_used = false;
  };

  struct Stroke {
    RasterPainter* painter;
    Raster::Kind kind;
    Raster::Plane plane;
    std::shared_ptr<const void> owner;
    ImRect area;
    LayerStyle style;
    float least = 0;
    GLuint texture = 0;
  };

  GLuint send(const Stroke& stroke);
  void draw(const Stroke& stroke, const ImVec4& clip) const;

  std::map<Raster::Kind, GLuint> programs_;
  GLuint no_vertices_ = 0;
  std::vector<Texture> textures_;
  std::deque<Stroke> strokes_;
};

/// The colour scale of `heat`, `response` and `depth`, from 0 to 1.
ImU32 scale_colour(float share);

}  // namespace marey::viewer
