#include "jobs/types/images.hpp"

#include "engine/opencv_views.hpp"
#include "engine/ops/yuv.hpp"
#include "io/float_images.hpp"
#include "io/image_files.hpp"
#include "jobs/types/frame_files.hpp"

namespace marey::jobs {
namespace {

template <class Pixel>
OutputType plain_image_type(const Value<Image<Pixel>>& image, ImageKind kind, Raster::Layout layout) {
  const bool is_of_floats =
      kind == ImageKind::response || kind == ImageKind::depth || kind == ImageKind::disparity;
  if (kind == ImageKind::colour || kind == ImageKind::flow || is_of_floats != std::is_same_v<Pixel, float>)
    throw UsageError("an output's kind of image does not fit the type of its pixels");
  return {.needs = {image},
          .tensors =
              [=](const Frame& frame) {
                return NamedTensors{{"", image_tensor<Pixel>(*frame.result, image)}};
              },
          .layer = [=](const Frame& frame,
                       const Content* /*earlier*/) { return raster_of(frame, image, kind, layout); }};
}

}  // namespace

OutputType image_type(const Value<GreyImage>& image, ImageKind kind, Raster::Layout layout) {
  OutputType type = plain_image_type(image, kind, layout);
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) -> FrameWriter {
    const std::string ending =
        io::has_image_ending(path) && !names_folder(path) ? io::ending_of(path) : ".png";
    return FrameFiles(job, path, ending, kind == ImageKind::mask ? "masks" : "")
        .writing(
            [=](const Frame& frame) { return io::encode_image("frame" + ending, as_mat(frame.get(image))); });
  };
  if (kind == ImageKind::mask) {
    type.add_drawing = [=](Definition& job, const Value<YuvImage>& picture) {
      return image.shape == job.lead->size() ? job.add(ops::TintMask{}, picture, image) : picture;
    };
  }
  return type;
}

OutputType image_type(const Value<Image<float>>& image, ImageKind kind, Raster::Layout layout) {
  OutputType type = plain_image_type(image, kind, layout);
  type.open_file = [=](Definition& job, const std::string& /*name*/, const std::string& path) {
    return FrameFiles(job, path, ".pfm").writing([=](const Frame& frame) {
      return io::image_as_pfm(frame.get(image));
    });
  };
  return type;
}

OutputType pyramid_type(const Value<Pyramid>& pyramid) {
  return {.needs = {pyramid}, .layer = [=](const Frame& frame, const Content* /*earlier*/) {
            Raster levels =
                raster_of(ImageKind::grey, frame.get(pyramid), pyramid.shape.levels + 1, frame.owner());
            levels.layout = Raster::Layout::levels;
            return levels;
          }};
}

OutputType bit_mask_type(const Value<BitMask>& mask) {
  return {.needs = {mask}, .layer = [=](const Frame& frame, const Content* /*earlier*/) {
            const auto bits = frame.get(mask);
            const auto bytes = std::make_shared<std::vector<std::uint8_t>>();
            for (int y = 0; y < bits.size.height; ++y) {
              for (int x = 0; x < bits.size.width; ++x) bytes->push_back(bits(x, y) ? 255 : 0);
            }
            return Raster{ImageKind::mask, Raster::Layout::views, {{bytes->data(), bits.size}}, bytes};
          }};
}

}  // namespace marey::jobs
