#include <thread>

#include "engine/ops/binding.hpp"
#include "marey/filters.hpp"
#include "marey/pyramid.hpp"
#include "scheduler/opencl/binary_cache.hpp"
#include "scheduler/opencl/build_helpers.hpp"
#include "scheduler/opencl/build_lock.hpp"
#include "scheduler/opencl/opencl_device.hpp"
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

/// Has the device body that a test gives it.
struct Launching : Mix {
  std::function<void(DeviceContext&, OnDevice<Words>)> launch;

  void on_device(DeviceContext& device, OnDevice<Words> /*a*/, OnDevice<Words> /*b*/,
                 OnDevice<Words> out) const {
    launch(device, out);
  }
};

struct Compiled {
  std::string error, warnings;
};

/// On an engine that falls back. With a `dop` of 1, the task starts on the host.
Compiled compile_launching(const Path& cache, std::int64_t dop, const decltype(Launching::launch)& launch) {
  Compiled compiled;
  const Engine engine({.devices = {std::to_string(device_engine().device()->index)},
                       .cache = cache,
                       .warn = [&](const std::string& text) { compiled.warnings += text; }});
  Graph graph;
  const auto input = graph.input<Words>("words", 4);
  const auto output = graph.add(Launching{{3, dop}, launch}, input, input);
  compiled.error = error_of([&] { std::ignore = engine.compile(graph, {output}); });
  return compiled;
}

bool has_binary(const Path& folder) {
  std::error_code no_folder;
  return std::ranges::any_of(std::filesystem::directory_iterator(folder, no_folder),
                             [](const auto& entry) { return entry.path().extension() == ".bin"; });
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a first run says once that it builds kernels, and a later one does not") {
    const Folder cache;
    const auto notes_of_a_run = [&] {
      std::string notes;
      EngineOptions options = on_test_device(Placement::device);
      options.cache = cache.path();
      options.note = [&](const std::string& text) { notes += text + "\n"; };
      Graph graph;
      const auto levels =
          graph.add(BuildPyramid{}, graph.add(ToGrey{}, graph.input<ColourImage>("frame", {64, 64})));
      std::ignore = Engine(options).compile(graph, {levels});
      return notes;
    };
    CHECK(notes_of_a_run() == "building kernels for " + device_engine().device()->name +
                                  ", since they are not in the cache yet\n");
    CHECK(notes_of_a_run() == "");
  }

  TEST_CASE("a helper process builds a program, which its caller then finds ready") {
    const Folder cache;
    const DeviceInfo info = *device_engine().device();
    const std::vector programs{kernel_file("threshold.cl")};
    detail::offer_build_helper(std::filesystem::canonical("/proc/self/exe").replace_filename("marey"));
    const detail::BuildHelpers helpers(info, cache.path(), programs, 1);
    detail::offer_build_helper({});
    REQUIRE_FALSE(helpers.empty());

    for (int waits = 0; waits < 3000 && !has_binary(cache / "programs"); ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    bool has_compiled = false;
    detail::OpenClDevice::open(info, cache.path())->build_all(programs, 1, [&] { has_compiled = true; });
    CHECK_FALSE(has_compiled);
  }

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

  TEST_CASE("a build waits only for one of the same program, and not for ever") {
    const Folder folder;
    const auto can_lock = [&](std::uint64_t program) {
      return detail::BuildLock(folder / "new/lock", program, std::chrono::milliseconds(20)).is_held();
    };
    {
      const detail::BuildLock first(folder / "new/lock", 1);
      CHECK(first.is_held());
      CHECK(can_lock(2));
      CHECK(!can_lock(1));
    }
    CHECK(can_lock(1));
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

  TEST_CASE("a user's kernel that does not compile is an error, and a built-in one a warning") {
    const Folder cache;
    Program program{"broken.cl", "kernel void k(global uint* out) { *out = no_such_name; }", ""};
    const auto launch = [&](DeviceContext& device, OnDevice<Words> out) {
      device.launch(program, "k", Grid::of_groups(1, 1), out);
    };
    for (const int dop : {1, 1000}) {
      const Compiled own = compile_launching(cache.path(), dop, launch);
      CHECK_SAYS(own.error, "no_such_name");
      CHECK(own.warnings.empty());
    }
    program.is_built_in = true;
    const Compiled built_in = compile_launching(cache.path(), 1000, launch);
    CHECK(built_in.error.empty());
    CHECK_SAYS(built_in.warnings, "moves to the host");
    CHECK_SAYS(built_in.warnings, "no_such_name");
  }

  TEST_CASE("a kernel's arguments must fit it, also when it comes from the cache") {
    const Program program{"typed.cl", R"(
      typedef struct { int a, b, c; } Triple;
      kernel void scale(global uint* out, float gain) { *out = gain; }
      kernel void count(global uchar4* out, const unsigned int n, int2 size) { *out = (uchar4)(n + size.x); }
      kernel void halve(global const float* out) {}
      kernel void add(global uint* out, Triple triple) { *out = triple.c; }
      kernel void share(local uint* room) {})",
                          ""};
    const Folder cache;
    const auto error_with = [&](const char* kernel, const auto& arguments_of) {
      const Compiled compiled =
          compile_launching(cache.path(), 1000, [&](DeviceContext& device, OnDevice<Words> out) {
            std::apply(
                [&](const auto&... each) { device.launch(program, kernel, Grid::of_groups(1, 1), each...); },
                arguments_of(out));
          });
      CHECK(compiled.warnings.empty());
      return compiled.error;
    };
    const auto with = [](auto... rest) {
      return [=](OnDevice<Words> out) { return std::tuple(out, rest...); };
    };

    // Each engine opens the device anew, so all but the first find the program on disk.
    for (int turn = 0; turn < 2; ++turn) {
      CHECK_SAYS(
          error_with("scale", with(2)),
          "task 'mix': kernel scale of typed.cl takes 'float gain' as argument 2, but is given an integer");
      CHECK(files_in(cache / "programs").size() == 1);
    }
    CHECK_SAYS(error_with("count", with(2.0F, Size{})), "is given a float");
    CHECK_SAYS(error_with("count", with(std::size_t{2}, Size{})), "a value of 8 bytes, not 4");
    CHECK_SAYS(error_with("count", with(2, DeviceMemory{})), "is given a buffer");
    CHECK_SAYS(error_with("halve", [](auto /*out*/) { return std::tuple(std::int64_t{8}); }),
               "is given a plain value");
    CHECK_SAYS(error_with("halve", with()), "is given a buffer of integers");
    CHECK_SAYS(error_with("share", with()), "local memory");
    CHECK_SAYS(error_with("scale", with()), "takes 2 arguments, not 1");
    CHECK_SAYS(error_with("scael", with(2.0F)), "kernel scael of typed.cl does not exist");

    CHECK(error_with("scale", with(2.0F)) == "");
    CHECK(error_with("count", with(2, Size{})) == "");
    CHECK(error_with("add", with(std::array{1, 2, 3})) == "");
  }

  TEST_CASE("the device passes its known-answer test") {
    CHECK(error_of([] { check_device(*device_engine().device()); }).empty());
  }
}

}  // namespace marey::test
