#include "marey/flow.hpp"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video.hpp>

#include "tests/support/moving_scene.hpp"

namespace marey::test {
namespace {

using Flow = cv::Mat_<cv::Vec2f>;

Flow flow_of(const Engine& engine, const cv::Mat& a, const cv::Mat& b, const FlowOptions& options = {}) {
  Graph graph;
  const BuildPyramid pyramid{flow_levels(as_view(a).size)};
  const auto flow = add_flow(graph, graph.add(pyramid, constant_image(graph, a)),
                             graph.add(pyramid, constant_image(graph, b)), options)
                        .flow;
  const Pending result = run_once(engine, graph, {flow});
  return cv::Mat(a.size(), CV_32FC2, const_cast<FlowVector*>(result.get(flow).data)).clone();
}

double mean_error(const Flow& flow, cv::Vec2f truth) {
  double sum = 0;
  for (const cv::Vec2f& vector : flow) sum += cv::norm(vector - truth);
  return sum / static_cast<double>(flow.total());
}

double share_within(const Flow& flow, cv::Vec2f truth, double px) {
  const auto is_near = [&](const cv::Vec2f& vector) { return cv::norm(vector - truth) < px; };
  return static_cast<double>(std::count_if(flow.begin(), flow.end(), is_near)) /
         static_cast<double>(flow.total());
}

/// Holds in/, four frames of the moving scene.
struct Clip : Folder {
  Clip() {
    std::filesystem::create_directory(*this / "in");
    for (int frame = 0; frame < 4; ++frame)
      cv::imwrite(*this / fmt::format("in/{}.png", frame), MovingScene().frame_at(frame));
  }

  std::string run(const std::string& command) const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = shell(*this, command);
    INFO(command, ": ", outcome.output);
    REQUIRE(outcome.status == 0);
    return outcome.output;
  }
};

const cv::Rect scenery(120, 10, 100, 50);

}  // namespace

