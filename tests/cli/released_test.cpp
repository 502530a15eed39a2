// What users stored with each release opens whole.
#include "io/joints_reader.hpp"
#include "io/rigs/rig_file.hpp"
#include "scheduler/profiles.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {
namespace {

/// Holds a copy of the files that release 0.1.0 stored.
struct ReleasedFiles : Workspace {
  ReleasedFiles() { run(fmt::format("cp -r '{}'/. . && chmod -R u+w .", data("released/7908d4a").string())); }
};

}  // namespace

TEST_SUITE("released-data" * doctest::skip(lacks_data())) {
  TEST_CASE("0.1's settings reach their job") {
    const ReleasedFiles w;
    w.run("marey motion clip.mp4 --config motion-settings.toml --out m --report m.json");
    const nlohmann::json motion{{"max-corners", 2000}, {"camera", "dominant"}, {"subpixel", true},
                                {"threshold", 5},      {"slack", 1},           {"min-area", 30}};
    for (const auto& [name, value] : motion.items()) CHECK(w.json("m.json")["settings"][name] == value);

    w.run("marey demo --length 6 --config body-settings.toml --device none --report b.json");
    const nlohmann::json body{{"tracker", "pso"}, {"particles", 500}, {"layers", 10}, {"smooth", 6}};
    for (const auto& [name, value] : body.items()) CHECK(w.json("b.json")["settings"][name] == value);
  }

  TEST_CASE("0.1's rig, body shape and corrections keep their numbers") {
    const ReleasedFiles w;
    const Rig rig = read_rig({w / "rig.toml"});
    CHECK(rig.names == std::vector<std::string>{"cam_01", "cam_02", "cam_03", "cam_04"});
    CHECK(
        (rig.cameras[3].width == 656 && rig.cameras[3].fx == 1024.2689F && rig.cameras[3].cy == 246.18407F));

    const std::string walk = data("body/walk").string();
    w.run(fmt::format(
        "marey body --rig rig.toml --silhouettes '{}'/mask0?.mkv --shape shape.toml --corrections "
        "corrections.csv "
        "--frames 0:12 --save-shape again.toml --out j.csv --device none && cmp shape.toml again.toml",
        walk));
    const Joints corrected = io::read_corrections(w / "corrections.csv").at(10),
                 found = *io::read_joints(w / "j.csv").at(10).joints;
    CHECK(corrected[0] == Vec3{0.00420F, 1.47266F, 0.87145F});
    for (std::size_t joint = 0; joint < found.size(); ++joint)
      CHECK(length(found[joint] - corrected[joint]) < 0.01);
  }

  TEST_CASE("0.1's device profile keeps its choices") {
    const ReleasedFiles w;
    const DeviceInfo device{.name = "NVIDIA H100 80GB HBM3"};
    const Path place = tuning_path(device, w / "cache");
    w.write(place.lexically_relative(w.path()), contents(w / "profile.json"));
    const Tuning tuning = find_tuning(device, w / "cache");
    CHECK(tuning.origin == place);
    CHECK((tuning.launch_us == 6 && tuning.crossing_us == 19 && tuning.transfer_gb_s == 50.6));
    CHECK(tuning.route == Route::pinned);
    CHECK(tuning.compute_queues == 3);  // It has none, so this is the built-in profile's.
    CHECK(tuning.choices.size() == 9);
    CHECK(tuning.choices.at("score_cones.group") == "64");
  }

  TEST_CASE("0.1's batch is done already, keeps its summary, and takes new items") {
    const ReleasedFiles w;
    const std::string summary = contents(w / "batch/summary.csv"),
                      command = "marey batch motion *.mp4 --out batch";
    w.run("touch -d @1798553818 clip.mp4");
    CHECK_SAYS(shell(w, command).output, "1 of 1 are done already");
    CHECK(contents(w / "batch/summary.csv") == summary);
    CHECK_SAYS(shell(w, "cp clip.mp4 more.mp4 && " + command).output, "1 of 2 are done already");
    w.run("rm batch/clip/camera.csv && " + command + " && cmp batch/clip/camera.csv batch/more/camera.csv");
  }
}

}  // namespace marey::test
