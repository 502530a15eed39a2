#include "io/frame_folder.hpp"
#include "jobs/settings_file.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("io") {
  TEST_CASE("a table gives the same numbers however it was saved") {
    const Folder folder;
    for (const char* text :
         {"x,y\n1.5,2\n3,4\n", "\xEF\xBB\xBFx,y\r\n1.5,2\r\n3,4", "x,y\r1.5,2\r3,4\r", "X;Y\n1,5;2\n3;4\n;\n",
          "My points\n\nname, Y , X\n\"a, b\",2,\"1.5\"\n\nc,4,+3e0,\n", "x\ty\n1.5\t2\n3\t4\n",
          "n,x,y\n\"a\r\nb\",1.5,2\nc,3,4\n", "x,y,n\n1.5,2,5\" disc\n3,4,7\"\n"}) {
      CAPTURE(std::string(text));
      const auto rows = read_number_table(folder.write("p.csv", text), {"x", "y"});
      REQUIRE(rows.size() == 2);
      CHECK((rows[0].cells[0] == 1.5 && rows[0].cells[1] == 2 && rows[1].cells[0] == 3 &&
             rows[1].cells[1] == 4));
    }
  }

  TEST_CASE("a table that cannot be read for sure is refused with its line") {
    const Folder folder;
    const auto fault = [&](std::string_view text) {
      return error_of([&] { read_number_table(folder.write("p.csv", text), {"x", "y"}); });
    };
    CHECK_SAYS(fault("1,2\n"), "no line names the columns x,y");
    CHECK_SAYS(fault("x,y\n1,2\n1,5,2,5\n"), "line 3 has 4 cells");
    CHECK_SAYS(fault("x,y\n#N/A,2\n"), "line 2: x is '#N/A'");
    CHECK_SAYS(fault("x,y\n1,2px\n"), "line 2: y is '2px'");
    CHECK_SAYS(fault({"\xFF\xFEx\0,\0y\0", 8}), "UTF-16");
  }

  TEST_CASE("settings are read through the table, and a wrong one is named with its line") {
    enum class Speed { slow, fast };
    int count = 1;
    float share = 0;
    bool loud = false;
    Speed speed = Speed::slow;
    const Parameters table{option::number("max-count", count, 1, 9, "", ""),
                           option::number("share", share, 0, 1, "", ""), option::plain("loud", loud, ""),
                           option::choice("speed", speed, {"slow", "fast"}, "")};
    const Folder folder;
    const auto fault = [&](const char* text) {
      return error_of([&] { jobs::read_settings(folder.write("s.toml", text), table); });
    };
    CHECK(fault("version = 1\nMax_Count = 7\nshare = 0.25\nloud = true\nspeed = 'Fast'").empty());
    CHECK((count == 7 && share == 0.25F && loud && speed == Speed::fast));
    CHECK_SAYS(fault("\nmax-count = 10"),
               "line 2: max-count is '10', but must be a whole number from 1 to 9");
    CHECK_SAYS(fault("max-count = 2.5"), "whole number");
    CHECK_SAYS(fault("share = nan"), "from 0 to 1");
    CHECK_SAYS(fault("speed = 'quick'"), "slow, fast");
    CHECK_SAYS(fault("shaer = 1"), "'shaer' is not among this job's settings; the nearest is 'share'");
    CHECK_SAYS(fault("share = 99999999999999999"), "share is '99999999999999999'");
    CHECK_SAYS(fault("version = 2"), "version");
    CHECK_SAYS(fault("version = 1e73"), "version");
  }

  TEST_CASE("an output replaces the old file only when it is published, and leaves nothing else") {
    const Folder folder;
    const Path path = folder.write("out.csv", "old");
    { const io::TextOutput abandoned(path, "new"); }
    CHECK(contents(path) == "old");
    {
      io::TextOutput output(path, "new");
      output.close();
      CHECK(contents(path) == "old");
      output.publish();
    }
    CHECK(contents(path) == "new");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  }

  TEST_CASE("a full disk is an error") {
    io::TextOutput output("/dev/full", "text");
    CHECK_SAYS(error_of([&] { output.close(); }), "No space left");
  }

  TEST_CASE("a folder of images replaces an earlier run's images and nothing else") {
    const Folder folder;
    const std::uint8_t pixel = 255;
    const auto publish_frame = [&](std::int64_t frame) {
      io::FrameFolderOutput output(folder / "masks");
      output.write(frame, {&pixel, {1, 1}});
      output.close();
      output.publish();
    };
    publish_frame(7);
    for (const char* dated : {"masks/240101.png", "masks/20240101.png"}) folder.write(dated, "a photo");
    folder.write("masks/notes.png", "mine");
    CHECK_SAYS(error_of([&] { publish_frame(240101); }), "in the way: 240101.png");
    publish_frame(3);
    CHECK(exists(folder / "masks/000003.png"));
    CHECK_FALSE(exists(folder / "masks/000007.png"));
    CHECK((exists(folder / "masks/240101.png") && exists(folder / "masks/20240101.png")));
    CHECK(contents(folder / "masks/notes.png") == "mine");
  }
}

}  // namespace marey::test
