#include <opencv2/imgproc.hpp>

#include "engine/motion/objects.hpp"
#include "marey/jobs.hpp"
#include "tests/cli/workspace.hpp"
#include "tests/playback/watcher.hpp"

namespace marey::test {

TEST_SUITE("motion") {
  TEST_CASE("hundreds of objects are all listed and keep their ids, in files, in memory and in the viewer") {
    // A crowd of 34 x 19 flickering squares enters after a few frames, and drifts to the right.
    constexpr int crowd = 34 * 19, first = 4, frames = 9;
    const Workspace folder;
    folder.run("mkdir crowd");
    for (int frame = 0; frame < frames; ++frame) {
      cv::Mat image = texture({1280, 720}, 1, 3) * 0.2 + 100;
      for (int i = 0; frame >= first && i < crowd; ++i)
        image(cv::Rect(10 + i % 34 * 37 + frame, 10 + i / 34 * 37, 14, 14)) = frame % 2 == 0 ? 255 : 0;
      cv::imwrite(folder / fmt::format("crowd/{}.png", frame), image);
    }

    using Words = std::map<std::string, std::vector<std::string>>;
    for (auto [job, words] :
         {std::pair{std::string("background"), Words{{"shadows", {"keep"}}}},
          {"motion", Words{{"camera", {"fixed"}}, {"close", {"2"}}, {"threshold", {"2"}}}}}) {
      INFO(job);
      std::string options;
      for (const auto& [name, word] : words) options += " --" + name + " " + word[0];
      for (const std::string& where : {std::string(" --device none"), on_device}) {
        folder.run(fmt::format("marey {} crowd --out o{}{}", job, options, where));
        const auto in_frame = folder.column("o/objects.csv", "frame"),
                   ids = folder.column("o/objects.csv", "id");
        for (int frame = first; frame < frames; ++frame) CHECK(std::ranges::count(in_frame, frame) == crowd);
        CHECK(std::set(ids.begin(), ids.end()).size() == crowd);
      }

      words.insert({{"input", {folder / "crowd"}}, {"device", {"none"}}});
      JobStream stream(job, {.words = words});
      while (const auto result = stream.next()) {
        CHECK(result->values.at("ids").shape[0] == (result->frame < first ? 0 : crowd));
        CHECK(result->values.at("overflowed").at<int>() == 0);
      }
      Watcher watcher;
      watcher.settle({.open = jobs::JobRequest{job, words}, .seek = frames - 1});
      CHECK(watcher.layer<jobs::Boxes>("boxes").items.size() == crowd);
    }
  }

  TEST_CASE("the most regions that a mask can hold are listed, and remembered while they are unseen") {
    constexpr Size size{200, 121};
    cv::Mat board(size.height, size.width, CV_8U);
    board.forEach<uchar>(
        [](uchar& cell, const int* at) { cell = at[0] % 2 == 0 && at[1] % 2 == 0 ? 255 : 0; });
    const cv::Mat empty = cv::Mat::zeros(board.size(), CV_8U);
    for (const Engine* engine : both_engines()) {
      Graph graph;
      const auto mask = graph.add(PackMask{}, graph.input<GreyImage>("mask", size));
      const auto objects =
          motion::add_objects(graph, motion::add_cells(graph, size, 400), mask, mask, {.min_area_cells = 1})
              .list;
      Pipeline pipeline = engine->compile(graph, {objects});
      pipeline.submit(as_view(board));
      pipeline.submit(as_view(empty));
      const Pending result = pipeline.submit(as_view(board));
      const auto listed = result.get(objects);
      REQUIRE(listed.size() == 100 * 61);
      CHECK_FALSE(listed.overflowed());
      CHECK(std::ranges::all_of(
          listed, [&](const MovingObject& object) { return object.id == &object - listed.begin(); }));
    }
  }
}

}  // namespace marey::test
