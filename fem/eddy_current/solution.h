#pragma once

#include <memory>

#include "core/field_model.h"
#include "core/krylov.h"
#include "fem/eddy_current/mode_fields.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {

/// The fields of a Krylov basis at any points, for a largest conductivity of 1 S/m. The modes of
/// phi are that of a direct current of 1 A, and then that which each mode of A brings by changing.
struct KrylovFields {
  std::function<Eigen::MatrixXd(std::span<const Point>)> flux;
  std::function<FurtherModes(std::span<const Point>, std::span<const int> regions)> further;
  double resistance = 0;
};

/// A trajectory in such a basis, under the problem's input and direction.
class ModalSolution : public Solution {
 public:
  ModalSolution(std::shared_ptr<const EddyCurrentProblem> problem, KrylovFields fields,
                Trajectory path);

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override;
  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override;
  [[nodiscard]] std::vector<std::vector<double>> totals() const override;
  [[nodiscard]] std::vector<double> impulse() const override;
  /// The first four of the totals.
  [[nodiscard]] std::vector<std::vector<double>> terminal() const;

 private:
  std::shared_ptr<const EddyCurrentProblem> problem_;
  KrylovFields fields_;
  Trajectory path_;
  double scale_;  ///< Of the fields.
};

}  // namespace fluxloop::eddy_current
