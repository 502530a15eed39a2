// Inputs that are more than a video: cameras, playlists, unusual images, and what is past the limits.
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <opencv2/imgproc.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

std::string with_camera(int frames) {
  return fmt::format(
      "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='{}' MAREY_CAMERA_FRAMES={} ",
      MAREY_FAKE_CAMERA, frames);
}

/// A port on loopback that never answers.
class Listener {
 public:
  Listener() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    REQUIRE(bind(socket_, reinterpret_cast<sockaddr*>(&address), length) == 0);
    REQUIRE(listen(socket_, 8) == 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &length);
    url = fmt::format("http://127.0.0.1:{}/a.ts", ntohs(address.sin_port));
  }
  ~Listener() { close(socket_); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  [[nodiscard]] bool was_called() const {
    pollfd waiting{socket_, POLLIN, 0};
    return poll(&waiting, 1, 0) > 0;
  }

  std::string url;

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

cv::Mat as_marey_reads(const Workspace& w, const std::string& image) {
  w.run("marey filter " + image + " --apply resize:1 --out read.png --device none");
  return cv::imread(w / "read.png", cv::IMREAD_COLOR);
}

}  // namespace

TEST_SUITE("inputs") {
  TEST_CASE("a camera's frames count from 0 s, and those before it is unplugged are kept") {
    const Workspace w;
    const Outcome outcome =
        shell(w, with_camera(30) +
                     "marey filter /dev/zero --apply grey --histogram h.csv --out seen --device none");
    CHECK(outcome.status == 1);
    CHECK_SAYS(outcome.output, "/dev/zero: the camera stopped at frame 30");
    CHECK(cv::imread(w / "seen/000029.png", cv::IMREAD_GRAYSCALE).at<uchar>(47, 63) == 29);
    CHECK(w.column("h.csv", "time_s").back() == doctest::Approx(0.58));
  }

  TEST_CASE("a camera keeps the pixel format and the rate that it is set to") {
    const Workspace w;
    cv::imwrite(w / "frame.jpg", cv::Mat(48, 64, CV_8UC3, cv::Scalar(200, 200, 200)));
    w.run(with_camera(99) +
          "MAREY_CAMERA_JPEG=frame.jpg marey filter /dev/zero --frames 0:6 --apply grey --histogram h.csv "
          "--out seen --device none");
    CHECK(cv::imread(w / "seen/000005.png", cv::IMREAD_GRAYSCALE).at<uchar>(47, 63) == 200);
    CHECK(w.column("h.csv", "time_s").back() == doctest::Approx(0.1));
  }

  TEST_CASE("a camera is live until an interrupt, and another device is no camera") {
    const Workspace w;
    const Outcome outcome = shell(
        w, with_camera(1'000'000) +
               "marey filter /dev/zero --apply grey --out seen --report r.json --device none & "
               "for i in $(seq 600); do ls .marey-*/*3.png && break; sleep 0.1; done; kill -INT $!; wait $!");
    CHECK(outcome.status == 130);
    CHECK(w.json("r.json").contains("dropped_frames"));
    CHECK_SAYS(shell(w, "marey track /dev/null --out t.csv").output, "/dev/null: this device is no camera");
  }

  TEST_CASE("neither a path nor a playlist opens an address") {
    const Workspace w;
    const Listener listener;
    w.write("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + listener.url + "\n#EXT-X-ENDLIST\n");
    w.write("a.ffconcat", "ffconcat version 1.0\nfile '" + listener.url + "'\n");
    w.write("a.mpd", R"(<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>)"
                     R"(<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>)" +
                         listener.url + "</BaseURL></Representation></AdaptationSet></Period></MPD>");
    w.run("cp a.m3u8 disguised.mp4");
    for (const std::string& input :
         {listener.url, {"a.m3u8"}, {"a.ffconcat"}, {"a.mpd"}, {"disguised.mp4"}, {"- <a.ffconcat"}}) {
      CAPTURE(input);
      CHECK(shell(w, "timeout -s KILL 60 marey track --out t.csv " + input).status == 1);
      CHECK_FALSE(listener.was_called());
    }
    shell(w, "ffmpeg -rw_timeout 100000 -protocol_whitelist file,http,tcp -i a.m3u8");
    CHECK(listener.was_called());
  }

  TEST_CASE("a path names its own file, whatever FFmpeg would make of it") {
    const Workspace w;
    w.run(
        "ffmpeg -v error -i in/%d.png -c:v ffv1 a.mkv && ffmpeg -v error -i in/%d.png %d.tga && cp 1.tga "
        "%d.tga");
    for (const std::string name : {"concat:a.mkv|a.mkv", "pipe:0", "100% é.mkv"}) {
      w.run(fmt::format("cp a.mkv '{0}' && marey track '{0}' --out t.csv", name));
      CHECK(w.column("t.csv", "frame").back() == 7);
    }
    w.run("marey track %d.tga --out t.csv");
    CHECK(w.column("t.csv", "frame").back() == 0);
  }

  TEST_CASE("16-bit, alpha, palette and EXIF-rotated images read as they look") {
    const Workspace w;
    w.run("ffmpeg -v error -f lavfi -i testsrc=size=64x48 -frames:v 1 plain.png");
    for (const std::string format :
         {"rgb48be a.png", "rgba a.png", "rgba64be a.png", "pal8 a.png", "gray16be a.png", "ya8 a.png",
          "monob a.png", "rgb48le a.tif", "gray16le a.tif", "pal8 a.bmp", "gray16be a.pgm"}) {
      CAPTURE(format);
      const std::string name = format.substr(format.find(' ') + 1);
      w.run(
          fmt::format("ffmpeg -v error -y -i plain.png -pix_fmt {} && ffmpeg -v error -y -i {} -sws_dither "
                      "none -pix_fmt rgb24 expected.png",
                      format, name));
      CHECK(cv::norm(as_marey_reads(w, name), cv::imread(w / "expected.png"), cv::NORM_L1) / (64 * 48 * 3) <
            1.5);
    }

    cv::imwrite(w / "stored.jpg", cv::imread(w / "plain.png"));
    for (const auto& [tag, turn] :
         {std::pair{3, cv::ROTATE_180}, {6, cv::ROTATE_90_CLOCKWISE}, {8, cv::ROTATE_90_COUNTERCLOCKWISE}}) {
      w.write("phone.jpg", with_exif_orientation(contents(w / "stored.jpg"), tag));
      cv::Mat upright;
      cv::rotate(cv::imread(w / "stored.jpg"), upright, turn);
      CHECK(cv::norm(as_marey_reads(w, "phone.jpg"), upright, cv::NORM_INF) == 0);
    }
  }

  TEST_CASE("what is past a limit is refused by its header or its size alone") {
    const Workspace w;
    w.write("wide.pgm", "P5 30000 30000 255 ");
    w.write("vast.pgm", "P5 90000 90000 255 ");
    w.write("wide.y4m", "YUV4MPEG2 W20000 H2000 F25:1\n");
    w.write("wide.flo", std::string("PIEH\0\x50\0\0\1\0\0\0", 12));
    w.run(
        "(echo x,y; yes 1,2 | head -n 65537) >many.csv; printf %300000s x >line.csv; printf 'a.%.0s' $(seq "
        "99999) >deep.toml");
    w.run("truncate -s 3G huge.png huge.csv huge.toml");
    for (const auto& [command, cause] : std::map<std::string, std::string>{
             {"corners wide.pgm --out o", "wide.pgm: frames of 30000x30000 are past the limit of 16384"},
             {"corners vast.pgm --out o", "vast.pgm: it is past the limit of 16384"},
             {"track wide.y4m --out o", "20000x2000 are past the limit"},
             {"score wide.flo --truth wide.flo", "20480x1 are past the limit"},
             {"corners huge.png --out o", "huge.png: the file has 3072 MB"},
             {"track in --points huge.csv --out o", "huge.csv: the file has 3072 MB"},
             {"track in --points many.csv --out o", "past the limit of 65536 rows"},
             {"track in --points line.csv --out o", "line 1 is past the limit of 256 kB"},
             {"rig deep.toml", "deep.toml: it is nested too deeply"},
             {"rig huge.toml", "huge.toml: the file has 3072 MB"},
             {"demo --particles 32769", "to 32768"},
             {"demo --view-count 33", "to 32"},
             {"hull --rig r --resolution 513 --out o", "to 512"}}) {
      CAPTURE(command);
      CHECK_SAYS(shell(w, "marey " + command).output, cause);
    }
  }

  TEST_CASE("a full disk leaves the earlier output, and nothing else") {
    const Workspace w;
    for (const std::string command :
         {"track in --out o/old.csv", "flow in --out o", "features in --out o",
          "filter in --apply grey --out o/a.mp4", "motion in --out o --overlay o/a.mkv"}) {
      CAPTURE(command);
      w.write("o/old.csv", "old");
      const Outcome outcome = shell(w, "trap '' XFSZ; ulimit -f 4; marey " + command + " --device none");
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, "File too large");
      CHECK(shell(w, "ls -A o; cat o/old.csv").output == "old.csv\nold");
    }
    // The frames so far are then published by another thread than the one that failed.
    CHECK_SAYS(shell(w, "trap '' XFSZ; ulimit -f 80; marey track in --out t.csv --no-overlap").output,
               "File too large");
  }
}

}  // namespace marey::test
