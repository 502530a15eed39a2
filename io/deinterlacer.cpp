#include "io/deinterlacer.hpp"

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <dlfcn.h>
#include <fmt/format.h>

namespace marey::io {
namespace {

constexpr auto avfilter_name = "libavfilter.so." AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR);

/// Loaded only when it is needed, since it brings in thirty more libraries, which would slow every start.
void* avfilter_library() {
  static void* const library = dlopen(avfilter_name, RTLD_LAZY);
  return library;
}

#define AVFILTER(function) reinterpret_cast<decltype(&function)>(dlsym(avfilter_library(), #function))

#ifdef AV_FRAME_FLAG_INTERLACED
bool has_fields(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0; }
#else
bool has_fields(const AVFrame& frame) { return frame.interlaced_frame != 0; }
#endif

}  // namespace

bool is_interlaced(const AVFrame& frame, const AVCodecParameters& stream) {
  constexpr int min_side = 4;
  if (std::min(frame.width, frame.height) < min_side) return false;
  // With some editing and capture codecs, only the container says that the video is interlaced.
  const AVCodecDescriptor* codec = avcodec_descriptor_get(stream.codec_id);
  const bool is_intra_only = codec != nullptr && (codec->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
  return has_fields(frame) || (is_intra_only && stream.field_order > AV_FIELD_PROGRESSIVE);
}

class Deinterlacer::Filter {
 public:
  Filter(const Path& path, const AVFrame& first, AVFieldOrder order)
      : path_(path), layout_{first.width, first.height, first.format} {
    if (avfilter_library() == nullptr)
      throw file_error(path, std::string("reading interlaced video takes FFmpeg's ") + avfilter_name);
    const char* parity = has_fields(first)                              ? "auto"
                         : order == AV_FIELD_TT || order == AV_FIELD_TB ? "tff"
                                                                        : "bff";
    const std::string chain = fmt::format(
        "buffer@in=video_size={}x{}:pix_fmt={}:time_base=1,bwdif=mode=send_frame:parity={},buffersink@out",
        first.width, first.height, first.format, parity);
    graph_.reset(AVFILTER(avfilter_graph_alloc)());
    graph_->nb_threads = 1;
    AVFilterInOut *open_inputs = nullptr, *open_outputs = nullptr;
    check(AVFILTER(avfilter_graph_parse2)(graph_.get(), chain.c_str(), &open_inputs, &open_outputs));
    check(AVFILTER(avfilter_graph_config)(graph_.get(), nullptr));
    in_ = AVFILTER(avfilter_graph_get_filter)(graph_.get(), "buffer@in");
    out_ = AVFILTER(avfilter_graph_get_filter)(graph_.get(), "buffersink@out");
  }

  [[nodiscard]] bool takes(const AVFrame& frame) const {
    return layout_ == std::array{frame.width, frame.height, frame.format};
  }

  /// With null, ends the input.
  void send(AVFrame* frame) {
    check(AVFILTER(av_buffersrc_add_frame_flags)(in_, frame, AV_BUFFERSRC_FLAG_KEEP_REF));
  }

  /// Null if none is ready.
  ffmpeg::Owned<AVFrame> receive() {
    ffmpeg::Owned<AVFrame> frame(av_frame_alloc());
    const int status = AVFILTER(av_buffersink_get_frame)(out_, frame.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
    check(status);
    return frame;
  }

 private:
  struct FreeGraph {
    void operator()(AVFilterGraph* graph) const { AVFILTER(avfilter_graph_free)(&graph); }
  };

  void check(int status) const {
    if (status < 0) throw file_error(path_, "FFmpeg cannot deinterlace it: " + ffmpeg::message(status));
  }

  const Path& path_;
  std::array<int, 3> layout_;
  std::unique_ptr<AVFilterGraph, FreeGraph> graph_;
  AVFilterContext* in_ = nullptr;
  AVFilterContext* out_ = nullptr;
};

Deinterlacer::Deinterlacer(Path path) : path_(std::move(path)) {}
Deinterlacer::~Deinterlacer() = default;

void Deinterlacer::push(DecodedFrame frame, const AVCodecParameters& stream) {
  AVFrame& data = *frame.data;
  const bool needs_filter = is_interlaced(data, stream);
  if (filter_ && (!needs_filter || !filter_->takes(data))) finish();
  frames_.push_back(std::move(frame));
  if (!needs_filter) {
    ++ready_;
    return;
  }
  if (!filter_) filter_ = std::make_unique<Filter>(path_, data, stream.field_order);
  filter_->send(&data);
  collect();
}

void Deinterlacer::finish() {
  if (!filter_) return;
  filter_->send(nullptr);
  collect();
  filter_.reset();
  ready_ = frames_.size();
}

void Deinterlacer::collect() {
  while (ffmpeg::Owned<AVFrame> whole = filter_->receive()) {
    ffmpeg::Owned<AVFrame>& frame = frames_.at(ready_++).data;
    whole->pts = frame->pts;  // The filter counts time in fields.
    frame = std::move(whole);
  }
}

std::optional<DecodedFrame> Deinterlacer::pop() {
  if (ready_ == 0) return std::nullopt;
  DecodedFrame frame = std::move(frames_.front());
  frames_.pop_front();
  --ready_;
  return frame;
}

void Deinterlacer::clear() {
  filter_.reset();
  frames_.clear();
  ready_ = 0;
}

}  // namespace marey::io
