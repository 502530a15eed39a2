// Whole jobs on drivers that skip a kernel, damage its results, or cannot even be listed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "scheduler/opencl/binary_cache.hpp"
#include "scheduler/profiles.hpp"
#include "tests/cli/workspace.hpp"
#include "tools/tune/samples.hpp"

namespace marey::test {
namespace {

namespace fs = std::filesystem;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// A workspace with a cache of its own, so that no other test meets its verdicts. It borrows the binaries.
struct OwnCache : Workspace {
  OwnCache() {
    create_directories(programs);
    std::error_code none_yet;
    for (const Path& file : fs::directory_iterator(detail::cache_folder({}, "programs"), none_yet)) {
      if (file.extension() == ".bin") fs::create_symlink(file, programs / file.filename());
    }
  }

  [[nodiscard]] Outcome run_with(const std::string& quirk, const std::string& command,
                                 int max_seconds = 1200) const {
    return shell(
        *this,
        fmt::format("POCL_CACHE_DIR='{}' XDG_CACHE_HOME=$PWD/cache MAREY_KERNEL_LOG=launched "
                    "MAREY_QUIRK='{}' {}timeout -s KILL {} {}",
                    (detail::cache_folder({}, "programs") / "../../pocl/kcache").lexically_normal().string(),
                    quirk, with_fault(""), max_seconds, command));
  }

  /// Those of the runs since the last call, without the device's first test.
  [[nodiscard]] std::set<std::string> launched_kernels() const {
    std::istringstream names(contents(*this / "launched"));
    fs::remove(*this / "launched");
    std::set<std::string> kernels{std::istream_iterator<std::string>(names), {}};
    for (const char* probe : {"fingerprint", "multiply_add"}) kernels.erase(probe);
    return kernels;
  }

  /// Leaves the proofs of all other kernels, so that only one is checked again.
  void forget(const std::string& kernel) const {
    for (const Path& file : std::vector<Path>(fs::directory_iterator(programs), {})) {
      if (file.extension() != ".verdict") continue;
      const std::string text = contents(file).substr(sizeof(std::uint64_t));
      if (text.starts_with(kernel + " ") || text.find("agrees") == std::string::npos) fs::remove(file);
    }
  }

  /// What a job wrote, to compare runs by.
  struct Results {
    std::string digests;
    double object_area = 0;  ///< The mean, if it lists objects.
  };

  [[nodiscard]] Results results_in(const Path& out) const {
    return {shell(*this, fmt::format("find '{}' -type f | sort | xargs md5sum", out.string())).output,
            exists(*this / out / "objects.csv") ? mean_of(column(out / "objects.csv", "area")) : 0};
  }

  /// Runs a job with each of its kernels skipped and damaged in turn, but for those that are `done`.
  void spoil_each_kernel(
      const std::string& job, const Path& out, std::set<std::string>& done,
      const std::function<void()>& check_results = [] {}) const {
    run(job + " --quiet --overwrite --device none");
    const Results on_host = results_in(out);
    const std::string command = job + " --quiet --overwrite" + on_device;
    const std::set<std::string> kernels = prove(command);
    const Results sound = results_in(out);
    // The task's later kernels may make up for a fault, to the byte or within the agreement. And a job of one
    // frame gets the host's result, but ends before doubts add up to a warning.
    const auto is_harmless = [&] {
      const Results found = results_in(out);
      return found.digests == sound.digests || found.digests == on_host.digests ||
             std::abs(found.object_area - sound.object_area) < 0.002 * sound.object_area;
    };

    for (const std::string& kernel : kernels) {
      if (!done.insert(kernel).second) continue;
      for (const std::string fault : {"skip ", "flip "}) {
        forget(kernel);
        const Outcome outcome = run_with(fault + kernel, command, 90);
        INFO(fault, kernel, " in ", job, ": ", outcome.output);
        CHECK(outcome.status == 0);
        const int warnings = count_of("wrongly", outcome.output);
        CHECK((warnings == 1 || (warnings == 0 && is_harmless())));
        CHECK(count_of("a device failed", outcome.output) == 0);
        check_results();
      }
      forget(kernel);
    }
  }

