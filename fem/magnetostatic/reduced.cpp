#include "fem/magnetostatic/reduced.h"

#include <Eigen/LU>

#include "core/number_list.h"
#include "core/registry.h"
#include "core/study.h"
#include "core/text.h"
#include "fem/magnetostatic/problem.h"

namespace fluxloop::magnetostatic {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A moment that cancels to less than this share of its parts counts against that share.
constexpr double null_moment = 0.1;

/// Nearer than its cell is long, a dipole does not stand for the steel around it.
bool is_near_steel(const DipoleTree& tree, double scale, const Point& point) {
  return !tree.reaching((1 / scale) * point).empty();
}

class Signature final : public Solution {
 public:
  Signature(std::shared_ptr<const DipoleTree> tree, std::shared_ptr<const Problem> problem,
            double scale, DipoleTree::Moments moments, DipoleTree::Moments inner, bool covered,
            double omitted)
      : tree_(std::move(tree)),
        problem_(std::move(problem)),
        scale_(scale),
        moments_(std::move(moments)),
        inner_(std::move(inner)),
        covered_(covered),
        omitted_(omitted) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return field_of(moments_, sites);
  }

  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return moment_totals(tree_->total(moments_), scale_);
  }

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    if (!covered_ || std::ranges::any_of(flux, [](double value) { return std::isnan(value); }))
      return std::nullopt;
    const double of_field =
        ResultScale(*problem_, *this).worst_difference(sites, flux, field_of(inner_, sites));
    return omitted_ + estimate_margin * std::max(of_field, difference_of_moments());
  }

 private:
  [[nodiscard]] double difference_of_moments() const {
    double uncancelled = 0;
    for (std::size_t i = 0; i < tree_->positions().size(); ++i)
      uncancelled += norm({moments_[0][i], moments_[1][i], moments_[2][i]});
    const Vector3 moment = tree_->total(moments_);
    const double difference = norm(tree_->total(inner_) - moment);
    return difference == 0 ? 0 : difference / std::max(norm(moment), null_moment * uncancelled);
  }

  [[nodiscard]] std::vector<double> field_of(const DipoleTree::Moments& moments,
                                             std::span<const Site> sites) const {
    std::vector<double> flux;
    for (const Site& site : sites) {
      const Vector3 field = is_near_steel(*tree_, scale_, site.point)
                                ? Vector3{NAN, NAN, NAN}
                                : tree_->field(moments, (1 / scale_) * site.point);
      flux.insert(flux.end(), field.begin(), field.end());
    }
    return flux;
  }

  std::shared_ptr<const DipoleTree> tree_;
  std::shared_ptr<const Problem> problem_;
  double scale_;
  DipoleTree::Moments moments_;
  DipoleTree::Moments inner_;
  bool covered_;
  double omitted_;  ///< The share of the field that the basis knows nothing of.
};

template <typename Basis, typename Visit>
void visit_basis(Basis& basis, Visit&& visit) {
  [&](auto&... parts) { (visit(parts), ...); }(
      basis.reaches, basis.roots, basis.regions, basis.modes, basis.gradients, basis.inner,
      basis.anchors.width, basis.anchors.count, basis.anchors.keys);
}

template <typename Basis, typename Visit>
void visit_plating(Basis& basis, Visit&& visit) {
  auto& [regions, shares, dipoles, cells, areas] = basis.plating;
  [&](auto&... parts) { (visit(parts), ...); }(regions, shares, dipoles, cells, areas,
                                               basis.slopes);
}

void load_plating(const hdf5::Object& group, ReducedBasis& basis) {
  basis.slopes.resize(0, basis.modes.cols());
  if (!group.has("plating")) return;
  const std::vector<double> numbers = group.read("plating");
  NumberReader read{numbers, "the model's plating is damaged. Make it anew."};
  visit_plating(basis, read);
  const auto& [regions, shares, dipoles, cells, areas] = basis.plating;
  const auto are_below = [](std::span<const double> indices, std::size_t end) {
    return std::ranges::all_of(indices,
                               [&](double i) { return i >= 0 && i < static_cast<double>(end); });
  };
  read.require(shares.size() == 2 * regions.size() && cells.size() == dipoles.size() &&
               areas.size() == 3 * cells.size() && basis.slopes.rows() == std::ssize(shares) &&
               basis.slopes.cols() == basis.modes.cols() &&
               are_below(regions, basis.anchors.width + 1) &&
               are_below(dipoles, basis.roots.size()) && are_below(cells, regions.size()));
}

std::unique_ptr<ReducedModel> load(const hdf5::Object& group) {
  ReducedBasis basis;
  const std::vector<double> numbers = group.read("basis");
  NumberReader read{numbers, "the model's basis is damaged. Make it anew."};
  visit_basis(basis, read);
  const std::size_t points = basis.roots.size();
  read.require(points > 0 && basis.reaches.size() == points && basis.regions.size() == points &&
               basis.modes.rows() == 3 * std::ssize(basis.roots) &&
               basis.gradients.rows() == basis.modes.rows() &&
               basis.gradients.cols() == basis.modes.cols() &&
               basis.inner.rows() == basis.modes.cols() &&
               basis.anchors.keys.size() == basis.anchors.width * basis.anchors.count &&
               std::ranges::min(basis.regions) >= 1 &&
               std::ranges::max(basis.regions) <= static_cast<double>(basis.anchors.width));
  const std::vector<double> positions = group.read("position", 3 * points);
  for (std::size_t i = 0; i < positions.size(); i += 3)
    basis.positions.push_back({positions[i], positions[i + 1], positions[i + 2]});
  load_plating(group, basis);
  return std::make_unique<Reduced>(std::move(basis));
}

