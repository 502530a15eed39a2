#include "viewer/playback/job_session.hpp"

#include "io/multiview/footage.hpp"
#include "jobs/rasters.hpp"
#include "marey/parallel.hpp"

namespace marey::viewer {

JobSession::JobSession(Job& job, jobs::Run& run, jobs::DefinitionCache& cache, const LayerChoices& choices)
    : job_(job, run, cache), driver_(job_.driver != nullptr ? *job_.driver : graph_driver_) {
  for (jobs::Output& output : job_.outputs) {
    info_.curves.insert(info_.curves.end(), output.type.curves.begin(), output.type.curves.end());
    output.is_wanted = !output.type.curves.empty();
    if (output.options.layer == OutputOptions::Layer::none) continue;
    const std::string& name = output.layer_name();
    const bool is_shown =
        choices.contains(name) ? choices.at(name) : output.options.layer == OutputOptions::Layer::shown;
    info_.layers.push_back({name, output.options.help, is_shown});
    if (is_shown) shown_.push_back(&output);
    output.is_wanted = output.is_wanted || is_shown;
  }
  job_.reads_colour = true;
  if (job_.hooks.before_frames) job_.hooks.before_frames();
  static_cast<jobs::FrameInfo&>(info_) = driver_.start();
  info_.frame_rate = job_.rate;
  info_.usual_out = job_.usual_out;
  pictures_ = &cache.keep("the viewer's pictures", [&] {
    return Pictures{job_.footage != nullptr ? job_.footage->in_step(job_.open_pictures()) : io::Sources()};
  });
}

bool JobSession::seek(std::int64_t frame, const Checkpoint* checkpoint,
                      std::function<bool(std::int64_t)> wants_checkpoint) {
  Checkpoint::Layers kept;
  for (const jobs::Output* output : shown_) {
    if (checkpoint == nullptr || !output->type.accumulates) continue;
    if (!checkpoint->accumulated.contains(output->name)) return false;
    kept.insert(*checkpoint->accumulated.find(output->name));
  }
  accumulated_ = std::move(kept);
  return driver_.seek(
      {frame, checkpoint != nullptr ? checkpoint->state : nullptr, std::move(wants_checkpoint)});
}

std::optional<JobSession::Step> JobSession::next(bool runs_ahead) {
  const std::optional<jobs::Frame> frame = driver_.next(runs_ahead);
  if (!frame) return std::nullopt;
  Step step{frame->images.index};
  if (frame->state_before) step.before = {frame->state_before, accumulated_};
  for (const jobs::Output& output : job_.outputs) {
    if (!output.type.curves.empty())
      std::ranges::copy(output.type.readings(*frame), std::back_inserter(step.readings));
  }
  for (const jobs::Output* output : shown_) {
    if (!output->type.accumulates) continue;
    auto& content = accumulated_[output->name];
    content = std::make_shared<const Content>(*output->type.layer(*frame, content.get()));
  }
  step.show = [this, frame, accumulated = accumulated_] { return show(*frame, accumulated); };
  return step;
}

std::optional<Checkpoint> JobSession::halt() {
  while (driver_.is_busy()) next(false);  // For the layers that accumulate.
  const auto state = driver_.save();
  return state ? std::optional(Checkpoint{state, accumulated_}) : std::nullopt;
}

const Raster& JobSession::pictures_of(const jobs::Frame& frame) {
  const std::int64_t index = frame.images.index;
  if (pictures_->frame == index) return pictures_->raster;
  Buffer<ColourSet> colours = frame.images.colour;
  if (const io::Sources& views = pictures_->views; !views.empty()) {
    colours = job_.run.engine().allocate<ColourSet>(io::shape_of(views));
    parallel_for(colours.shape.count(), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) {
        const ImageView<Bgr> picture = colours.view()[view];
        views[view]->seek(index);
        // Views may end before their silhouettes do.
        if (!views[view]->read({}, picture)) std::fill_n(picture.data, picture.size.area(), Bgr{});
      }
    });
  }
  pictures_->frame = index;
  return pictures_->raster = jobs::raster_of(colours);
}

FrameResult JobSession::show(const jobs::Frame& frame, const Checkpoint::Layers& accumulated) {
  FrameResult result{frame.images.index, frame.images.time_s, {}, job_.room};
  job_.run.engine().execute([&] {
    result.pictures = pictures_of(frame);
    for (const jobs::Output* output : shown_) {
      if (output->type.accumulates) {
        result.layers.emplace_back(output->layer_name(), accumulated.at(output->name));
      } else if (auto content = output->type.layer(frame, nullptr)) {
        result.layers.emplace_back(output->layer_name(),
                                   std::make_shared<const Content>(std::move(*content)));
      }
    }
  });
  for (const jobs::Output& output : job_.outputs) {
    if (output.type.table) result.tables.push_back(output.type.table(frame));
  }
  // Images lie below points and lines.
  std::ranges::stable_partition(
      result.layers, [](const auto& layer) { return std::holds_alternative<Raster>(*layer.second); });
  return result;
}

}  // namespace marey::viewer
