#include <fmt/format.h>

#include "cl_kernels/math/homography.h"
#include "engine/motion/steady_path.hpp"
#include "io/frame_stream.hpp"
#include "jobs/builtin/motion_outputs.hpp"
#include "marey/filters.hpp"

namespace marey::jobs {
namespace {

/// The first pass. A frame that is lost to damage has an unknown motion.
std::vector<CameraMotion> measure_camera(Definition& job, const std::string& mask_path) {
  Run& run = job.run;
  const Size size = job.lead->size();
  Graph graph;
  const auto frame = graph.input<GreyImage>("frame", size);
  const CameraMotionOptions options{.seed = job.seed()};
  const auto camera = add_camera_motion(graph, frame, options, add_mask(graph, run, mask_path, size)).camera;
  Pipeline& pipeline = run.compile_beside("camera", graph, {camera});

  io::FrameFeed feed(run.engine(), *job.sources, job.range);
  io::FrameStream stream(
      &feed, pipeline.depth(), [&](io::Frames& frames) { return pipeline.submit(frames.first()); },
      [&] { run.stop_if_asked(); });
  run.listener.note("measuring the camera's path");
  std::vector<CameraMotion> motions;
  while (const auto finished = stream.next()) {
    motions.resize(finished->first.index - job.range.begin, {math::shift_by(0, 0), 1, 0, camera_unknown});
    motions.push_back(finished->second.get(camera));
  }
  if (motions.empty()) throw ends_before(*job.lead, job.range.begin);
  return motions;
}

class StabiliseJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "stabilise",
            .summary = "Steady a shaky video",
            .example = "marey stabilise shaky.mp4 --out steady.mp4",
            .usual_out = "steady.mp4",
            .handed_images = {},
            .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    return {file("input", input_, operand, "INPUT", "a video, a folder of images or a quoted glob"),
            out(out_, "F.mp4", "the steadied video, or a folder for its frames"), mask_parameter(mask_),
            number("smooth", period_s_, 0.05, 60, "s", "a sway of this period is halved; faster ones go"),
            number("max-crop", max_crop_, 0, 0.5, "",
                   "the share of the width and of the height that may be lost")};
  }

 private:
  void plan(Definition& job, const std::vector<CameraMotion>& motions, motion::SteadyPath& path) const {
    Run& run = job.run;
    path = motion::plan_steady_path(motions, job.lead->size(), {period_s_ * job.frame_rate(), max_crop_});
    const auto unknown = std::ranges::count(motions, int{camera_unknown}, &CameraMotion::status) - 1;
    run.add_figure("crop", path.crop);
    run.add_figure("shake_before_px", path.shake_before_px);
    run.add_figure("shake_after_px", path.shake_after_px);
    run.add_figure("unknown_frames", static_cast<double>(unknown));
    run.listener.note(fmt::format(
        "the shake falls from {:.2f} to {:.2f} px, and {:.1f}% of the width and height is cropped",
        path.shake_before_px, path.shake_after_px, 100 * path.crop));
    if (10 * unknown > std::ssize(motions)) {
      run.listener.warn(fmt::format(
          "in {} of {} frames the camera's motion is unknown, and stays as it is; they may be too "
          "plain or too blurred",
          unknown, motions.size()));
    }
  }

  void define_builtin(Definition& job) override {
    if (job.run.options.live) throw UsageError("stabilise reads its input twice, so it cannot be --live");
    job.read(job.cache.keep("", [&] { return job.run.inputs.open({input_}); }));
    if (job.lead->expected_frames() == 1)
      throw io::file_error(input_, "it is one image, and stabilise takes a clip");
    auto& motions = job.cache.keep(fmt::format("{} {} {}", mask_, job.seed(), job.run.options.frames),
                                   [] { return std::vector<CameraMotion>(); });
    const auto path = std::make_shared<motion::SteadyPath>();
    job.hooks.before_frames = [this, path, &job, &motions] {
      if (motions.empty()) motions = measure_camera(job, mask_);
      plan(job, motions, *path);
    };

    const auto view_of = [path, first = job.range.begin](const io::Frames& frames) {
      const std::vector<Homography>& views = path->frame_from_steady;
      return views.at(std::min<std::size_t>(frames.index - first, views.size() - 1));
    };
    const auto frame = job.colour();
    const auto view =
        job.bind_input<Record<Homography>>("view", {}, [view_of, &run = job.run](const io::Frames& frames) {
          auto record = run.engine().allocate<Record<Homography>>({});
          record.view() = view_of(frames);
          return record;
        });
    job.output("image", job.add(Warp<Bgr>{.is_inverse = true}, frame, view),
               {.files = {out_}, .help = "the steadied frame", .label = "result"});
    job.add_output(
        "view", {.tensors = [=](const Frame& finished) {
          return NamedTensors{{"homography", copy_as_tensor(view_of(finished.images).h, 9, {3, 3})}};
        }});
  }

  std::string input_, out_, mask_;
  double period_s_ = 2, max_crop_ = motion::SteadyOptions().max_crop;
};

}  // namespace

std::unique_ptr<Job> make_stabilise_job() { return std::make_unique<StabiliseJob>(); }

}  // namespace marey::jobs
