// The check of a kernel at its first use, on toy operations.
#include <thread>

#include "scheduler/proof/comparison.hpp"
#include "tests/faults/faults.hpp"
#include "tests/scheduler/toy_operations.hpp"

namespace marey::test {
namespace {

constexpr int proof_length = 1000;

/// Doubles its input in two kernels. The second adds ERROR to the words that are a multiple of EVERY, but not
/// to 0.
struct Doubling {
  static constexpr auto name = "doubling";
  static constexpr auto agreement = Agreement::exact();
  std::string options = "-DERROR=0 -DEVERY=1";
  bool is_built_in = true;
  std::shared_ptr<std::atomic<int>> host_calls = std::make_shared<std::atomic<int>>(0);

  [[nodiscard]] static Plan<Words> plan(int count) {
    return {count, {count}, Split::evenly(count, sizeof(std::uint32_t))};
  }
  void on_host(HostContext& host, Words::ConstView words, Words::View doubled) const {
    ++*host_calls;
    for (int i = host.range().begin; i < host.range().end; ++i) doubled[i] = 2 * words[i];
  }
  void on_device(DeviceContext& device, OnDevice<Words> words, OnDevice<Words> doubled) const {
    const Program program{"doubling", R"(
      kernel void twice(global const uint* in, global uint* out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }
      kernel void spoil(global const uint* in, global uint* out) {
        const uint word = in[get_global_id(0)];
        out[get_global_id(0)] = word + (word != 0 && word / 2 % EVERY == 0 ? ERROR : 0);
      })",
                          options, is_built_in};
    const Grid grid = Grid::of_groups(device.range().size(), 1).from({device.range().begin, 0});
    const DeviceMemory between = device.scratch<std::uint32_t>(words.shape);
    device.launch(program, "twice", grid, words, between);
    device.launch(program, "spoil", grid, between, doubled);
  }
};

/// Takes each word's reciprocal, to which the kernel adds `error` if the word is over 4.
struct Reciprocal {
  static constexpr auto name = "reciprocal";
  static constexpr auto agreement = Agreement::bounded(1e-5);
  float error = 0;
  std::chrono::milliseconds host_time{0};

  [[nodiscard]] static Plan<Array<float>> plan(int count) { return {count, {count}}; }
  void on_host(HostContext& /*host*/, Words::ConstView words, std::span<float> results) const {
    std::this_thread::sleep_for(host_time);
    std::ranges::transform(words, results.begin(), [](auto word) { return 1 / static_cast<float>(word); });
  }
  void on_device(DeviceContext& device, OnDevice<Words> words, OnDevice<Array<float>> results) const {
    const Program program{"reciprocal", R"(
      kernel void reciprocal(global const uint* in, float error, global float* out) {
        out[get_global_id(0)] = 1.0f / in[get_global_id(0)] + (in[get_global_id(0)] > 4 ? error : 0.0f);
      })"};
    device.launch(program, "reciprocal", Grid::of_groups(words.shape, 1), words, error, results);
  }
};

/// One start of a program: an engine that opens its device anew, and a graph of `doubling` and then `mix`.
struct Start {
  Start(const Folder& cache, const Doubling& doubling, Placement placement = Placement::device,
        std::map<std::string, Place> pins = {}) {
    EngineOptions options = on_test_device(placement);
    options.cache = cache.path();
    options.pins = std::move(pins);
    options.falls_back = true;
    options.warn = [this](const std::string& text) { warnings.push_back(text); };
    Graph graph;
    const auto doubled = graph.add(doubling, graph.input<Words>("words", proof_length));
    result = graph.add(Mix{0}, doubled, doubled);
    pipeline.emplace(engine.emplace(options).compile(graph, {result}));
  }

  /// Several frames are in flight at once. One that begins at 0 is blank.
  void check_frames(const std::vector<std::uint32_t>& firsts) {
    std::vector<Pending> frames;
    for (const std::uint32_t first : firsts) {
      const auto words = counting_words(*engine, proof_length, first);
      if (first == 0) std::ranges::fill(words.view(), 0);
      frames.push_back(pipeline->submit(words));
    }
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      std::vector<std::uint32_t> expected(proof_length);
      for (int i = 0; i < proof_length && firsts[frame] > 0; ++i)
        expected[i] = 2 * (firsts[frame] + (i + 1) % proof_length);
      INFO("frame ", frame);
      CHECK((words_of(frames[frame], result) == expected));
    }
  }

  void check_is_rejected() const {
    REQUIRE(warnings.size() == 1);
    CHECK_SAYS(warnings[0], "computes 'doubling' wrongly");
    const PipelineReport report = pipeline->report();
    CHECK(report.tasks[0].placed == Place::host);
    CHECK_SAYS(report.tasks[0].reason, "wrongly");
    CHECK(report.tasks[1].placed == Place::device);
  }

  std::vector<std::string> warnings;
  std::optional<Engine> engine;
  Value<Words> result;
  std::optional<Pipeline> pipeline;
};

struct Quirk {
  explicit Quirk(const char* quirk) { marey_set_quirk(quirk); }
  ~Quirk() { marey_set_quirk(""); }
};

const std::vector<std::uint32_t> proof_frames{1, 2, 3, 4, 5, 6, 7, 8};

