#include "jobs/layers.hpp"

#include <unordered_map>

#include "engine/motion/drawing.hpp"
#include "engine/ops/corner_response.hpp"

namespace marey {
namespace {

Paths extended(const Paths* earlier, Tracks::ConstView tracks) {
  std::unordered_map<int, const Paths::Trail*> by_id;
  if (earlier != nullptr) {
    for (const Paths::Trail& trail : earlier->items) by_id.emplace(trail.id, &trail);
  }
  Paths paths;
  for (const Track& track : tracks) {
    if (track.status != track_ok) continue;
    Paths::Trail trail{
        track.id, track.age > 0 ? 2 : 1, {{{track.x, track.y}, {track.x - track.dx, track.y - track.dy}}}};
    if (const auto before = by_id.find(track.id); before != by_id.end()) {
      trail.length = std::min<int>(before->second->length + 1, trail.spots.size());
      std::copy_n(before->second->spots.begin(), trail.length - 1, trail.spots.begin() + 1);
    }
    paths.items.push_back(trail);
  }
  return paths;
}

Boxes boxes_of(MovingObjects::ConstView objects) {
  Boxes boxes;
  for (const auto& [id, box, dx, dy, frames_missing] : objects) {
    if (frames_missing == 0) boxes.items.push_back({id, box.x, box.y, box.width, box.height});
  }
  return boxes;
}

LayerRecipe bit_mask_layer(LayerInfo info, const Value<BitMask>& mask) {
  return {std::move(info), {mask}, [=](const Pending& result, const Content* /*earlier*/) {
            const auto bits = result.get(mask);
            const auto bytes = std::make_shared<std::vector<std::uint8_t>>();
            for (int y = 0; y < bits.size.height; ++y) {
              for (int x = 0; x < bits.size.width; ++x) bytes->push_back(bits(x, y) ? 255 : 0);
            }
            return Raster{Raster::Kind::mask, Raster::Spread::views, {{bytes->data(), bits.size}}, bytes};
          }};
}

}  // namespace

LayerRecipe pyramid_layer(const Value<Pyramid>& pyramid) {
  return {{"pyramid", "the frame in grey, halved at each level"},
          {pyramid},
          [=](const Pending& result, const Content* /*earlier*/) {
            Raster levels = raster_of(Raster::Kind::grey, result.get(pyramid), pyramid.shape.levels + 1,
                                      owner_of(result));
            levels.spread = Raster::Spread::levels;
            return levels;
          }};
}

LayerRecipe response_layer(Graph& graph, const Value<GreyImage>& frame, const DetectorOptions& options) {
  return image_layer({"response", "each pixel's corner score"}, Raster::Kind::response,
                     graph.add(ops::CornerResponse{options.corners.score}, frame));
}

LayerRecipe corners_layer(const Value<Corners>& corners, bool is_shown) {
  return {{"corners", "found in this frame", is_shown},
          {corners},
          [=](const Pending& result, const Content* /*earlier*/) {
            Points points;
            for (const auto& [x, y, score] : result.get(corners)) points.items.push_back({{x, y}, score});
            return points;
          }};
}

LayerRecipe trails_layer(const Value<Tracks>& tracks, bool is_shown) {
  return {{"trails", "each track with its last steps", is_shown},
          {tracks},
          [=](const Pending& result, const Content* earlier) {
            return extended(std::get_if<Paths>(earlier), result.get(tracks));
          },
          true};
}

LayerRecipe inliers_layer(const Value<Tracks>& tracks, const Value<Record<CameraMotion>>& camera,
                          float inlier_px) {
  return {
      {"inliers and outliers", "green tracks follow the camera, and orange ones do not", true},
      {tracks, camera},
      [=](const Pending& result, const Content* /*earlier*/) {
        Matches matches;
        for (const Track& track : result.get(tracks)) {
          if (const auto follows = motion::follows_camera(track, result.get(camera), inlier_px))
            matches.items.push_back({{track.x - track.dx, track.y - track.dy}, {track.x, track.y}, *follows});
        }
        return matches;
      }};
}

void add_object_layers(Recipe& recipe, const ObjectValues& values) {
  const auto objects = values.objects;
  recipe.layers.insert(
      recipe.layers.end(),
      {image_layer({"evidence", "how much each cell differs from what was expected"}, Raster::Kind::heat,
                   values.cells),
       bit_mask_layer({"raw mask", "the evidence above the threshold, before its clean-up"}, values.raw_mask),
       image_layer({"mask", "the objects' pixels", true}, Raster::Kind::mask, values.mask),
       {{"boxes", "the objects, with their ids", true},
        {objects},
        [=](const Pending& result, const Content* /*earlier*/) { return boxes_of(result.get(objects)); }}});
  recipe.curves.push_back({{"objects"}, objects, [=](const Pending& result) {
                             return static_cast<float>(boxes_of(result.get(objects)).items.size());
                           }});
}

}  // namespace marey
