#include <opencv2/imgproc.hpp>

#include "engine/ops/flow_wheel.hpp"
#include "engine/ops/marks.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {
namespace {

const std::vector<Size> overlay_sizes{{10, 10}, {33, 7}, {2, 2}, {641, 479}, {16, 1920}};

Value<ColourImage> constant_colours(Graph& graph, const cv::Mat& picture) {
  return graph.constant<ColourImage>("picture", as_view<Bgr>(picture).size, as_view<Bgr>(picture));
}

Value<YuvImage> plain_frame(Graph& graph, Size size, int grey = 100) {
  return graph.add(ops::ToYuv<Bgr>{},
                   constant_colours(graph, cv::Mat(size.height, size.width, CV_8UC3, cv::Scalar::all(grey))));
}

cv::Mat colours_of(Graph& graph, const Value<YuvImage>& frame) {
  const auto colours = graph.add(ops::YuvToColour{}, frame);
  const Pending result = run_once(host_engine(), graph, {colours});
  return as_mat(result.get(colours)).clone();
}

template <class Item>
Value<List<Item>> constant_list(Graph& graph, const std::vector<Item>& items) {
  return graph.constant<List<Item>>("items", {static_cast<int>(items.size()) + 3}, items);
}

template <class Item>
std::vector<Item> items_of(const Graph& graph, const Value<List<Item>>& list) {
  const Pending result = run_once(host_engine(), graph, {list});
  return {result.get(list).begin(), result.get(list).end()};
}

Value<FlowImage> swirling_flow(Graph& graph, Size size) {
  std::vector<FlowVector> flow;
  for (int i = 0; i < size.area(); ++i)
    flow.push_back({0.1F * math::to_real(i / size.width - size.height / 2),
                    0.1F * math::to_real(size.width / 2 - i % size.width)});
  return graph.constant<FlowImage>("flow", size, FlowImage::ConstView{flow.data(), size});
}

}  // namespace

