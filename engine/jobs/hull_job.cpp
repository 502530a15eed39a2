#include <fmt/format.h>

#include "engine/jobs/footage_files.hpp"
#include "engine/jobs/unit_setting.hpp"
#include "engine/studio/box.hpp"
#include "engine/studio/mesh_drawing.hpp"
#include "engine/studio/mosaic.hpp"
#include "engine/studio/sighting.hpp"
#include "engine/studio/survey.hpp"

namespace marey {
namespace {

constexpr int stretch_frames = 120;

std::optional<Box> parse_box(const std::vector<std::string>& words) {
  if (words.empty()) return std::nullopt;
  Box box{};
  for (std::size_t i = 0; i < 6 && words.size() == 6; ++i)
    number("box", (i < 3 ? box.least : box.most)[i % 3], -1e6, 1e6, "", "").assign({words[i]});
  if (!std::ranges::equal(box.least, box.most, std::less()))
    throw UsageError("--box takes six numbers: the least x, y and z, and then the greatest");
  return box;
}

struct HullSettings {
  enum class Fusion { bayesian, plain };
  enum class Outside { unknown, empty };

  FootageFiles files;
  std::string out;
  std::vector<std::string> box;
  int resolution = 128;
  Fusion fusion = Fusion::bayesian;
  int bad_views = 1;
  Outside outside = Outside::unknown;
  Unit unit = Unit::automatic;
  bool save_grid = false;

  [[nodiscard]] FusionRule rule() const {
    return {fusion == Fusion::bayesian ? 1 : 0, bad_views, outside == Outside::empty ? 1 : 0};
  }
};

/// Works in the rig's own unit, and writes metres.
class Carving {
 public:
  Carving(JobRun& run, HullSettings& settings)
      : run_(run),
        settings_(settings),
        box_(parse_box(settings.box)),
        footage_(open_footage(run, settings.files)),
        counts_(box_.value_or(Box{{}, {1, 1, 1}}).counts(settings.resolution)),
        folder_(run.create<FrameFolderOutput>(settings.out)),
        scout_(run.engine(), footage_, [&run] { run.stop_if_asked(); }) {
    if (footage_.names().size() < 2) throw UsageError("one camera is in use, but a hull takes at least two");
    if (settings.save_grid)
      places_file_ =
          &run.create<TextOutput>(Path(settings.out) / "grids.csv", "frame,time_s,x,y,z,spacing\n");
    if (run.options().overlay.empty()) return;
    mosaic_.emplace(run.engine(), footage_, open_pictures(run, settings.files, footage_));
    overlay_ = run.create_overlay(mosaic_->size(), footage_.source(0).frame_rate());
  }

  void run() {
    survey();
    Graph graph;
    const auto silhouettes = footage_.add_inputs(graph).silhouettes;
    const auto& cameras = footage_.studio().cameras;
    grid_ = graph.add(FuseOccupancy{counts_, settings_.rule()}, silhouettes,
                      graph.constant<Array<Camera>>("cameras", static_cast<int>(cameras.size()), cameras),
                      graph.input<Record<GridPlace>>("grid place", {}));
    Pipeline& pipeline = run_.compile(graph, {grid_});

    run_.begin_no_earlier(footage_.first_frame());
    const FrameSource* ended_early = nullptr;
    for (FrameRange left = run_.range(); left.begin < left.end;) {
      const FrameRange part{left.begin, box_ ? left.end : place_grids(left)};
      ended_early = carve(pipeline, part);
      left.begin = part.end;
    }
    run_.finish_stream(footage_.source(0), ended_early);
    if (!has_surface_) run_.note("all hulls are empty; check that --box is in metres, and --unit");
  }

 private:
  [[nodiscard]] std::optional<Sighting> sight(const Moment& moment) const {
    std::optional<Sighting> sighting;
    if (const auto where = locate(moment.blobs, scout_.cameras())) {
      const auto images = scout_.silhouettes(moment);
      run_.engine().execute(
          [&] { sighting = sight_subject(images.view(), scout_.cameras(), *where, settings_.rule()); });
    }
    return sighting;
  }

  /// Settles the lags, the unit and the first grid.
  void survey() {
    const Stretch stretch =
        survey_footage(scout_, footage_, run_.range(), stretch_frames, settings_.files.lags.empty());
    if (const std::string lags = describe_lags(footage_); !lags.empty() && settings_.files.lags.empty())
      run_.note(lags);
    if (!box_ || settings_.unit == Unit::automatic) {
      const Sighting first = first_sighting(stretch);
      place_ = box_around(first).place(counts_);
      if (settings_.unit == Unit::automatic) {
        settings_.unit = unit_of(infer_metres_per_unit(first.length(), 1.7F));
        run_.note(fmt::format("the rig is in {}, if a subject {:.3g} m long is right; --unit overrides this",
                              name_of(settings_.unit), first.length() * *metres_per(settings_.unit)));
      }
    }
    if (box_) place_ = box_->place(counts_, 1 / *metres_per(settings_.unit));
  }