  [[nodiscard]] std::set<std::string> prove(const std::string& command) const {
    std::ignore = launched_kernels();
    const Outcome outcome = run_with("", command);
    INFO(command, ": ", outcome.output);
    REQUIRE(outcome.status == 0);
    REQUIRE(count_of("wrongly", outcome.output) == 0);
    return launched_kernels();
  }

  static int count_of(const std::string& part, const std::string& text) {
    int count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
  }

  Path programs = *this / "cache/marey/programs";
};

std::string command_of(const jobs::JobRequest& request) {
  const std::set<std::string> positional{"input", "image", "a", "b", "left", "right"};
  std::string files, options;
  for (const auto& [name, words] : request.given) {
    if (positional.contains(name)) {
      files += fmt::format(" {}", fmt::join(words, " "));
    } else {
      options +=
          words.front() == "true" ? " --" + name : fmt::format(" --{} {}", name, fmt::join(words, " "));
    }
  }
  return "marey " + request.job + files + options;
}

}  // namespace

TEST_SUITE("faulty-driver") {
  TEST_CASE(
      "whichever kernel of track is skipped or damaged, the tracks are right, also after black frames") {
    const OwnCache w;
    w.run("for i in 7 6 5 4 3 2 1 0; do mv in/$i.png in/$((i + 3)).png; done");
    for (const char* name : {"in/0.png", "in/1.png", "in/2.png"})
      cv::imwrite(w / name, cv::Mat(cv::imread(w / "in/3.png") * 0));
    const std::string job = "marey track in --max-corners 200 --report r.json --out t.csv";
    w.run(job + " --device none");
    const std::vector<double> expected = w.column("t.csv", "x");
    std::set<std::string> done;
    w.spoil_each_kernel(job, "t.csv", done, [&] {
      const std::vector<double> found = w.column("t.csv", "x");
      CHECK(static_cast<double>(found.size()) ==
            doctest::Approx(static_cast<double>(expected.size())).epsilon(0.005));
      CHECK(mean_of(found) == doctest::Approx(mean_of(expected)).epsilon(0.005));
      const auto tasks = w.json("r.json")["tasks"];
      CHECK(std::ranges::count_if(tasks, [](const auto& task) { return task["placed"] == "host"; }) == 1);
    });
    CHECK(done.size() >= 10);
  }

  TEST_CASE(
      "the first run on a device gives the bytes of later ones, which check nothing even if nothing moves") {
    const OwnCache w;
    w.run("mkdir still && for i in 0 1 2 3 4 5; do cp in/0.png still/$i.png; done");
    for (const std::string job :
         {"motion still --save-masks", "background still --save-masks", "motion in --save-masks"}) {
      INFO(job);
      for (const char* out : {"first", "second"}) {
        fs::remove(w / "launched");
        CHECK(w.run_with("", fmt::format("marey {} --quiet --overwrite --out {}{}", job, out, on_device))
                  .status == 0);
      }
      CHECK(contents(w / "launched").find("fingerprint") == std::string::npos);
      CHECK(shell(w, "diff -r first second && rm -r first second").status == 0);
    }
  }

  TEST_CASE("on a driver that computes nothing, motion gives the host's results") {
    const OwnCache w;
    w.run("marey motion in --out host --save-masks --device none");
    const Outcome outcome = w.run_with("skip", "marey motion in --out m --save-masks --quiet" + on_device);
    CHECK(OwnCache::count_of("warning", outcome.output) == 1);
    CHECK(shell(w, "diff -r host m").status == 0);
    CHECK(w.run_with("skip", "marey devices --check").status == 1);
  }

  TEST_CASE("a driver that aborts while it is listed leaves the job to the host") {
    const OwnCache w;
    const std::string job = "marey track in --out t.csv --placement dop";
    CHECK(w.run_with("", job).status == 0);
    const Outcome outcome = w.run_with("abort", job);
    CHECK(outcome.status == 0);
    CHECK_SAYS(outcome.output, "running on the host alone");
    CHECK_SAYS(outcome.output, "crashed, saying \"the driver gives up\"");
    CHECK_SAYS(w.run_with("abort", "marey devices").output, "jobs will run on the host");
  }

  TEST_CASE("the list of devices says why a stored profile is not used") {
    const OwnCache w;
    const Path profile = tuning_path(*device_engine().device(), w / "cache/marey");
    create_directories(profile.parent_path());
    std::ofstream(profile) << R"({"version": 1,})";
    CHECK_SAYS(w.run_with("", "marey devices").output, profile.filename().string() + " is not used");
  }

  TEST_CASE("a device below OpenCL C 1.2 is listed, and not used") {
    const OwnCache w;
    CHECK_SAYS(w.run_with("clover", "marey devices --check").output, "not used: it offers OpenCL C 1.1");
    CHECK_SAYS(w.run_with("clover", "marey track in --out t.csv --placement dop").output,
               "running on the host alone");
  }
}

// Mesa's shim stands in for a Radeon. The real driver then builds kernels and accepts launches, and nothing
// is computed.
TEST_SUITE("radeonsi") {
  TEST_CASE("on AMD's Mesa driver without a GPU, every job gives the host's results" *
            doctest::skip(!fs::exists(MAREY_RADEON_SHIM))) {
    const OwnCache w;
    const std::string radeon =
        "env XDG_CACHE_HOME=$PWD/cache LD_PRELOAD=libamdgpu_noop_drm_shim.so AMDGPU_GPU_ID=navi31 "
        "RUSTICL_ENABLE=radeonsi ";
    const std::string devices = shell(w, radeon + "marey devices").output;
    CHECK_SAYS(devices, "Radeon RX 7900");
    CHECK_SAYS(devices, "profiles/amd.json (unmeasured");
    tools::Samples samples(true);
    for (jobs::JobRequest request : samples.requests_for_every_kernel()) {
      const std::string out = Path(request.given.at("out").front()).filename();
      request.given["out"] = {"host/" + out};
      w.run(command_of(request) + " --device none");
      request.given["out"] = {"radeon/" + out};
      const Outcome outcome = shell(w, radeon + command_of(request) + " --device radeon");
      INFO(command_of(request), ": ", outcome.output);
      CHECK(outcome.status == 0);
      CHECK(OwnCache::count_of("a device failed", outcome.output) == 1);
    }
    CHECK(shell(w, "diff -r host radeon").output == "");
  }
}

TEST_SUITE("every-kernel") {
  TEST_CASE("a driver that hangs while it is listed leaves the job to the host") {
    const OwnCache w;
    const Outcome outcome = w.run_with("hang", "marey track in --out t.csv --placement dop");
    CHECK(outcome.status == 0);
    CHECK_SAYS(outcome.output, "did not answer");
  }

  TEST_CASE("whichever kernel of any job is skipped or damaged, there is one warning or no harm") {
    const OwnCache w;
    tools::Samples samples(true);
    std::set<std::string> done;
    for (const jobs::JobRequest& request : samples.requests_for_every_kernel())
      w.spoil_each_kernel(command_of(request), request.given.at("out").front(), done);
    CHECK(done.size() > 130);
  }

  TEST_CASE("the report of a device names the one task that it computes wrongly") {
    const OwnCache w;
    const std::string check = "marey devices --check --report r.json --device '" + device_name() + "'";
    const auto tasks_that_are = [&](const std::string& verdict) {
      std::set<std::string> tasks;
      const auto report = w.json("r.json");
      for (const auto& row : report["devices"][0]["operations"]) {
        if (row["verdict"] == verdict) tasks.insert(row["task"].get<std::string>());
      }
      return tasks;
    };
    CHECK(w.run_with("skip median_disparity", check).status == 1);
    CHECK((tasks_that_are("wrong") == std::set<std::string>{"median_disparity"}));

    // With the driver mended, the check also lifts the rejection.
    CHECK(w.run_with("", check).status == 0);
    CHECK(tasks_that_are("wrong").size() + tasks_that_are("unproven").size() == 0);
    CHECK(shell(w, "grep -L agrees cache/marey/programs/*.verdict").output.empty());
  }
}

}  // namespace marey::test
