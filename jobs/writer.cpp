#include "jobs/writer.hpp"

#include <fmt/format.h>

namespace marey::jobs {

Writer::Writer(const Run& run, const Path& path, int threads, int first_lane, std::int64_t first_frame)
    : run_(run),
      name_((path.has_filename() ? path : path.parent_path()).filename()),
      first_lane_(first_lane),
      first_frame_(first_frame),
      workers_(threads, threads + 3) {}

void Writer::post(const Frame& frame, std::function<Store(const Frame&)> encode) {
  const io::Frames& all = frame.images;
  const auto kept = std::make_shared<const Frame>(Frame{{.index = all.index,
                                                         .time_s = all.time_s,
                                                         .value_range = all.value_range,
                                                         .attachment = all.attachment},
                                                        frame.result});
  workers_.post([this, kept, encode = std::move(encode)](int thread) {
    const std::string lane = fmt::format("{} {}", job_writer_lane, first_lane_ + thread);
    const std::int64_t number = kept->images.index - first_frame_;
    Store store;
    run_.trace_writing("encode " + name_, lane, number, [&] { store = encode(*kept); });
    return [=, this, store = std::move(store)] {
      if (store) run_.trace_writing("store " + name_, lane, number, store);
    };
  });
  if (run_.options.no_overlap) finish();
}

}  // namespace marey::jobs
