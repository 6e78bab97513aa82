#pragma once

#include "core/signature_fit.h"

namespace fluxloop::signature {

/// Dipoles with fixed moments.
class DipoleFit : public SignatureFit {
 public:
  /// `moments` are laid out as the columns of `dipole_fields`.
  DipoleFit(std::vector<Point> dipoles, std::vector<double> moments)
      : dipoles_(std::move(dipoles)), moments_(std::move(moments)) {}
  explicit DipoleFit(const hdf5::Object& group);

  [[nodiscard]] std::vector<double> predict(std::span<const Point> points) const override;
  void save(const hdf5::Object& group) const override;

  [[nodiscard]] const std::vector<Point>& dipoles() const { return dipoles_; }

 private:
  std::vector<Point> dipoles_;
  std::vector<double> moments_;
};

}  // namespace fluxloop::signature
