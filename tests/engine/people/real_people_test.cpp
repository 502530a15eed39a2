// From videos to joints with the networks. The bounds guard against breaking it; the targets are in
// marey-bench.
#include <fmt/format.h>

#include "engine/body/joint_error.hpp"
#include "io/joints_reader.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/support.hpp"

namespace marey::test {
namespace {

struct RealClip : Folder {
  /// `$D` in a command is the clip's folder.
  std::string run(const std::string& clip,
                  const std::string& command) const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = shell(*this, fmt::format("D='{}' && {}", data(clip).string(), command));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    return outcome.output;
  }

  /// Over the file's frames.
  [[nodiscard]] body::JointError error_of(const char* file, const std::string& truth_file) const {
    const auto rows = io::read_joints(*this / file);
    auto truth = io::read_joints(data(truth_file));
    std::erase_if(truth, [&](const body::JointsRow& row) {
      return row.frame < rows.front().frame || row.frame > rows.back().frame;
    });
    return body::joint_error(rows, truth);
  }
};

}  // namespace

TEST_SUITE("people-data" * doctest::skip(lacks_data())) {
  TEST_CASE_FIXTURE(RealClip,
                    "two phones with no empty scene give the walk, its feet, its lag and the height") {
    const std::string printed = run(
        "tune/body/phones_walk", "marey body --rig $D/calibration.toml --views $D/cam0?.mov --out out.csv");
    CHECK_SAYS(printed, "y up; a subject 1.8");
    CHECK(
        (printed.find("lag of -4.") != std::string::npos || printed.find("lag of -5") != std::string::npos));
    CHECK(error_of("out.csv", "tune/body/phones_walk/reference.csv").limbs_mm < 36);

    const auto own = read_number_table(*this / "out.csv", {"frame", "left_toe_x", "left_heel_x"});
    double sum = 0;
    const auto reference = read_number_table(data("tune/body/phones_walk/reference.csv"),
                                             {"frame", "left_toe_x", "left_heel_x"});
    for (const io::NumberRow& row : reference) {
      const auto& cells = own.at(static_cast<std::size_t>(*row.cells[0] - *own.front().cells[0])).cells;
      sum += std::abs(cells[1].value() - *row.cells[1]) + std::abs(cells[2].value() - *row.cells[2]);
    }
    CHECK(sum / static_cast<double>(2 * reference.size()) < 0.05);
  }

  TEST_CASE_FIXTURE(RealClip, "the main subject is followed behind someone else, who gets a file too") {
    run("tune/body/balance_with_partner",
        "marey body --rig $D/Calib.qca.txt --views $D/cam0?.mp4 --people 2 --out out.csv");
    const body::JointError error = error_of("out_p1.csv", "body/balance/reference.csv");
    CHECK(error.limbs_mm < 45);
    CHECK(error.lost_share <= 0.02);
    CHECK(std::ranges::all_of(io::read_joints(*this / "out_p2.csv"),
                              [](const body::JointsRow& row) { return row.joints.has_value(); }));
  }

  TEST_CASE_FIXTURE(RealClip,
                    "eight views of one person give one person, who need not be told from an empty scene") {
    run("body/punch",
        "marey body --rig $D/calibration.toml --views $D/cam0?.mp4 --people all --frames :50 --out out.csv");
    CHECK(error_of("out_p1.csv", "body/punch/truth.csv").limbs_mm < 22);
    CHECK_FALSE(std::filesystem::exists(*this / "out_p2.csv"));
  }

  TEST_CASE_FIXTURE(RealClip, "backgrounds in the wrong order are named and left out") {
    const std::string printed =
        run("body/run",
            "marey body --rig $D/calibration.toml --views $D/cam0?.mp4 --out out.csv "
            "--backgrounds $D/background02.mp4 $D/background01.mp4 $D/background0[34].mp4");
    CHECK_SAYS(printed, "the silhouettes of camera 'cam_01' do not show the person");
    CHECK(printed.find("'cam_03'") == std::string::npos);
    CHECK(error_of("out.csv", "body/run/truth.csv").limbs_mm < 25);
  }

  TEST_CASE_FIXTURE(RealClip, "the files of marey keypoints can be tracked, with the videos and without") {
    run("body/run", "for n in 1 2 3 4; do marey keypoints $D/cam0$n.mp4 --out k$n || exit; done");
    for (const auto& file : std::filesystem::directory_iterator(*this / "k1"))
      CHECK((file.path().extension() == ".json") != file.path().filename().string().starts_with('.'));
    run("body/run",
        "marey body --rig $D/calibration.toml --keypoints k? --fps 60 --out alone.csv --overlay alone.mp4");
    run("body/run",
        "marey body --rig $D/calibration.toml --keypoints k? --views $D/cam0?.mp4 --out both.csv");
    const double alone_mm = error_of("alone.csv", "body/run/truth.csv").limbs_mm;
    CHECK(alone_mm < 32);
    CHECK(error_of("both.csv", "body/run/truth.csv").limbs_mm < alone_mm - 3);
  }
}

}  // namespace marey::test
