#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("batch") {
  TEST_CASE("items in flight together give what they give one by one, and a bad one stops none") {
    const Workspace w;
    w.run(
        "mkdir clips && for i in 1 2 3 4 5; do ffmpeg -v error -i in/%d.png -vf hue=b=0.$i -frames:v $((i + "
        "3)) -c:v ffv1 clips/$i.mkv; done && echo x >clips/3.mkv");
    for (const char* count : {"1", "4"}) {
      const Outcome outcome =
          shell(w, fmt::format("marey batch motion clips/* --save-masks --out r{0} --in-flight {0}{1}", count,
                               on_device));
      CHECK_SAYS(outcome.output, "1 of 5 failed");
    }
    CHECK(w.column("r4/summary.csv", "frames") == std::vector<double>{4, 5, 0, 7, 8});
    w.run("diff -r r1 r4 -x '*.json' -x summary.csv");
  }

  TEST_CASE("a bad clip does not end a batch, and a second run does only what is missing") {
    const Workspace w;
    w.run(
        "mkdir clips && ffmpeg -v error -i in/%d.png -c:v ffv1 clips/1.mkv && cp clips/1.mkv clips/10.mkv && "
        "echo x >clips/2.mkv");
    const auto batch = [&](const std::string& more) {
      return shell(w, "marey batch track clips/* --out r --device none " + more);
    };
    const Outcome first = batch("");
    CHECK(first.status == 1);
    CHECK_SAYS(first.output, "r/summary.csv: 1 of 3 failed");
    CHECK(w.column("r/summary.csv", "frames") == std::vector<double>{8, 0, 8});
    CHECK_SAYS(contents(w / "r/summary.csv"), "2,../clips/2.mkv,failed,0,");
    CHECK_SAYS(contents(w / "r/summary.csv"), "2.mkv: this is not a video");
    w.run("marey track clips/1.mkv --out alone.csv --device none && cmp alone.csv r/10/tracks.csv");

    w.run(
        "cp clips/1.mkv clips/2.mkv && echo kept >r/1/tracks.csv && rm r/10/tracks.csv && touch "
        "r/10/.marey-0.part");
    const Outcome second = batch("--threads 1");
    CHECK(second.status == 0);
    CHECK_SAYS(second.output, "1 of 3 are done already");
    CHECK(contents(w / "r/1/tracks.csv") == "kept\n");
    w.run("cmp alone.csv r/2/tracks.csv && cmp alone.csv r/10/tracks.csv && test ! -e r/10/.marey-0.part");

    w.run("mkdir moved && mv clips r moved && cd moved && touch -d yesterday clips/2.mkv");
    CHECK_SAYS(shell(w, "marey batch track 'moved/clips/*' --out moved/r").output, "2 of 3 are done already");
    w.run("marey batch track moved/clips/1.mkv --out moved/r --max-corners 5");
    CHECK(w.column("moved/r/1/tracks.csv", "x").size() < 60);
    CHECK(w.column("moved/r/summary.csv", "frames").size() == 3);
  }

  TEST_CASE("an item is done again when one of its masks is missing, or its images were renamed") {
    const Workspace w;
    const std::string batch =
        "marey batch motion in 'bmp/' --save-masks --overlay more/o.mp4 --out r --device none";
    w.run("mkdir bmp && ffmpeg -v error -i in/%d.png bmp/%d.bmp && touch -d yesterday bmp/* && " + batch);
    for (const std::string change : {"rm r/in/masks/000005.png", "rm r/in/more/o.mp4", "mv in/0.png in/9.png",
                                     "mv bmp/1.bmp x && mv bmp/2.bmp bmp/1.bmp && mv x bmp/2.bmp"}) {
      CAPTURE(change);
      CHECK_SAYS(shell(w, fmt::format("{} && {}", change, batch)).output, "1 of 2 are done already");
      CHECK_SAYS(shell(w, batch).output, "2 of 2 are done already");
    }
    CHECK(exists(w / "r/in/masks/000005.png"));
    CHECK_SAYS(shell(w, "rm r/in/masks/.marey-frames.json && " + batch).output, "2 of 2 are done already");
  }

  TEST_CASE("a damaged record costs its own item, and a later version's is left as it is") {
    const Workspace w;
    w.run("mkdir a b && for name in a/x b/x y z; do cp in/0.png $name.png; done");
    const std::string batch = "marey batch corners ?/x.png ?.png --out r";
    w.run(batch);
    const std::string record = contents(w / "r/y/batch.json");
    for (const std::string& damaged :
         {std::string(), record.substr(0, 90), std::string(400, '\0'), std::string("[1]")}) {
      w.write("r/a-x/batch.json", damaged);
      const Outcome outcome = shell(w, batch);
      CHECK(outcome.status == 0);
      CHECK_SAYS(outcome.output, "3 of 4 are done already");
      CHECK(shell(w, "cut -d, -f1,3 r/summary.csv").output ==
            "name,status\na-x,done\nb-x,done\ny,done\nz,done\n");
    }

    w.run(
        "sed -i 's/\"version\": 2/\"version\": 9/' r/y/batch.json && cp r/y/batch.json later && rm "
        "r/z/corners.csv");
    CHECK_SAYS(shell(w, batch).output, "1 of 4 failed");
    CHECK_SAYS(contents(w / "r/summary.csv"), "its version is 9");
    w.run("cmp later r/y/batch.json && test -s r/z/corners.csv");
  }

  TEST_CASE("an item's warnings and doubts reach its record and the summary, also when it then fails") {
    const Workspace w;
    w.run(
        "marey demo --out d --length 30 --view-count 3 --device none && mkdir away && for i in 1 2 3; do "
        "ffmpeg -v error -i d/scene/cam$i.mp4 -i d/scene/empty$i.mp4 -filter_complex "
        "'overlay=enable=gte(n\\,10)' "
        "-frames:v $((27 + i)) away/cam$i.mp4; done");
    w.run(
        "marey batch body away --views '{}/cam*.mp4' --rig d/scene/calibration.toml --backgrounds "
        "d/scene/empty?.mp4 "
        "--device none --out r");
    for (const std::string& text :
         {contents(w / "r/summary.csv"), w.json("r/away/batch.json")["message"].get<std::string>()}) {
      CHECK_SAYS(text, "nobody was found in frames 10-27");
      CHECK_SAYS(text, "cam1.mp4 ends first");
    }

    w.run("ffmpeg -v error -i in/%d.png -pix_fmt gray16le -c:v ffv1 deep.mkv && truncate -s -9000 deep.mkv");
    CHECK(shell(w, "marey batch filter deep.mkv --apply grey --write a.mp4 --out f").status == 1);
    CHECK_SAYS(contents(w / "f/summary.csv"), "cut short");
    CHECK_SAYS(contents(w / "f/summary.csv"), "cannot keep the depth");
  }

  TEST_CASE("a change to a rig's file that was not named has the items done again") {
    const Workspace w;
    w.write("intri.yml", "K_1: [200, 0, 120, 0, 200, 90, 0, 0, 1]\ndist_1: [0.1, 0, 0, 0, 0]\n");
    w.write("extri.yml", "names: [\"1\"]\nR_1: [0, 0, 0]\nT_1: [0, 0, 1]\n");
    const std::string batch =
        "marey batch filter in/0.png --apply undistort --rig intri.yml --write a.png --out r";
    w.run(batch);
    CHECK_SAYS(shell(w, batch).output, "1 of 1 are done already");
    w.run("rm r/0/a.png && touch r/0/a.png && touch -d yesterday extri.yml && " + batch +
          " && test -s r/0/a.png");
  }

  TEST_CASE("items of one name get folders of their own, which they keep, and no folder of the user's") {
    const Workspace w;
    w.run(
        "mkdir -p a b c r/=1+1 && for d in a b c; do cp in/0.png $d/x.png; done && cp in/1.png =1+1.png && "
        "touch r/=1+1/mine");
    w.run("marey batch corners a/x.png b/x.png a/x.png =1+1.png --out r");
    w.run("marey batch corners c/x.png b/x.png --out r");
    CHECK(shell(w, "ls -d r/*x r/=1+1/*").output == "r/=1+1/mine\nr/a-x\nr/b-x\nr/x\n");
    CHECK(w.column("r/summary.csv", "frames").size() == 4);
  }

  TEST_CASE("trials are found through patterns, and written under their own names") {
    const Workspace w;
    w.run(
        "marey demo --out d --length 6 --view-count 3 --device none && mkdir 't [1]' && cp d/scene/cam*.mp4 "
        "'t [1]'");
    const std::string common =
        " --rig d/scene/calibration.toml --backgrounds d/scene/empty?.mp4 --device none";
    w.run("marey batch body t*/ --views '{}/cam*.mp4' --write '{name}.trc' --write joints.csv --out r" +
          common);
    w.run("marey body --views t*/cam?.mp4 --out alone.csv" + common +
          " && cmp alone.csv r/t*/joints.csv && test -s 'r/t [1]/t [1].trc'");
    CHECK(w.column("r/summary.csv", "height_m").at(0) == doctest::Approx(1.75).epsilon(0.05));
  }

  TEST_CASE("an interrupted batch says what is unfinished, and keeps a second one out meanwhile") {
    const Workspace w;
    const Outcome outcome =
        shell(w,
              "mkfifo silent; marey batch track in silent in/0.png --out r & exec 3>silent; "
              "marey batch track in --out r; kill -INT $!; wait $!");
    CHECK(outcome.status == 130);
    CHECK_SAYS(outcome.output, "another batch is writing here");
    CHECK(shell(w, "cut -d, -f1,3 r/summary.csv").output ==
          "name,status\n0,unfinished\nin,done\nsilent,unfinished\n");
  }

  TEST_CASE("a wrong request is refused before the first item") {
    const Workspace w;
    w.run("marey batch corners in/0.png --out used");
    for (const auto& [command, cause] : std::map<std::string, std::string>{
             {"track in --out r --frames 5", "must be A:B"},
             {"track in --out r --overlay ../a.mp4", "its own folder"},
             {"track in --out r --write a.csv --write b.csv", "takes one value"},
             {"body in --out r --rig a --views b", "with {} for the item"},
             {"track in --out used", "holds results of corners"}}) {
      const Outcome outcome = shell(w, "marey batch " + command);
      CHECK(outcome.status == 2);
      CHECK_SAYS(outcome.output, cause);
    }
    CHECK(!std::filesystem::exists(w / "r/summary.csv"));
  }
}

}  // namespace marey::test