TEST_SUITE("flow") {
  TEST_CASE("every method and preset finds a shift, and none in identical frames") {
    const cv::Mat a = texture({240, 180});
    const cv::Rect inner(20, 20, 200, 140);
    for (const FlowMethod method : {FlowMethod::match, FlowMethod::dis, FlowMethod::lk, FlowMethod::hs}) {
      for (const FlowPreset preset : {FlowPreset::fast, FlowPreset::balanced, FlowPreset::best}) {
        INFO("method ", static_cast<int>(method), ", preset ", static_cast<int>(preset));
        for (const Engine* engine : both_engines()) {
          if (engine->device() && preset != FlowPreset::balanced) continue;
          CHECK(mean_error(flow_of(*engine, a, shifted(a, 7.3, -4.6), {method, preset})(inner),
                           {7.3F, -4.6F}) < (preset == FlowPreset::fast ? 0.15 : 0.07));
          CHECK(cv::norm(flow_of(*engine, a, a, {method, preset}), cv::NORM_INF) < 1e-3);
        }
      }
    }
  }

  TEST_CASE("a fifth of a pixel of fine speckle is measured, and a dimmed frame is followed") {
    const cv::Mat speckle = texture({240, 180}, 3, 0.9);
    const cv::Rect inner(20, 20, 200, 140);
    const cv::Scalar mean = cv::mean(
        flow_of(host_engine(), speckle, shifted(speckle, 0.1875, 0), {.preset = FlowPreset::best})(inner));
    CHECK(std::hypot(mean[0] - 0.1875, mean[1]) < 0.03);
    const cv::Mat a = texture({240, 180});
    CHECK(mean_error(flow_of(host_engine(), a, shifted(a, 3, 2) * 0.6)(inner), {3, 2}) < 0.5);
  }

  TEST_CASE("a block that moves further than its own height is followed, and what it covers keeps its flow") {
    const cv::Mat wall = texture({620, 190}, 1), block = texture({90, 50}, 2) * 0.7;
    const cv::Rect from(200, 60, 90, 50), to = from + cv::Point(-110, 25);
    cv::Mat a = wall.clone(), b = shifted(wall, 2, 0);
    block.copyTo(a(from));
    block.copyTo(b(to));
    for (const Engine* engine : both_engines()) {
      for (const FlowPreset preset : {FlowPreset::balanced, FlowPreset::best}) {
        const Flow flow = flow_of(*engine, a, b, {.preset = preset});
        CHECK(share_within(flow(from), {-110, 25}, 1) > 0.8);
        CHECK(share_within(flow(to), {2, 0}, 1) > 0.75);
      }
    }
  }

  TEST_CASE("particles are followed under a light that stays where it is") {
    cv::Mat1f particles = cv::Mat1f::zeros(256, 280), light(256, 256);
    cv::RNG random(4);
    for (int i = 0; i < 1800; ++i) particles(random.uniform(0, 256), random.uniform(0, 280)) = 1200;
    cv::GaussianBlur(particles, particles, {}, 0.9);
    light.forEach(
        [](float& share, const int* at) { share = 0.15F + 0.85F * static_cast<float>(at[1]) / 255; });
    const auto seen = [&](int left) {
      cv::Mat image;
      cv::Mat(light.mul(particles.colRange(left, left + 256) + 50)).convertTo(image, CV_8U);
      return image;
    };
    CHECK(share_within(flow_of(host_engine(), seen(0), seen(8)), {-8, 0}, 1) > 0.995);
  }

  TEST_CASE("ground that shears and grows is followed") {
    const cv::Mat a = texture({400, 200}, 6, 1.2);
    const cv::Matx33d motion(1.2, 0.25, -60, 0, 1.15, -10, 0, 0, 1);
    Flow error = flow_of(host_engine(), a, warped(a, motion));
    error.forEach([&](cv::Vec2f& flow, const int* at) {
      const cv::Vec3d to = motion * cv::Vec3d(at[1], at[0], 1);
      flow -= cv::Vec2f(cv::Vec2d(to[0] - at[1], to[1] - at[0]));
    });
    CHECK(share_within(error({60, 12, 270, 165}), {0, 0}, 1) > 0.95);
  }

  TEST_CASE("black and thin frames give finite flow") {
    for (const Size size : {Size{64, 48}, {1920, 16}, {16, 1920}, {10, 10}}) {
      const cv::Mat a = texture(size), black = cv::Mat::zeros(a.size(), CV_8U);
      for (const FlowMethod method : {FlowMethod::match, FlowMethod::dis, FlowMethod::lk, FlowMethod::hs}) {
        CHECK(cv::checkRange(flow_of(host_engine(), a, black, {method})));
        CHECK(cv::norm(flow_of(host_engine(), black, black, {method})) == 0);
      }
    }
  }

  TEST_CASE("a pair's flow is written for OpenCV, as KITTI's and as the wheel, and is scored") {
    const Clip clip;
    clip.run("marey flow in/0.png in/1.png --out f.flo --out wheel.png --preset best");
    const Flow flow = cv::readOpticalFlow(clip / "f.flo");
    CHECK(mean_error(flow(scenery), {-3, 1}) < 0.05);
    CHECK(mean_error(flow({46, 76, 32, 24}), {6, 0}) < 0.1);
    const cv::Vec3b rightwards = cv::imread(clip / "wheel.png").at<cv::Vec3b>(88, 62);
    CHECK((rightwards[2] > 240 && rightwards[0] < 50 && rightwards[1] < 50));

    clip.run("marey flow in/0.png in/1.png --out k.png --format kitti --preset best");
    const cv::Vec3w stored = cv::imread(clip / "k.png", cv::IMREAD_UNCHANGED).at<cv::Vec3w>(30, 150);
    CHECK(stored ==
          cv::Vec3w(1, cvRound(32768 + 64 * flow(30, 150)[1]), cvRound(32768 + 64 * flow(30, 150)[0])));

    cv::writeOpticalFlow(clip / "off.flo", flow + cv::Scalar(1.2, -1.6));
    CHECK_SAYS(clip.run("marey score k.png --truth off.flo"),
               "mean endpoint error 2.000 px over 43200 pixels, of which 100.0%");
    Flow far(flow.size(), {100, 0}), nearly = far + cv::Scalar(4, 0);
    nearly.rowRange(0, 45) += cv::Scalar(2, 0);
    cv::writeOpticalFlow(clip / "far.flo", far);
    cv::writeOpticalFlow(clip / "nearly.flo", nearly);
    CHECK_SAYS(clip.run("marey score nearly.flo --truth far.flo"), "100.0% over 3 px; 25.00% are outliers");
  }

  TEST_CASE("the check marks what is covered or leaves the image") {
    const Clip clip;
    clip.run("marey flow in/0.png in/1.png --preset best --out all.flo --mask valid.png");
    const cv::Mat valid = cv::imread(clip / "valid.png", cv::IMREAD_GRAYSCALE);
    CHECK(cv::mean(valid(scenery))[0] == 255);
    CHECK(cv::mean(valid.colRange(0, 2))[0] < 5);
    CHECK(cv::mean(valid({85, 74, 7, 28}))[0] < 60);
    CHECK(cv::norm(cv::readOpticalFlow(clip / "all.flo"), cv::NORM_INF) < 100);

    clip.run("marey flow in/0.png in/1.png --preset best --out checked.flo --check");
    CHECK(Flow(cv::readOpticalFlow(clip / "checked.flo"))(90, 0)[0] > 1e9);
    CHECK_SAYS(clip.run("marey score checked.flo --truth all.flo"),
               fmt::format("0.000 px over {} pixels", cv::countNonZero(valid)));
  }

  TEST_CASE("a clip gives a file for each pair, named by its first frame, and an overlay") {
    const Clip clip;
    for (const char* method : {"lk", "hs", "dis", "match"}) {
      clip.run(fmt::format("marey flow in --frames 1: --method {} --placement dop --out f --overlay f.mp4",
                           method));
      CHECK(clip.run("ls f") == "000001.flo\n000002.flo\n");
      CHECK(mean_error(cv::readOpticalFlow(clip / "f/000002.flo")(scenery), {-3, 1}) < 0.15);
    }
    clip.run("marey flow in/1.png in/2.png --placement dop --out pair.flo && cmp pair.flo f/000001.flo");
    CHECK_SAYS(clip.run("marey score f --truth f"), "0.000 px over 86400 pixels");
    CHECK(clip.run("ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 f.mp4") ==
          "2\n");
  }

  TEST_CASE("the previous frame's flow leads the search to a step that it would miss") {
    const cv::Mat world = texture({900, 100}, 2, 1);
    Graph graph;
    const auto now =
        graph.add(BuildPyramid{flow_levels({160, 100})}, graph.input<GreyImage>("frame", {160, 100}));
    const FlowValues values = add_flow(graph, graph.previous(now), now, {FlowMethod::dis});
    Pipeline pipeline = host_engine().compile(graph, {values.flow});
    cv::Mat last, frame;
    double found = 0;
    for (int step = 0, left = 0; step <= 45; left += step += 3) {
      last = std::exchange(frame, world({left, 0, 160, 100}).clone());
      const Pending result = pipeline.submit(as_view(frame));
      found = result.get(values.flow)(110, 50).u;
    }
    CHECK(found == doctest::Approx(-45).epsilon(0.01));
    CHECK(std::abs(flow_of(host_engine(), last, frame, {FlowMethod::dis})(50, 110)[0] + 45) > 5);
  }

  TEST_CASE("what flow cannot use is named, and earlier output stays") {
    const Clip clip;
    clip.write("f.flo", "earlier");
    cv::imwrite(clip / "tiny.png", texture({7, 20}));
    clip.run("marey flow in --out good && head -c 999 good/000000.flo >cut.flo");
    for (const auto& [command, says] :
         {std::pair{"flow in/0.png tiny.png --out f.flo", "tiny.png: it is 7x20, but in/0.png is 240x180"},
          {"flow tiny.png tiny.png --out f.flo", "at least 8x8"},
          {"flow in/0.png --out f", "flow takes two frames"},
          {"flow in --out f.flo", "one file holds one pair"},
          {"flow in/*.png --out f", "put a glob in quotes"},
          {"flow in --out f.mp4", "a video is for --overlay"},
          {"score cut.flo --truth good/000000.flo", "cut.flo: it is cut short"},
          {"score f.flo --truth good/000000.flo", "not a Middlebury"},
          {"score in/0.png --truth good/000000.flo", "must be KITTI's"}}) {
      const Outcome outcome = shell(clip, fmt::format("marey {}", command));
      CHECK(outcome.status != 0);
      CHECK_SAYS(outcome.output, says);
    }
    CHECK(contents(clip / "f.flo") == "earlier");
  }
}

