#include "io/joints_reader.hpp"

#include <fmt/format.h>

#include "tests/support/support.hpp"
#include "tools/score/score.hpp"

namespace marey::test {
namespace {

/// With the markers LHip, Nose, RHip and left_knee.
std::string trc_text(const std::string& unit, const std::string& rows) {
  return "PathFileType\t4\t(X/Y/Z)\ta.trc\r\nDataRate\tUnits\r\n50\t" + unit +
         "\r\nFrame#\tTime\tLHip\t\t\tNose\t\t\tRHip\t\t\tleft_knee\t\t\t\r\n\t\tX1\tY1\tZ1\r\n\r\n" + rows;
}

/// A left hip that moves along x at 1 m/s, with frames numbered from 1 whatever their time.
std::string moving_hip(double rate, double first_time_s, int count) {
  std::string rows;
  for (int i = 0; i < count; ++i)
    rows += fmt::format("{0}\t{1:.3f}\t{1}\t1\t2\n", i + 1, first_time_s + i / rate);
  return trc_text("m", rows);
}

}  // namespace

TEST_SUITE("export") {
  TEST_CASE("TRC is read in any unit, with others' names, and with blank, NaN or missing cells") {
    const Folder folder;
    const std::string rows =
        "11\t0.2\t100\t200\t300\t9\t9\t9\t300\t200\t100\t1\t2\t3\t\r\n"
        "12\t0.22\t\t\t\t9\t9\t9\tNaN\tnan\tNaN\t1\t2\t3\r\n"
        "13\t0.24\r\n";
    for (const auto& [unit, metres] :
         {std::pair{"m", 1.0}, {"cm", 0.01}, {"MM", 0.001}, {"in", 0.0254}, {"meters", 1.0}}) {
      const auto read = io::read_joints(folder.write("a.TRC", trc_text(unit, rows)));
      REQUIRE(read.size() == 3);
      CHECK(read[0].frame == 10);
      CHECK(read[0].time_s == 0.2);
      CHECK((*read[0].joints)[body::right_leg][0] == doctest::Approx(300 * metres));
      CHECK((*read[0].joints)[body::pelvis_joint][2] == doctest::Approx(200 * metres));
      CHECK(std::ranges::count_if(*read[0].joints, body::is_known) == 4);
      CHECK(std::ranges::count_if(*read[1].joints, body::is_known) == 1);
      CHECK(!read[2].joints);
    }
  }

  TEST_CASE("a TRC gives the same joints however its header and rows are padded or parted") {
    const Folder folder;
    for (const char* text :
         {"PathFileType  4\t(X/Y/Z) a.trc\nDataRate\tNumFrames\tUnits\n  100.0\t\t 1\t\t mm\t\t\n"
          "Frame#\tTime\tLHip\t\t\tRHip\n\t\tX1\tY1\tZ1\n\n  3\t 0.5\t1\t2\t3\t4\t5\t6\t\n",
          "\n PathFileType\t4\t\t\n\nDataRate\t\t Units \t\n\n100 1 mm 100\n\n Frame# \t\tTime\t\t LHip "
          "\tRHip\n\n"
          "\t\tX1\n3\t\t0.5\t\t1\t2\t3\t\t4\t5\t6\n",
          "PathFileType 4\nDataRate Units\n100   mm\nFrame#  Time  LHip  RHip\n  X1 Y1 Z1\n3  0.5  1 2 3  4 "
          "5 6\n",
          "PathFileType;4;;\nDataRate;Units;;\n100,0;mm;;\nFrame#;Time;LHip;;;RHip;;\n;;X1\n;;;\n3;0,5;1;2;3;"
          "4;5;6\n"}) {
      CAPTURE(std::string(text));
      const auto rows = io::read_joints(folder.write("a.trc", text));
      REQUIRE(rows.size() == 1);
      CHECK((rows[0].frame == 2 && rows[0].time_s == 0.5));
      CHECK(((*rows[0].joints)[body::left_leg] == Vec3{0.001F, 0.002F, 0.003F}));
      CHECK(((*rows[0].joints)[body::right_leg] == Vec3{0.004F, 0.005F, 0.006F}));
    }
  }

  TEST_CASE("a file of joints that cannot be used is refused with its cause") {
    const Folder folder;
    const auto refusal = [&](const std::string& name, const std::string& text) {
      return error_of([&] { io::read_joints(folder.write(name, text)); });
    };
    CHECK_SAYS(refusal("a.trc", "frame,x\n"), "not a TRC file");
    CHECK_SAYS(refusal("a.trc", trc_text("ft", "")), "'ft', and must be m, cm, mm or in");
    CHECK_SAYS(refusal("a.trc", trc_text("m", "1\t0\t1\tx\t3\n")), "line 7: 'x' is not a number");
    CHECK_SAYS(refusal("a.trc", trc_text("m", "1\t\t1\t2\t3\n")), "line 7 has no frame number and time");
    CHECK_SAYS(refusal("a.csv", "frame,x,y\n0,1,2\n"), "none of the joints");
    CHECK_SAYS(error_of([&] {
                 tools::describe_score(folder.write("a.csv", "frame,neck_x,neck_y,neck_z\n0,1,2,3\n"),
                                       folder.write("a.trc", moving_hip(50, 0, 2)));
               }),
               "a.csv: every row needs a time_s");
  }

  TEST_CASE("only joints with truth are scored, and a result may lack only the top of the head") {
    const Folder folder;
    const std::string header = "frame,head_top_x,head_top_y,head_top_z,left_hip_x,left_hip_y,left_hip_z\n";
    const Path both = folder.write("both.csv", header + "0,5,5,5,0,0,0.01\n");
    const Path hip = folder.write("hip.csv", header + "0,,,,0,0,0\n");
    const std::string hip_alone =
        "mean error 10.0 mm over the 1 limb joints and 10.0 mm over all 1; 0.0% of 1 frames lost";
    CHECK(tools::describe_score(both, hip) == hip_alone);
    CHECK(tools::describe_score(hip, both) == hip_alone);
    CHECK_SAYS(tools::describe_score(folder.write("head.csv", header + "0,5,5,5\n"), both),
               "500.0 mm over all 2; 100.0%");
  }

  TEST_CASE("rows of TRC files are paired by time, also at different rates") {
    const Folder folder;
    const auto score = [&](const std::string& result, const std::string& truth) {
      return tools::describe_score(folder.write("result.trc", result), folder.write("truth.trc", truth));
    };
    CHECK_SAYS(score(moving_hip(60, 0, 90), moving_hip(60, 1, 20)), " 0.0 mm over all 1; 0.0% of 20 frames");
    CHECK_SAYS(score(moving_hip(100, 0, 90), moving_hip(25, 0, 20)), " 0.0 mm over all 1; 0.0% of 20 frames");
    CHECK_SAYS(score(moving_hip(25, 0, 10), moving_hip(100, 0, 37)), " 0.0 mm over all 1; 0.0% of 10 frames");
    CHECK_SAYS(score(moving_hip(50, 0, 10), moving_hip(50, 0, 20)), "50.0% of 20 frames lost");
  }
}

TEST_SUITE("export-data" * doctest::skip(lacks_data())) {
  TEST_CASE("Pose2Sim's TRC and a CSV of the limbs alone give all joints but the top of the head") {
    for (const auto& [name, count] :
         {std::pair{"exports/pose2sim_static.trc", 12}, {"body/balance/reference.csv", 99}}) {
      const auto rows = io::read_joints(data(name));
      REQUIRE(std::ssize(rows) == count);
      CHECK(rows[0].time_s == doctest::Approx(1 / 60.0));
      CHECK(!body::is_known((*rows[0].joints)[body::head_top_joint]));
      CHECK_SAYS(tools::describe_score(data(name), data(name)),
                 "over the 12 limb joints and 0.0 mm over all 14");
    }
    CHECK((*io::read_joints(data("exports/pose2sim_static.trc"))[0].joints)[body::right_leg + 1][1] ==
          doctest::Approx(0.502713));
  }

  TEST_CASE("a TRC of skin markers has none of the joints") {
    CHECK_SAYS(error_of([] { io::read_joints(data("exports/Gait.trc")); }),
               "Gait.trc: it has none of the joints");
  }
}

}  // namespace marey::test
