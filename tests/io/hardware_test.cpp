#include <random>

#include "io/decoder_choice.hpp"
#include "io/ffmpeg.hpp"
#include "tests/io/clips.hpp"

namespace marey::test {
namespace {

/// Stands for a video engine: it repacks software's frames as one gives them.
struct PretendedHardware final : io::VideoHardware {
  [[nodiscard]] std::string name() const override { return "the stand-in"; }
  [[nodiscard]] AVBufferRef* device() const override { return nullptr; }
  [[nodiscard]] std::optional<int> format_of(const AVFrame& decoded) const override {
    return decoded.format == AV_PIX_FMT_YUV420P10 ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
  }
  bool download(const AVFrame& decoded, AVFrame& to) override {
    if (++downloads > max_downloads) return false;
    const int type = to.format == AV_PIX_FMT_P010 ? CV_16U : CV_8U, gain = type == CV_16U ? 64 : 1;
    const auto plane = [&](const AVFrame& frame, int index, int channels) {
      const int divisor = index == 0 ? 1 : 2;
      return cv::Mat(frame.height / divisor, frame.width / divisor, CV_MAKETYPE(type, channels),
                     frame.data[index], frame.linesize[index]);
    };
    cv::Mat chroma;
    cv::merge(std::vector{plane(decoded, 1, 1), plane(decoded, 2, 1)}, chroma);
    plane(decoded, 0, 1).convertTo(plane(to, 0, 1), -1, gain, error);
    chroma.convertTo(plane(to, 1, 2), -1, gain);
    return true;
  }

