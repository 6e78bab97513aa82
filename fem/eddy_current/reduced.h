#pragma once

#include "core/reduced_model.h"
#include "fem/eddy_current/reduced_basis.h"

namespace fluxloop::eddy_current {

/// Solves the projected equations as the solver does its own, in a Krylov space.
class Reduced final : public ReducedModel {
 public:
  explicit Reduced(std::shared_ptr<const ReducedBasis> basis);

  [[nodiscard]] const std::shared_ptr<const ReducedBasis>& basis() const { return basis_; }

  [[nodiscard]] std::unique_ptr<Solution> solve(const Case& job) override;

  void save(const hdf5::Object& group) const override { basis_->save(group); }
  [[nodiscard]] std::size_t size() const override { return basis_->fields.width() / 3; }
  [[nodiscard]] double finest_scale() const override { return basis_->finest_scale; }
  [[nodiscard]] std::optional<std::string> obstacle(const Case& job, std::span<const Site> sites,
                                                    std::span<const double> flux,
                                                    double tolerance) const override;
  [[nodiscard]] std::shared_ptr<const SteppingData> stepping(const Case& job) const override;

 private:
  std::shared_ptr<const ReducedBasis> basis_;
  ProjectedEquations inner_;
};

}  // namespace fluxloop::eddy_current
