#include "engine/ops/background.hpp"

#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

TEST_SUITE("background") {
  TEST_CASE("the background's two bodies agree, young and old, still and shaken") {
    for (const Size size : {Size{33, 7}, {161, 119}, {1, 1}}) {
      const cv::Mat world = colour_texture({size.width + 8, size.height + 8});
      cv::Mat model = cv::Mat::zeros(ops::background_model_shape(size).height,
                                     ops::background_model_shape(size).width, CV_32S);
      SceneState last{};
      for (int frame = 0; frame < 20; ++frame) {
        const cv::Point shake(frame % 5, frame % 3 * 2);
        const cv::Mat shown =
            world({shake.x, shake.y, size.width, size.height}) * (frame == 10 ? 0 : 1 - 0.01 * frame);
        shown.colRange(0, (size.width + 3) / 4) += cv::Scalar(frame % 3 * 25, frame % 2 * 9, frame % 5 * 4);
        // Only one channel gives these away, by being brighter or darker.
        for (int band = 0; band < 6 && size.height > 100 && (frame == 9 || frame == 18); ++band) {
          cv::Scalar change;
          change[band % 3] = band < 3 ? 90 : -90;
          shown.rowRange(band * size.height / 32, (band + 1) * size.height / 32) += change;
        }
        Graph graph;
        const auto colour = graph.constant<ColourImage>("frame", size, as_view<Bgr>(shown));
        const auto allowed = constant_image(graph, texture(size) > 90);
        const auto objects = graph.add(PackMask{150}, constant_image(graph, texture(size, frame)));
        const auto moving = graph.add(PackMask{180}, constant_image(graph, texture(size, frame)));
        const auto before = graph.constant<ops::BackgroundModel>("model", ops::background_model_shape(size),
                                                                 as_view<int>(model));
        const auto last_scene = graph.constant<Record<SceneState>>("last", {}, last);
        const auto add = [&](const auto&... arguments) {
          return frame % 9 == 0 || frame == 10 ? add_and_check(graph, arguments...) : graph.add(arguments...);
        };
        const auto scene = add(ops::JudgeScene{}, colour, allowed, before, last_scene);
        const auto after = std::get<3>(
            add(ops::AdaptBackground{{10, 0.3F}}, colour, objects, moving, before, frozen(graph, scene)));
        const Pending result = run_once(host_engine(), graph, {scene, after});
        last = result.get(scene);
        std::copy_n(result.get(after).data, model.total(), model.ptr<int>());
        if (size.width > 100 && frame != 10) CHECK(cv::Point(last.x, last.y) == shake);
      }
    }
  }
}

}  // namespace marey::test
