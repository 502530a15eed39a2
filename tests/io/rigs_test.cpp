#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "io/text.hpp"
#include "tests/io/rig_checks.hpp"

namespace marey::test {
namespace {

std::string turn_text(const char* separator) {
  return fmt::to_string(fmt::join(Reference().turn().val, separator));
}

using Matrices = std::vector<std::pair<std::string, cv::Mat>>;

std::string storage_text(const std::string& ending, const Matrices& matrices) {
  cv::FileStorage storage(ending, cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  for (const auto& [key, matrix] : matrices) storage << key << matrix;
  return storage.releaseAndGetString();
}

Matrices camera_matrices(const Names& keys) {
  const Reference camera;
  Matrices all{{"", cv::Mat(camera.matrix)},
               {"", cv::Mat(camera.distortion, true)},
               {"", cv::Mat(camera.rotation)},
               {"", cv::Mat(camera.translation)}};
  all.resize(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) all[i].first = keys[i];
  return all;
}

std::string opencv_text(const std::string& ending) {
  return storage_text(ending, camera_matrices({"K", "D", "R", "T"}));
}

std::string brown_text() {
  return "500\n510\n320\n240\n0\n-0.1\n0.01\n0.002\n-0.001\n0.03\n" + turn_text("\n") + "\n1\n2\n3\n";
}

std::string middlebury_text() {
  return "1\nview1.png 500 0 320 0 510 240 0 0 1 " + turn_text(" ") + " 1 2 3\n";
}

const std::string camera_table = R"(size = [640.0, 480]
matrix = [[500, 0, 320], [0, 510, 240], [0, 0, 1]]
distortions = [-0.1, 0.01, 0.002, -0.001, 0.03]
rotation = [0.1, 0.2, 0.3]
translation = [1, 2, 3]
)";

const std::string qualisys_camera = R"(<camera active="1" model="Miqus Video" serial="21">
<fov_video left="8" top="4" right="647" bottom="483"/>
<transform x="1000" y="-3000" z="2000" r11="1" r12="0" r13="0" r21="0" r22="0" r23="1" r31="0" r32="-1" r33="0"/>
<intrinsic focalLengthU="32000" focalLengthV="32640" centerPointU="20992" centerPointV="15616" skew="0.0"
 radialDistortion1="-0.1" radialDistortion2="0.01" radialDistortion3="0.03"
 tangentalDistortion1="0.002" tangentalDistortion2="-0.001"/>
</camera>
)";

std::string qualisys_text(const std::string& cameras) {
  return "<calibration>\n<cameras>\n" + cameras + "</cameras>\n</calibration>\n";
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("a TOML rig keeps the order of its file") {
    const Rig rig =
        rig_in("r.toml", "version = 1\n[cam_2]\nNAME = 'left'\n" + camera_table + "[cam_10]\n" +
                             with(camera_table, "size = [640.0, 480]", "") + "[metadata]\nerror = 0.0\n");
    CHECK(rig.format == "TOML");
    REQUIRE((rig.names == Names{"left", "cam_10"}));
    CHECK(rig.cameras[0].width == 640);
    CHECK(rig.cameras[1].width == 0);
    CHECK(gap(rig.cameras[1], {}) < rounding_px);
  }

  TEST_CASE("both of Caliscope's layouts are read, without ignored cameras and other tables") {
    const std::string posed = with(camera_table, "0.1, 0.2, 0.3", turn_text(", "));
    const std::string others =
        "[charuco]\nrows = 5\n[stereo_0_2]\nrotation = [0, 0, 0]\ntranslation = [1, 0, 0]\n";
    for (const std::string prefix : {"cameras.", "cam_"}) {
      const Rig rig = rig_in(
          "r.toml",
          fmt::format("fps = 6\n[{0}0]\n{1}[{0}1]\nignore = true\n[{0}2]\n{1}{2}", prefix, posed, others));
      REQUIRE((rig.names == Names{"cam_0", "cam_2"}));
      CHECK(gap(rig.cameras[1], {}) < rounding_px);
    }
    CHECK_SAYS(fault_in("r.toml", "[cameras.0]\n" + with(camera_table, "[1, 2, 3]", "'null'")),
               "camera 'cam_0' (line 1): it has no translation, so its extrinsics are missing");
  }

  TEST_CASE("a faulty rig is named with its camera and the cause") {
    const auto fault = [](const std::string& text) { return fault_in("r.toml", text); };
    const std::string good = "[a]\n" + camera_table;
    CHECK_SAYS(fault(""), "r.toml: the file is empty");
    CHECK_SAYS(fault("[a\n"), "line 1 is not valid TOML");
    CHECK_SAYS(fault("x = 1"), "0 cameras");
    CHECK_SAYS(fault("version = 2\n" + good), "version");
    CHECK_SAYS(fault(good + "[metadata]\nversion = 2\n"), "version");
    CHECK_SAYS(fault(with(good, "rotation", "turn")), "camera 'a' (line 1): it has no rotation");
    CHECK_SAYS(fault(with(good, "matrix", "matrx")), "it has no matrix");
    CHECK_SAYS(fault(good + "Matrix = 1\n"), "matrix is given twice");
    CHECK_SAYS(fault(with(good, "[1, 2, 3]", "[1, 2]")), "translation has 2 numbers");
    CHECK_SAYS(fault(with(good, "500", "nan")), "not a finite number");
    CHECK_SAYS(fault(with(good, "500", "1e300")), "too large");
    CHECK_SAYS(fault(with(good, "500", "0")), "matrix must be");
    CHECK_SAYS(fault(with(good, "640.0", "1e9")), "size must be");
    CHECK_SAYS(fault(with(good, "0.1, 0.2, 0.3", "90, 0, 0")), "in radians");
    CHECK_SAYS(fault(with(good, "0.1, 0.2, 0.3", "1, 0, 0, 0, 1, 0, 0, 0, 1.1")), "not a rotation");
    CHECK_SAYS(fault(with(good, "0.1, 0.2, 0.3", "1, 0, 0, 0, 1, 0, 0, 0, -1")), "a reflection");
    CHECK_SAYS(fault(good + "[b]\nname = 'a'\n" + camera_table), "(line 7): two cameras are named 'a'");
    CHECK_SAYS(fault(good + "fisheye = 'maybe'\n"), "true or false");
    CHECK_SAYS(fault(good + "fisheye = true\n"), "coefficient 5 is not 0");
    CHECK_SAYS(fault(with(good, "0.03", "0, 0, 0, 0, 0.1, 0")), "coefficient 9 is not 0");
    CHECK(fault(with(good, "0.03", "0, 0, 0, 0.1, 0, 0, 0, 0, 0, 0")).empty());
  }

  TEST_CASE("a rig may hold 4096 cameras") {
    std::string text;
    for (int i = 0; i < max_rig_cameras; ++i) text += fmt::format("[c{}]\n{}", i, camera_table);
    CHECK(rig_in("r.toml", text).cameras.size() == 4096);
    CHECK_SAYS(fault_in("r.toml", text + "[more]\n" + camera_table), "it has 4097 cameras");
  }

  TEST_CASE("written TOML reads back the same, with any name and rotation, and its keys sort in order") {
    Rig rig;
    cv::RNG random;
    const std::array angles{0.0, 1e-7, 1.0, 2.5, std::numbers::pi - 5e-6, std::numbers::pi, 4.0};
    for (int i = 0; i < 120; ++i) {
      const cv::Vec3d axis = normalize(cv::Vec3d{random.gaussian(1), random.gaussian(1), random.gaussian(1)});
      std::vector<double> distortion(i % 9);
      for (double& k : distortion) k = random.gaussian(1e-4);
      rig.names.push_back(fmt::format("{} \"é\" 'a'\\\n", 200 - i));
      rig.cameras.push_back(make_camera(
          i % 2 == 0 ? Size{640, 480} : Size{0, 0}, {500.1, 510, 320, 240, 0.25, distortion, i % 9 == 4},
          std::to_array((axis * angles[i % angles.size()]).val), {random.gaussian(1e3), 0, 3}));
    }
    const std::string text = io::rig_as_toml(rig);
    const Rig back = rig_in("r.toml", text);
    check_same(back, rig);
    CHECK((back.names == rig.names));
    CHECK(back.cameras[0].height == 480);
    CHECK(back.cameras[1].height == 0);
    CHECK(text.starts_with("[cam_001]\n"));
    CHECK(text.ends_with("\n[metadata]\nversion = 1\n"));
    CHECK_SAYS(text,
               "matrix = [[500.1, 0.25, 320.0], [0.0, 510.0, 240.0], [0.0, 0.0, 1.0]]\ndistortions = [0.0, "
               "0.0, 0.0, 0.0]\n");
  }

  TEST_CASE("a name that is not UTF-8 is written as valid TOML") {
    Rig rig = rig_in("a.cal", brown_text());
    rig.names = {"cam\xE9ra"};
    CHECK(rig_in("r.toml", io::rig_as_toml(rig)).names[0] == "caméra");
    rig.names = {"\xFF-1\xF1"};
    CHECK(rig_in("r.toml", io::rig_as_toml(rig)).names[0] == "ÿ-1ñ");
    rig.names = {"caf\xE9"};
    CHECK(rig_in("r.toml", io::rig_as_toml(rig)).names[0] == "café");
  }

  TEST_CASE("Latin-1 is read in names and comments, and gives the name that UTF-8 gives") {
    CHECK(rig_in("cam\xE9ra.cal", "# \xE9\n" + brown_text()).names[0] == "caméra");
    CHECK(rig_in("r.toml", "# \xE9\n[a]\nname = 'caf\xE9'\n" + camera_table).names[0] == "café");
    CHECK(rig_in("a_par.txt", "# \xE9\n" + with(middlebury_text(), "view1", "café")).names[0] == "café");
  }

  TEST_CASE("one name in two encodings is one name") {
    const std::string view = middlebury_text().substr(middlebury_text().find('\n'));
    CHECK_SAYS(fault_in("a_par.txt", "2" + with(view, "view1", "café") + with(view, "view1", "caf\xE9")),
               "two cameras are named");
  }

  TEST_CASE("OpenCV's files are read in the usual spellings") {
    for (const std::string ending : {".yml", ".xml"}) {
      for (const Names& keys :
           {Names{"K", "D", "R", "T"},
            {"cameraMatrix", "distCoeffs", "rvec", "tvec"},
            {"CAMERA_MATRIX", "Distortion_Coefficients", "RotationVector", "translation"}}) {
        const Rig rig = rig_in("side" + ending, storage_text(ending, camera_matrices(keys)));
        CHECK(rig.format == (ending == ".xml" ? "OpenCV XML" : "OpenCV YAML"));
        CHECK((rig.names == Names{"side"}));
        CHECK(rig.cameras[0].width == 0);
        CHECK(gap(rig.cameras[0], {}) < rounding_px);
      }
    }
  }

  TEST_CASE("a ROS fisheye with intrinsics only stands at the origin, unless it has company") {
    const std::string text =
        "image_width: 640\nimage_height: 480\ndistortion_model: equidistant\n"
        "camera_matrix:\n  rows: 3\n  cols: 3\n  data: [500, 0, 320, 0, 510, 240, 0, 0, 1]\n"
        "distortion_coefficients:\n  rows: 1\n  cols: 4\n  data: [0.05, -0.02, 0.01, 0.003]\n";
    const Folder folder;
    const Camera camera = read_rig(folder.write("a.yaml", text)).cameras[0];
    CHECK(camera.height == 480);
    CHECK(
        gap(camera,
            {.distortion = {0.05, -0.02, 0.01, 0.003}, .rotation = {}, .translation = {}, .fisheye = true}) <
        rounding_px);
    folder.write("b.yaml", text);
    CHECK_SAYS(error_of([&] { read_rig(folder.path()); }), "a.yaml: it has no rotation");
    CHECK_SAYS(fault_in("a.yaml", with(text, "equidistant", "fov")), "'fov' is not supported");
  }

  TEST_CASE("a stereo calibration has its left camera at the origin") {
    for (const std::string letter : {"M", "K"}) {
      Matrices matrices = camera_matrices({letter + "2", "D2", "R", "T"});
      matrices[2].second = cv::Mat(Reference().turn());
      const Reference left{{400, 0, 300, 0, 400, 200, 0, 0, 1}, {0.1, 0, 0, 0}, {}, {}};
      matrices.emplace_back(letter + "1", cv::Mat(left.matrix));
      matrices.emplace_back("D1", cv::Mat(left.distortion));
      const Rig rig = rig_in("stereo.yml", storage_text(".yml", matrices));
      REQUIRE((rig.names == Names{"left", "right"}));
      CHECK(gap(rig.cameras[0], left) < rounding_px);
      CHECK(gap(rig.cameras[1], {}) < rounding_px);
    }
  }

  TEST_CASE("damaged OpenCV files give a message") {
    CHECK_SAYS(fault_in("a.yml", "%YAML:1.0\n---\nK: [1, 2\nD: 3\n"),
               "it is not valid YAML: end of sequence flow not found");
    CHECK_SAYS(fault_in("a.yml", with(opencv_text(".yml"), "500.", "500,5")), "K is 3x3, but has 10 numbers");
    CHECK_SAYS(fault_in("a.yml", with(opencv_text(".yml"), "500.", ".Nan")), "not a finite number");
    CHECK_SAYS(fault_in("a.yml", with(opencv_text(".yml"), "D:", "bend:")), "no distortion_coefficients or");
    CHECK_SAYS(fault_in("a.yml", "K: " + std::string(200000, '[')), "line 1: it is nested too deeply");
    CHECK_SAYS(fault_in("a.yml", "K: !!binary |\n  AAAA\n"), "base64");
    CHECK_SAYS(fault_in("a.yml", "K: 1\n: 2\n"), "a.yml: it has no distortion_coefficients");
    CHECK_SAYS(fault_in("a.xml", "<?xml version=\"1.0\"?>\n<opencv_storage>\n<K type_id="),
               "line 3 is not valid XML");
    CHECK_SAYS(fault_in("a.yml", "K: 1\n...\n- b\nD: 1\n"), "line 3: it is not valid YAML");
    CHECK_SAYS(fault_in("a.yml", " K: 1\nabc- b\nD: 1\n"), "it is not valid YAML");
    CHECK_SAYS(fault_in("a.xml", "<clip/>"), "no <opencv_storage>");
    for (const std::string ending : {".yml", ".xml"}) {
      const std::string text = opencv_text(ending);
      for (std::size_t size = 0; size < text.find("data", text.find('D')); ++size) {
        CHECK_SAYS(fault_in("a" + ending, text.substr(0, size)), "a" + ending + ": ");
      }
    }
  }

  TEST_CASE("EasyMocap's cameras are those of extri.yml, however the pair is named") {
    const Folder folder;
    const Path intri =
        folder.write("intri.yml", storage_text(".yml", camera_matrices({"K_02", "dist_02"})) +
                                      "W_02: 640\nH_02: 480\nnames:\n  - \"01\"\n  - \"02\"\n");
    CHECK_SAYS(error_of([&] { read_rig(folder.path()); }), "no extri.yml beside it");
    const std::string poses =
        storage_text(".yml", camera_matrices({"a", "b", "R_02", "T_02"})) + "names:\n  - \"02\"\n";
    const Path extri = folder.write("EXTRI.YML", poses);
    for (const Paths& paths : {Paths{intri}, Paths{extri}, Paths{extri, intri}, Paths{folder.path()}}) {
      CHECK((io::rig_files(paths) == Paths{intri, extri}));
      const Rig rig = read_rig(paths);
      REQUIRE((rig.names == Names{"02"}));
      CHECK(rig.cameras[0].width == 640);
      CHECK(gap(rig.cameras[0], {}) < rounding_px);
    }
    folder.write("EXTRI.YML", poses + "  - \"03\"\n");
    CHECK_SAYS(error_of([&] { read_rig(extri); }), "intri.yml: camera '03': it has no K_03");
  }

  TEST_CASE("Qualisys's active video cameras are read, in metres and within their cropped view") {
    const std::string marker = with(with(qualisys_camera, "Video", "M3"), "\"21\"", "\"22\"");
    const std::string off = with(qualisys_camera, "active=\"1\"", "active=\"0\"");
    const Rig rig = rig_in("a.qca.txt", qualisys_text(marker + off + qualisys_camera));
    REQUIRE((rig.names == Names{"21"}));
    CHECK(rig.cameras[0].width == 640);
    CHECK(gap(rig.cameras[0], {.rotation = {std::numbers::pi / 2, 0, 0}, .translation = {-1, 2, 3}}) <
          rounding_px);
    const std::string hybrid = with(with(qualisys_camera, "Video", "Hybrid"), "\"21\"", "\"23\"");
    CHECK((rig_in("a.qca.txt", qualisys_text(hybrid + marker + qualisys_camera)).names == Names{"23", "21"}));
    CHECK((rig_in("a.qca.txt", qualisys_text(marker + hybrid)).names == Names{"23"}));
    CHECK((rig_in("a.qca.txt", qualisys_text(marker)).names == Names{"22"}));
    CHECK_SAYS(fault_in("a.qca.txt", qualisys_text(with(marker, "r23", "q"))), "camera '22': it has no r23");
    CHECK_SAYS(fault_in("a.qca.txt", "<clip/>"), "not a Qualisys calibration");
  }

  TEST_CASE("OpenCV's two stereo files make one rig in any order, under any names, or as their folder") {
    for (const std::string ending : {".yml", ".xml"}) {
      const Folder folder;
      Matrices lenses = camera_matrices({"M1", "D1"});
      std::ranges::copy(camera_matrices({"M2", "D2"}), std::back_inserter(lenses));
      const std::string pose = storage_text(ending, camera_matrices({"P1", "Q", "R", "T"}));
      const Paths files{folder.write("a/intrinsics" + ending, storage_text(ending, lenses)),
                        folder.write("a/extrinsics" + ending, pose)};
      folder.write("a/stereo_calib.xml", "<opencv_storage><imagelist>a.jpg</imagelist></opencv_storage>");
      CHECK((io::rig_files({folder / "a"}) == files));
      for (const Paths& paths : {files, Paths{files[1], files[0]}, Paths{folder / "a"},
                                 Paths{folder.write("pose" + ending, pose), files[0]}}) {
        const Rig rig = read_rig(paths);
        REQUIRE((rig.names == Names{"left", "right"}));
        CHECK(gap(rig.cameras[0], {.rotation = {}, .translation = {}}) < rounding_px);
        CHECK(gap(rig.cameras[1], {}) < rounding_px);
      }
      CHECK_SAYS(error_of([&] { read_rig(files[0]); }), "give it with the one file that has R and T");
      CHECK_SAYS(error_of([&] { read_rig(files[1]); }), "with the file of its lenses");
    }
  }

  TEST_CASE("Middlebury and Brown files are read, and their counts checked") {
    const Rig rig = rig_in("a_par.txt", middlebury_text());
    CHECK((rig.names == Names{"view1"}));
    CHECK(gap(rig.cameras[0], {.distortion = {}}) < rounding_px);
    CHECK_SAYS(fault_in("a_par.txt", with(middlebury_text(), "1", "2")), "announces 2 images, but lists 1");
    CHECK_SAYS(fault_in("a_par.txt", with(middlebury_text(), " 500", "")), "line 2: it has 21 words");
    CHECK(gap(rig_in("a.cal", brown_text()).cameras[0], {}) < rounding_px);
    CHECK(rig_in("a.cal", with(brown_text(), "240\n0", "240\n0.01")).cameras[0].skew == 5);
    CHECK_SAYS(fault_in("a.cal", brown_text() + "4\n"), "it has 23 numbers");
    CHECK_SAYS(fault_in("a.cal", with(brown_text(), "240\n0", "240\n1e11")), "too large for pixels");
    CHECK_SAYS(fault_in("a.cal", with(brown_text(), "320", "32O")), "line 3: it holds '32O'");
  }

  TEST_CASE("files as people save them give the clean file's rig") {
    struct Sample {
      std::string name, text;
      bool takes_decimal_commas;
    };
    for (const Sample& sample : {Sample{"A.TOML", "[a]\n" + camera_table, false},
                                 {"A.YML", opencv_text(".yml"), false},
                                 {"A.XML", opencv_text(".xml"), true},
                                 {"A.QCA.TXT", qualisys_text(qualisys_camera), true},
                                 {"A_PAR.TXT", middlebury_text(), true},
                                 {"A.CAL", brown_text(), true}}) {
      INFO(sample.name);
      const Rig clean = rig_in(io::lower_case(sample.name), sample.text);
      check_same(rig_in(sample.name, as_people_save(sample.text)), clean);
      const std::string commas = with_all(sample.text, '.', ",");
      if (sample.takes_decimal_commas) {
        check_same(rig_in(sample.name, commas), clean);
      } else {
        CHECK_SAYS(fault_in(sample.name, commas), sample.name + ": ");
      }
    }
  }

  TEST_CASE("a file for each camera is named by its stem, or by its folder where stems repeat") {
    const Folder folder;
    const Paths flat{folder.write("a/c2.cal", brown_text()), folder.write("a/c10.cal", brown_text())};
    folder.write("a/._c2.cal", "hidden");
    CHECK((io::rig_files({folder / "a"}) == flat));
    CHECK((read_rig(folder.path()).names == Names{"c2", "c10"}));
    CHECK((read_rig(Paths{flat[1], flat[0]}).names == Names{"c10", "c2"}));
    for (const std::string name : {"cam10", "cam9"})
      folder.write("b/" + name + "/config.xml", opencv_text(".xml"));
    CHECK((read_rig(folder / "b").names == Names{"cam9", "cam10"}));
  }

  TEST_CASE("paths that are not one rig are refused, with the candidates") {
    const Folder folder;
    const auto fault = [](const Paths& paths) { return error_of([&] { read_rig(paths); }); };
    CHECK_SAYS(fault({}), "no rig is given");
    CHECK_SAYS(fault({folder / "absent"}), "no such file");
    CHECK_SAYS(fault({folder.write("notes.txt", "x")}), "its name is not that of a calibration");
    CHECK_SAYS(fault({folder.path()}), "the folder holds no calibration");
    const Path toml = folder.write("r.toml", "[a]\n" + camera_table);
    CHECK((io::rig_files({folder.path()}) == Paths{toml}));
    for (const std::string name : {"1", "2", "3"}) folder.write(name + "/c.cal", brown_text());
    CHECK_SAYS(fault({folder.path()}), "r.toml; 1/c.cal to 3/c.cal");
    CHECK_SAYS(fault({toml, toml}), "does not make one rig");
    CHECK_SAYS(fault({folder / "1/c.cal", toml}), "does not make one rig");
    const Paths pair{folder.write("cameras.txt", "x"), folder.write("images.txt", "x")};
    CHECK((io::rig_files({folder.path()}) == pair));
  }
}

}  // namespace marey::test