  /// From the middle of a stretch on, since its first frames may show only a hand.
  Sighting first_sighting(Stretch stretch) {
    for (;; stretch = scout_.read({stretch.end, run_.range().end}, stretch_frames)) {
      const std::size_t count = stretch.moments.size();
      for (std::size_t i = 0; i < count; ++i) {
        if (auto sighting = sight(stretch.moments[(count / 2 + i) % count])) return *sighting;
      }
      if (stretch.broke_off) std::rethrow_exception(stretch.broke_off);
      if (!stretch.is_last) continue;
      throw file_error(footage_.source(0).name(),
                       fmt::format("no frame from {} on shows one subject in two views; check the "
                                   "silhouettes and their order, or give --box and --unit",
                                   run_.range().begin));
    }
  }

  /// Puts a grid around the subject in each of the next frames, and says where those end.
  std::int64_t place_grids(FrameRange range) {
    const Stretch stretch = scout_.read(range, stretch_frames);
    places_.clear();
    for (const Moment& moment : stretch.moments) {
      if (const auto sighting = sight(moment)) places_[moment.frame] = box_around(*sighting).place(counts_);
    }
    return stretch.is_last ? range.end : stretch.end;
  }

  const FrameSource* carve(Pipeline& pipeline, FrameRange range) {
    std::deque<GridPlace> in_flight;
    const auto submit = [&](const Frames& frames) {
      if (places_.contains(frames.index)) place_ = places_[frames.index];
      const auto place = run_.engine().allocate<Record<GridPlace>>({});
      place.view() = in_flight.emplace_back(place_);
      return Footage::submit(pipeline, frames, place);
    };
    FrameFeed feed = footage_.feed(run_.engine(), range);
    FrameStream stream(feed, pipeline.depth(), submit, [this] { run_.stop_if_asked(); });
    for (; const auto finished = stream.next(); in_flight.pop_front())
      write(finished->first, finished->second.get(grid_), in_flight.front());
    return feed.ended_early();
  }

  void write(const Frames& frames, std::span<const std::uint8_t> grid, const GridPlace& place) {
    const float metres = *metres_per(settings_.unit);
    const Mesh mesh = surface_of(grid, counts_, place);
    has_surface_ = has_surface_ || !mesh.vertices.empty();
    folder_.write(frames.index, ".ply", mesh_as_ply(mesh, metres));
    if (places_file_ != nullptr) {
      folder_.write(frames.index, ".npy", grid_as_npy(grid, counts_));
      places_file_->write(fmt::format("{},{:.6f},{:.7g},{:.7g},{:.7g},{:.7g}\n", frames.index, frames.time_s,
                                      metres * place.first[0], metres * place.first[1],
                                      metres * place.first[2], metres * place.spacing));
    }
    if (overlay_ != nullptr) {
      mosaic_->show(frames.index);
      for (std::size_t view = 0; view < footage_.names().size(); ++view)
        draw_outline(mosaic_->tiles()[view], footage_.studio().cameras[view], mesh);
      overlay_->write(mosaic_->captioned(fmt::format("frame {}", frames.index)), frames.time_s);
    }
    run_.finish_frame(footage_.source(0));
  }

  JobRun& run_;
  HullSettings& settings_;
  std::optional<Box> box_;  ///< In metres.
  Footage footage_;
  GridCounts counts_;
  FrameFolderOutput& folder_;
  Scout scout_;
  TextOutput* places_file_ = nullptr;
  std::optional<Mosaic> mosaic_;
  VideoOutput* overlay_ = nullptr;

  Value<Voxels> grid_;
  std::map<std::int64_t, GridPlace> places_;
  GridPlace place_{};  ///< It stays where it is while nobody is found.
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
        file("out", s.out, required_file, "DIR", "for 000000.ply and so on"),
        file("box", s.box, optional_file, "N...",
             "the least x, y, z and the greatest, in metres; by default a cube follows the subject"),
        number("resolution", s.resolution, 8, most_grid_side, "", "voxels along the longest side"),
        choice("fusion", s.fusion, {"bayesian", "plain"}, "the occupancy grid, or the visual hull"),
        number("bad-views", s.bad_views, 0, most_views, "",
               "that the occupancy grid outvotes, while three others agree"),
        choice("outside", s.outside, {"unknown", "empty"}, "what space outside a view counts as"),
        unit_parameter(s.unit),
        bound("save-grid", s.save_grid, "write 000000.npy and so on, and their places in grids.csv")};
    for (const Parameters& rows : {s.files.parameters(), own})
      table.insert(table.end(), rows.begin(), rows.end());
    return table;
  }

  void run(JobRun& run) override {
    if (ending_of(settings_.out) == ".ply")
      throw UsageError(settings_.out + ": name a folder, which gets a .ply for each frame");
    try {
      Carving(run, settings_).run();
    } catch (const ViewsDisagree& disagreement) {
      throw settings_.files.misfit(disagreement.what());
    }
  }

 private:
  HullSettings settings_;
};

}  // namespace

std::unique_ptr<Job> make_hull_job() { return std::make_unique<HullJob>(); }

}  // namespace marey