const Registration registration("magnetostatic", ReducedModelFactory{load});

}  // namespace

Anchors::Key susceptibility_key(std::span<const double> susceptibilities) {
  Anchors::Key key;
  for (const double value : susceptibilities.subspan(1))
    key.push_back(std::log(std::max(value, least_susceptibility)));
  return key;
}

Reduced::Reduced(ReducedBasis basis)
    : basis_(std::move(basis)),
      tree_(std::make_shared<const DipoleTree>(basis_.positions, basis_.reaches)),
      demagnetisation_(basis_.modes.transpose() * basis_.gradients),
      products_(basis_.anchors.width + 1, MatrixXd::Zero(basis_.modes.cols(), basis_.modes.cols())),
      integrals_(products_.size(), Eigen::MatrixX3d::Zero(basis_.modes.cols(), 3)) {
  for (Index point = 0; point < std::ssize(basis_.roots); ++point) {
    const auto region = static_cast<std::size_t>(basis_.regions[point]);
    const auto modes = basis_.modes.middleRows<3>(3 * point);
    products_[region] += modes.transpose().lazyProduct(modes);
    integrals_[region] += basis_.roots[point] * modes.transpose();
  }
}

DipoleTree::Moments Reduced::moments(const MagnetostaticProblem& problem, const VectorXd& load,
                                     const std::function<VectorXd(const VectorXd&)>& invert) const {
  VectorXd coordinates = invert(load);
  const VectorXd slopes = basis_.slopes * coordinates;
  const Plating::Magnetisation across = basis_.plating.magnetise(
      problem.coefficients(), problem.drives(), {slopes.data(), basis_.plating.shares.size()});
  // By reciprocity, the layers act on a mode as its own field acts on them.
  coordinates -=
      invert(basis_.slopes.transpose() * VectorXd::Map(across.moments.data(), slopes.size()));
  const VectorXd values = basis_.modes * coordinates;
  std::vector<Vector3> dipoles;
  for (Index i = 0; i < values.size(); i += 3)
    dipoles.push_back(basis_.roots[i / 3] * Vector3{values[i], values[i + 1], values[i + 2]});
  basis_.plating.add_dipoles(across.cells, dipoles);
  return tree_->gather(dipoles);
}

std::unique_ptr<Solution> Reduced::solve(const Case& job) {
  const auto& problem = dynamic_cast<const MagnetostaticProblem&>(*job.problem);
  const std::vector<double> susceptibilities = problem.work_key();
  const std::vector<double> sources = problem.sources();
  MatrixXd matrix = demagnetisation_;
  VectorXd load = VectorXd::Zero(matrix.rows());
  if (susceptibilities.size() < products_.size())
    throw InputError("the model does not fit this study's materials. Train it again.");
  bool covered = basis_.anchors.cover(susceptibility_key(susceptibilities));
  for (std::size_t region = 1; region < products_.size(); ++region) {
    const double susceptibility = std::max(susceptibilities[region], least_susceptibility);
    const Eigen::Vector3d remanence(&sources[3 * region]);
    matrix += products_[region] / susceptibility;
    load += integrals_[region] * (Eigen::Vector3d(sources.data()) + remanence / susceptibility);
    // A region that was air to the solver has no dipoles to carry a remanence.
    covered = covered && (remanence.isZero(0) || !products_[region].isZero(0));
  }
  const MatrixXd& inner = basis_.inner;
  const auto whole = matrix.partialPivLu();
  const auto part = (inner.transpose() * matrix * inner).partialPivLu();
  return std::make_unique<Signature>(
      tree_, job.problem, problem.settings().scale,
      moments(problem, load, [&](const VectorXd& any) -> VectorXd { return whole.solve(any); }),
      moments(problem, load,
              [&](const VectorXd& any) -> VectorXd {
                return inner * part.solve(inner.transpose() * any);
              }),
      covered, basis_.plating.cells.empty() ? problem.error_of_first_revision() : 0);
}

std::optional<std::string> Reduced::obstacle(const Case& job, std::span<const Site> sites,
                                             std::span<const double> /*flux*/,
                                             double /*tolerance*/) const {
  const auto& settings = dynamic_cast<const MagnetostaticProblem&>(*job.problem).settings();
  for (std::size_t region = 1; region < products_.size(); ++region) {
    if (settings.steel->is_steel(static_cast<int>(region)) != products_[region].isZero(0)) continue;
    return fmt::format("{} is magnetic in only one of the two", settings.steel->regions()[region]);
  }
  for (const Point& point : points_of(sites)) {
    if (is_near_steel(*tree_, settings.scale, point))
      return fmt::format("the point {} is within a cell's length of the steel", describe(point));
  }
  return std::nullopt;
}

void Reduced::save(const hdf5::Object& group) const {
  NumberWriter write;
  visit_basis(basis_, write);
  group.write("basis", write.numbers);
  NumberWriter plating;
  visit_plating(basis_, plating);
  group.write("plating", plating.numbers);
  group.write("position", {basis_.positions.front().data(), 3 * basis_.positions.size()},
              {basis_.positions.size(), 3});
}

}  // namespace fluxloop::magnetostatic
