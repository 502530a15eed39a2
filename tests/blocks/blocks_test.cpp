// Each building block as a user reaches it: through the public headers alone, on a scene with a known answer.
#include <cmath>
#include <marey/marey.hpp>

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

using doctest::Approx;

constexpr Size scene_size{192, 144};

/// Smooth noise without end.
std::uint8_t scene_at(int x, int y) {
  const auto noise = [](int i, int j) {
    auto hash = static_cast<std::uint32_t>(i) * 73856093U ^ static_cast<std::uint32_t>(j) * 19349663U;
    hash = (hash ^ hash >> 13) * 1274126177U;
    return static_cast<float>(hash >> 24);
  };
  constexpr int cell = 6;
  const int i = (x + 600) / cell, j = (y + 600) / cell;
  const float s = static_cast<float>((x + 600) % cell) / cell,
              t = static_cast<float>((y + 600) % cell) / cell;
  return static_cast<std::uint8_t>(std::lerp(std::lerp(noise(i, j), noise(i + 1, j), s),
                                             std::lerp(noise(i, j + 1), noise(i + 1, j + 1), s), t));
}

template <class Kind, class PixelAt>
Buffer<Kind> drawn(const PixelAt& pixel_at) {
  auto image = host_engine().allocate<Kind>(scene_size);
  for (int y = 0; y < scene_size.height; ++y) {
    for (int x = 0; x < scene_size.width; ++x) image.view()(x, y) = pixel_at(x, y);
  }
  return image;
}

Buffer<GreyImage> scene_moved_by(int dx, int dy) {
  return drawn<GreyImage>([=](int x, int y) { return scene_at(x - dx, y - dy); });
}

bool is_in_square(int x, int y, int left) { return x >= left && x < left + 40 && y >= 50 && y < 90; }

/// Undoes the camera's motion since the previous frame, in a kernel that reads Marey's records.
struct TakeHomography {
  static constexpr auto name = "take";

  static Plan<Record<Homography>> plan(NoShape /*camera*/) { return {1, {}}; }
  static void on_host(HostContext& /*host*/, const CameraMotion& camera, Homography& map) {
    map = camera.current_from_previous;
  }
  static void on_device(DeviceContext& device, OnDevice<Record<CameraMotion>> camera,
                        OnDevice<Record<Homography>> map) {
    const std::string source = with_records(
        "kernel void take(global const CameraMotion* camera, global Homography* map) {"
        "  *map = camera->current_from_previous; }");
    device.launch({name, source}, name, Grid::of_groups(1, 1), camera, map);
  }
};

/// A graph with two grey inputs.
struct PairGraph {
  Pending run(const Engine& engine, const std::vector<ValueId>& outputs, int dx, int dy) const {
    return engine.compile(graph, outputs).submit(scene_moved_by(0, 0).view(), scene_moved_by(dx, dy).view());
  }

  Graph graph;
  Value<GreyImage> first = graph.input<GreyImage>("first", scene_size);
  Value<GreyImage> second = graph.input<GreyImage>("second", scene_size);
};

}  // namespace

