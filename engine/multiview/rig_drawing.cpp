#include "engine/multiview/rig_drawing.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "engine/geometry/rig.hpp"

namespace marey::multiview {
namespace {

constexpr int panel_side = 640, subpixel_bits = 4;
const cv::Scalar grid_colour(215, 215, 215), ink(40, 40, 40), camera_colour(208, 111, 31),
    floor_colour(90, 255, 120);
const std::array<cv::Scalar, 3> axis_colours{{{50, 50, 220}, {60, 160, 40}, {220, 90, 30}}};

/// The same camera in a world that has been moved.
Camera in_moved_world(Camera camera, const Rigid& new_from_old) {
  const Vec3 centre = moved_by(new_from_old, position_of(camera));
  for (std::ptrdiff_t row = 0; row < 3; ++row) {
    float* axis = camera.rotation + 3 * row;
    const Vec3 turned = rotated(new_from_old.turn, {axis[0], axis[1], axis[2]});
    std::ranges::copy(std::array{turned.x, turned.y, turned.z}, axis);
    camera.translation[row] = -dot(turned, centre);
  }
  return camera;
}

/// Nothing for a point that the picture does not show.
using Projection = std::function<std::optional<Vec2>(Vec3)>;

struct Drawing {
  cv::Mat image;
  Projection project;

  /// In pieces, since a lens bends it.
  void line(Vec3 from, Vec3 to, const cv::Scalar& colour, int thickness = 1) const {
    constexpr int pieces = 48;
    const auto at = [&](int piece) -> std::optional<cv::Point> {
      const auto pixel = project(from + static_cast<float>(piece) / pieces * (to - from));
      if (!pixel || !(length(*pixel) < 4 * panel_side)) return std::nullopt;
      return cv::Point(cv::Point2f(pixel->x, pixel->y) * (1 << subpixel_bits));
    };
    for (int piece = 0; piece < pieces; ++piece) {
      const auto a = at(piece), b = at(piece + 1);
      if (a && b) cv::line(image, *a, *b, colour, thickness, cv::LINE_AA, subpixel_bits);
    }
  }

  void text(Vec2 at, const std::string& words, const cv::Scalar& colour) const {
    const cv::Point place = cv::Point2f(at.x, at.y);
    for (const auto& [own, thickness] : {std::pair{cv::Scalar::all(255), 3}, {colour, 1}})
      cv::putText(image, words, place, cv::FONT_HERSHEY_SIMPLEX, 0.45, own, thickness, cv::LINE_AA);
  }

  void label(Vec3 point, const std::string& words, const cv::Scalar& colour) const {
    const auto pixel = project(point);
    if (pixel && length(*pixel) < 4 * panel_side) text(*pixel + Vec2{6, -8}, words, colour);
  }
};

/// A cube around the cameras and the origin, in whole cells of the grid.
struct Extent {
  Rigid from_rig;  ///< For the rig's own origin and axes.
  Vec3 low{}, high{};
  float cell;

  Extent(const Rig& rig, const Rigid& level_from_rig) : from_rig(level_from_rig) {
    for (const Camera& camera : rig.cameras) {
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], position_of(camera)[axis]);
        high[axis] = std::max(high[axis], position_of(camera)[axis]);
      }
    }
    const float side = std::max({high.x - low.x, high.y - low.y, high.z - low.z, 0.1F});
    cell = std::pow(10.0F, std::floor(std::log10(side / 2.5F)));
    cell *= side / cell > 15 ? 5 : 1;
    const float half = cell * std::ceil(0.7F * side / cell);
    for (int axis = 0; axis < 3; ++axis) {
      const float middle = cell * std::round((low[axis] + high[axis]) / 2 / cell);
      std::tie(low[axis], high[axis]) = std::pair(middle - half, middle + half);
    }
  }

  /// In the plane of two axes through the origin.
  void draw_grid(const Drawing& drawing, int across, int up, const cv::Scalar& colour) const {
    for (const auto& [along, other] : {std::pair{across, up}, {up, across}}) {
      for (int i = 0; i <= std::lround((high.x - low.x) / cell); ++i) {
        Vec3 from{};
        from[other] = low[other] + static_cast<float>(i) * cell;
        Vec3 to = from;
        std::tie(from[along], to[along]) = std::pair(low[along], high[along]);
        drawing.line(from, to, colour);
      }
    }
  }
};

/// OpenCV's font has only ASCII, so a camera with other letters in its name goes by its number.
std::string label_of(const Rig& rig, std::size_t index) {
  const bool is_ascii =
      std::ranges::all_of(rig.names[index], [](unsigned char c) { return c >= ' ' && c <= '~'; });
  return is_ascii ? rig.names[index] : fmt::format("camera {}", index + 1);
}

