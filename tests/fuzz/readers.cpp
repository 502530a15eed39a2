#include "tests/fuzz/readers.hpp"

#include <fstream>
#include <numeric>

#include "engine/network/network.hpp"
#include "io/flow_files.hpp"
#include "io/joints_csv.hpp"
#include "io/joints_reader.hpp"
#include "io/keypoints/keypoint_files.hpp"
#include "io/networks/tflite.hpp"
#include "io/point_list.hpp"
#include "io/rigs/rig_file.hpp"
#include "io/shape_file.hpp"
#include "jobs/request.hpp"
#include "scheduler/profiles.hpp"
#include "tests/fuzz/small_tflite.hpp"
#include "tests/support/bytes.hpp"
#include "tools/batch/item.hpp"

namespace marey::test {
namespace {

void require_sound(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

/// What is read can be written, and read again.
void check_rig(const Path& path) {
  const Rig rig = read_rig(path);
  require_sound(!rig.names.empty() && rig.names.size() == rig.cameras.size(), "a name for each camera");
  for (const Camera& camera : rig.cameras)
    require_sound(camera.fx > 0 && std::isfinite(camera.fx) && camera.width <= max_image_side,
                  "a usable lens");
  const Path copy = path.parent_path() / "copy.toml";
  std::ofstream(copy) << io::rig_as_toml(rig);
  try {
    require_sound(read_rig(copy).cameras.size() == rig.cameras.size(), "the same cameras in the copy");
  } catch (const Error& error) {
    require_sound(false, error.what());
  }
}

void check_joints(const Path& path) {
  for (const body::JointsRow& row : io::read_joints(path))
    require_sound(!io::joints_csv_row(row).empty(), "a row");
}

void check_settings(const Path& path) {
  auto [job, shared] = jobs::JobRequest{"motion", {}, path}.prepare();
  for (const Parameter& parameter : jobs::all_parameters(*job, shared)) {
    const Parameter::Value value = parameter.get();
    if (const int* number = std::get_if<int>(&value))
      require_sound(*number >= parameter.min && *number <= parameter.max, parameter.name + " in its range");
  }
}

void check_profile(const Path& path) {
  const Path cache = path.parent_path().parent_path();
  const Tuning tuning =
      find_tuning({.name = "a", .platform = "b"}, cache, [](const std::string& text) { throw Error(text); });
  require_sound(tuning.launch_us > 0 && tuning.crossing_us > 0 && tuning.transfer_gb_s > 0, "costs above 0");
}

void check_keypoints(const Path& path) {
  const auto files = io::open_keypoints(path);
  for (const std::int64_t frame : {std::int64_t{0}, files->frame_count() - 1}) {
    for (const keypoints::Pose2D& pose : files->read(frame)) {
      for (const auto& [at, confidence, depth] : pose)
        require_sound(std::isfinite(length(at)) && confidence >= 0 && confidence <= 1, "a usable keypoint");
    }
  }
}

/// Every step stays within its memory and its weights.
void check_network(const Path& path) try {
  const network::Model model = io::parse_tflite(io::MappedFile(path, 1 << 20).bytes());
  std::vector<int> outputs(model.outputs.size());
  std::iota(outputs.begin(), outputs.end(), 0);
  const network::Network network = network::fuse_layers(model, outputs);
  const auto end_of = [](const FeatureMap& map, int offset) {
    return offset + std::int64_t{map.width} * map.height * map.channels;
  };
  for (const auto& [step, reads_input, writes_output, feeds_next] : network.steps) {
    require_sound(end_of(step.in, step.in.offset) <=
                          (reads_input != 0 ? network.input_floats() : network.memory_floats) &&
                      end_of(step.out, step.out.offset) <=
                          (writes_output != 0 ? network.output_floats : network.memory_floats) &&
                      (step.residual < 0 || end_of(step.out, step.residual) <= network.memory_floats),
                  "maps within their memory");
    require_sound(step.matrix < 0 || step.matrix + std::int64_t{step.depth + 1} * step.out.channels <=
                                         std::ssize(network.weights),
                  "a matrix within the weights");
    require_sound(
        step.gather != gather_same || (step.in.width == step.out.width && step.in.height == step.out.height),
        "maps of one size");
  }
} catch (const Error& error) {
  throw io::file_error(path, error.what());
}

std::vector<Reader> keypoint_readers() {
  keypoints::Pose2D pose;
  for (int i = 0; i < keypoints::keypoint_count; ++i) pose[i] = {{static_cast<float>(9 * i), 50}, 0.5F};
  return {{"openpose",
           {"cam_0_keypoints.json"},
           io::openpose_json(std::array{io::NumberedPose{0, pose}}),
           check_keypoints},
          {"deeplabcut",
           {"cam.csv"},
           "scorer,a,a,a,a,a,a,a,a,a\nindividuals,p,p,p,p,p,p,p,p,p\nbodyparts,lhip,lhip,lhip,rhip,rhip,"
           "lshoulder,lshoulder,"
           "rshoulder,rshoulder\ncoords,x,y,likelihood,x,y,x,y,x,y\n0,10,90,0.5,30,90,5,20,35,20\n1,,,,30,90,"
           "5,20,35,20\n",
           check_keypoints},
          {"tflite", {"net.tflite"}, small_tflite(), check_network}};
}

std::string yaml_matrix(const std::string& key, int rows, int columns, const std::string& numbers) {
  return key + ": !!opencv-matrix\n   rows: " + std::to_string(rows) +
         "\n   cols: " + std::to_string(columns) + "\n   dt: d\n   data: [ " + numbers + " ]\n";
}

std::vector<Reader> rig_readers() {
  const std::string yaml = "%YAML:1.0\n---\n", names = "names:\n  - \"1\"\n";
  const auto lens = [](const std::string& k, const std::string& d) {
    return yaml_matrix(k, 3, 3, "500., 0., 320., 0., 510., 240., 0., 0., 1.") +
           yaml_matrix(d, 1, 4, "-0.1, 0.01, 0., 0.");
  };
  const auto pose = [](const std::string& r, const std::string& t) {
    return yaml_matrix(r, 3, 1, "0.1, 0.2, 0.3") + yaml_matrix(t, 3, 1, "1., 2., 3.");
  };
  return {
      {"rig-toml",
       {"rig.toml"},
       "[a]\nname = 'left'\nsize = [640.0, 480]\nmatrix = [[500, 0, 320], [0, 510, 240], [0, 0, 1]]\n"
       "distortions = [-0.1, 0.01, 0, 0]\nrotation = [0.1, 0.2, 0.3]\ntranslation = [1, 2, 3]\nfisheye = "
       "false\n"
       "[metadata]\nversion = 1\n",
       check_rig},
      {"rig-yaml",
       {"rig.yml"},
       yaml + "image_width: 640\nimage_height: 480\n" + lens("K", "D") + pose("R", "T"),
       check_rig},
      {"rig-xml",
       {"rig.xml"},
       "<?xml version=\"1.0\"?>\n<opencv_storage>\n<K "
       "type_id=\"opencv-matrix\"><rows>3</rows><cols>3</cols><dt>d</dt>"
       "<data>500. 0. 320. 0. 510. 240. 0. 0. 1.</data></K>\n<D>-0.1 0.01 0. 0.</D>\n</opencv_storage>\n",
       check_rig},
      {"rig-easymocap",
       {"intri.yml", "extri.yml"},
       yaml + names + lens("K_1", "dist_1") + "\f" + yaml + names + pose("R_1", "T_1"),
       check_rig},
      {"rig-qualisys",
       {"rig.qca.txt"},
       R"(<calibration><cameras><camera active="1" model="Miqus Video" serial="21">
<fov_video left="8" top="4" right="647" bottom="483"/>
<transform x="1000" y="-3000" z="2000" r11="1" r12="0" r13="0" r21="0" r22="0" r23="1" r31="0" r32="-1" r33="0"/>
<intrinsic focalLengthU="32000" focalLengthV="32640" centerPointU="20992" centerPointV="15616" skew="0.0"
 radialDistortion1="-0.1" radialDistortion2="0.01" radialDistortion3="0.03"
 tangentalDistortion1="0.002" tangentalDistortion2="-0.001"/></camera></cameras></calibration>)",
       check_rig},
      {"rig-colmap",
       {"cameras.txt", "images.txt"},
       "# cameras\n7 OPENCV 640 480 500 510 320.5 240.5 0.1 0.2 0.03 0.04\n\f1 1 0 0 0 1 2 3 7 "
       "a.jpg\n1.5 2.5 -1\n"
       "2 0 1 0 0 1 2 3 7 b.jpg\n\n",
       check_rig},
      {"rig-colmap-binary",
       {"cameras.bin", "images.bin"},
       packed(std::uint64_t{1}, 7, 1, std::uint64_t{640}, std::uint64_t{480}, 500.0, 510.0, 320.5, 240.5) +
           "\f" + packed(std::uint64_t{1}, 1, 1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 7) + "a.jpg" +
           packed('\0', std::uint64_t{1}, 1.5, 2.5, std::int64_t{-1}),
       check_rig},
      {"rig-stereo",
       {"a/intrinsics.yml", "a/extrinsics.yml"},
       yaml + lens("M1", "D1") + lens("M2", "D2") + "\f" + yaml + pose("R", "T"),
       [](const Path& path) { check_rig(path.parent_path()); }},
      {"rig-kalibr",
       {"camchain.yaml"},
       "cam0: &lens\n  camera_model: pinhole\n  distortion_model: radtan\n  distortion_coeffs: [-0.1, 0.01, "
       "0, 0]\n"
       "  intrinsics: [500, 510, 320, 240]\n  resolution: [640, 480]\ncam1:\n  <<: *lens\n  T_cn_cnm1:\n"
       "  - [1, 0, 0, -0.1]\n  - [0, 1, 0, 0]\n  - [0, 0, 1, 0]\n  - [0, 0, 0, 1]\n",
       check_rig},
      {"rig-python-yaml",
       {"lens.yaml"},
       "K:\n- - 500\n  - 0\n  - 320\n- !!python/tuple [0, 510, 240]\n- [0, 0, 1]\nnote: \"a\\\n  b\"\n"
       "D: !!python/object/apply:numpy.core.multiarray._reconstruct\n  state:\n  - 1\n  - [1, 2]\n"
       "  - {args: [f4], state: [3, <]}\n  - true\n  - !!binary |\n    AAAAvgAAgD0=\n",
       check_rig},
      {"rig-middlebury",
       {"rig_par.txt"},
       "1\nview.png 500 0 320 0 510 240 0 0 1 1 0 0 0 1 0 0 0 1 1 2 3\n",
       check_rig},
      {"rig-brown",
       {"rig.cal"},
       "500\n510\n320\n240\n0\n-0.1\n0.01\n0\n0\n0\n1\n0\n0\n0\n1\n0\n0\n0\n1\n1\n2\n3\n",
       check_rig}};
}

}  // namespace

std::optional<std::string> Reader::refusal_of(const Path& folder, std::string_view bytes) const {
  for (const Path& file : files) {
    const std::string_view own = &file == &files.back() ? bytes : bytes.substr(0, bytes.find('\f'));
    std::filesystem::create_directories((folder / file).parent_path());
    std::ofstream(folder / file, std::ios::binary) << own;
    bytes.remove_prefix(std::min(own.size() + 1, bytes.size()));
  }
  try {
    read(folder / files.front());
  } catch (const Error& error) {
    require_sound(std::string_view(error.what()).starts_with(folder.native()),
                  std::string("no file named: ") + error.what());
    return error.what();
  }
  return std::nullopt;
}

std::vector<Reader> all_readers() {
  const body::Body body = body::make_body(BodyKind::capsules);
  const BodyState standing = body.standing(1.8F);
  const std::array<FlowVector, 2> flow{{{1, 2}, {-0.5F, 1e10F}}};
  std::vector<Reader> readers{
      {"table",
       {"joints.csv"},
       "A title\n" + io::joints_csv_header() + io::joints_csv_row({7, 0.14, body.joints(standing), 1}),
       check_joints},
      {"points",
       {"points.csv"},
       "name;x;y\na;1,5;2\nb;30;4\nc;5;60\nSumme;36,5;66\nall;;66\n",
       [](const Path& path) {
         require_sound(io::read_point_list(path, {64, 64}).points.size() <= max_points, "few enough points");
       }},
      {"trc",
       {"joints.trc"},
       "PathFileType\t4\t(X/Y/"
       "Z)\ta.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n50\t50\t2\t2\tmm\n"
       "Frame#\tTime\tleft_hip\t\t\tright_"
       "hip\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n1\t0\t1\t2\t3\t4\t5\t6\n2\t0.02\t\t\t\t4\t5\t6\n",
       check_joints},
      {"settings",
       {"settings.toml"},
       "version = 1\nmax-corners = 20\nquality = 0.5\ncamera = 'fixed'\nsubpixel = true\n",
       check_settings},
      {"shape",
       {"shape.toml"},
       io::shape_as_toml(body, standing),
       [body](const Path& path) {
         for (const auto& [place, metres] : io::read_shape(path, body))
           require_sound(place < std::ssize(body.measures) && std::abs(metres) < 10, "a measure of a person");
       }},
      {"flo",
       {"flow.flo"},
       io::flow_as_flo({flow.data(), {2, 1}}),
       [](const Path& path) {
         const io::StoredFlow stored = io::read_flow(path);
         require_sound(std::ssize(stored.vectors) == stored.size.area(), "a vector for each pixel");
       }},
      {"profile",
       {"profiles/a-b.json"},
       tuning_text({}, {Route::pinned, {{"sobel.memory", "local"}}}),
       check_profile},
      {"batch-record",
       {"batch.json"},
       R"({"version": 1, "job": "track", "input": [97, 233], "basis": "", "status": "done", "message": "",
"device": "host", "frames": 8, "seconds": 0.5, "figures": {"features": 3}, "files": ["tracks.csv"]})",
       [](const Path& path) { tools::item_as_line(tools::read_item(path.parent_path()).value()); }}};
  std::ranges::move(rig_readers(), std::back_inserter(readers));
  std::ranges::move(keypoint_readers(), std::back_inserter(readers));
  return readers;
}

}  // namespace marey::test
