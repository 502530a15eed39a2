#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

const std::string as_stream = "ffmpeg -v error -i in/%d.png -c:v ffv1 -f nut ";

}  // namespace

TEST_SUITE("cli") {
  TEST_CASE("a job outlives its device, with one warning and every frame") {
    const Workspace w;
    w.run("marey track in --device none --out host.csv");
    for (const char* fault : {"clEnqueueNDRangeKernel 70", "clEnqueueNDRangeKernel 70 lost",
                              "clBuildProgram 1 lost", "clCreateBuffer 9"}) {
      const Outcome outcome =
          shell(w, with_fault(fault) + "marey track in --out t.csv --report r.json --quiet" + on_device);
      INFO(fault, ": ", outcome.output);
      REQUIRE(outcome.status == 0);
      CHECK(outcome.output.starts_with("marey: warning: "));
      CHECK(outcome.output.find("warning", 10) == std::string::npos);
      CHECK(w.json("r.json")["frames"] == 8);
      const auto rows = static_cast<double>(w.column("t.csv", "frame").size());
      CHECK(rows == doctest::Approx(static_cast<double>(w.column("host.csv", "frame").size())).epsilon(0.02));
    }
  }

  TEST_CASE("a platform with no device is named, with the hint for rusticl") {
    const Workspace w;
    w.write("vendors/rusticl.icd", "libRusticlOpenCL.so.1\n");
    const Outcome outcome = shell(w,
                                  "unset OCL_ICD_FILENAMES RUSTICL_ENABLE; OCL_ICD_VENDORS=$PWD/vendors "
                                  "marey motion in --out m --placement device");
    CHECK(outcome.status == 0);
    CHECK_SAYS(outcome.output, "running on the host alone");
    CHECK_SAYS(outcome.output, "set RUSTICL_ENABLE");
  }

  TEST_CASE("eight cold starts at once all give the right result, and compile each program once") {
    const Workspace w;
    const std::string job = "marey filter in/0.png --apply threshold --quiet";
    w.run(job + " --device none --out host.png");
    const Outcome outcome =
        shell(w, "for i in 1 2 3 4 5 6 7 8; do XDG_CACHE_HOME=$PWD/cold MAREY_BUILD_LOG=built " +
                     with_fault("") + job + on_device +
                     " --out $i.png & done; wait; for i in 1 2 3 4 5 6 7 8; do cmp $i.png host.png; done");
    CHECK_MESSAGE(outcome.output.empty(), outcome.output);
    CHECK(shell(w, "ls cold/marey/programs | cut -d. -f2- | sort | xargs").output == "bin verdict\n");
    REQUIRE(!contents(w / "built").empty());
    CHECK(shell(w, "sort built | uniq --repeated").output.empty());
  }

  TEST_CASE("a small input is not worth a device's start, unless one is named") {
    const Workspace w;
    CHECK_SAYS(shell(w, "marey motion in --out m").output, "too small");
    CHECK_SAYS(shell(w, "marey motion in --out m --device 0").output,
               "running on " + list_devices().devices[0].name);
  }

  TEST_CASE("a split task is reported as split, and one that cannot be is refused") {
    const Workspace w;
    const std::string job = "marey track in --out t.csv --report r.json" + on_device;
    w.run(job + " --pin track=split");
    const auto tasks = w.json("r.json")["tasks"];
    const auto track = *std::ranges::find_if(tasks, [](const auto& task) { return task["name"] == "track"; });
    CHECK(track["placed"] == "split");
    CHECK_SAYS(track["device"], "host 50%");
    CHECK_SAYS(shell(w, job + " --pin corners=split").output, "cannot split 'corners'");
  }

  TEST_CASE("piped video gives the file's result") {
    const Workspace w;
    w.run(as_stream + "clip.nut && mkfifo pipe && marey track clip.nut --out file.csv --frames 2:");
    w.run("cat clip.nut | marey track - --out stdin.csv --frames 2:");
    w.run("cat clip.nut > pipe & marey track pipe --out named.csv --frames 2:");
    CHECK(contents(w / "stdin.csv") == contents(w / "file.csv"));
    CHECK(contents(w / "named.csv") == contents(w / "file.csv"));
    CHECK_SAYS(shell(w, "echo text | marey track - --out t.csv").output, "-: the pipe gave no video");
  }

  TEST_CASE("an interrupt ends the wait for a silent pipe, and keeps the frames before") {
    const Workspace w;
    w.run("mkfifo pipe && ffmpeg -v error -stream_loop 40 -i in/%d.png -c:v ffv1 clip.nut");
    // The writer is done only once the job has read nearly all, and then holds the pipe open.
    const Outcome outcome = shell(w,
                                  "marey track pipe --out t.csv --device none & exec 3>pipe; cat clip.nut "
                                  ">&3; sleep 1; kill -INT $!; wait $!");
    CHECK(outcome.status == 130);
    CHECK(w.column("t.csv", "frame").back() > 100);
  }

  TEST_CASE("live input drops the frames that the job is too slow for, and counts them") {
    const Workspace w;
    w.run("for i in $(seq 8 199); do ln -s 0.png in/$i.png; done");
    const Outcome outcome = shell(
        w, "marey filter in --apply bilateral:8 diffusion:50 --out f --live --fps 2000 --report r.json");
    const int dropped = w.json("r.json")["dropped_frames"], done = w.json("r.json")["frames"];
    CHECK(dropped > 0);
    CHECK(dropped + done == 200);
    CHECK(exists(w / "f/000199.png"));
    CHECK_SAYS(outcome.output, fmt::format("{} frames came too fast", dropped));
    CHECK(shell(w, "marey demo --live").status == 2);
  }
}

}  // namespace marey::test
