#include "engine/body/initialiser.hpp"

#include "engine/body/ground.hpp"
#include "engine/body/lag_fit.hpp"
#include "engine/body/rivals.hpp"
#include "engine/body/trc_alignment.hpp"
#include "engine/geometry/median.hpp"
#include "engine/multiview/view_check.hpp"

namespace marey::body {
namespace {

constexpr int max_hulls = 4;         ///< Frames in which candidates are looked for.
constexpr int trial_frames = 12;     ///< For which all candidates are tracked.
constexpr int max_keyframes = 20;    ///< That the shape is fitted to.
constexpr int leg_check_frames = 6;  ///< Between two tries with the legs exchanged.

/// The cosine between the same axis of two poses' pelvises.
float alignment(const BodyState& a, const BodyState& b, Vec3 own) {
  return dot(root_direction(a, own), root_direction(b, own));
}

}  // namespace

Initialiser::Initialiser(const Engine& engine, const multiview::FramePacker& packer,
                         std::vector<Camera> whole_rig, const Body& body, StartOptions options,
                         std::function<void()> between_frames)
    : engine_(engine),
      packer_(packer),
      whole_rig_(std::move(whole_rig)),
      body_(body),
      options_(std::move(options)),
      between_frames_(std::move(between_frames)) {
  if (options_.height_m) options_.known[0] = *options_.height_m / body.height(body.standing(1));
}

/// Splits the frames into a few equal parts, and carves in each the frame that most views agree on.
std::vector<Initialiser::FrameHull> Initialiser::carve_hulls(Frames frames) const {
  const int count = static_cast<int>(frames.size());
  const int parts = std::min(count, max_hulls);
  std::vector<FrameHull> hulls;
  for (int part = 0; part < parts; ++part) {
    int index = (2 * part + 1) * count / (2 * parts);
    std::optional<multiview::SubjectLocation> best;
    for (int i = index; i < (part + 1) * count / parts && !has_one_view(); ++i) {
      const auto location = multiview::locate_subject(frames[i].blobs, setup_.cameras);
      if (!location) continue;
      if (best && std::ranges::count(location->blobs, -1) >= std::ranges::count(best->blobs, -1)) continue;
      best = location;
      index = i;
    }

    const auto images = packer_.unpack(frames[index]);
    std::optional<multiview::CoarseHull> hull;
    engine_.execute([&] {
      if (best) hull = multiview::carve_coarse_hull(images.view(), setup_.cameras, *best);
      if (!has_one_view()) return;
      const float stature = subject_ ? subject_->shape.values[stature_value] : options_.known.at(0);
      hull = multiview::flat_hull_in_one_view(images.view()[0], setup_.cameras[0], frames[index].blobs[0][0],
                                              setup_.up, stature);
    });
    if (hull) hulls.push_back({index, *hull});
  }
  return hulls;
}

/// The up direction need only be good enough to aim the views. False if there is no usable hull.
bool Initialiser::estimate_unit_and_up(Frames frames) {
  setup_ = {packer_.cameras()};
  if (has_one_view()) {
    metres_per_unit_ = options_.metres_per_unit.value_or(multiview::guess_metres_per_unit(whole_rig_));
    setup_.up = guess_up(whole_rig_, nullptr);
  } else {
    const auto hulls = carve_hulls(frames);
    if (hulls.empty()) return false;
    const auto size_of = [](const FrameHull& one) { return one.hull.size(); };
    const float size = size_of(*std::ranges::max_element(hulls, {}, size_of));
    const FrameHull& tallest =
        *std::ranges::max_element(hulls, {}, [](const FrameHull& one) { return one.hull.length(); });
    const auto height_m = options_.known.contains(0)
                              ? std::optional(body_.height(body_.standing(1, options_.known)))
                              : std::nullopt;
    metres_per_unit_ = options_.metres_per_unit.value_or(multiview::infer_metres_per_unit(size, height_m));
    hull_size_ = {size, metres_per_unit_, options_.metres_per_unit.has_value(), height_m};

    // A hull's size can be far off, so only hopeless sizes are refused before a body is fitted.
    if (hull_size_->metres() < 0.3F || hull_size_->metres() > 10) return false;
    setup_.up = guess_up(setup_.cameras, &tallest.hull);
  }
  setup_.up = options_.up.value_or(setup_.up);
  setup_.scale(metres_per_unit_);
  finder_.emplace(engine_, setup_, packer_.shape(), body_, options_.seed);
  return true;
}

Keyframe Initialiser::keyframe_of(const BodyState& state, const Buffer<GreySet>& images) const {
  Keyframe keyframe(state);
  engine_.execute([&] { keyframe = {state, images.view(), setup_}; });
  return keyframe;
}

void Initialiser::refit_shape(std::vector<Keyframe>& keyframes, int iterations, BodyState& state) const {
  engine_.execute([&] {
    KnownMeasures known = options_.known;
    fit_shape(body_, keyframes, known, iterations);
    if (limit_hand_reach(body_, keyframes.front().state, known))
      fit_shape(body_, keyframes, known, iterations);
  });
  copy_shape(keyframes.front().state, state);
}

std::vector<Initialiser::Candidate> Initialiser::candidates_from_given_joints(Frames frames) {
  first_joints_ = options_.first_joints(frames.front().frame);
  if (options_.are_first_poses_from_trc) {
    first_joints_ =
        align_trc_joints(engine_, packer_, setup_, frames.front(), body_, options_.known, *first_joints_);
  }
  BodyState state{};
  engine_.execute([&] { state = fit_to_joints(body_, *first_joints_, options_.known); });

  const auto images = packer_.unpack(frames.front());
  std::vector keyframes{keyframe_of(state, images)};
  keyframes.front().joints = first_joints_;
  refit_shape(keyframes, 8, state);
  state = keyframes.front().state;
  state.key = options_.seed;
  FittedPose pose = finder_->track(state, images);
  pose.state = state;
  return {{0, pose}};
}

/// The best pose in any of a few frames, and its rivals in that frame, since one frame seldom tells front
/// from back.
std::vector<Initialiser::Candidate> Initialiser::candidates_from_hulls(Frames frames) {
  const auto hulls = carve_hulls(frames);
  if (hulls.empty()) return {};
  std::vector<float> statures;
  for (const FrameHull& one : hulls) statures.push_back(one.hull.length());
  const BodyState shape =
      subject_ ? subject_->shape
               : body_.standing(std::clamp(quantile(statures, 0.7), 0.6F, 2.2F), options_.known);

  std::optional<Candidate> best;
  std::vector<FittedPose> rivals;
  for (const auto& [index, hull] : hulls) {
    between_frames_();
    const auto images = packer_.unpack(frames[index]);
    const auto rough = finder_->rough_poses(images, hull, shape, has_one_view());
    const FittedPose pose = finder_->refine(rough.front().state, images, 4);
    if (!best || pose.fit.mismatch < best->pose.fit.mismatch) {
      best = {index, pose};
      rivals = rough;
    }
  }

  // The rivals are the best pose facing backwards, and a rough pose of another orientation that fits nearly
  // as well.
  const auto images = packer_.unpack(frames[best->index]);
  BodyState turned = shape;
  const BodyState& first = best->pose.state;
  place_root(turned, root_position_of(first), root_direction(first, {0, 0, 1}),
             root_direction(first, {-1, 0, 0}));
  turned.key = first.key;
  std::vector<Candidate> candidates{*best, {best->index, finder_->refine(turned, images, 4)}};
  const auto unlike = std::ranges::find_if(rivals, [&](const FittedPose& rival) {
    return alignment(rival.state, first, {0, 0, 1}) < 0.5F ||
           std::abs(alignment(rival.state, first, {1, 0, 0})) < 0.5F;
  });
  if (unlike != rivals.end() &&
      unlike->fit.mismatch < thresholds.rival_mismatch * rivals.front().fit.mismatch)
    candidates.push_back({best->index, finder_->refine(unlike->state, images, 4)});

  // Fit the shape to each candidate, unless it is known by now.
  for (Candidate& candidate : candidates) {
    if (!subject_) {
      std::vector keyframes{keyframe_of(candidate.pose.state, images)};
      refit_shape(keyframes, 8, candidate.pose.state);
      candidate.pose.state = keyframes.front().state;
    }
    candidate.pose = finder_->refine(candidate.pose.state, images, 2);
  }
  return candidates;
}

/// Knees and elbows bend one way only, so a few frames of tracking expose a wrong heading. The trial ends
/// early at a jump in the footage, which no candidate can follow.
Initialiser::Candidate Initialiser::best_when_tracked(const std::vector<Candidate>& candidates,
                                                      Frames frames) {
  const int count = static_cast<int>(frames.size());
  const int direction = 2 * candidates.front().index < count ? 1 : -1;
  std::vector<FittedPose> poses;
  std::vector<float> totals;
  for (const Candidate& candidate : candidates) {
    poses.push_back(candidate.pose);
    totals.push_back(candidate.pose.fit.mismatch);
  }
  const auto best_overlap = [&] {
    return std::ranges::max(poses, {}, [](const FittedPose& pose) { return pose.fit.overlap; }).fit.overlap;
  };

  for (int step = 1; step <= trial_frames && candidates.size() > 1; ++step) {
    const int index = candidates.front().index + direction * step;
    if (index < 0 || index >= count) break;
    between_frames_();
    const auto images = packer_.unpack(frames[index]);
    const float before = best_overlap();
    for (FittedPose& pose : poses)
      pose = step == 1 ? finder_->track_from_rest(pose.state, images) : finder_->track(pose.state, images);
    if (best_overlap() < thresholds.sudden_drop * before) break;
    for (std::size_t i = 0; i < poses.size(); ++i) totals[i] += poses[i].fit.mismatch;
  }
  return candidates[std::ranges::min_element(totals) - totals.begin()];
}

/// Where the legs cross, the search may exchange them, and it cannot undo that in small steps.
FittedPose Initialiser::track_with_either_leg(const BodyState& state, const Buffer<GreySet>& images) {
  const FittedPose own = finder_->track(state, images);
  const FittedPose rival = finder_->track(body_.with_legs_exchanged(state), images);
  return rival.fit.mismatch < thresholds.leg_exchange_mismatch * own.fit.mismatch ? rival : own;
}

/// Tracks forwards, then backwards, until the subject is lost. A first start fits their shape meanwhile.
InitialTrack Initialiser::track_both_ways(const Candidate& candidate, Frames frames) {
  const int count = static_cast<int>(frames.size());
  const int stride = pieces(count, max_keyframes);
  const bool fits_shape = !subject_ && options_.known.size() < body_.measures.size();
  std::vector keyframes{keyframe_of(candidate.pose.state, packer_.unpack(frames[candidate.index]))};
  keyframes.front().joints = first_joints_;

  std::vector<int> keyframe_indices{candidate.index};
  std::vector<FittedPose> poses{candidate.pose};
  int first = candidate.index;
  for (const int direction : {1, -1}) {
    BodyState state = candidate.pose.state;
    copy_shape(keyframes.front().state, state);
    for (int index = candidate.index + direction; index >= 0 && index < count; index += direction) {
      between_frames_();
      const auto images = packer_.unpack(frames[index]);
      // The tracker starts from the first two poses, so no exchange may come between those.
      const bool checks_legs = direction < 0 && index % leg_check_frames == 1 && !has_one_view();
      const FittedPose pose = index == candidate.index + direction ? finder_->track_from_rest(state, images)
                              : checks_legs                        ? track_with_either_leg(state, images)
                                                                   : finder_->track(state, images);
      const FittedPose& neighbour = direction > 0 ? poses.back() : poses.front();
      if (pose.fit.is_lost() || pose.fit.overlap < thresholds.sudden_drop * neighbour.fit.overlap) break;
      state = pose.state;
      first = std::min(first, index);
      poses.insert(direction > 0 ? poses.end() : poses.begin(), pose);
      if (!fits_shape || (index - candidate.index) % stride != 0 ||
          pose.fit.overlap < thresholds.keyframe_overlap * candidate.pose.fit.overlap)
        continue;
      keyframes.push_back(keyframe_of(state, images));
      keyframe_indices.push_back(index);
      if (keyframes.size() == max_keyframes / 4) refit_shape(keyframes, 6, state);
    }
  }

  if (options_.tries_rivals && !has_one_view() && !first_joints_) {
    const auto silhouettes = [&](int index) {
      between_frames_();
      return packer_.unpack(frames[first + index]);
    };
    challenge_track(body_, *finder_, silhouettes, poses);
    for (std::size_t i = 0; i < keyframes.size(); ++i) {
      BodyState pose = poses[keyframe_indices[i] - first].state;
      copy_shape(keyframes[i].state, pose);
      if (max_joint_distance(body_.joints(pose), body_.joints(keyframes[i].state)) > thresholds.max_drift_m)
        keyframes[i].state = pose;
    }
  }
  if (fits_shape) refit_shape(keyframes, 10, poses.front().state);
  for (FittedPose& pose : poses) copy_shape(keyframes.front().state, pose.state);
  return {frames[first].frame, std::move(poses)};
}

/// Throws if the unit gives the subject an implausible size. Otherwise returns a warning, or nothing.
std::string Initialiser::check_size(const InitialTrack& track) const {
  if (!hull_size_) return "";

  // A body that fits well gives a better size than a hull. A poor fit may mean that the body could not be
  // scaled far enough.
  std::vector<float> overlaps;
  for (const FittedPose& pose : track.poses) overlaps.push_back(pose.fit.overlap);
  multiview::SubjectSize fitted = *hull_size_;
  fitted.length = body_.height(track.poses.front().state) / metres_per_unit_;
  if (median(overlaps) < thresholds.poor_overlap && !hull_size_->is_plausible())
    throw multiview::ViewsDisagree(hull_size_->describe_fault());

  // Loose clothes, a chair or a shadow stretch a body, so its hull must be too large as well.
  const bool is_stretched = fitted.metres() > hull_size_->metres() &&
                            fitted.metres() > multiview::min_height_m && hull_size_->is_plausible();
  if (!fitted.is_plausible() && !is_stretched) throw multiview::ViewsDisagree(fitted.describe_fault());
  return fitted.describe_doubt();
}

/// Takes the shape and the floor from a first track. False if some view does not support that track.
bool Initialiser::adopt_subject(const InitialTrack& track) {
  suspects_.clear();
  for (int view = 0; view < std::ssize(setup_.cameras); ++view) {
    std::vector<float> support;
    for (const FittedPose& pose : track.poses) {
      if (!std::isnan(pose.fit.support[view])) support.push_back(pose.fit.support[view]);
    }
    if (!support.empty() && quantile(support, 0.75) < thresholds.min_view_support) suspects_.push_back(view);
  }
  if (!suspects_.empty() || track.poses.front().fit.is_lost()) return false;

  std::vector<BodyState> states;
  for (const FittedPose& pose : track.poses) states.push_back(pose.state);
  const Vec3 up =
      options_.up || has_one_view() ? setup_.up : refine_up(setup_.up, setup_.cameras, body_, states);
  subject_ = {metres_per_unit_, ground_under(up, body_, states), body_.standing(1), check_size(track)};
  copy_shape(states.front(), subject_->shape);
  first_joints_.reset();
  return true;
}

std::optional<InitialTrack> Initialiser::start(Frames frames) {
  if (frames.empty() || (!subject_ && !estimate_unit_and_up(frames))) return std::nullopt;
  const auto candidates = !subject_ && !options_.first_poses.empty() ? candidates_from_given_joints(frames)
                                                                     : candidates_from_hulls(frames);
  if (candidates.empty()) return std::nullopt;
  const Candidate candidate = best_when_tracked(candidates, frames);
  InitialTrack track = track_both_ways(candidate, frames);
  if (subject_ ? candidate.pose.fit.is_lost() : !adopt_subject(track)) return std::nullopt;

  // If tracking backwards lost the subject, the frames before get a start of their own.
  const std::size_t before = track.frame - frames.front().frame;
  const auto earlier = before >= 3 ? start(frames.first(before)) : std::nullopt;
  return earlier ? earlier : track;
}

std::vector<int> Initialiser::remaining_lags(const InitialTrack& track, Frames frames) const {
  LagFit fit(setup_.cameras.size());
  const int count = static_cast<int>(track.poses.size());
  for (int i = 1; i + 1 < count && count >= max_keyframes; i += count / (max_keyframes / 2)) {
    const auto state = [&](int offset) { return track.poses[i + offset].state; };
    const auto images = packer_.unpack(frames[track.frame - frames.front().frame + i]);
    fit.add(body_.model, keyframe_of(state(0), images).views, {state(-1), state(0), state(1)});
  }
  return fit.lags();
}

}  // namespace marey::body
