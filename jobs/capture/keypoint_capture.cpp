#include "jobs/capture/keypoint_capture.hpp"

#include <fmt/format.h>

#include "cl_kernels/math/random.h"
#include "engine/body/correction.hpp"
#include "engine/body/drawing.hpp"
#include "engine/body/ground.hpp"

namespace marey::capture {
namespace {

/// Frames whose keypoints are kept for a viewer that goes back: some 40 MB for a person in four views.
constexpr int rewind_frames = 1500;

/// One camera may misjudge the distance by nearly so much.
constexpr float max_first_pose_distance_m = 1;

KeypointScene scene_of(const io::Footage& footage, const KeypointSource& source,
                       const body::CueChoice& cues) {
  using Source = body::SilhouetteSource;
  const bool is_in_colour = footage.has_views() && source.has_pictures;
  const Source silhouettes = !cues.silhouettes           ? Source::none
                             : footage.has_silhouettes() ? Source::footage
                             : is_in_colour              ? Source::network
                                                         : Source::none;
  return {footage, silhouettes, is_in_colour};
}

}  // namespace

KeypointCapture::KeypointCapture(Engine engine, const io::Footage& footage, const KeypointSource& source,
                                 people::PeopleOptions people, io::FrameRange range, const body::Body& body,
                                 CaptureOptions options, CaptureListener& listener)
    : engine_(std::move(engine)),
      range_{std::max(range.begin, footage.first_frame()), range.end},
      body_(body),
      options_(std::move(options)),
      listener_(listener),
      scene_(scene_of(footage, source, options_.tracker.cues)),
      newcomers_(body, options_, scene_, listener),
      state_{std::make_shared<const Observation>(Observation{
          range_.begin - 1,
          people::PeopleTracker(std::make_shared<const people::PeopleOptions>(std::move(people)))})},
      observer_(footage, source, state_.last) {
  observer_.use_engine(engine_, scene_.silhouettes == body::SilhouetteSource::network,
                       listener.compile_network);
}

std::optional<Capture::Frame> KeypointCapture::next(bool runs_ahead) {
  if (!beginning_ && !has_ended_) find_first_person();
  if (beginning_ && leading_given_ < leading_.size()) {
    const auto [frame, time_s] = leading_[leading_given_++];
    return Frame::empty(frame, time_s);
  }
  while (!has_ended_) {
    if (!stream_) open_stream();
    stream_->set_depth(runs_ahead ? pipeline_->depth() : 1);
    if (auto frame = track()) return frame;
  }
  close_stream();
  return std::nullopt;
}

void KeypointCapture::rewind(const std::optional<Progress>& progress) {
  if (!beginning_) return;
  close_stream();
  leading_given_ = progress ? leading_.size() : 0;
  state_ = progress ? std::any_cast<State>(*progress) : *beginning_;
  has_ended_ = false;
}

void KeypointCapture::retune(const Engine& engine, const body::TrackerOptions& tracker,
                             std::map<std::int64_t, Joints> corrections) {
  close_stream();
  engine_ = engine;
  options_.tracker = tracker;
  options_.corrections = std::move(corrections);
  observer_.use_engine(engine_, scene_.silhouettes == body::SilhouetteSource::network,
                       listener_.compile_network);
  if (beginning_) compile();
}

/// Of recordings of one length, a lag leaves some frames over, which is no news.
const io::FrameSource* KeypointCapture::ended_early() const {
  for (int view = 0; ended_early_ != nullptr && view < std::ssize(scene_.footage.names()); ++view) {
    if (!has_frames_ || scene_.footage.pictures(view).expected_frames() != ended_early_->expected_frames())
      return ended_early_;
  }
  return nullptr;
}

void KeypointCapture::find_first_person() {
  for (const auto reader = observer_.read_after(state_.last, range_.end, scene_.is_in_colour);;) {
    listener_.between_frames();
    const std::optional<io::Frames> frames = reader->next();
    has_ended_ = !frames;
    ended_early_ = reader->ended_early();
    if (has_ended_) return;
    has_frames_ = true;
    if (newcomers_.any_in(*observation_of(*frames))) break;
    leading_.emplace_back(frames->index, frames->time_s);
    state_.last = observation_of(*frames);
    observer_.forget_before(frames->index);
  }
  learn_newcomers();
  compile();
  beginning_ = state_;
}

void KeypointCapture::learn_newcomers() {
  close_stream();
  const std::int64_t end =
      std::min(range_.end, scene_.footage.source(0).expected_frames().value_or(range_.end));
  const auto reader = observer_.read_after(state_.last, range_.end, scene_.is_in_colour);
  newcomers_.learn(engine_, *reader, end - state_.last->frame - 1);
}

void KeypointCapture::compile() {
  body::TrackerOptions tracker = options_.tracker;
  tracker.cues.silhouettes = scene_.silhouettes != body::SilhouetteSource::none;
  Graph graph;
  const multiview::ViewValues views = scene_.footage.add_views(graph, scene_.is_in_colour);
  std::vector<ValueId> outputs;
  trackers_.resize(std::max(trackers_.size(), state_.slots.size()));
  for (body::TrackerValues& values : trackers_) {
    values = body::add_body_tracker(graph, views, scene_.setup(), body_, tracker, scene_.add_person(graph));
    outputs.insert(outputs.end(), {values.found, values.drawn});
    if (values.has_counts) outputs.push_back(values.counts);
  }
  pipeline_ = &listener_.compile(graph, trackers_.front(), outputs);
}

void KeypointCapture::open_stream() {
  set_states();
  reader_ = observer_.read_after(state_.last, range_.end, scene_.is_in_colour);
  stream_.emplace(
      reader_.get(), 1, [this](const io::Frames& frames) { return submit(frames); },
      [this] { listener_.between_frames(); });
}

void KeypointCapture::close_stream() {
  stream_.reset();
  reader_.reset();
}

Pending KeypointCapture::submit(const io::Frames& frames) {
  const std::vector<people::Track> tracks = scene_.tracks_of(frames);
  std::vector<Pipeline::Input> inputs = scene_.footage.inputs_of(frames);
  for (std::size_t slot = 0; slot < trackers_.size(); ++slot) {
    const int number = slot < state_.slots.size() ? state_.slots[slot] : 0;
    scene_.append_person(inputs, engine_, tracks, number, newcomers_.model_of(number).get());
  }
  return pipeline_->submit_list(inputs);
}

/// Each person's own state, unless `others` has one for them.
void KeypointCapture::set_states(const Poses& others) {
  for (std::size_t slot = 0; slot < trackers_.size(); ++slot) {
    const int number = slot < state_.slots.size() ? state_.slots[slot] : 0;
    pipeline_->set(trackers_[slot].state, others.contains(number)          ? others.at(number)
                                          : state_.people.contains(number) ? state_.people.at(number).state()
                                                                           : subject()->shape);
  }
}

std::map<int, KeypointCapture::Tracked> KeypointCapture::read_result(const Pending& result) const {
  std::map<int, Tracked> tracked;
  for (std::size_t slot = 0; slot < state_.slots.size(); ++slot) {
    const auto person = state_.people.find(state_.slots[slot]);
    if (person == state_.people.end() || !person->second.is_tracking()) continue;
    const body::TrackerValues& values = trackers_[slot];
    const auto parts = result.get(values.drawn);
    tracked[person->first] = {
        result.get(values.found),
        values.has_counts ? std::optional(body::Fit(result.get(values.counts))) : std::nullopt,
        {parts.begin(), parts.end()}};
  }
  return tracked;
}

/// Nothing at the end, or if it has to read ahead first.
std::optional<Capture::Frame> KeypointCapture::track() {
  auto finished = stream_->next();
  if (!finished) {
    has_ended_ = true;
    ended_early_ = reader_->ended_early();
    return std::nullopt;
  }
  auto& [frames, result] = *finished;
  if (newcomers_.any_in(*observation_of(frames))) {
    learn_newcomers();
    return std::nullopt;
  }
  Frame frame = Frame::empty(frames.index, frames.time_s);
  if (options_.is_rewound) frame.before = state_;

  // Whatever changes a person's state also calls for the frames in flight to be tracked again.
  const std::vector<people::Track> tracks = scene_.tracks_of(frames);
  bool is_changed = start_arrivals(tracks, frames.index);
  if (is_changed) {
    set_states();
    result = submit(frames);
  }
  std::map<int, Tracked> tracked = read_result(result);
  is_changed = try_rivals(frames, tracks, tracked) || is_changed;
  const bool is_corrected = options_.corrections.contains(frames.index) && tracked.contains(1);
  if (is_corrected) tracked[1] = corrected(tracked[1].state, options_.corrections.at(frames.index));

  for (auto& [number, own] : tracked) {
    if (number > std::ssize(frame.people)) frame.people.resize(number, {{frames.index, frames.time_s}});
    PersonPose& pose = frame.people[number - 1];
    const people::Track* keypoints = find_track(tracks, number);
    const body::Evidence evidence{keypoints,
                                  frames.is_lost ? std::nullopt : own.fit,
                                  scene_.silhouettes == body::SilhouetteSource::footage,
                                  subject()->ground,
                                  options_.lag_error_s,
                                  scene_.footage.names().size() == 1};
    pose.last_tried = own.state;
    if (const auto confidence = state_.people.at(number).finish_frame(body_, own.state, evidence)) {
      pose.row = {frames.index, frames.time_s, own.state, confidence->whole, confidence->limbs};
      pose.parts = std::move(own.parts);
    }
    for (std::size_t i = 0; keypoints != nullptr && i < keypoints->sightings.size(); ++i)
      pose.keypoints.emplace_back(keypoints->sightings[i].view, keypoints->sightings[i].pose);
  }
  state_.last = observation_of(frames);
  watch_others(*state_.last);
  observer_.forget_before(frames.index - (options_.is_rewound ? rewind_frames : 0));
  if (is_changed || is_corrected) {
    set_states();
    stream_->resubmit();
  }
  frame.tracked = std::move(finished);
  return frame;
}

/// Starts everyone whom the keypoints locate, and who is not being tracked. Returns whether there is anyone.
bool KeypointCapture::start_arrivals(std::span<const people::Track> tracks, std::int64_t frame) {
  bool has_started = false;
  for (const people::Track& track : tracks) {
    if (track.number == 0 || !is_located(track)) continue;
    const auto [entry, is_new] = state_.people.try_emplace(track.number, newcomers_.model_of(track.number));
    if (entry->second.is_tracking()) continue;
    const BodyState found = start_of(track, frame);
    entry->second.start(is_new && track.number == 1 ? with_first_pose(found, frame) : found);
    has_started = true;

    // The first slot is kept for the first person, whose values the viewer shows.
    std::vector<int>& slots = state_.slots;
    if (std::ranges::count(slots, track.number) > 0) continue;
    const auto vacant = std::find_if(slots.begin() + 1, slots.end(),
                                     [&](int number) { return !state_.people.at(number).is_tracking(); });
    (vacant != slots.end() ? *vacant : slots.emplace_back()) = track.number;
  }
  if (state_.slots.size() > trackers_.size()) compile();
  return has_started;
}

BodyState KeypointCapture::start_of(const people::Track& track, std::int64_t frame) const {
  BodyState state{};
  engine_.execute(
      [&] { state = body::pose_from_keypoints(body_, newcomers_.model_of(track.number)->shape, track); });
  state.key = math::random_key(math::random_key(options_.start.seed, track.number), static_cast<uint>(frame));
  state.boldness = 0.5F;  // The step to this frame's pose is then not taken for a velocity.
  return state;
}

/// The user's first pose, if there is one near the pose that was found.
BodyState KeypointCapture::with_first_pose(const BodyState& found, std::int64_t frame) const {
  const auto joints = options_.start.first_joints(frame);
  if (!joints) return found;
  BodyState given = corrected(found, *joints).state;
  given.boldness = found.boldness;
  const float apart_m = length(body_.joints(given).front() - body_.joints(found).front());
  if (apart_m < max_first_pose_distance_m) return given;
  listener_.warn(fmt::format(
      "the first pose lies {:.1f} m from the subject in frame {}, so only its bone lengths are used", apart_m,
      frame));
  return found;
}

/// Warns once if someone who is not written has been more prominent than the subject for a while.
void KeypointCapture::watch_others(const Observation& observation) {
  float subjects = 0, others = 0;
  for (const people::Track& track : observation.tracks) {
    float& most = track.number > 0 ? subjects : others;
    if (track.is_confirmed())
      most = std::max(most, people::prominence_of(track, observation.tracker.options().cameras));
  }
  const double time_s = scene_.footage.time_of(observation.frame);
  if (others <= subjects || options_.people == 0) {
    last_foremost_ = observation.frame;
  } else if (time_s - scene_.footage.time_of(std::max(last_foremost_, range_.begin)) > 2 &&
             !std::exchange(has_named_others_, true)) {
    listener_.warn(fmt::format(
        "from frame {} on, someone else is more prominent than the subject; --people all writes everyone",
        std::max(last_foremost_ + 1, range_.begin)));
  }
}

/// Tracks the frame from a fresh start too, for those who have strayed from their keypoints, and keeps the
/// cheaper pose. Returns whether it has run the graph.
bool KeypointCapture::try_rivals(const io::Frames& frames, std::span<const people::Track> tracks,
                                 std::map<int, Tracked>& tracked) {
  Poses starts;
  for (const auto& [number, own] : tracked) {
    const people::Track* track = find_track(tracks, number);
    if (options_.tracker.cues.keypoints && state_.people.at(number).wants_rival(body_, own.state, track))
      starts[number] = start_of(*track, frames.index);
  }
  if (starts.empty()) return false;
  set_states(starts);
  for (auto& [number, rival] : read_result(submit(frames))) {
    if (!starts.contains(number)) continue;
    const body::PersonModel& model = state_.people.at(number).model();
    const auto cues = std::make_unique<PersonCues>();
    body::fill_cues(*cues, find_track(tracks, number), tracks, model.markers,
                    model.shape.values[stature_value], scene_.silhouettes);
    const auto cost_of = [&](const Tracked& one) {
      return body::keypoint_cost(body_, *cues, one.state) + (one.fit ? one.fit->mismatch : 0);
    };
    if (cost_of(rival) < cost_of(tracked[number])) tracked[number] = std::move(rival);
  }
  return true;
}

/// Joints that lie far from the tracked ones may come from one of our TRC files, which stand upright on the
/// floor.
KeypointCapture::Tracked KeypointCapture::corrected(const BodyState& pose, const Joints& joints) const {
  const auto distance_of = [&, own = body_.joints(pose)](const Joints& some) {
    float sum = 0;
    for (std::size_t i = 0; i < some.size(); ++i)
      sum += body::is_known(some[i]) ? length(some[i] - own[i]) : 0;
    return sum;
  };
  const Joints from_trc = body::moved_joints(body::rig_from_y_up(subject()->ground), joints);
  BodyState state{};
  engine_.execute([&] {
    state = body::pose_from_joints(body_, pose,
                                   2 * distance_of(from_trc) < distance_of(joints) ? from_trc : joints);
  });
  return {state, std::nullopt, body::drawn_parts(body_, state, scene_.setup().cameras)};
}

}  // namespace marey::capture
