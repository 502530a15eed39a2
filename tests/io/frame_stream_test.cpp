#include "io/frame_stream.hpp"

#include "marey/filters.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

TEST_SUITE("io") {
  TEST_CASE("frames that are at hand overlap, and a result never waits for one that is not") {
    struct Reader final : io::FrameReader {
      std::int64_t read = 0, at_hand = 0;
      std::optional<io::Frames> next() override { return io::Frames{.index = read++}; }
      bool is_ready() override { return read < at_hand; }
    } reader;
    const Engine engine({.devices = {"none"}});
    Graph graph;
    const auto mask = graph.add(Threshold{}, graph.input<GreyImage>("frame", {8, 8}));
    Pipeline pipeline = engine.compile(graph, {mask});
    io::FrameStream stream(
        &reader, 4,
        [&](io::Frames& /*frames*/) {
          return pipeline.submit(engine.allocate<GreyImage>({8, 8}));
        },
        [] {});

    for (int frame = 0; frame < 3; ++frame) {
      CHECK(stream.next()->first.index == frame);
      CHECK(reader.read == frame + 1);
    }
    reader.at_hand = 100;
    CHECK(stream.next()->first.index == 3);
    CHECK(reader.read == 7);
  }
}

}  // namespace marey::test
