#include "engine/people/crop_guide.hpp"

#include <numeric>

#include "engine/multiview/stored_frames.hpp"

namespace marey::people {
namespace {

using namespace keypoints;

/// Seconds between two looks at someone who is neither wanted nor in the way.
constexpr double bystander_interval_s = 0.1;

/// Of a wanted person in a frame. With fewer cameras, each view is also looked at in a mirror, which averages
/// out some of the network's error.
constexpr int min_crops = 4;

/// A crop around the projection of a pose is steadier than one around the view's own last result. Nothing if
/// too little of the person is in the view.
std::optional<BodyCircle> region_of(const Camera& camera, const Pose3D& pose, float stature) {
  const Pose2D projected = project_pose(camera, pose);
  const auto is_inside = [&](const ImagePoint& point) {
    return point.confidence > 0 && point.at.x >= 0 && point.at.y >= 0 &&
           point.at.x < static_cast<float>(camera.width) && point.at.y < static_cast<float>(camera.height);
  };
  const auto centre = project(camera, pelvis_of(pose)), neck = project(camera, neck_of(pose));
  const float pixels = pixels_of(camera, pelvis_of(pose), stature);
  if (!centre || !neck || !(pixels >= 16) ||
      std::ranges::count_if(std::span(projected).first(limb_keypoints), is_inside) < 4)
    return std::nullopt;

  float radius = 0.3F * pixels;
  for (int i = 0; i < keypoint_count; ++i) {
    const float beyond = i == left_wrist || i == right_wrist ? 0.08F : i >= nose ? 0.09F : 0.02F;
    if (projected[i].confidence > 0)
      radius = std::max(radius, length(projected[i].at - *centre) + beyond * pixels);
  }
  // A trunk that points at the camera has no direction of its own, and takes the legs'.
  const Vec2 knees = 0.5F * (projected[left_knee].at + projected[right_knee].at);
  const Vec2 up = *neck - *centre + 0.5F * (*centre - knees);
  // The network is most exact in a crop that is a little tighter than that.
  return BodyCircle{*centre, *centre + 0.9F * std::min(radius, pixels) / (length(up) + 1e-3F) * up};
}

/// Points on which the two disagree lose confidence.
Estimate averaged(const Estimate& plain, const Estimate& mirrored) {
  if (std::min(plain.presence, mirrored.presence) < min_presence)
    return plain.presence >= mirrored.presence ? plain : mirrored;
  Estimate mean = plain;
  const float spread = 0.05F * length(plain.frame.down);
  for (const bool legs : {true, false}) {
    const auto apart = [&](const Pose2D& other) {
      float sum = 0;
      for (int i = 0; i < nose; ++i) sum += is_on_leg(i) == legs ? length(other[i].at - plain.pose[i].at) : 0;
      return sum;
    };
    const Pose2D turned = exchanged(mirrored.pose);
    const Pose2D& other = apart(turned) < 0.7F * apart(mirrored.pose) ? turned : mirrored.pose;
    for (int i = 0; i < keypoint_count; ++i) {
      const ImagePoint &a = plain.pose[i], &b = other[i];
      const float sum = a.confidence + b.confidence, gap = length(a.at - b.at) / spread;
      if (is_on_leg(i) != legs || sum == 0) continue;
      mean.pose[i] = {a.at + b.confidence / sum * (b.at - a.at), 0.5F * sum / (1 + gap * gap),
                      0.5F * (a.depth + b.depth)};
    }
  }
  for (std::size_t at = 0; at < mean.mask.size(); ++at)
    mean.mask[at] =
        static_cast<std::uint8_t>((mean.mask[at] + mirrored.mask[at ^ (landmark_side - 1)] + 1) / 2);
  return mean;
}

float distance_from(const Camera& camera, const Track& track) {
  return length(pelvis_of(track.pose) - position_of(camera));
}

/// Whether someone is close enough to a region to touch its person in the view.
bool overlaps(const Camera& camera, const Track& other, BodyCircle region) {
  const auto its = region_of(camera, other.pose, other.stature);
  return its && length(its->centre - region.centre) < 0.8F * (its->radius() + region.radius());
}

/// Of someone who is wanted, in some view.
bool is_in_the_way(const PeopleTracker& tracker, const Track& other) {
  for (const Track& track : tracker.tracks()) {
    for (const Camera& camera : tracker.options().cameras) {
      const auto region = track.number > 0 ? region_of(camera, track.pose, track.stature) : std::nullopt;
      if (region && distance_from(camera, other) < distance_from(camera, track) + 0.5F * track.stature &&
          overlaps(camera, other, *region))
        return true;
    }
  }
  return false;
}

/// Greys out the others, since the network may otherwise take their limbs, or jump to them altogether.
std::optional<CropRequest> crop_of(const PeopleTracker& tracker, const Track& track, int view) {
  const Camera& camera = tracker.options().cameras[view];
  const auto region = region_of(camera, track.pose, track.stature);
  if (!region) return std::nullopt;
  CropRequest crop{view, CropFrame::around(*region)};
  const auto add = [&](const Track& one, bool is_grey, float widening) {
    const float pixels = pixels_of(camera, pelvis_of(one.pose), one.stature);
    std::ranges::copy(covers_of(project_pose(camera, one.pose), pixels, is_grey, widening),
                      std::back_inserter(crop.covers));
  };
  const auto add_others = [&](bool in_front) {
    for (const Track& other : tracker.tracks()) {
      if (other.id != track.id && other.is_confirmed() && overlaps(camera, other, *region) &&
          (distance_from(camera, other) < distance_from(camera, track)) == in_front)
        add(other, true, 1.1F);
    }
  };
  add_others(false);
  if (!crop.covers.empty()) add(track, false, 1.5F);
  add_others(true);
  return crop;
}

std::shared_ptr<const CropMask> mask_of(const Estimate& estimate) {
  if (estimate.mask.empty()) return nullptr;
  return std::make_shared<const CropMask>(CropMask{estimate.frame, multiview::encode_runs(estimate.mask)});
}

class GuidedFrame {
 public:
  GuidedFrame(PeopleTracker& tracker, Estimator& estimator, const Buffer<ColourSet>& colours, double time_s)
      : tracker_(tracker),
        estimator_(estimator),
        colours_(colours),
        cameras_(tracker.options().cameras),
        time_s_(time_s) {}

