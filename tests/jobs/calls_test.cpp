// Python's tests compare every job with the command line. These also run under the sanitizers.
#include <thread>

#include "marey/marey.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

Tensor tensor_of(const cv::Mat& image) { return Tensor::of(image.ptr(), {image.rows, image.cols}); }

}  // namespace

TEST_SUITE("calls") {
  TEST_CASE("a stream of files and a processor of images give the command line's tracks") {
    const Workspace w;
    w.run("marey track in --out t.csv --device none");
    const std::vector<double> expected = w.column("t.csv", "x");
    const auto check_all = [&](auto next) {
      std::size_t row = 0;
      while (const std::optional<JobResult> result = next()) {
        const Tensor& points = result->values.at("points");
        for (int i = 0; i < points.shape[0]; ++i)
          REQUIRE(std::abs(points.at<float>(i, 0) - expected.at(row++)) < 1e-3);
      }
      CHECK(row == expected.size());
    };
    JobStream stream("track", {.words = {{"input", {w / "in"}}, {"device", {"none"}}}});
    check_all([&] { return stream.next(); });
    JobProcessor processor("track", {.words = {{"device", {"none"}}}});
    for (int frame = 0; frame < 8; ++frame) processor.push({tensor_of(MovingScene().frame_at(frame))});
    check_all([&] { return processor.pop(); });
  }

  TEST_CASE("an image reads the same through any strides") {
    const cv::Mat image = MovingScene().frame_at(0);
    cv::Mat turned;
    cv::rotate(image, turned, cv::ROTATE_90_CLOCKWISE);
    JobProcessor processor("filter", {.words = {{"apply", {"grey"}}, {"device", {"none"}}}});
    processor.push({{Tensor::Type::uint8,
                     turned.ptr(0, turned.cols - 1),
                     {image.rows, image.cols, 3},
                     {-1, turned.cols, 0}}});
    const Tensor grey = processor.pop()->values.at("image");
    CHECK(std::equal(image.datastart, image.dataend, &grey.at<std::uint8_t>(0, 0)));
    CHECK_SAYS(error_of([&] { processor.push({tensor_of(turned)}); }), "frame 1 is 180x240");
    CHECK_SAYS(error_of([&] { std::ignore = grey.at<float>(0, 0); }), "another type");
    CHECK_SAYS(error_of([&] { std::ignore = grey.at<std::uint8_t>(180, 0); }), "outside");
  }

  TEST_CASE("deep frames that are pushed keep one range, which grows only when they leave it") {
    std::string warnings;
    JobProcessor processor("filter", {.words = {{"apply", {"threshold:127"}}, {"device", {"none"}}},
                                      .warn = [&](const std::string& text) { warnings += text; }});
    const auto white_after = [&](double gain, double offset) {
      cv::Mat deep;
      MovingScene().frame_at(0).convertTo(deep, CV_16U, gain, offset);
      processor.push({Tensor::of(deep.ptr<std::uint16_t>(), {deep.rows, deep.cols})});
      const JobResult result = processor.pop().value();
      const Tensor& mask = result.values.at("image");
      const int bright = cv::countNonZero(cv::Mat(deep.size(), CV_8U, const_cast<void*>(mask.data)));
      CHECK((bright > 0) == (gain > 0));
      return result.values.at("value_range").at<double>(1);
    };
    white_after(0, 0);  // A blank frame settles nothing.
    const double first = white_after(1, 7700);
    CHECK((first > 7900 && first < 8100));
    CHECK(white_after(1, 7720) == first);
    CHECK(warnings == "");
    CHECK(white_after(4, 8000) > 8800);
    CHECK_SAYS(warnings, "has left the range");
  }

  TEST_CASE("callbacks come on the caller's thread, and a job stops when it is asked to or dropped") {
    const Workspace w;
    std::vector<std::thread::id> threads;
    bool stops = false;
    const JobOptions options{
        .words = {{"input", {w / "in"}}, {"device", {"none"}}},
        .note = [&](const std::string& /*text*/) { threads.push_back(std::this_thread::get_id()); },
        .wants_stop = [&] { return stops; }};
    CHECK(JobStream("motion", options).next()->frame == 0);
    CHECK(threads == std::vector{std::this_thread::get_id()});
    JobStream stream("motion", options);
    stops = true;
    CHECK_THROWS_AS(stream.next(), Interrupted);
    CHECK_SAYS(error_of([&] { run_job("motion", options); }), "motion needs 'out'");
  }

  TEST_CASE("a video gives its frames in order") {
    const Workspace w;
    Video video(host_engine(), w / "in");
    for (int frame = 0; frame < 8; ++frame)
      CHECK(cv::norm(as_mat(video.next()->grey.view()), MovingScene().frame_at(frame), cv::NORM_INF) == 0);
    CHECK_FALSE(video.next());
  }
}

}  // namespace marey::test
