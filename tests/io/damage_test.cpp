#include <random>
#include <ranges>
#include <set>
#include <sstream>

#include "tests/io/clips.hpp"

namespace marey::test {
namespace {

constexpr int damaged_clip_frames = 60;

Path make_noisy_video(const Folder& folder, const std::string& name, const std::string& codec) {
  return make_video(folder, name, "-vf noise=alls=12:allf=t -pix_fmt yuv420p -g 10 -strict -1 " + codec,
                    damaged_clip_frames);
}

enum class Damage { zeros, noise, removed };

Path copy_with_damaged_bytes(const Folder& folder, const Path& video, Damage damage, long first, long count) {
  std::string bytes = contents(video);
  std::mt19937 random(1);
  if (damage == Damage::removed) {
    bytes.erase(first, count);
  } else {
    std::generate_n(bytes.begin() + first, count,
                    [&] { return static_cast<char>(damage == Damage::zeros ? 0 : random()); });
  }
  return folder.write("damaged_" + video.filename().string(), bytes);
}

/// A copy with damage from `from` to `to`, as shares of the file.
Path damaged_copy(const Folder& folder, const Path& video, Damage damage, double from, double to) {
  const auto size = static_cast<double>(file_size(video));
  return copy_with_damaged_bytes(folder, video, damage, std::lround(from * size),
                                 std::lround((to - from) * size));
}

/// Where in the file each packet's own bytes begin.
std::vector<long> packet_positions(const Folder& folder, const Path& video) {
  const long block_header = video.extension() == ".mkv" ? 4 : 0;
  std::istringstream listed(
      shell(folder, "ffprobe -v error -show_entries packet=pos -of csv=p=0 " + video.filename().string())
          .output);
  std::vector<long> positions;
  for (long position = 0; listed >> position;) positions.push_back(position + block_header);
  REQUIRE(positions.size() == damaged_clip_frames);
  return positions;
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

  TEST_CASE("a job on one frame says if that is damaged") {
    const Folder folder;
    const Path damaged =
        damaged_copy(folder, make_noisy_video(folder, "h264.mkv", "-c:v libx264"), Damage::zeros, 0.4, 0.52);
    const auto numbers = read_clip(damaged).numbers;
    const auto before_gap = std::ranges::adjacent_find(numbers, [](auto a, auto b) { return b > a + 1; });
    REQUIRE(before_gap != numbers.end());
    for (const char* job : {"corners", "features"}) {
      const auto command =
          fmt::format("marey {} {} --frames {}: --out found", job, damaged.string(), *before_gap + 1);
      CHECK_SAYS(shell(folder, command).output, fmt::format("frame {} is damaged", *before_gap + 1));
    }
  }

  TEST_CASE("damage within one frame, or in the first, costs the frames up to the next key frame") {
    const Folder folder;
    for (const char* name : {"a.mp4", "a.mkv"}) {
      const Path video = make_noisy_video(folder, name, "-c:v libx264");
      const Clip sound = read_clip(video);
      const std::vector<long> positions = packet_positions(folder, video);
      for (const int packet : {0, 19, 36}) {
        const Path damaged =
            copy_with_damaged_bytes(folder, video, Damage::zeros, positions[packet + 1] - 300, 140);
        INFO(damaged, " in packet ", packet);
        const Clip found = read_clip(damaged, {}, 4);
        check_passes_over(found, sound, damaged);
        CHECK(found.frames.size() >= 50);
      }
    }
  }

  TEST_CASE(
      "a frame whose last bytes the damage has reached is passed over, though its decoder sees no fault") {
    const Folder folder;
    for (const auto& [name, codec] :
         std::map<std::string, std::string>{{"a.mp4", "-c:v libx264"}, {"a.mov", "-c:v mpeg4 -q:v 3"}}) {
      const Path video = make_noisy_video(folder, name, codec);
      const Clip sound = read_clip(video);
      const std::vector<long> positions = packet_positions(folder, video);
      for (int packet = 21; packet <= 40; ++packet) {
        const Path damaged =
            copy_with_damaged_bytes(folder, video, Damage::noise, positions[packet] - 20, 400);
        INFO(damaged, " before packet ", packet);
        check_passes_over(read_clip(damaged), sound, damaged);
      }
    }
  }

  TEST_CASE("a first packet that has lost its header is damage, and no late start") {
    const Folder folder;
    for (const char* name : {"a.mp4", "a.mkv", "a.avi"}) {
      // H.264 in an AVI has its parameters in that packet, so FFmpeg cannot open such a file.
      const Path video = make_noisy_video(
          folder, name, io::ending_of(name) == ".avi" ? "-c:v mpeg4 -q:v 3" : "-c:v libx264");
      const Path damaged =
          copy_with_damaged_bytes(folder, video, Damage::zeros, packet_positions(folder, video)[0], 2000);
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

  TEST_CASE("zeros that pad a raw stream are no damage") {
    const Folder folder;
    const Path video = make_noisy_video(folder, "a.h264", "");
    std::string bytes = contents(video);
    const std::vector<long> positions = packet_positions(folder, video);
    for (const long position : std::views::reverse(positions)) bytes.insert(position, 700, '\0');
    const Clip padded = read_clip(folder.write("b.h264", bytes));
    CHECK(padded.frames.size() == damaged_clip_frames);
    CHECK(padded.messages + padded.error == "");
  }

  TEST_CASE("uneven times are no damage, and keep their numbers through it") {
    const Folder folder;
    const std::string uneven =
        "-vf 'noise=alls=12:allf=t,setpts=N+4*floor(N/7)' -fps_mode passthrough -pix_fmt yuv420p -g 10";
    CHECK(read_clip(make_video(folder, "a.mkv", uneven, damaged_clip_frames)).numbers.back() ==
          damaged_clip_frames - 1);
    // FFmpeg 7 would write an edit list that leaves the last frame out.
    const Path video = make_video(folder, "a.mp4", uneven + " -use_editlist 0", damaged_clip_frames);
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
    for (const auto& [name, codec] : std::map<std::string, std::string>{
             {"a.h264", "-bf 0"},
             {"a.hevc", "-preset ultrafast -crf 18 -x265-params bframes=0:log-level=none"}}) {
      const Path video = make_noisy_video(folder, name, codec);
      const std::vector<long> positions = packet_positions(folder, video);
      for (const int packet : {14, 18, 23, 27}) {
        INFO(name, " from packet ", packet);
        // Zeros that end in a 1 are a start code with padding, which a sound stream may have.
        const long first = positions[packet] + 500;
        const auto end = contents(video).find_first_not_of("\0\1", positions[packet + 7] + 500, 2);
        const Clip raw = read_clip(
            copy_with_damaged_bytes(folder, video, Damage::zeros, first, static_cast<long>(end) - first));
        CHECK(raw.frames.size() <= packet);
        CHECK_SAYS(raw.error, fmt::format("damaged at frame {}", raw.frames.size()));
      }
    }
  }
}

}  // namespace marey::test
