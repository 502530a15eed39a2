#include "engine/keypoints/finder.hpp"

namespace marey::keypoints {
namespace {

/// Of each view in one search, so that a crowd costs a bounded time.
constexpr int max_detections = 4;

/// Someone new must convince the landmark network more than someone who is being followed.
constexpr float min_first_presence = 0.8F;

/// Squares that cover a view and overlap by a third or more. A very long view gets only its middle ones.
std::vector<CropFrame> squares_over(Size view, float side) {
  const auto centres = [side](int length) {
    const float room = static_cast<float>(length) - side;
    const int count =
        room < 0.1F * side ? 1 : std::min(1 + static_cast<int>(std::ceil(room / (0.7F * side))), 6);
    const float step = count == 1 ? 0 : std::min(room / static_cast<float>(count - 1), side);
    std::vector<float> all;
    for (int i = 0; i < count; ++i)
      all.push_back(0.5F * (static_cast<float>(length - 1) + step * static_cast<float>(2 * i + 1 - count)));
    return all;
  };
  std::vector<CropFrame> squares;
  for (const float y : centres(view.height)) {
    for (const float x : centres(view.width)) squares.push_back({{x, y}, {side, 0}, {0, side}});
  }
  return squares;
}

std::vector<CropFrame> tiles_of(Size view, Tiles tiles) {
  const auto shorter = static_cast<float>(std::min(view.width, view.height));
  const auto longer = static_cast<float>(std::max(view.width, view.height));
  if (tiles == Tiles::small) return squares_over(view, 0.55F * shorter);
  std::vector<CropFrame> frames = squares_over(view, shorter);
  if (frames.size() > 1) frames.push_back(squares_over(view, longer).front());
  if (tiles == Tiles::upright) return frames;

  std::vector<CropFrame> turned;
  for (CropFrame frame : frames) {
    for (int quarter = 1; quarter < 4; ++quarter) {
      frame = {frame.centre, frame.down, -1.0F * frame.across};
      turned.push_back(frame);
    }
  }
  return turned;
}

std::vector<CropCover> grey_covers(const std::vector<Pose2D>& poses) {
  std::vector<CropCover> covers;
  for (const Pose2D& pose : poses)
    std::ranges::copy(covers_of(pose, apparent_stature(pose), true, 1.5F), std::back_inserter(covers));
  return covers;
}

}  // namespace

std::vector<CropCover> covers_of(const Pose2D& pose, float stature_px, bool is_grey, float widening) {
  std::vector<CropCover> covers;
  const auto add = [&](Vec2 from, Vec2 to, float radius) {
    covers.push_back(
        {from.x, from.y, to.x - from.x, to.y - from.y, widening * radius * stature_px, is_grey ? 1 : 0});
  };
  const auto has = [&](int a, int b) { return std::min(pose[a].confidence, pose[b].confidence) > 0; };
  for (const auto& [from, to, length, radius] : links) {
    // A forearm goes on into the hand.
    const float reach = to == left_wrist || to == right_wrist ? 1.5F : 1;
    if (has(from, to)) add(pose[from].at, pose[from].at + reach * (pose[to].at - pose[from].at), radius);
  }
  if (has(left_ear, right_ear) && has(left_shoulder, right_shoulder)) {
    const Vec2 head = 0.5F * (pose[left_ear].at + pose[right_ear].at);
    const Vec2 neck = 0.5F * (pose[left_shoulder].at + pose[right_shoulder].at);
    add(neck, head + 0.2F * (head - neck), 0.06F);
    if (has(left_hip, right_hip)) add(neck, 0.5F * (pose[left_hip].at + pose[right_hip].at), 0.06F);
  }
  return covers;
}

bool is_covered(Vec2 point, std::span<const CropCover> covers) {
  return std::ranges::any_of(covers, [&](const CropCover& cover) {
    const Vec2 from{cover.x, cover.y}, along{cover.to_x, cover.to_y};
    const float share = std::clamp(dot(point - from, along) / (dot(along, along) + 1e-6F), 0.0F, 1.0F);
    return length(point - from - share * along) < cover.radius;
  });
}

bool stands_clear(const Pose2D& pose, std::span<const CropCover> covers) {
  int balance = 0;
  for (const ImagePoint& point : std::span(pose).first(limb_keypoints)) {
    if (point.confidence > 0) balance += is_covered(point.at, covers) ? -1 : 1;
  }
  return balance > 0;
}

std::vector<FoundPerson> find_people(Estimator& estimator, const Buffer<ColourSet>& colours,
                                     std::span<const int> views, const KnownPoses& known, Tiles tiles) {
  std::vector<CropRequest> crops;
  for (const int view : views) {
    for (const CropFrame& frame : tiles_of(estimator.views().size_of(view), tiles))
      crops.push_back({view, frame, grey_covers(known[view])});
  }
  std::vector<CropRequest> regions;
  for (const auto& [view, region, score] : estimator.detect(colours, crops)) {
    if (std::ranges::count(regions, view, &CropRequest::view) < max_detections)
      regions.push_back({view, CropFrame::around(region), grey_covers(known[view])});
  }
  return confirm_people(estimator, colours, std::move(regions), known);
}

std::vector<FoundPerson> confirm_people(Estimator& estimator, const Buffer<ColourSet>& colours,
                                        std::vector<CropRequest> crops, KnownPoses known) {
  std::vector<CropRequest> again;
  const std::vector<Estimate> rough = estimator.estimate(colours, crops);
  for (std::size_t i = 0; i < crops.size(); ++i) {
    if (rough[i].presence < min_presence || !stands_clear(rough[i].pose, grey_covers(known[crops[i].view])))
      continue;
    again.push_back({crops[i].view, CropFrame::around(rough[i].region)});
  }

  std::vector<FoundPerson> found;
  std::vector<Estimate> estimates = estimator.estimate(colours, again);
  for (std::size_t i = 0; i < again.size(); ++i) {
    const Pose2D& pose = estimates[i].pose;
    std::vector<Pose2D>& others = known[again[i].view];
    if (estimates[i].presence < min_first_presence || apparent_stature(pose) == 0 ||
        !stands_clear(pose, grey_covers(others)))
      continue;
    others.push_back(pose);
    found.push_back({again[i].view, std::move(estimates[i])});
  }
  return found;
}

}  // namespace marey::keypoints
