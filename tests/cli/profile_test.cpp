#include <set>

#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("cli") {
  TEST_CASE("profile times every placement with and without overlap, and writes its five files") {
    const Workspace w;
    const Outcome outcome =
        shell(w, "marey profile motion in --seconds 0.01 --sweep max-corners=50,100 --out p");
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    for (const char* part : {"critical path", "99th pct", "device, no overlap", "max-corners"})
      CHECK_SAYS(outcome.output, part);
    CHECK(shell(w, "ls . p").output ==
          ".:\nin\np\n\np:\nbest.toml\ngraph.dot\nprofile.json\nreport.html\ntrace.json\n");

    const auto profile = w.json("p/profile.json");
    REQUIRE(profile["runs"].size() == 10);
    for (const auto& run : profile["runs"]) {
      CHECK(run["frame_ms"] > 0);
      CHECK(run["p99_latency_ms"] >= run["median_latency_ms"]);
      const auto pyramid = run["tasks"][0];
      CHECK(pyramid["predicted_ms"] > 0);
      if (run["placement"] == "auto") continue;
      const bool uses_device = run["placement"] == "dop" || run["placement"] == "device";
      CHECK(run.contains("hidden_transfer_share") == uses_device);
      CHECK(pyramid["upload_bytes"] == (uses_device ? 240 * 180 : 0));
    }
    const auto dop_of_track = [&](int point) {
      const auto tasks = profile["sweep"][point]["runs"][0]["tasks"];
      return (*std::ranges::find_if(tasks, [](const auto& task) { return task["name"] == "track"; }))["dop"];
    };
    CHECK(dop_of_track(1) == 2 * dop_of_track(0).get<int>());

    std::set<std::string> kinds;
    const auto trace = w.json("p/trace.json");
    for (const auto& event : trace["traceEvents"]) {
      // Only a task that a second thread joined in time has a share.
      if (event["name"].get<std::string>().starts_with("a share of "))
        REQUIRE(event["cat"] == "worker");
      else
        kinds.insert(event.value("cat", ""));
    }
    CHECK(kinds == std::set<std::string>{"", "decoding", "host", "upload", "launch", "compute", "kernel",
                                         "download", "writing"});
    const std::string html = contents(w / "p/report.html");
    for (const char* outside : {"http", "src=", "href="}) CHECK(html.find(outside) == std::string::npos);
    w.run("dot -Tcanon p/graph.dot | grep -c dashed");

    double shares = 0;
    for (const auto& task : profile["tasks"]) {
      shares += task["critical_path_share"].get<double>();
      if (task["name"] != "pyramid") continue;
      CHECK(task["upload_bytes"] == 240 * 180);
      CHECK(task["times"][1]["launches"] >= 1);
      for (const auto& time : task["times"])
        CHECK((0 < time["p10_ms"] && time["p10_ms"] <= time["median_ms"] &&
               time["median_ms"] <= time["p90_ms"]));
    }
    CHECK(shares == doctest::Approx(1));

    // The best placement is what the job gets with that file.
    CHECK(profile["best"]["run"]["frames"] == 8);
    CHECK_SAYS(contents(w / "p/best.toml"), "max-corners = 100 ");
    w.run("marey motion in --config p/best.toml --out m --report r.json");
    const auto report = w.json("r.json");
    for (const auto& task : report["tasks"])
      CHECK((*std::ranges::find(profile["tasks"], task["name"],
                                [](const auto& row) { return row["name"]; }))["best"] == task["placed"]);
  }

  TEST_CASE("profile has every pipeline of a job, keeps its settings, and opens with its verdict") {
    const Workspace w;
    w.write("s.toml", "max-crop = 0.3");
    const Outcome outcome = shell(
        w, "marey profile stabilise in --config s.toml --smooth 0.5 --device none --seconds 0.01 --quiet");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_SAYS(outcome.output.substr(0, outcome.output.find('\n')), "limits this job");
    for (const char* task : {"\n  corners ", "\n  warp "}) CHECK_SAYS(outcome.output, task);
    for (const char* line : {"smooth = 0.5", "max-crop = 0.3", "placement = \"host\""})
      CHECK_SAYS(contents(w / "profile/best.toml"), line);
  }

  TEST_CASE(
      "profile sees the decoding of an image that is read as it is opened, and of a folder's for features") {
    const Workspace w;
    for (const std::string job : {"corners in/0.png", "features in --frames 0:3"}) {
      w.run("marey profile " + job + " --device none --seconds 0.001");
      CHECK(w.json("profile/profile.json")["stages"]["decoding_ms"] > 0);
      CHECK_SAYS(contents(w / "profile/trace.json"),
                 job.starts_with("corners") ? "decode the first image" : "\"decode\"");
    }
  }

  TEST_CASE("profile of a pipe checks its best placement by a replay") {
    const Workspace w;
    w.run(
        "ffmpeg -v error -i in/%d.png -f yuv4mpegpipe -pix_fmt gray - | marey profile track - --device none "
        "--seconds 0.01");
    CHECK_SAYS(w.json("profile/profile.json")["verdict"]["check"].get<std::string>(),
               "Replayed with that file");
  }

  TEST_CASE("profile keeps a job's own output as it was, and users' text as text") {
    const Workspace w;
    w.write("t.csv", "earlier");
    w.run(
        "mv in '<b>&' && marey profile track '<b>&' --device none --seconds 0.01 --sweep 'input=<b>&' --out "
        "t.csv");
    CHECK(contents(w / "t.csv") == "earlier");
    CHECK(contents(w / "t-profile/report.html").find("<b>") == std::string::npos);
    CHECK(w.json("t-profile/profile.json")["runs"].size() == 6);
    for (const char* sweep : {"window", "nothing=1", "window=9,100"})
      CHECK(shell(w, std::string("marey profile track '<b>&' --sweep ") + sweep).status == 2);
    CHECK_SAYS(shell(w, "marey profile track '<b>&' --out v1.2 --trace v1.2/trace.json").output,
               "the profile's own files");
    CHECK_SAYS(shell(w, "marey profile track - --sweep window=9,11").output, "cannot be a pipe");
    CHECK_SAYS(shell(w, "marey profile track '<b>&' --compare t.csv").output, "t.csv: it is not");
    CHECK_FALSE(exists(w / "profile/report.html"));
  }

  TEST_CASE("tune stores a profile that later runs find, and that changes no result") {
    const Workspace w;
    // PoCL's own cache stays warm.
    const std::string marey = "POCL_CACHE_DIR=$XDG_CACHE_HOME/pocl/kcache XDG_CACHE_HOME=$PWD/cache marey ";
    const std::string job = "filter in --apply sobel" + on_device;
    w.run(marey + job + " --out before");
    const Outcome outcome =
        shell(w, marey + "tune --jobs filter --device " + std::to_string(device_engine().device()->index));
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    for (const char* part : {"route: ", "sobel.memory: ", "resize.group: "}) CHECK_SAYS(outcome.output, part);
    CHECK(outcome.output.find("rejected") == std::string::npos);
    CHECK_SAYS(shell(w, marey + "devices").output, "profile: " + (w / "cache/marey/profiles").string());
    w.run(marey + job + " --out after && diff -r before after");
    CHECK(shell(w, "marey tune --jobs nothing").status == 2);
    CHECK_SAYS(shell(w, "marey tune --device none").output, "no device to tune");
  }
}

}  // namespace marey::test
