// A job that is written against the public headers alone reaches every sink.
#include <opencv2/imgproc.hpp>

#include "marey/marey.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/playback/watcher.hpp"

namespace marey::test {
namespace {

/// The image's mean, and how many frames have been seen.
struct MeanAndCount {
  static constexpr auto name = "mean";
  static Plan<Array<float>> plan(Size /*image*/, int /*before*/) { return {1, {2}}; }
  static void on_host(HostContext& /*host*/, GreyImage::ConstView image, std::span<const float> before,
                      std::span<float> now) {
    now[0] = static_cast<float>(
        cv::mean(cv::Mat(image.size.height, image.size.width, CV_8U, const_cast<uchar*>(image.data)))[0]);
    now[1] = before[1] + 1;
  }
};

struct BrightJob : Job {
  std::string input, out, table;
  int level = 128;

  [[nodiscard]] About about() const override { return {"bright"}; }

  Parameters parameters() override {
    return {option::input(input), option::out(out, "DIR", ""), option::output("table", table, "F.csv", ""),
            option::number("level", level, 0, 255, "", "")};
  }

  void define(JobGraph& job) override {
    job.open({input});
    const auto mask = job.add(Threshold{level}, job.grey());
    const auto before = job.state<Array<float>>("numbers", 2);
    const auto numbers = job.add(MeanAndCount{}, mask, before);
    job.carry(before, numbers);
    job.output("mask", mask, {.files = {out}, .kind = ImageKind::mask});
    job.output("numbers", numbers, {.files = {table}});
    job.output("corners", add_corners(job, job.grey(), {}),
               {.layer = OutputOptions::Layer::hidden, .in_memory = false});
  }
};

cv::Mat bright_part(int frame, int level) { return MovingScene().frame_at(frame) > level; }

bool holds(const void* pixels, const cv::Mat& expected) {
  return std::equal(expected.datastart, expected.dataend, static_cast<const uchar*>(pixels));
}

}  // namespace

TEST_SUITE("calls") {
  TEST_CASE("a user's job gives the same in files, in memory and in the viewer") {
    add_job([] { return std::make_unique<BrightJob>(); });
    const Workspace w;
    const std::string settings = w.write("s.toml", "level = 100");
    run_job("bright", {.words = {{"input", {w / "in"}},
                                 {"out", {w / "masks"}},
                                 {"table", {w / "t.csv"}},
                                 {"config", {settings}},
                                 {"overlay", {w / "o.mp4"}},
                                 {"report", {w / "r.json"}},
                                 {"device", {"none"}}}});
    CHECK(holds(cv::imread(w / "masks/000005.png", cv::IMREAD_GRAYSCALE).data, bright_part(5, 100)));
    CHECK(w.column("t.csv", "numbers_1") == std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(w.json("r.json")["settings"]["level"] == 100);
    // Nothing takes the corners, so they are not computed.
    const auto report = w.json("r.json");
    std::string tasks;
    for (const auto& task : report["tasks"]) tasks += task["name"].get<std::string>() + " ";
    CHECK(tasks == "threshold mean to_yuv tint_mask ");

    JobProcessor processor("bright",
                           {.words = {{"level", {"100"}}, {"report", {w / "p.json"}}, {"device", {"none"}}}});
    for (int frame = 0; frame < 3; ++frame) {
      const cv::Mat image = MovingScene().frame_at(frame);
      processor.push({Tensor::of(image.ptr(), {image.rows, image.cols})});
      const JobResult result = *processor.pop();
      CHECK(result.values.size() == 2);
      CHECK(holds(result.values.at("mask").data, bright_part(frame, 100)));
      CHECK(result.values.at("numbers").at<float>(0) ==
            doctest::Approx(w.column("t.csv", "numbers_0")[frame]));
    }
    processor.finish();
    CHECK(w.json("p.json")["frames"] == 3);

    Watcher watcher;
    const JobRequest request{"bright", {{"input", {w / "in"}}, {"device", {"none"}}}};
    watcher.settle({.open = request, .layers = LayerChoices{{"corners", true}}, .seek = 6});
    CHECK(holds(watcher.layer<Raster>("mask").planes[0].data, bright_part(6, 128)));
    CHECK(watcher.layer<Points>("corners").items.size() > 50);
    CHECK(watcher.curves.at(6).at(1) == 7);
    watcher.settle({.change = with(request, "level", "60")});
    CHECK(holds(watcher.layer<Raster>("mask").planes[0].data, bright_part(6, 60)));
  }

  TEST_CASE("a mistake in a job's definition is named, and nothing is written") {
    struct Mistaken : BrightJob {
      std::function<void(JobGraph&, const std::string&)> mistake;
      void define(JobGraph& job) override { mistake(job, input); }
    };
    const Workspace w;
    const auto error_with = [&](const decltype(Mistaken::mistake)& mistake) {
      add_job([=] {
        auto job = std::make_unique<Mistaken>();
        job->mistake = mistake;
        return job;
      });
      return error_of([&] {
        run_job("bright", {.words = {{"input", {w / "in"}}, {"out", {w / "x"}}, {"device", {"none"}}}});
      });
    };
    CHECK_SAYS(error_with([](JobGraph& job, const std::string& /*input*/) { job.grey(); }),
               "open the inputs first");
    CHECK_SAYS(error_with([](JobGraph& /*job*/, const std::string& /*input*/) {}), "names no output");
    CHECK_SAYS(error_with([](JobGraph& job, const std::string& input) {
                 job.open({input});
                 for (int i = 0; i < 2; ++i) job.output("twice", job.add(Threshold{}, job.grey()));
               }),
               "two outputs named 'twice'");
    CHECK_SAYS(error_with([](JobGraph& job, const std::string& input) {
                 job.open({input});
                 job.output("mask", job.add(Threshold{}, job.grey()), {.kind = ImageKind::depth});
               }),
               "does not fit the type of its pixels");
    CHECK_SAYS(error_with([](JobGraph& job, const std::string& input) {
                 job.open({input});
                 job.output("frame", job.grey());
               }),
               "which every result has");
    CHECK_SAYS(error_with([](JobGraph& job, const std::string& /*input*/) {
                 job.output("black", job.add(Threshold{}, job.state<GreyImage>("black", {8, 8})),
                            {.files = {"x.mp4"}});
               }),
               "takes no frames");
    CHECK_FALSE(exists(w / "x"));

    // An input may be an output as it is.
    CHECK(error_with([&](JobGraph& job, const std::string& input) {
            job.open({input});
            job.output("same", job.grey(), {.files = {w / "x"}});
          }) == "");
    CHECK(holds(cv::imread(w / "x/000003.png", cv::IMREAD_GRAYSCALE).data, MovingScene().frame_at(3)));
    add_job([] { return std::make_unique<BrightJob>(); });
  }

  TEST_CASE("register warps the first image in its own colours") {
    const Workspace w;
    const cv::Mat grey = MovingScene().frame_at(0), dark = grey / 4;
    cv::Mat red, blue;
    cv::merge(std::vector{dark, grey, grey}, red);
    cv::merge(std::vector{grey, grey, dark}, blue);
    cv::imwrite(w / "a.png", red);
    cv::imwrite(w / "b.png", blue);
    w.run("marey register a.png b.png --out m.json --warped w.png --device none");
    CHECK(cv::norm(cv::mean(cv::imread(w / "w.png")) - cv::mean(red)) < 3);
  }
}

}  // namespace marey::test
