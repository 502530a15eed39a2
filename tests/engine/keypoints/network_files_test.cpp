#include "io/networks/pose_networks.hpp"
#include "io/networks/tflite.hpp"
#include "tests/fuzz/small_tflite.hpp"
#include "tests/support/walker_scene.hpp"

namespace marey::test {

TEST_SUITE("networks") {
  TEST_CASE("a layer that BlazePose does not have is refused by its name") {
    CHECK_SAYS(error_of([] { io::parse_tflite(small_tflite(25)); }), "does not run its layer SOFTMAX");
    CHECK_SAYS(error_of([] { io::parse_tflite(small_tflite(117)); }), "HARD_SWISH");
    CHECK_SAYS(error_of([] { io::parse_tflite(small_tflite(9999)); }), "number 9999");
  }

  TEST_CASE(
      "a folder of networks is used, and one that is missing, damaged or another is refused with the "
      "remedy") {
    const WalkerScene scene;
    std::filesystem::create_directory(scene / "nets");
    const auto run = [&] {
      return shell(scene, "marey keypoints cam1.mp4 --frames :2 --networks nets --device none --out own");
    };
    const auto check_refused = [&](const char* file, const char* cause) {
      const Outcome outcome = run();
      CHECK(outcome.status == 1);
      CHECK_SAYS(outcome.output, file);
      CHECK_SAYS(outcome.output, cause);
      CHECK_SAYS(outcome.output, "leave out --networks");
      CHECK_FALSE(std::filesystem::exists(scene / "own"));
    };
    check_refused("nets/pose_detection.tflite", "o such file");
    scene.write("nets/pose_detection.tflite", io::built_in_detector());
    scene.write("nets/pose_landmark_full.tflite", io::built_in_landmarker().substr(0, 3'000'000));
    check_refused("pose_landmark_full.tflite", "damaged");
    scene.write("nets/pose_landmark_full.tflite", io::built_in_detector());
    check_refused("pose_landmark_full.tflite", "not those of BlazePose's landmark network");

    scene.write("nets/pose_landmark_full.tflite", io::built_in_landmarker());
    CHECK(run().status == 0);
    scene.run("marey keypoints cam1.mp4 --frames :2 --device none --out usual");
    CHECK(contents(scene / "own/000001.json") == contents(scene / "usual/000001.json"));
  }
}

}  // namespace marey::test
