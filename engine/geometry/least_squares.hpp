// Robust nonlinear least squares of the shape that bundle adjustment has: a few unknowns that any term may
// read, and many small blocks of which a term reads at most one.
#pragma once

#include <cmath>
#include <functional>
#include <opencv2/core.hpp>
#include <span>
#include <unordered_map>

namespace marey {

/// Cauchy's loss on the length of each `group` of consecutive errors. By default it is the plain square.
struct RobustLoss {
  double scale = INFINITY;
  int group = 1;
};

/// Levenberg-Marquardt with the Schur complement. The unknowns stay in the caller's variables, and are moved
/// there to take derivatives, so a term is just a function that reads them.
class LeastSquares {
 public:
  using Unknowns = std::vector<double*>;
  using Errors = std::function<void(std::span<double>)>;

  void add_shared(const Unknowns& unknowns);
  void add_block(const Unknowns& unknowns);

  /// `errors` gives `count` of them, each over its standard deviation. Whatever it `reads` that has not been
  /// added by now is a constant.
  void add_term(const Unknowns& reads, int count, Errors errors, RobustLoss loss = {});

  /// Holds an unknown near a value.
  void add_prior(double& unknown, double mean, double deviation, RobustLoss loss = {});

  [[nodiscard]] double cost() const;

  /// Stops when a step lowers the cost by less than this share. Returns the cost.
  double solve(int max_steps = 50, double min_gain = 1e-5);

  /// The standard deviation of each function of the shared unknowns; infinite if the terms leave those open.
  [[nodiscard]] std::vector<double> deviations(const std::vector<std::function<double()>>& functions) const;

 private:
  static constexpr int no_block = -1;

  struct Place {
    int block, index;
  };
  struct Term {
    std::vector<std::pair<double*, Place>> reads;
    int count;
    Errors errors;
    RobustLoss loss;
  };
  struct Equations;

  [[nodiscard]] Equations linearise() const;
  bool take_step(const Equations& equations, double damping);

  Unknowns shared_;
  std::vector<Unknowns> blocks_;
  std::unordered_map<const double*, Place> places_;
  std::vector<Term> terms_;
};

/// The addresses of all numbers in these vectors and scalars.
template <class... Parts>
LeastSquares::Unknowns unknowns_of(Parts&&... parts) {
  LeastSquares::Unknowns all;
  const auto add = [&]<class Part>(Part& part) {
    if constexpr (std::is_same_v<Part, double>) {
      all.push_back(&part);
    } else if constexpr (std::is_same_v<std::remove_const_t<Part>, LeastSquares::Unknowns>) {
      all.insert(all.end(), part.begin(), part.end());
    } else {
      for (double& number : part.val) all.push_back(&number);
    }
  };
  (add(parts), ...);
  return all;
}

}  // namespace marey
