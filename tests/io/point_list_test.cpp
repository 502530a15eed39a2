#include "io/point_list.hpp"

#include "tests/support/support.hpp"

namespace marey::test {
namespace {

io::PointList points_of(const std::string& text) {
  return io::read_point_list(Folder().write("p.csv", text), {640, 480});
}

}  // namespace

TEST_SUITE("io") {
  TEST_CASE("a point list's totals are left out and named, wherever their label stands and in any language") {
    const std::string named = "name,x,y\na,10.5,20\nb,40,70\nc,100,30\n";
    const std::string bare = "x,y\n10.5,20\n40,70\n100,30\n";
    for (const std::string& text :
         {named + "Total,150.5,120\n", named + "Yhteensä,150.5,120\n", named + "\n,150.5,120\n",
          named + "Összesen,,120\n", named + "Kokku,,3\n", named + "Σύνολο,,\n",
          named + "Average,50.17,40\nSUM:,150.5,120\n", bare + "150.5,120\n", bare + "Total,120\n",
          bare + "Yhteens\xE4,120\n", bare + "Keskiarvo,40\nYhteensä,120\n",
          std::string("x;y;id\n10,5;20;1\n40;70;2\n100;30;3\n50,2;40;Keskiarvo\n"),
          std::string("x,y,n\n10.5,20,a\n40,70,a\n50.5,90,Subtotal\n100,30,b\n150.5,120,Grand Total\n")}) {
      CAPTURE(text);
      const io::PointList list = points_of(text);
      CHECK((list.points == decltype(list.points){{10.5, 20}, {40, 70}, {100, 30}}));
      REQUIRE(!list.warnings.empty());
      CHECK_SAYS(list.warnings.back(), "is not tracked");
    }
    CHECK(points_of("x,y\n400,100\n500,200\n900,300\n").points.size() == 2);
  }

  TEST_CASE("points that only resemble totals are kept, and a damaged one is refused") {
    for (const char* text : {"x,y\n10,10\n30,50\n20,30\n", "x,y\n10,20\n40,70\n50,91\n",
                             "x,y\n5,5\n5,5\n5,5\n", "x,y,note\n10,20\n40,70\n60,80,totally still\n"}) {
      CAPTURE(std::string(text));
      CHECK(points_of(text).points.size() == 3);
      CHECK(points_of(text).warnings.empty());
    }
    const io::PointList evenly_spaced = points_of("x,y\n10,10\n20,20\n30,30\n");
    CHECK(evenly_spaced.points.size() == 3);
    CHECK_SAYS(evenly_spaced.warnings.at(0), "line 4 is tracked, but equals the sum");
    CHECK_SAYS(error_of([] { points_of("x,y\n10,20\n40,70\n5o,90\n"); }), "line 4: x is '5o'");
    CHECK_SAYS(error_of([] { points_of("x,y\n10,20\n40,70\n,33\n"); }), "line 4 lacks its x or y");
  }
}

}  // namespace marey::test
