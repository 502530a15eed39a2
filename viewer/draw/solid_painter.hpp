// Draws meshes and point clouds, with a depth buffer, into an off-screen texture.
#pragma once

#include "viewer/draw/layer_style.hpp"
#include "viewer/draw/orbit.hpp"
#include "viewer/draw/shader.hpp"

namespace marey::viewer {

class SolidPainter {
 public:
  struct Solid {
    std::shared_ptr<const Content> content;
    ImU32 tint;  ///< With its opacity.
    float point_size;
    friend bool operator==(const Solid&, const Solid&) = default;
  };

  SolidPainter();

  /// Queues the solids for drawing in the current window. Call it at most once a frame.
  void paint(std::vector<Solid> solids, const Orbit& orbit);

  /// Renders the texture if the scene has changed. Call it before the frame is drawn.
  void render();

 private:
  struct Scene {
    std::vector<Solid> solids;
    std::array<float, 12> view{};  ///< The eye, then its axes, scaled to the picture.
    Size size;
    friend bool operator==(const Scene&, const Scene&) = default;
  };

  void resize(Size size) const;
  void draw(const Solid& solid) const;

  GLuint program_;
  GLuint vertex_array_ = 0, picture_ = 0;
  std::array<GLuint, 2> buffers_{}, frames_{}, samples_{};
  Scene wanted_, rendered_;
};

}  // namespace marey::viewer
