#include "engine/people/appearance.hpp"

namespace marey::people {

Appearance::Appearance(ColourImage::ConstView view, const keypoints::Pose2D& pose) {
  using namespace keypoints;
  for (std::size_t i = 0; i < 2 * patches_.size(); ++i) {
    // The trunk's lines are drawn crosswise, which keeps them inside it.
    const ImagePoint &from = pose[links[i].from], &to = pose[i < 2 ? opposite[links[i].to] : links[i].to];
    if (std::min(from.confidence, to.confidence) < 0.4F) continue;
    for (const float along : {0.3F, 0.4F, 0.5F, 0.6F, 0.7F}) {
      const auto [x, y] = from.at + along * (to.at - from.at);
      if (!(x >= 0 && y >= 0 && x < static_cast<float>(view.size.width) &&
            y < static_cast<float>(view.size.height)))
        continue;
      const auto [blue, green, red] = view(static_cast<int>(x), static_cast<int>(y));
      Patch& patch = patches_[i / 2];
      const Vec3 colour{static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)};
      patch.colour += 1 / ++patch.samples * (1 / 255.0F * colour - patch.colour);
    }
  }
}

void Appearance::add(const Appearance& other) {
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    Patch& own = patches_[i];
    const auto& [colour, samples] = other.patches_[i];
    if (samples == 0) continue;
    own.samples = std::min(own.samples, 1000.0F) + samples;
    own.colour += samples / own.samples * (colour - own.colour);
  }
}

std::optional<float> Appearance::distance_to(const Appearance& other) const {
  float sum = 0, count = 0;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    if (patches_[i].samples == 0 || other.patches_[i].samples == 0) continue;
    sum += length(patches_[i].colour - other.patches_[i].colour) / std::sqrt(3.0F);
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace marey::people
