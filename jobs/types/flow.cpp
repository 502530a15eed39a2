#include "jobs/types/flow.hpp"

#include "engine/opencv_views.hpp"
#include "engine/ops/flow_wheel.hpp"
#include "engine/ops/marks.hpp"
#include "io/flow_files.hpp"
#include "io/image_files.hpp"
#include "jobs/types/frame_files.hpp"
#include "jobs/types/images.hpp"

namespace marey::jobs {
namespace {

FlowFormat format_of(const std::string& path, FlowFormat asked) {
  if (names_folder(path) || io::ending_of(path).empty())
    return asked == FlowFormat::automatic ? FlowFormat::flo : asked;
  if (io::ending_of(path) == ".png") return asked == FlowFormat::kitti ? asked : FlowFormat::wheel;
  if (io::ending_of(path) == ".flo") return FlowFormat::flo;
  throw UsageError(path +
                   ": flow is written as .flo or .png, or into a folder, whose name may end in /; a video is "
                   "for --overlay");
}

Value<ColourImage> add_wheel(Definition& job, const Value<FlowImage>& flow, const FlowStyle& style) {
  const auto followed_scale = [&] {
    const auto last = job.state<Record<FlowScale>>("flow scale");
    // The first frame of a job that pairs them has no flow.
    const auto scale = job.add(ops::MeasureFlow{job.pairs_frames ? 2 : 1}, flow, last);
    job.carry(last, scale);
    return scale;
  };
  const auto scale = style.full_px > 0
                         ? job.constant<Record<FlowScale>>("flow scale", {}, FlowScale{style.full_px})
                         : followed_scale();
  constexpr std::uint8_t known = 255;
  const auto valid = style.valid
                         ? *style.valid
                         : job.constant<GreyImage>("all valid", {1, 1}, GreyImage::ConstView{&known, {1, 1}});
  return job.add(ops::PaintFlow{}, flow, scale, valid);
}

}  // namespace

OutputType flow_type(const Value<FlowImage>& flow, const FlowStyle& style) {
  const auto valid_of = [=](const Frame& frame) {
    return style.valid ? frame.get(*style.valid) : GreyImage::ConstView{};
  };
  // All files and the overlay share one.
  const auto wheel_of = [=, wheel = std::make_shared<std::optional<Value<ColourImage>>>()](Definition& job) {
    if (!*wheel) *wheel = add_wheel(job, flow, style);
    return **wheel;
  };

  OutputType type{.needs = {flow}, .files_want_values = true};
  if (style.valid) type.needs.push_back(*style.valid);
  type.open_file = [=, needs = type.needs](Definition& job, const std::string& /*name*/,
                                           const std::string& path) {
    const FlowFormat format = format_of(path, style.format);
    const FrameFiles files(job, path, format == FlowFormat::flo ? ".flo" : ".png");
    if (format == FlowFormat::wheel) {
      const Value<ColourImage> wheel = wheel_of(job);
      job.want(wheel);
      return files.writing(
          [=](const Frame& frame) { return io::encode_image("wheel.png", as_mat(frame.get(wheel))); });
    }
    for (const ValueId value : needs) job.want(value);
    return files.writing([=](const Frame& frame) {
      return format == FlowFormat::flo ? io::flow_as_flo(frame.get(flow), valid_of(frame))
                                       : io::flow_as_kitti(frame.get(flow), valid_of(frame));
    });
  };
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"", image_tensor<float>(*frame.result, flow)}};
  };
  type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
    if (flow.shape != job.lead->size()) return picture;
    const auto tinted = job.add(ops::BlendPicture{}, picture, wheel_of(job));
    return job.add(ops::DrawStrokes{}, tinted, job.add(ops::MarkArrows{}, flow));
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Raster raster = raster_of(frame, flow, ImageKind::flow);
    if (style.full_px > 0) raster.usual_max = style.full_px;
    return raster;
  };
  return type;
}

}  // namespace marey::jobs
