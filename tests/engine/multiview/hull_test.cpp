// Meshes, and the hull job from files to PLY.
#include <fmt/format.h>

#include <cstring>
#include <numbers>

#include "engine/multiview/mesh.hpp"
#include "tests/support/number_table.hpp"
#include "tests/support/walker_scene.hpp"

namespace marey::test {
namespace {

Mesh read_ply(const Path& path) {
  const std::string bytes = contents(path);
  const auto count_of = [&](const std::string& element) {
    return std::stoul(bytes.substr(bytes.find(element) + element.size(), 12));
  };
  Mesh mesh{std::vector<Vec3>(count_of("element vertex ")),
            std::vector<std::array<int, 3>>(count_of("element face "))};
  const std::size_t start = bytes.find("end_header\n") + 11;
  REQUIRE(bytes.size() == start + 12 * mesh.vertices.size() + 13 * mesh.triangles.size());
  const char* at = bytes.data() + start;
  for (Vec3& vertex : mesh.vertices) std::memcpy(&vertex, at, 12), at += 12;
  for (auto& triangle : mesh.triangles) std::memcpy(triangle.data(), at + 1, 12), at += 13;
  return mesh;
}

/// Positive if the triangles face outwards.
double volume_of(const Mesh& mesh) {
  const auto at = [&](int vertex) {
    const auto [x, y, z] = mesh.vertices.at(vertex);
    return cv::Vec3d(x, y, z);
  };
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles) volume += at(a).dot(at(b).cross(at(c))) / 6;
  return volume;
}

bool is_closed(const Mesh& mesh) {
  std::map<std::pair<int, int>, int> edges;
  for (const auto& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      const int from = triangle.at(i), to = triangle.at((i + 1) % 3);
      edges[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  return std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; });
}

std::pair<float, float> extent_of(const Mesh& mesh, int axis) {
  REQUIRE(!mesh.vertices.empty());
  const auto [least, most] =
      std::ranges::minmax(mesh.vertices, {}, [axis](const Vec3& p) { return p[axis]; });
  return {least[axis], most[axis]};
}

}  // namespace

TEST_SUITE("hull") {
  TEST_CASE("a ball's surface is closed, faces outwards and has its volume, also where the grid cuts it") {
    for (const int depth : {30, 15}) {
      const GridCounts counts{28, 26, depth};
      std::vector<std::uint8_t> grid;
      for (int i = 0; i < 28 * 26 * depth; ++i) {
        const std::div_t row = std::div(i, 28), slice = std::div(row.quot, 26);
        const double radius = std::hypot(row.rem - 13.0, slice.rem - 12.3, slice.quot - 14.5);
        grid.push_back(cv::saturate_cast<std::uint8_t>(127.5 + 100 * (10 - radius)));
      }
      const Mesh mesh = multiview::surface_of(grid, counts, {{1, 2, 3}, 0.1F});
      CHECK(is_closed(mesh));
      CHECK(volume_of(mesh) == doctest::Approx(4 * std::numbers::pi / 3 * depth / 30).epsilon(0.02));
      CHECK(extent_of(mesh, 0).first == doctest::Approx(1.3).epsilon(0.005));
    }
  }

  TEST_CASE("the hull follows the walker from colour video, in metres whatever the rig's unit") {
    const WalkerScene scene;
    scene.move_world(cv::Affine3d::Identity(), 1000);
    CHECK_SAYS(
        scene.run(fmt::format("marey hull --rig calibration.toml {} --frames 24: --resolution 80 --out h "
                              "--bad-views 0 --save-grid --overlay h.mp4",
                              WalkerScene::videos)),
        "the rig is in mm");
    CHECK(scene.run("ls h | wc -l") == "13\n");
    const Mesh mesh = read_ply(scene / "h/000029.ply");
    CHECK(is_closed(mesh));
    CHECK(volume_of(mesh) > 0.055);
    CHECK(volume_of(mesh) < 0.13);
    CHECK(std::abs(extent_of(mesh, 2).second - demo::walker_at(29 / 50.0).joints[body::head_top_joint][2]) <
          0.05);

    const std::string npy = contents(scene / "h/000029.npy");
    CHECK_SAYS(npy.substr(10, 118), "'shape': (80, 80, 80)");
    const auto occupied = std::count_if(npy.begin() + 128, npy.end(), [](char c) { return (c & 128) != 0; });
    const double spacing = *read_number_table(scene / "h/grids.csv", {"spacing"}).back().cells[0];
    CHECK(static_cast<double>(occupied) * std::pow(spacing, 3) / volume_of(mesh) ==
          doctest::Approx(1).epsilon(0.1));
  }

  TEST_CASE("a box bounds the hull, an empty frame has an empty mesh, and wrong usage is named") {
    const WalkerScene scene;
    scene.blank(1, 2);
    const std::string hull =
        fmt::format("marey hull --rig calibration.toml {} --frames :2 --out h ", WalkerScene::masks);
    scene.run(hull + "--unit m --box -2 -2 0.5 2 2 1 --resolution 200 --fusion plain");
    const auto [floor, top] = extent_of(read_ply(scene / "h/000000.ply"), 2);
    CHECK(std::abs(floor - 0.5) + std::abs(top - 1) < 0.02);
    CHECK(read_ply(scene / "h/000001.ply").vertices.empty());

    CHECK_SAYS(scene.run(hull + "--unit m --box 50 50 50 51 51 51"), "all hulls are empty");
    for (const char* wrong : {"--box 0 0 0 1 1", "--box 0 0 0 1 1 -1", "--resolution 513"})
      CHECK(shell(scene, hull + wrong).status == 2);
  }
}

TEST_SUITE("hull-data" * doctest::skip(lacks_data())) {
  TEST_CASE("the dino's hull has its true box to 2 mm, on the five faces that the cameras see") {
    const Folder folder;
    const Outcome outcome =
        shell(folder, fmt::format("marey hull --rig '{0}/dinoSR_par.txt' --silhouettes '{0}/masks' "
                                  "--outside empty --unit m --out h",
                                  data("multiview/dinoSparseRing").string()));
    INFO(outcome.output);
    REQUIRE(outcome.status == 0);
    const Mesh mesh = read_ply(folder / "h/000000.ply");
    const Vec3 least{-0.061897F, -0.018874F, -0.057845F}, most{0.010897F, 0.068227F, 0.015495F};
    for (int axis = 0; axis < 3; ++axis) {
      CAPTURE(axis);
      const auto [from, to] = extent_of(mesh, axis);
      CHECK(std::abs(to - most[axis]) < 0.002);
      if (axis != 1) CHECK(std::abs(from - least[axis]) < 0.002);
    }
  }

  TEST_CASE("a seated person's hull is the same under either form of the rig, one in mm with z down") {
    const Folder folder;
    std::vector<double> volumes;
    for (const char* rig : {"calibration.toml", "cam?/config.xml"}) {
      const Outcome outcome =
          shell(folder, fmt::format("out=$PWD/h && cd '{}' && marey hull --rig {} --views cam?/video.avi "
                                    "--backgrounds cam?/background.avi --frames :1 --out $out",
                                    data("body/seated").string(), rig));
      INFO(outcome.output);
      REQUIRE(outcome.status == 0);
      volumes.push_back(volume_of(read_ply(folder / "h/000000.ply")));
    }
    CHECK(volumes[0] > 0.05);
    CHECK(volumes[1] / volumes[0] == doctest::Approx(1).epsilon(0.05));
  }
}

}  // namespace marey::test