void draw_contents(const Drawing& drawing, const Rig& rig, const Extent& extent, const Camera* own) {
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 tip{};
    tip[axis] = extent.cell;
    tip = moved_by(extent.from_rig, tip);
    drawing.line(extent.from_rig.shift, tip, axis_colours[axis], 2);
    const auto from = drawing.project(extent.from_rig.shift), to = drawing.project(tip);
    if (from && to && length(*to - *from) > 4)
      drawing.label(tip, std::string(1, "xyz"[axis]), axis_colours[axis]);
  }
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Camera& camera = rig.cameras[i];
    if (&camera == own) continue;
    const Vec3 centre = position_of(camera);
    const Vec2 far = camera.width > 0 ? Vec2{math::to_real(camera.width), math::to_real(camera.height)}
                                      : Vec2{2 * camera.cx, 2 * camera.cy};
    std::array<Vec3, 4> corners{};
    std::ranges::transform(
        std::array<Vec2, 4>{{{0, 0}, {far.x, 0}, far, {0, far.y}}}, corners.begin(), [&](Vec2 pixel) {
          return centre + 0.05F * (extent.high.x - extent.low.x) * ray_through(camera, pixel);
        });
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
      drawing.line(centre, corners[corner], camera_colour);
      drawing.line(corners[corner], corners[(corner + 1) % 4], camera_colour, corner == 0 ? 2 : 1);
    }
    drawing.label(centre, label_of(rig, i), ink);
  }
}

/// `up` is the axis that points up in the picture, and x points right.
void draw_plan(const cv::Mat& panel, const Rig& rig, const Extent& extent, int up, bool has_floor) {
  const float scale = panel_side / (extent.high.x - extent.low.x);
  const Drawing drawing{panel, [&](Vec3 point) {
                          return scale * Vec2{point.x - extent.low.x, extent.high[up] - point[up]};
                        }};
  extent.draw_grid(drawing, 0, up, grid_colour);
  if (up == 2 && has_floor) drawing.line({extent.low.x, 0, 0}, {extent.high.x, 0, 0}, ink, 2);
  draw_contents(drawing, rig, extent, nullptr);
  drawing.text({10, 20},
               fmt::format("from {}; a square is {:g} m{}", up == 1 ? "above" : "the side", extent.cell,
                           up == 2 && !has_floor ? "; the floor is not known" : ""),
               ink);
  cv::rectangle(panel, {{}, panel.size()}, ink);
}

void draw_view(const cv::Mat& panel, const cv::Mat& frame, const Rig& rig, std::size_t index,
               const Extent& extent, bool has_floor) {
  const Camera& camera = rig.cameras[index];
  const double scale = static_cast<double>(panel_side) / std::max(frame.cols, frame.rows);
  const cv::Size size = cv::Size2d(std::max(frame.cols * scale, 1.0), std::max(frame.rows * scale, 1.0));
  const Drawing drawing{
      panel({(panel_side - size.width) / 2, 0, size.width, size.height}), [&](Vec3 point) {
        const auto pixel = project(camera, point);
        return pixel ? std::optional(math::to_real(size.width) / math::to_real(camera.width) * *pixel)
                     : std::nullopt;
      }};
  cv::resize(frame, drawing.image, size, 0, 0, cv::INTER_AREA);
  if (has_floor) extent.draw_grid(drawing, 0, 1, floor_colour);
  draw_contents(drawing, rig, extent, &camera);
  drawing.text({10, 20}, label_of(rig, index), ink);
}

}  // namespace

cv::Mat draw_rig(Rig rig, const Rigid& level_from_rig, bool has_floor, std::span<const cv::Mat> frames) {
  for (Camera& camera : rig.cameras) camera = in_moved_world(camera, level_from_rig);
  const Extent extent(rig, level_from_rig);
  int view_height = 0;
  for (const cv::Mat& frame : frames)
    view_height =
        std::max(view_height, pieces(panel_side * frame.rows, std::max(frame.cols, frame.rows)) + 1);
  cv::Mat picture(panel_side + view_height * pieces(static_cast<int>(frames.size()), 2), 2 * panel_side,
                  CV_8UC3, cv::Scalar::all(255));
  draw_plan(picture({0, 0, panel_side, panel_side}), rig, extent, 1, has_floor);
  draw_plan(picture({panel_side, 0, panel_side, panel_side}), rig, extent, 2, has_floor);
  for (int i = 0; i < std::ssize(frames); ++i)
    draw_view(picture({i % 2 * panel_side, panel_side + i / 2 * view_height, panel_side, view_height}),
              frames[i], rig, i, extent, has_floor);
  return picture;
}

}  // namespace marey::multiview
