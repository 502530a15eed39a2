#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("cli") {
  TEST_CASE("masks are scored alone, as a clip, and against labels for some of the frames") {
    const Workspace folder;
    folder.run("mkdir found all some");
    cv::Mat found = cv::Mat::zeros(10, 10, CV_8U), labels = found.clone();
    found.colRange(0, 6) = 255;
    for (const auto& [column, label] :
         {std::pair{0, 50}, {1, 85}, {2, 170}, {3, 255}, {4, 255}, {5, 255}, {6, 255}, {7, 255}})
      labels.col(column) = label;
    for (int frame = 0; frame < 6; ++frame) {
      cv::imwrite(folder / fmt::format("found/{:06}.png", frame), frame % 2 == 0 ? found : found * 0);
      cv::imwrite(folder / fmt::format("all/{}.png", frame), (labels > 0) / 255);
    }
    for (const int frame : {102, 104}) cv::imwrite(folder / fmt::format("some/gt{:06}.png", frame), labels);
    const auto score = [&](const std::string& arguments) {
      return shell(folder, "marey score " + arguments).output;
    };

    CHECK(score("found/000000.png --truth all/0.png") ==
          "Jaccard index 0.750; F-measure 0.857 (precision 1.000, recall 0.750)\n");
    CHECK_SAYS(score("found --truth all"), "mean Jaccard index 0.300 over 5 frames; pooled F-measure 0.462");
    CHECK(score("found --truth some --offset 100") ==
          "mean Jaccard index 0.500 over 2 frames; pooled F-measure 0.667 (precision 0.750, recall 0.600); "
          "20.0% of the truth is 85 or 170, which is not scored, as in CDnet\n");
    CHECK_SAYS(score("found --truth some"), "no mask 102 for the truth's gt000102.png");
  }
}

}  // namespace marey::test
