#include "engine/geometry/least_squares.hpp"

#include <numeric>
#include <optional>

namespace marey {
namespace {

using Matrix = cv::Mat_<double>;

double square_of(std::span<const double> errors) {
  return std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
}

/// Forward differences. `values` are the function's at the unknown's present value.
void differentiate(const LeastSquares::Errors& function, double& unknown, std::span<const double> values,
                   std::span<double> slopes) {
  const double before = unknown, step = 1e-7 * std::max(std::abs(before), 1.0);
  unknown += step;
  function(slopes);
  unknown = before;
  for (std::size_t i = 0; i < values.size(); ++i) slopes[i] = (slopes[i] - values[i]) / step;
}

Matrix damped(const Matrix& normal, double damping) {
  Matrix copy = normal.clone();
  for (int i = 0; i < copy.rows; ++i) copy(i, i) += damping * copy(i, i) + 1e-9;
  return copy;
}

/// Overwrites both. False unless `normal` is positive definite.
bool solve_in_place(Matrix normal, Matrix& right) {
  return normal.empty() ||
         cv::Cholesky(normal[0], normal.step, normal.rows, right[0], right.step, right.cols);
}

}  // namespace

/// The normal equations. The last column of `shared` and of each `coupling` is the right-hand side.
struct LeastSquares::Equations {
  struct Block {
    Matrix own, coupling;
  };
  Matrix shared;
  std::vector<Block> blocks{};

  /// The equations of the shared unknowns alone. `solved` gets each block's inverse times its coupling.
  std::optional<Matrix> reduced(double damping, std::vector<Matrix>& solved) const {
    Matrix rest = damped(shared, damping);
    for (const auto& [own, coupling] : blocks) {
      Matrix& product = solved.emplace_back(coupling.clone());
      if (!solve_in_place(damped(own, damping), product)) return std::nullopt;
      for (int k = 0; k < own.rows; ++k) {
        for (int i = 0; i < rest.rows; ++i) {
          const double factor = coupling(k, i), *from = product[k];
          double* to = rest[i];
          for (int j = 0; factor != 0 && j < rest.cols; ++j) to[j] -= factor * from[j];
        }
      }
    }
    return rest;
  }
};

void LeastSquares::add_shared(const Unknowns& unknowns) {
  for (double* unknown : unknowns) {
    places_[unknown] = {no_block, static_cast<int>(shared_.size())};
    shared_.push_back(unknown);
  }
}

void LeastSquares::add_block(const Unknowns& unknowns) {
  for (int i = 0; i < std::ssize(unknowns); ++i) places_[unknowns[i]] = {static_cast<int>(blocks_.size()), i};
  blocks_.push_back(unknowns);
}

void LeastSquares::add_term(const Unknowns& reads, int count, Errors errors, RobustLoss loss) {
  Term& term = terms_.emplace_back(Term{{}, count, std::move(errors), loss});
  for (double* unknown : reads) {
    if (const auto place = places_.find(unknown); place != places_.end())
      term.reads.emplace_back(unknown, place->second);
  }
}

void LeastSquares::add_prior(double& unknown, double mean, double deviation, RobustLoss loss) {
  add_term(
      {&unknown}, 1,
      [&unknown, mean, deviation](std::span<double> error) { error[0] = (unknown - mean) / deviation; },
      loss);
}

double LeastSquares::cost() const {
  double sum = 0;
  std::vector<double> errors;
  for (const Term& term : terms_) {
    errors.resize(term.count);
    term.errors(errors);
    const double scale2 = term.loss.scale * term.loss.scale;
    for (int i = 0; i < term.count; i += term.loss.group) {
      const double square = square_of(std::span(errors).subspan(i, term.loss.group));
      sum += std::isinf(scale2) ? square : scale2 * std::log1p(square / scale2);
    }
  }
  return sum;
}

LeastSquares::Equations LeastSquares::linearise() const {
  const int shared = static_cast<int>(shared_.size());
  Equations equations{Matrix(shared, shared + 1, 0.0)};
  for (const Unknowns& block : blocks_) {
    const int size = static_cast<int>(block.size());
    equations.blocks.push_back({Matrix(size, size, 0.0), Matrix(size, shared + 1, 0.0)});
  }
  std::vector<double> errors, weights, slopes, weighted;
  for (const Term& term : terms_) {
    const std::size_t count = term.count;
    for (std::vector<double>* numbers : {&errors, &weights, &weighted}) numbers->resize(count);
    slopes.resize(count * term.reads.size());
    const auto column = [&](std::size_t i) { return std::span(slopes).subspan(i * count, count); };

    // The robust loss becomes a weight for each error.
    term.errors(errors);
    for (int i = 0; i < term.count; i += term.loss.group) {
      const double square = square_of(std::span(errors).subspan(i, term.loss.group));
      std::fill_n(weights.begin() + i, term.loss.group,
                  1 / (1 + square / (term.loss.scale * term.loss.scale)));
    }
    for (std::size_t i = 0; i < term.reads.size(); ++i)
      differentiate(term.errors, *term.reads[i].first, errors, column(i));

    for (std::size_t i = 0; i < term.reads.size(); ++i) {
      std::ranges::transform(column(i), weights, weighted.begin(), std::multiplies());
      const auto times = [&](std::span<const double> other) {
        return std::transform_reduce(weighted.begin(), weighted.end(), other.begin(), 0.0);
      };
      const auto [block, index] = term.reads[i].second;
      double* row = block == no_block ? equations.shared[index] : equations.blocks[block].coupling[index];
      row[shared] -= times(errors);
      for (std::size_t j = 0; j < term.reads.size(); ++j) {
        const Place other = term.reads[j].second;
        if (other.block == no_block) {
          row[other.index] += times(column(j));
        } else if (block != no_block) {
          equations.blocks[block].own(index, other.index) += times(column(j));
        }
      }
    }
  }
  return equations;
}

bool LeastSquares::take_step(const Equations& equations, double damping) {
  const int shared = static_cast<int>(shared_.size());
  std::vector<Matrix> solved;
  const std::optional<Matrix> rest = equations.reduced(damping, solved);
  if (!rest) return false;
  Matrix step(shared, 1);
  for (int i = 0; i < shared; ++i) step(i) = (*rest)(i, shared);
  if (shared > 0 && !solve_in_place(rest->colRange(0, shared), step)) return false;
  for (int i = 0; i < shared; ++i) *shared_[i] += step(i);
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    for (int k = 0; k < solved[block].rows; ++k) {
      const double* row = solved[block][k];
      *blocks_[block][k] += row[shared] - std::inner_product(row, row + shared, step.ptr<double>(), 0.0);
    }
  }
  return true;
}