  std::atomic<int> downloads = 0;
  int max_downloads = INT_MAX;
  int error = 0;
};

struct Decoded {
  std::vector<std::string> frames;  ///< Each one's number, time and pixels.
  std::string notes, warnings, error;
};

io::SourceOptions decoding_by(io::VideoHardware* hardware, Decoded& decoded) {
  return {.decoder = hardware != nullptr ? io::CodecChoice::hardware : io::CodecChoice::software,
          .open_hardware = [=] { return std::async([=] { return hardware; }).share(); },
          .messages = {[&](const std::string& text) { decoded.notes += text; },
                       [&](const std::string& text) { decoded.warnings += text + "\n"; }}};
}

/// Reads to the end from each start in turn.
Decoded decode(const Path& path, io::VideoHardware* hardware, std::initializer_list<int> starts = {0}) {
  Decoded decoded;
  decoded.error = error_of([&] {
    io::Sources sources;
    sources.push_back(io::open_source(path, decoding_by(hardware, decoded)));
    for (const int start : starts) {
      io::FrameFeed feed(host_engine(), sources, {start}, 1);
      while (const auto frames = feed.next()) {
        const auto hash = [](const cv::Mat& pixels) {
          return std::hash<std::string_view>()({pixels.ptr<char>(), pixels.total() * pixels.elemSize()});
        };
        decoded.frames.push_back(fmt::format("{} {} {} {}", frames->index, frames->time_s,
                                             hash(as_mat(frames->first().view())),
                                             hash(as_mat(frames->first_in_colour().view()))));
      }
    }
  });
  return decoded;
}

constexpr int hardware_clip_frames = 60;
constexpr auto x265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none";

Path clip_for_hardware(const Folder& folder, const std::string& name, const std::string& codec) {
  return make_video(folder, name, "-vf noise=alls=12:allf=t -pix_fmt yuv420p -g 10 " + codec,
                    hardware_clip_frames, "320x200");
}

const std::map<std::string, std::string> suited_clips{
    {"h264.mp4", "-c:v libx264 -colorspace bt709"},
    {"full.mkv", "-c:v libx264 -pix_fmt yuvj420p -bf 0"},
    {"h264.avi", "-c:v libx264"},
    {"h264.ts", "-c:v libx264"},
    {"raw.264", "-c:v libx264"},
    {"open.mp4", "-c:v libx264 -x264-params open-gop=1"},
    {"hevc.mp4", x265},
    {"ten.mp4", x265 + std::string(" -pix_fmt yuv420p10le")},
    {"vp9.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8"}};

void check_suited_clips(io::VideoHardware& hardware) {
  const Folder folder;
  for (const auto& [name, codec] : suited_clips) {
    CAPTURE(name);
    const Path clip = clip_for_hardware(folder, name, codec);
    const Decoded expected = decode(clip, nullptr, {0, 23, 5}), found = decode(clip, &hardware, {0, 23, 5});
    CHECK(expected.frames.size() == 3 * hardware_clip_frames - 28);
    CHECK(found.frames == expected.frames);
    CHECK_SAYS(found.notes, "decoding in hardware, with " + hardware.name());
    CHECK(found.warnings == expected.warnings);
  }
}

/// The damage covers several packets.
void check_damaged_clips(io::VideoHardware& hardware) {
  const Folder folder;
  for (const std::string name : {"h264.mp4", "full.mkv", "h264.ts", "open.mp4", "hevc.mp4", "raw.264"}) {
    const std::string sound = contents(clip_for_hardware(folder, name, suited_clips.at(name)));
    std::string zeroed = sound, scrambled = sound;
    std::mt19937 random(1);
    for (std::size_t i = sound.size() * 2 / 5; i < sound.size() * 13 / 25; ++i) {
      zeroed[i] = 0;
      scrambled[i] = static_cast<char>(random());
    }
    for (const std::string& bytes :
         {zeroed, name == "raw.264" ? sound.substr(0, sound.size() - 40) : scrambled}) {
      INFO(name, bytes == zeroed ? " with zeros" : " with other damage");
      const Path damaged = folder.write("damaged_" + name, bytes);
      const Decoded expected = decode(damaged, nullptr), found = decode(damaged, &hardware);
      CHECK(expected.frames.size() < hardware_clip_frames);
      CHECK(found.frames == expected.frames);
      CHECK(found.error == expected.error);
      CHECK_SAYS(found.warnings, expected.warnings);
    }
  }
}

/// Takes frames at these paces, with a key frame every 50. Returns how many came from software.
int frames_from_software(double hardware_us, double software_us) {
  io::DecoderChoice choice;
  bool is_on_hardware = false;
  double now_us = 0;
  int count = 0;
  for (int frame = 0; frame < 1000; ++frame) {
    using enum io::DecoderChoice::Advice;
    if (frame % 50 == 0 || choice.advice() == hardware_at_once)
      is_on_hardware = choice.advice() != software && choice.advice() != try_software;
    now_us +=
        (is_on_hardware ? hardware_us : software_us) + (frame == 30 ? 5e5 : 0);  // One stall means nothing.
    choice.count_frame(is_on_hardware, 1, now_us);
    count += is_on_hardware ? 0 : 1;
  }
  return count;
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("a hardware decoder gives software's frames and times, also after seeks") {
    PretendedHardware hardware;
    check_suited_clips(hardware);
    CHECK(hardware.downloads > 100 * std::ssize(suited_clips));
  }

  TEST_CASE("software takes over from a hardware decoder that fails at any frame, or that is wrong") {
    const Folder folder;
    for (const std::string name : {"h264.mp4", "open.mp4", "raw.264", "hevc.mp4"}) {
      const Path clip = clip_for_hardware(folder, name, suited_clips.at(name));
      const Decoded expected = decode(clip, nullptr);
      for (const int downloads : {0, 1, 9, 10, 11, 12, 13, 37, 50, INT_MAX}) {
        INFO(name, " after ", downloads);
        PretendedHardware hardware;
        hardware.max_downloads = downloads;
        hardware.error = downloads == INT_MAX ? 1 : 0;
        const Decoded found = decode(clip, &hardware);
        CHECK(found.frames == expected.frames);
        CHECK_SAYS(found.warnings, downloads == INT_MAX
                                       ? "gives other pixels"
                                       : "is decoded in software, since the hardware failed");
      }
    }
  }

  TEST_CASE("streams that hardware cannot join, or need not decode exactly, go through software") {
    const Folder folder;
    for (const auto& [name, codec] :
         std::map<std::string, std::string>{{"refresh.mp4", "-c:v libx264 -x264-params intra-refresh=1"},
                                            {"open.264", "-c:v libx264 -x264-params open-gop=1:b-adapt=0"},
                                            {"fields.mp4", "-c:v libx264 -flags +ildct+ilme"},
                                            {"444.mp4", "-c:v libx264 -pix_fmt yuv444p"},
                                            {"mpeg2.ts", "-c:v mpeg2video"}}) {
      CAPTURE(name);
      const Path clip = clip_for_hardware(folder, name, codec);
      PretendedHardware hardware;
      const Decoded found = decode(clip, &hardware);
      CHECK(found.frames == decode(clip, nullptr).frames);
      CHECK_SAYS(found.warnings, "is decoded in software, since");
      CHECK(hardware.downloads < 20);
    }
  }

  TEST_CASE("with a hardware decoder, damage is found as in software") {
    PretendedHardware hardware;
    check_damaged_clips(hardware);
    CHECK(hardware.downloads > 100);
  }

  TEST_CASE("auto keeps the hardware unless software is clearly faster, and cuts a hopeless trial short") {
    CHECK(frames_from_software(1000, 950) == 113);
    CHECK(frames_from_software(1000, 4000) == 49);
    CHECK(frames_from_software(2000, 1000) == 850);
  }

  TEST_CASE("auto starts the hardware only for a file of which enough will be read") {
    const Folder folder;
    REQUIRE(shell(folder,
                  "ffmpeg -v error -f lavfi -i color=s=1920x1080 -frames 320 -c:v libx264 -preset ultrafast "
                  "-movflags faststart long.mp4")
                .status == 0);
    const auto starts_hardware = [&](const std::string& command) {
      const Outcome outcome = shell(folder, command + " --placement host");
      REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
      return outcome.output.find("too short") == std::string::npos &&
             outcome.output.find("is a pipe") == std::string::npos;
    };
    const std::string small = " --apply resize:16x16 --overwrite --out o";
    CHECK(starts_hardware("marey filter long.mp4" + small));
    CHECK_FALSE(starts_hardware("marey filter long.mp4 --frames 300:" + small));
    CHECK_FALSE(starts_hardware("cat long.mp4 | marey filter -" + small));
    CHECK_FALSE(starts_hardware("marey corners long.mp4 --out c.csv"));
  }

  TEST_CASE("the decoder that a job takes is named, and asking for hardware never stops it") {
    const Folder folder;
    clip_for_hardware(folder, "clip.mp4", "-c:v libx264");
    const std::string job = "marey filter clip.mp4 --apply grey --placement host --report r.json --out ";
    CHECK_SAYS(shell(folder, job + "auto").output, "decoding in software, since the clip is too short");
    CHECK_SAYS(contents(folder / "r.json"), R"("clip.mp4": "software")");
    const bool has_hardware = io::open_video_hardware().get() != nullptr;
    CHECK_SAYS(shell(folder, job + "hardware --decoder hardware").output,
               has_hardware ? "decoding in hardware"
                            : "clip.mp4 is decoded in software, since no hardware decoder was found");
    CHECK(shell(folder, "diff -r auto hardware").status == 0);
    CHECK(shell(folder, job + "grey.mp4 --encoder hardware").status == 0);
    CHECK(read_clip(folder / "grey.mp4").frames.size() == hardware_clip_frames);
  }
}

TEST_SUITE("video-hardware" * doctest::skip(std::getenv("MAREY_TEST_VIDEO_HARDWARE") == nullptr)) {
  TEST_CASE("the machine's video engine gives software's frames, and damage is found") {
    io::VideoHardware* const hardware = io::open_video_hardware().get();
    REQUIRE(hardware != nullptr);
    check_suited_clips(*hardware);
    check_damaged_clips(*hardware);
  }
}

}  // namespace marey::test
