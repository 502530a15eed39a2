#include <fmt/core.h>

#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("motion-data" * doctest::skip(lacks_data())) {
  TEST_CASE("moving objects in real footage reach a mean Jaccard index of 0.55") {
    const Folder folder;
    double sum = 0;
    for (const char* clip : {"blackswan", "car-shadow", "dog"}) {
      const Outcome outcome = shell(folder, fmt::format("marey motion '{0}/frames' --out m --save-masks "
                                                        "--quiet && marey score m/masks --truth '{0}/masks'",
                                                        (data("motion") / clip).string()));
      INFO(outcome.output);
      REQUIRE(outcome.status == 0);
      sum += std::stod(outcome.output.substr(outcome.output.find("0.")));
    }
    CHECK(sum / 3 >= 0.55);
  }
}

}  // namespace marey::test
