#include "engine/keypoints/estimator.hpp"

#include <bit>

#include "engine/ops/silhouettes.hpp"

namespace marey::keypoints {
namespace {

/// A larger batch is run in parts, which bounds a device's memory.
constexpr int max_batch = 32;

/// A crop's side over its region's radius, as the landmark network was trained.
constexpr float crop_radii = 2.5F;

/// The logit of a chance of 0.3. The landmark network weeds out what is not a person.
constexpr float min_detection_logit = -0.85F;

/// By `Keypoint`.
constexpr std::array<int, keypoint_count> landmark_of{11, 13, 15, 12, 14, 16, 23, 25, 27, 24, 26,
                                                      28, 29, 31, 30, 32, 0,  7,  8,  2,  5};
constexpr int centre_landmark = 33, top_landmark = 34;

/// In the crop, from 0 to 1.
Vec2 anchor_centre(int anchor) {
  for (const auto& [cells, each] : {std::pair{28, 2}, {14, 2}, {7, 6}}) {
    const int cell = anchor / each, row = cell / cells;
    const auto centre = [&, cells = cells](int i) {
      return (static_cast<float>(i) + 0.5F) / static_cast<float>(cells);
    };
    if (row < cells) return {centre(cell % cells), centre(row)};
    anchor -= cells * cells * each;
  }
  return {};
}

void add_detections(std::span<const float> outputs, const CropRequest& crop, std::vector<Detection>& found) {
  for (int anchor = 0; anchor < detector_anchors; ++anchor) {
    const float logit = outputs[detector_anchors * floats_per_anchor + anchor];
    if (!(logit > min_detection_logit)) continue;
    const auto point = [&, centre = anchor_centre(anchor)](int index) {
      const float* offset = &outputs[anchor * floats_per_anchor + 4 + 2 * index];
      return crop.frame.pixel_at(centre.x + offset[0] / float{detector_side},
                                 centre.y + offset[1] / float{detector_side});
    };
    const BodyCircle region{point(0), point(1)};
    if (std::isnormal(region.radius())) found.push_back({crop.view, region, 1 / (1 + std::exp(-logit))});
  }
}

/// Neighbouring anchors find the same person, and their weighted mean is steadier than the best of them.
std::vector<Detection> merged(std::vector<Detection> all) {
  std::ranges::stable_sort(all, std::greater(), &Detection::score);
  std::vector<Detection> kept;
  while (!all.empty()) {
    const Detection best = all.front();
    BodyCircle sum{};
    float weights = 0;
    std::erase_if(all, [&](const Detection& other) {
      const float apart =
          length(other.region.centre - best.region.centre) + length(other.region.top - best.region.top);
      if (other.view != best.view || apart > 0.6F * best.region.radius()) return false;
      sum = {sum.centre + other.score * other.region.centre, sum.top + other.score * other.region.top};
      weights += other.score;
      return true;
    });
    kept.push_back({best.view, {1 / weights * sum.centre, 1 / weights * sum.top}, best.score});
  }
  return kept;
}

Estimate estimate_from(const Landmarks& landmarks, const CropFrame& frame, Size view) {
  const auto pixel_of = [&](int index) {
    return frame.pixel_at(landmarks.points[index].u, landmarks.points[index].v);
  };
  Estimate estimate{{}, landmarks.presence, {pixel_of(centre_landmark), pixel_of(top_landmark)}, frame};
  for (int i = 0; i < keypoint_count; ++i) {
    const Landmark& point = landmarks.points[landmark_of[i]];
    const Vec2 at = pixel_of(landmark_of[i]);
    const bool is_in_view = at.x >= 0 && at.y >= 0 && at.x < static_cast<float>(view.width) &&
                            at.y < static_cast<float>(view.height);
    const float confidence = (0.3F + 0.7F * point.visibility) * (0.3F + 0.7F * point.heat);
    if (std::isfinite(confidence + point.depth))
      estimate.pose[i] = {at, is_in_view ? confidence : 0, point.depth * length(frame.across)};
  }
  if (frame.is_mirrored()) estimate.pose = exchanged(estimate.pose);
  if (!std::isnormal(estimate.region.radius() * estimate.presence)) estimate.presence = 0;
  return estimate;
}

}  // namespace

CropFrame CropFrame::around(BodyCircle region) {
  const Vec2 down = crop_radii * (region.centre - region.top);
  return {region.centre, {down.y, -down.x}, down};
}

Estimator::Estimator(Engine engine, std::shared_ptr<const BlazePose> networks, ImageSetShape views,
                     bool makes_masks, CompileNamed compile)
    : engine_(std::move(engine)),
      networks_(std::move(networks)),
      views_(std::move(views)),
      makes_masks_(makes_masks),
      compile_(std::move(compile)) {}

void Estimator::compile() {
  reserve(detector_, views_.count());
  reserve(landmarker_, views_.count());
}

void Estimator::reserve(Stage& stage, int crops) {
  if (crops <= stage.capacity) return;
  stage.capacity =
      std::min(static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(crops, 4)))), max_batch);
  Graph graph;
  const auto colours = graph.input<ColourSet>("views", views_);
  const auto list = graph.input<ops::Crops>("crops", {stage.capacity});
  const auto places = graph.constant<Array<ImagePlace>>("places", views_.count(), ops::places_of(views_));

  // A loop of one iteration gives the tasks the stage's name.
  const auto outputs =
      graph.repeat(stage.name, 1, std::vector<ValueId>(), [&](int, std::vector<ValueId> wanted) {
        if (&stage == &detector_) {
          const auto pixels = graph.add(ops::CutCrops{detector_side, -1, true}, colours, places, list);
          wanted.push_back(anchors_ = add_network(graph, networks_->detector, list, pixels));
          return wanted;
        }
        const auto& network = makes_masks_ ? networks_->landmarker.with_mask : networks_->landmarker.plain;
        const auto floats =
            add_network(graph, network, list, graph.add(ops::CutCrops{}, colours, places, list));
        wanted.push_back(landmarks_ = graph.add(ops::ReadLandmarks{layout_of(*network)}, floats, list));
        if (makes_masks_)
          wanted.push_back(masks_ = graph.add(ops::ReadMasks{layout_of(*network)}, floats, list));
        return wanted;
      });
  stage.own.reset();
  stage.pipeline =
      compile_ ? &compile_(stage.name, graph, outputs) : &stage.own.emplace(engine_.compile(graph, outputs));
}

