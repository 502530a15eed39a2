#include "io/image_files.hpp"
#include "jobs/builtin/shared_parameters.hpp"
#include "jobs/types/flow.hpp"

namespace marey::jobs {
namespace {

class FlowJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "flow",
            .summary = "Measure every pixel's motion between two images, or through a video",
            .example =
                "marey flow a.png b.png --out flow.flo --out flow.png\n  marey flow clip.mp4 --out flow "
                "--overlay flow.mp4",
            .usual_out = "flow",
            .handed_images = {1, 3}};
  }

  Parameters parameters() override {
    using namespace option;
    return {file("input", inputs_, operand, "INPUT...",
                 "two images, or a video, a folder of images or a quoted glob"),
            out(outs_, "F", "a .flo file, a .png of the colour wheel, or a folder; may repeat"),
            choice("format", style_.format, {"auto", "flo", "kitti", "wheel"},
                   "of a folder's files and of a .png; auto is flo in a folder")
                .with(Parameter::output),
            output("mask", mask_, "F.png", "write the check as an image or a folder: 255 where it passes")
                .with(Parameter::per_input),
            plain("check", checks_, "mark flow as unknown where the flow back does not return to its start"),
            choice("method", options_.method, {"dis", "lk", "hs", "match"},
                   "inverse search, Lucas-Kanade, Horn-Schunck, or matches that reach far"),
            choice("preset", options_.preset, {"fast", "balanced", "best"},
                   "at a quarter, half or all of the resolution"),
            number("smoothness", options_.smoothness, 0.01, 100, "", "over the method's own"),
            number("warps", options_.warps, 0, max_warps, "", "refinements of a level; 0 is the preset's"),
            number("max-flow", style_.full_px, 0, max_image_side, "px",
                   "at full saturation; 0 follows the flow")};
  }

 private:
  /// Two image files are a clip of two frames. Two images in memory come together, as one frame.
  void open(Definition& job) const {
    const bool are_files = job.handed == nullptr && job.run.options.tensors.empty();
    if (inputs_.size() > 2 ||
        (inputs_.size() == 2 && are_files && !std::ranges::all_of(inputs_, io::is_one_image)))
      throw UsageError("flow takes two images, or one video, folder or glob; put a glob in quotes");
    require_one_size(job.open_inputs(inputs_));
    require_size_for_flow(*job.lead);
    if (inputs_.size() == 2 && are_files) {
      job.read(job.cache.keep("", [&] { return job.run.inputs.open_series(inputs_); }));
      job.usual_out = "flow.flo";
    }
    job.pairs_frames = job.sources->size() == 1;
    if (!job.pairs_frames) job.limit_to_one_result();
  }

  void define_builtin(Definition& job) override {
    open(job);
    const auto pyramid_of = [&](int input) {
      return job.add(BuildPyramid{flow_levels(job.lead->size())}, job.grey(input));
    };
    const auto first = pyramid_of(0);
    const auto now = job.pairs_frames ? first : pyramid_of(1);
    const auto before = job.pairs_frames ? job.previous(now) : first;
    FlowOptions options = options_;
    options.keeps_hint = job.pairs_frames;
    const FlowValues ahead = add_flow(job, before, now, options);
    const FlowValues back = add_flow(job, now, before, options);  // It runs only if the check is wanted.
    const auto passed = job.add(CheckFlow{}, ahead.flow, back.flow);

    style_.valid = checks_ ? std::optional(passed) : std::nullopt;
    job.add_output("flow", flow_type(ahead.flow, style_),
                   {.files = outs_, .help = "where each pixel lies in the next frame"});
    job.output("valid", passed,
               {.files = {mask_},
                .help = "dark where the flow back does not return to its start",
                .layer = checks_ ? OutputOptions::Layer::shown : OutputOptions::Layer::hidden,
                .in_memory = checks_,
                .label = "check",
                .kind = ImageKind::validity});

    // The first frame's flow from nothing must not guide the second's.
    job.hooks.after_first = [=, this, &check = job.outputs.back()](Pipeline& pipeline) {
      pipeline.clear(ahead.hint);
      if (checks_ || check.is_wanted) pipeline.clear(back.hint);
    };
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> outs_;
  std::string mask_;
  bool checks_ = false;
  FlowStyle style_;
  FlowOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_flow_job() { return std::make_unique<FlowJob>(); }

}  // namespace marey::jobs
