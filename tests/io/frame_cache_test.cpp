#include "io/frame_cache.hpp"

#include "marey/data.hpp"
#include "tests/cli/workspace.hpp"

namespace marey::test {

TEST_SUITE("io") {
  TEST_CASE("a frame cache keeps the frames nearest to its centre, for all sources of one name") {
    const Workspace folder;
    constexpr std::size_t frame_bytes = MovingScene::size.area();
    io::FrameCache cache(3 * frame_bytes);
    cache.keep_near(4);
    const auto first = cache.through(io::open_source(folder / "in")),
               second = cache.through(io::open_source(folder / "in"));
    std::vector<std::uint8_t> pixels(frame_bytes + block_slack);
    const ImageView<std::uint8_t> grey{pixels.data(), MovingScene::size};
    while (first->read(grey, {})) {
    }

    std::filesystem::remove_all(folder / "in");
    for (const int frame : {5, 3, 4}) {
      second->seek(frame);
      CHECK(second->read(grey, {}) == frame / 25.0);
      CHECK(std::equal(pixels.begin(), pixels.begin() + frame_bytes, MovingScene().frame_at(frame).data));
    }
    second->seek(6);
    CHECK_SAYS(error_of([&] { second->read(grey, {}); }), "6.png");
  }
}

}  // namespace marey::test
