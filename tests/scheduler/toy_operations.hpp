// Small operations, written against the public interface as a user's would be.
#pragma once

#include "tests/support/support.hpp"

namespace marey::test {

using Words = Array<std::uint32_t>;

inline Program toy_program() {
  return {"toys", R"(
    kernel void mix_words(global const uint* a, global const uint* b, uint factor, int count, global uint* out) {
      const int i = get_global_id(0);
      if (i < count) out[i] = a[i] * factor + b[(i + 1) % count];
    }
    kernel void keep_odd(global const uint* words, int count, uint capacity, global uint* list) {
      uint found = 0;
      for (int i = 0; i < count; ++i) {
        if (words[i] % 2 && found++ < capacity) list[3 + found] = words[i];
      }
      list[0] = min(found, capacity);
      list[1] = found > capacity;
    })",
          ""};
}

/// Copies its input, with ADDED added, after TURNS turns of a loop.
inline Program dawdling_program(std::string options) {
  return {"dawdling", R"(
    kernel void dawdle(global const uint* in, global uint* out) {
      uint x = in[get_global_id(0)];
      for (int i = 0; i < TURNS; ++i) x = x * x + i;
      out[get_global_id(0)] = in[get_global_id(0)] + ADDED + (x == 0x9e3779b9);
    })",
          std::move(options)};
}

/// Its declared degree of parallelism is a parameter, to steer the placement.
struct Mix {
  static constexpr auto name = "mix";
  std::uint32_t factor = 3;
  std::int64_t dop = 1000;

  [[nodiscard]] Plan<Words> plan(int a, int /*b*/) const {
    return {dop, {a}, Split::evenly(a, sizeof(std::uint32_t))};
  }
  void on_host(HostContext& host, Words::ConstView a, Words::ConstView b, Words::View out) const {
    for (int i = host.range().begin; i < host.range().end; ++i)
      out[i] = a[i] * factor + b[(i + 1) % a.size()];
  }
  void on_device(DeviceContext& device, OnDevice<Words> a, OnDevice<Words> b, OnDevice<Words> out) const {
    device.launch(toy_program(), "mix_words",
                  Grid::in_any_groups(device.range().size(), 64).from({device.range().begin, 0}), a, b,
                  factor, a.shape, out);
  }
};

struct KeepOdd {
  static constexpr auto name = "keep_odd";
  int capacity;

  [[nodiscard]] Plan<List<std::uint32_t>> plan(int count) const { return {count, {{capacity}}}; }
  static void on_host(HostContext& /*host*/, Words::ConstView words, ListView<std::uint32_t> odd) {
    odd.resize(0);
    for (const std::uint32_t word : words) {
      if (word % 2 == 1) odd.push_back(word);
    }
  }
  void on_device(DeviceContext& device, OnDevice<Words> words, OnDevice<List<std::uint32_t>> odd) const {
    device.launch(toy_program(), "keep_odd", Grid::of_groups(1, 1), words, words.shape, capacity, odd);
  }
};

/// Copies its input on the host, after letting a test look at it.
struct Inspect {
  static constexpr auto name = "inspect";
  std::function<void(Words::ConstView)> look;

  [[nodiscard]] static Plan<Words> plan(int count) { return {1, {count}}; }
  void on_host(HostContext& /*host*/, Words::ConstView words, Words::View copy) const {
    look(words);
    Words::copy(words, copy);
  }
};

inline Buffer<Words> counting_words(const Engine& engine, int count, std::uint32_t first) {
  auto buffer = engine.allocate<Words>(count);
  for (std::uint32_t& word : buffer.view()) word = first++;
  return buffer;
}

inline std::vector<std::uint32_t> words_of(const Pending& result, const Value<Words>& value) {
  return {result.get(value).begin(), result.get(value).end()};
}

}  // namespace marey::test
