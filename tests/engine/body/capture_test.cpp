// What a lab's recordings bring: colour, other worlds, cameras out of step, gaps, and mistakes.
#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/number_table.hpp"
#include "tests/support/walker_scene.hpp"

namespace marey::test {
namespace {

constexpr int frames = WalkerScene::frames;

/// A mask folder as a lossless video.
std::string to_video(const std::string& folder, const std::string& rate, const std::string& filter) {
  return fmt::format("ffmpeg -v error -r {} -i {}/%06d.png {} -c:v ffv1 {}.mkv", rate, folder, filter,
                     folder);
}

float height_of(const body::JointsRow& row) { return (*row.joints)[body::head_top_joint][1]; }

}  // namespace

TEST_SUITE("capture") {
  TEST_CASE(
      "colour video is tracked through exposure drift and past a passer-by, with stills as backgrounds") {
    const WalkerScene scene;
    check_tracked(scene.error_of_run("", WalkerScene::videos));

    scene.run(
        "for i in 1 2 3 4; do ffmpeg -v error -i empty$i.mp4 still$i.png && "
        "ffmpeg -v error -i cam$i.mp4 -vf "
        "\"format=gbrp,geq=r='r(X,Y)*(1-N/110)':g='g(X,Y)*(1-N/100)':b='b(X,Y)*(1-N/90)'\" "
        "-c:v ffv1 dim$i.mkv; done && ffmpeg -v error -i dim2.mkv -f lavfi -i color=purple:30x170:r=50 "
        "-filter_complex "
        "'overlay=x=20+12*n:y=60:shortest=1' -c:v ffv1 passed.mkv && mv passed.mkv dim2.mkv");
    check_tracked(scene.error_of_run("", "--views dim?.mkv --backgrounds still?.png"), 35);
  }

  TEST_CASE("one rig in any unit and any way up gives the same person, upright in the exports") {
    const double quarter = CV_PI / 2;
    const Camera first = WalkerScene::stage().rig().cameras.front();
    const cv::Affine3d into_first(cv::Matx33f(first.rotation), cv::Vec3f(first.translation));
    for (const auto& [world, units, says] :
         {std::tuple{cv::Affine3d(cv::Vec3d{-quarter, 0, 0}, {2, -1, 5}), 1000.0, "in mm with y up"},
          {cv::Affine3d(cv::Vec3d{2 * quarter, 0, 0}, {2, -1, 5}), 1.0, "in m with -z up"},
          {cv::Affine3d(cv::Vec3d{0.7, 0.4, 0}, {2, -1, 5}), 100.0, "in cm with (0."},
          {into_first, 1.0, "in m with ("}}) {
      const WalkerScene scene;
      scene.move_world(world, units);
      const Outcome outcome = scene.track("--out out.trc");
      CHECK_SAYS(outcome.output, says);
      CHECK_SAYS(outcome.output, "a subject 1.7");
      check_tracked(scene.error());
      const auto upright = scene.rows("out.trc");
      for (const int frame : {0, frames - 1})
        CHECK(std::abs(height_of(upright.at(frame)) -
                       demo::walker_at(frame / 50.0).joints[body::head_top_joint][2]) < 0.06);
    }
  }

  TEST_CASE("with nobody in view the rows are empty and named, and tracking resumes") {
    const WalkerScene scene;
    scene.blank(0, 3);
    scene.blank(16, 22);
    CHECK_SAYS(scene.track("--smooth 8").output, "warning: nobody was found in frames 0-2, 16-21");
    auto truth = scene.rows("truth.csv");
    for (const body::JointsRow& row : scene.rows()) {
      CHECK(row.joints.has_value() == (row.frame >= 3 && (row.frame < 16 || row.frame >= 22)));
      if (!row.joints) truth.at(row.frame).joints.reset();
    }
    CHECK(scene.rows().size() == frames);
    CHECK(body::joint_error(scene.rows(), truth).limbs_mm < 35);
  }

  TEST_CASE("a jump in the footage is recovered from") {
    const WalkerScene scene;
    scene.run("for c in 1 2 3 4; do rm cam$c/00000[6-9].png cam$c/00001?.png cam$c/00002[0-3].png; done");
    for (const char* seed : {"--seed 0", "--seed 1", "--seed 2"}) {
      REQUIRE(scene.track(seed).status == 0);
      auto rows = scene.rows();
      for (body::JointsRow& row : rows) row.frame += row.frame >= 6 ? 18 : 0;
      const auto truth = scene.rows("truth.csv");
      check_tracked(body::joint_error(rows, {truth.begin() + 24, truth.end()}), 35);
    }
  }

  TEST_CASE("a causal start gives rows that no later frame changes") {
    const WalkerScene scene;
    CHECK(scene.error_of_run("--start-frames 1 --frames :12").limbs_mm < 40);
    const std::string longer = contents(scene / "out.csv");
    REQUIRE(scene.track("--start-frames 1 --frames :4").status == 0);
    CHECK(longer.starts_with(contents(scene / "out.csv")));
  }

  TEST_CASE("a saved shape is used again as it is, by another body too") {
    const WalkerScene scene;
    REQUIRE(scene.track("--save-shape first.toml").status == 0);
    CHECK(contents(scene / "first.toml").starts_with("version = 1\n"));
    check_tracked(scene.error_of_run("--shape first.toml --frames 20: --save-shape second.toml"));
    CHECK(contents(scene / "second.toml") == contents(scene / "first.toml"));
    CHECK(scene.error_of_run("--shape first.toml --model cones --frames :8").limbs_mm < 60);

    scene.run("sed -i 's/^stature = .*/stature = 175/' first.toml");
    CHECK_SAYS(scene.track("--shape first.toml").output, "first.toml: stature must be");
    scene.run("sed -i 's/^version = 1/version = 2/' second.toml");
    CHECK(scene.track("--shape second.toml").status == 1);
  }

  TEST_CASE("a limb that the silhouettes lack, and frames that fit badly, are named") {
    const WalkerScene scene;
    CHECK(scene.track("").output.find("distrust") == std::string::npos);
    const demo::Stage stage = WalkerScene::stage();
    for (int i = 4 * 18; i < 4 * 24; ++i) {
      demo::Figure figure = demo::walker_at((i / 4) / 50.0);  // NOLINT(bugprone-integer-division)
      const Vec3 wrist = figure.joints[body::left_arm + 2];
      std::erase_if(figure.flesh, [&](const demo::Ellipsoid& part) {
        return part.colour.red > 180 && length(part.centre - wrist) < 0.3;
      });
      cv::Mat mask(300, 400, CV_8U);
      stage.render(figure, i % 4, {mask.data, {400, 300}});
      cv::imwrite(scene / fmt::format("cam{}/{:06}.png", i % 4 + 1, i / 4), mask);
    }
    CHECK_SAYS(scene.track("--limb-confidence").output, "distrust the left arm in frame");
    const auto table = read_number_table(scene / "out.csv", {"left_arm_confidence", "right_leg_confidence"});
    CHECK(*table.at(21).cells[0] < *table.at(10).cells[0] - 0.3);
    CHECK(*table.at(21).cells[1] > 0.8);

    for (int view = 1; view <= 4; ++view) {
      const std::string path = scene / fmt::format("cam{}/000027.png", view);
      cv::Mat mask = cv::imread(path, cv::IMREAD_GRAYSCALE);
      cv::dilate(mask, mask, cv::Mat(), {-1, -1}, 4);
      cv::imwrite(path, mask);
    }
    CHECK_SAYS(scene.track("").output, "distrust frame 27, where the body fits poorly");
  }

  TEST_CASE("chosen cameras, half-size footage and a later start all work") {
    const WalkerScene scene;
    scene.run(to_video("cam2", "50", "-vf scale=200:150 -frames:v 28"));
    const Outcome outcome =
        scene.track("--cameras cam4 cam2 cam1 --frames 10: --fps 50", "--silhouettes cam4 cam2.mkv cam1");
    CHECK_SAYS(outcome.output, "the intrinsics are scaled");
    CHECK_SAYS(outcome.output, "cam2.mkv ends first");
    CHECK_SAYS(contents(scene / "out.csv"), "right_toe_z\n10,0.200000,");
    CHECK(scene.rows().size() == 18);
    CHECK(scene.error().limbs_mm < 45);
  }

  TEST_CASE("frames are paired by time over the overlap, and a late camera is found") {
    const WalkerScene scene;
    scene.run(to_video("cam1", "50", "") + " && " + to_video("cam2", "50", "-vf fps=100") + " && " +
              to_video("cam3", "50", "-vf tpad=start=3:start_mode=clone") + " && " +
              to_video("cam4", "49.95", "-frames:v 29"));
    const Outcome outcome = scene.track("", "--silhouettes cam?.mkv");
    CHECK_SAYS(outcome.output, "paired by time");
    CHECK_SAYS(outcome.output, "camera 'cam3' has a lag of 3 frames");
    CHECK(scene.rows().size() == 29);
    check_tracked(scene.error());

    check_tracked(scene.error_of_run("--lags 0 0 3 0 --frames :6", "--silhouettes cam?.mkv"));
    CHECK_SAYS(scene.run("marey rig calibration.toml --silhouettes cam?.mkv"), "has a lag of 3 frames");
  }

  TEST_CASE("a rig that does not fit its views is named, and earlier output stays") {
    const WalkerScene scene;
    scene.write("out.csv", "earlier");
    scene.run(to_video("cam2", "50", "-vf transpose") +
              " && ffmpeg -v error -i empty2.mp4 -vf scale=200:150 small.png");
    for (const auto& [inputs, says] :
         {std::pair{"--silhouettes cam1 cam2 cam3", "calibration.toml: 4 cameras are in use"},
          {"--silhouettes cam1 cam2.mkv cam3 cam4",
           "camera 'cam2' in calibration.toml is calibrated for 400x300; turn"},
          {"--silhouettes cam1 cam2 cam3 cam9", "cam9: no such file"},
          {"--silhouettes cam1 cam3 cam2 cam4", "cameras 'cam2' and 'cam3' far better the other way round"},
          {"--silhouettes cam?.mp4", "must be white on black"},
          {"--views cam?.mp4 --backgrounds empty1.mp4 small.png empty3.mp4 empty4.mp4",
           "small.png: this background is 200x150"},
          {"--views empty?.mp4 --backgrounds empty?.mp4", "shows a subject"}}) {
      const Outcome outcome = scene.track("--quiet", inputs);
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, says);
      CHECK(std::ranges::count(outcome.output, '\n') == 1);
    }
    CHECK(scene.track("--preset paper", "--views cam?.mp4").status == 2);
    CHECK(contents(scene / "out.csv") == "earlier");
  }

  TEST_CASE("marey rig converts a rig to metres, and checks it against footage") {
    const WalkerScene scene;
    scene.move_world(cv::Affine3d::Identity(), 1000);
    CHECK_SAYS(scene.run("marey rig calibration.toml --unit mm --out metres.toml"), "4 cameras");
    CHECK_SAYS(scene.run(fmt::format("marey rig metres.toml {}", WalkerScene::videos)),
               "the rig fits its views; it is in m with z up, and the subject is 1.7");

    scene.run(
        "for f in cam4/*; do ffmpeg -v error -y -i $f -vf scroll=vpos=0.08 moved.png && mv moved.png $f; "
        "done");
    const Outcome outcome =
        shell(scene, fmt::format("marey rig metres.toml {} --out new.toml", WalkerScene::masks));
    CHECK(outcome.status == 1);
    CHECK_SAYS(outcome.output, "cam4 as 'cam4' is off");
    CHECK(!exists(scene / "new.toml"));
  }
}

}  // namespace marey::test
