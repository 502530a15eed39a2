#include "scheduler/opencl/device_choice.hpp"
#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

/// narrow -> wide -> narrow -> wide -> serial, and one task that no output needs.
PipelineReport chain_report(Placement placement, std::map<std::string, Place> pins = {}) {
  Graph graph;
  auto words = graph.input<Words>("words", 10);
  graph.add(KeepOdd{3}, words);
  for (const auto& [name, dop] : {std::pair{"a", 8}, {"b", 640}, {"c", 8}, {"d", 640}}) {
    words = graph.repeat(name, 1, words, [&, width = dop](int, const auto& in) {
      return graph.add(Mix{3, width}, in, in);
    });
  }
  const auto last = graph.add(Inspect{[](auto) {}}, words);
  EngineOptions options = on_test_device(placement);
  options.pins = std::move(pins);
  return Engine(options).compile(graph, {last}).report();
}

std::string places(const PipelineReport& report) {
  std::string letters;
  for (const TaskReport& task : report.tasks) letters += task.placed == Place::host ? 'h' : 'D';
  return letters;
}

detail::DeviceChoice choose(const EngineOptions& options, std::vector<DeviceInfo> devices) {
  for (int i = 0; i < std::ssize(devices); ++i) devices[i].index = i;
  // The memory stands for the measured speed.
  return detail::choose_devices(
      options, {[&] {
                  return DeviceList{devices, {"a note"}};
                },
                [](const DeviceInfo& device) { return static_cast<double>(device.memory_bytes); }});
}

const DeviceInfo cpu{
    .name = "Some CPU", .type = DeviceType::cpu, .compute_units = 128, .shares_host_memory = true};
const DeviceInfo integrated{
    .name = "Iris", .type = DeviceType::gpu, .compute_units = 96, .shares_host_memory = true};
const DeviceInfo discrete{.name = "Radeon 7900", .type = DeviceType::gpu, .compute_units = 48};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("each placement puts tasks where it says, and transfers follow from that") {
    constexpr std::size_t bytes = 40;
    const PipelineReport host = chain_report(Placement::host);
    CHECK(places(host) == "hhhhh");
    CHECK(host.upload_bytes + host.download_bytes + host.device_memory_bytes == 0);

    const PipelineReport dop = chain_report(Placement::dop);
    CHECK(places(dop) == "hDhDh");
    CHECK(dop.upload_bytes == 2 * bytes);
    CHECK(dop.download_bytes == 2 * bytes);

    const PipelineReport automatic = chain_report(Placement::automatic);
    CHECK(places(automatic) == "hDDDh");
    CHECK(automatic.upload_bytes == bytes);
    CHECK_SAYS(automatic.tasks[2].reason, "round trip");

    CHECK(places(chain_report(Placement::device)) == "DDDDh");
  }

  TEST_CASE("a pin overrides the placement, where the task has that body") {
    CHECK(places(chain_report(Placement::automatic, {{"c/mix", Place::host}})) == "hDhDh");
    CHECK(places(chain_report(Placement::host, {{"mix", Place::device}})) == "DDDDh");
    CHECK_SAYS(error_of([] {
                 chain_report(Placement::dop, {{"inspect", Place::device}});
               }),
               "no device body");
  }

  TEST_CASE("auto takes the best GPU, and a CPU device only when told to use a device") {
    CHECK(choose({}, {cpu, integrated, discrete}).devices.at(0).index == 2);
    CHECK(choose({}, {cpu, integrated}).devices.at(0).index == 1);
    CHECK_SAYS(choose({}, {cpu}).why_none, "no GPU");
    CHECK(choose({.placement = Placement::dop}, {cpu}).devices.size() == 1);
    CHECK(choose({.placement = Placement::device}, {}).why_none == "a note");
    CHECK(choose({.devices = {"none"}}, {discrete}).devices.empty());
    CHECK(choose({.devices = {"all"}}, {cpu, integrated, discrete}).devices.size() == 2);
    CHECK(choose({.devices = {"0", "auto", "radeon"}}, {cpu, discrete}).devices.size() == 2);
    CHECK_SAYS(error_of([] { choose({.devices = {"0", "none"}}, {cpu}); }), "beside others");
  }

  TEST_CASE("GPUs rank by their measured speed, and one below OpenCL C 1.2 is never taken") {
    const DeviceInfo arc{
        .name = "Arc A380", .type = DeviceType::gpu, .compute_units = 128, .memory_bytes = 4};
    const DeviceInfo rocm{.name = "AMD Radeon RX 6800",
                          .platform = "ROCm",
                          .type = DeviceType::gpu,
                          .compute_units = 30,
                          .memory_bytes = 16,
                          .architecture = "gfx1030"};
    const DeviceInfo clover{.name = "AMD Radeon RX 6800",
                            .platform = "Clover",
                            .type = DeviceType::gpu,
                            .compute_units = 60,
                            .memory_bytes = 16,
                            .why_unusable = "it offers OpenCL C 1.1"};
    for (const std::string wanted : {"auto", "radeon", "gfx1030"})
      CHECK(choose({.devices = {wanted}}, {clover, arc, rocm}).devices.at(0).index == 2);
    CHECK(choose({.devices = {"all"}}, {clover, arc, rocm}).devices.size() == 2);
    CHECK_SAYS(choose({}, {cpu, clover}).why_none, "Clover cannot be used: it offers OpenCL C 1.1");
    CHECK_SAYS(error_of([&] { choose({.devices = {"clover"}}, {clover, rocm}); }), "OpenCL C 1.1");
  }

  TEST_CASE("a device is named by its index or by part of its name") {
    CHECK(choose({.devices = {"0"}}, {cpu, discrete}).devices.at(0).name == cpu.name);
    CHECK(choose({.devices = {"radeon"}}, {cpu, discrete}).devices.at(0).index == 1);
    CHECK(choose({.devices = {"7900"}}, {cpu, discrete}).devices.at(0).index == 1);
    CHECK_SAYS(error_of([] { choose({.devices = {"7"}}, {cpu, discrete}); }), "1 is Radeon 7900");
  }
}

}  // namespace marey::test
