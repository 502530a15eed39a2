#include "scheduler/proof/comparison.hpp"

#include <cmath>

namespace marey::detail {
namespace {

/// Runs are converted so many numbers at a time, since a whole scale space as doubles would take gigabytes.
constexpr std::size_t chunk_size = 1024;
using Chunk = std::array<double, chunk_size>;

std::span<double> read_chunk(const Numbers::Run& run, std::size_t first, Chunk& chunk) {
  const std::span numbers(chunk.data(), std::min(chunk_size, run.count - first));
  run.convert(run.first + first * run.stride, run.stride, numbers);
  return numbers;
}

double number_at(const Numbers::Run& run, std::size_t index) {
  double number = 0;
  run.convert(run.first + index * run.stride, run.stride, {&number, 1});
  return number;
}

void find_columns(const Numbers& value, std::vector<const Numbers*>& columns) {
  if (!value.runs.empty()) columns.push_back(&value);
  for (const Numbers& field : value.fields) find_columns(field, columns);
}

std::vector<const Numbers*> columns_of(const Numbers& value) {
  std::vector<const Numbers*> columns;
  find_columns(value, columns);
  return columns;
}

bool is_within(double expected, double found, double tolerance) {
  return std::abs(found - expected) <= tolerance || found == expected ||
         (std::isnan(found) && std::isnan(expected));
}

void add_pair(ColumnDifference& column, double expected, double found) {
  ++column.count;
  column.nans += std::isnan(expected) && std::isnan(found) ? 1 : 0;
  if (is_within(expected, found, column.agreement.tolerance)) return;
  ++column.outliers;
  const double rounding = far_tolerances * column.agreement.tolerance +
                          (column.agreement.tolerance > 0 ? 1e-3 * std::abs(expected) : 0);
  column.far_outliers += is_within(expected, found, rounding) ? 0 : 1;
  column.worst = std::max(column.worst, std::abs(found - expected));
}

/// The same output from both bodies.
class OutputPair {
 public:
  OutputPair(const Numbers& expected, const Numbers& found, std::span<ColumnDifference> differences)
      : expected_(columns_of(expected)), found_(columns_of(found)), differences_(differences) {}

  void compare_in_place() {
    Chunk ours, theirs;
    for_each_run([&](ColumnDifference& column, const Numbers::Run& expected, const Numbers::Run& found) {
      for (std::size_t first = 0; first < expected.count; first += chunk_size) {
        const std::span<double> numbers = read_chunk(expected, first, ours);
        read_chunk(found, first, theirs);
        for (std::size_t i = 0; i < numbers.size(); ++i) add_pair(column, numbers[i], theirs[i]);
      }
    });
  }

  /// An item that only one body has found shifts all later ones, so the lists are brought back in step.
  void compare_lists(std::size_t expected_items, std::size_t found_items) {
    std::size_t ours = 0, theirs = 0;
    while (ours < expected_items && theirs < found_items) {
      const auto [missing, extra] = skips_to_match(ours, theirs, expected_items - ours, found_items - theirs);
      add_unmatched(std::max(missing, extra));
      ours += missing;
      theirs += extra;
      for_each_run([&](ColumnDifference& column, const Numbers::Run& expected, const Numbers::Run& found) {
        add_pair(column, number_at(expected, ours), number_at(found, theirs));
      });
      ++ours;
      ++theirs;
    }
    add_unmatched(expected_items - ours + found_items - theirs);
  }

 private:
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t column = 0; column < expected_.size(); ++column) {
      for (std::size_t run = 0; run < expected_[column]->runs.size(); ++run)
        visit(differences_[column], expected_[column]->runs[run], found_[column]->runs[run]);
    }
  }

  [[nodiscard]] bool items_match(std::size_t ours, std::size_t theirs) const {
    bool match = true;
    for_each_run([&](const ColumnDifference& column, const Numbers::Run& expected,
                     const Numbers::Run& found) {
      match =
          match && is_within(number_at(expected, ours), number_at(found, theirs), column.agreement.tolerance);
    });
    return match;
  }

