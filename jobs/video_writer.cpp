#include "jobs/video_writer.hpp"

#include "engine/ops/yuv.hpp"
#include "io/video_output.hpp"

namespace marey::jobs {
namespace {

io::VideoOutput& create_video(Definition& job, const std::string& path, YuvShape shape, double pixel_aspect) {
  const io::FrameRange frames = job.result_frames();
  io::CodecChoice encoder = job.run.options.allowed(job.run.options.encoder);
  if (encoder == io::CodecChoice::automatic &&
      !io::repays_hardware(static_cast<double>(frames.end - frames.begin),
                           static_cast<double>(shape.size.area())))
    encoder = io::CodecChoice::software;
  const io::VideoFormat format{
      .size = shape.size, .frame_rate = job.rate, .pixel_aspect = pixel_aspect, .coding = shape.coding};
  return job.run.files.create<io::VideoOutput>(path, format, encoder,
                                               job.run.inputs.source_options().messages);
}

}  // namespace

FrameWriter open_video(Definition& job, const std::string& path, const Value<YuvImage>& picture,
                       double pixel_aspect) {
  auto& video = create_video(job, path, picture.shape, pixel_aspect);
  job.want(picture);
  return [=, &video, &writer = job.add_writer(path, 1)](const Frame& frame) {
    writer.post(frame, [=, &video](const Frame& own) {
      video.write(own.get(picture), own.images.time_s);
      return nullptr;
    });
  };
}

FrameWriter open_video(Definition& job, const std::string& path, Size size, double pixel_aspect,
                       std::function<ColourImage::ConstView(const Frame&)> picture_of) {
  const YuvShape shape{even_part(size)};
  auto& video = create_video(job, path, shape, pixel_aspect);
  return [=, &video, &run = job.run, &writer = job.add_writer(path, 1),
          picture_of = std::move(picture_of)](const Frame& frame) {
    const auto yuv = run.engine().allocate<YuvImage>(shape);
    run.engine().execute([&] { ops::convert_to_yuv(picture_of(frame), yuv.view()); });
    writer.post(frame, [=, &video](const Frame& own) {
      video.write(yuv.view(), own.images.time_s);
      return nullptr;
    });
  };
}

}  // namespace marey::jobs
