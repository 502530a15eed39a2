#include <set>

#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("cli") {
  TEST_CASE("profile times every placement with and without overlap, and writes its four files") {
    const Workspace w;
    const Outcome outcome =
        shell(w, "marey profile motion in --seconds 0.01 --sweep max-corners=50,100 --out p");
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    for (const char* part : {"predicted ms", "99th pct", "device, no overlap", "max-corners"})
      CHECK_SAYS(outcome.output, part);
    CHECK(shell(w, "ls . p").output == ".:\nin\np\n\np:\ngraph.dot\nprofile.json\nreport.html\ntrace.json\n");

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
    for (const auto& event : trace["traceEvents"]) kinds.insert(event.value("cat", ""));
    CHECK(kinds == std::set<std::string>{"", "host", "upload", "compute", "download"});
    const std::string html = contents(w / "p/report.html");
    for (const char* part : {"<svg", "Against max-corners", "<title>track, frame"}) CHECK_SAYS(html, part);
    for (const char* outside : {"http", "src=", "href="}) CHECK(html.find(outside) == std::string::npos);
    w.run("dot -Tcanon p/graph.dot | grep -c dashed");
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