TEST_SUITE("blocks") {
  TEST_CASE("camera motion, a user's kernel and a warp put a colour frame back where the last one was") {
    const auto in_colour = [](int dx, int dy) {
      return drawn<ColourImage>([=](int x, int y) { return Bgr{40, scene_at(x - dx, y - dy), 200}; });
    };
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto frame = graph.input<ColourImage>("frame", scene_size);
      const auto camera =
          add_camera_motion(graph, graph.add(ToGrey{}, frame), {.detector = {{.most = 200}}}).camera;
      const auto steady =
          graph.add(Warp<Bgr>{.is_inverse = true}, frame, graph.add(TakeHomography{}, camera));
      Pipeline pipeline = engine->compile(graph, {camera, steady});
      const Pending first = pipeline.submit(in_colour(0, 0).view()),
                    second = pipeline.submit(in_colour(5, -3).view());
      CHECK(first.get(camera).status == camera_unknown);
      CHECK(second.get(camera).status == camera_ok);
      int worst = 0;
      for (int y = 8; y < scene_size.height; ++y) {
        for (int x = 0; x < scene_size.width - 8; ++x)
          worst = std::max(worst, std::abs(second.get(steady)(x, y).green - scene_at(x, y)));
      }
      CHECK(worst <= 4);
      CHECK(second.get(steady)(50, 50).red == 200);
      CHECK(second.get(steady)(scene_size.width - 1, 50).red == 0);
    }
  }

  TEST_CASE("flow between two images is their shift, and the check fails where it leaves the image") {
    PairGraph pair;
    const auto flow = add_flow(pair.graph, pair.first, pair.second).flow;
    const auto valid = pair.graph.add(CheckFlow{}, flow, add_flow(pair.graph, pair.second, pair.first).flow);
    const Pending result = pair.run(host_engine(), {flow, valid}, 4, 2);
    CHECK(result.get(flow)(90, 70).u == Approx(4).epsilon(0.03));
    CHECK(result.get(flow)(90, 70).v == Approx(2).epsilon(0.03));
    CHECK(result.get(valid)(90, 70) == 255);
    CHECK(result.get(valid)(scene_size.width - 1, 70) == 0);
  }

  TEST_CASE("matches and registration find a shift") {
    PairGraph pair;
    const FeatureValues a = add_features(pair.graph, pair.first, {.most = 300}),
                        b = add_features(pair.graph, pair.second, {.most = 300});
    const auto matches = pair.graph.add(MatchDescriptors{}, a.descriptors, b.descriptors);
    const RegistrationValues registration = add_registration(pair.graph, pair.first, pair.second);
    const Pending result = pair.run(
        host_engine(), {a.keypoints, b.keypoints, matches, registration.map, registration.support}, 12, -8);
    const Homography& map = result.get(registration.map);
    CHECK(map.h[2] / map.h[8] == Approx(12).epsilon(0.01));
    CHECK(map.h[5] / map.h[8] == Approx(-8).epsilon(0.01));
    CHECK(result.get(registration.support).evidence >= min_map_evidence);
    CHECK(std::ranges::count_if(result.get(matches), [&](const Match& match) {
            return fits_map(map, match, result.get(a.keypoints), result.get(b.keypoints), 1);
          }) > 100);
  }

  TEST_CASE("stereo finds a disparity") {
    PairGraph pair;
    const auto disparity = add_stereo(pair.graph, pair.first, pair.second, {.max_disparity = 31}).disparity;
    const Pending result = pair.run(host_engine(), {disparity}, -9, 0);
    CHECK(result.get(disparity)(90, 70) == Approx(9).epsilon(0.03));
  }

  TEST_CASE("motion and background each find a square that moves") {
    Graph graph;
    const auto frame = graph.input<ColourImage>("frame", scene_size);
    const auto moving =
        add_motion(graph, graph.add(ToGrey{}, frame), {.camera = {CameraModel::fixed}}).objects;
    const auto foreign = add_background(graph, frame).objects;
    for (const Engine* engine : both_engines()) {
      Pipeline pipeline = engine->compile(graph, {moving, foreign});
      const auto submit = [&](int left) {
        return pipeline.submit(drawn<ColourImage>([=](int x, int y) {
                                 const std::uint8_t grey = scene_at(x, y);
                                 return is_in_square(x, y, left) ? Bgr{255, scene_at(x - left, y + 200), 0}
                                                                 : Bgr{grey, grey, grey};
                               }).view());
      };
      for (int i = 0; i < 20; ++i) submit(-100);
      submit(60);
      const Pending result = submit(64);
      for (const auto objects : {result.get(moving), result.get(foreign)}) {
        REQUIRE(objects.size() == 1);
        CHECK(std::abs(objects[0].region.x - 62) <= 4);
        CHECK(std::abs(objects[0].region.height - 40) <= 4);
      }
    }
  }

  TEST_CASE("opening drops a speck, and the region of a filled frame is its square") {
    Graph graph;
    const auto mask = graph.add(PackMask{}, graph.input<GreyImage>("mask", scene_size));
    const auto raw = add_regions(graph, mask).regions;
    const RegionValues clean = add_regions(graph, graph.add(OpenMask{1}, graph.add(FillHoles{}, mask)));
    const auto image = graph.add(ExpandMask{}, clean.mask);
    const Pending result =
        host_engine().compile(graph, {raw, clean.regions, image}).submit(drawn<GreyImage>([](int x, int y) {
          return (is_in_square(x, y, 20) && (x != 30 || y != 60)) || (x == 100 && y == 100) ? 1 : 0;
        }));
    CHECK(result.get(raw).size() == 2);
    REQUIRE(result.get(clean.regions).size() == 1);
    CHECK(result.get(clean.regions)[0].x == 20);
    CHECK(result.get(clean.regions)[0].area == 1600);
    CHECK(result.get(image)(30, 60) == 255);
    CHECK(result.get(image)(100, 100) == 0);
  }

  TEST_CASE("a video that is written reads back in colour, and appears only when it is closed") {
    const Folder folder;
    const Path path = folder.write("clip.mp4", "");
    VideoWriter writer(path, scene_size, 10);
    writer.write(drawn<ColourImage>([](int /*x*/, int /*y*/) { return Bgr{200, 100, 30}; }).view());
    writer.write(drawn<GreyImage>([](int /*x*/, int /*y*/) { return 77; }).view());
    const auto small = host_engine().allocate<GreyImage>({8, 8});
    CHECK_SAYS(error_of([&] { writer.write(small.view()); }), "8x8 and 192x144");
    CHECK(contents(path).empty());
    writer.close();
    CHECK_SAYS(error_of([&] { writer.close(); }), "closed already");

    Video video(host_engine(), path, {.colour = true});
    const auto first = video.next(), second = video.next();
    REQUIRE((first && second && !video.next()));
    CHECK(std::abs(first->colour.view()(9, 9).blue - 200) <= 4);
    CHECK(std::abs(first->colour.view()(9, 9).red - 30) <= 4);
    CHECK(std::abs(second->grey.view()(9, 9) - 77) <= 2);
    CHECK(second->time_s == Approx(0.1));
    CHECK_FALSE(Video(host_engine(), path).next()->colour.block);
  }

  TEST_CASE("blocks refuse wrong options and sizes, and say which") {
    PairGraph pair;
    Graph& graph = pair.graph;
    const auto a = pair.first, b = pair.second, tiny = graph.input<GreyImage>("tiny", {5, 5});
    const auto shallow = graph.add(BuildPyramid{1}, a);
    const auto mask = graph.add(PackMask{}, a);
    const std::vector<std::pair<std::function<void()>, std::string>> mistakes{
        {[&] { add_flow(graph, a, tiny); }, "flow: its images are 192x144 and 5x5"},
        {[&] { add_flow(graph, tiny, tiny); }, "flow: the width is 5"},
        {[&] { add_flow(graph, shallow, shallow); }, "levels is 1, but must be from 3"},
        {[&] { add_flow(graph, a, b, {.smoothness = NAN}); }, "smoothness is nan"},
        {[&] { add_flow(graph, a, b, {.finest_level = -1}); }, "finest_level is -1"},
        {[&] { add_stereo(graph, a, b, {.min_disparity = 9, .max_disparity = 3}); }, "max_disparity is 3"},
        {[&] { add_stereo(graph, a, b, {.window = -3}); }, "window is -3"},
        {[&] { add_features(graph, tiny); }, "the width is 5"},
        {[&] { add_features(graph, a, {.contrast = 0}); }, "contrast is 0"},
        {[&] { add_registration(graph, a, b, {.tolerance_px = 0}); }, "tolerance_px is 0"},
        {[&] { add_camera_motion(graph, a, {.inlier_px = -1}); }, "inlier distance is -1"},
        {[&] { add_motion(graph, a, {.clean_up = {.min_area_cells = -1}}); }, "min_area_cells is -1"},
        {[&] { add_background(graph, graph.input<ColourImage>("c", scene_size), {.history_frames = 0}); },
         "history is 0"},
        {[&] { add_regions(graph, mask, {.max_regions = 0}); }, "number of regions is 0"},
        {[&] { graph.add(ErodeMask{32}, mask); }, "erode: the radius is 32"},
        {[&] {
           graph.add(Warp<std::uint8_t>{{0, 4}}, a, graph.input<Record<Homography>>("h"));
         },
         "warp: the width is 0"},
        {[&] { VideoWriter("clip.mp4", scene_size, 0); }, "frame rate is 0"}};
    for (const auto& [mistake, message] : mistakes) CHECK_SAYS(error_of(mistake), message);
  }
}

}  // namespace marey::test
