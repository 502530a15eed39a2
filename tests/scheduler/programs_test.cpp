#include "scheduler/opencl/binary_cache.hpp"
#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

std::uint32_t run_with_cache(const Path& cache) {
  const Engine engine(
      {.devices = {device_name()}, .placement = Placement::device, .cache = cache, .falls_back = false});
  Graph graph;
  const auto input = graph.input<Words>("words", 4);
  const auto mixed = graph.add(Mix{10}, input, input);
  return words_of(engine.compile(graph, {mixed}).submit(counting_words(engine, 4, 4)), mixed)[0];
}

std::vector<Path> files_in(const Path& folder) { return {std::filesystem::directory_iterator(folder), {}}; }

struct Unbuildable : Mix {
  static void on_device(DeviceContext& device, OnDevice<Words> /*a*/, OnDevice<Words> /*b*/,
                        OnDevice<Words> out) {
    device.launch({"broken.cl", "kernel void k(global uint* out) { *out = no_such_name; }", ""}, "k",
                  Grid::of_groups(1, 1), out);
  }
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a binary is cached once, and one that is damaged is rebuilt") {
    const Folder root;
    const Path cache = root / "programs";
    CHECK(run_with_cache(root.path()) == 45);
    REQUIRE(files_in(cache).size() == 1);
    const Path entry = files_in(cache)[0];
    const auto written = last_write_time(entry);
    CHECK(run_with_cache(root.path()) == 45);
    CHECK((last_write_time(entry) == written));

    const std::string good = contents(entry);
    std::string flipped = good;
    flipped[good.size() / 2] ^= 1;
    for (const std::string& damaged : {good.substr(0, good.size() / 2), std::string(), flipped}) {
      root.write(Path("programs") / entry.filename(), damaged);
      CHECK(run_with_cache(root.path()) == 45);
      CHECK((contents(entry) != damaged));
    }
  }

  TEST_CASE("a cache that cannot be written is no obstacle") {
    const Folder folder;
    CHECK(run_with_cache(folder.write("file", "text") / "cache") == 45);
  }

  TEST_CASE("another driver's entry is a miss, even under this one's name") {
    const Folder folder;
    const detail::BinaryCache cache(folder.path());
    cache.store("a.cl", "driver 1", {1, 2, 3});
    const std::string theirs = contents(files_in(folder.path())[0]);
    CHECK(cache.load("a.cl", "driver 1").size() == 3);
    cache.store("a.cl", "driver 2", {4});
    for (const Path& entry : files_in(folder.path())) folder.write(entry.filename(), theirs);
    CHECK(cache.load("a.cl", "driver 2").empty());
  }

  TEST_CASE("a kernel that does not build gives the driver's log") {
    Graph graph;
    const auto input = graph.input<Words>("words", 4);
    const auto output = graph.add(Unbuildable{}, input, input);
    const std::string message = error_of([&] { std::ignore = device_engine().compile(graph, {output}); });
    CHECK_SAYS(message, "broken.cl");
    CHECK_SAYS(message, "no_such_name");
  }

  TEST_CASE("the device passes its known-answer test") {
    CHECK(error_of([] { check_device(*device_engine().device()); }).empty());
  }
}

}  // namespace marey::test
