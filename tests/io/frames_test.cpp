#include <opencv2/imgcodecs.hpp>

#include "io/video_output.hpp"
#include "tests/io/clips.hpp"
#include "tests/support/turned_video.hpp"

namespace marey::test {
namespace {

void check_reads_as_ffmpeg_does(const Path& path) {
  CAPTURE(path);
  const Clip clip = read_clip(path);
  REQUIRE(clip.error == "");
  const Folder folder;
  ffmpeg(folder, fmt::format("-i '{}' -fps_mode passthrough -pix_fmt gray -f rawvideo raw", path.string()));
  std::string expected = contents(folder / "raw");
  cv::Mat all;
  cv::vconcat(clip.frames, all);
  REQUIRE(all.total() == expected.size());
  CHECK(cv::norm(all, cv::Mat(all.size(), CV_8U, expected.data()), cv::NORM_INF) <= 1);
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("videos give the frames that ffmpeg gives") {
    const Folder folder;
    check_reads_as_ffmpeg_does(make_video(folder, "plain.mp4", "-pix_fmt yuv420p"));
    check_reads_as_ffmpeg_does(make_video(folder, "ten.mkv", "-pix_fmt yuv420p10le -c:v ffv1"));
    check_reads_as_ffmpeg_does(make_video(folder, "full.avi", "-pix_fmt yuvj422p -c:v mjpeg"));
    check_reads_as_ffmpeg_does(
        make_video(folder, "tagged_full.mkv", "-pix_fmt yuv420p -color_range pc -c:v ffv1"));
    check_reads_as_ffmpeg_does(make_video(folder, "grey.mkv", "-pix_fmt gray -c:v ffv1"));
    check_reads_as_ffmpeg_does(make_video(folder, "rgb.mov", "-c:v png"));
    check_reads_as_ffmpeg_does(make_video(folder, "odd.mkv", "-pix_fmt yuv420p -c:v ffv1", 12, "161x97"));
    check_reads_as_ffmpeg_does(make_video(folder, "mpeg2.ts", "-c:v mpeg2video"));
    check_reads_as_ffmpeg_does(make_video(
        folder, "tracks.mov", "-f lavfi -i sine=d=2 -map 1 -map 0 -timecode 01:00:00:00 -pix_fmt yuv420p"));
    ffmpeg(folder, "-ss 0.2 -i plain.mp4 -c copy edited.mp4");
    check_reads_as_ffmpeg_does(folder / "edited.mp4");
    for (const int degrees : {90, 180, 270}) {
      REQUIRE(shell(folder, turning_command("plain.mp4", degrees, "turned.mp4")).status == 0);
      check_reads_as_ffmpeg_does(folder / "turned.mp4");
      CHECK(io::open_source(folder / "turned.mp4")->size().width == (degrees == 180 ? 160 : 96));
    }
  }

  TEST_CASE("times come from the timestamps, or from the frame rate where there are none") {
    const Folder folder;
    const Clip uneven = read_clip(make_video(folder, "vfr.mkv", "-vf setpts=N*N -fps_mode passthrough", 5));
    const Clip raw = read_clip(make_video(folder, "raw.h264", "-r 50 -pix_fmt yuv420p", 5));
    for (int i = 0; i < 5; ++i) {
      CHECK(uneven.times_s.at(i) == doctest::Approx(i * i / 25.0));
      CHECK(raw.times_s.at(i) == doctest::Approx(i / 50.0));
    }
  }

  TEST_CASE("seeking in streams with B-frames gives what reading from the start gives") {
    const Folder folder;
    for (const char* name : {"b.mp4", "b.mkv", "b.ts", "b.avi", "b.h264"}) {
      check_seeks(
          make_video(folder, name, "-c:v libx264 -pix_fmt yuv420p -g 12 -bf 3 -x264-params open-gop=1", 90),
          {47, 5, 72, 35, 36, 0, 89});
    }
    ffmpeg(folder, "-ss 0.7 -i b.mp4 -c copy edited.mp4");
    check_seeks(folder / "edited.mp4", {40, 3, 60});
    CHECK(read_clip(folder / "b.mp4", {30, 34}).times_s == std::vector{1.2, 1.24, 1.28, 1.32});
  }

  TEST_CASE("a video that is cut short keeps the frames before the cut, and names where that is") {
    const Folder folder;
    for (const auto& [name, options] :
         {std::pair{"a.mp4", "-movflags faststart"}, {"a.mkv", ""}, {"a.avi", ""}, {"a.h264", ""}}) {
      CAPTURE(std::string(name));
      const Path whole = make_video(
          folder, name, fmt::format("-vf noise=alls=30:allf=t -pix_fmt yuv420p -bf 0 {}", options), 40);
      const std::string bytes = contents(whole);
      const Clip cut =
          read_clip(folder.write(std::string("cut_") + name, bytes.substr(0, bytes.size() * 2 / 3)));
      REQUIRE(cut.frames.size() > 5);
      CHECK_SAYS(cut.error, fmt::format("cut_{}: the video is cut short or damaged at frame {}", name,
                                        cut.frames.size()));
      CHECK(cv::norm(cut.frames.back(), read_clip(whole).frames.at(cut.frames.size() - 1), cv::NORM_INF) ==
            0);
    }
  }

  TEST_CASE("a change of size keeps the frames before it") {
    const Folder folder;
    const Clip clip = read_clip(folder.write(
        "both.h264", contents(make_video(folder, "a.h264", "-pix_fmt yuv420p", 7)) +
                         contents(make_video(folder, "b.h264", "-pix_fmt yuv420p", 7, "96x64"))));
    CHECK(clip.frames.size() == 7);
    CHECK_SAYS(clip.error, "from 160x96 to 96x64 at frame 7");
  }

  TEST_CASE("what is no video or image is refused with its name and the cause") {
    const Folder folder;
    const std::string video = contents(make_video(folder, "whole.mp4", ""));
    ffmpeg(folder, "-f lavfi -i sine=d=1 sound.wav");
    std::vector<std::uint8_t> jpeg;
    cv::imencode(".jpg", texture({64, 64}), jpeg);
    CHECK_SAYS(read_clip(folder / "none.mp4").error, "none.mp4: no such file");
    CHECK_SAYS(read_clip(folder.write("empty.mp4", "")).error, "empty.mp4: the file is empty");
    CHECK_SAYS(read_clip(folder.write("text.mp4", "hello")).error, "text.mp4: this is not a video");
    CHECK_SAYS(read_clip(folder.write("notes.txt", std::string(9000, 'a'))).error,
               "notes.txt: this is not a video");
    CHECK_SAYS(read_clip(folder.write("cut.mp4", video.substr(0, video.size() / 2))).error, "cut short");
    CHECK_SAYS(read_clip(folder / "sound.wav").error, "no video stream");
    CHECK_SAYS(read_clip(folder.write("text.png", "hello")).error, "text.png: this is not an image");
    CHECK_SAYS(read_clip(folder.write("cut.jpg", std::string(jpeg.begin(), jpeg.end() - 300))).error,
               "cut.jpg: the image is cut short");
    CHECK_SAYS(read_clip(folder.write("docs/a.txt", "a").parent_path()).error, "holds no images");
    CHECK_SAYS(read_clip(folder / "*.bmp").error, "no image matches");
  }

  TEST_CASE("a folder or a glob is read in natural order, without its strays") {
    const Folder folder;
    const std::string name = "100% d\xC3\xA9j\xC3\xA0 vu/";
    folder.write(name + "Thumbs.db", "x");
    folder.write(name + "._img1.png", "x");
    for (const auto& [file, grey] : {std::pair{"img10.PNG", 10}, {"img2.png", 2}, {"IMG3.png", 3}}) {
      cv::imwrite(folder / (name + file), cv::Mat(4, 5, CV_8U, cv::Scalar(grey)));
    }
    for (const Path& input : {folder / name, folder / (name + "*")}) {
      const Clip clip = read_clip(input);
      REQUIRE(clip.frames.size() == 3);
      CHECK((clip.frames[0].data[0] == 2 && clip.frames[1].data[0] == 3 && clip.frames[2].data[0] == 10));
      CHECK(clip.times_s[2] == doctest::Approx(0.2));
    }
    cv::imwrite(folder / (name + "img11.png"), cv::Mat::zeros(9, 9, CV_8U));
    CHECK_SAYS(read_clip(folder / name).error, "img11.png: frame 3 is 9x9");
  }

  TEST_CASE("a feed keeps its sources in step, and ends with the shortest") {
    const Folder folder;
    io::Sources sources;
    sources.push_back(io::open_source(make_video(folder, "long.mkv", "-c:v ffv1", 12)));
    sources.push_back(io::open_source(make_video(folder, "short.mkv", "-c:v ffv1", 9)));
    io::FrameFeed feed(device_engine(), sources, {2}, 1);
    int next = 2;
    for (; const auto frames = feed.next(); ++next) {
      CHECK(frames->index == next);
      CHECK(cv::norm(as_mat(frames->grey.view()[0]), as_mat(frames->grey.view()[1])) == 0);
      CHECK(frames->colour.view()[0](25, 10).red > 200);  // The test pattern's second bar.
      CHECK(frames->colour.view()[0](25, 10).blue < 50);
    }
    CHECK(next == 9);
    CHECK(feed.ended_early() == sources[1].get());
  }

  TEST_CASE("a written video reads back with its frames and their times") {
    const Folder folder;
    const std::vector times_s{0.0, 0.04, 0.1, 0.14};
    io::VideoOutput video(folder / "out.mp4", {{65, 48}, 25});
    for (const double time_s : times_s)
      video.write(as_view<Bgr>(cv::Mat(50, 65, CV_8UC3, cv::Scalar::all(1000 * time_s))), time_s + 7);
    video.close();
    video.publish();
    const Clip clip = read_clip(folder / "out.mp4");
    REQUIRE(clip.frames.size() == times_s.size());
    for (std::size_t i = 0; i < times_s.size(); ++i) {
      CHECK(clip.times_s[i] == doctest::Approx(times_s[i]));
      CHECK(std::abs(cv::mean(clip.frames[i])[0] - 1000 * times_s[i]) < 3);
    }
  }
}

TEST_SUITE("video-data" * doctest::skip(lacks_data())) {
  TEST_CASE("files as cameras save them read and seek as ffmpeg reads them") {
    for (const auto& entry : std::filesystem::directory_iterator(data("video/everyday"))) {
      check_reads_as_ffmpeg_does(entry.path());
      check_seeks(entry.path(), {19, 2});
    }
    for (const auto& entry : std::filesystem::directory_iterator(data("video/fullhd")))
      check_reads_as_ffmpeg_does(entry.path());
  }
}

}  // namespace marey::test