TEST_SUITE("filters") {
  TEST_CASE("the way to YUV and back agrees, and keeps smooth colours") {
    for (const Size size : overlay_sizes) {
      CAPTURE(size.width);
      Graph graph;
      cv::Mat picture;
      cv::resize(colour_texture({size.width / 2, size.height / 2}), picture, {}, 2, 2, cv::INTER_NEAREST);
      const cv::Mat even = picture.clone();
      cv::copyMakeBorder(even, picture, 0, size.height % 2, 0, size.width % 2, cv::BORDER_CONSTANT);
      const auto frame = add_and_check(graph, ops::ToYuv<Bgr>{}, constant_colours(graph, picture));
      add_and_check(graph, ops::YuvToColour{}, frame);
      CHECK(cv::norm(colours_of(graph, frame), even, cv::NORM_INF) <= 4);

      const cv::Mat grey = texture(size);
      cv::Mat blue;
      cv::extractChannel(
          colours_of(graph, add_and_check(graph, ops::ToYuv<std::uint8_t>{}, constant_image(graph, grey))),
          blue, 0);
      CHECK(cv::norm(blue, grey({{}, even.size()}), cv::NORM_INF) <= 2);
    }
  }

  TEST_CASE("a tint and a blend agree, and mix their colours into the frame") {
    for (const Size size : overlay_sizes) {
      Graph graph;
      const auto frame = plain_frame(graph, size);
      add_and_check(graph, ops::TintMask{}, frame, constant_image(graph, texture(size) > 128));
      add_and_check(graph, ops::BlendPicture{}, frame, constant_colours(graph, colour_texture(size)));
    }
    Graph graph;
    cv::Mat mask = cv::Mat::zeros(8, 8, CV_8U);
    mask.colRange(4, 8) = 1;
    const auto frame = plain_frame(graph, {8, 8});
    const cv::Mat_<cv::Vec3b> tinted =
        colours_of(graph, graph.add(ops::TintMask{}, frame, constant_image(graph, mask)));
    CHECK(cv::norm(tinted(3, 3), cv::Vec3b(100, 100, 100), cv::NORM_INF) <= 2);
    CHECK(cv::norm(tinted(3, 4), cv::Vec3b(62, 62, 158), cv::NORM_INF) <= 3);
    const auto green = constant_colours(graph, cv::Mat(8, 8, CV_8UC3, {0, 200, 0}));
    CHECK(cv::norm(colours_of(graph, graph.add(ops::BlendPicture{}, frame, green)).at<cv::Vec3b>(5, 5),
                   cv::Vec3b(55, 145, 55), cv::NORM_INF) <= 3);
  }

  TEST_CASE("strokes agree, also far outside the frame, and cover their length times their width") {
    for (const Size size : overlay_sizes) {
      Graph graph;
      cv::RNG random(1);
      const auto within = [&](int length) { return random.uniform(-5.0F, math::to_real(length + 5)); };
      std::vector<Stroke> strokes{{-1e9F, 3, 1e9F, 4, 0, 1}, {-3e4F, -9, -20, -3e4F, 1, 2}};
      for (int i = 0; i < size.area() / 2000 + 2; ++i)
        strokes.push_back(
            {within(size.width), within(size.height), within(size.width), within(size.height), 0.6F, i % 9});
      add_and_check(graph, ops::DrawStrokes{}, plain_frame(graph, size), constant_list(graph, strokes));
    }
    for (const Stroke line :
         {Stroke{10, 20, 90, 20, 1.5F, 2}, {20, 10, 20, 90, 1.5F, 2}, {80, 16.3F, 16, 64.3F, 1.5F, 2}}) {
      Graph graph;
      const auto drawn = graph.add(ops::DrawStrokes{}, plain_frame(graph, {100, 100}, 0),
                                   constant_list(graph, std::vector{line}));
      const Pending result = run_once(host_engine(), graph, {drawn});
      constexpr double pen_luma = 171;
      CHECK(cv::sum(as_mat(result.get(drawn).luma()) - 16)[0] / pen_luma ==
            doctest::Approx(80 * 3 + 7).epsilon(0.04));
    }
  }

  TEST_CASE("corners, steps and trails become strokes") {
    Graph graph;
    const auto dots = add_and_check(graph, ops::MarkCorners{2},
                                    constant_list(graph, std::vector<Corner>{{3, 4, 1}, {5, 6, 1}}));
    CHECK(items_of(graph, dots).at(1).y1 == 6);

    const std::vector<Track> first{{10, 10, 2, 0, 1, 3, track_ok, 1},
                                   {20, 20, 0, 5, 1, 4, track_ok, 1},
                                   {30, 30, 0, 0, 1, 7, track_ok, 0}};
    const auto camera = graph.constant<Record<CameraMotion>>(
        "camera", {}, CameraMotion{{{1, 0, 2, 0, 1, 0, 0, 0, 1}}, 1, 9, camera_ok});
    const auto steps =
        items_of(graph, add_and_check(graph, ops::MarkSteps{1}, constant_list(graph, first), camera));
    REQUIRE(steps.size() == 6);
    CHECK((steps[0].pen == green_pen && steps[0].x0 == 8 && steps[2].pen == orange_pen &&
           steps[4].radius == 0));

    const std::vector<Track> second{{21, 22, 1, 2, 1, 4}, {33, 30, 3, 0, 1, 7}, {50, 50, 0, 0, 1, 8}},
        third{{36, 31, 3, 1, 1, 7}};
    Value<Tracks> earlier = constant_list(graph, std::vector<Track>());
    Value<ops::Strokes> trails = constant_list(graph, std::vector<Stroke>());
    for (const auto& tracks : {first, second, third}) {
      const auto now = constant_list(graph, tracks);
      trails =
          frozen(graph, add_and_check(graph, ops::MarkTrails{1}, now, std::exchange(earlier, now), trails));
    }
    const auto trail = items_of(graph, graph.add(ops::MarkTrails{1}, earlier, earlier, trails));
    CHECK((trail.at(2).x0 == 33 && trail.at(2).x1 == 36 && trail.at(3).x0 == 30 && trail.at(4).radius == 0));
  }

  TEST_CASE("every object gets its box before any gets its id") {
    Graph graph;
    const std::vector<MovingObject> crowd(5000, {1234567, {10, 40, 8, 6, 48}});
    const auto [strokes, trails] =
        graph.add(ops::MarkObjects{1}, constant_list(graph, crowd),
                  graph.state<List<ops::ObjectTrail>>("trails", ops::MarkObjects::max_trails));
    const auto lines = items_of(graph, strokes);
    CHECK(std::ranges::count_if(lines, [](const Stroke& line) { return line.y0 == 45 && line.y1 == 45; }) ==
          5000);
    CHECK(std::ssize(lines) == strokes.shape.capacity);
  }

  TEST_CASE("the flow's scale, wheel and arrows agree, and show its length and direction") {
    for (const Size size : overlay_sizes) {
      Graph graph;
      const auto flow = swirling_flow(graph, size);
      const auto scale = frozen(
          graph, add_and_check(graph, ops::MeasureFlow{}, flow, graph.state<Record<FlowScale>>("last")));
      add_and_check(graph, ops::PaintFlow{}, flow, scale, constant_image(graph, texture(size) > 100));
      add_and_check(graph, ops::MarkArrows{}, flow);
    }
    Graph graph;
    const auto flow = swirling_flow(graph, {400, 400});
    const auto scale = graph.add(ops::MeasureFlow{}, flow, graph.state<Record<FlowScale>>("last"));
    const auto fixed = graph.constant<Record<FlowScale>>("scale", {}, FlowScale{10});
    const auto wheel =
        graph.add(ops::PaintFlow{}, flow, fixed, constant_image(graph, cv::Mat::zeros(1, 1, CV_8U)));
    const Pending result = run_once(host_engine(), graph, {scale, wheel});
    CHECK(result.get(scale).full_px == doctest::Approx(26.3).epsilon(0.02));
    const cv::Mat_<cv::Vec3b> colours = as_mat(result.get(wheel));
    CHECK(colours(200, 200) == cv::Vec3b(255, 255, 255));
    CHECK(colours(399, 200) == cv::Vec3b(0, 0, 255));  // To the right.
    CHECK(colours(0, 200) == cv::Vec3b(255, 197, 0));  // To the left.
    CHECK(colours(250, 200) == cv::Vec3b(128, 128, 255));
    const Stroke shaft = items_of(graph, graph.add(ops::MarkArrows{}, flow)).at(0);
    CHECK(cv::norm(cv::Vec4f(shaft.x0, shaft.y0, shaft.x1, shaft.y1), cv::Vec4f(8, 8, -11.2F, 27.2F)) < 1e-3);
  }
}

}  // namespace marey::test
