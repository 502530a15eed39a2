// One frame's results by their type of data, which is all that the viewer knows of a job.
#pragma once

#include <memory>
#include <variant>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/geometry/mesh.hpp"
#include "engine/keypoints/keypoints.hpp"
#include "marey/job.hpp"

namespace marey::jobs {

/// Pixels' centres lie at whole numbers.
struct PixelPoint {
  float x, y;
};

/// Images with no gaps between their rows.
struct Raster {
  using Kind = ImageKind;
  enum class Layout {
    views,     ///< A plane covers each view, whatever its own size.
    levels,    ///< All planes cover the first view, and one is shown at a time.
    separate,  ///< Each plane is shown as a picture of its own.
  };
  struct Plane {
    const void* data;
    Size size;
  };

  Kind kind = Kind::grey;
  Layout layout = Layout::views;
  std::vector<Plane> planes{};
  std::shared_ptr<const void> owner{};
  float aspect_ratio = 0;  ///< Width over height, if its pixels are not square.
  float usual_max = 255;   ///< The top of the colour scale: few values exceed it.
  float usual_min = 0;     ///< Its bottom, for depth and disparity.
};

struct Points {
  struct Point {
    PixelPoint at;
    float score;
    float radius = 0, angle = 0;  ///< Of a keypoint.
    int view = 0;
  };
  std::vector<Point> items;
};

struct Paths {
  struct Trail {
    int id;
    int length;
    std::array<PixelPoint, 12> points;  ///< The newest first.
  };
  std::vector<Trail> items;
};

struct MatchLines {
  struct Match {
    PixelPoint from, to;
    bool is_inlier;
  };
  std::vector<Match> items;
  bool spans_views = false;  ///< They lead from the first view into the second, and not across the first.
};

struct Boxes {
  struct Item {
    int id, x, y, width, height;
  };
  std::vector<Item> items;
};

/// People's keypoints.
struct StickFigures {
  struct Figure {
    int view, number;
    keypoints::Pose2D pose;
  };
  std::vector<Figure> items;
};

/// Where points were seen, and where a fit puts them.
struct Residuals {
  struct Residual {
    int view;
    PixelPoint seen, error;
  };
  std::vector<Residual> items;
  float magnification = 1;  ///< That makes a usual error easy to see.
  float large_px = 1;       ///< Larger errors stand out.
};

// What follows is in the cameras' world frame, in metres.

struct Skeleton {
  std::shared_ptr<const body::Body> body;
  BodyState state;
  bool is_lost = false;                  ///< It is only where the tracker last looked.
  int number = 1;                        ///< Of the person.
  std::array<bool, 4> doubtful_limbs{};  ///< In the order of `PoseRow`.
  bool is_doubtful = false;              ///< As a whole.
};

struct Skeletons {
  std::vector<Skeleton> items;  ///< By their numbers.
  bool are_numbered = false;

  /// Null if that person is not there.
  [[nodiscard]] const Skeleton* find(int number) const {
    const auto found = std::ranges::find(items, number, &Skeleton::number);
    return found == items.end() ? nullptr : &*found;
  }
};

struct Surface {
  using Polygon = std::vector<PixelPoint>;
  Mesh mesh;
  std::vector<std::vector<Polygon>> outlines{};  ///< In each view, in its camera's pixels.
};

struct Cloud {
  std::vector<Vec3> points;
};

using Content = std::variant<Raster, Points, Paths, MatchLines, Boxes, StickFigures, Residuals, Skeletons,
                             Surface, Cloud>;

struct Room {
  std::vector<std::string> names;
  std::vector<Camera> cameras;
  body::Ground ground;
  bool has_one_side = false;  ///< Only what faces the cameras is known.
};

/// A number that every frame has. If a job follows several people, each has one.
struct CurveInfo {
  std::string name;
  std::string unit{};
  bool is_quality = false;  ///< Its lowest value marks the worst frame.
  bool is_shown = true;
  std::optional<float> doubtful_below{};
};

/// Figures that stand beside the pictures.
struct FactTable {
  struct Row {
    std::vector<std::string> cells;
    std::string doubt{};                  ///< Empty if there is none.
    std::optional<int> person{};          ///< A click chooses the one of this number,
    std::optional<std::int64_t> frame{};  ///< or goes there.
  };
  std::string title;
  std::vector<std::string> headings;
  std::vector<Row> rows{};
  std::string note{};
};

struct FrameResult {
  std::int64_t frame = 0;
  double time_s = 0;
  Raster pictures;
  std::shared_ptr<const Room> room{};  ///< With a camera for each picture, if there are any.
  /// Those that are shown and have something in this frame, from the bottom up.
  std::vector<std::pair<std::string, std::shared_ptr<const Content>>> layers{};
  std::vector<FactTable> tables{};

  /// Null if there is none.
  [[nodiscard]] const Content* content_of(const std::string& layer) const {
    for (const auto& [name, content] : layers) {
      if (name == layer) return content.get();
    }
    return nullptr;
  }

  template <class Type>
  [[nodiscard]] const Type* first() const {
    for (const auto& [name, content] : layers) {
      if (const auto* typed = std::get_if<Type>(content.get())) return typed;
    }
    return nullptr;
  }

  /// Null if that person is not there, or their layer is hidden.
  [[nodiscard]] const Skeleton* skeleton_of(int number) const {
    const auto* all = first<Skeletons>();
    return all != nullptr ? all->find(number) : nullptr;
  }
};

}  // namespace marey::jobs
