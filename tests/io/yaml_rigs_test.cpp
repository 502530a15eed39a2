// Calibrations in YAML as OpenCV, Python, Kalibr and people write it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <opencv2/core/affine.hpp>

#include "tests/io/rig_checks.hpp"

namespace marey::test {
namespace {

const std::string yaml_matrix = "K: [500, 0, 320, 0, 510, 240, 0, 0, 1]\n";
const std::string yaml_rest = "D: [-0.1, 0.01, 0.002, -0.001, 0.03]\nR: [0.1, 0.2, 0.3]\nT: [1, 2, 3]\n";

void check_reference_camera(const std::string& text) {
  CAPTURE(text);
  CHECK(gap(rig_in("a.yml", text).cameras.at(0), {}) < rounding_px);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string kalibr_camera(int number, const std::string& model, const std::string& coefficients,
                          const std::string& pose_key = "", const cv::Affine3d& pose = {}) {
  std::string text = fmt::format(
      "cam{}:\n  camera_model: pinhole\n  distortion_model: {}\n  distortion_coeffs: [{}]\n"
      "  intrinsics: [500, 510, 320, 240]\n  resolution: [640, 480]\n  rostopic: /cam/image_raw\n",
      number, model, coefficients);
  if (pose_key.empty()) return text;
  text += "  " + pose_key + ":\n";
  for (int row = 0; row < 4; ++row)
    text += fmt::format("  - [{}]\n", fmt::join(pose.matrix.row(row).val, ", "));
  return text;
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("whatever else OpenCV writes or reads may stand beside a calibration") {
    cv::FileStorage storage(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    storage << "time"
            << "10:20 it's \"x\" \\ \x01 # [ {"
            << "points" << cv::Mat(2, 2, CV_32FC2, 0.0);
    storage << "features"
            << "["
            << "{:"
            << "x" << 1 << "bits"
            << "[:" << 0 << 1 << "]"
            << "}"
            << "]";
    storage.writeComment("flags: +fix [");
    check_reference_camera(storage.releaseAndGetString() + yaml_matrix + yaml_rest);

    for (const char* other :
         {"", "---", "---\na: 1\n...\n---", "path: \"C:\\Users\\data\\x\"", "note: taken by: Ann",
          "Camera.fx:500", "a:\n  b c:1\n  d:2", "by: @ann", "name: *left*", "note: it's [odd",
          "# cam\xE9ra\nname: cam\xE9ra\x85", "count: 3#comment", "\t# comment\n\t", "nothing: .Nan"})
      check_reference_camera(fmt::format("%YAML:1.0\n{}\n{}{}", other, yaml_matrix, yaml_rest));
    check_reference_camera(
        "K:!!opencv-matrix { rows:3, cols:0x3, dt:d,\r  data:[500.,0,320,0,5.1e+02,240,0,0,1] }\r" +
        yaml_rest);
  }

  TEST_CASE("Python's YAML is read: nested lists, tuples, aliases, long texts, NumPy and OrderedDict") {
    const std::string dtype =
        "!!python/object/apply:numpy.dtype\n    args:\n    - f4\n    state: !!python/tuple\n    - 3\n    - "
        "<\n";
    const auto array = [&](const char* is_fortran, const char* base64) {
      return fmt::format(
          "K: !!python/object/apply:numpy._core.multiarray._reconstruct\n  args:\n  - "
          "!!python/name:numpy.ndarray ''\n"
          "  - !!binary |\n    Yg==\n  state: !!python/tuple\n  - 1\n  - !!python/tuple\n    - 3\n    - 3\n"
          "  - &id001 {}  - {}\n  - !!binary |\n    {}\n",
          dtype, is_fortran, base64);
    };
    for (const std::string& matrix :
         {std::string(
              "K:\n- - 500.0\n  - 0.0\n  - 320.0\n- !!python/tuple\n  - 0\n  - 510\n  - 240\n- [0, 0, 1]\n"),
          std::string(
              "first: &id001\n- [500, 0, 320]\n- [0, 510, 240]\n- [0, 0, 1]\nK: *id001\nfisheye: null\n"),
          "a: taken at\n  10:20, see http://x\nb: 'it''s: [\n\n  # 1'\nc: \"\\xE9\\\n  \\ %\"\n" +
              yaml_matrix,
          array("false", "AAD6QwAAAAAAAKBDAAAAAAAA/0MAAHBDAAAAAAAAAAAA\n    AIA/"),
          array("true", "AAD6QwAAAAAAAAAAAAAAAAAA/0MAAAAAAACgQwAAcEMAAIA/"),
          "K:\n- !!python/object/apply:numpy.core.multiarray.scalar\n  - " + dtype +
              "  - !!binary |\n    AAD6Qw==\n- [0, 320, 0, 510, 240, 0, 0, 1]\n"})
      check_reference_camera(matrix + yaml_rest);
    const std::string pairs = "- - - K\n    - [500, 0, 320, 0, 510, 240, 0, 0, 1]\n  - - D\n    - [0.5]\n";
    CHECK(rig_in("a.yml", "--- !!python/object/apply:collections.OrderedDict\n" + pairs)
              .cameras[0]
              .distortion[0] == 0.5);
    CHECK_SAYS(fault_in("a.yml", with(array("false", "AAAA"), "f4", "c16") + yaml_rest),
               "NumPy data of type <c16");
  }

  TEST_CASE("deep nesting and aliases that multiply are refused") {
    for (const char* opening : {"[", "- ", "{a: ", "? ", "[\"]\",", "[#]\n"})
      CHECK_SAYS(fault_in("a.yml", "K:\n " + repeated(opening, 200000)), "it is nested too deeply");
    std::string bomb = "a0: &a0 [1]\n";
    std::string chain = bomb;
    for (int i = 1; i < 600; ++i) {
      bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
      chain += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
    }
    CHECK_SAYS(fault_in("a.yml", bomb), "its aliases expand to too much data");
    CHECK_SAYS(fault_in("a.yml", chain), "it is nested too deeply");
    CHECK_SAYS(fault_in("a.yml", "K: &a [*a]\n"), "line 1: an alias stands inside its own anchor");
  }

  TEST_CASE("a Kalibr chain is followed from camera to camera, with each of its lenses") {
    const cv::Affine3d first_step(cv::Vec3d{0.1, 0.2, 0.3}, {1, 2, 3});
    const cv::Affine3d second_step(cv::Vec3d{-0.4, 0.1, 0}, {-0.1, 0, 0.5});
    const cv::Affine3d both = second_step * first_step;
    const Folder folder;
    const Path chain = folder.write(
        "run-camchain.yaml",
        kalibr_camera(2, "none", "", "T_cn_cnm1", second_step) +
            kalibr_camera(0, "radtan", "-0.1, 0.01, 0.002, 0.001") +
            kalibr_camera(1, "equidistant", "0.05, -0.02, 0.01, 0.003", "T_cn_cnm1", first_step));
    folder.write("target.yaml", "target_type: aprilgrid\n");
    CHECK((io::rig_files({folder.path()}) == Paths{chain}));
    const Rig rig = read_rig(folder.path());
    REQUIRE((rig.names == Names{"cam0", "cam1", "cam2"}));
    CHECK(rig.cameras[2].width == 640);
    CHECK(gap(rig.cameras[0], {.distortion = {-0.1, 0.01, 0.002, 0.001}, .rotation = {}, .translation = {}}) <
          rounding_px);
    CHECK(gap(rig.cameras[1], {.distortion = {0.05, -0.02, 0.01, 0.003}, .fisheye = true}) < rounding_px);
    CHECK(gap(rig.cameras[2],
              {.distortion = {}, .rotation = both.rvec(), .translation = both.translation()}) < rounding_px);

    const std::string by_imu = kalibr_camera(0, "none", "", "T_cam_imu", second_step) +
                               kalibr_camera(1, "none", "", "T_imu_cam", (first_step * second_step).inv());
    CHECK(gap(rig_in("a.yaml", by_imu).cameras[1], {.distortion = {}}) < rounding_px);
  }

  TEST_CASE("a Kalibr chain that cannot be represented is refused with its camera") {
    const std::string first = kalibr_camera(0, "none", "");
    for (const std::string model : {"omni", "ds", "eucm"})
      CHECK_SAYS(fault_in("a.yaml", with(first, "pinhole", model)), "camera 'cam0': camera_model '" + model);
    CHECK_SAYS(fault_in("a.yaml", kalibr_camera(0, "fov", "0.9")), "distortion_model 'fov' is not supported");
    CHECK_SAYS(fault_in("a.yaml", first + kalibr_camera(1, "none", "")),
               "camera 'cam1': it has no T_cn_cnm1");
    CHECK_SAYS(fault_in("a.yaml", first + kalibr_camera(2, "none", "", "T_cn_cnm1")),
               "'cam1': it is missing");
  }
}

}  // namespace marey::test
