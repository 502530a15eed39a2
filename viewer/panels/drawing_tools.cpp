#include "viewer/panels/drawing_tools.hpp"

#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

using Ink = Drawing::Ink;

struct ToolButton {
  const char* name;
  Ink ink;
  const char* help;
};

std::vector<ToolButton> tools_for(const Parameter& row) {
  if (row.has(Parameter::box)) return {{"box", Ink::add, "Drag closely around the object"}};
  if (row.has(Parameter::points))
    return {{"points", Ink::add, "In the first frame, click to add a point to track, or to take one away"}};
  if (row.has(Parameter::region_mask))
    return {{"include", Ink::add, "Draw where the job should look"},
            {"exclude", Ink::erase, "Draw where it should not"}};
  return {{"object", Ink::add, "Draw strokes on the object"},
          {"background", Ink::background, "Draw strokes on what is not the object"},
          {"erase", Ink::erase, "Take strokes away"}};
}

void paint_image(RasterPainter& painter, const cv::Mat& image, ImageKind kind, ImRect area,
                 const LayerStyle& style) {
  if (image.empty()) return;
  const Raster raster{.kind = kind,
                      .planes = {{image.data, {image.cols, image.rows}}},
                      .owner = std::make_shared<cv::Mat>(image)};
  painter.paint(raster, raster.planes.front(), area, style);
}

}  // namespace

void DrawingTools::begin_frame() {
  if (std::exchange(job_number_, session_.job_number()) != session_.job_number()) {
    entries_.clear();
    history_.clear();
    tool_.reset();
  }
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) && !ImGui::IsMouseReleased(ImGuiMouseButton_Left))
    stroke_.clear();
  const auto& result = session_.now().result;
  if (!result || result->pictures.planes.empty()) return;
  for (const Parameter& row : session_.setup()->own_rows()) {
    const auto entry = entries_.find(row.name);
    if (row.has(Parameter::points) && !session_.now().info->can_seek) continue;  // Its first frame is gone.
    if (!can_be_drawn(row) || (entry != entries_.end() && entry->second.words == row.words())) continue;
    if (entry != entries_.end()) remember(entry->second.drawing);
    Drawing drawing(row, result->pictures.planes.front().size);
    try {
      drawing.read(result->pictures.planes.front());
    } catch (const Error& error) {
      session_.notice = std::string("The drawing starts blank: ") + error.what();
    }
    entries_.insert_or_assign(row.name, Entry{drawing, row.words()});
  }
}

void DrawingTools::remember(const Drawing& drawing) {
  constexpr std::size_t max_steps = 32;
  if (history_.size() == max_steps) history_.pop_front();
  history_.push_back(drawing);
}

void DrawingTools::replace(const Drawing& drawing) {
  session_.change([&](Setup& setup) { drawing.apply_to(setup); });
  entries_.at(drawing.row().name) = {drawing, drawing.row().words()};
}

void DrawingTools::undo() {
  if (history_.empty()) return;
  replace(history_.back());
  history_.pop_back();
}

void DrawingTools::show_tools_of(const Drawing& drawing) {
  const Parameter& row = drawing.row();
  for (bool is_first = true; const auto& [name, ink, help] : tools_for(row)) {
    if (!std::exchange(is_first, false)) same_line_if_it_fits(name);
    const bool is_held = tool_ && tool_->name == name;
    if (!toggle_button(name, is_held, help, std::string("tool ") + name)) continue;
    tool_ = is_held ? std::nullopt : std::optional(Tool{row.name, name, ink});
    if (tool_ && row.has(Parameter::points)) session_.pause_at(session_.frames().begin);
  }
  if (drawing.is_blank()) return;
  ImGui::SameLine(0, px(3));
  if (icon_button("clear " + row.name, Icon::close, "Clear the " + row.name)) {
    Drawing cleared = drawing;
    cleared.clear();
    remember(drawing);
    replace(cleared);
  }
}

