#include "engine/multiview/stored_frames.hpp"

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "marey/parallel.hpp"

namespace marey::multiview {
namespace {

/// Aimed views have 320 pixels across the subject, so a longer short side than this adds nothing.
constexpr int enough_pixels = 480;

}  // namespace

std::vector<std::uint8_t> encode_runs(std::span<const std::uint8_t> pixels) {
  const std::uint8_t *pixel = pixels.data(), *end = pixel + pixels.size();
  std::vector<std::uint8_t> runs;
  while (pixel < end) {
    const std::ptrdiff_t max_length = std::min<std::ptrdiff_t>(end - pixel, 255);
    std::ptrdiff_t length = 1;
    while (length + 8 <= max_length && std::memcmp(pixel + length - 1, pixel + length, 8) == 0) length += 8;
    while (length < max_length && pixel[length] == *pixel) ++length;
    runs.push_back(*pixel);
    runs.push_back(static_cast<std::uint8_t>(length));
    pixel += length;
  }
  runs.shrink_to_fit();
  return runs;
}

void decode_runs(std::span<const std::uint8_t> runs, std::uint8_t* pixels) {
  for (std::size_t i = 0; i < runs.size(); i += 2) {
    if (runs[i] != 0) std::fill_n(pixels, runs[i + 1], runs[i]);
    pixels += runs[i + 1];
  }
}

bool StoredFrame::shows_something() const {
  const auto views = std::ranges::count_if(blobs, [](const Blobs& view) { return !view.empty(); });
  return views >= std::min<std::ptrdiff_t>(2, std::ssize(blobs));
}

FramePacker::FramePacker(Engine engine, const std::vector<Camera>& cameras) : engine_(std::move(engine)) {
  for (const Camera& camera : cameras) {
    const int factor = std::max(std::min(camera.width, camera.height) / enough_pixels, 1);
    cameras_.push_back(resized(camera, {camera.width / factor, camera.height / factor}).value_or(camera));
  }
  shape_ = lay_out(cameras_);
}

StoredFrame FramePacker::pack(std::int64_t frame, double time_s,
                              std::span<const ImageView<const std::uint8_t>> silhouettes) const {
  StoredFrame stored{frame, time_s};
  stored.blobs.resize(cameras_.size());
  stored.packed.resize(cameras_.size());
  engine_.execute([&] {
    parallel_for(shape_.count(), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) {
        cv::Mat image = as_mat(silhouettes[view]);
        if (const Size size = shape_.size_of(view); size != silhouettes[view].size)
          cv::resize(as_mat(silhouettes[view]), image, {size.width, size.height}, 0, 0, cv::INTER_AREA);
        if (!image.isContinuous()) image = image.clone();
        stored.blobs[view] = find_blobs(as_view(image));
        stored.packed[view] = encode_runs({image.data, image.total()});
      }
    });
  });
  return stored;
}

Buffer<GreySet> FramePacker::unpack(const StoredFrame& frame) const {
  const auto images = engine_.allocate<GreySet>(shape_);
  std::fill_n(images.view().data, shape_.pixels(), 0);
  for (int view = 0; view < shape_.count(); ++view) decode_runs(frame.packed[view], images.view()[view].data);
  return images;
}

}  // namespace marey::multiview
