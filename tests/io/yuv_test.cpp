#include <opencv2/imgcodecs.hpp>

#include "io/ordered_workers.hpp"
#include "tests/io/clips.hpp"

namespace marey::test {
namespace {

/// FFmpeg's converter rounds in other ways on other processors.
#ifdef __x86_64__
constexpr int converter_slack = 0;
#else
constexpr int converter_slack = 3;
#endif

}  // namespace

TEST_SUITE("io") {
  TEST_CASE(
      "YUV video has the colours and greys of FFmpeg's converter, when read and when converted in a graph") {
    const Folder folder;
    for (const std::string coding :
         {"-pix_fmt yuv420p", "-pix_fmt yuvj420p", "-pix_fmt yuv420p -colorspace bt709",
          "-pix_fmt yuv420p -colorspace bt709 -color_range pc", "-pix_fmt yuv420p -colorspace bt2020nc"}) {
      CAPTURE(coding);
      const Path clip =
          make_video(folder, "clip.mp4", "-vf noise=alls=60 -c:v libx264 " + coding, 1, "176x98");
      ffmpeg(folder, "-i clip.mp4 -pix_fmt bgr24 colour.bmp -pix_fmt gray grey.pgm");
      io::Sources sources;
      sources.push_back(io::open_source(clip));
      REQUIRE(sources[0]->yuv_coding());
      const io::Frames frames = io::FrameFeed(host_engine(), sources, {}, 1).next().value();
      const cv::Mat colour = as_mat(frames.first_in_colour().view());
      CHECK(cv::norm(colour, cv::imread(folder / "colour.bmp"), cv::NORM_INF) <= converter_slack);
      CHECK(cv::norm(as_mat(frames.first().view()), cv::imread(folder / "grey.pgm", cv::IMREAD_GRAYSCALE),
                     cv::NORM_INF) <= converter_slack);

      REQUIRE(
          shell(folder, "marey filter clip.mp4 --apply resize:1 --out o.png --report r.json --device none")
              .status == 0);
      CHECK_SAYS(contents(folder / "r.json"), "yuv_to_colour");
      CHECK(cv::norm(colour, cv::imread(folder / "o.png"), cv::NORM_INF) <= converter_slack);
    }
  }

  TEST_CASE("workers finish tasks in their order, and none after one that has thrown") {
    std::vector<int> finished;
    io::OrderedWorkers workers(4, 6);
    const std::string error = error_of([&] {
      for (int task = 0; task < 100; ++task) {
        workers.post([&, task](int /*thread*/) {
          std::this_thread::sleep_for(std::chrono::microseconds(task * 7 % 5 * 200));
          if (task == 40) throw Error("task 40");
          return [&, task] { finished.push_back(task); };
        });
      }
    });
    CHECK(error == "task 40");
    CHECK(workers.failed_task() == 40);
    CHECK(finished.size() == 40);
    CHECK(std::ranges::is_sorted(finished));
  }
}

}  // namespace marey::test
