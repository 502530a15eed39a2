#include "jobs/capture/survey_sampler.hpp"

#include <numeric>

namespace marey::capture {
namespace {

constexpr double samples_per_second = 15;

}  // namespace

SurveySampler::SurveySampler(const Engine& engine, const io::Footage& footage, const KeypointSource& source,
                             std::int64_t first_frame)
    : engine_(engine),
      footage_(footage),
      source_(source),
      first_frame_(first_frame),
      views_(footage.names().size()) {
  const double rate = footage.source(0).frame_rate();
  const std::int64_t frames = footage.source(0).expected_frames().value_or(INT32_MAX) - first_frame;
  stride =
      std::max<std::int64_t>(std::min<std::int64_t>(std::llround(rate / samples_per_second), frames / 16), 1);
  samples = {decltype(samples.views)(views_.size()), {}, static_cast<double>(stride) / rate};
  std::iota(views_.begin(), views_.end(), 0);
  if (source.files.empty()) estimator_.emplace(engine, source.networks, footage.pictures_shape(), false);
}

void SurveySampler::sample_up_to(std::size_t count, double skips_until_s,
                                 const std::function<void()>& between_frames) {
  std::optional<Pictures> ahead;
  while (!has_ended() && samples.times_s.size() < count) {
    between_frames();
    const std::int64_t frame = first_frame_ + stride * std::ssize(samples.times_s);
    if (estimator_) {
      const Buffer<ColourSet> colours = finish(ahead ? *std::exchange(ahead, {}) : begin_reading(frame));
      if (samples.times_s.size() + 1 < count) ahead = begin_reading(frame + stride);
      if (!has_ended()) add_from_pictures(engine_.upload(colours), footage_.time_of(frame));
    } else {
      add_from_files(frame);
    }
    if (samples.times_s.size() == 1 && samples.times_s[0] < skips_until_s) drop_if_empty();
  }
}

SurveySampler::Pictures SurveySampler::begin_reading(std::int64_t frame) {
  Pictures pictures{engine_.allocate<ColourSet>(footage_.pictures_shape())};
  const auto launch = engine_.options().overlap ? std::launch::async : std::launch::deferred;
  for (const int view : views_) {
    pictures.are_read[view] = std::async(launch, [this, frame, view, colours = pictures.colours] {
      try {
        footage_.pictures(view).seek(frame);
        return footage_.pictures(view).read({}, colours.view()[view]).has_value();
      } catch (const Error&) {
        return false;
      }
    });
  }
  return pictures;
}

Buffer<ColourSet> SurveySampler::finish(Pictures pictures) {
  std::erase_if(views_, [&](int view) { return !pictures.are_read.at(view).get(); });
  return pictures.colours;
}

void SurveySampler::drop_if_empty() {
  if (std::ranges::any_of(views_, [&](int view) { return shows_someone(view); })) return;
  first_frame_ += stride;
  samples.times_s.clear();
  for (auto& own : samples.views) own.clear();
}

void SurveySampler::add_from_pictures(const Buffer<ColourSet>& colours, double time_s) {
  samples.times_s.push_back(time_s);
  for (const int view : views_) samples.views[view].emplace_back();
  for (const keypoints::FollowedPerson& one : tracker_.follow(*estimator_, colours, views_, time_s))
    samples.views[one.view].back().push_back({one.view, one.pose, {colours.view()[one.view], one.pose}});
}

void SurveySampler::add_from_files(std::int64_t frame) {
  std::erase_if(views_, [&](int view) {
    return footage_.own_number(view, frame) >= source_.files[view]->frame_count();
  });
  if (!has_ended()) samples.times_s.push_back(footage_.time_of(frame));
  for (const int view : views_) samples.views[view].push_back(source_.read(footage_, view, frame));
}

}  // namespace marey::capture
