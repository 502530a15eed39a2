#include <algorithm>
#include <sstream>

#include "tests/io/rig_checks.hpp"

namespace marey::test {
namespace {

/// The numbers from the first `start` in `text` to the end of that line.
std::vector<double> numbers_after(const std::string& text, const std::string& start) {
  const std::size_t at = text.find(start) + start.size();
  std::string line = text.substr(at, text.find('\n', at) - at);
  std::ranges::replace_if(
      line, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
  std::istringstream stream(line);
  return {std::istream_iterator<double>(stream), {}};
}

cv::Vec3d rodrigues(const double* matrix) {
  cv::Vec3d vector;
  cv::Rodrigues(cv::Matx33d(matrix), vector);
  return vector;
}

Reference stored(const cv::FileNode& matrix, const cv::FileNode& distortion, const cv::Mat& rotation,
                 const cv::Mat& translation) {
  return {matrix.mat(), distortion.mat(), rotation, translation};
}

}  // namespace

TEST_SUITE("rig-data" * doctest::skip(lacks_data())) {
  TEST_CASE("the TOML of four programs projects as OpenCV does") {
    for (const std::string name :
         {"anipose_calibration", "caliscope_camera_array", "freemocap_calibration", "pose2sim_Calib_scene"}) {
      INFO(name);
      const Path path = data("rigs/" + name + ".toml");
      const Rig rig = read_rig(path);
      CHECK(rig.cameras.size() == (name.starts_with("free") ? 3 : 4));
      std::string text = contents(path);
      for (const Camera& camera : rig.cameras) {
        text.erase(0, text.find("\nmatrix =", 1));
        const auto rotation = numbers_after(text, "\nrotation =");
        CHECK(gap(camera, {cv::Matx33d(numbers_after(text, "\nmatrix =").data()),
                           numbers_after(text, "\ndistortions ="),
                           rotation.size() == 9 ? rodrigues(rotation.data()) : cv::Vec3d(rotation.data()),
                           cv::Vec3d(numbers_after(text, "\ntranslation =").data())}) < rounding_px);
      }
      check_same(rig_in("r.toml", io::rig_as_toml(rig)), rig);
    }
  }

  TEST_CASE("Qualisys, Brown and Middlebury files agree with their conversions to TOML") {
    const Rig qualisys = read_rig(data("rigs/Calib.qca.txt"));
    Rig pose2sim = read_rig(data("rigs/pose2sim_Calib_qualisys.toml"));
    for (Camera& camera : pose2sim.cameras) {
      for (float& k : camera.distortion) k *= 64;  // Pose2Sim divides them as if they were lengths.
    }
    check_same(qualisys, pose2sim);
    CHECK(qualisys.cameras[3].width == 1088);
    CHECK(qualisys.cameras[3].height == 1920);
    check_same(read_rig(data("body/office/CALIB")), read_rig(data("body/office/calibration.toml")), 0.001);
    const Rig dino = read_rig(data("multiview/dinoSparseRing/dinoSR_par.txt"));
    const Rig converted = read_rig(data("multiview/dinoSparseRing/calibration.toml"));
    check_same(dino, converted, 1, 2e-6);  // Its matrices are only that close to rotations.
    CHECK((dino.names == converted.names));
    CHECK(read_rig(data("multiview/templeRing")).cameras.size() == 47);
  }

  TEST_CASE("real OpenCV files project as OpenCV does") {
    const Names names{"cam1", "cam2", "cam3", "cam4"};
    Paths paths;
    for (const std::string& name : names) paths.push_back(data("body/seated") / name / "config.xml");
    const Rig rig = read_rig(paths);
    REQUIRE((rig.names == names));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const cv::FileStorage file(paths[i], cv::FileStorage::READ);
      CHECK(gap(rig.cameras[i], stored(file["CameraMatrix"], file["DistortionCoeffs"],
                                       file["RotationVector"].mat(), file["TranslationVector"].mat())) <
            rounding_px);
    }
    CHECK_SAYS(error_of([] { read_rig(data("body/seated")); }),
               "calibration.toml; cam1/config.xml to cam4/config.xml");

    const Path path = data("multiview/chessboard/left_intrinsics.yml");
    const cv::FileStorage file(path, cv::FileStorage::READ);
    const cv::Mat zero(cv::Vec3d{});
    const Camera camera = read_rig(path).cameras[0];
    CHECK(camera.width == 640);
    CHECK(gap(camera, stored(file["camera_matrix"], file["distortion_coefficients"], zero, zero)) <
          rounding_px);
  }

  TEST_CASE("a real EasyMocap rig projects as OpenCV does") {
    const Rig rig = read_rig(data("rigs/easymocap"));
    const cv::FileStorage intri(data("rigs/easymocap/intri.yml"), cv::FileStorage::READ);
    const cv::FileStorage extri(data("rigs/easymocap/extri.yml"), cv::FileStorage::READ);
    CHECK(rig.cameras.size() == 11);
    for (std::size_t i = 0; i < rig.names.size(); ++i) {
      const std::string& name = rig.names[i];
      CHECK(gap(rig.cameras[i], stored(intri["K_" + name], intri["dist_" + name], extri["R_" + name].mat(),
                                       extri["T_" + name].mat())) < rounding_px);
    }
  }

  TEST_CASE("a real COLMAP model projects as OpenCV does") {
    const Rig rig = read_rig(data("rigs/colmap"));
    REQUIRE(rig.cameras.size() == 40);
    const auto lens = numbers_after(contents(data("rigs/colmap/cameras.txt")), "SIMPLE_RADIAL 800 1200");
    const std::string images = contents(data("rigs/colmap/images.txt"));
    for (std::size_t i = 0; i < rig.names.size(); ++i) {
      const auto n = numbers_after(images.substr(images.rfind('\n', images.find(rig.names[i]))), "\n");
      const cv::Vec3d axis(&n[2]);
      CHECK(gap(rig.cameras[i], {{lens[0], 0, lens[1] - 0.5, 0, lens[0], lens[2] - 0.5, 0, 0, 1},
                                 {lens[3], 0, 0, 0},
                                 normalize(axis) * 2 * std::atan2(cv::norm(axis), n[1]),
                                 cv::Vec3d(&n[5])}) < rounding_px);
    }
  }
}

}  // namespace marey::test
