#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

#include "engine/body/joint_angles.hpp"
#include "io/joints_csv.hpp"
#include "io/text.hpp"
#include "tests/io/export/exports.hpp"
#include "tests/support/number_table.hpp"
#include "tools/score/score.hpp"

namespace marey::test {
namespace {

/// The channels of each frame of a BVH file.
std::vector<std::vector<double>> bvh_channels(const Path& path) {
  const std::string text = contents(path);
  const auto lines = io::split_lines(std::string_view(text).substr(text.find("Frame Time:")));
  std::vector<std::vector<double>> frames(lines.size() - 1);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    for (const std::string& cell : io::split_cells(lines[i + 1], ' '))
      frames[i].push_back(io::parse_number(cell, false).value());
  }
  return frames;
}

double largest_step(const std::vector<std::vector<double>>& frames) {
  double most = 0;
  for (std::size_t frame = 1; frame < frames.size(); ++frame) {
    for (std::size_t i = 0; i < frames[frame].size(); ++i)
      most = std::max(most, std::abs(frames[frame][i] - frames[frame - 1][i]));
  }
  return most;
}

/// While it lives, files cannot grow past 4 kB.
class SmallDisk {
 public:
  SmallDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{4096, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~SmallDisk() { setrlimit(RLIMIT_FSIZE, &before_), std::signal(SIGXFSZ, handler_); }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_SUITE("export") {
  TEST_CASE("other readers find every joint within a millimetre, upright on any ground") {
    struct Room {
      BodyKind kind;
      Vec3 x, y, up;  ///< What the shortest turn takes to x, y and z.
      float floor;
    };
    const float c = std::cos(0.01F);
    const float s = std::sin(0.01F);
    for (const Room& room : {Room{BodyKind::capsules, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, 0},
                             Room{BodyKind::cones, {1, 0, 0}, {0, 0, -1}, {0, 1, 0}, 0.2F},
                             Room{BodyKind::capsules, {1, 0, 0}, {0, -1, 0}, {0, 0, -1}, -1.5F},
                             Room{BodyKind::cones, {-c, 0, -s}, {0, 1, 0}, {s, 0, -c}, 0},
                             Room{BodyKind::capsules, {0.8F, 0, -0.6F}, {0, 1, 0}, {0.6F, 0, 0.8F}, 0.3F}}) {
      Exports exports;
      exports.body = body::make_body(room.kind);
      exports.ground = {room.up, room.floor};
      const auto rows = exports.tumbling(120, 100);
      for (const std::string name : {"a.trc", "a.BVH", "a.c3d"}) {
        INFO(name, " with up at z = ", room.up.z);
        const auto back = exports.read_back(name, rows);
        REQUIRE(back.size() == rows.size());
        const body::PoseRow start = name == "a.BVH" ? rows.front() : body::PoseRow{};
        for (std::size_t i = 0; i < rows.size(); ++i) {
          const Joints wanted = name == "a.c3d" ? exports.expected(rows[i], room.x, room.y, room.up)
                                                : exports.expected(rows[i], room.x, room.up, -1 * room.y);
          CHECK(mm_apart(back[i].joints.value(), wanted) < 1);
          CHECK(back[i].frame == rows[i].frame - start.frame);
          CHECK(back[i].time_s == doctest::Approx(rows[i].time_s - start.time_s));
        }
      }
    }
  }

  TEST_CASE("gaps stay gaps, or hold a pose in BVH, and dropped frames keep the timing") {
    const Exports exports;
    const auto all = exports.tumbling(12);
    auto rows = all;
    for (const int gap : {0, 1, 4, 11}) rows[gap].state.reset();
    rows.erase(rows.begin() + 7, rows.begin() + 9);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].frame = static_cast<std::int64_t>(i);

    const auto trc = exports.read_back("a.trc", rows);
    REQUIRE(trc.size() == rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK(trc[i].joints.has_value() == rows[i].state.has_value());
      CHECK(trc[i].time_s == doctest::Approx(rows[i].time_s));
    }

    const auto c3d = exports.read_back("a.c3d", rows);
    const auto bvh = exports.read_back("a.bvh", rows);
    const std::array<std::size_t, 12> held{2, 2, 2, 3, 3, 5, 6, 6, 6, 9, 10, 10};
    REQUIRE(c3d.size() == held.size());
    REQUIRE(bvh.size() == held.size());
    for (std::size_t i = 0; i < held.size(); ++i) {
      CHECK(c3d[i].joints.has_value() == (held[i] == i));
      CHECK(mm_apart(bvh[i].joints.value(), exports.y_up(all[held[i]])) < 1);
    }
  }

  TEST_CASE("a fixed rate bears jitter, thins out rows that come too fast, and refuses a broken time") {
    const Exports exports;
    auto rows = exports.tumbling(40);
    for (std::size_t i = 1; i < rows.size(); ++i) rows[i].time_s += (i % 2 == 0 ? 0.45 : 0.55) / rate;
    CHECK((contents(exports.save("a.c3d", rows)) == contents(exports.save("b.c3d", exports.tumbling(40)))));
    for (body::PoseRow& row : rows) row.time_s = static_cast<double>(row.frame) / (2 * rate);
    CHECK(bvh_channels(exports.save("a.bvh", rows)).size() == 21);
    rows.back().time_s = 1e9;
    CHECK_SAYS(error_of([&] { (void)exports.save("a.c3d", rows); }), "jumps by over an hour at frame 39");
  }

  TEST_CASE("files without a pose, or without a row, can be read") {
    const Exports exports;
    for (const int count : {0, 3}) {
      for (const std::string name : {"a.trc", "a.bvh", "a.c3d"}) {
        const auto back = exports.read_back(name, rows_of(count, rate, [](double) { return std::nullopt; }));
        REQUIRE(std::ssize(back) == std::max(count, 1));
        CHECK(back.back().joints.has_value() == (name == "a.bvh"));
      }
    }
  }

  TEST_CASE("C3D counts frames past 16 bits") {
    const Exports exports;
    for (const auto& [first_frame, count] : {std::pair{70000, 5}, {65533, 5}, {7, 40000}, {7, 65601}}) {
      INFO(count, " frames from ", first_frame);
      auto rows = rows_of(
          count, rate, [](double) { return std::nullopt; }, first_frame);
      rows.back().state = tumbler_at(exports.body, 1);
      auto back = exports.read_back("a.c3d", rows);
      // ezc3d reads a long file to its very end, and so takes the padding for a frame.
      if (count > 65535 && !back.back().joints) back.pop_back();
      REQUIRE(back.size() == rows.size());
      CHECK(back.front().frame == first_frame);
      CHECK(mm_apart(back.back().joints.value(), exports.body.joints(*rows.back().state)) < 1);
    }
  }

  TEST_CASE("BVH angles are continuous through cartwheels, and through gimbal lock in somersaults") {
    const Exports exports;
    for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      const auto rows = rows_of(130, rate, [&](double time_s) {
        BodyState state = exports.body.standing(1.8F);
        set_root(state,
                 turn_by({0, 0, 0.7F}) * turn_by(static_cast<float>(time_s * rate) * 6 * degree * axis));
        return state;
      });
      const auto back = exports.read_back("a.bvh", rows);
      CHECK(largest_step(bvh_channels(exports / "a.bvh")) < 6.1);
      for (std::size_t i = 0; i < rows.size(); ++i)
        CHECK(mm_apart(back.at(i).joints.value(), exports.y_up(rows[i])) < 1);
    }
  }

