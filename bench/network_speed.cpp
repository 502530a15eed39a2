#include <fmt/format.h>

#include <random>

#include "bench/bench.hpp"
#include "io/networks/pose_networks.hpp"

namespace marey::bench {
namespace {

/// The crops are on the device already, and the outputs stay there but for the landmarks.
void time_network(Bench& bench, const Engine& engine, const std::string& name,
                  const std::shared_ptr<const network::Network>& network, int count,
                  const std::string& target) {
  std::vector<float> noise(static_cast<std::size_t>(count) * network->input_floats());
  std::mt19937 random(1);
  for (float& value : noise) value = std::uniform_real_distribution<float>()(random);

  Graph graph;
  const auto crops = graph.input<ops::Crops>("crops", {count});
  const auto pixels = graph.constant<Array<float>>("pixels", static_cast<int>(noise.size()), noise);
  const auto floats = keypoints::add_network(graph, network, crops, pixels);
  const ValueId output =
      network->outputs.size() > 2
          ? ValueId(graph.add(ops::ReadLandmarks{keypoints::layout_of(*network)}, floats, crops))
          : ValueId(floats);
  Pipeline pipeline = engine.compile(graph, {output});
  const auto batch = engine.allocate<ops::Crops>({count});
  ops::Crops::copy(std::vector<Crop>(count), batch.view());
  const auto submit = [&](std::int64_t /*step*/) { return pipeline.submit(batch); };
  const Timing timing = time_pipeline(pipeline, submit, bench.seconds);
  bench.add({fmt::format("{}, {} crop{}", name, count, count == 1 ? "" : "s"), runner_name(engine), timing.ms,
             "ms", target,
             fmt::format("latency {:.3g} ms; {} steps, {} M multiply-adds a crop", timing.latency_ms,
                         network->steps.size(), network->multiply_adds / 1'000'000)});
}

}  // namespace

void network_speed(Bench& bench) {
  const auto networks = io::read_pose_networks();
  const auto& [plain, with_mask] = networks->landmarker;
  for (EngineOptions options : bench.runners()) {
    const bool has_device = Engine(options).device().has_value();
    options.placement = has_device ? Placement::device : Placement::host;
    const Engine engine(options);
    if (!has_device) {
      options.threads = 1;
      time_network(bench, Engine(options), "landmark network", with_mask, 1, "");
    }
    time_network(bench, engine, "landmark network", with_mask, 4, has_device ? "<= 0.8" : "");
    time_network(bench, engine, "landmark network", with_mask, 8, has_device ? "<= 1.2" : "");
    time_network(bench, engine, "landmark network without its mask", plain, 4, "");
    time_network(bench, engine, "detector", networks->detector, 4, "");
  }
}

}  // namespace marey::bench