  /// Looks at each track from `first_id` on, in every view.
  void follow(int first_id) {
    std::vector<CropRequest> crops;
    std::vector<int> owners;
    for (const Track& track : tracker_.tracks()) {
      const bool is_due = !track.is_confirmed() || time_s_ - track.seen_s >= bystander_interval_s;
      if (track.id < first_id || !(track.number > 0 || is_due || is_in_the_way(tracker_, track))) continue;
      for (int view = 0; view < std::ssize(cameras_); ++view) {
        auto crop = crop_of(tracker_, track, view);
        if (!crop) continue;
        crops.push_back(*crop);
        owners.push_back(track.id);
        if (track.number > 0 && std::ssize(cameras_) < min_crops) {
          crop->frame.across = -1.0F * crop->frame.across;
          crops.push_back(std::move(*crop));
          owners.push_back(track.id);
        }
      }
    }
    std::vector<Estimate> estimates = estimator_.estimate(colours_, crops);
    std::vector<Sighting> sightings;
    for (std::size_t i = 0; i < crops.size(); ++i) {
      if (crops[i].frame.is_mirrored()) continue;
      const bool has_mirror = i + 1 < crops.size() && crops[i + 1].frame.is_mirrored();
      const Estimate estimate = has_mirror ? averaged(estimates[i], estimates[i + 1]) : estimates[i];
      if (estimate.presence >= min_presence)
        sightings.push_back(sighting_of(crops[i].view, estimate, owners[i]));
    }
    tracker_.assign(std::move(sightings), first_id);
  }

