// A frame's pictures with its layers over them, to zoom into, pan, probe and compare.
#pragma once

#include "viewer/draw/raster_painter.hpp"
#include "viewer/panels/drawing_tools.hpp"
#include "viewer/panels/pose_editor.hpp"

namespace marey::viewer {

class Canvas {
 public:
  Canvas(Session& session, RasterPainter& painter, PoseEditor& editor, DrawingTools& tools)
      : session_(session), painter_(painter), editor_(editor), tools_(tools) {}

  void show(ImRect area);

  /// Shows all pictures again, without zoom.
  void fit();

  /// What lies under the pointer, a line for each thing.
  [[nodiscard]] const std::vector<std::string>& probe() const { return probe_; }

 private:
  struct Tile {
    std::string title;
    const Raster* raster;
    std::size_t plane;
    bool is_view;  ///< An input view; otherwise a layer that has a tile of its own.

    [[nodiscard]] Size size() const { return raster->planes[plane].size; }
    [[nodiscard]] float aspect_ratio() const;
  };

  struct Zoom {
    float factor = 1;
    ImVec2 middle{0.5F, 0.5F};   ///< The centre of the view, from 0 to 1 across the picture.
    std::optional<ImVec2> held;  ///< Likewise, the point under a pointer that only scrolls.
  };

  [[nodiscard]] std::vector<Tile> tiles_of(const FrameResult& result) const;
  void show_side_by_side(const FrameResult& result, ImRect area);
  void show_tiles(const FrameResult& result, ImRect area, const std::string& side);
  void show_tile(const FrameResult& result, const Tile& tile, ImRect cell, const std::string& side);
  void show_wipe(const Tile& tile, ImRect cell, ImRect picture);
  void steer(Zoom& zoom, const Tile& tile, ImRect cell, ImRect picture, bool is_drawing);
  void draw_layers(const FrameResult& result, const Tile& tile, ImRect picture, bool is_live);
  bool edit_pose(const FrameResult& result, const Tile& tile, ImRect picture);
  void take_probe(const FrameResult& result, const Tile& tile, ImRect picture);

  Session& session_;
  RasterPainter& painter_;
  PoseEditor& editor_;
  DrawingTools& tools_;
  std::map<std::string, Zoom> zooms_;
  std::string solo_;
  float wipe_ = 0.5F;
  std::vector<std::string> probe_;
};

}  // namespace marey::viewer