  TEST_CASE("BVH rests in a T-pose that faces along z") {
    const Exports exports;
    BodyState state = exports.body.standing(1.8F);
    std::fill_n(state.values, pose_slots, 0);
    set_root(state, turn_by({0, 0, -half_turn / 2}));
    for (const body::Segment side : {body::left_side, body::right_side})
      state.values[exports.body.model.joints[body::segment_of(side, body::at_shoulder)].angles[0].value] =
          half_turn / 2 - 1;
    const auto frames = bvh_channels(exports.save("a.bvh", {{.state = state}}));
    REQUIRE(frames.size() == 1);
    for (const double channel : frames[0]) CHECK(std::abs(channel) < 0.01);
  }

  TEST_CASE("CSV is in the rig's frame, and has more columns on request") {
    Exports exports;
    exports.ground = {{0, 1, 0}, 2};
    auto rows = exports.tumbling(2);
    rows[1].state.reset();
    const std::string plain = contents(exports.save("a.csv", rows));
    const auto lines = io::split_lines(plain);
    const std::array starts{io::joints_csv_header(),
                            io::joints_csv_row({0, 0, exports.body.joints(*rows[0].state), 0.9F}),
                            io::joints_csv_row({1, 1 / rate})};
    REQUIRE(lines.size() == starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i)
      CHECK(lines[i].starts_with(starts[i].substr(0, starts[i].size() - 1) + ','));

    exports.options.angles = exports.options.limb_confidence = true;
    const auto table =
        read_number_table(exports.save("a.csv", rows), {"left_leg_confidence", "right_elbow_flexion_deg"});
    CHECK(table[0].cells[0] == 0.3);
    CHECK(std::abs(table[0].cells[1].value() - body::joint_angles(exports.body, *rows[0].state).back()) <
          0.01);
    CHECK(table[1].cells[0] == 0);
    CHECK(!table[1].cells[1]);
    const std::string text = contents(exports / "a.csv");
    for (const std::string_view line : io::split_lines(text))
      CHECK(std::ranges::count(line, ',') == 47 + 4 + 23 + 12);
  }

