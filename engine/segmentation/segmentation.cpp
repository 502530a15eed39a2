#include "marey/segmentation.hpp"

#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/homography.h"
#include "engine/opencv_views.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/segmentation.hpp"
#include "marey/filters.hpp"
#include "marey/pyramid.hpp"

namespace marey {
namespace {

/// Colours are learnt where the box has at most this many pixels. Each finer level only moves the outline a
/// little.
constexpr int max_coarse_pixels = 180 * 180;

/// Larger levels take the outline as it is.
constexpr int max_refined_pixels = 5'000'000;

struct Method {
  CutEnergy energy;
  bool is_isotropic;
  int rounds;  ///< Of learning the colours and cutting.
  float by_centre, by_barrier;
};

Method method_of(SegmentMethod method, bool has_marks, float box_side) {
  if (method == SegmentMethod::graph_cut)
    return {{.by_odds = 1, .length = 11.5F, .at_edges = 0.05F, .edge_grey = 15},
            false,
            4,
            has_marks ? 0.0F : 1,
            1};
  if (method == SegmentMethod::level_set)
    return {{.by_means = 4, .length = 4, .at_edges = 1, .edge_grey = 1}, true, 6, 0, 0};

  // The snake's balloon pushes outwards behind edges, and inwards before them.
  return {{.length = 10, .at_edges = 0.03F, .edge_grey = 8}, true, 1, 0, 60 / box_side};
}

/// A cell is marked if some of its pixels are, and none the other way.
cv::Mat shrunk_marks(const cv::Mat& marks, Size size) {
  const auto share_of = [&](int mark) {
    cv::Mat share;
    cv::Mat(marks == mark).convertTo(share, CV_32F);
    cv::resize(share, share, {size.width, size.height}, 0, 0, cv::INTER_AREA);
    return cv::Mat(share > 0);
  };
  const cv::Mat object = share_of(hint_object), background = share_of(hint_background);
  cv::Mat shrunk(object.size(), CV_8U, cv::Scalar(hint_unknown));
  shrunk.setTo(hint_object, object & ~background);
  shrunk.setTo(hint_background, background & ~object);
  return shrunk;
}

/// The part of the image that is worked on: the box, and enough around it to learn the background from.
class Window {
 public:
  Window(Size image, cv::Rect box, const cv::Mat& marks, SegmentMethod method) : has_marks_(!marks.empty()) {
    const cv::Rect all(0, 0, image.width, image.height);
    const int margin = std::max(4, std::max(box.width, box.height) * 3 / 20);
    place_ = cv::Rect(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin) & all;
    box_ = box - place_.tl();
    if (has_marks_) marks_ = marks(place_);
    const bool has_background = has_marks_ && cv::countNonZero(marks == hint_background) > 0;
    starts_at_border_ = box == all && (!has_background || method == SegmentMethod::snake);
    while (box.area() >> 2 * top_ > max_coarse_pixels) ++top_;
  }

  [[nodiscard]] cv::Rect place() const { return place_; }
  [[nodiscard]] int top() const { return top_; }
  [[nodiscard]] bool has_marks() const { return has_marks_; }
  [[nodiscard]] Size size_at(int level) const {
    return PyramidShape{{place_.width, place_.height}}.size_at(level);
  }

  [[nodiscard]] cv::Rect2f box_at(int level) const {
    const float x = static_cast<float>(size_at(level).width) / static_cast<float>(place_.width),
                y = static_cast<float>(size_at(level).height) / static_cast<float>(place_.height);
    const cv::Rect2f box = box_;
    return {box.x * x, box.y * y, box.width * x, box.height * y};
  }

  /// For a snake, or with nothing else to go by, the image's border is the background at first.
  [[nodiscard]] Value<GreyImage> add_hints(Graph& graph, int level, bool is_first) const {
    const Size size = size_at(level);
    const cv::Mat inside = has_marks_ ? shrunk_marks(marks_, size)
                                      : cv::Mat(size.height, size.width, CV_8U, cv::Scalar(hint_unknown));
    const cv::Rect2f box = box_at(level);
    const cv::Rect all(0, 0, size.width, size.height);
    const cv::Rect kept = is_first && starts_at_border_ && std::min(size.width, size.height) > 2
                              ? cv::Rect(1, 1, size.width - 2, size.height - 2)
                              : cv::Rect(cv::Point(box.tl()), cv::Point(box.br())) & all;
    cv::Mat hints(inside.size(), CV_8U, cv::Scalar(hint_background));
    if (!kept.empty()) inside(kept).copyTo(hints(kept));
    return graph.constant<GreyImage>("hints", size, as_view(std::as_const(hints)));
  }