TEST_SUITE("flow-data" * doctest::skip(lacks_data())) {
  TEST_CASE("fast cars and a running animal leave few outliers") {
    const Folder folder;
    for (const auto& [preset, most] : {std::pair{"balanced", 40.0}, {"best", 33.0}}) {
      double sum = 0;
      for (const char* pair : {"kitti_fast", "market_5"}) {
        const Outcome outcome = shell(
            folder, fmt::format("marey flow '{0}/a.png' '{0}/b.png' --preset {1} --out f.flo --quiet && "
                                "marey score f.flo --truth '{0}/truth.png'",
                                (data("tune/flow") / pair).string(), preset));
        REQUIRE(outcome.status == 0);
        sum += std::stod(outcome.output.substr(outcome.output.find("; ") + 2));
      }
      CHECK(sum / 2 <= most);
    }
  }

  TEST_CASE("each preset is as accurate on real pairs as its peer") {
    const Folder folder;
    const auto error_of_pair = [&](const char* pair, const char* preset) {
      const Outcome outcome =
          shell(folder, fmt::format("marey flow '{0}/a.png' '{0}/b.png' --preset {1} --out f.flo --quiet && "
                                    "marey score f.flo --truth '{0}/truth.flo'",
                                    (data("flow") / pair).string(), preset));
      REQUIRE(outcome.status == 0);
      return std::stod(outcome.output.substr(std::strlen("mean endpoint error")));
    };
    double fast = 0, best = 0;
    for (const auto& [pair, dis_medium] :
         {std::pair{"Dimetrodon", 0.155}, {"Grove2", 0.317}, {"RubberWhale", 0.222}, {"Urban2", 0.650}}) {
      CHECK(error_of_pair(pair, "balanced") <= dis_medium);
      fast += error_of_pair(pair, "fast") / 4, best += error_of_pair(pair, "best") / 4;
    }
    CHECK(fast <= 0.537);
    CHECK(best <= 0.187);
    for (const auto& [preset, peer] : {std::pair{"fast", 2.455}, {"balanced", 1.945}, {"best", 1.715}})
      CHECK(error_of_pair("cave_2", preset) <= peer);
  }
}

}  // namespace marey::test