bool DrawingTools::show_controls() {
  if (entries_.empty() || !section(session_, "Draw")) return false;
  for (const auto& [name, entry] : entries_) {
    ImGui::PushID(name.c_str());
    show_tools_of(entry.drawing);
    if (entry.drawing.lacks_object())
      wrapped_label("These strokes count once one marks the object.", colour::yellow);
    ImGui::PopID();
  }

  const Parameter* row = tool_ ? &entries_.at(tool_->parameter).drawing.row() : nullptr;
  if (row != nullptr && row->has(Parameter::region_mask)) {
    const Words shapes{"rectangle", "brush"};
    ImGui::SetNextItemWidth(-1);
    if (const auto shape = choose("shape", shapes[uses_rectangles_ ? 0 : 1], shapes))
      uses_rectangles_ = *shape == 0;
  }
  if (row != nullptr &&
      (row->has(Parameter::scribbles) || (row->has(Parameter::region_mask) && !uses_rectangles_))) {
    ImGui::SetNextItemWidth(-1);
    slider("brush", brush_px_, 2.0F, 200.0F, "brush %.0f px", ImGuiSliderFlags_Logarithmic);
    name_item("brush");
  }
  if (history_.empty()) return false;
  if (button("Undo stroke", "Ctrl+Z")) undo();
  ImGui::SameLine(0, px(3));
  return button("Save…", "Save the settings with the drawings beside them, and get the command (Ctrl+S)");
}

void DrawingTools::draw_over(RasterPainter& painter, const ImageToWindow& to_window) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const auto& [name, entry] : entries_) {
    const Drawing& drawing = entry.drawing;
    const bool is_region = drawing.row().has(Parameter::region_mask);
    paint_image(painter, drawing.mask, is_region ? ImageKind::validity : ImageKind::mask, to_window.area,
                {is_region ? 0.6F : 0.9F, colour::green});
    paint_image(painter, drawing.background, ImageKind::mask, to_window.area, {0.9F, colour::accent});
    if (const cv::Rect2f box = drawing.box; !box.empty()) {
      list.AddRect(to_window({box.x - 0.5F, box.y - 0.5F}), to_window({box.br().x - 0.5F, box.br().y - 0.5F}),
                   colour::yellow, 0, 0, px(2));
    }
    if (!tool_ || tool_->parameter != name || session_.playhead() != session_.frames().begin) continue;
    for (const PixelPoint point : drawing.points)
      list.AddCircle(to_window(point), px(6), colour::white, 12, px(1.5F));
  }
}

bool DrawingTools::take_pointer(const ImageToWindow& to_window) {
  if (!tool_) return false;
  Drawing drawing = entries_.at(tool_->parameter).drawing;
  const Parameter& row = drawing.row();
  const bool is_rectangle = row.has(Parameter::box) || (row.has(Parameter::region_mask) && uses_rectangles_);
  const float radius = is_rectangle ? 0 : px(row.has(Parameter::points) ? 6 : brush_px_ / 2);
  if (row.has(Parameter::points) && session_.playhead() != session_.frames().begin) {
    tooltip("Points are placed in the first frame; Home goes there.");
    return false;
  }

  const ImVec2 pointer = ImGui::GetMousePos();
  const bool begins = ImGui::IsItemActivated() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (begins || (!stroke_.empty() && ImLengthSqr(to_window(stroke_.back()) - pointer) >= 1))
    stroke_.push_back(to_window.spot_at(pointer));

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 tint = tool_->ink == Ink::add          ? colour::green
                     : tool_->ink == Ink::background ? colour::accent
                                                     : colour::dim;
  if (ImGui::IsItemHovered() && !is_rectangle) list.AddCircle(pointer, radius, colour::white, 0, px(1));
  if (stroke_.empty()) return true;
  if (is_rectangle)
    list.AddRect(ImMin(to_window(stroke_.front()), pointer), ImMax(to_window(stroke_.front()), pointer),
                 colour::yellow, 0, 0, px(2));
  for (std::size_t i = 0; !is_rectangle && !row.has(Parameter::points) && i < stroke_.size(); ++i) {
    list.AddCircleFilled(to_window(stroke_[i]), radius, tint, 12);
    if (i > 0) list.AddLine(to_window(stroke_[i - 1]), to_window(stroke_[i]), tint, 2 * radius);
  }

  if (!ImGui::IsMouseReleased(ImGuiMouseButton_Left)) return true;
  const Stroke stroke{std::exchange(stroke_, {}), radius / to_window.pixel().x};
  if (is_rectangle && stroke.rectangle(to_window.size).empty()) return true;
  remember(drawing);
  drawing.draw(stroke, tool_->ink);
  replace(drawing);
  return true;
}

}  // namespace marey::viewer
