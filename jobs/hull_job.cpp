#include <fmt/format.h>

#include "engine/multiview/mesh_drawing.hpp"
#include "engine/multiview/view_check.hpp"
#include "io/multiview/hull_files.hpp"
#include "io/multiview/mosaic.hpp"
#include "jobs/calls/tensors.hpp"
#include "jobs/hull_space.hpp"
#include "jobs/job_session.hpp"

namespace marey {
namespace {

/// Works in the rig's own unit, and writes metres.
class Carving {
 public:
  Carving(JobRun& run, HullSettings& settings)
      : run_(run),
        settings_(settings),
        space_(run, settings),
        footage_(space_.footage()),
        counts_(space_.counts()),
        folder_(settings.out.empty() ? nullptr : &run.create_frames(settings.out, {".ply", ".npy"})) {
    const Path places = Path(settings.out) / "grids.csv";
    constexpr auto places_header = "frame,time_s,x,y,z,spacing\n";
    if (folder_ != nullptr && settings.save_grid)
      places_file_ = &run.create<io::TextOutput>(places, places_header);
    if (folder_ != nullptr && !settings.save_grid) run.clear_table(places, places_header);
    if (run.options().overlay.empty()) return;
    mosaic_.emplace(run.engine(), footage_, open_pictures(run, settings.files, footage_));
    overlay_ = run.create_overlay(footage_.source(0), mosaic_->size());
  }

  void run() {
    space_.survey();
    Graph graph;
    const auto silhouettes = footage_.add_inputs(graph).silhouettes;
    grid_ =
        multiview::add_occupancy(graph, silhouettes, footage_.setup().cameras, {counts_, settings_.rule()});
    Pipeline& pipeline = run_.compile(graph, {grid_});

    run_.begin_no_earlier(footage_.first_frame());
    const io::FrameSource* ended_early = nullptr;
    for (io::FrameRange left = run_.range(); left.begin < left.end;) {
      const io::FrameRange part{left.begin, space_.look_ahead(left)};
      ended_early = carve(pipeline, part);
      left.begin = part.end;
    }
    run_.finish_stream(footage_.source(0), ended_early);
    if (!has_surface_) run_.warn("all hulls are empty; check that --box is in metres, and --unit");
  }

 private:
  const io::FrameSource* carve(Pipeline& pipeline, io::FrameRange range) {
    std::deque<GridPlace> in_flight;
    const auto submit = [&](const io::Frames& frames) {
      const auto place = run_.engine().allocate<Record<GridPlace>>({});
      place.view() = in_flight.emplace_back(space_.place_at(frames.index));
      return io::Footage::submit(pipeline, frames, place);
    };
    const auto feed = footage_.feed(run_.engine(), range);
    io::FrameStream stream(*feed, pipeline.depth(), submit, [this] { run_.stop_if_asked(); });
    for (; const auto finished = stream.next(); in_flight.pop_front()) {
      if (!finished->first.is_lost) write(finished->first, finished->second.get(grid_), in_flight.front());
    }
    return feed->ended_early();
  }

  void write(const io::Frames& frames, std::span<const std::uint8_t> grid, const GridPlace& place) {
    const float metres = *metres_per(settings_.unit);
    const Mesh mesh = multiview::surface_of(grid, counts_, place);
    has_surface_ = has_surface_ || !mesh.vertices.empty();
    if (run_.options().delivers) deliver(frames, grid, place, mesh);
    if (folder_ != nullptr) folder_->write(frames.index, ".ply", io::mesh_as_ply(mesh, metres));
    if (places_file_ != nullptr) {
      folder_->write(frames.index, ".npy", io::grid_as_npy(grid, counts_));
      places_file_->write(fmt::format("{},{:.6f},{:.7g},{:.7g},{:.7g},{:.7g}\n", frames.index, frames.time_s,
                                      metres * place.first[0], metres * place.first[1],
                                      metres * place.first[2], metres * place.spacing));
    }
    if (overlay_ != nullptr) {
      mosaic_->show(frames.index);
      for (std::size_t view = 0; view < footage_.names().size(); ++view) {
        const auto& [image, scale] = mosaic_->tiles()[view];
        multiview::draw_outline(image, scale, footage_.setup().cameras[view], mesh);
      }
      overlay_->write(mosaic_->captioned(fmt::format("frame {}", frames.index)), frames.time_s);
    }
    run_.finish_frame(footage_.source(0));
  }

