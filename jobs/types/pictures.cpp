#include "jobs/types/pictures.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "engine/opencv_views.hpp"
#include "engine/ops/yuv.hpp"
#include "io/image_files.hpp"
#include "io/video_output.hpp"
#include "jobs/types/frame_files.hpp"
#include "jobs/types/images.hpp"
#include "jobs/video_writer.hpp"

namespace marey::jobs {
namespace {

struct Picture {
  AnyImage image;
  LevelMeaning meaning;
  std::optional<io::DeepFormat> format;  ///< Without one, floats are rounded to 8 bits.

  [[nodiscard]] cv::Mat of(const Frame& frame) const {
    cv::Mat levels = std::visit([&](const auto& value) { return as_mat(frame.get(value)); }, image);
    if (levels.depth() == CV_8U) return levels;
    io::ValueRange range;
    if (format) {
      range = meaning == LevelMeaning::values        ? frame.images.value_range
              : meaning == LevelMeaning::differences ? io::ValueRange{0, frame.images.value_range.span()}
                                                     : format->full_range();
    }
    cv::Mat picture;
    levels.convertTo(picture, format ? format->type : CV_8U, range.span() / 255, range.black);
    return picture;
  }
};

/// Grey or RGB.
Tensor picture_tensor(const cv::Mat& picture, const Pending& result) {
  const auto kept = std::make_shared<std::pair<cv::Mat, Pending>>(picture, result);
  cv::Mat& pixels = kept->first;
  // A tensor has no signed numbers of under 32 bits.
  if (pixels.depth() == CV_8S || pixels.depth() == CV_16S) picture.convertTo(pixels, CV_32S);
  std::vector<std::ptrdiff_t> shape{pixels.rows, pixels.cols};
  if (pixels.channels() == 3) {
    const cv::Mat bgr = std::exchange(pixels, cv::Mat(pixels.size(), pixels.type()));
    cv::mixChannels(bgr, pixels, {0, 2, 1, 1, 2, 0});
    shape.push_back(3);
  }
  switch (pixels.depth()) {
    case CV_8U:
      return Tensor::of(pixels.ptr<std::uint8_t>(), shape, kept);
    case CV_16U:
      return Tensor::of(pixels.ptr<std::uint16_t>(), shape, kept);
    case CV_32S:
      return Tensor::of(pixels.ptr<std::int32_t>(), shape, kept);
    case CV_32F:
      return Tensor::of(pixels.ptr<float>(), shape, kept);
    default:
      return Tensor::of(pixels.ptr<double>(), shape, kept);
  }
}

/// The picture keeps its shape on the screen. Square pixels stay square, since a size that is given for them
/// is meant as it stands.
double pixel_aspect_at(Size size, const io::FrameSource& source) {
  const auto shape_of_picture = [](Size sides) { return static_cast<double>(sides.width) / sides.height; };
  if (source.pixel_aspect() == 1) return 1;
  return source.pixel_aspect() * shape_of_picture(source.size()) / shape_of_picture(size);
}

FrameWriter open_picture_video(Definition& job, const std::string& path, const Picture& picture) {
  const Size size = size_of(picture.image);
  const double pixel_aspect = pixel_aspect_at(size, *job.lead);
  if (std::min(size.width, size.height) < 2)
    throw io::file_error(path, "a video needs frames of at least 2x2 pixels");
  if (const auto* colour = std::get_if<Value<ColourImage>>(&picture.image))
    return open_video(job, path, job.add(ops::ToYuv<Bgr>{}, *colour), pixel_aspect);
  if (const auto* grey = std::get_if<Value<GreyImage>>(&picture.image))
    return open_video(job, path, job.add(ops::ToYuv<std::uint8_t>{}, *grey), pixel_aspect);
  job.want(id_of(picture.image));
  return open_video(job, path, size, pixel_aspect,
                    [=, pixels = std::vector<Bgr>(size.area() + block_slack)](const Frame& frame) mutable {
                      const ImageView<Bgr> colours{pixels.data(), size};
                      io::to_8_bits(picture.of(frame), {}, {}, colours);
                      return colours;
                    });
}

FrameWriter open_picture_files(Definition& job, const std::string& path, Picture picture) {
  const bool is_folder = names_folder(path), is_video = !is_folder && io::has_video_ending(path);
  if (!is_folder && !is_video && !io::has_image_ending(path)) {
    throw UsageError(
        path +
        ": name an image such as .png, a video (.mp4, .mov or .mkv), or a folder, whose name may end in /");
  }
  if (!is_folder && !is_video) require_one_result(job, path, "an image", "a folder or a video");
  if (picture.format && !is_folder && !io::can_hold(path, picture.format->type)) {
    job.run.listener.warn(fmt::format("{} cannot keep the depth of {}, and gets 8 bits; a {} keeps it", path,
                                      job.lead->name().string(), is_video ? "folder" : ".tif file"));
    picture.format.reset();
  }
  if (is_video) return open_picture_video(job, path, picture);
  job.want(id_of(picture.image));
  const bool fits_png = !picture.format || io::can_hold("frame.png", picture.format->type);
  const std::string ending = !is_folder ? io::ending_of(path) : fits_png ? ".png" : ".tif";
  const Path name = is_folder ? Path(path) / ("frame" + ending) : Path(path);
  return FrameFiles(job, path, ending).writing([=](const Frame& frame) {
    return io::encode_image(name, picture.of(frame));
  });
}

}  // namespace

OutputType picture_type(const AnyImage& image, LevelMeaning meaning, std::optional<io::DeepFormat> format) {
  const Picture picture{image, meaning, is_deep(image) ? format : std::nullopt};
  OutputType type{.needs = {id_of(image)}, .files_want_values = true};
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    return open_picture_files(job, path, picture);
  };
  type.tensors = [=](const Frame& frame) {
    return NamedTensors{{"", picture_tensor(picture.of(frame), *frame.result)}};
  };
  type.layer = [=](const Frame& frame, const Content* /*earlier*/) {
    constexpr auto separate = Raster::Layout::separate;
    const auto* grey = std::get_if<Value<GreyImage>>(&image);
    return grey != nullptr
               ? raster_of(frame, *grey, ImageKind::grey, separate)
               : raster_of(frame, std::get<Value<ColourImage>>(image), ImageKind::colour, separate);
  };
  return type;
}

}  // namespace marey::jobs
