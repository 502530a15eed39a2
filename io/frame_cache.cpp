#include "io/frame_cache.hpp"

#include <fmt/format.h>

#include <cstring>

namespace marey::io {

class FrameCache::Source final : public SourceWrapper {
 public:
  Source(FrameCache& cache, std::unique_ptr<FrameSource> uncached)
      : SourceWrapper(std::move(uncached)), cache_(cache) {
    const ValueRange range = source().value_range().value_or(ValueRange());
    identity_ =
        fmt::format("{}@{} {}:{}", source().name().string(), source().frame_rate(), range.black, range.white);
  }

  [[nodiscard]] bool was_lost() const override { return was_lost_; }
  void seek(std::int64_t frame) override { next_ = frame; }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    std::optional<double> time_s;
    if (!recall(grey, time_s) || !recall(colour, time_s) || !time_s) {
      source().seek(next_);
      time_s = source().read(grey, colour);
      if (!time_s) return time_s;
      was_lost_ = source().was_lost();
      keep(grey, *time_s);
      keep(colour, *time_s);
    }
    ++next_;
    return time_s;
  }

  std::optional<double> read_stored(cv::Mat& pixels) override {
    source().seek(next_++);
    const auto time_s = source().read_stored(pixels);
    was_lost_ = source().was_lost();
    return time_s;
  }

 private:
  template <class Pixel>
  bool recall(ImageView<Pixel> image, std::optional<double>& time_s) {
    if (image.data == nullptr) return true;
    const auto kept = cache_.find({next_, identity_, sizeof(Pixel)});
    if (!kept) return false;
    const std::size_t row_bytes = image.size.width * sizeof(Pixel);
    for (int y = 0; y < image.size.height; ++y)
      std::memcpy(image.row(y), &kept->bytes[y * row_bytes], row_bytes);
    time_s = kept->time_s;
    was_lost_ = kept->is_lost;
    return true;
  }

  template <class Pixel>
  void keep(ImageView<Pixel> image, double time_s) {
    if (image.data == nullptr) return;
    Picture picture{time_s, was_lost_, {}};
    picture.bytes.reserve(image.size.area() * sizeof(Pixel));
    for (int y = 0; y < image.size.height; ++y) {
      const auto* row = reinterpret_cast<const std::uint8_t*>(image.row(y));
      picture.bytes.insert(picture.bytes.end(), row, row + image.size.width * sizeof(Pixel));
    }
    cache_.add({next_, identity_, sizeof(Pixel)}, std::make_shared<const Picture>(std::move(picture)));
  }

  FrameCache& cache_;
  std::string identity_;
  std::int64_t next_ = 0;
  bool was_lost_ = false;
};

std::unique_ptr<FrameSource> FrameCache::through(std::unique_ptr<FrameSource> source) {
  return std::make_unique<Source>(*this, std::move(source));
}

void FrameCache::keep_near(std::int64_t frame) {
  const std::lock_guard lock(mutex_);
  centre_ = frame;
}

std::shared_ptr<const FrameCache::Picture> FrameCache::find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto kept = pictures_.find(key);
  return kept == pictures_.end() ? nullptr : kept->second;
}

void FrameCache::add(Key key, std::shared_ptr<const Picture> picture) {
  const std::lock_guard lock(mutex_);
  if (pictures_.emplace(std::move(key), picture).second) bytes_ += picture->bytes.size();
  while (bytes_ > max_bytes_) {
    const auto first = pictures_.begin(), last = std::prev(pictures_.end());
    const auto farthest = centre_ - first->first.frame >= last->first.frame - centre_ ? first : last;
    bytes_ -= farthest->second->bytes.size();
    pictures_.erase(farthest);
  }
}

}  // namespace marey::io
