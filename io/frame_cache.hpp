// Decoded frames, kept so that going over them again needs no seek.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "io/frame_source.hpp"

namespace marey::io {

/// Thread-safe. It must outlive the sources that it returns.
class FrameCache {
 public:
  explicit FrameCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// Wraps a source so that its frames are cached. Sources with the same name and rate share their entries.
  std::unique_ptr<FrameSource> through(std::unique_ptr<FrameSource> source);

  /// When the cache is full, the frames farthest from this one are evicted first.
  void keep_near(std::int64_t frame);

 private:
  class Source;

  struct Key {
    std::int64_t frame;
    std::string source;
    int pixel_bytes;
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Picture {
    double time_s;
    bool is_lost;
    std::vector<std::uint8_t> bytes;
  };

  std::shared_ptr<const Picture> find(const Key& key);
  void add(Key key, std::shared_ptr<const Picture> picture);

  std::size_t max_bytes_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Picture>> pictures_;
  std::size_t bytes_ = 0;
  std::int64_t centre_ = 0;
};

}  // namespace marey::io
