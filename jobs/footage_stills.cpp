#include "jobs/footage_stills.hpp"

#include "engine/multiview/mesh_drawing.hpp"
#include "jobs/rasters.hpp"
#include "marey/parallel.hpp"

namespace marey {

FootageStills::FootageStills(JobRun& run, const FootageFiles& files, const io::Footage& footage,
                             bool with_greys)
    : run_(run), footage_(footage), with_greys_(with_greys), pictures_(open_pictures(run, files, footage)) {}

std::vector<LayerInfo> FootageStills::layers(bool shows_hull) {
  return {{silhouettes_layer, "what differs from each view's empty scene"},
          {hull_layer, "the space that the silhouettes leave for the subject", shows_hull}};
}

void FootageStills::set_room(float metres_per_unit, const body::Ground& ground) {
  if (!room_) pictures_ = footage_.in_step(std::move(pictures_));
  Room room{footage_.names(), footage_.setup().cameras, ground};
  scale_world(room.cameras, metres_per_unit_ = metres_per_unit);
  room_ = std::make_shared<const Room>(std::move(room));
}

void FootageStills::build(const SessionInfo& outline, GridCounts counts, FusionRule rule) {
  Graph graph;
  const auto silhouettes = footage_.add_inputs(graph, with_greys_).silhouettes;
  const auto grid =
      multiview::add_occupancy(graph, silhouettes, footage_.setup().cameras, {counts_ = counts, rule});
  silhouettes_ = outline.shows(silhouettes_layer) ? std::optional(silhouettes) : std::nullopt;
  grid_ = outline.shows(hull_layer) ? std::optional(grid) : std::nullopt;

  std::vector<ValueId> outputs;
  if (silhouettes_ && footage_.extracts_silhouettes()) outputs.push_back(silhouettes);
  if (grid_) outputs.push_back(grid);
  pipeline_.reset();
  engine_ = run_.engine();
  if (!outputs.empty()) pipeline_.emplace(engine_->compile(graph, outputs));
}

std::optional<Pending> FootageStills::submit(const io::Frames& frames, const GridPlace& place) {
  if (!pipeline_) return std::nullopt;
  const auto placed = engine_->allocate<Record<GridPlace>>();
  placed.view() = place;
  return io::Footage::submit(*pipeline_, frames, placed);
}

FrameResult FootageStills::still_of(std::int64_t frame, double time_s) {
  if (bare_.room == room_ && bare_.frame == frame) return bare_;
  const auto pictures = engine_->allocate<ColourSet>(io::shape_of(pictures_));
  engine_->execute([&] {
    parallel_for(pictures.shape.count(), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) {
        const ImageView<Bgr> picture = pictures.view()[view];
        pictures_[view]->seek(frame);
        // Views may end before their silhouettes do.
        if (!pictures_[view]->read({}, picture)) std::fill_n(picture.data, picture.size.area(), Bgr{});
      }
    });
  });
  return bare_ = {frame, time_s, raster_of(pictures), room_};
}

void FootageStills::add_layers(FrameResult& still, const io::Frames& frames, const GridPlace& place,
                               const std::optional<Pending>& result, bool outlines_hull) const {
  const int views = static_cast<int>(room_->cameras.size());
  if (silhouettes_) {
    still.add(silhouettes_layer,
              footage_.extracts_silhouettes()
                  ? raster_of(Raster::Kind::mask, result->get(*silhouettes_), views, owner_of(*result))
                  : raster_of(Raster::Kind::mask, frames.grey.view(), views, frames.grey.block));
  }
  if (!grid_) return;
  Surface hull{multiview::surface_of(result->get(*grid_), counts_, place)};
  for (Vec3& vertex : hull.mesh.vertices) vertex = metres_per_unit_ * vertex;
  hull.outlines.resize(outlines_hull ? views : 0);
  engine_->execute([&] {
    parallel_for(static_cast<int>(hull.outlines.size()), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) {
        for (const auto& contour : multiview::outline_of(hull.mesh, room_->cameras[view], 1)) {
          Surface::Polygon& polygon = hull.outlines[view].emplace_back();
          for (const cv::Point point : contour)
            polygon.push_back({static_cast<float>(point.x), static_cast<float>(point.y)});
        }
      }
    });
  });
  still.add(hull_layer, std::move(hull));
}

}  // namespace marey
