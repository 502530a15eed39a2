#include <fmt/format.h>

#include "engine/opencv_views.hpp"
#include "io/scribbles.hpp"
#include "jobs/builtin/builtin_job.hpp"
#include "marey/segmentation.hpp"

namespace marey::jobs {
namespace {

Region box_within(const std::string& text, Size image) {
  const cv::Rect box = io::parse_box(text, image);
  return {box.x, box.y, box.width, box.height, box.area()};
}

cv::Mat read_colours(io::FrameSource& source, std::int64_t frame) {
  const auto [width, height] = source.size();
  const cv::Mat with_slack(height + pieces(block_slack, width), width, CV_8UC3);
  cv::Mat colours = with_slack.rowRange(0, height);
  source.seek(frame);
  if (!source.read({}, as_view<Bgr>(colours))) throw ends_before(source, frame);
  return colours;
}

class SegmentJob final : public BuiltinJob {
 public:
  [[nodiscard]] About about() const override {
    return {.name = "segment",
            .summary = "Cut an object out of an image, from a box or a few strokes",
            .example = "marey segment photo.jpg --box 120,80,300,240 --out mask.png",
            .usual_out = "mask.png",
            .batch_example = "photos/*.jpg --box 120,80,300,240"};
  }

  Parameters parameters() override {
    using namespace option;
    return {
        file("image", input_, operand, "IMAGE", "an image, or a video for one of its frames"),
        out(out_, "F.png", "255 on the object, else 0"),
        text("box", box_, optional_file, "X,Y,W,H", "closely around the object, in pixels from the top left")
            .with(Parameter::numbers | Parameter::box),
        file("scribbles", scribbles_, optional_file, "IMAGE",
             "green strokes on the object and red or blue on the background, on black or on a copy of the "
             "image")
            .with(Parameter::per_input | Parameter::scribbles),
        choice("method", options_.method, {"graph-cut", "level-set", "snake"},
               "by colour histograms and edges, by two mean colours, or by edges alone"),
        number("smoothness", options_.smoothness, 0.01, 100, "",
               "a factor on the cost of the outline's length")};
  }

 private:
  [[nodiscard]] cv::Mat read_marks(Definition& job) const {
    const auto scribbles = job.run.inputs.open({scribbles_});
    const Size size = scribbles.front()->size(), wanted = job.lead->size();
    if (size != wanted) {
      throw io::file_error(scribbles_, fmt::format("it is {}x{}, but the image is {}x{}", size.width,
                                                   size.height, wanted.width, wanted.height));
    }
    return io::marks_of_scribbles(scribbles_, read_colours(*scribbles.front(), 0),
                                  read_colours(*job.run.inputs.open({input_}).front(), job.range.begin));
  }

  void define_builtin(Definition& job) override {
    if (box_.empty() && scribbles_.empty() && !job.is_viewed())
      throw UsageError("segment needs --box X,Y,W,H around the object, or --scribbles IMAGE");
    if (!scribbles_.empty() && job.handed != nullptr)
      throw UsageError("with scribbles, segment reads its image itself: give it as the option 'image'");
    job.open_stills({input_});
    if (box_.empty() && scribbles_.empty())  // So that the command which the viewer offers runs.
      box_ = fmt::format("0,0,{},{}", job.lead->size().width, job.lead->size().height);
    options_.box = box_.empty() ? Region{} : box_within(box_, job.lead->size());
    const cv::Mat marks = scribbles_.empty() ? cv::Mat() : read_marks(job);
    const auto mask = marks.empty() ? add_segmentation(job, job.colour(), options_)
                                    : add_marked_segmentation(job, job.colour(), as_view(marks), options_);
    job.output("mask", mask, {.files = {out_}, .help = "the object's pixels", .kind = ImageKind::mask});
    job.hooks.check_needs = {mask};
    job.hooks.check = [mask, &run = job.run](const Frame& frame) {
      if (cv::countNonZero(as_mat(frame.get(mask))) == 0)
        run.listener.warn(
            "the mask is empty, since nothing stands out there; mark the object with --scribbles");
      return true;
    };
  }

  std::string input_, out_;
  std::string box_, scribbles_;
  SegmentOptions options_;
};

}  // namespace

std::unique_ptr<Job> make_segment_job() { return std::make_unique<SegmentJob>(); }

}  // namespace marey::jobs
