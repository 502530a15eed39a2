#include "jobs/capture/newcomers.hpp"

#include <fmt/format.h>

#include "engine/body/ground.hpp"
#include "engine/multiview/view_check.hpp"
#include "jobs/capture/outline_finder.hpp"

namespace marey::capture {
namespace {

constexpr int max_shape_samples = 20;

}  // namespace

std::shared_ptr<const body::PersonModel> Newcomers::model_of(int number) const {
  return models_.contains(number) ? models_.at(number) : nullptr;
}

bool Newcomers::any_in(const Observation& observation) const {
  return std::ranges::any_of(observation.tracks, [&](const people::Track& track) {
    return track.number > 0 && is_located(track) && !models_.contains(track.number);
  });
}

body::KnownMeasures Newcomers::known_of(int number) const {
  if (number != 1) return {};
  body::KnownMeasures known = options_.start.known;
  if (options_.start.height_m)
    known[body::stature_measure] = *options_.start.height_m / body_.height(body_.standing(1));
  return known;
}

void Newcomers::infer_unit_and_up(const Observation& observation) {
  const people::Track& track = *std::ranges::min_element(
      observation.tracks, {},
      [](const people::Track& one) { return one.number > 0 && is_located(one) ? one.number : INT_MAX; });
  const body::KnownMeasures known = known_of(track.number);
  const auto height_m = known.contains(body::stature_measure)
                            ? std::optional(body_.height(body_.standing(1, known)))
                            : std::nullopt;
  const std::optional<float>& given = options_.start.metres_per_unit;
  const bool has_one_view = scene_.footage.names().size() == 1;
  scene_.metres_per_unit =
      given.value_or(has_one_view ? multiview::guess_metres_per_unit(scene_.footage.whole_rig())
                                  : multiview::infer_metres_per_unit(track.stature, height_m));
  size_ = {track.stature, scene_.metres_per_unit, given.has_value(), height_m};
  if (size_->metres() < 0.4F || size_->metres() > 3) throw multiview::ViewsDisagree(size_->describe_fault());
  scene_.up = options_.start.up.value_or(body::guess_up(scene_.footage.whole_rig(), nullptr));
}

std::map<int, Newcomers::Newcomer> Newcomers::sample(const Engine& engine, io::FrameReader& reader,
                                                     std::int64_t frames_left) {
  const int length = options_.look_ahead;
  const int stride =
      pieces(static_cast<int>(std::clamp<std::int64_t>(frames_left, 1, length)), max_shape_samples);
  std::map<int, Newcomer> newcomers;
  std::optional<OutlineFinder> outlines;
  for (int step = 0; step < length; ++step) {
    listener_.between_frames();
    std::optional<io::Frames> frames;
    try {
      frames = reader.next();
    } catch (const Error&) {
      if (step == 0) throw;  // Otherwise tracking reports it, once it gets so far.
    }
    if (!frames) break;
    if (!size_) infer_unit_and_up(*observation_of(*frames));

    const std::vector<people::Track> tracks = scene_.tracks_of(*frames);
    for (const people::Track& track : tracks) {
      if (track.number == 0 || !is_located(track) || models_.contains(track.number)) continue;
      if (2 * step < length) newcomers.try_emplace(track.number, Newcomer{frames->index});
      const auto own = newcomers.find(track.number);
      if (own == newcomers.end() || (frames->index - own->second.first_frame) % stride != 0) continue;
      body::ShapeSample& sample = own->second.samples.emplace_back(body::ShapeSample{track});
      if (scene_.silhouettes == body::SilhouetteSource::none) continue;
      if (!outlines) outlines.emplace(engine, scene_);
      outlines->find(*frames, tracks, sample);
    }
  }
  return newcomers;
}

void Newcomers::check_silhouettes(std::span<const body::ShapeSample> samples) {
  const io::Footage& footage = scene_.footage;
  for (std::size_t view = 0; view < footage.names().size(); ++view) {
    const auto count = [&](bool is_outlined) {
      return std::ranges::count_if(
          samples, [&](const body::ShapeSample& one) { return one.are_outlined[view] == is_outlined; });
    };
    if (count(false) <= count(true)) continue;
    scene_.ignored_views |= 1U << view;
    listener_.warn(fmt::format(
        "the silhouettes of camera '{}' do not show the person that the keypoints do, so they are not used; "
        "check {}",
        footage.names()[view], footage.extracts_silhouettes() ? "its background" : "their order"));
  }
}

void Newcomers::learn(const Engine& engine, io::FrameReader& reader, std::int64_t frames_left) {
  for (auto& [number, newcomer] : sample(engine, reader, frames_left)) {
    if (!subject_ && scene_.silhouettes == body::SilhouetteSource::footage)
      check_silhouettes(newcomer.samples);
    for (body::ShapeSample& sample : newcomer.samples) {
      for (std::size_t view = 0; view < sample.outlines.size(); ++view) {
        if ((scene_.ignored_views >> view & 1) != 0) sample.outlines[view].points.clear();
      }
    }
    const auto joints = number == 1 ? options_.start.first_joints(newcomer.first_frame) : std::nullopt;
    body::FittedShape fitted;
    engine.execute([&, &samples = newcomer.samples, own = number] {
      fitted = body::fit_person(body_, samples, known_of(own), joints,
                                scene_.silhouettes == body::SilhouetteSource::footage,
                                [&](std::span<const BodyState> poses) { return up_given(poses); });
    });
    if (subject_) {
      listener_.found_another(number, fitted.model.shape, newcomer.first_frame);
    } else {
      adopt_subject(fitted, number, newcomer.first_frame);
    }
    models_[number] = std::make_shared<const body::PersonModel>(fitted.model);
  }
}

Vec3 Newcomers::up_given(std::span<const BodyState> poses) const {
  const std::vector<Camera> cameras = scene_.setup().cameras;
  const bool is_open = !subject_ && !options_.start.up && cameras.size() > 1;
  return is_open ? body::refine_up(scene_.up, cameras, body_, poses) : scene_.up;
}

void Newcomers::adopt_subject(const body::FittedShape& fitted, int number, std::int64_t frame) {
  // A body of a given height says nothing of the rig's scale, but its keypoints do.
  multiview::SubjectSize size = *size_;
  if (!size.known_height_m) size.length = body_.height(fitted.model.shape) / size.metres_per_unit;
  if (!size.is_plausible()) throw multiview::ViewsDisagree(size.describe_fault());

  scene_.up = up_given(fitted.poses);
  subject_ = {scene_.metres_per_unit, body::ground_under(scene_.up, body_, fitted.poses), fitted.model.shape,
              size.describe_doubt(), number};
  listener_.found(*subject_, frame);
}

}  // namespace marey::capture
