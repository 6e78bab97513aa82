#pragma once

#include <span>
#include <vector>

#include "core/hdf5.h"

namespace fluxloop::mlp {

/// A Gaussian process over the cases of a sweep, for many outputs that share one kernel. They are
/// smooth in the parameters and linear in the sources, so the kernel is a Matern kernel of the
/// first, plus a constant, times the inner product of the second.
class GaussianProcess {
 public:
  struct Input {
    std::vector<double> parameters;  ///< From -1 to 1.
    std::vector<double> sources;
  };
  struct Posterior {
    std::vector<double> mean;
    double variance = 0;  ///< Of each output.
  };

  /// The indices of up to `most` inputs, each of which adds the most to those before it.
  [[nodiscard]] static std::vector<std::size_t> most_informative(std::span<const Input> inputs,
                                                                 std::size_t most);

  /// Takes the length scales, the amplitude and the noise from the marginal likelihood. The inputs
  /// are in the order above, and `outputs` are [input][output], with a noise of `least_noise` or
  /// more.
  GaussianProcess(std::vector<Input> inputs, std::vector<double> outputs, double least_noise);
  /// Reads what `save` wrote, which must have these sizes.
  GaussianProcess(const hdf5::Object& group, std::size_t parameters, std::size_t sources,
                  std::size_t outputs);
  void save(const hdf5::Object& group) const;

  [[nodiscard]] Posterior at(const Input& input) const;
  /// The mean square, over the inputs, of each output's error if that input is left out.
  [[nodiscard]] std::vector<double> leave_one_out_errors() const;

 private:
  void fit(double least_noise);
  void factorise();

  std::vector<Input> inputs_;
  std::vector<double> outputs_;
  std::vector<double> lengths_;
  double variance_ = 1;           ///< Of the prior.
  double nugget_ = 0;             ///< The noise's variance over that.
  std::vector<double> factor_;    ///< Cholesky's, of the kernel at the inputs.
  std::vector<double> whitened_;  ///< The outputs, solved with that.
};

}  // namespace fluxloop::mlp
