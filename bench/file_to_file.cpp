// `marey motion` as a user runs it: a process of its own, from its start to its end.
#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/bench.hpp"
#include "bench/opencv_speed.hpp"
#include "io/temporary_folder.hpp"
#include "io/text.hpp"

namespace marey::bench {
namespace {

constexpr int drive_frames = 54;

double children_processor_ms() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto ms = [](timeval time) {
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
  };
  return ms(usage.ru_utime) + ms(usage.ru_stime);
}

class MotionRuns {
 public:
  MotionRuns(Bench& bench, const EngineOptions& runner)
      : bench_(bench), device_(runner.devices.front()), runner_(runner_name(Engine(runner))) {}

  struct Times {
    double wall_ms, processor_ms;  ///< For each frame.
  };

  /// A raw stream is still one when its bytes are repeated. Returns the number of frames.
  [[nodiscard]] int make_clip(const std::string& name, double wanted_frames) const {
    const int copies = std::max(static_cast<int>(wanted_frames / drive_frames), 1);
    const io::MappedFile clip(drive_file(bench_), max_text_file_bytes);
    std::ofstream file(path_of(name), std::ios::binary);
    for (int copy = 0; copy < copies; ++copy) file << clip.bytes();
    return copies * drive_frames;
  }

  [[nodiscard]] Path path_of(const std::string& name) const { return folder_ / name; }

  Times time(const std::string& command, int frames) const {  // NOLINT(modernize-use-nodiscard)
    std::filesystem::remove_all(path_of("out"));
    const double begin_us = trace_clock_us(), processor_ms = children_processor_ms();
    if (std::system(fmt::format("cd {} && {} >/dev/null", io::shell_word(folder_.path()), command).c_str()) !=
        0)
      throw Error("this failed: " + command);
    return {(trace_clock_us() - begin_us) / 1e3 / frames, (children_processor_ms() - processor_ms) / frames};
  }

  [[nodiscard]] std::string marey(const std::string& arguments) const {
    const Path program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("marey");
    return fmt::format("{} {} --out out --quiet --device {}", io::shell_word(program), arguments,
                       io::shell_word(device_));
  }

  Times add_job(const std::string& name, const std::string& command, int frames,
                const std::string& target = "") const {  // NOLINT(modernize-use-nodiscard)
    const Times times = time(command + " --report report.json", frames);
    const auto report = nlohmann::json::parse(std::ifstream(path_of("report.json")));
    add(name, times.wall_ms, "ms", target,
        fmt::format("{:.3g} ms of processor time; {} frames; decoder {}", times.processor_ms, frames,
                    report["decoders"].front().get<std::string>()));
    return times;
  }

  void add(const std::string& name, double value, const char* unit, const std::string& target,
           const std::string& detail = "") const {
    bench_.add({"motion 1080p, " + name, runner_, value, unit, target, detail});
  }

 private:
  Bench& bench_;
  std::string device_, runner_;
  io::TemporaryFolder folder_;
};

void time_on_host(Bench& bench) {
  const MotionRuns runs(bench, {.devices = {"none"}});
  const int frames = runs.make_clip("long.264", 540 * bench.seconds);
  bench.add({"motion 1080p, file to file", opencv_name(), time_opencv_motion_ms(runs.path_of("long.264")),
             "ms", "", "decoded by Marey's reader"});
  runs.add_job("file to file", runs.marey("motion long.264"), frames, "3 times");
}

void time_batch(const MotionRuns& runs, double wanted_frames) {
  constexpr int clips = 12;
  int frames = 0;
  for (int clip = 0; clip < clips; ++clip)
    frames += runs.make_clip(fmt::format("item{}.264", clip), wanted_frames);
  const auto times = runs.time(runs.marey("batch motion item*.264"), frames);
  runs.add("batch of 12 clips", times.wall_ms, "ms", "<= 0.7",
           fmt::format("{:.3g} ms of processor time; {} frames", times.processor_ms, frames));
}

void time_on_device(Bench& bench) {
  const MotionRuns runs(bench, bench.engine_options());
  const int frames = runs.make_clip("clip.264", 4320 * bench.seconds),
            more = runs.make_clip("long.264", 15000 * bench.seconds),
            fewer = runs.make_clip("shorter.264", 1620 * bench.seconds);
  runs.time(runs.marey("motion shorter.264 --frames 0:8 --placement dop --overlay o.mp4"),
            1);  // It builds the kernels.

  runs.add("processor time on a long clip",
           runs.add_job("a long clip", runs.marey("motion long.264"), more).processor_ms, "ms", "<= 4");
  const std::string job = runs.marey("motion clip.264");
  const auto plain = runs.add_job("file to file", job, frames);
  runs.add_job("decoded in software", job + " --decoder software", frames);
  runs.add_job("on four cores", "taskset -c 0-3 " + job, frames, "<= 2.3");
  runs.add("masks over the plain job",
           runs.add_job("with masks", job + " --save-masks", frames).wall_ms / plain.wall_ms, "", "<= 1.2");

  const double overlay_ms =
      runs.add_job("with an overlay", runs.marey("motion shorter.264 --overlay o.mp4"), fewer).wall_ms;
  const double ffmpeg_ms =
      runs.time("ffmpeg -v error -nostdin -y -i shorter.264 -c:v libx264 -preset superfast -crf 20 o.mp4",
                fewer)
          .wall_ms;
  runs.add("overlay over FFmpeg's transcoding", overlay_ms / ffmpeg_ms, "", "<= 1.2",
           fmt::format("that takes {:.3g} ms", ffmpeg_ms));
  time_batch(runs, fewer);
}

}  // namespace

void motion_job_speed(Bench& bench) {
  if (Engine(bench.engine_options()).device()) time_on_device(bench);
  if (bench.measures_host) time_on_host(bench);
}

}  // namespace marey::bench
