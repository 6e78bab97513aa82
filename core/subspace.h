#pragma once

#include <Eigen/Core>

namespace fluxloop {

/// Orthonormal columns that grow to hold what they are shown. A column has `length` entries, then
/// perhaps those of its dual, with which inner products are taken, and then any others that are
/// linear in it.
class Subspace {
 public:
  /// `columns` are orthonormal already. The dual starts at `dual`, which is 0 if there is none.
  Subspace(Eigen::MatrixXd columns, Eigen::Index length, Eigen::Index dual = 0)
      : columns_(std::move(columns)), length_(length), dual_(dual) {}
  /// Of plain vectors, which are the columns padded with zeros to `length`.
  [[nodiscard]] static Subspace padded(const Eigen::MatrixXd& columns, Eigen::Index length);

  [[nodiscard]] const Eigen::MatrixXd& columns() const { return columns_; }
  [[nodiscard]] Eigen::Index size() const { return columns_.cols(); }
  [[nodiscard]] Eigen::MatrixXd coordinates(const Eigen::Ref<const Eigen::MatrixXd>& vectors) const;
  [[nodiscard]] double norm(const Eigen::Ref<const Eigen::VectorXd>& vector) const;

  /// Appends columns, the most needed first, until each candidate lies within `tolerance`.
  void absorb(Eigen::MatrixXd candidates, double tolerance);

 private:
  [[nodiscard]] Eigen::MatrixXd products(const Eigen::Ref<const Eigen::MatrixXd>& left,
                                         const Eigen::Ref<const Eigen::MatrixXd>& right) const;

  Eigen::MatrixXd columns_;
  Eigen::Index length_;
  Eigen::Index dual_;
};

}  // namespace fluxloop
