#include "engine/multiview/view_check.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/hull_space.hpp"
#include "jobs/types/volumes.hpp"

namespace marey::jobs {
namespace {

/// Finding the subject and carving both read the footage, so they take turns, on some frames at a time.
class HullReader final : public io::FrameReader {
 public:
  HullReader(const Definition& job, HullSpace& space, io::FrameRange range)
      : engine_(job.run.engine()),
        space_(space),
        left_{range.begin, range.end},
        at_once_(job.is_viewed() ? 1 : 0) {}

  std::optional<io::Frames> next() override {
    if (auto frames = feed_ ? feed_->next() : std::nullopt) return frames;
    if (left_.begin >= left_.end) return std::nullopt;
    feed_.reset();
    // After a seek, the viewer wants its first frame soon.
    const std::int64_t end = space_.look_ahead(
        {left_.begin, at_once_ > 0 ? std::min(left_.begin + at_once_, left_.end) : left_.end});
    at_once_ = std::min(2 * at_once_, 4);
    feed_ = space_.footage().feed(engine_, {std::exchange(left_.begin, end), end});
    return feed_->next();
  }

  [[nodiscard]] const io::FrameSource* ended_early() const override {
    return feed_ ? feed_->ended_early() : nullptr;
  }

 private:
  Engine engine_;
  HullSpace& space_;
  io::FrameRange left_;
  int at_once_;  ///< 0: as many as a look ahead takes.
  std::unique_ptr<io::FrameFeed> feed_;
};

class HullJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {
        .name = "hull",
        .summary = "Carve the subject's volume from calibrated views, as a mesh for each frame",
        .example = "marey hull --rig calibration.toml --views cam?.mp4 --backgrounds empty?.mp4 --out meshes",
        .usual_out = "meshes",
        .batch_example = "trials/* --rig calibration.toml --views '{}/cam*.mp4' --backgrounds empty?.mp4",
        .handed_images = {}};
  }

  Parameters parameters() override {
    using namespace option;
    HullSettings& s = settings_;
    const Parameter rig = file("rig", s.files.rig, required_file, "RIG...", "the cameras' calibration");
    const Parameters own{
        out(s.out, "DIR", "for 000000.ply and so on"),
        text("box", s.box, optional_file, "N...",
             "the least x, y, z and the greatest, in metres; by default a cube follows the subject")
            .with(Parameter::numbers),
        number("resolution", s.resolution, 8, max_grid_side, "", "voxels along the longest side"),
        choice("fusion", s.fusion, {"bayesian", "plain"}, "the occupancy grid, or the visual hull"),
        number("bad-views", s.bad_views, 0, max_views, "",
               "that the occupancy grid outvotes, while three others agree"),
        choice("outside", s.outside, {"unknown", "empty"}, "what space outside a view counts as"),
        unit_parameter(s.unit),
        height_parameter(s.height_m),
        plain("save-grid", s.save_grid, "write 000000.npy and so on, and their places in grids.csv")
            .with(Parameter::output)};
    return joined({{rig.with(Parameter::rig)}, s.files.parameters(), own});
  }

 private:
  /// It works in the rig's own unit, and writes metres.
  void define_builtin(Definition& job) override {
    Run& run = job.run;
    HullSpace& space = job.cache.keep("", [&] { return HullSpace(run, settings_); });
    show_footage(job, settings_.files, space.footage());
    const Hull hull(job, space.footage(), false, space.counts(), settings_.rule());
    job.add_output("silhouettes", silhouettes_type(hull), inner_layer(silhouettes_help));
    job.add_output("hull", hull_type(hull, settings_.save_grid, true),
                   {.files = {settings_.out}, .help = hull_help});

    job.hooks.before_frames = [this, &job, &space] {
      try {
        space.survey();
      } catch (const multiview::ViewsDisagree& disagreement) {
        throw settings_.files.misfit(disagreement.what());
      }
      job.range.begin = std::max(job.range.begin, space.footage().first_frame());
      job.room = room_of(space.footage(), *metres_per(settings_.unit), space.ground());
    };
    job.hooks.open_reader = [&job, &space](io::FrameRange range) {
      return std::make_unique<HullReader>(job, space, range);
    };
    job.hooks.prepare = [this, &space](io::Frames& frames) {
      frames.attachment = HullFrame{space.place_at(frames.index), *metres_per(settings_.unit)};
      return std::nullopt;
    };
    job.hooks.submit = [&run, hull](Pipeline& pipeline, const io::Frames& frames) {
      return hull.submit(run.engine(), pipeline, frames);
    };
    if (job.is_viewed()) return;
    job.hooks.check = [this, hull](const Frame& frame) {
      has_surface_ = has_surface_ || !hull.mesh_of(frame).vertices.empty();
      return true;
    };
    job.hooks.after_last = [this, &run] {
      if (!has_surface_) run.listener.warn("all hulls are empty; check that --box is in metres, and --unit");
    };
  }

  HullSettings settings_;
  bool has_surface_ = false;
};

}  // namespace

std::unique_ptr<Job> make_hull_job() { return std::make_unique<HullJob>(); }

}  // namespace marey::jobs
