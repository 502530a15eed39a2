#include "jobs/types/volumes.hpp"

#include <fmt/format.h>

#include "engine/depth/depth.hpp"
#include "engine/multiview/box.hpp"
#include "engine/multiview/mesh_drawing.hpp"
#include "io/multiview/hull_files.hpp"
#include "jobs/rasters.hpp"
#include "jobs/types/tables.hpp"
#include "marey/parallel.hpp"

namespace marey::jobs {
namespace {

FrameWriter open_hull_files(Definition& job, const std::string& path, const Hull& hull, bool saves_grid) {
  constexpr auto places_header = "frame,time_s,x,y,z,spacing\n";
  if (io::ending_of(path) == ".ply")
    throw UsageError(path + ": name a folder, which gets a .ply for each frame");
  auto& folder = job.run.files.create_folder(path, job.folder_plan({".ply", ".npy"}));
  const Path places_path = Path(path) / "grids.csv";
  io::TextOutput* places = saves_grid ? &job.run.files.create(places_path, places_header) : nullptr;
  if (!saves_grid) job.run.files.clear_table(places_path, places_header);
  return [=, &folder](const Frame& frame) {
    const auto& [place, metres, mesh] = frame.attached<HullFrame>();
    folder.write(frame.images.index, ".ply", io::mesh_as_ply(hull.mesh_of(frame), metres));
    if (places == nullptr) return;
    folder.write(frame.images.index, ".npy", io::grid_as_npy(frame.get(hull.grid), hull.counts));
    places->write(fmt::format("{}{:.7g},{:.7g},{:.7g},{:.7g}\n", row_start(frame), metres * place.first[0],
                              metres * place.first[1], metres * place.first[2], metres * place.spacing));
  };
}

NamedTensors hull_tensors(const Frame& frame, const Hull& hull) {
  const HullFrame& carved = frame.attached<HullFrame>();
  const float metres = carved.metres_per_unit;
  const auto in_metres = [&](const auto& point) {
    return std::array{metres * point[0], metres * point[1], metres * point[2]};
  };
  const auto grid = frame.get(hull.grid);
  Tensor voxels = copy_as_tensor(grid.data(), grid.size(), {hull.counts[2], hull.counts[1], hull.counts[0]});
  std::ranges::reverse(voxels.shape);
  std::ranges::reverse(voxels.strides);
  return {{"vertices", rows_tensor(hull.mesh_of(frame).vertices, in_metres)},
          {"triangles", rows_tensor(hull.mesh_of(frame).triangles)},
          {"grid", voxels},
          {"origin", rows_tensor(in_metres(carved.place.first))},
          {"spacing", number_tensor(metres * carved.place.spacing)}};
}

Surface hull_surface(const Frame& frame, const Hull& hull, bool with_outlines) {
  const std::vector<Camera>& cameras = hull.footage->setup().cameras;
  Surface surface{hull.mesh_of(frame)};
  surface.outlines.resize(with_outlines ? cameras.size() : 0);
  parallel_for(static_cast<int>(surface.outlines.size()), 1, [&](int begin, int end) {
    for (int view = begin; view < end; ++view) {
      for (const auto& contour : multiview::outline_of(surface.mesh, cameras[view], 1)) {
        Surface::Polygon& polygon = surface.outlines[view].emplace_back();
        for (const cv::Point point : contour)
          polygon.push_back({static_cast<float>(point.x), static_cast<float>(point.y)});
      }
    }
  });
  for (Vec3& vertex : surface.mesh.vertices) vertex = frame.attached<HullFrame>().metres_per_unit * vertex;
  return surface;
}

}  // namespace

OutputType depth_surface_type(const Value<Image<float>>& depth, const Camera& camera, float scale) {
  OutputType type{.needs = {depth}, .needs_colour = true};
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    return [=, &file = job.run.files.create(path)](const Frame& frame) {
      file.write(depth::depth_as_ply(camera, frame.get(depth), frame.images.colour.view()[0]));
    };
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Surface surface{depth::depth_as_mesh(camera, frame.get(depth))};
    surface.outlines.resize(1);
    for (Vec3& vertex : surface.mesh.vertices) vertex = scale * vertex;
    return surface;
  };
  return type;
}

Hull::Hull(Graph& graph, const io::Footage& views, bool with_greys, GridCounts grid_counts, FusionRule rule)
    : footage(&views),
      silhouettes(views.add_inputs(graph, with_greys).silhouettes),
      grid(multiview::add_occupancy(graph, silhouettes, views.setup().cameras, {grid_counts, rule})),
      counts(grid_counts) {}

const Mesh& Hull::mesh_of(const Frame& frame) const {
  const HullFrame& carved = frame.attached<HullFrame>();
  if (!carved.mesh) carved.mesh = multiview::surface_of(frame.get(grid), counts, carved.place);
  return *carved.mesh;
}

Pending Hull::submit(const Engine& engine, Pipeline& pipeline, const io::Frames& frames) const {
  const auto place = engine.allocate<Record<GridPlace>>();
  place.view() = std::any_cast<const HullFrame&>(frames.attachment).place;
  return footage->submit(pipeline, frames, place);
}

OutputType silhouettes_type(const Hull& hull) {
  const bool are_extracted = hull.footage->extracts_silhouettes();
  const int views = static_cast<int>(hull.footage->names().size());
  return {.needs = are_extracted ? std::vector<ValueId>{hull.silhouettes} : std::vector<ValueId>(),
          .layer = [=](const Frame& frame, const Content* /*earlier*/) {
            return are_extracted
                       ? raster_of(ImageKind::mask, frame.get(hull.silhouettes), views, frame.owner())
                       : raster_of(ImageKind::mask, frame.images.grey.view(), views, frame.images.grey.block);
          }};
}

OutputType hull_type(const Hull& hull, bool saves_grid, bool shows_outlines) {
  OutputType type{.needs = {hull.grid}};
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    return open_hull_files(job, path, hull, saves_grid);
  };
  type.tensors = [=](const Frame& frame) { return hull_tensors(frame, hull); };
  type.draw = [=](const Frame& frame, Canvas& canvas) {
    for (std::size_t view = 0; view < canvas.views.size(); ++view)
      multiview::draw_outline(canvas.views[view].image, canvas.views[view].scale,
                              hull.footage->setup().cameras[view], hull.mesh_of(frame));
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    return hull_surface(frame, hull, shows_outlines);
  };
  return type;
}

}  // namespace marey::jobs