  /// Whether it has found someone.
  bool search(Tiles tiles) {
    const int first_id = tracker_.next_id();
    std::vector<int> views(cameras_.size());
    std::iota(views.begin(), views.end(), 0);
    add_strays(find_people(estimator_, colours_, views, known_poses(), tiles));

    // The detector often misses someone from behind, so look where the other views put them.
    std::vector<CropRequest> probes;
    for (const Sighting& stray : strays_) {
      const float stature = tracker_.usual_stature();
      const Pose3D pose = lift(cameras_[stray.view], stray.pose, stature);
      for (const int view : views) {
        const auto region = view == stray.view ? std::nullopt : region_of(cameras_[view], pose, stature);
        if (region && probes.size() < 2 * views.size()) probes.push_back({view, CropFrame::around(*region)});
      }
    }
    add_strays(confirm_people(estimator_, colours_, std::move(probes), known_poses()));

    if (tracker_.next_id() == first_id) return false;
    follow(first_id);
    return true;
  }

 private:
  [[nodiscard]] Sighting sighting_of(int view, const Estimate& estimate, int owner) const {
    return {view, estimate.pose, {colours_.view()[view], estimate.pose}, mask_of(estimate), owner};
  }

  void add_strays(const std::vector<FoundPerson>& found) {
    for (const auto& [view, estimate] : found) strays_.push_back(sighting_of(view, estimate, 0));
    strays_ = tracker_.admit(std::move(strays_));
  }

  [[nodiscard]] KnownPoses known_poses() const {
    KnownPoses known(cameras_.size());
    for (const Track& track : tracker_.tracks()) {
      if (time_s_ - track.located_s > (track.number > 0 ? 0 : 2 * bystander_interval_s)) continue;
      for (std::size_t view = 0; view < cameras_.size(); ++view)
        known[view].push_back(project_pose(cameras_[view], track.pose));
    }
    for (const Sighting& stray : strays_) known[stray.view].push_back(stray.pose);
    return known;
  }

  PeopleTracker& tracker_;
  Estimator& estimator_;
  const Buffer<ColourSet>& colours_;
  const std::vector<Camera>& cameras_;
  double time_s_;
  std::vector<Sighting> strays_;  ///< Found in this frame, but in no other view.
};

}  // namespace

void step_with_networks(PeopleTracker& tracker, SearchSchedule& schedule, Estimator& estimator,
                        const Buffer<ColourSet>& colours, double time_s, std::vector<float> lateness_s) {
  tracker.begin_frame(time_s, std::move(lateness_s));
  schedule.advance(time_s);
  GuidedFrame frame(tracker, estimator, colours, time_s);
  frame.follow(0);

  // The detector tends to see one person at a time, so it looks again once they are greyed out.
  const bool is_urgent = tracker.misses_someone();
  bool has_found = false;
  if (is_urgent || schedule.is_due()) {
    for (int round = 0; round < 4 && frame.search(is_urgent ? Tiles::upright : schedule.tiles()); ++round)
      has_found = true;
  }
  if (is_urgent && !has_found && (schedule.is_due() || tracker.has_just_lost_someone())) {
    if (!frame.search(Tiles::turned) && schedule.is_due()) frame.search(Tiles::small);
  }
  tracker.end_frame();
}

void add_masks(std::vector<Track>& tracks, const PeopleTracker& tracker, Estimator& estimator,
               const Buffer<ColourSet>& colours) {
  std::vector<CropRequest> crops;
  std::vector<Sighting*> sightings;
  for (Track& track : tracks) {
    for (Sighting& sighting : track.sightings) {
      auto crop = track.number > 0 ? crop_of(tracker, track, sighting.view) : std::nullopt;
      if (!crop) continue;
      crops.push_back(std::move(*crop));
      sightings.push_back(&sighting);
    }
  }
  const std::vector<Estimate> estimates = estimator.estimate(colours, crops);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (estimates[i].presence >= min_presence &&
        pose_distance(estimates[i].pose, sightings[i]->pose) < same_person_distance)
      sightings[i]->mask = mask_of(estimates[i]);
  }
}

}  // namespace marey::people
