#include "engine/studio/stretch.hpp"

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "marey/parallel.hpp"

namespace marey {
namespace {

/// Aimed views have 320 pixels across the subject, so more than this adds nothing.
constexpr int enough_pixels = 480;

constexpr std::size_t max_packed_bytes = 256 << 20;

std::vector<std::uint8_t> pack(const std::uint8_t* pixel, const std::uint8_t* end) {
  std::vector<std::uint8_t> runs;
  while (pixel < end) {
    const std::ptrdiff_t most = std::min<std::ptrdiff_t>(end - pixel, 255);
    std::ptrdiff_t length = 1;
    while (length + 8 <= most && std::memcmp(pixel + length - 1, pixel + length, 8) == 0) length += 8;
    while (length < most && pixel[length] == *pixel) ++length;
    runs.push_back(*pixel);
    runs.push_back(static_cast<std::uint8_t>(length));
    pixel += length;
  }
  runs.shrink_to_fit();
  return runs;
}

bool shows_something(const Moment& moment) {
  const auto views = std::ranges::count_if(moment.blobs, [](const Blobs& blobs) { return !blobs.empty(); });
  return views >= std::min<std::ptrdiff_t>(2, std::ssize(moment.blobs));
}

}  // namespace

LookAhead::LookAhead(const Engine& engine, const Footage& footage, std::function<void()> between_frames)
    : engine_(engine), footage_(footage), between_frames_(std::move(between_frames)) {
  for (const Camera& camera : footage.studio().cameras) {
    const int factor = std::max(std::min(camera.width, camera.height) / enough_pixels, 1);
    cameras_.push_back(resized(camera, {camera.width / factor, camera.height / factor}).value_or(camera));
  }
  shape_ = lay_out(cameras_);
  if (!footage.extracts_silhouettes()) return;
  Graph graph;
  extracted_ = footage.add_inputs(graph).silhouettes;
  pipeline_.emplace(engine.compile(graph, {extracted_}));
}

Moment LookAhead::moment_of(const io::Frames& frames) {
  const auto result = pipeline_ ? std::optional(Footage::submit(*pipeline_, frames)) : std::nullopt;
  const GreySet::ConstView silhouettes = result ? result->get(extracted_) : frames.grey.view();
  Moment moment{frames.index, frames.time_s};
  moment.blobs.resize(cameras_.size());
  moment.packed.resize(cameras_.size());
  engine_.execute([&] {
    parallel_for(shape_.count(), 1, [&](int begin, int end) {
      for (int view = begin; view < end; ++view) {
        cv::Mat image = as_mat(silhouettes[view]);
        if (const Size size = shape_.size_of(view); size != silhouettes[view].size)
          cv::resize(as_mat(silhouettes[view]), image, {size.width, size.height}, 0, 0, cv::INTER_AREA);
        moment.blobs[view] = find_blobs(as_view(image));
        moment.packed[view] = pack(image.data, image.data + image.total());
      }
    });
  });
  return moment;
}

Stretch LookAhead::read(io::FrameRange range, int max_frames) {
  Stretch stretch{.end = range.begin};
  std::size_t bytes = 0;
  const auto feed = footage_.feed(engine_, range);
  while (std::ssize(stretch.moments) < max_frames && bytes < max_packed_bytes) {
    between_frames_();
    std::optional<io::Frames> frames;
    try {
      frames = feed->next();
    } catch (const Error&) {
      stretch.broke_off = std::current_exception();
    }
    stretch.is_last = !frames;
    stretch.ended_early = feed->ended_early();
    if (!frames) break;

    Moment moment = moment_of(*frames);
    if (!frames->is_lost && shows_something(moment)) {
      for (const auto& runs : moment.packed) bytes += runs.size();
      stretch.moments.push_back(std::move(moment));
    } else if (stretch.moments.empty()) {
      stretch.skipped.push_back({moment.frame, moment.time_s});
    } else {
      break;
    }
    ++stretch.end;
  }
  return stretch;
}

Buffer<GreySet> LookAhead::silhouettes(const Moment& moment) const {
  const auto images = engine_.allocate<GreySet>(shape_);
  std::fill_n(images.view().data, shape_.pixels(), 0);
  for (int view = 0; view < shape_.count(); ++view) {
    const auto& runs = moment.packed[view];
    std::uint8_t* pixel = images.view()[view].data;
    for (std::size_t i = 0; i < runs.size(); pixel += runs[i + 1], i += 2) {
      if (runs[i] != 0) std::fill_n(pixel, runs[i + 1], runs[i]);
    }
  }
  return images;
}

}  // namespace marey
