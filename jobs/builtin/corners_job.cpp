#include "jobs/builtin/motion_outputs.hpp"

namespace marey::jobs {
namespace {

class CornersJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "corners",
            .summary = "Find the corners of an image",
            .example = "marey corners photo.jpg --max-corners 500 --out corners.csv",
            .usual_out = "corners.csv",
            .handed_images = {1, 3}};
  }

  Parameters parameters() override {
    using namespace option;
    const Parameters own{
        file("image", input_, operand, "IMAGE", "an image, or a video for one of its frames"),
        out(out_, "F.csv", "x,y,score, strongest first"), mask_parameter(mask_)};
    return joined({own, parameters_of(detector_)});
  }

 private:
  /// A second image that the caller hands over is the mask.
  void define_builtin(Definition& job) override {
    const io::Sources& sources = job.open_stills({input_});
    require_one_size(sources);
    const auto frame = job.grey();
    const auto mask = sources.size() == 2 ? job.grey(1) : add_mask(job, job.run, mask_, frame.shape);
    const auto corners = add_corners(job, frame, detector_, mask);
    add_response_layer(job, frame, detector_);
    job.output("corners", corners, {.files = {out_}, .help = "found in this frame"});
  }

  std::string input_;
  std::string out_;
  std::string mask_;
  DetectorOptions detector_;
};

}  // namespace

std::unique_ptr<Job> make_corners_job() { return std::make_unique<CornersJob>(); }

}  // namespace marey::jobs
