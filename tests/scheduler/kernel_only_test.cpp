#include "tests/faults/faults.hpp"
#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

/// `Mix` without its host body, and too narrow for any rule to put it on a device.
struct MixKernel {
  static constexpr auto name = "only_kernel";

  [[nodiscard]] static Plan<Words> plan(int a, int b) { return Mix{3, 1}.plan(a, b); }
  static void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) {
    Mix().on_device(device, a, b, out);
  }
};

struct GenericHostBody : MixKernel {
  static void on_host(HostContext& host, auto a, auto b, auto out) { Mix().on_host(host, a, b, out); }
};

/// Two tasks that have both bodies, around one that has only a kernel.
struct KernelBetween {
  Graph graph;
  Value<Words> input = graph.input<Words>("words", 64);
  Value<Words> before = graph.add(Mix{1}, input, input);
  Value<Words> middle = graph.add(MixKernel{}, before, before);
  Value<Words> output = graph.add(Mix{0}, middle, middle);

  void check_frame(const Engine& engine, Pipeline& pipeline, std::uint32_t first) const {
    REQUIRE(words_of(pipeline.submit(counting_words(engine, 64, first)), output)[0] == 8 * first + 14);
  }
  [[nodiscard]] std::string compile_error(const EngineOptions& options) const {
    return error_of([&] { (void)Engine(options).compile(graph, {output}); });
  }
};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a task with only a kernel runs on a device under every placement, and with default options") {
    const KernelBetween g;
    CHECK(g.graph.needs_device());
    for (const EngineOptions& options :
         {EngineOptions{}, on_test_device(Placement::host), on_test_device(Placement::dop),
          on_test_device(Placement::device), on_test_device(Placement::automatic)}) {
      CAPTURE(options.placement);
      const Engine engine(options);
      const bool was_host_only = !engine.device();
      Pipeline pipeline = engine.compile(g.graph, {g.output});
      // Enough frames for `auto` to try other placements.
      for (std::uint32_t frame = 0; frame < (options.placement == Placement::automatic ? 4000 : 10); ++frame)
        g.check_frame(engine, pipeline, frame);
      const auto tasks = pipeline.report().tasks;
      const auto task = std::ranges::find(tasks, "only_kernel", &TaskReport::name);
      CHECK(task->placed == Place::device);
      CHECK(task->device == engine.device().value().name);
      if (was_host_only) CHECK(tasks[0].placed == Place::host);
    }
  }

  TEST_CASE("a task with only a kernel is named when it cannot have a device") {
    const KernelBetween g;
    CHECK_SAYS(g.compile_error({.devices = {"none"}}), "task 'only_kernel' has only a kernel");
    for (const Place pin : {Place::host, Place::split})
      CHECK_SAYS(g.compile_error({.pins = {{"only_kernel", pin}}}), "cannot run 'only_kernel' on the host");

    const Folder own_context;
    marey_inject_fault("clCreateContext 1");
    const std::string error = g.compile_error({.cache = own_context.path()});
    CHECK_SAYS(error, "task 'only_kernel'");
    CHECK_SAYS(error, "did not start");
    marey_inject_fault("");

    // No output needs it.
    CHECK_NOTHROW((void)host_engine().compile(g.graph, {g.before}));
  }

  TEST_CASE("a task with only a kernel is named when its device fails") {
    const KernelBetween g;
    int warnings = 0;
    const Engine engine({.devices = {device_name()}, .warn = [&](const std::string&) { ++warnings; }});
    Pipeline pipeline = engine.compile(g.graph, {g.output});
    g.check_frame(engine, pipeline, 0);
    marey_inject_fault("clEnqueueNDRangeKernel 1");
    for (int frame = 0; frame < 2; ++frame) {
      CHECK_SAYS(error_of([&] { pipeline.submit(counting_words(engine, 64, 0)).wait(); }),
                 "task 'only_kernel' has only a kernel, and its device failed");
    }
    CHECK(warnings == 0);
    marey_inject_fault("");
  }

  TEST_CASE("a host body that is a template counts as one") {
    Graph graph;
    const auto input = graph.input<Words>("words", 64);
    const auto output = graph.add(GenericHostBody{}, input, input);
    CHECK(!graph.needs_device());
    Pipeline pipeline = host_engine().compile(graph, {output});
    CHECK(words_of(pipeline.submit(counting_words(host_engine(), 64, 1)), output)[0] == 5);
  }

  TEST_CASE("a task's ports and a kernel's arguments can be listed at run time") {
    Graph graph;
    const auto input = graph.input<Words>("words", 64);
    const auto add_listed = [&](auto factor) {
      detail::TaskNode task{.name = "listed", .ports = {input.index, input.index}};
      task.on_device = [factor](DeviceContext& device, const DeviceMemory* ports) {
        using Argument = detail::KernelArgument;
        const int count = 64;
        const std::vector arguments{Argument::of(ports[0]), Argument::of(ports[1]), Argument::of(factor),
                                    Argument::of(count), Argument::of(ports[2])};
        device.launch_list(toy_program(), "mix_words", Grid::covering(count, 16), arguments);
      };
      const auto output = detail::ValueNode::of<Words>("", detail::Origin::task, 64);
      return Value<Words>{detail::GraphAccess::add_task(graph, task, {output}).at(0), 64};
    };
    const Value<Words> output = add_listed(10U), mistyped = add_listed(10.0F);
    Pipeline pipeline = device_engine().compile(graph, {output});
    CHECK(words_of(pipeline.submit(counting_words(device_engine(), 64, 1)), output)[0] == 12);
    CHECK_SAYS(error_of([&] { (void)device_engine().compile(graph, {mistyped}); }), "is given a float");
  }
}

}  // namespace marey::test
