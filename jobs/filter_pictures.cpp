#include "jobs/filter_pictures.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"

namespace marey {
namespace {

/// The picture keeps its shape on the screen. Square pixels stay square, since a size that is given for them
/// is meant as it stands.
double pixel_aspect_at(Size size, const io::FrameSource& source) {
  const auto shape_of_picture = [](Size sides) { return static_cast<double>(sides.width) / sides.height; };
  if (source.pixel_aspect() == 1) return 1;
  return source.pixel_aspect() * shape_of_picture(source.size()) / shape_of_picture(size);
}

}  // namespace

cv::Mat picture_of(const Chain& chain, const io::Frames& frames, const Pending& result,
                   std::optional<io::DeepFormat> format) {
  cv::Mat levels = std::visit([&](const auto& value) { return as_mat(result.get(value)); }, chain.image);
  if (levels.depth() == CV_8U) return levels;
  io::ValueRange range;
  if (format) {
    range = chain.meaning == LevelMeaning::values        ? frames.value_range
            : chain.meaning == LevelMeaning::differences ? io::ValueRange{0, frames.value_range.span()}
                                                         : format->full_range();
  }
  cv::Mat picture;
  levels.convertTo(picture, format ? format->type : CV_8U, range.span() / 255, range.black);
  return picture;
}

PictureFiles::PictureFiles(JobRun& run, const Path& path, const Chain& chain, const io::FrameSource& source)
    : chain_(chain), format_(is_deep(chain.image) ? source.deep_format() : std::nullopt) {
  const Size size = size_of(chain.image);
  if (io::ending_of(path).empty() || std::filesystem::is_directory(path)) {
    frame_ending_ = !format_ || io::can_hold("frame.png", format_->type) ? ".png" : ".tif";
    folder_ = &run.create_frames(path, {frame_ending_});
  } else if (io::has_image_ending(path)) {
    image_ = &run.create<io::TextOutput>(path);
  } else if (io::has_video_ending(path)) {
    video_ = &run.create<io::VideoOutput>(path, size, source.frame_rate(), pixel_aspect_at(size, source));
  } else {
    throw UsageError(
        path.string() +
        ": name an image such as .png, a video (.mp4, .mov or .mkv), or a folder, whose name may end in /");
  }
  if (!format_ || folder_ != nullptr || io::can_hold(path, format_->type)) return;
  run.warn(fmt::format("{} cannot keep the depth of {}, and gets 8 bits; a {} keeps it", path.string(),
                       source.name().string(), video_ != nullptr ? "folder" : ".tif file"));
  format_.reset();
}

void PictureFiles::write(const io::Frames& frames, const Pending& result) {
  const cv::Mat picture = picture_of(chain_, frames, result, format_);
  if (folder_ != nullptr)
    folder_->write(frames.index, frame_ending_,
                   io::encode_image(folder_->path() / ("frame" + frame_ending_), picture));
  if (image_ != nullptr) image_->write(io::encode_image(image_->path(), picture));
  if (video_ == nullptr) return;

  // The encoder reads a little past the last row, which only the pipeline's own pictures allow for.
  if (picture.channels() == 3 && !is_deep(chain_.image))
    return video_->write(as_view<Bgr>(picture), frames.time_s);
  colour_.create(picture.rows + pieces(block_slack, picture.cols), picture.cols, CV_8UC3);
  const ImageView<Bgr> colour = as_view<Bgr>(colour_.rowRange(0, picture.rows));
  io::to_8_bits(picture, {}, {}, colour);
  video_->write(colour, frames.time_s);
}

}  // namespace marey
