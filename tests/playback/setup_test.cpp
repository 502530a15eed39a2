#include "viewer/playback/setup.hpp"

#include <regex>

#include "io/text.hpp"
#include "tests/cli/workspace.hpp"
#include "viewer/playback/checkpoints.hpp"
#include "viewer/playback/dropped_files.hpp"
#include "viewer/playback/span_log.hpp"

namespace marey::test {

using namespace viewer;

TEST_SUITE("play") {
  TEST_CASE("every setting of every job comes back from its file and from its words") {
    const Folder folder;
    for (const jobs::KnownJob& job : jobs::known_jobs()) {
      Setup setup(JobRequest{job.about.name});
      CAPTURE(setup.job_name());
      for (const Parameter& row : setup.rows()) {
        if (row.role != Parameter::Role::setting) continue;
        const double between = row.min + (row.max - row.min) / 3;
        setup.set(row.name, {!row.choices.empty()                      ? row.choices.back()
                             : std::holds_alternative<bool>(row.get()) ? "true"
                             : std::holds_alternative<int>(row.get()) || row.may_be_auto
                                 ? std::to_string(std::lround(between))
                                 : fmt::format("{}", between)});
      }
      setup.save(folder / "all.toml");
      const Setup loaded({job.about.name, {}, folder / "all.toml"}), repeated(setup.request());
      for (std::size_t i = 0; i < setup.rows().size(); ++i) {
        CAPTURE(setup.rows()[i].name);
        CHECK(loaded.rows()[i].get() == setup.rows()[i].get());
        CHECK(repeated.rows()[i].get() == setup.rows()[i].get());
      }
    }
  }

  TEST_CASE("the command repeats the run, whatever its files are called") {
    const Workspace folder;
    const Path input = folder / "it's $HOME & more";
    std::filesystem::rename(folder / "in", input);
    Setup setup(
        {"track", {{"input", {input}}, {"pin", {"track=host", "refill=host"}}, {"device", {"none"}}}});
    setup.set("quality", {"0.3"});
    setup.set("subpixel", {"true"});
    CHECK_SAYS(setup.command(), "--quality 0.3 --subpixel --device none --pin track=host --pin refill=host");
    folder.run(setup.command() + " && mv tracks.csv a.csv && " + setup.save(folder / "s.toml") +
               " && cmp a.csv tracks.csv");
    const Setup loaded({"track", {}, folder / "s.toml"});
    CHECK(loaded.options().devices == Words{"none"});
    CHECK(loaded.options().pins == Words{"track=host", "refill=host"});

    Setup other(setup.request());
    other.load(folder.write("host.toml", "placement = 'host'"));
    CHECK(other.options().pins.empty());

    // A setting has taken a pinned task away, and the usual name for the result is taken.
    SessionInfo info;
    info.usual_out = folder / "tracks.csv";
    setup.learn({.info = std::make_shared<SessionInfo>(info),
                 .report = std::make_shared<PipelineReport>(PipelineReport{.tasks = {{"refill"}}})});
    CHECK_SAYS(setup.command(), "/tracks-2.csv ");
    CHECK(setup.command().ends_with("none --pin refill=host"));
  }

  TEST_CASE("every job's command has all the options that it requires") {
    for (const jobs::KnownJob& job : jobs::known_jobs()) {
      const Setup setup(JobRequest{job.about.name});
      for (const Parameter& row : setup.rows()) {
        if (row.is_required() && row.has(Parameter::output))
          CHECK_SAYS(setup.command(), " --" + row.name + " ");
      }
    }
  }

  TEST_CASE("times and sizes are written with the unit that suits") {
    CHECK(io::time_text(35100) == "35.1 s");
    CHECK(io::time_text(999.7) == "1 s");
    CHECK(io::time_text(1.254) == "1.25 ms");
    CHECK(io::time_text(0.4123) == "412 µs");
    CHECK(io::bytes_text(2073600) == "2.07 MB");
    CHECK(io::bytes_text(999600) == "1 MB");
  }

  TEST_CASE("what is refused changes no setting and no file") {
    const Folder folder;
    const Path rig = folder.write("rig.toml", "[cam]\n");
    Setup setup({"body", {{"rig", {rig}}, {"rows", {"40"}}}});
    const auto before = setup.request().given;
    CHECK_SAYS(error_of([&] { setup.load(folder.write("bad.toml", "layers = 3\nrows = 1\n")); }), "line 2");
    CHECK_SAYS(error_of([&] { setup.set("rows", {"1"}); }), "from 16");
    CHECK_SAYS(error_of([&] { setup.save(rig); }), "is an input");
    CHECK(setup.request().given == before);
    CHECK(contents(rig) == "[cam]\n");
  }

  TEST_CASE("dropped files find their job") {
    const auto command = [](const Words& files, const std::optional<JobRequest>& present = std::nullopt) {
      static const std::regex out(" --out [^ ]+");
      return std::regex_replace(Setup(suggest_job(files, present).request).command(), out, "");
    };
    CHECK(command({"a.MP4"}) == "marey motion a.MP4");
    CHECK(command({"a.jpg"}) == "marey corners a.jpg");
    CHECK(command({"f10.png", "f9.png"}) == "marey flow f9.png f10.png");
    CHECK(command({"rig.toml"}) == "marey rig rig.toml");
    CHECK(command({"b.mp4"},
                  JobRequest{"track", {{"input", {"a.mp4"}}, {"levels", {"2"}}, {"frames", {"5:"}}}}) ==
          "marey track b.mp4 --levels 2");
    const Words take{"cam2.mp4", "Empty1.mp4", "rig.toml", "cam1.mp4", "Empty2.mp4"};
    CHECK(command(take) ==
          "marey body --rig rig.toml --views cam1.mp4 cam2.mp4 --backgrounds Empty1.mp4 Empty2.mp4");
    CHECK_FALSE(suggest_job(take, std::nullopt).is_sure);

    const Folder folder;
    CHECK(holds_settings(folder.write("s.toml", "version = 1\nrows = 40\ndevice = []\npin = ['a=host']\n")));
    CHECK_FALSE(holds_settings(folder.write("r.toml", "[cam1]\nname = 'a'\n")));
  }

  TEST_CASE("bookmarks stay within their room, spread over the clip, and keep the playhead's") {
    Checkpoints marks(1000);
    for (int frame = 1; frame <= 1000; ++frame) {
      const auto memory = std::make_shared<jobs::SavedState>();
      memory->frame = frame;
      memory->bytes = 100;
      marks.add({{memory}, true}, 333);
    }
    std::set<std::int64_t> kept;
    for (int frame = 300; frame <= 1000; ++frame) {
      const std::int64_t from = marks.latest_up_to(frame, true).value().checkpoint.state->frame;
      CHECK(frame - from < 300);
      kept.insert(from);
    }
    CHECK(kept.size() <= 10);
    CHECK(kept.contains(333));
    marks.outdate_after(333);
    CHECK(marks.latest_up_to(1000, true)->checkpoint.state->frame == 333);
    CHECK(marks.latest_up_to(1000, false)->checkpoint.state->frame == 1000);
  }

  TEST_CASE("work that overlaps counts once towards the frame time, and decoding not at all") {
    SpanLog log;
    log.record({"a", Activity::compute, "device compute", 0, 10, 30});
    log.record({"b", Activity::upload, "device upload", 1, 0, 20});
    log.record({"c", Activity::host, "host 0", 1, 50, 55});
    log.record({"decode", Activity::host, "reader 0", 1, 0, 500, 0, Span::Kind::decoding});
    CHECK(log.take_busy_us() == 35);
    CHECK(log.take_busy_us() == 0);
    CHECK(log.take_spans().size() == 4);
  }
}

}  // namespace marey::test
