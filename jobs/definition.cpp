#include "jobs/definition.hpp"

#include <fmt/format.h>

#include "engine/ops/yuv.hpp"

namespace marey::jobs {

Definition::Definition(Job& job, Run& job_run, DefinitionCache& job_cache, const io::Sources* handed_sources)
    : run(job_run),
      cache(job_cache),
      about(job.about()),
      handed(handed_sources),
      range(run.options.range()),
      usual_out(about.usual_out) {
  if (!about.has_overlay && !run.options.overlay.empty()) {
    throw UsageError(fmt::format(
        "{0} draws no overlay; for a picture, try marey view {0} ... --screenshot F.png", about.name));
  }
  run.job_name = about.name;
  cache.rewind();
  job.define(*this);
  if (outputs.empty()) throw UsageError(about.name + " names no output");
  if (!is_builtin && bindings.empty())
    throw UsageError(about.name + " takes no frames: open an input, and use its grey or its colour");
}

const io::Sources& Definition::open_inputs(const std::vector<std::string>& inputs) {
  open(inputs);
  if (handed == nullptr && inputs.size() == 1 && lead->expected_frames()) {
    const io::FrameRange frames =
        run.options.is_excerpt ? io::FrameRange{0, *lead->expected_frames()} : result_frames();
    run.expect_work(static_cast<double>(frames.end - frames.begin) *
                    static_cast<double>(lead->size().area()));
  }
  return *sources;
}

const io::Sources& Definition::open_stills(const std::vector<std::string>& inputs) {
  run.inputs.reads_one_frame = true;
  open_inputs(inputs);
  limit_to_one_result();
  return *sources;
}

const io::Sources& Definition::read(const io::Sources& opened) {
  sources = &opened;
  lead = opened.front().get();
  rate = lead->frame_rate();
  range.is_live = run.options.live && !is_viewed();  // A camera is live unasked.
  return opened;
}

Value<YuvImage> Definition::yuv() {
  if (yuv_) return *yuv_;
  reads_yuv = takes_yuv();
  if (reads_yuv) {
    yuv_ =
        bind_input<YuvImage>("YUV frame", {lead->size(), *lead->yuv_coding()}, std::mem_fn(&io::Frames::yuv));
  } else {
    yuv_ = lead->has_colour() ? add(ops::ToYuv<Bgr>{}, colour()) : add(ops::ToYuv<std::uint8_t>{}, grey());
  }
  return *yuv_;
}

Writer& Definition::add_writer(const Path& path, int threads) {
  if (threads == 0) {
    // Each thread holds a frame's results.
    constexpr std::int64_t max_pixels = 40'000'000;
    const std::int64_t fitting = max_pixels / (lead != nullptr ? lead->size().area() : 1);
    threads = std::min(run.options.cores(), static_cast<int>(std::clamp<std::int64_t>(fitting, 2, 12)));
  }
  const int first_lane = std::exchange(writer_threads_, writer_threads_ + threads) + 1;
  return writers.emplace_back(run, path, threads, first_lane, range.begin);
}

io::FrameRange Definition::result_frames() const {
  const std::int64_t end =
      std::min(range.end, lead != nullptr ? lead->expected_frames().value_or(range.end) : range.end);
  return {range.begin, pairs_frames && end != io::FrameRange().end ? end - 1 : end};
}

const Output& Definition::add_output(std::string name, OutputType type, OutputOptions options) {
  if (name == "frame" || name == "time_s" || name == "value_range")
    throw UsageError(fmt::format("{} cannot name an output '{}', which every result has", about.name, name));
  if (std::ranges::count(outputs, name, &Output::name) > 0)
    throw UsageError(fmt::format("{} has two outputs named '{}'", about.name, name));
  std::erase(options.files, "");
  if (!options.files.empty() && !type.open_file)
    throw UsageError(fmt::format("{}: the output '{}' has no form as a file", options.files.front(), name));
  if (!type.layer) options.layer = OutputOptions::Layer::none;
  return outputs.emplace_back(Output{std::move(name), std::move(type), std::move(options)});
}

io::FrameFolderPlan Definition::folder_plan(std::vector<std::string> endings, const std::string& kind) const {
  const io::FrameRange asked = run.options.range();
  return {kind.empty() ? about.name : kind, std::move(endings), asked.begin, asked.end,
          run.options.overwrite};
}

void Definition::reject(const Error& error) const {
  if (!is_viewed()) throw Error(error);
  run.listener.note(error.what());
}

Error ends_before(const io::FrameSource& source, std::int64_t frame) {
  return io::file_error(source.name(), fmt::format("it ends before frame {}", frame));
}

}  // namespace marey::jobs
