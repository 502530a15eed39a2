// Drawing over the picture, for those of a job's parameters that can be drawn.
#pragma once

#include "viewer/draw/marks.hpp"
#include "viewer/draw/raster_painter.hpp"
#include "viewer/playback/drawing.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class DrawingTools {
 public:
  explicit DrawingTools(Session& session) : session_(session) {}

  /// Follows changes of the job and of its parameters.
  void begin_frame();

  /// The section with the tools' buttons, if the job has anything to draw. True if the user wants to save.
  bool show_controls();

  void draw_over(RasterPainter& painter, const ImageToWindow& to_window) const;

  /// Call it after the picture's invisible button. True if a tool has the left mouse button.
  bool take_pointer(const ImageToWindow& to_window);

  void undo();
  void put_tool_away() { tool_.reset(); }

 private:
  struct Entry {
    Drawing drawing;
    Words words;  ///< Of its parameter, when that last had this drawing.
  };
  struct Tool {
    std::string parameter, name;
    Drawing::Ink ink;
  };

  void show_tools_of(const Drawing& drawing);
  void replace(const Drawing& drawing);
  void remember(const Drawing& drawing);

  Session& session_;
  std::int64_t job_number_ = 0;
  std::map<std::string, Entry> entries_;  ///< By parameter.
  std::deque<Drawing> history_;
  std::optional<Tool> tool_;
  bool uses_rectangles_ = true;  ///< For a mask.
  float brush_px_ = 14;          ///< Its width on the screen.
  std::vector<PixelPoint> stroke_;
};

}  // namespace marey::viewer
