// COLMAP's models, as text and as binary files.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"
#include "tests/io/rig_checks.hpp"
#include "tests/support/bytes.hpp"

namespace marey::test {
namespace {

std::string colmap_image(const std::string& name) {
  const cv::Vec3d rotation = Reference().rotation;
  const double angle = cv::norm(rotation);
  const cv::Vec3d axis = rotation * (std::sin(angle / 2) / angle);
  return fmt::format("1 {} {} 1 2 3 7 {}\n", std::cos(angle / 2), fmt::join(axis.val, " "), name);
}

Rig colmap_rig(const std::string& cameras, const std::string& images) {
  const Folder folder;
  folder.write("cameras.txt", cameras);
  return read_rig(folder.write("images.txt", images));
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("each COLMAP model projects as OpenCV does, half a pixel apart") {
    const cv::Matx33d square{500, 0, 320, 0, 500, 240, 0, 0, 1};
    const std::vector<std::pair<std::string, Reference>> cases{
        {"SIMPLE_PINHOLE 640 480 500 320.5 240.5", {square, {}}},
        {"PINHOLE 640 480 500 510 320.5 240.5", {.distortion = {}}},
        {"SIMPLE_RADIAL 640 480 500 320.5 240.5 0.1", {square, {0.1, 0, 0, 0}}},
        {"RADIAL 640 480 500 320.5 240.5 0.1 0.2", {square, {0.1, 0.2, 0, 0}}},
        {"OPENCV 640 480 500 510 320.5 240.5 0.1 0.2 0.03 0.04", {.distortion = {0.1, 0.2, 0.03, 0.04}}},
        {"FULL_OPENCV 640 480 500 510 320.5 240.5 0.1 0.2 0.03 0.04 0.5 0.6 0.7 0.8",
         {.distortion = {0.1, 0.2, 0.03, 0.04, 0.5, 0.6, 0.7, 0.8}}},
        {"SIMPLE_FISHEYE 640 480 500 320.5 240.5",
         {.matrix = square, .distortion = {0, 0, 0, 0}, .fisheye = true}},
        {"FISHEYE 640 480 500 510 320.5 240.5", {.distortion = {0, 0, 0, 0}, .fisheye = true}},
        {"SIMPLE_RADIAL_FISHEYE 640 480 500 320.5 240.5 0.1",
         {.matrix = square, .distortion = {0.1, 0, 0, 0}, .fisheye = true}},
        {"RADIAL_FISHEYE 640 480 500 320.5 240.5 0.1 0.2",
         {.matrix = square, .distortion = {0.1, 0.2, 0, 0}, .fisheye = true}},
        {"OPENCV_FISHEYE 640 480 500 510 320.5 240.5 0.1 0.2 0.3 0.4",
         {.distortion = {0.1, 0.2, 0.3, 0.4}, .fisheye = true}}};
    for (const auto& one : cases) {
      INFO(one.first);
      CHECK(gap(colmap_rig("7 " + one.first, colmap_image("a.jpg")).cameras[0], one.second) < rounding_px);
    }
  }

  TEST_CASE("COLMAP's images come in natural order, whatever their lines of points") {
    std::string many_points;
    while (many_points.size() <= max_text_file_bytes) many_points += "1.5 2.5 -1 ";
    const Rig rig =
        colmap_rig("# cameras\n7 PINHOLE 640 480 500 510 320 240\n8 FOV 640 480 1 1 1 1 1\n",
                   "# images\n" + colmap_image("v10.jpg") + "\n" + colmap_image("v9 of 12.jpg") +
                       colmap_image("v2.jpg") + "1.5 2.5 4\n" + colmap_image("v1.jpg") + many_points);
    CHECK(rig.format == "COLMAP text");
    CHECK((rig.names == Names{"v1.jpg", "v2.jpg", "v9 of 12.jpg", "v10.jpg"}));
  }

  TEST_CASE("a faulty COLMAP model is named with its line and the cause") {
    const auto fault = [](const std::string& cameras, const std::string& images) {
      return error_of([&] { colmap_rig(cameras, images); });
    };
    const std::string lens = "7 PINHOLE 640 480 500 510 320 240\n";
    const std::string image = colmap_image("a.jpg");
    CHECK_SAYS(fault(with(lens, "PINHOLE", "FOV"), image),
               "cameras.txt: line 1: the camera model FOV is not");
    CHECK_SAYS(fault(with(lens, " 240", ""), image), "PINHOLE has 3 parameters, but must have 4");
    CHECK_SAYS(fault(lens + lens, image), "line 2: CAMERA_ID 7 is given twice");
    CHECK_SAYS(fault(with(lens, "7", "6"), image),
               "images.txt: camera 'a.jpg' (line 1): CAMERA_ID 7 is not in");
    CHECK_SAYS(fault(lens, "1 0 0 0 0 1 2 3 7 a.jpg"), "not a rotation");
    CHECK_SAYS(fault(lens, image + "\n" + colmap_image("")), "line 3: it must be IMAGE_ID");
  }

  TEST_CASE("a binary COLMAP model gives its text's rig, from its files or any folder down to them") {
    const Folder folder;
    const std::string line = colmap_image("a");
    const auto pose = io::split_words(line);
    std::string image = packed(std::uint32_t{1});
    for (int i = 1; i <= 7; ++i) image += packed(std::stod(std::string(pose[i])));
    image += packed(std::uint32_t{7});
    const std::string images = packed(std::uint64_t{2}) + image + "v10.jpg" +
                               packed('\0', std::uint64_t{1}, 1.5, 2.5, std::int64_t{-1}) + image +
                               "v9 \xE9.jpg" + packed('\0', std::uint64_t{0});
    const auto lenses = [](int model) {
      return packed(std::uint64_t{2}, 8, 7, std::uint64_t{9}, std::uint64_t{9}, 1.0, 1.0, 1.0, 1.0, 1.0) +
             packed(7, model, std::uint64_t{640}, std::uint64_t{480}, 500.0, 510.0, 320.5, 240.5, 0.1, 0.2,
                    0.03, 0.04);
    };
    const Paths files{folder.write("sparse/0/cameras.bin", lenses(4)),
                      folder.write("sparse/0/images.bin", images)};
    for (const char* other : {"sparse/0/rigs.bin", "sparse/0/frames.bin", "images/v10.jpg"})
      folder.write(other, "x");
    for (const Paths& paths : {Paths{files[1]}, Paths{files[1], files[0]}, Paths{folder / "sparse/0"},
                               Paths{folder / "sparse"}, Paths{folder.path()}}) {
      CHECK((io::rig_files(paths) == files));
      const Rig rig = read_rig(paths);
      REQUIRE((rig.names == Names{"v9 é.jpg", "v10.jpg"}));
      CHECK(rig.cameras[0].height == 480);
      CHECK(gap(rig.cameras[0], {.distortion = {0.1, 0.2, 0.03, 0.04}}) < rounding_px);
    }
    const auto fault = [&](const std::string& name, const std::string& bytes) {
      folder.write("sparse/0/" + name, bytes);
      return error_of([&] { read_rig(folder / "sparse"); });
    };
    CHECK_SAYS(fault("cameras.bin", lenses(99)), "cameras.bin: the camera model number 99 is not known");
    CHECK_SAYS(fault("cameras.bin", lenses(10) + packed(0.0, 0.0, 0.0, 0.0)),
               "THIN_PRISM_FISHEYE is not supported");
    CHECK(fault("cameras.bin", lenses(5)).empty());
    CHECK(read_rig(files).cameras[0].fisheye == 1);
    for (std::size_t size = 1; size < images.size(); ++size)
      CHECK_SAYS(fault("images.bin", images.substr(0, size)), "images.bin: the file is cut short");
    CHECK_SAYS(fault("images.bin", images + "x"), "more than it announces");
    std::filesystem::copy(folder / "sparse/0", folder / "sparse/1");
    CHECK_SAYS(fault("images.bin", images), "may hold several rigs");
    const Path toml = folder.write("sparse/rig.toml", "x");
    CHECK((io::rig_files({folder / "sparse"}) == Paths{toml}));
  }

  TEST_CASE("a COLMAP model as people save it gives the clean files' rig") {
    const std::string lens = "7 PINHOLE 640 480 500.5 510 320 240\n";
    const std::string images = colmap_image("a") + "1.5 2.5 -1\n" + colmap_image("b") + "\n";
    const auto saved = [](const std::string& text) { return as_people_save(with_all(text, '.', ",")); };
    check_same(colmap_rig(saved(lens), saved(images)), colmap_rig(lens, images));
  }
}

}  // namespace marey::test
