#include "scheduler/profiles.hpp"
#include "tests/scheduler/toy_operations.hpp"
#include "tests/support/support.hpp"
#include "tools/tune/search.hpp"

namespace marey::test {
namespace {

/// Its usual kernel dawdles. Of the others, the fastest is wrong and one does not build.
struct Variants : Mix {
  static void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> /*b*/,
                        OnDevice<Words> out) {
    const std::map<std::string, std::string> options{{"slow", "-DTURNS=200000 -DADDED=0"},
                                                     {"wrong", "-DTURNS=0 -DADDED=1"},
                                                     {"broken", ""},
                                                     {"quick", "-DTURNS=10 -DADDED=0"}};
    const Program program =
        dawdling_program(options.at(device.choose("toy.way", {"slow", "wrong", "broken", "quick"})));
    device.launch(program, "dawdle", Grid::covering(a.shape, 16), a, out);
  }
};

struct Notes : jobs::JobListener {
  void note(const std::string& text) override { all += text + "\n"; }
  std::string all;
};

const DeviceInfo unknown_card{
    .name = "Card 9/X", .platform = "Some CL", .vendor = "Nobody", .type = DeviceType::gpu};

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("the tuner takes the fastest variant that is right, and an engine then uses it") {
    Graph graph;
    const auto input = graph.input<Words>("words", 16);
    const auto output = graph.add(Variants{}, input, input);
    Pipeline pipeline = host_engine().compile(graph, {output});
    const auto recording = detail::Recording::attach_to(pipeline);
    pipeline.submit(counting_words(host_engine(), 16, 5)).wait();

    Notes notes;
    tools::TuningSearch search(on_test_device(Placement::device), {}, notes);
    search.choose_knobs(*recording);
    INFO(notes.all);
    CHECK(search.best().choices == std::map<std::string, std::string>{{"toy.way", "quick"}});
    CHECK_SAYS(notes.all, "wrong is rejected, as its result is wrong");
    CHECK_SAYS(notes.all, "broken is rejected");

    const Folder cache;
    const DeviceInfo device = *device_engine().device();
    EngineOptions options = on_test_device(Placement::device);
    options.cache = cache.path();
    for (const auto& [way, result] : {std::pair{"wrong", 6U}, {"not on offer", 5U}}) {
      cache.write(relative(tuning_path(device, cache.path()), cache.path()),
                  tuning_text(device, {.choices = {{"toy.way", way}}}));
      const Engine engine(options);
      CHECK(words_of(engine.compile(graph, {output}).submit(counting_words(engine, 16, 5)), output)[0] ==
            result);
    }
  }

  TEST_CASE("the tuner tries each number of compute queues, and its choice is stored") {
    Graph graph;
    const auto input = graph.input<Words>("words", 16);
    const auto sum = graph.state<Words>("sum", 16);
    const auto mixed = [&](const char* name, const Value<Words>& first) {
      return graph.repeat(name, 4, first,
                          [&](int /*link*/, const auto& value) { return graph.add(Mix{}, value, input); });
    };
    const auto output = mixed("late", graph.add(Mix{}, mixed("early", input), sum));
    graph.carry(sum, output);
    Pipeline pipeline = host_engine().compile(graph, {output});
    const auto recording = detail::Recording::attach_to(pipeline);
    pipeline.submit(counting_words(host_engine(), 16, 5)).wait();

    Notes notes;
    tools::TuningSearch search(on_test_device(Placement::device), {}, notes);
    search.choose_queues(*recording);
    CHECK_SAYS(notes.all, "compute queues: " + std::to_string(search.best().compute_queues));
    CHECK(notes.all.find("rejected") == std::string::npos);

    const Folder cache;
    DeviceInfo card = unknown_card;
    card.vendor = "NVIDIA Corporation";
    CHECK(find_tuning(card, cache.path()).compute_queues == 3);
    cache.write(relative(tuning_path(card, cache.path()), cache.path()), tuning_text(card, {}));
    CHECK(find_tuning(card, cache.path()).compute_queues == 1);
  }

  TEST_CASE("a profile is looked up in the cache, then by device, by vendor and for all") {
    const Folder cache;
    const auto origin_for = [&](const DeviceInfo& device) {
      return find_tuning(device, cache.path()).origin;
    };
    DeviceInfo card = unknown_card;
    CHECK(origin_for(card) == "profiles/default.json");
    card.vendor = "NVIDIA Corporation";
    CHECK(origin_for(card) == "profiles/nvidia.json");
    card.name = "NVIDIA H100 80GB HBM3";
    CHECK(origin_for(card) == "profiles/nvidia-h100-80gb-hbm3.json");
    cache.write("profiles/nvidia-h100-80gb-hbm3-some-cl.json", R"({"version": 1})");
    CHECK(origin_for(card) == tuning_path(card, cache.path()).string());
  }

  TEST_CASE("a profile of version 1 opens whole, and one that cannot be used is named once") {
    const Folder cache;
    const std::string name = "profiles/card-9-x-some-cl.json";
    cache.write(name,
                R"({"version": 1, "device": "Card 9/X", "vendor": "Nobody", "driver": "1.0", "launch_us": 1.5,
                          "crossing_us": 2.5, "transfer_gb_s": 3.5, "route": "pageable", "choices": {"a.group": "64x1"}})");
    const Tuning read = find_tuning(unknown_card, cache.path());
    CHECK(std::tuple(read.launch_us, read.crossing_us, read.transfer_gb_s) == std::tuple(1.5, 2.5, 3.5));
    CHECK(read.route == Route::pageable);
    CHECK(read.choices.at("a.group") == "64x1");

    for (const auto& [text, cause] : {std::pair{"", "parse error"},
                                      {R"({"version": 1, "choices": {"a")", "parse error"},
                                      {R"({"version": 2})", "version 2"},
                                      {R"({"version": 2e54})", "version 2e+54"},
                                      {R"({"version": 1, "route": "fast"})", "pinned, pageable or shared"},
                                      {R"({"version": 1, "launch_us": 0})", "launch_us must be above 0"}}) {
      cache.write(name, text);
      std::string warnings;
      CHECK(find_tuning(unknown_card, cache.path(), [&](const std::string& one) {
              warnings += one;
            }).origin == "profiles/default.json");
      CHECK_SAYS(warnings, name + " is not used");
      CHECK_SAYS(warnings, cause);
    }
  }
}

}  // namespace marey::test