/// Of a first start without the fallback, on frames of `count` words.
std::string error_with(const Reciprocal& reciprocal, int count) {
  const Folder cache;
  EngineOptions options = on_test_device(Placement::device);
  options.cache = cache.path();
  const Engine engine(options);
  Graph graph;
  const auto results = graph.add(reciprocal, graph.input<Words>("words", count));
  Pipeline pipeline = engine.compile(graph, {results});
  return error_of([&] {
    for (const std::uint32_t first : proof_frames)
      pipeline.submit(counting_words(engine, count, first)).wait();
  });
}

}  // namespace

TEST_SUITE("scheduler") {
  TEST_CASE("a right kernel is checked in its first frames, and never in a later run") {
    const Folder cache;
    for (const bool is_first : {true, false}) {
      const Doubling doubling;
      Start start(cache, doubling);
      for (int turn = 0; turn < 2; ++turn) start.check_frames(proof_frames);
      CHECK(start.warnings.empty());
      CHECK(start.pipeline->report().tasks[0].placed == Place::device);
      CHECK((*doubling.host_calls > 0) == is_first);
      CHECK(*doubling.host_calls <= 8);
    }
  }

  TEST_CASE("a wrong kernel moves its task alone to the host, and is not launched in a later run") {
    for (const char* options : {"-DERROR=1 -DEVERY=1", "-DERROR=1 -DEVERY=1000"}) {
      for (const Place place : {Place::device, Place::split}) {
        INFO(std::string(options), place == Place::split ? ", split" : "");
        const Folder cache;
        {
          Start start(cache, {options}, Placement::device, {{"doubling", place}});
          start.check_frames({801, 802, 803, 804, 805, 806, 807, 808});
          start.check_is_rejected();
        }
        Start(cache, {options}).check_is_rejected();
      }
    }
  }

  TEST_CASE("blank frames prove nothing, however many runs have them") {
    const Folder cache;
    const Doubling wrong{"-DERROR=1 -DEVERY=1"};
    Start(cache, wrong).check_frames(std::vector<std::uint32_t>(40, 0));
    Start start(cache, wrong);
    start.check_frames({0, 0, 0, 0, 0, 0, 0, 0, 5, 6});
    start.check_is_rejected();
  }

  TEST_CASE("a skipped kernel and flipped bits are found") {
    for (const char* fault : {"skip twice", "skip spoil", "flip twice", "flip spoil"}) {
      INFO(std::string(fault));
      const Quirk quirk(fault);
      const Folder cache;
      Start start(cache, {});
      start.check_frames(proof_frames);
      start.check_is_rejected();
    }
  }

  TEST_CASE("a driver that computes nothing is not used") {
    const Quirk quirk("skip");
    const Folder cache;
    Start start(cache, {});
    start.check_frames(proof_frames);
    REQUIRE(start.warnings.size() == 1);
    CHECK_SAYS(start.warnings[0], "gets a simple sum wrong");
    CHECK(!start.engine->device());
  }

  TEST_CASE("a difference on one frame is mended, and costs the device nothing") {
    const Folder cache;
    Start start(cache, {"-DERROR=1 -DEVERY=5000"});
    start.check_frames({4500, 4500, 4500, 4500, 4500, 4500, 1, 2, 3, 4});
    CHECK(start.warnings.empty());
    CHECK(start.pipeline->report().tasks[0].placed == Place::device);
  }

  TEST_CASE("a user's kernel is checked too, but its rejection is not stored") {
    const Folder cache;
    for (int run = 0; run < 2; ++run) {
      Start start(cache, {"-DERROR=1 -DEVERY=1", false});
      CHECK(start.warnings.empty());
      start.check_frames(proof_frames);
      start.check_is_rejected();
    }
  }

  TEST_CASE("without the fallback, a wrong kernel is an error") {
    Graph graph;
    const auto doubled =
        graph.add(Doubling{"-DERROR=1 -DEVERY=1"}, graph.input<Words>("words", proof_length));
    Pipeline pipeline = device_engine().compile(graph, {doubled});
    CHECK_SAYS(error_of([&] { pipeline.submit(counting_words(device_engine(), proof_length, 1)).wait(); }),
               "wrongly");
  }

  TEST_CASE("coarser rounding than was declared is no fault, though it is in every number of every frame") {
    CHECK(error_with({5e-5F}, proof_length) == "");
    CHECK_SAYS(error_with({1e-3F}, proof_length), "wrongly");
  }

  TEST_CASE("a few numbers that are right in the first frame are checked again, however long that takes") {
    CHECK_SAYS(error_with({1, std::chrono::milliseconds(70)}, 4), "wrongly");
  }

  TEST_CASE("an item that only one list has counts once") {
    using Items = List<float>;
    const auto list_without = [](int missing) {
      const auto list = host_engine().allocate<Items>({100});
      list.view().resize(0);
      for (int i = 0; i < 100; ++i) {
        if (i != missing) list.view().push_back(static_cast<float>(i));
      }
      return list;
    };
    const auto ours = list_without(10), theirs = list_without(60);
    std::array<detail::Numbers, 2> numbers;
    Items::add_numbers(ours.view(), numbers[0]);
    Items::add_numbers(theirs.view(), numbers[1]);
    const auto columns =
        detail::compare_outputs({&numbers[0], 1}, {&numbers[1], 1}, std::array{Agreement::exact()});
    CHECK(columns.at(0).outliers == 2);
    CHECK(columns.at(0).count == 100);
  }
}

}  // namespace marey::test
