// The trackers from files to joints, on the generated walker.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/body/body.hpp"
#include "io/joints_reader.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/walker_scene.hpp"

namespace marey::test {
namespace {

double mean_of_column(const Path& file, const std::string& name) {
  const auto rows = read_number_table(file, {name});
  double sum = 0;
  for (const io::NumberRow& row : rows) sum += row.cells[0].value();
  return sum / static_cast<double>(rows.size());
}

body::JointError track_clip(const std::string& name, const std::string& inputs,
                            const std::vector<body::JointsRow>& truth) {
  const Folder folder;
  const Path clip = data("body") / name;
  const Outcome outcome = shell(
      folder, fmt::format("out=$PWD/out.csv && cd '{}' && marey body --rig calibration.toml {} --out $out",
                          clip.string(), inputs));
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
  return body::joint_error(io::read_joints(folder / "out.csv"), truth);
}

/// The mean distance of the limbs' joints from the camera's rays through the true ones. It leaves out depth.
float mm_across_rays(const WalkerScene& scene, const Camera& camera) {
  const auto rows = scene.rows();
  const auto truth = scene.rows("truth.csv");
  float sum = 0;
  for (const body::JointsRow& row : rows) {
    for (int joint = body::left_arm; joint < std::ssize(joint_names); ++joint) {
      const Vec3 ray = normalised(truth.at(row.frame).joints->at(joint) - position_of(camera));
      sum += length(cross(row.joints.value().at(joint) - position_of(camera), ray));
    }
  }
  return 1000 * sum / static_cast<float>(12 * rows.size());
}

}  // namespace

TEST_SUITE("body") {
  TEST_CASE("the error is a mean over joints and frames, and a missing pose counts as a metre") {
    const Joints truth = demo::walker_at(0).joints;
    Joints off = truth;
    off[body::left_arm + 2][0] += 0.24F;
    off[body::head_top_joint][2] += 0.06F;
    const body::JointError error = body::joint_error({{0, 0, truth}, {1, 0, off}, {2}},
                                                     {{0, 0, truth}, {1, 0, truth}, {2, 0, truth}, {3}});
    CHECK(error.frames == 3);
    CHECK(error.limbs_mm == doctest::Approx((20 + 1000) / 3.0));
    CHECK(error.all_mm == doctest::Approx((20 + 1000) / 3.0));
    CHECK(error.lost_share == doctest::Approx(2 / 3.0));
  }

  TEST_CASE(
      "the root's rotation stretches nothing, though the spine that placed it is only nearly of unit "
      "length") {
    for (const Vec3 up : {Vec3{0, 0.6F, 0.801F}, {0.03F, 0, -0.9996F}}) {
      BodyState state{};
      body::place_root(state, {}, up, {-1, 0.1F, 0});
      CHECK(length(body::root_direction(state, {0.6F, 0, 0.8F})) == doctest::Approx(1).epsilon(1e-5));
    }
  }

  TEST_CASE("the walker is found and tracked by each search, and a seed fixes the bytes") {
    const WalkerScene scene;
    check_tracked(scene.error_of_run("--search crossover --frames :12"));
    check_tracked(scene.error_of_run("--seed 3"));
    const std::string first = contents(scene / "out.csv");
    CHECK(scene.track("--seed 3 --threads 1 --no-overlap").status == 0);
    CHECK((contents(scene / "out.csv") == first));
    CHECK(scene.track("--seed 4").status == 0);
    CHECK((contents(scene / "out.csv") != first));
  }

  TEST_CASE("on the device only the images go up and only the result comes down") {
    const WalkerScene scene;
    const std::string on_device =
        "--placement device --frames :6 --report r.json --device '" + device_name() + "'";
    for (const auto& [search, task] : {std::pair{" --search limbs", "body/resample"},
                                       {" --tracker pso --particles 256 --layers 10", "swarm/move_swarm"}}) {
      CHECK(scene.error_of_run(on_device + search, WalkerScene::videos).limbs_mm < 45);
      const std::string report = contents(scene / "r.json");
      CHECK(report.find("\"placed\": \"host\"") == std::string::npos);
      CHECK_SAYS(report, task);
      CHECK_SAYS(report, "\"silhouettes\"");
    }
  }

  TEST_CASE("the paper's tracker follows the walker with its five tasks, from edges too") {
    const WalkerScene scene;
    CHECK(scene.error_of_run("--preset paper --views cam?.mp4 --report r.json").limbs_mm < 70);
    for (const char* task :
         {"project_cones", "score_silhouettes", "score_edges", "check_poses", "project_skeleton"}) {
      CHECK_SAYS(contents(scene / "r.json"), task);
    }
  }

  TEST_CASE("either tracker follows the walker with any body") {
    const WalkerScene scene;
    for (const char* search : {"crossover", "synchronous", "asynchronous"}) {
      for (const auto& [model, max_mm] : {std::pair{"capsules", 35}, {"cones", 60}, {"cuboids", 60}}) {
        const std::string options =
            fmt::format("--search {} --model {} --particles 400 --frames :12", search, model);
        CAPTURE(options);
        CHECK(scene.error_of_run(options).limbs_mm < max_mm);
      }
    }
    CHECK(scene.track("--tracker apf --search synchronous").status == 2);
  }

  TEST_CASE("one camera needs a height or a first pose, and warns of depth") {
    const WalkerScene scene;
    const std::string one = "--cameras cam2 --silhouettes cam2",
                      swarm = "--tracker pso --preset paper --particles 500 ";
    const Outcome refused = scene.track(swarm, one);
    CHECK(refused.status == 2);
    CHECK_SAYS(refused.output, "give --height, --shape or --first-pose");
    CHECK_SAYS(shell(scene, "marey score walk.bvh --truth truth.csv").output, "scored from CSV or TRC");

    CHECK_SAYS(scene.track(swarm + "--height 1.75", one).output, "depth is weak");
    CHECK(mean_of_column(scene / "out.csv", "confidence") > 0.8);

    // One view hardly constrains depth. Seeds 0 to 31 are 58 to 208 mm off, but only 18 to 35 mm across the
    // camera's rays. A body that faced backwards would be 446 mm off.
    CHECK(scene.error_of_run(swarm + "--first-pose truth.csv --frames 5:15", one).limbs_mm < 225);
    CHECK(mm_across_rays(scene, WalkerScene::stage().rig().cameras[1]) < 40);
    CHECK(mean_of_column(scene / "out.csv", "confidence") > 0.8);
  }
}

// These bounds guard against breaking the tracker. The targets, as means over seeds, are in marey-bench.
TEST_SUITE("body-data" * doctest::skip(lacks_data())) {
  TEST_CASE("recorded motion is tracked from colour video and from masks, upside down too") {
    constexpr int length = 80;
    std::vector<std::string> failures;
    for (const char* name : {"walk", "run", "kick", "punch", "cartwheel"}) {
      const auto truth = io::read_joints(data("body") / name / "truth.csv");
      for (const char* inputs : {"--views cam*.mp4 --backgrounds background*", "--silhouettes mask*"}) {
        for (const int seed : {0, 1}) {
          const std::ptrdiff_t first = seed % 2 == 0 ? 0 : std::ssize(truth) - length;
          const std::string options =
              fmt::format("{} --seed {} --frames {}:{}", inputs, seed, first, first + length);
          const body::JointError error =
              track_clip(name, options, {truth.begin() + first, truth.begin() + first + length});
          if (error.limbs_mm <= 25 && error.lost_share <= 0.03) continue;
          failures.push_back(fmt::format("{} {}: {}", name, options, error.describe()));
        }
      }
    }
    INFO(fmt::format("{}", fmt::join(failures, "\n")));
    CHECK(failures.empty());
  }

  TEST_CASE("real video with shadows and a bystander is tracked") {
    const body::JointError error = track_clip("balance", "--views cam*.mp4 --backgrounds background*",
                                              io::read_joints(data("body/balance/reference.csv")));
    CHECK(error.limbs_mm <= 40);  // Only with its third camera's lag found.
    CHECK(error.lost_share <= 0.05);
  }

  TEST_CASE("noisy masks from cameras on their sides give one pose under either form of their rig") {
    const Folder folder;
    const std::string office = data("body/office");
    CHECK_SAYS(shell(folder, fmt::format("marey rig '{}/CALIB'", office)).output, "in mm with z up");
    for (const auto& [rig, out] : {std::pair{"calibration.toml", "a.csv"}, {"CALIB", "b.csv"}}) {
      REQUIRE(shell(folder, fmt::format("marey body --rig '{0}/{1}' --silhouettes '{0}'/FG? --out {2}",
                                        office, rig, out))
                  .status == 0);
      CHECK(mean_of_column(folder / out, "confidence") > 0.6);
    }
    CHECK(body::joint_error(io::read_joints(folder / "a.csv"), io::read_joints(folder / "b.csv")).limbs_mm <
          100);
  }
}

}  // namespace marey::test
