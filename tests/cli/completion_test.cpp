#include "jobs/builtin/builtin_job.hpp"
#include "jobs/request.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("cli") {
  TEST_CASE(
      "each job's help has an example and offers only an overlay that it draws, and there is a version") {
    const Folder folder;
    for (const auto make : jobs::builtin_jobs) {
      const Job::About job = make()->about();
      const std::string help = shell(folder, "marey " + job.name + " --help").output;
      CHECK_SAYS(help, "Example:\n  marey " + job.name);
      CHECK((help.find("  --overlay") != std::string::npos) == job.has_overlay);
    }
    CHECK(shell(folder, "marey --version").output == "marey " + version() + "\n");
  }

  TEST_CASE("a mistyped command, option or setting is answered with the nearest") {
    const Folder folder;
    folder.write("s.toml", "corners = 5");
    for (const auto& [command, nearest] :
         std::map<std::string, std::string>{{"moton a", "motion"},
                                            {"batch trak a", "track"},
                                            {"track a --out b --max-corner=5", "--max-corners"},
                                            {"track a --uot b", "--out"},
                                            {"track a --out b --config s.toml", "max-corners"}})
      CHECK_SAYS(shell(folder, "marey " + command).output, "the nearest is '" + nearest + "'");
  }

  TEST_CASE("bash completes commands, options and choices, and leaves files to itself") {
    const Folder folder;
    folder.write(
        "ask",
        R"(source <(marey completion); COMP_WORDS=(marey "$@") COMP_CWORD=$#; _marey; echo "${COMPREPLY[@]}")");
    for (const auto& [typed, offered] :
         std::map<std::string, std::string>{{"mo", "motion"},
                                            {"batch f", "flow filter features"},
                                            {"view flow a.mp4 --scr", "--screenshot"},
                                            {"flow a.mp4 --preset b", "balanced best"},
                                            {"batch motion --preset ''", "fast best"},
                                            {"body --placement d", "dop device"},
                                            {"motion ''", ""}})
      CHECK(shell(folder, "bash ask " + typed).output == offered + "\n");
  }

  TEST_CASE("a terminal is shown the frames, the rate and the time left") {
    const Workspace w;
    const std::string shown =
        shell(w, "script -qec 'marey track in --live --fps 4 --out t.csv' /dev/null").output;
    CHECK_SAYS(shown, " of 8, ");
    CHECK_SAYS(shown, " s left, ");
  }
}

}  // namespace marey::test