Pending Estimator::submit(Stage& stage, const Buffer<ColourSet>& colours,
                          std::span<const CropRequest> crops) {
  reserve(stage, static_cast<int>(crops.size()));
  const auto buffer = engine_.allocate<ops::Crops>({stage.capacity});
  const ListView<Crop> list = buffer.view();
  list.resize(0);
  for (const auto& [view, frame, covers] : crops) {
    const auto kept = std::span(covers).last(std::min<std::size_t>(covers.size(), max_crop_covers));
    Crop crop{view,
              {frame.centre.x, frame.centre.y},
              {frame.across.x, frame.across.y},
              {frame.down.x, frame.down.y},
              static_cast<int>(kept.size())};
    std::ranges::copy(kept, crop.covers);
    list.push_back(crop);
  }
  return stage.pipeline->submit(colours, buffer);
}

std::vector<Detection> Estimator::detect(const Buffer<ColourSet>& colours,
                                         std::span<const CropRequest> crops) {
  std::vector<Detection> found;
  const std::size_t floats = networks_->detector->output_floats;
  for (std::size_t first = 0; first < crops.size(); first += max_batch) {
    const auto batch = crops.subspan(first, std::min<std::size_t>(crops.size() - first, max_batch));
    const Pending result = submit(detector_, colours, batch);
    for (std::size_t i = 0; i < batch.size(); ++i)
      add_detections(result.get(anchors_).subspan(i * floats, floats), batch[i], found);
  }
  return merged(std::move(found));
}

std::vector<Estimate> Estimator::estimate(const Buffer<ColourSet>& colours,
                                          std::span<const CropRequest> crops) {
  std::vector<Estimate> estimates;
  for (std::size_t first = 0; first < crops.size(); first += max_batch) {
    const auto batch = crops.subspan(first, std::min<std::size_t>(crops.size() - first, max_batch));
    const Pending result = submit(landmarker_, colours, batch);
    for (int i = 0; i < std::ssize(batch); ++i) {
      Estimate& estimate = estimates.emplace_back(
          estimate_from(result.get(landmarks_)[i], batch[i].frame, views_.size_of(batch[i].view)));
      if (!makes_masks_) continue;
      const GreyImage::ConstView masks = result.get(masks_);
      estimate.mask.assign(masks.row(i * landmark_side), masks.row((i + 1) * landmark_side));
    }
  }
  return estimates;
}

}  // namespace marey::keypoints
