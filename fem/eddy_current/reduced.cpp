#include "fem/eddy_current/reduced.h"

#include "core/registry.h"
#include "core/result_error.h"
#include "core/study.h"
#include "fem/eddy_current/solution.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Of the Krylov vectors, the inner basis takes this share, so that the estimate tests them too.
constexpr double inner_depth = 0.7;

std::vector<double> to_vector(const VectorXd& values) {
  return {values.begin(), values.end()};
}

/// A problem solved in a Krylov space of some projected equations.
struct Projected {
  Projected(const ProjectedEquations& equations, const EddyCurrentProblem& problem,
            std::size_t depth) {
    const EliminatedEquations eliminated(equations, problem.ratios());
    const auto respond = [&](std::span<const double> load) {
      const Eigen::Map<const VectorXd> state(load.data(), std::ssize(load));
      const VectorXd potential = eliminated.potential(state, 0);
      return DiffusionSystem::Response{{load.begin(), load.end()},
                                       to_vector(eliminated.reaction(state, potential)),
                                       to_vector(potential)};
    };
    KrylovProjection projection({to_vector(eliminated.load()), respond});
    path = projection.solve_with(depth, problem.forcing(), problem.largest_conductivity());
    const auto size = static_cast<Index>(path.size);
    fields.resize(equations.fields(), size);
    potentials.resize(equations.potentials(), size + 1);
    potentials.col(0) = eliminated.potential(VectorXd::Zero(fields.rows()), 1);
    for (Index k = 0; k < size; ++k) {
      std::ranges::copy(projection.state(k), fields.col(k).begin());
      std::ranges::copy(projection.fields(k), potentials.col(k + 1).begin());
    }
    resistance = eliminated.resistance();
  }

  /// Its Krylov vectors' fields, from those of the basis.
  [[nodiscard]] KrylovFields on(const std::shared_ptr<const ReducedBasis>& basis,
                                const std::shared_ptr<const EddyCurrentProblem>& problem) const {
    return {[basis, problem, mixing = fields](std::span<const Point> points) -> MatrixXd {
              return mixing.transpose() * *basis->flux_at(*problem, points);
            },
            [basis, problem, mixing = fields, others = potentials](
                std::span<const Point> points, std::span<const int> regions) -> FurtherModes {
              const FurtherModes modes =
                  further_modes(basis->nodal_modes(*problem), points, regions);
              return {problem->field_factor() * mixing.transpose() * modes.fields,
                      problem->field_factor() * others.transpose() * modes.potentials};
            },
            resistance};
  }

  Trajectory path;
  MatrixXd fields;
  MatrixXd potentials;
  double resistance = 0;
};

double error_of_mesh(const EddyCurrentProblem& problem, const ResultScale& scale,
                     double resolved_scale, std::span<const Site> sites,
                     std::span<const double> flux) {
  const double error = mesh_error(resolved_scale / problem.finest_scale());
  if (error == 0) return 0;
  std::vector<double> squares{0};
  for (std::size_t frame = 0; frame < problem.times().size(); ++frame)
    squares.push_back(squares.back() + std::pow(problem.amplitude() * problem.input(frame), 2));
  std::vector<double> at_faces;
  for (const Site& site : sites) {
    at_faces.push_back(std::pow(error * problem.face_field_near(site.point, resolved_scale), 2) *
                       (squares[site.first_frame + site.frames] - squares[site.first_frame]));
  }
  return std::max(error, scale.worst_error(sites, flux, at_faces));
}

class CheckedSolution final : public ModalSolution {
 public:
  CheckedSolution(const std::shared_ptr<const ReducedBasis>& basis,
                  const std::shared_ptr<const EddyCurrentProblem>& problem, const Projected& whole,
                  const Projected& inner)
      : ModalSolution(problem, whole.on(basis, problem), whole.path),
        inner_(problem, inner.on(basis, problem), inner.path),
        problem_(problem),
        resolved_scale_(basis->data.resolved_scale),
        covered_(basis->data.anchors.cover(ratio_key(problem->conductivities()))) {}

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    if (!covered_) return std::nullopt;
    const ResultScale scale(*problem_, *this);
    double worst = scale.worst_difference(sites, flux, inner_.flux_density(sites));
    // The power stands for the resistance and the energy for the inductance, either of which may
    // be lost in the voltage.
    const std::vector<std::vector<double>> rough = inner_.terminal();
    for (std::size_t i = 0; const std::vector<double>& total : terminal())
      worst = std::max(worst, relative_error(rough[i++], total));
    return error_of_mesh(*problem_, scale, resolved_scale_, sites, flux) + estimate_margin * worst;
  }

 private:
  ModalSolution inner_;
  std::shared_ptr<const EddyCurrentProblem> problem_;
  double resolved_scale_;
  bool covered_;
};

const Registration registration("eddy_current", ReducedModelFactory{[](const hdf5::Object& group) {
                                  return std::make_unique<Reduced>(
                                      std::make_shared<const ReducedBasis>(group));
                                }});

}  // namespace

Reduced::Reduced(std::shared_ptr<const ReducedBasis> basis)
    : basis_(std::move(basis)),
      inner_(basis_->data.equations.restricted(basis_->data.inner_fields,
                                               basis_->data.inner_potentials)) {}

std::unique_ptr<Solution> Reduced::solve(const Case& job) {
  const auto problem = std::dynamic_pointer_cast<const EddyCurrentProblem>(job.problem);
  const ProjectedEquations whole = basis_->equations(problem->direction());
  ProjectedEquations part{inner_.products,
                          basis_->data.inner_potentials.transpose() * whole.terminal};
  if (whole.linkage.size() > 0)
    part.linkage = basis_->data.inner_fields.transpose() * whole.linkage;
  Projected inner(
      part, *problem,
      static_cast<std::size_t>(std::ceil(inner_depth * static_cast<double>(basis_->depth))));
  inner.fields = basis_->data.inner_fields * inner.fields;
  return std::make_unique<CheckedSolution>(basis_, problem,
                                           Projected(whole, *problem, basis_->depth), inner);
}

std::optional<std::string> Reduced::obstacle(const Case& job, std::span<const Site> sites,
                                             std::span<const double> flux, double tolerance) const {
  const auto problem = std::dynamic_pointer_cast<const EddyCurrentProblem>(job.problem);
  const ResultScale scale(*problem, [&](std::span<const Site> around) {
    const Projected whole(basis_->equations(problem->direction()), *problem, basis_->depth);
    return ModalSolution(problem, whole.on(basis_, problem), whole.path).flux_density(around);
  });
  if (error_of_mesh(*problem, scale, basis_->data.resolved_scale, sites, flux) <= tolerance / 2)
    return std::nullopt;
  return fmt::format("its mesh was made for a skin depth of {:.2g} mm, and this case has {:.2g} mm",
                     1e3 * basis_->data.resolved_scale, 1e3 * job.problem->finest_scale());
}

std::shared_ptr<const SteppingData> Reduced::stepping(const Case& job) const {
  return std::make_shared<const SteppingData>(
      basis_->stepping(dynamic_cast<const EddyCurrentProblem&>(*job.problem), job.probes->points));
}

}  // namespace fluxloop::eddy_current
