#include <fmt/ranges.h>
#include "io/frame_source.hpp"

#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("cli") {
  TEST_CASE("corners are written strongest first, inside the mask, the same from host and device") {
    const Workspace w;
    cv::Mat mask = cv::Mat::zeros(180, 240, CV_8U);
    mask.colRange(120, 240) = 255;
    cv::imwrite(w / "mask.png", mask);
    const std::string command = "marey corners in/0.png --mask mask.png --max-corners 30 --method harris";
    w.run(command + " --device none --out new/folder/host.csv && " + command + on_device + " --out folder");
    CHECK(contents(w / "new/folder/host.csv").starts_with("x,y,score\n"));
    CHECK(contents(w / "new/folder/host.csv") == contents(w / "folder/corners.csv"));
    CHECK(w.column("folder/corners.csv", "x").size() == 30);
    CHECK(std::ranges::min(w.column("folder/corners.csv", "x")) >= 120);
    CHECK(std::ranges::is_sorted(w.column("folder/corners.csv", "score"), std::greater{}));
  }

  TEST_CASE("given points keep their rows as ids, and one that ends says why, once") {
    const Workspace w;
    w.write("p.csv", "x,y\n-5,-5\n200,30\nnan,3\n");
    w.run("marey track in --points p.csv --frames 2:5 --fps 10 --out t.csv");
    CHECK(contents(w / "t.csv")
              .starts_with(
                  "frame,time_s,id,x,y,speed,direction,status\n2,0.200000,0,-5.000,-5.000,0.000,0.0,outside\n"
                  "2,0.200000,1,200.000,30.000,0.000,0.0,ok\n2,0.200000,2,nan,3.000,0.000,0.0,outside\n3,0."
                  "300000,1,"));
    CHECK(w.column("t.csv", "id") == std::vector<double>{0, 1, 2, 1, 1});
    CHECK(w.column("t.csv", "x").back() == doctest::Approx(194).epsilon(1e-4));
    CHECK(w.column("t.csv", "speed").back() == doctest::Approx(std::hypot(3, 1)).epsilon(0.01));
    CHECK(w.column("t.csv", "direction").back() == doctest::Approx(161.6).epsilon(0.01));
  }

  TEST_CASE("motion writes its files, an overlay, a report and a trace") {
    const Workspace w;
    w.run(
        "marey motion in --out m --save-masks --max-corners 300 --overlay o.mp4 --report r.json --trace "
        "t.json --pin close=host" +
        on_device);
    CHECK(contents(w / "m/objects.csv").starts_with("frame,time_s,id,x,y,width,height,area\n1,0.040000,0,"));
    CHECK(w.column("m/camera.csv", "h13").at(7) == doctest::Approx(-3).epsilon(0.05));
    CHECK(cv::countNonZero(cv::imread(w / "m/masks/000007.png", cv::IMREAD_UNCHANGED) == 255) ==
          w.column("m/objects.csv", "area").back());
    CHECK(io::open_source(w / "o.mp4")->expected_frames() == 8);

    const auto report = w.json("r.json");
    CHECK(report["frames"] == 8);
    CHECK(report["settings"]["max-corners"] == 300);
    for (const auto& task : report["tasks"]) {
      const bool is_serial = task["name"] == "objects" || task["name"] == "mark_objects";
      CHECK(task["placed"] == (is_serial || task["name"] == "close" ? "host" : "device"));
      CHECK((task["dop"] >= 1 && task["ms"] > 0 && !task["reason"].get<std::string>().empty()));
    }
    for (const char* lane : {"reader 0", "device upload", "device compute", "device download",
                             "device launches", "device kernels", "host 0", "writer", "write overlay"})
      CHECK_SAYS(w.json("t.json").dump(), lane);
  }

  TEST_CASE("a pin moves only its task, and a settings file can hold pins and the device") {
    const Workspace w;
    const auto on_devices = [&](const std::string& options) {
      w.run("marey track in --max-corners 50 --out t.csv --report r.json " + options);
      std::vector<std::string> names;
      const auto report = w.json("r.json");
      for (const auto& task : report["tasks"]) {
        if (task["placed"] != "host") names.push_back(task["name"]);
      }
      return fmt::to_string(fmt::join(names, " "));
    };
    CHECK(on_devices("").empty());  // The clip is too small for a GPU.
    CHECK(on_devices("--pin pyramid=device") == "pyramid");
    CHECK(on_devices("--pin pyramid=host --pin response=host").empty());

    w.write(
        "s.toml",
        fmt::format("device = '{}'\nplacement = 'device'\nthreads = 1\npin = ['corners=host', 'refill=host']",
                    device_name()));
    CHECK(on_devices("--config s.toml") == "pyramid track");
    CHECK(on_devices("--config s.toml --pin track=host") == "pyramid corners refill");
    w.write("one.toml", "pin = 'pyramid=device'");
    CHECK(on_devices("--config one.toml") == "pyramid");
    CHECK(on_devices("--config one.toml --device none").empty());
    w.write("bad.toml", "pin = ['pyramid']");
    CHECK_SAYS(shell(w, "marey track in --out t.csv --config bad.toml").output, "bad.toml: pin is 'pyramid'");
  }

  TEST_CASE("without overlap the bytes are the same") {
    const Workspace w;
    w.run("marey track in --max-corners 100 --out a.csv" + on_device +
          " && marey track in --max-corners 100 --out b.csv --no-overlap" + on_device);
    CHECK(w.column("a.csv", "id").size() >= 800);
    CHECK((contents(w / "a.csv") == contents(w / "b.csv")));
  }

  TEST_CASE("options override the settings file") {
    const Workspace w;
    w.write("s.toml", "version = 1\nmax-corners = 5\nsubpixel = true\n");
    w.run(
        "marey corners in/0.png --config s.toml --out a.csv && marey corners in/0.png --config s.toml "
        "--max-corners 9 --subpixel=false --out b.csv");
    CHECK(w.column("a.csv", "x").size() == 5);
    CHECK(w.column("b.csv", "x").size() == 9);
    CHECK(std::ranges::any_of(w.column("a.csv", "x"), [](double x) { return x != std::round(x); }));
    for (const double x : w.column("b.csv", "x")) CHECK(x == std::round(x));
  }

  TEST_CASE("with no OpenCL driver everything runs on the host, and says so") {
    const Workspace w;
    w.write("broken/missing.icd", "libno-such-driver.so\n");
    for (const char* vendors : {"in", "broken"}) {
      const std::string without =
          fmt::format("unset OCL_ICD_FILENAMES; export OCL_ICD_VENDORS=$PWD/{}; ", vendors);
      const Outcome job = shell(w, without + "marey motion in --out m --placement device");
      CHECK(job.status == 0);
      CHECK_SAYS(job.output, "running on the host alone");
      CHECK_SAYS(job.output, "no OpenCL driver");
      CHECK_SAYS(shell(w, without + "marey devices").output, "no OpenCL driver");
    }
  }

  TEST_CASE("devices are listed as JSON, and checked") {
    const Workspace w;
    w.run("marey devices --json --check > d.json");
    const auto device = w.json("d.json")["devices"].at(device_engine().device()->index);
    CHECK(device["name"] == device_engine().device()->name);
    CHECK(device["check"] == "ok");
  }

  TEST_CASE("wrong usage exits with 2, bad input with 1, and neither touches earlier output") {
    const Workspace w;
    w.write("t.csv", "earlier");
    w.write("empty.mp4", "");
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"in --window 8", 2, "must be odd"},
        {"in --max-corners 0", 2, "from 1 to 65536"},
        {"in --frames 5", 2, "A:B"},
        {"in --pin nothing=host", 2, "the tasks are"},
        {"in --overlay o.gif", 2, ".mp4"},
        {"in --report t.csv", 2, "two outputs"},
        {"in --points t.csv", 1, "t.csv: no line names"},
        {"in/0.png --trace in/0.png", 2, "would be overwritten"},
        {"in --report in/1.png", 2, "would be overwritten"},
        {"in --points ''", 2, "points is empty"},
        {"missing.mp4", 1, "missing.mp4: no such file"},
        {"empty.mp4", 1, "empty.mp4: the file is empty"},
        {"in --frames 50:", 1, "in: it ends before frame 50"},
        {"in --device 'no such'", 1, "no OpenCL device is"}};
    for (const auto& [arguments, status, says] : cases) {
      const Outcome outcome = shell(w, "marey track --quiet --out t.csv " + arguments);
      CHECK(outcome.status == status);
      CHECK_SAYS(outcome.output, says);
      CHECK(std::ranges::count(outcome.output, '\n') == 1);
    }
    CHECK(shell(w, "marey track in").status == 2);
    CHECK(shell(w, "marey").status == 2);
    CHECK(contents(w / "t.csv") == "earlier");
    CHECK(shell(w, "ls -A").output == "empty.mp4\nin\nt.csv\n");
  }

  TEST_CASE(
      "masks never replace their own input, and a folder in the overlay's place stops the run at once") {
    const Workspace w;
    w.run("mkdir m o.mp4 && mv in m/masks && mv m/masks/0.png m/masks/000000.png");
    CHECK_SAYS(shell(w, "marey motion 'm/masks/*.png' --out m --save-masks").output, "is an input");
    CHECK_SAYS(shell(w, "marey motion m/masks --out m --overlay o.mp4").output, "o.mp4: this is a folder");
    CHECK(shell(w, "marey track m/masks --out a.csv --out b.csv").status == 2);
    CHECK(shell(w, "ls m; ls m/masks | wc -l").output == "masks\n8\n");
  }

  TEST_CASE("input that breaks off leaves the finished frames in valid files") {
    const Workspace w;
    w.write("in/6.png", contents(w / "in/6.png").substr(0, 2000));
    const Outcome outcome = shell(w, "marey motion in --out m --save-masks --overlay o.mp4 --quiet");
    CHECK(outcome.status == 1);
    CHECK(outcome.output == "marey: in/6.png: the image is cut short\n");
    CHECK(w.column("m/camera.csv", "frame").size() == 6);
    CHECK(exists(w / "m/masks/000005.png"));
    CHECK(io::open_source(w / "o.mp4")->expected_frames() == 6);
  }

  TEST_CASE("an interrupt exits with 130 and leaves whole rows") {
    const Workspace w;
    w.run(
        "ffmpeg -v error -stream_loop 9999 -i in/%d.png -frames:v 8 -c:v ffv1 short.mkv && ffmpeg -v error "
        "-stream_loop 400 -i short.mkv -c copy long.mkv");
    // The signal goes out as soon as some rows have reached the draft.
    const Outcome outcome =
        shell(w,
              "marey track long.mkv --device none --out t/t.csv & while kill -0 $! && [ -z \"$(find t -size "
              "+8k -type f)\" ]; do sleep 0.02; done; kill -INT $!; wait $!");
    CHECK(outcome.status == 130);
    CHECK(contents(w / "t/t.csv").ends_with("ok\n"));
    CHECK(w.column("t/t.csv", "frame").back() < 3000);
  }

  TEST_CASE("the demo leaves an overlay, the joints and their error, which score confirms") {
    const Folder folder;
    REQUIRE(shell(folder, "marey demo --length 10 --quiet").status == 0);
    CHECK(io::open_source(folder / "demo/overlay.mp4")->expected_frames() == 10);
    const std::string error = contents(folder / "demo/error.txt");
    CHECK(std::stod(error.substr(error.find_first_of("0123456789"))) < 30);
    CHECK(shell(folder, "marey score demo/joints.csv --truth demo/scene/truth.csv").output == error);
  }
}

}  // namespace marey::test
