// What a run may remove or replace, and what it leaves behind.
#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

/// Names and contents, hidden files too.
std::string state_of(const Workspace& w, const std::string& folder) {
  return shell(w, "find " + folder + " -type f -exec cksum {} + -o -print | sort").output;
}

void check_refused(const Workspace& w, const std::string& command, const std::string& folder,
                   const std::string& cause) {
  CAPTURE(command);
  const std::string before = state_of(w, folder);
  const Outcome outcome = shell(w, command);
  CHECK(outcome.status != 0);
  CHECK_SAYS(outcome.output, cause);
  CHECK(state_of(w, folder) == before);
}

/// Waits until a run in the background has written a fourth frame into the draft of a folder that is new.
const std::string until_fourth_frame =
    "for i in $(seq 600); do ls .marey-*/*3.png && break; sleep 0.1; done >/dev/null 2>&1; ";

}  // namespace

TEST_SUITE("outputs") {
  TEST_CASE("numbered files that Marey did not record are never removed or replaced") {
    const Workspace w;
    for (const char* name : {"d/000000.png", "d/000020.png", "d/000003.flo", "m/masks/000001.png"})
      w.write(name, "mine");
    check_refused(w, "marey filter in --apply grey --out d", "d", "in the way: 000000.png, 000020.png;");
    check_refused(w, "marey filter in --apply grey --out d --overwrite", "d", "in the way");
    check_refused(w, "marey flow in --out d", "d", "in the way: 000003.flo;");
    check_refused(w, "marey motion in --save-masks --out m", "m", "in the way: 000001.png;");

    // They may be a data set's truth, unless they came with the results beside them.
    w.run(
        "marey motion in --out m && marey motion in --out m && test -s m/masks/000001.png && rm "
        "m/.marey-run.json");
    check_refused(w, "marey motion in --out m", "m", "in the way: 000001.png;");

    w.run("marey filter in --apply grey --out e && cp -r e copy && marey filter in --apply sobel --out copy");
    w.write("e/000004.png", "retouched");
    check_refused(w, "marey filter in --apply sobel --out e", "e", "in the way: 000004.png;");
    w.write("copy/.marey-frames.json", "{");
    check_refused(w, "marey filter in --apply grey --out copy", "copy",
                  "000002.png and 5 more, up to 000007.png;");
  }

  TEST_CASE("a folder holds one run") {
    const Workspace w;
    w.run(
        "marey motion in --save-masks --out m && touch m/masks/notes.txt && marey motion 'in/[0-2].png' "
        "--save-masks --out m");
    CHECK(shell(w, "ls m/masks").output == "000000.png\n000001.png\n000002.png\nnotes.txt\n");
    w.run("rm m/masks/notes.txt && marey motion in --out m");
    CHECK(shell(w, "ls -A m").output == "camera.csv\nobjects.csv\n");
    w.run("marey background in --out m");
    CHECK(shell(w, "ls -A m").output == "objects.csv\n");

    w.run("marey flow in --out f && marey flow 'in/[0-2].png' --format kitti --out f");
    CHECK(shell(w, "ls f").output == "000000.png\n000001.png\n");
    check_refused(w, "marey filter in --apply grey --out f", "f", "another job's results");
  }

  TEST_CASE("a second range of frames removes the first only when asked") {
    const Workspace w;
    const std::string command = "marey motion in --save-masks --out m --frames ";
    w.run(command + "0:3 && " + command + "0:4");
    check_refused(w, command + "4:8", "m",
                  "frames outside --frames (000000.png, 000001.png, 000002.png, 000003.png)");
    check_refused(w, "marey motion in --out m --frames 2:8", "m", "--overwrite");
    w.run(command + "6:8 --overwrite");
    CHECK(shell(w, "ls m/masks").output == "000006.png\n000007.png\n");

    w.run("marey background in --out b && marey background in --out b --frames 0:4");
    check_refused(w, "marey background in --out b --frames 4:8", "b", "the results of --frames 0:4");
    w.run("marey background in --out b");
    CHECK(shell(w, "ls -A b").output == "objects.csv\n");
  }

  TEST_CASE("no output replaces an input, however either is named") {
    const Workspace w;
    w.run(
        "mkdir d && ffmpeg -v error -i in/%d.png -c:v ffv1 d/clip.mkv && ln -s d link && cp in/0.png "
        "d/mask.png");
    w.run("echo x,y >d/points.csv && echo 9,9 >>d/points.csv && marey filter in --apply grey --out d/frames");
    for (const std::string command : {"filter - --apply grey --out d/clip.mkv <d/clip.mkv",
                                      "track - --out t.csv --overlay link/clip.mkv <d/clip.mkv",
                                      "track /dev/stdin --out t.csv --report d/clip.mkv <d/clip.mkv",
                                      "features d/clip.mkv --out f --report d/clip.mkv",
                                      "track in --mask d/mask.png --out t.csv --trace d/mask.png",
                                      "track in --points d/points.csv --out t.csv --report link/points.csv",
                                      "filter d/frames --apply sobel --out d/frames/",
                                      "filter d/frames/000003.png --apply sobel --out d/frames",
                                      "profile track d/clip.mkv --report d/clip.mkv"})
      check_refused(w, "marey " + command, "d", "is an input");
    check_refused(w, "marey filter in --apply grey --out in", "in", "is an input");

    w.run("marey flow d/clip.mkv --out d && test -s d/000006.flo && test -s d/clip.mkv");
    w.run("marey flow in --out in && marey flow in --out in && test -s in/000006.flo");
  }

  TEST_CASE("a replaced file keeps its mode") {
    const Workspace w;
    const std::string command = "marey motion in --save-masks --out m --overlay m/o.mp4";
    w.run(command + " && chmod 600 m/objects.csv && chmod 664 m/o.mp4 && chmod 440 m/masks/000002.png && " +
          command);
    CHECK(shell(w, "stat -c %a m/objects.csv m/o.mp4 m/masks/000002.png").output == "600\n664\n440\n");
  }

  TEST_CASE(
      "a hang-up keeps the frames so far, also with nowhere left to write messages, unless under nohup") {
    const Workspace w;
    const std::string fast = "marey filter in --fps 4 --live --apply grey --device none ";
    w.run("for i in $(seq 8 999); do ln in/0.png in/$i.png; done");
    CHECK(shell(w, "env --default-signal=HUP " + fast + "--out a 2>/dev/full & " + until_fourth_frame +
                       "kill -HUP $!; kill -HUP $!; wait $!")
              .status == 130);
    CHECK(exists(w / "a/000003.png"));
    CHECK(shell(w, "nohup " + fast + "--frames 0:8 --out b & " + until_fourth_frame + "kill -HUP $!; wait $!")
              .status == 0);
    CHECK(shell(w, "ls -A").output == "a\nb\nin\n");
  }

  TEST_CASE("the drafts of a run that was killed are swept, and those of a running one are not") {
    const Workspace w;
    w.run(
        "for i in $(seq 8 999); do ln in/0.png in/$i.png; done; touch .marey-0123abcd.part "
        ".marey-notes.part");
    const std::string other = "marey corners in/0.png --out c.csv --quiet; ";
    const Outcome outcome =
        shell(w, "marey filter in --fps 4 --live --apply grey --device none --quiet --out a & " +
                     until_fourth_frame + other +
                     "ls -d .marey-*/ | wc -l; kill -KILL $!; wait $! 2>/dev/null; " + other + "ls -A");
    CHECK(outcome.output == "1\n.marey-notes.part\nc.csv\nin\n");
  }
}

}  // namespace marey::test
