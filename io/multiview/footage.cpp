#include "io/multiview/footage.hpp"

namespace marey::io {

Footage::Footage(Parts parts)
    : names_(std::move(parts.names)),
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
    paired->set_lag(lags_[i % lags_.size()]);
    others[i] = std::move(paired);
  }
  return others;
}

void Footage::add_lags(const std::vector<int>& lags) {
  for (std::size_t i = 0; i < lags_.size(); ++i) lags_[i] += lags.at(i) - lags.front();
  for (std::size_t i = 0; i < sources_.size(); ++i)
    static_cast<PairedSource&>(*sources_[i]).set_lag(lags_[i % lags_.size()]);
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

}  // namespace marey::io
