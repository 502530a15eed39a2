#include "engine/ops/background.hpp"

#include "tests/support/agreement.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

TEST_SUITE("background") {
  TEST_CASE("the background's two bodies agree, young and old") {
    for (const Size size : {Size{161, 119}, {33, 7}, {1, 1}}) {
      Graph graph;
      const ImageSetShape shape({size});
      auto picture = graph.state<BackgroundSet>("picture", shape);
      auto rivals = graph.state<ops::BackgroundRivals>("rivals", ops::rivals_shape(size));
      auto age = graph.state<Record<int>>("age");
      const auto exposure =
          graph.constant<Array<Exposure>>("exposure", 1, std::array{Exposure{{1, 1.03F, 0.98F}, 2}});
      for (int frame = 0; frame < 20; ++frame) {
        const auto pixels = host_engine().allocate<ColourSet>(shape);
        const cv::Mat shown = as_mat(pixels.view()[0]);
        cv::RNG(1).fill(shown, cv::RNG::UNIFORM, 40, 200);
        shown.colRange(0, (size.width + 1) / 2) += cv::Scalar(frame % 3 * 25, frame % 2 * 9, frame % 5 * 4);
        const auto colour = graph.constant<ColourSet>("frame", shape, ColourSet::ConstView(pixels.view()));
        const ops::AdaptBackground adapt{10};
        const auto [evidence, next_picture, next_rivals, next_age] =
            graph.add(adapt, colour, exposure, picture, rivals, age);
        if (frame % 9 == 0) {
          check_agreement(
              graph, {evidence, next_picture, next_age}, ops::AdaptBackground::name,
              typeid(ops::AdaptBackground), as_list(ops::AdaptBackground::agreement),
              static_cast<std::int64_t>(shape.pixels()), false,
              [shown_evidence = evidence, learnt = next_picture, older = next_age](const Pending& result) {
                Column columns;
                append_fields(columns, result.get(shown_evidence), result.get(learnt), result.get(older));
                return columns;
              });
        }
        picture = next_picture, rivals = next_rivals, age = next_age;
      }
    }
  }
}

}  // namespace marey::test
