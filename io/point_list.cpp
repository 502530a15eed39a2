#include "io/point_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "io/number_table.hpp"
#include "io/text.hpp"

namespace marey::io {
namespace {

/// The number of summary rows (sum, mean and the like) that may follow the points.
constexpr std::size_t max_totals_rows = 6;

/// Spreadsheets' labels for sums and means. Rows with other labels are recognised by their numbers.
bool is_totals_label(const std::string& cell) {
  static const auto labels = split_words(
      "total totals subtotal sum mean average avg summe gesamt gesamtsumme ergebnis gesamtergebnis "
      "mittelwert "
      "somme moyenne totale somma suma totaal summa totalt razem celkem toplam Итого Всего Сумма "
      "合计 总计 汇总 合計 総計 集計 합계");
  const std::string text = lower_case(cell.substr(0, cell.find_last_not_of(": ") + 1));
  return text == "grand total" || std::ranges::count(labels, text) > 0;
}

/// A number's rounding error: half a unit of its last digit, since a spreadsheet saves numbers as shown.
double rounding_of(const std::string& number) {
  const std::size_t point = number.find_first_of(".,");
  return point == std::string::npos
             ? 1e-9
             : 0.5 * std::pow(10, 1.0 + static_cast<double>(point) - static_cast<double>(number.size()));
}

/// Tells whether a row at the end of a table is a point, or the sum or mean of the rows above it.
class TotalsTest {
 public:
  enum Verdict { point, doubtful, totals };

  TotalsTest(const TextTable& table, std::span<const TextRow> above, Size frame)
      : table_(table), frame_(frame), count_(static_cast<double>(above.size())) {
    for (const TextRow& row : above) {
      for (const int axis : {0, 1}) {
        sums_.at(axis) += table.number(row, axis).value_or(NAN);
        squared_rounding_.at(axis) += std::pow(rounding_of(table.cell(row, axis)), 2);
      }
      has_text_.resize(std::max(has_text_.size(), row.cells.size()));
      has_number_.resize(has_text_.size());
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (is_text(row.cells[column])) has_text_[column] = true;
        if (parse_number(row.cells[column], true)) has_number_[column] = true;
      }
    }
  }

  [[nodiscard]] Verdict judge(const TextRow& row) const {
    const auto x = table_.number(row, 0);
    const auto y = table_.number(row, 1);
    const bool is_labelled = std::ranges::any_of(row.cells, is_text);
    if (count_ == 0) return point;

    // A coordinate is missing if a label has taken its cell, or if only one column was summed.
    if (!x && !y)
      return table_.cell(row, 1).empty() && !starts_with_digit(table_.cell(row, 0)) ? totals : point;
    if (!x || !y) {
      const int axis = x ? 0 : 1;
      const bool is_summary = is_sum(row, axis) || is_mean(row, axis) || x.value_or(y.value_or(0)) == count_;
      return is_summary && !starts_with_digit(table_.cell(row, 1 - axis)) ? totals : point;
    }

    // Real points can match: the third of three evenly spaced ones is often a sum, and a centre is a mean.
    if (is_sum(row, 0) && is_sum(row, 1)) {
      const bool is_outside = *x >= frame_.width || *y >= frame_.height;
      if (count_ >= 3 || (count_ == 2 && is_outside) || has_stray_label(row, false)) return totals;
      return count_ == 2 ? doubtful : point;
    }
    if (count_ < 2 || !is_labelled || !is_mean(row, 0) || !is_mean(row, 1)) return point;
    return has_stray_label(row, true) ? totals : doubtful;
  }

 private:
  static bool is_text(const std::string& cell) { return !cell.empty() && !parse_number(cell, true); }
  static bool starts_with_digit(const std::string& cell) { return cell.find_first_of("0123456789") == 0; }

  [[nodiscard]] bool is_near(const TextRow& row, int axis, double divisor) const {
    const double slack =
        rounding_of(table_.cell(row, axis)) + 2 * std::sqrt(squared_rounding_.at(axis)) / divisor;
    return std::abs(table_.number(row, axis).value_or(NAN) - sums_.at(axis) / divisor) <= slack;
  }
  [[nodiscard]] bool is_sum(const TextRow& row, int axis) const { return is_near(row, axis, 1); }
  [[nodiscard]] bool is_mean(const TextRow& row, int axis) const { return is_near(row, axis, count_); }

  /// Text in a column that has none above.
  [[nodiscard]] bool has_stray_label(const TextRow& row, bool only_below_numbers) const {
    for (std::size_t column = 0; column < std::min(row.cells.size(), has_text_.size()); ++column) {
      if (is_text(row.cells[column]) && !has_text_[column] && (has_number_[column] || !only_below_numbers))
        return true;
    }
    return false;
  }

  const TextTable& table_;
  Size frame_;
  double count_;
  std::array<double, 2> sums_{};
  std::array<double, 2> squared_rounding_{};
  std::vector<bool> has_text_;
  std::vector<bool> has_number_;
};

}  // namespace

PointList read_point_list(const Path& path, Size frame) {
  TextTable table = read_text_table(path, {"x", "y"}, 2, max_points);
  std::vector<TextRow>& rows = table.rows;
  PointList list;
  const auto warn = [&](const TextRow& row, const char* text) {
    list.warnings.push_back(fmt::format("{}: line {} {}", path.string(), row.line, text));
  };

  // A row that is labelled as a total may be anywhere.
  std::erase_if(rows, [&](const TextRow& row) {
    const bool is_totals = std::ranges::any_of(row.cells, is_totals_label);
    if (is_totals) warn(row, "is labelled as totals, so it is not tracked");
    return is_totals;
  });

  // Other totals are recognised by their numbers, and only at the end of the table.
  for (std::size_t count = rows.size() - std::min(rows.size(), max_totals_rows); count < rows.size();
       ++count) {
    const TotalsTest test(table, std::span(rows).first(count), frame);
    const auto last = std::span(rows).subspan(count);
    if (std::ranges::all_of(last,
                            [&](const TextRow& row) { return test.judge(row) == TotalsTest::totals; })) {
      for (const TextRow& row : last)
        warn(row, "holds the totals of the rows above, so it is not tracked; if it is a point, move it up");
      rows.resize(count);
    } else if (last.size() == 1 && test.judge(last[0]) == TotalsTest::doubtful) {
      warn(last[0], "is tracked, but equals the sum or mean of the rows above; delete it if it is no point");
    }
  }

  for (const TextRow& row : rows) {
    const auto x = table.checked_number(row, 0);
    const auto y = table.checked_number(row, 1);
    if (!x || !y) throw file_error(path, fmt::format("line {} lacks its x or y", row.line));
    list.points.push_back({*x, *y});
  }
  return list;
}

}  // namespace marey::io
