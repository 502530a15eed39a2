#include "engine/body/start.hpp"

#include "engine/body/doubts.hpp"
#include "engine/body/first_pose.hpp"
#include "engine/body/ground.hpp"
#include "engine/body/lag_fit.hpp"
#include "engine/geometry/median.hpp"
#include "engine/studio/survey.hpp"

namespace marey {
namespace {

constexpr int max_sightings = 4;
constexpr int trial_frames = 12;
constexpr int max_keyframes = 20;
constexpr int leg_check_frames = 6;

/// A frame with less than this share of its neighbour's overlap does not continue it.
constexpr float sudden_drop = 0.75F;

/// The other leg must lower the mismatch to this share, which chance does not.
constexpr float clear_gain = 0.9F;

/// A view whose foreground holds less of the body than this does not show the same subject.
constexpr float min_support = 0.55F;

float alignment(const BodyState& a, const BodyState& b, Vec3 own) {
  return dot(root_direction(a, own), root_direction(b, own));
}

}  // namespace

BodyState Start::state_before(std::int64_t some_frame, const Body& body) const {
  const std::size_t place = some_frame - frame;
  BodyState state = poses.at(place).state;
  std::ranges::fill(state.step, 0.0F);
  for (int dof = 0; dof < body.model.dof_count && place + 1 < poses.size(); ++dof) {
    state.step[dof] = poses[place + 1].state.values[dof] - state.values[dof];
    state.values[dof] -= body.model.dofs[dof].inertia * state.step[dof];
  }
  return state;
}

Starter::Starter(const Engine& engine, Footage& footage, LookAhead& scout, const Body& body,
                 StartOptions options, std::function<void()> between_frames)
    : engine_(engine),
      footage_(footage),
      scout_(scout),
      body_(body),
      options_(std::move(options)),
      between_frames_(std::move(between_frames)) {
  if (options_.height_m) options_.known[0] = *options_.height_m / body.height(body.standing(1));
}

Studio Starter::studio() const {
  Studio studio = footage_.studio();
  studio.scale(subject_->metres_per_unit);
  studio.up = subject_->ground.up;
  return studio;
}

/// One moment of each of a few equal parts: that which most views agree on.
std::vector<Starter::Sighted> Starter::sight_some(std::span<const Moment> moments) const {
  const int count = static_cast<int>(moments.size());
  const int parts = std::min(count, max_sightings);
  std::vector<Sighted> sighted;
  for (int part = 0; part < parts; ++part) {
    int place = (2 * part + 1) * count / (2 * parts);
    std::optional<Whereabouts> best;
    for (int i = place; i < (part + 1) * count / parts && !has_one_view(); ++i) {
      const auto where = locate(moments[i].blobs, reduced_.cameras);
      if (where && (!best || std::ranges::count(where->blobs, -1) < std::ranges::count(best->blobs, -1)))
        best = where, place = i;
    }

    const auto images = scout_.silhouettes(moments[place]);
    std::optional<Sighting> sighting;
    engine_.execute([&] {
      if (best) sighting = sight_subject(images.view(), reduced_.cameras, *best);
      if (!has_one_view()) return;
      const float stature = subject_ ? subject_->shape.values[stature_value] : options_.known.at(0);
      sighting = sight_in_one_view(images.view()[0], reduced_.cameras[0], moments[place].blobs[0][0],
                                   reduced_.up, stature);
    });
    if (sighting) sighted.push_back({place, *sighting});
  }
  return sighted;
}

/// Settles the unit, and enough of the up direction to aim views by.
bool Starter::set_up(std::span<const Moment> moments) {
  reduced_ = {scout_.cameras()};
  if (has_one_view()) {
    metres_per_unit_ = options_.metres_per_unit.value_or(guess_metres_per_unit(footage_.whole_rig()));
    reduced_.up = guess_up(footage_.whole_rig(), nullptr);
  } else {
    const auto sighted = sight_some(moments);
    if (sighted.empty()) return false;
    const auto size_of = [](const Sighted& one) { return one.sighting.size(); };
    const float size = size_of(*std::ranges::max_element(sighted, {}, size_of));
    const Sighted& tallest =
        *std::ranges::max_element(sighted, {}, [](const Sighted& one) { return one.sighting.length(); });
    const auto height_m = options_.known.contains(0)
                              ? std::optional(body_.height(body_.standing(1, options_.known)))
                              : std::nullopt;
    metres_per_unit_ = options_.metres_per_unit.value_or(infer_metres_per_unit(size, height_m));
    sighted_size_ = {size, metres_per_unit_, options_.metres_per_unit.has_value(), height_m};

    // Hulls can be far off, so a body gets its try at all but hopeless sizes.
    if (sighted_size_->metres() < 0.3F || sighted_size_->metres() > 10) return false;
    reduced_.up = guess_up(reduced_.cameras, &tallest.sighting);
  }
  reduced_.up = options_.up.value_or(reduced_.up);
  reduced_.scale(metres_per_unit_);
  finder_.emplace(engine_, reduced_, scout_.shape(), body_, options_.seed);
  return true;
}

Keyframe Starter::keyframe_of(const BodyState& state, const Buffer<GreySet>& images) const {
  Keyframe keyframe(state);
  engine_.execute([&] { keyframe = {state, images.view(), reduced_}; });
  return keyframe;
}

void Starter::refit(std::vector<Keyframe>& keyframes, int iterations, BodyState& state) const {
  engine_.execute([&] {
    KnownMeasures known = options_.known;
    fit_shape(body_, keyframes, known, iterations);
    if (hold_overstretched_reach(body_, keyframes.front().state, known))
      fit_shape(body_, keyframes, known, iterations);
  });
  copy_shape(keyframes.front().state, state);
}

std::vector<Starter::Anchor> Starter::given_anchor(std::span<const Moment> moments) {
  const auto& rows = options_.first_poses;
  const auto own = std::ranges::find(rows, moments.front().frame, &JointsRow::frame);
  first_joints_ = (own != rows.end() ? *own : rows.front()).joints;
  if (options_.are_first_poses_from_trc) {
    first_joints_ =
        find_joints_in_rig(engine_, scout_, reduced_, moments.front(), body_, options_.known, *first_joints_);
  }
  BodyState state{};
  engine_.execute([&] { state = fit_to_joints(body_, *first_joints_, options_.known); });

  const auto images = scout_.silhouettes(moments.front());
  std::vector keyframes{keyframe_of(state, images)};
  keyframes.front().joints = first_joints_;
  refit(keyframes, 8, state);
  state = keyframes.front().state;
  state.key = options_.seed;
  FittedPose pose = finder_->follow(state, images);
  pose.state = state;
  return {{0, pose}};
}

/// The best pose in any of a few frames, and its best rival there: one frame seldom tells front from
/// back for sure.
std::vector<Starter::Anchor> Starter::find_anchors(std::span<const Moment> moments) {
  const auto sighted = sight_some(moments);
  if (sighted.empty()) return {};
  std::vector<float> statures;
  for (const Sighted& one : sighted) statures.push_back(one.sighting.length());
  const BodyState shape =
      subject_ ? subject_->shape
               : body_.standing(std::clamp(quantile(statures, 0.7), 0.6F, 2.2F), options_.known);

  std::optional<Anchor> best;
  std::vector<FittedPose> rivals;
  for (const auto& [place, sighting] : sighted) {
    between_frames_();
    const auto images = scout_.silhouettes(moments[place]);
    const auto sketches = finder_->sketch(images, sighting, shape, has_one_view());
    const FittedPose pose = finder_->settle(sketches.front().state, images, 4);
    if (!best || pose.fit.mismatch < best->pose.fit.mismatch) best = {place, pose}, rivals = sketches;
  }

  // Rivals: the same turned about, and any unlike it that came close.
  const auto images = scout_.silhouettes(moments[best->place]);
  BodyState turned = shape;
  const BodyState& first = best->pose.state;
  place_root(turned, root_position_of(first), root_direction(first, {0, 0, 1}),
             root_direction(first, {-1, 0, 0}));
  turned.key = first.key;
  std::vector<Anchor> anchors{*best, {best->place, finder_->settle(turned, images, 4)}};
  const auto unlike = std::ranges::find_if(rivals, [&](const FittedPose& rival) {
    return alignment(rival.state, first, {0, 0, 1}) < 0.5F ||
           std::abs(alignment(rival.state, first, {1, 0, 0})) < 0.5F;
  });
  if (unlike != rivals.end() && unlike->fit.mismatch < 1.25F * rivals.front().fit.mismatch)
    anchors.push_back({best->place, finder_->settle(unlike->state, images, 4)});

  for (Anchor& anchor : anchors) {
    if (!subject_) {
      std::vector keyframes{keyframe_of(anchor.pose.state, images)};
      refit(keyframes, 8, anchor.pose.state);
      anchor.pose.state = keyframes.front().state;
    }
    anchor.pose = finder_->settle(anchor.pose.state, images, 2);
  }
  return anchors;
}

/// Over a moment of tracking, knees and elbows give a wrong heading away. It ends where no anchor can
/// follow, since a jump in the footage says nothing about them.
Starter::Anchor Starter::best_in_trial(const std::vector<Anchor>& anchors, std::span<const Moment> moments) {
  const int count = static_cast<int>(moments.size());
  const int direction = 2 * anchors.front().place < count ? 1 : -1;
  std::vector<FittedPose> poses;
  std::vector<float> totals;
  for (const Anchor& anchor : anchors)
    poses.push_back(anchor.pose), totals.push_back(anchor.pose.fit.mismatch);
  const auto best_overlap = [&] {
    return std::ranges::max(poses, {}, [](const FittedPose& pose) { return pose.fit.overlap; }).fit.overlap;
  };

  for (int step = 1; step <= trial_frames && anchors.size() > 1; ++step) {
    const int place = anchors.front().place + direction * step;
    if (place < 0 || place >= count) break;
    between_frames_();
    const auto images = scout_.silhouettes(moments[place]);
    const float before = best_overlap();
    for (FittedPose& pose : poses)
      pose = step == 1 ? finder_->set_off(pose.state, images) : finder_->follow(pose.state, images);
    if (best_overlap() < sudden_drop * before) break;
    for (std::size_t i = 0; i < poses.size(); ++i) totals[i] += poses[i].fit.mismatch;
  }
  return anchors[std::ranges::min_element(totals) - totals.begin()];
}

/// Where the legs pass each other the search can come out on the wrong ones, and no small step leads back.
FittedPose Starter::follow_either_leg(const BodyState& state, const Buffer<GreySet>& images) {
  const FittedPose own = finder_->follow(state, images);
  const FittedPose rival = finder_->follow(body_.with_legs_exchanged(state), images);
  return rival.fit.mismatch < clear_gain * own.fit.mismatch ? rival : own;
}

/// Tracks on and back until the subject is lost. The first time, it fits their shape as it goes.
Start Starter::sweep(const Anchor& anchor, std::span<const Moment> moments) {
  const int count = static_cast<int>(moments.size());
  const int stride = pieces(count, max_keyframes);
  const bool learns = !subject_ && options_.known.size() < body_.measures.size();
  std::vector keyframes{keyframe_of(anchor.pose.state, scout_.silhouettes(moments[anchor.place]))};
  keyframes.front().joints = first_joints_;

  std::deque<FittedPose> poses{anchor.pose};
  int first = anchor.place;
  for (const int direction : {1, -1}) {
    BodyState state = anchor.pose.state;
    copy_shape(keyframes.front().state, state);
    for (int place = anchor.place + direction; place >= 0 && place < count; place += direction) {
      between_frames_();
      const auto images = scout_.silhouettes(moments[place]);
      // The tracker starts from the first two poses, so no exchange may come between those.
      const bool doubts_legs = direction < 0 && place % leg_check_frames == 1 && !has_one_view();
      const FittedPose pose = place == anchor.place + direction ? finder_->set_off(state, images)
                              : doubts_legs                     ? follow_either_leg(state, images)
                                                                : finder_->follow(state, images);
      const FittedPose& neighbour = direction > 0 ? poses.back() : poses.front();
      if (pose.fit.is_lost() || pose.fit.overlap < sudden_drop * neighbour.fit.overlap) break;
      state = pose.state;
      first = std::min(first, place);
      direction > 0 ? poses.push_back(pose) : poses.push_front(pose);
      if (!learns || (place - anchor.place) % stride != 0 ||
          pose.fit.overlap < 0.85F * anchor.pose.fit.overlap)
        continue;
      keyframes.push_back(keyframe_of(state, images));
      if (keyframes.size() == max_keyframes / 4) refit(keyframes, 6, state);
    }
  }
  if (learns) refit(keyframes, 10, poses.front().state);
  for (FittedPose& pose : poses) copy_shape(keyframes.front().state, pose.state);
  return {moments[first].frame, {poses.begin(), poses.end()}};
}

/// Throws if the unit gives the subject an implausible size, and else gives any doubt about it.
std::string Starter::check_size(const Start& start) const {
  if (!sighted_size_) return "";

  // A body that fits well tells the size better than a hull does. But it grows and shrinks only so far.
  std::vector<float> overlaps;
  for (const FittedPose& pose : start.poses) overlaps.push_back(pose.fit.overlap);
  SubjectSize fitted = *sighted_size_;
  fitted.length = body_.height(start.poses.front().state) / metres_per_unit_;
  if (median(overlaps) < doubtful_confidence && !sighted_size_->is_plausible())
    throw ViewsDisagree(sighted_size_->describe_fault());

  // Loose clothes, a chair or a shadow stretch a body, so its hull must be too large as well.
  const bool is_stretched = fitted.metres() > sighted_size_->metres() && fitted.metres() > min_height_m &&
                            sighted_size_->is_plausible();
  if (!fitted.is_plausible() && !is_stretched) throw ViewsDisagree(fitted.describe_fault());
  return fitted.describe_doubt();
}

/// Makes a first start's findings the subject, unless some views do not bear them out.
bool Starter::adopt(Start& start) {
  suspects_.clear();
  for (int view = 0; view < std::ssize(reduced_.cameras); ++view) {
    std::vector<float> support;
    for (const FittedPose& pose : start.poses) {
      if (!std::isnan(pose.fit.support[view])) support.push_back(pose.fit.support[view]);
    }
    if (!support.empty() && quantile(support, 0.75) < min_support) suspects_.push_back(view);
  }
  if (!suspects_.empty() || start.poses.front().fit.is_lost()) return false;

  std::vector<BodyState> states;
  for (const FittedPose& pose : start.poses) states.push_back(pose.state);
  const Vec3 up =
      options_.up || has_one_view() ? reduced_.up : refine_up(reduced_.up, reduced_.cameras, body_, states);
  subject_ = {metres_per_unit_, ground_under(up, body_, states), body_.standing(1), check_size(start)};
  copy_shape(states.front(), subject_->shape);
  first_joints_.reset();
  return true;
}

std::optional<Start> Starter::start(std::span<const Moment> moments) {
  if (moments.empty() || (!subject_ && !set_up(moments))) return std::nullopt;
  const auto anchors =
      !subject_ && !options_.first_poses.empty() ? given_anchor(moments) : find_anchors(moments);
  if (anchors.empty()) return std::nullopt;
  const Anchor anchor = best_in_trial(anchors, moments);
  Start start = sweep(anchor, moments);
  if (subject_ ? anchor.pose.fit.is_lost() : !adopt(start)) return std::nullopt;

  // Where tracking back lost the subject, the frames before get a start of their own.
  const std::size_t before = start.frame - moments.front().frame;
  const auto earlier = before >= 3 ? this->start(moments.first(before)) : std::nullopt;
  return earlier ? earlier : start;
}

std::vector<int> Starter::lags_left(const Start& start, std::span<const Moment> moments) const {
  LagFit fit(reduced_.cameras.size());
  const int count = static_cast<int>(start.poses.size());
  for (int i = 1; i + 1 < count && count >= max_keyframes; i += count / (max_keyframes / 2)) {
    const auto state = [&](int offset) { return start.poses[i + offset].state; };
    const auto images = scout_.silhouettes(moments[start.frame - moments.front().frame + i]);
    fit.add(body_.model, keyframe_of(state(0), images).views, {state(-1), state(0), state(1)});
  }
  return fit.lags();
}

std::optional<Start> Starter::start_in_step(Stretch& stretch, io::FrameRange range, int max_frames) {
  auto first = start(stretch.moments);
  if (!first) return first;
  const std::vector<int> lags = lags_left(*first, stretch.moments);
  if (std::ranges::count(lags, 0) == std::ssize(lags)) return first;

  footage_.add_lags(lags);
  subject_.reset();
  stretch = scout_.read({std::max(range.begin, footage_.first_frame()), range.end}, max_frames);
  return start(stretch.moments);
}

}  // namespace marey
