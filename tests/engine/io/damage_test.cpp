#include <random>
#include <set>

#include "tests/engine/io/clips.hpp"

namespace marey::test {
namespace {

constexpr int damaged_clip_frames = 60;

Path make_noisy_video(const Folder& folder, const std::string& name, const std::string& codec) {
  return make_video(folder, name, "-vf noise=alls=12:allf=t -pix_fmt yuv420p -g 10 -strict -1 " + codec,
                    damaged_clip_frames);
}

enum class Damage { zeros, noise, removed };

/// A copy with damage from `from` to `to`, as shares of the file.
Path damaged_copy(const Folder& folder, const Path& video, Damage damage, double from, double to) {
  std::string bytes = contents(video);
  const auto at = [&](double share) {
    return bytes.begin() + std::lround(share * static_cast<double>(bytes.size()));
  };
  std::mt19937 random(1);
  if (damage == Damage::removed) {
    bytes.erase(at(from), at(to));
  } else {
    std::generate(at(from), at(to),
                  [&] { return static_cast<char>(damage == Damage::zeros ? 0 : random()); });
  }
  return folder.write("damaged_" + video.filename().string(), bytes);
}

/// Each frame is the sound file's of that number, and the first and the last that are missing are named.
void check_passes_over(const Clip& found, const Clip& sound, const Path& name) {
  REQUIRE(found.error == "");
  REQUIRE(found.numbers.back() == damaged_clip_frames - 1);
  CHECK(found.frames.size() >= 30);
  std::set<std::int64_t> missing(sound.numbers.begin(), sound.numbers.end());
  for (std::size_t i = 0; i < found.frames.size(); ++i) {
    const std::int64_t number = found.numbers[i];
    CAPTURE(number);
    missing.erase(number);
    CHECK(found.times_s[i] == doctest::Approx(sound.times_s[number]));
    CHECK(cv::norm(found.frames[i], sound.frames[number], cv::NORM_INF) == 0);
  }
  REQUIRE(missing.size() > 0);
  CHECK_SAYS(found.messages, name.string() + ": frame");
  CHECK_SAYS(found.messages, fmt::format(" {} ", *missing.begin()));
  CHECK_SAYS(found.messages, fmt::format(" {} (", *missing.rbegin()));
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE(
      "a damaged stretch is named and passed over, and the frames after it keep their numbers and times") {
    const Folder folder;
    const std::string open_gop = "-c:v libx264 -x264-params open-gop=1";
    for (const auto& [name, codec] : std::map<std::string, std::string>{
             {"h264.mp4", "-c:v libx264"},
             {"h264.mkv", "-c:v libx264"},
             {"h264.avi", "-c:v libx264"},
             {"h264.ts", "-c:v libx264"},
             {"open.mp4", open_gop},
             {"hevc.mp4", "-c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=none"},
             {"mjpeg.mov", "-c:v mjpeg -q:v 5"},
             {"mpeg2.ts", "-c:v mpeg2video -q:v 3 -bf 2"},
             {"mpeg4.avi", "-c:v mpeg4 -q:v 3"},
             {"mjpeg.avi", "-c:v mjpeg -q:v 5"}}) {
      const Path video = make_noisy_video(folder, name, codec);
      const Clip sound = read_clip(video);
      CHECK(sound.messages == "");
      for (const Damage damage : {Damage::zeros, Damage::noise, Damage::removed}) {
        // The others find their packets by their places in the file.
        if (damage == Damage::removed && !name.ends_with(".ts")) continue;
        const Path damaged = damaged_copy(folder, video, damage, 0.4, 0.52);
        INFO(damaged, " with damage ", static_cast<int>(damage));
        const Clip found = read_clip(damaged, {}, 1);
        check_passes_over(found, sound, damaged);
        CHECK(read_clip(damaged, {}, 8).numbers == found.numbers);
        check_seeks(damaged, {55, 29, 39, 40, 3, 22, 50});
      }
    }
  }

  TEST_CASE("damage within one frame, or in the first, costs the frames up to the next key frame") {
    const Folder folder;
    for (const char* name : {"a.mp4", "a.mkv"}) {
      const Path video = make_noisy_video(folder, name, "-c:v libx264");
      const Clip sound = read_clip(video);
      for (const double from : {0.05, 0.31, 0.62}) {
        const Path damaged = damaged_copy(folder, video, Damage::zeros, from, from + 0.002);
        INFO(damaged, " from ", from);
        const Clip found = read_clip(damaged, {}, 4);
        check_passes_over(found, sound, damaged);
        CHECK(found.frames.size() >= 50);
      }
    }
  }

  TEST_CASE("a first packet that has lost its header is damage, and no late start") {
    const Folder folder;
    for (const char* name : {"a.mp4", "a.mkv", "a.avi"}) {
      // H.264 in an AVI has its parameters in that packet, so FFmpeg cannot open such a file.
      const Path video =
          make_noisy_video(folder, name, ending_of(name) == ".avi" ? "-c:v mpeg4 -q:v 3" : "-c:v libx264");
      const std::size_t block_header = video.extension() == ".mkv" ? 4 : 0;
      const Outcome places =
          shell(folder, std::string("ffprobe -v error -show_entries packet=pos -of csv=p=0 ") + name);
      std::string bytes = contents(video);
      std::fill_n(&bytes.at(std::stoul(places.output) + block_header), 2000, '\0');
      const Path damaged = folder.write(std::string("damaged_") + name, bytes);
      CAPTURE(damaged);
      check_passes_over(read_clip(damaged), read_clip(video), damaged);
    }
  }

  TEST_CASE("an AVI without its index is read whole, or up to a hole") {
    const Folder folder;
    const Path video =
        make_video(folder, "a.avi", "-f lavfi -i sine -c:v mjpeg -c:a pcm_s16le", damaged_clip_frames);
    const std::string bytes = contents(video);
    const Path unindexed = folder.write("b.avi", bytes.substr(0, bytes.rfind("idx1")));
    const Clip sound = read_clip(unindexed);
    CHECK((sound.frames.size() == damaged_clip_frames && sound.error.empty()));
    const Clip found = read_clip(damaged_copy(folder, unindexed, Damage::zeros, 0.4, 0.5));
    REQUIRE((found.frames.size() > 15 && found.frames.size() < 30));
    CHECK_SAYS(found.error, fmt::format("damaged at frame {}", found.frames.size()));
    CHECK(cv::norm(found.frames.back(), sound.frames[found.numbers.back()], cv::NORM_INF) == 0);
  }

  TEST_CASE("uneven times are no damage, and keep their numbers through it") {
    const Folder folder;
    const std::string uneven =
        "-vf 'noise=alls=12:allf=t,setpts=N+4*floor(N/7)' -fps_mode passthrough -pix_fmt yuv420p -g 10";
    CHECK(read_clip(make_video(folder, "a.mkv", uneven, damaged_clip_frames)).numbers.back() ==
          damaged_clip_frames - 1);
    const Path video = make_video(folder, "a.mp4", uneven, damaged_clip_frames);
    const Path damaged = damaged_copy(folder, video, Damage::zeros, 0.4, 0.52);
    check_passes_over(read_clip(damaged), read_clip(video), damaged);
  }

  TEST_CASE("recordings that were joined, or begun between key frames, are not damaged") {
    const Folder folder;
    const std::string bytes = contents(make_noisy_video(folder, "a.ts", "-c:v libx264"));
    const Clip joined = read_clip(folder.write("joined.ts", bytes + bytes));
    CHECK(joined.frames.size() == 2 * damaged_clip_frames);
    CHECK(joined.messages + joined.error == "");
    const Clip late = read_clip(folder.write("late.ts", bytes.substr(bytes.size() / 4 / 188 * 188)));
    CHECK(late.frames.size() == 40);
    CHECK(late.numbers.front() == 0);
    CHECK(late.error == "");
    CHECK_SAYS(late.messages, "so frame 0 is its first key frame");
  }

  TEST_CASE("damage in the last group of frames is named, and a raw stream stops at damage") {
    const Folder folder;
    const Clip tail = read_clip(damaged_copy(
        folder, make_noisy_video(folder, "a.mp4", "-bf 0 -movflags faststart"), Damage::zeros, 0.93, 0.96));
    CHECK(tail.error == "");
    CHECK_SAYS(tail.messages, fmt::format("the frames from {} (", tail.frames.size()));
    const Clip raw =
        read_clip(damaged_copy(folder, make_noisy_video(folder, "a.h264", "-bf 0"), Damage::zeros, 0.4, 0.5));
    CHECK(raw.frames.size() < 30);
    CHECK_SAYS(raw.error, fmt::format("damaged at frame {}", raw.frames.size()));
  }
}

}  // namespace marey::test