  /// How many items to pass over in one of the lists. None if that gives no match either.
  [[nodiscard]] std::pair<std::size_t, std::size_t> skips_to_match(std::size_t ours, std::size_t theirs,
                                                                   std::size_t ours_left,
                                                                   std::size_t theirs_left) const {
    constexpr std::size_t max_skip = 8;
    for (std::size_t skip = 0; skip <= max_skip; ++skip) {
      if (skip < ours_left && items_match(ours + skip, theirs)) return {skip, 0};
      if (skip < theirs_left && items_match(ours, theirs + skip)) return {0, skip};
    }
    return {0, 0};
  }

  void add_unmatched(std::size_t items) {
    for_each_run(
        [&](ColumnDifference& column, const Numbers::Run& /*expected*/, const Numbers::Run& /*found*/) {
          column.count += items;
          column.outliers += items;
          column.far_outliers += items;
        });
  }

  std::vector<const Numbers*> expected_, found_;
  std::span<ColumnDifference> differences_;
};

/// The median of some of a column's numbers. If most of them are one number, so is this.
double typical_number(const Numbers& column) {
  constexpr std::size_t samples = 63;
  std::vector<double> numbers;
  for (std::size_t i = 0; i < samples; ++i) {
    const Numbers::Run& run = column.runs[i * column.runs.size() / samples];
    if (run.count == 0) continue;
    if (const double number = number_at(run, (i * 2654435761U) % run.count); !std::isnan(number))
      numbers.push_back(number);
  }
  if (numbers.empty()) return NAN;
  std::ranges::nth_element(numbers, numbers.begin() + std::ssize(numbers) / 2);
  return numbers[numbers.size() / 2];
}

bool column_has_content(const Numbers& column, Agreement agreement) {
  double count = 0;
  for (const Numbers::Run& run : column.runs) count += static_cast<double>(run.count);
  const double typical = typical_number(column), enough = (1 - agreement.share) * count;
  double others = 0;
  Chunk chunk;
  for (const Numbers::Run& run : column.runs) {
    for (std::size_t first = 0; first < run.count; first += chunk_size) {
      for (const double number : read_chunk(run, first, chunk))
        others += is_within(typical, number, agreement.tolerance) ? 0 : 1;
      if (others > enough) return true;
    }
  }
  return false;
}

}  // namespace

void Numbers::add_homographies(const Homography* first, std::size_t count, std::size_t stride) {
  constexpr std::size_t each = 8;
  std::vector<float>& corners =
      *derived.emplace_back(std::make_shared<std::vector<float>>(each * std::max<std::size_t>(count, 1)));
  for (std::size_t i = 0; i < count; ++i) {
    const float* h =
        reinterpret_cast<const Homography*>(reinterpret_cast<const std::byte*>(first) + i * stride)->h;
    float* next = &corners[each * i];
    for (const float y : {0.0F, 512.0F}) {
      for (const float x : {0.0F, 512.0F}) {
        const float depth = h[6] * x + h[7] * y + h[8];
        *next++ = (h[0] * x + h[1] * y + h[2]) / depth;
        *next++ = (h[3] * x + h[4] * y + h[5]) / depth;
      }
    }
  }
  for (std::size_t i = 0; i < each; ++i) add(&corners[i], count, each * sizeof(float));
}

std::vector<ColumnDifference> compare_outputs(std::span<const Numbers> expected,
                                              std::span<const Numbers> found,
                                              std::span<const Agreement> agreements) {
  std::vector<ColumnDifference> all;
  for (std::size_t output = 0; output < expected.size(); ++output) {
    const std::size_t first = all.size(), end = first + columns_of(expected[output]).size();
    while (all.size() < end) {
      all.push_back({.agreement = agreements[all.size() % agreements.size()],
                     .overflows_differ = expected[output].has_overflowed != found[output].has_overflowed});
    }
    OutputPair pair(expected[output], found[output], std::span(all).subspan(first));
    if (expected[output].form == Numbers::Form::list) {
      pair.compare_lists(expected[output].items, found[output].items);
    } else {
      pair.compare_in_place();
    }
  }
  if (agreements.size() != 1 && agreements.size() != all.size())
    throw Error("an operation must declare one agreement, or one for each field of its outputs");
  return all;
}

bool has_content(const Numbers& value, Agreement agreement) {
  if (value.form == Numbers::Form::list) return value.items > 0;
  return std::ranges::any_of(columns_of(value),
                             [&](const Numbers* column) { return column_has_content(*column, agreement); });
}

}  // namespace marey::detail