double LeastSquares::solve(int max_steps, double min_gain) {
  Unknowns all = shared_;
  for (const Unknowns& block : blocks_) all.insert(all.end(), block.begin(), block.end());
  std::vector<double> saved(all.size());
  double present = cost(), damping = 1e-4;
  for (int step = 0; step < max_steps; ++step) {
    const Equations equations = linearise();
    std::ranges::transform(all, saved.begin(), [](const double* unknown) { return *unknown; });
    const double before = present;
    for (; damping < 1e6; damping *= 10) {
      present = take_step(equations, damping) ? cost() : INFINITY;
      if (present < before) break;
      present = before;
      for (std::size_t i = 0; i < all.size(); ++i) *all[i] = saved[i];
    }
    if (!(before - present > min_gain * before)) break;
    damping = std::max(damping / 10, 1e-10);
  }
  return present;
}

std::vector<double> LeastSquares::deviations(const std::vector<std::function<double()>>& functions) const {
  const int shared = static_cast<int>(shared_.size()), count = static_cast<int>(functions.size());
  std::vector<double> all(count, INFINITY), values(count);
  const Errors evaluate = [&](std::span<double> results) {
    std::ranges::transform(functions, results.begin(), [](const auto& function) { return function(); });
  };
  evaluate(values);
  Matrix slopes(shared, count);
  for (int i = 0; i < shared; ++i) differentiate(evaluate, *shared_[i], values, {slopes[i], values.size()});

  std::vector<Matrix> solved;
  const std::optional<Matrix> rest = linearise().reduced(0, solved);
  Matrix spread = slopes.clone();
  if (!rest || !solve_in_place(rest->colRange(0, shared), spread)) return all;
  for (int i = 0; i < count; ++i) all[i] = std::sqrt(slopes.col(i).dot(spread.col(i)));
  return all;
}

}  // namespace marey