 private:
  cv::Rect place_, box_;
  cv::Mat marks_;
  bool has_marks_, starts_at_border_;
  int top_ = 0;
};

template <class Pixel>
Value<Image<Pixel>> resized(Graph& graph, const Value<Image<Pixel>>& image, Size size) {
  return image.shape == size ? image : graph.add(Resize<Pixel>{size}, image);
}

/// An image of `size` with this one's first pixel at `corner`, and black around it.
template <class Pixel>
Value<Image<Pixel>> placed(Graph& graph, const Value<Image<Pixel>>& image, cv::Point2f corner, Size size) {
  if (image.shape == size) return image;
  return graph.add(Warp<Pixel>{size}, image,
                   graph.constant<Record<Homography>>("place", {}, math::shift_by(corner.x, corner.y)));
}

/// Other things of the same colours are not what the user has marked.
Value<GreyImage> add_marked_parts(Graph& graph, const Value<GreyImage>& shares,
                                  const Value<GreyImage>& hints) {
  const auto mask = graph.add(PackMask{127}, shares);
  const auto kept =
      graph.add(ops::FindRegions{.frame = shares.shape, .max_regions = 0, .cells_per_strong = 0}, mask,
                graph.add(PackMask{hint_unknown}, hints));
  return graph.add(ExpandMask{}, std::get<0>(kept));
}

Value<GreyImage> add_window_segmentation(Graph& graph, const Value<ColourImage>& whole, const Window& window,
                                         const SegmentOptions& options) {
  const int top = window.top();
  std::vector images{placed(graph, whole, -window.place().tl(), window.size_at(0))};
  for (int level = 1; level <= top; ++level)
    images.push_back(resized(graph, images.back(), window.size_at(level)));
  const Method method = method_of(options.method, window.has_marks(), std::sqrt(window.box_at(top).area()));
  const auto first_hints = window.add_hints(graph, top, true);
  // A box surrounds every pixel, but a path from a stroke may have to go round the object.
  const auto barriers = graph.add(ops::BarrierDistance{window.has_marks() ? 3 : 1}, images[top], first_hints);

  const auto add_priors = [&](int level, const Value<GreyImage>& hints, float by_centre, float by_barrier) {
    const cv::Rect2f box = window.box_at(level);
    const PriorRules rules{box.x + box.width / 2 - 0.5F,
                           box.y + box.height / 2 - 0.5F,
                           2 / box.width,
                           2 / box.height,
                           options.method == SegmentMethod::snake ? 0.4F * by_barrier : 0,
                           by_centre,
                           by_barrier};
    return graph.add(ops::ObjectPrior{rules}, hints, resized(graph, barriers, hints.shape));
  };
  const auto add_cut = [&](int level, const Value<Image<float>>& priors,
                           const Value<Record<ColourModel>>& colours, const Value<GreyImage>& start,
                           int batches) {
    CutEnergy energy = method.energy;
    energy.length *= options.smoothness * std::pow(1.4F, static_cast<float>(top - level));
    const auto image = options.method == SegmentMethod::snake ? graph.add(GaussianBlur<Bgr>{1}, images[level])
                                                              : images[level];
    return graph.add(ops::SolveCut{{1.1F / energy.length, method.is_isotropic ? 1 : 0}, batches},
                     graph.add(ops::BuildCutGraph<Bgr>{energy}, image, priors, colours), start);
  };

  // Learn the colours and cut, in turn. The first colours are those of the marks, or of the box's middle.
  const auto hints = window.add_hints(graph, top, false);
  const auto priors = std::get<0>(add_priors(top, hints, method.by_centre, method.by_barrier));
  const auto no_colours = graph.state<Record<ColourModel>>("no colours");
  auto colours = no_colours;
  const auto add_round = [&](int round, const Value<GreyImage>& shares) {
    colours = graph.add(ops::LearnColours<Bgr>{}, images[top], shares, no_colours);
    const bool goes_far = round == 0 && (window.has_marks() || options.method == SegmentMethod::snake);
    return add_cut(top, priors, colours, shares, goes_far ? 40 : 6);
  };
  auto shares = graph.repeat(
      "round", method.rounds,
      window.has_marks() ? first_hints : std::get<1>(add_priors(top, first_hints, 1, 1)), add_round);

  // Follow the outline down to the pixels.
  int finest = top;
  while (finest > 0 && window.size_at(finest - 1).area() <= max_refined_pixels) --finest;
  auto finest_hints = hints;
  shares = graph.repeat("level", top - finest, shares, [&](int done, const Value<GreyImage>& coarser) {
    const int level = top - 1 - done;
    finest_hints = window.add_hints(graph, level, false);
    const auto finer = add_priors(level, finest_hints, method.by_centre, method.by_barrier);
    return add_cut(level, std::get<0>(finer), colours, resized(graph, coarser, window.size_at(level)), 4);
  });
  if (window.has_marks()) shares = add_marked_parts(graph, shares, finest_hints);
  return placed(graph, graph.add(Threshold{127}, resized(graph, shares, window.size_at(0))),
                window.place().tl(), whole.shape);
}

cv::Rect checked_box(Size image, const SegmentOptions& options) {
  require_sides("segment", image);
  require_range("segment", "smoothness", options.smoothness, 0.01, 100);
  const Region& box = options.box;
  if (box.width == 0 && box.height == 0) return {0, 0, image.width, image.height};
  require_range("segment", "the box's x", box.x, 0, image.width - 1);
  require_range("segment", "the box's y", box.y, 0, image.height - 1);
  require_range("segment", "the box's width", box.width, 1, image.width - box.x);
  require_range("segment", "the box's height", box.height, 1, image.height - box.y);
  return {box.x, box.y, box.width, box.height};
}

}  // namespace

Value<GreyImage> add_segmentation(Graph& graph, const Value<ColourImage>& image,
                                  const SegmentOptions& options) {
  return add_window_segmentation(
      graph, image, {image.shape, checked_box(image.shape, options), {}, options.method}, options);
}

Value<GreyImage> add_marked_segmentation(Graph& graph, const Value<ColourImage>& image,
                                         GreyImage::ConstView marks, const SegmentOptions& options) {
  require_same_size("segment", marks.size, image.shape);
  const cv::Rect box = checked_box(image.shape, options);
  if (cv::countNonZero(as_mat(marks)(box) == hint_object) == 0)
    throw Error("segment: no stroke on the object lies in the box");
  return add_window_segmentation(graph, image, {image.shape, box, as_mat(marks), options.method}, options);
}

}  // namespace marey
