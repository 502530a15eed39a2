#include "jobs/types/flow.hpp"

#include "engine/flow/drawing.hpp"
#include "engine/opencv_views.hpp"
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

/// The colour wheel of the frame that was painted last, for all files and the overlay.
struct PaintedFlow {
  flow::FlowPainter painter;
  std::optional<std::int64_t> frame{};
  ImageView<const Bgr> picture{};
};

}  // namespace

OutputType flow_type(const Value<FlowImage>& flow, const FlowStyle& style) {
  const auto valid_of = [=](const Frame& frame) {
    return style.valid ? frame.get(*style.valid) : GreyImage::ConstView{};
  };
  const auto paint = [=, last = std::make_shared<PaintedFlow>(PaintedFlow{flow::FlowPainter(style.full_px)})](
                         const Frame& frame) {
    if (std::exchange(last->frame, frame.images.index) != frame.images.index)
      last->picture = last->painter.paint(frame.get(flow), valid_of(frame));
    return last->picture;
  };

  OutputType type{.needs = {flow}};
  if (style.valid) type.needs.push_back(*style.valid);
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    const FlowFormat format = format_of(path, style.format);
    return [=, &run = job.run,
            files = FrameFiles(job, path, format == FlowFormat::flo ? ".flo" : ".png")](const Frame& frame) {
      if (format == FlowFormat::flo)
        return files.write(frame, io::flow_as_flo(frame.get(flow), valid_of(frame)));
      if (format == FlowFormat::kitti)
        return files.write(frame, io::flow_as_kitti(frame.get(flow), valid_of(frame)));
      run.engine().execute([&] { files.write(frame, io::encode_image("wheel.png", as_mat(paint(frame)))); });
    };
  };
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"", image_tensor<float>(*frame.result, flow)}};
  };
  type.draw = [=](const Frame& frame, Canvas& canvas) {
    const auto picture = as_view<Bgr>(canvas.views.front().image);
    if (picture.size == flow.shape) flow::draw_dense_flow(picture, paint(frame), frame.get(flow));
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    Raster raster = raster_of(frame, flow, ImageKind::flow);
    if (style.full_px > 0) raster.usual_max = style.full_px;
    return raster;
  };
  return type;
}

}  // namespace marey::jobs
