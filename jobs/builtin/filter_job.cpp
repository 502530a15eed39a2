#include <fmt/format.h>

#include "jobs/builtin/builtin_job.hpp"
#include "jobs/builtin/filter_chain.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

class FilterJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "filter",
            .summary = "Run an image or a video through a chain of filters",
            .example = "marey filter clip.mp4 --apply grey gaussian:1.5 sobel threshold:60 --out edges.mp4",
            .batch_example = "clips/*.mp4 --apply grey sobel --write edges.mp4",
            .has_overlay = false};
  }

  Parameters parameters() override {
    using namespace option;
    return {input(input_).with(Parameter::takes_image),
            text("apply", steps_, required_file, "STEP...", "in order: " + describe_steps()),
            out(out_, "OUTPUT", "an image, a video, or a folder for 000000.png and so on"),
            output("histogram", histogram_, "F.csv", "count the result's grey levels in each frame"),
            file("rig", lens_.rig, optional_file, "RIG...", "the calibration, for undistort")
                .with(Parameter::rig),
            text("cameras", lens_.cameras, optional_file, "NAME", "which of the rig's cameras this is")};
  }

 private:
  /// A deep source keeps its depth, except for a screen.
  static AnyImage add_input(Definition& job) {
    const io::FrameSource& source = *job.lead;
    if (!source.deep_format() || job.is_viewed())
      return source.has_colour() ? AnyImage(job.colour()) : job.grey();
    if (source.has_colour())
      return job.bind_input<Image<FloatBgr>>("frame", source.size(),
                                             std::mem_fn(&io::Frames::floats_in_colour));
    return job.bind_input<Image<float>>("frame", source.size(), std::mem_fn(&io::Frames::floats));
  }

  void define_builtin(Definition& job) override {
    if (!lens_.rig.empty()) open_rig(job.run, lens_);
    job.open_inputs({input_});
    job.usual_out = job.lead->expected_frames() == 1 ? "filtered.png" : "filtered.mp4";
    Chain chain{add_input(job)};
    if (!lens_.rig.empty()) chain.camera = camera_of(job.run, lens_, *job.lead);

    std::vector<AnyImage> images{chain.image};
    for (const std::string& step : steps_) {
      add_step(job, chain, step);
      if (id_of(chain.image).index != id_of(images.back()).index) images.push_back(chain.image);
    }
    if (images.size() == 1) add_step(job, chain, "resize:1");  // An input is no result.

    for (std::size_t i = 1; i + 1 < images.size(); ++i)
      job.add_output(fmt::format("step {}", i), picture_type(images[i]),
                     inner_layer("after the steps up to this one"));
    job.add_output("image", picture_type(chain.image, chain.meaning, job.lead->deep_format()),
                   {.files = {out_}, .help = "after all steps", .label = "result"});
    job.add_output("histogram", histogram_type(add_histogram(job, chain.image)), {.files = {histogram_}});
  }

  std::string input_;
  std::vector<std::string> steps_;
  std::string out_;
  std::string histogram_;
  FootageFiles lens_;
};

}  // namespace

std::unique_ptr<Job> make_filter_job() { return std::make_unique<FilterJob>(); }

}  // namespace marey::jobs