  void deliver(const io::Frames& frames, std::span<const std::uint8_t> grid, const GridPlace& place,
               const Mesh& mesh) const {
    const float metres = *metres_per(settings_.unit);
    const auto in_metres = [&](const auto& point) {
      return std::array{metres * point[0], metres * point[1], metres * point[2]};
    };
    Tensor voxels = copy_as_tensor(grid.data(), grid.size(), {counts_[2], counts_[1], counts_[0]});
    std::ranges::reverse(voxels.shape), std::ranges::reverse(voxels.strides);
    run_.deliver({frames.index,
                  frames.time_s,
                  {{"vertices", rows_tensor(mesh.vertices, in_metres)},
                   {"triangles", rows_tensor(mesh.triangles)},
                   {"grid", voxels},
                   {"origin", rows_tensor(in_metres(place.first))},
                   {"spacing", number_tensor(metres * place.spacing)}}});
  }

  JobRun& run_;
  HullSettings& settings_;
  HullSpace space_;
  io::Footage& footage_;
  GridCounts counts_;
  io::FrameFolderOutput* folder_;
  io::TextOutput* places_file_ = nullptr;
  std::optional<io::Mosaic> mosaic_;
  io::VideoOutput* overlay_ = nullptr;

  Value<Voxels> grid_;
  bool has_surface_ = false;
};

class HullJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"hull", "Carve the subject's volume from calibrated views, as a mesh for each frame",
            "marey hull --rig calibration.toml --views cam?.mp4 --backgrounds empty?.mp4 --out meshes"};
  }

  Parameters parameters() override {
    using enum Parameter::Role;
    HullSettings& s = settings_;
    Parameters table{file("rig", s.files.rig, required_file, "RIG...", "the cameras' calibration")};
    const Parameters own{
        output("out", s.out, required_file, "DIR", "for 000000.ply and so on"),
        phrase("box", s.box, optional_file, "N...",
               "the least x, y, z and the greatest, in metres; by default a cube follows the subject"),
        number("resolution", s.resolution, 8, max_grid_side, "", "voxels along the longest side"),
        choice("fusion", s.fusion, {"bayesian", "plain"}, "the occupancy grid, or the visual hull"),
        number("bad-views", s.bad_views, 0, max_views, "",
               "that the occupancy grid outvotes, while three others agree"),
        choice("outside", s.outside, {"unknown", "empty"}, "what space outside a view counts as"),
        unit_parameter(s.unit),
        height_parameter(s.height_m),
        for_output(
            bound("save-grid", s.save_grid, "write 000000.npy and so on, and their places in grids.csv"))};
    for (const Parameters& rows : {s.files.parameters(), own})
      table.insert(table.end(), rows.begin(), rows.end());
    return table;
  }

  void run(JobRun& run) override {
    if (io::ending_of(settings_.out) == ".ply")
      throw UsageError(settings_.out + ": name a folder, which gets a .ply for each frame");
    try {
      Carving(run, settings_).run();
    } catch (const multiview::ViewsDisagree& disagreement) {
      throw settings_.files.misfit(disagreement.what());
    }
  }

  void deliver(JobRun& job_run) override { run(job_run); }

  std::unique_ptr<JobSession> take(JobRun& run) override { return make_hull_take(run, settings_); }

 private:
  HullSettings settings_;
};

}  // namespace

std::unique_ptr<Job> make_hull_job() { return std::make_unique<HullJob>(); }

}  // namespace marey
