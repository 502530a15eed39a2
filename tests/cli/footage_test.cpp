// Whole jobs on footage that is deep, anamorphic, turned or damaged.
#include <opencv2/imgproc.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/turned_video.hpp"

namespace marey::test {
namespace {

/// Writes deep/, the workspace's frames as `gain` times their levels plus `offset`.
void write_deep_frames(const Workspace& w, double gain, double offset) {
  std::filesystem::create_directory(w / "deep");
  for (int frame = 0; frame < 8; ++frame) {
    cv::Mat deep;
    MovingScene().frame_at(frame).convertTo(deep, CV_16U, gain, offset);
    cv::imwrite(w / fmt::format("deep/{}.png", frame), deep);
  }
}

cv::Mat unchanged(const Workspace& w, const std::string& name) {
  return cv::imread(w / name, cv::IMREAD_UNCHANGED);
}

/// Rows of x, y, scale and angle.
std::vector<std::array<double, 4>> colmap_keypoints(const Path& file) {
  std::istringstream text(contents(file));
  std::vector<std::array<double, 4>> keypoints;
  std::string line;
  for (std::getline(text, line); std::getline(text, line);) {
    std::istringstream numbers(line);
    for (double& number : keypoints.emplace_back()) numbers >> number;
  }
  return keypoints;
}

}  // namespace

TEST_SUITE("inputs") {
  TEST_CASE(
      "12 bits give the objects and the features of 8, from a file and from a pipe, and report their range") {
    const Workspace w;
    write_deep_frames(w, 16, 0);
    w.run(
        "ffmpeg -v error -i deep/%d.png -c:v ffv1 deep.mkv && marey motion in --out plain && marey features "
        "in/0.png --out plain.txt");
    const std::vector<double> expected = w.column("plain/objects.csv", "x");
    REQUIRE(expected.size() >= 6);
    for (const std::string input : {"deep", "deep.mkv", "- <deep.mkv"}) {
      CAPTURE(input);
      w.run("marey motion --out m --report r.json " + input);
      const std::vector<double> found = w.column("m/objects.csv", "x");
      REQUIRE(found.size() == expected.size());
      CHECK(cv::norm(found, expected, cv::NORM_INF) <= 2);
      CHECK(w.json("r.json")["white_value"] < 4096);
      CHECK(w.json("r.json")["white_value"] > 3000);
    }
    w.run("marey motion deep --value-range 0:4080 --out m && cmp m/objects.csv plain/objects.csv");
    w.run("marey features deep/0.png --out deep.txt");
    CHECK(colmap_keypoints(w / "deep.txt").size() >= colmap_keypoints(w / "plain.txt").size());
    CHECK(shell(w, "marey motion deep --value-range 9:9 --out m").status == 2);
  }

  TEST_CASE("a pair has one scale, so a hot spot in one image does not change its flow") {
    const Workspace w;
    cv::Mat wall;
    texture({280, 200}).convertTo(wall, CV_16U, 0.8, 7700);
    cv::imwrite(w / "a.png", wall({10, 10, 256, 180}));
    const cv::Mat second = wall({7, 12, 256, 180}).clone();
    second({0, 0, 8, 8}).setTo(8100);
    cv::imwrite(w / "b.png", second);
    const Outcome outcome = shell(w, "marey flow a.png b.png --method lk --out f.flo");
    CHECK_SAYS(outcome.output, " to 8100 are scaled");
    CHECK(outcome.output.find("are scaled") == outcome.output.rfind("are scaled"));
    std::string bytes = contents(w / "f.flo");
    const cv::Scalar flow = cv::mean(cv::Mat(180, 256, CV_32FC2, &bytes[12])({30, 30, 196, 120}));
    CHECK(cv::norm(flow - cv::Scalar(3, -2)) < 0.1);
  }

  TEST_CASE("filter keeps the values of deep images, or says that the output cannot") {
    const Workspace w;
    cv::Mat deep(120, 160, CV_16UC3), floats, expected;
    cv::RNG(1).fill(deep, cv::RNG::UNIFORM, 3000, 60000);
    deep.convertTo(floats, CV_32F, 0.01, -100);
    cv::imwrite(w / "deep.png", deep);
    cv::imwrite(w / "floats.pfm", floats);
    for (const std::string& where : {std::string(" --device none"), on_device}) {
      CAPTURE(where);
      w.run("marey filter deep.png --apply resize:1 --out same.png" + where);
      CHECK(cv::norm(unchanged(w, "same.png"), deep, cv::NORM_INF) == 0);
      w.run("marey filter floats.pfm --apply gaussian:1.5 --out f" + where);
      cv::GaussianBlur(floats, expected, {11, 11}, 1.5);
      CHECK(cv::norm(unchanged(w, "f/000000.tif"), expected, cv::NORM_INF) < 0.01);
    }

    write_deep_frames(w, 1, 7700);
    w.run(
        "marey filter deep/0.png --apply sobel:x --out edges.tif && marey filter deep/0.png --apply equalise "
        "--out flat.png");
    cv::Sobel(unchanged(w, "deep/0.png"), expected, CV_32F, 1, 0);
    cv::Mat(cv::abs(expected)).convertTo(expected, CV_16U);
    CHECK(cv::norm(unchanged(w, "edges.tif"), expected, cv::NORM_INF) == 0);
    CHECK(cv::mean(unchanged(w, "flat.png"))[0] == doctest::Approx(32768).epsilon(0.02));

    for (const std::string name : {"a.bmp", "a.mp4"}) {
      CHECK_SAYS(
          shell(w, "marey filter deep/0.png --apply grey --value-range 7700:7955 --quiet --out " + name)
              .output,
          "warning: " + name + " cannot keep the depth of deep/0.png");
    }
    CHECK(cv::norm(unchanged(w, "a.bmp"), unchanged(w, "in/0.png"), cv::NORM_INF) == 0);
    CHECK(shell(w, "marey filter deep/0.png --apply threshold:99 --value-range 7700:7955 --quiet --out t.png")
              .output == "");
    CHECK(cv::norm(unchanged(w, "t.png"), unchanged(w, "in/0.png") > 99, cv::NORM_INF) == 0);
  }

  TEST_CASE("every video that is written has the input's shape of pixels") {
    const Workspace w;
    w.run("ffmpeg -v error -i in/%d.png -vf setsar=64/45 -pix_fmt yuv420p wide.mp4");
    w.run(turning_command("wide.mp4", 90, "turned.mp4"));
    for (const auto& [command, aspect] :
         std::map<std::string, std::string>{{"filter wide.mp4 --apply gaussian:1 --out", "64:45"},
                                            {"filter wide.mp4 --apply resize:256x135 --out", "1:1"},
                                            {"filter turned.mp4 --apply grey --out", "45:64"},
                                            {"filter in --apply resize:90x50 --out", "1:1"},
                                            {"motion wide.mp4 --out m --overlay", "64:45"},
                                            {"track wide.mp4 --out t.csv --overlay", "64:45"},
                                            {"flow wide.mp4 --out f --overlay", "64:45"}}) {
      const std::string video = command.starts_with("filter") ? "o.mp4" : "o.mkv";
      w.run(fmt::format("marey {} {}", command, video));
      CAPTURE(command);
      CHECK(
          shell(w, "ffprobe -v error -show_entries stream=sample_aspect_ratio -of csv=p=0 " + video).output ==
          aspect + "\n");
    }
  }

  TEST_CASE("features for COLMAP lie in the stored pixels of a photograph that EXIF turns") {
    const Workspace w;
    cv::imwrite(w / "stored.jpg", texture({200, 120}));
    w.run("marey features stored.jpg --out stored.txt --device none");
    REQUIRE(colmap_keypoints(w / "stored.txt").size() > 20);
    for (const int orientation : {2, 3, 6, 8}) {
      w.write("phone.jpg", with_exif_orientation(contents(w / "stored.jpg"), orientation));
      w.run("marey features phone.jpg --out phone.txt --device none && cmp stored.txt phone.txt");
    }
  }

  TEST_CASE("a COLMAP rig takes such a photograph as it is stored") {
    const Workspace w;
    cv::imwrite(w / "stored.jpg", texture({200, 120}));
    w.write("model/cameras.txt", "1 SIMPLE_RADIAL 200 120 150 90 50 0.2\n");
    w.write("model/images.txt", "1 1 0 0 0 0 0 0 1 phone.jpg\n\n");
    for (const int orientation : {3, 6}) {
      w.write("phone.jpg", with_exif_orientation(contents(w / "stored.jpg"), orientation));
      w.run(
          "for name in stored phone; do marey filter $name.jpg --rig model --apply undistort --out "
          "$name.png; done; "
          "cmp stored.png phone.png");
    }
  }

  TEST_CASE("jobs pass over a damaged stretch: with true rows, no flow across it, and the body found again") {
    const Workspace w;
    w.run(
        "marey demo --out d --length 40 --view-count 3 --device none && "
        "ffmpeg -v error -i d/scene/cam2.mp4 -g 8 -bf 0 -sc_threshold 0 -movflags faststart hole.mp4");
    const Outcome keys =
        shell(w, "ffprobe -v error -show_entries packet=pos,flags -of csv=p=0 hole.mp4 | grep K | sed -n 3p");
    std::string bytes = contents(w / "hole.mp4");
    std::fill_n(&bytes.at(std::stoul(keys.output) + 100), 400, '\0');  // Within frame 16.
    w.write("hole.mp4", bytes);

    const std::string named = "warning: hole.mp4: frames 16 to 23 (";
    CHECK_SAYS(shell(w, "marey motion hole.mp4 --out m --quiet").output, named);
    const std::vector<double> frames = w.column("m/camera.csv", "frame"),
                              times = w.column("m/camera.csv", "time_s");
    REQUIRE(frames.size() == 32);
    CHECK((frames[15] == 15 && frames[16] == 24));
    CHECK(times[16] == doctest::Approx(24 * times[1]).epsilon(1e-3));
    w.run(
        "marey flow hole.mp4 --preset fast --out f && test -s f/000014.flo -a ! -e f/000015.flo -a -s "
        "f/000024.flo");

    const Outcome body =
        shell(w,
              "marey body --rig d/scene/calibration.toml --backgrounds d/scene/empty?.mp4 --device none "
              "--views d/scene/cam1.mp4 hole.mp4 d/scene/cam3.mp4 --out j.csv");
    CHECK(body.status == 0);
    CHECK_SAYS(body.output, named);
    const auto rows = read_number_table(w / "j.csv", {"frame", "pelvis_x", "pelvis_y"});
    const auto truth = read_number_table(w / "d/scene/truth.csv", {"frame", "pelvis_x", "pelvis_y"});
    REQUIRE(rows.size() == 40);
    for (int frame = 0; frame < 40; ++frame) {
      CAPTURE(frame);
      REQUIRE(rows[frame].cells[1].has_value() == (frame < 16 || frame > 23));
      for (const int axis : {1, 2})
        CHECK(std::abs(rows[frame].cells[axis].value_or(*truth[frame].cells[axis]) -
                       *truth[frame].cells[axis]) < 0.06);
    }
  }
}

}  // namespace marey::test