  TEST_CASE("every format has the heels and toes") {
    const Exports exports;
    const auto rows = exports.tumbling(20);
    for (const std::string name : {"a.csv", "a.trc", "a.bvh", "a.c3d"}) {
      INFO(name);
      const bool is_csv = name == "a.csv", has_z_up = is_csv || name == "a.c3d";
      if (!is_csv) CHECK(exports.read_back(name, rows).size() == rows.size());
      const Path file = is_csv ? exports.save(name, rows) : exports / "back.csv";
      for (std::size_t point = 0; point < body::foot_names.size(); ++point) {
        const std::string stem = body::foot_names[point];
        const auto table = read_number_table(file, {stem + "_x", stem + "_y", stem + "_z"});
        for (std::size_t i = 0; i < rows.size(); ++i) {
          const Vec3 p = exports.body.feet(*rows[i].state)[point];
          const auto cell = [&](int axis) { return static_cast<float>(table.at(i).cells[axis].value()); };
          CHECK(length(Vec3{cell(0), cell(1), cell(2)} - (has_z_up ? p : Vec3{p.x, p.z, -p.y})) < 0.001F);
        }
      }
    }
  }

  TEST_CASE("a TRC with an awkward name is read, and scores against the CSV of the same poses") {
    const Exports exports;
    const auto rows = exports.tumbling(5, 100);
    CHECK(exports.read_back("a\tb\nc.trc", rows).size() == rows.size());
    CHECK(tools::describe_score(exports.save("a.csv", rows), exports / "a\tb\nc.trc") ==
          "mean error 0.0 mm over the 12 limb joints and 0.0 mm over all 15; 0.0% of 5 frames lost; with the "
          "result's (x, y, z) taken as (x, z, -y)");
  }

  TEST_CASE("an unknown ending is wrong usage, and a full disk is an error in every format") {
    const Exports exports;
    CHECK_THROWS_AS((void)exports.save("a.fbx", {}), UsageError);
    CHECK_SAYS(error_of([&] { (void)exports.save("a.fbx", {}); }), ".csv, .trc, .bvh, .c3d, .mot or .html");
    CHECK_SAYS(error_of([&] { io::open_motion_output("/dev/full", exports.body, exports.options)->close(); }),
               "No space left");
    for (const std::string name : {"a.csv", "a.trc", "a.bvh", "a.c3d", "a.mot", "a.html"}) {
      for (const int count : {14, 200}) {
        const std::string error = error_of([&] {
          const SmallDisk disk;
          (void)exports.save(name, exports.tumbling(count));
        });
        CHECK_SAYS(error, name + ": cannot write: File too large");
      }
    }
    CHECK(std::filesystem::is_empty(exports.path()));
  }
}

}  // namespace marey::test
