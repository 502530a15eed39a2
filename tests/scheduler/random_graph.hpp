#pragma once

#include <random>

#include "tests/scheduler/toy_operations.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// A random graph, beside the results that evaluating it in order gives. Its tasks are "a/mix" to "l/mix".
class RandomGraph {
 public:
  static constexpr int length = 100;

  explicit RandomGraph(unsigned seed, bool has_state = true) : random_(seed) {
    const auto input = graph.input<Words>("words", length);
    values_ = {input, has_state ? graph.state<Words>("x", length) : input,
               has_state ? graph.state<Words>("y", length) : input};
    for (char name = 'a'; name <= 'l'; ++name) {
      const Node& node =
          nodes_.emplace_back(Node{{static_cast<std::uint32_t>(random_() % 9), random_() % 2 == 0 ? 1 : 1000},
                                   random_() % values_.size(),
                                   name == 'l' ? values_.size() - 1 : random_() % values_.size()});
      values_.push_back(graph.repeat({name}, 1, input, [&](int, auto) {
        return graph.add(node.mix, values_[node.a], values_[node.b]);
      }));
    }
    if (has_state) carried_ = {3 + random_() % 6, 9 + random_() % 6};
    for (std::size_t i = 0; has_state && i < 2; ++i) graph.carry(values_[1 + i], values_[carried_.at(i)]);
    expected_.assign(values_.size(), std::vector<std::uint32_t>(length));
  }

  [[nodiscard]] std::array<Value<Words>, 3> outputs() const { return {values_[14], values_[10], values_[5]}; }

  [[nodiscard]] Pipeline compile(const Engine& engine) const {
    return engine.compile(graph, {values_[14], values_[10], values_[5]});
  }

  /// A third of the tasks each on the host, on the device and split.
  [[nodiscard]] std::map<std::string, Place> random_pins() {
    std::map<std::string, Place> pins;
    for (char name = 'a'; name <= 'l'; ++name)
      pins[std::string{name} + "/mix"] = static_cast<Place>(random_() % 3);
    return pins;
  }

  /// Submits the next frames, holds all of their results, and checks each.
  void check_frames(const Engine& engine, Pipeline& pipeline, int count) {
    std::vector<Pending> results;
    for (int i = 0; i < count; ++i)
      results.push_back(pipeline.submit(counting_words(engine, length, frames_ + i)));
    for (const Pending& result : results)
      check_next_frame([&](const Value<Words>& output) { return words_of(result, output); });
  }

  /// Checks the outputs that `read` gives, of a frame whose input counts up from the frame's number.
  void check_next_frame(const std::function<std::vector<std::uint32_t>(const Value<Words>&)>& read) {
    INFO("frame ", frames_);
    evaluate(counting_words(host_engine(), length, frames_).view());
    for (const int output : {14, 10, 5}) REQUIRE((read(values_[output]) == expected_[output]));
    ++frames_;
  }

  Graph graph;

 private:
  struct Node {
    Mix mix;
    std::size_t a, b;
  };

  void evaluate(Words::ConstView input) {
    expected_[0].assign(input.begin(), input.end());
    expected_[1] = expected_[carried_[0]];
    expected_[2] = expected_[carried_[1]];
    detail::Scratch scratch;
    HostContext host(scratch, {0, length});
    for (std::size_t i = 0; i < nodes_.size(); ++i)
      nodes_[i].mix.on_host(host, expected_[nodes_[i].a], expected_[nodes_[i].b], expected_[3 + i]);
  }

  std::mt19937 random_;
  std::vector<Value<Words>> values_;
  std::vector<Node> nodes_;
  std::array<std::size_t, 2> carried_{};
  std::vector<std::vector<std::uint32_t>> expected_;
  int frames_ = 0;
};

}  // namespace marey::test
