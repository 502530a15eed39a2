#include "io/multiview/footage.hpp"

namespace marey::io {

Footage::Footage(Parts parts)
    : is_given_silhouettes_(!parts.silhouettes.sources.empty()),
      names_(std::move(parts.names)),
      whole_rig_(std::move(parts.whole_rig)),
      backgrounds_(std::move(parts.backgrounds)),
      lags_(names_.size()) {
  std::vector<Camera> cameras = parts.silhouettes.cameras;
  cameras.insert(cameras.end(), parts.views.cameras.begin(), parts.views.cameras.end());
  multiview::lay_out(cameras);
  setup_.cameras.assign(cameras.begin(), cameras.begin() + std::ssize(names_));
  setup_.grey_cameras.assign(cameras.end() - std::ssize(parts.views.cameras), cameras.end());

  Sources all = std::move(parts.silhouettes.sources);
  std::ranges::move(parts.views.sources, std::back_inserter(all));
  if (all.front()->has_own_times()) timeline_ = std::make_shared<Timeline>(*all.front());
  sources_ = in_step(std::move(all));
}

Sources Footage::in_step(Sources others) const {
  for (std::size_t i = 0; i < others.size(); ++i) {
    auto paired = std::make_unique<PairedSource>(std::move(others[i]), timeline_);
    paired->set_lag(static_cast<int>(std::lround(lags_[i % lags_.size()])));
    others[i] = std::move(paired);
  }
  return others;
}

void Footage::apply_lags() {
  for (std::size_t i = 0; i < sources_.size(); ++i)
    static_cast<PairedSource&>(*sources_[i]).set_lag(static_cast<int>(std::lround(lags_[i % lags_.size()])));
}

PairedSource& Footage::pictures(int view) const {
  return static_cast<PairedSource&>(*sources_[sources_.size() - names_.size() + view]);
}

std::vector<float> Footage::lateness_s(std::int64_t frame) const {
  std::vector<float> all;
  for (int view = 0; view < std::ssize(names_); ++view) {
    const double rounding_s = (std::round(lags_[view]) - lags_[view]) / source(0).frame_rate();
    all.push_back(static_cast<float>(pictures(view).lateness_s(frame) + rounding_s));
  }
  return all;
}

std::int64_t Footage::first_frame() const {
  std::int64_t first = 0;
  for (const auto& source : sources_)
    first = std::max(first, static_cast<PairedSource&>(*source).first_frame());
  return first;
}

multiview::ViewValues Footage::add_inputs(Graph& graph, bool with_greys) const {
  const ImageSetShape shape = shape_of(sources_);
  if (!extracts_silhouettes()) {
    const auto images = graph.input<GreySet>("images", shape);
    return {images, images};
  }
  const auto colour = graph.input<ColourSet>("views", shape);
  const auto backgrounds = graph.constant<BackgroundSet>(
      "backgrounds", shape, BackgroundSet::ConstView{backgrounds_.data(), shape});
  const auto places = graph.constant<Array<ImagePlace>>("places", shape.count(), ops::places_of(shape));
  const auto exposures = graph.add(ops::MeasureExposure{}, colour, backgrounds, places);
  const auto silhouettes = graph.add(ops::ExtractSilhouettes{}, colour, backgrounds, places, exposures);
  return {silhouettes, with_greys ? graph.input<GreySet>("grey views", shape) : silhouettes, colour};
}

std::unique_ptr<FrameFeed> Footage::feed(const Engine& engine, FrameRange range, bool with_greys) const {
  range.keeps_lost = true;
  if (!extracts_silhouettes()) return std::make_unique<FrameFeed>(engine, sources_, range);
  return std::make_unique<FrameFeed>(engine, sources_, range, static_cast<int>(sources_.size()), with_greys);
}

multiview::ViewValues Footage::add_views(Graph& graph, bool in_colour) const {
  multiview::ViewValues values = has_silhouettes() ? add_inputs(graph) : multiview::ViewValues{};
  if (in_colour && !values.colours) values.colours = graph.input<ColourSet>("views", pictures_shape());
  return values;
}

std::unique_ptr<FrameFeed> Footage::feed_views(const Engine& engine, FrameRange range, bool in_colour) const {
  range.keeps_lost = true;
  const int colours = in_colour || extracts_silhouettes() ? static_cast<int>(names_.size()) : 0;
  return std::make_unique<FrameFeed>(engine, sources_, range, colours, is_given_silhouettes_ || colours == 0);
}

std::vector<Pipeline::Input> Footage::inputs_of(const Frames& frames) const {
  std::vector<Pipeline::Input> inputs;
  if (is_given_silhouettes_) inputs.emplace_back(frames.grey);
  if (frames.colour.block) inputs.emplace_back(frames.colour);
  return inputs;
}

}  // namespace marey::io
