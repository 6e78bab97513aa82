#include "fem/eddy_current/teacher.h"

#include <complex>
#include <numeric>

#include "core/gemm.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A snapshot has the norm 1, in energy for A and against the electric field for phi.
constexpr double own_tolerance = 3e-6;
constexpr double whole_tolerance = 3e-5;
constexpr double neighbour_tolerance = 3e-4;
constexpr double inner_tolerance = 1.5e-4;
constexpr double krylov_tolerance = 1e-5;

// In multiples of the angular frequency that the mesh was made for.
constexpr double resolved_frequency = 5;
constexpr std::array snapshot_frequencies{0.0, 0.02, 0.1, 0.3, 1.0, 2.0, 5.0, 12.0, 40.0};

Eigen::Map<const VectorXd> view(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

std::span<const double> span_of(const Eigen::Ref<const VectorXd>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// A table's modes at the conductors' nodes, as columns of [component][node].
MatrixXd on_conductors(const NodeTable& table, std::span<const std::size_t> nodes,
                       Index components) {
  const Index count = std::ssize(nodes);
  MatrixXd columns =
      MatrixXd::Zero(components * count, static_cast<Index>(table.width()) / components);
  for (Index node = 0; node < count; ++node) {
    const auto row = table.row(nodes[node]);
    for (Index i = 0; i < std::ssize(row); ++i)
      columns(i % components * count + node, i / components) = row[i];
  }
  return columns;
}

/// The reverse, for any nodes and from the mode `first` on.
template <typename Nodes, typename Columns>
void put_modes(NodeTable& table, const Nodes& nodes, Index components, Index first,
               const Columns& columns) {
  const Index count = std::ssize(nodes);
  for (Index node = 0; node < count; ++node) {
    const auto row = table.writable_row(nodes[node]).subspan(first * components);
    for (Index i = 0; i < components * columns.cols(); ++i)
      row[i] = static_cast<float>(columns(i % components * count + node, i / components));
  }
}

}  // namespace

VectorXd load_of(const Device& device, const ReducedBasis& basis, const VectorXd& coordinates) {
  return on_conductors(basis.loads, device.conductors->nodes(), 3) * coordinates;
}

Teacher::Teacher(std::shared_ptr<Device> device, const EddyCurrentProblem& problem,
                 double finest_scale, std::shared_ptr<const ReducedBasis> known)
    : device_(std::move(device)),
      problem_(&problem),
      finest_scale_(finest_scale),
      known_(std::move(known)),
      nodes_(std::ssize(device_->conductors->nodes())),
      samples_(static_cast<Index>(device_->conductors->sample_offsets().back())),
      fields_(MatrixXd(6 * nodes_, 0), 3 * nodes_, 3 * nodes_),
      potentials_(MatrixXd(samples_ + nodes_, 0), samples_) {
  data_.resolved_scale = problem.resolved_scale(finest_scale);
  if (!known_) return;
  const auto* grid = dynamic_cast<const GridSpace*>(&device_->space());
  if (known_->node_count != device_->node_count() ||
      (grid != nullptr && known_->grid && known_->grid->lines() != grid->lines()))
    throw RunError(
        "the solver's mesh is not the model's, so it cannot teach it. Train the model again.");
  data_ = known_->data;
  depth_ = known_->depth;
  const auto nodes = device_->conductors->nodes();
  const MatrixXd loads = on_conductors(known_->loads, nodes, 3);
  MatrixXd fields(6 * nodes_, loads.cols());
  // A small remainder would magnify the rounding between a stored mode and its stored load.
  for (Index mode = 0; mode < loads.cols(); ++mode)
    fields.col(mode) = field_column(span_of(loads.col(mode)));
  fields_ = {std::move(fields), 3 * nodes_, 3 * nodes_};
  const MatrixXd values = on_conductors(known_->potentials, nodes, 1);
  MatrixXd potentials(samples_ + nodes_, values.cols());
  for (Index mode = 0; mode < values.cols(); ++mode)
    potentials.col(mode) = potential_column(span_of(values.col(mode)));
  potentials_ = {std::move(potentials), samples_};
}

VectorXd Teacher::field_column(std::span<const double> load) const {
  std::vector<double> field(3 * device_->node_count());
  device_->solve(load, field);
  VectorXd column(6 * nodes_);
  column << view(device_->on_conductors(field, 3)), view(load);
  return column;
}

VectorXd Teacher::potential_column(std::span<const double> potential) const {
  VectorXd column(samples_ + nodes_);
  column << view(device_->conductors->gradient_samples(potential)), view(potential);
  return column;
}

Teacher::Snapshots Teacher::snapshots(KrylovBasis& krylov, double tolerance, double speed) {
  KrylovProjection& projection = krylov.projection();
  const double unit = speed * 2 / (mu0 * data_.resolved_scale * data_.resolved_scale);
  const std::size_t size = projection.size_for(resolved_frequency * unit, tolerance);
  if (speed == 1) depth_ = std::max(depth_, size);
  MatrixXd fields(6 * nodes_, size);
  MatrixXd potentials(nodes_, size);
  for (Index k = 0; k < fields.cols(); ++k) {
    fields.col(k) << view(projection.state(k)), view(projection.load(k));
    potentials.col(k) =
        view(device_->on_conductors(projection.fields(k).last(device_->node_count()), 1));
  }

  // The real and the imaginary part of the response at each frequency, and of its rate.
  const Index count = 2 * std::ssize(snapshot_frequencies);
  MatrixXd states(size, count);
  MatrixXd rates(size, count);
  for (Index i = 0; i < count; i += 2) {
    const double omega = snapshot_frequencies[i / 2] * unit;
    const auto response = projection.response(size, omega);
    const Eigen::Map<const Eigen::VectorXcd> state(response.data(), std::ssize(response));
    states.middleCols<2>(i) << state.real(), state.imag();
    rates.middleCols<2>(i) << -omega * state.imag(), omega * state.real();
  }
  Snapshots result{fields * states, MatrixXd(samples_ + nodes_, count)};
  MatrixXd values = potentials * rates;
  const std::vector<double> direct = device_->on_conductors(krylov.direct_potential(), 1);
  for (Index i = 0; i < count; i += 2) {
    values.col(i) += view(direct);
    const double omega = snapshot_frequencies[i / 2] * unit;
    double electric = 0;
    for (Index part = 0; part < 2; ++part) {
      result.potentials.col(i + part) = potential_column(span_of(values.col(i + part)));
      const auto other =
          device_->conductors->samples(span_of(result.fields.col(i + 1 - part).head(3 * nodes_)));
      electric += (result.potentials.col(i + part).head(samples_) +
                   (part == 0 ? -omega : omega) * view(other))
                      .squaredNorm();
    }
    if (electric > 0) result.potentials.middleCols<2>(i) /= std::sqrt(electric);
    result.fields.middleCols<2>(i) /= states.middleCols<2>(i).norm();
  }
  return result;
}

void Teacher::absorb(const Snapshots& snapshots, double tolerance, double inner) {
  const auto take = [&](Subspace& whole, MatrixXd& inner_columns, const MatrixXd& candidates) {
    // Symmetry may leave phi all but zero, and the equations still need a mode of it.
    double most = 1;
    if (whole.size() == 0) {
      most = 0;
      for (const auto& candidate : candidates.colwise())
        most = std::max(most, whole.norm(candidate) / 2);
    }
    whole.absorb(candidates, std::min(tolerance, most));
    Subspace part = Subspace::padded(inner_columns, whole.size());
    if (inner > 0) part.absorb(whole.coordinates(candidates), std::min(inner, most));
    inner_columns = part.columns();
  };
  take(fields_, data_.inner_fields, snapshots.fields);
  take(potentials_, data_.inner_potentials, snapshots.potentials);
}

void Teacher::add_response(KrylovBasis& krylov) {
  absorb(snapshots(krylov, krylov_tolerance), own_tolerance);
}

void Teacher::add_lesson(KrylovBasis& krylov, std::span<const double> conductivities) {
  const auto add_each_source = [&](const std::vector<double>& ratios, double krylov_factor,
                                   double tolerance, double inner) {
    for (const Source& source : device_->sources) {
      if (source.currents.empty() && source.load.empty()) continue;
      KrylovBasis own(device_, ratios, source);
      absorb(snapshots(own, krylov_factor * krylov_tolerance), tolerance, inner);
    }
  };
  if (device_->sources.size() == 1) {
    absorb(snapshots(krylov, krylov_tolerance), whole_tolerance, inner_tolerance);
  } else {
    add_each_source(krylov.ratios(), 1, whole_tolerance, inner_tolerance);
  }
  const std::vector<Anchors::Key> keys = data_.anchors.add(ratio_key(conductivities));
  for (const Anchors::Key& key : std::span(keys).subspan(1)) {
    const double largest = std::max(0.0, std::ranges::max(key));
    std::vector<double> ratios{0, std::exp(-largest)};
    for (const double logarithm : key) ratios.push_back(std::exp(logarithm - largest));
    add_each_source(ratios, 100, neighbour_tolerance, 0);
  }
}

VectorXd Teacher::add_state(const VectorXd& load, const std::vector<double>& ratios) {
  if (load.isZero(0)) return VectorXd::Zero(fields_.size());
  KrylovBasis decay(device_, ratios, {.load = {load.begin(), load.end()}});
  // The first snapshot, at zero frequency, is the state itself.
  const bool for_solver = data_.inner_fields.size() == 0;
  absorb(snapshots(decay, krylov_tolerance), own_tolerance, for_solver ? 0 : inner_tolerance);
  // A body that has become a poor conductor sheds its currents faster than any drive changes them.
  if (const double speed = 0.2 / std::ranges::min(std::span(ratios).subspan(1)); speed > 1) {
    absorb(snapshots(decay, 10 * krylov_tolerance, std::min(speed, 30.0)), own_tolerance,
           for_solver ? 0 : inner_tolerance);
  }
  return fields_.coordinates(field_column(span_of(load)));
}

std::vector<MatrixXd> Teacher::products() const {
  const Index count = fields_.size() + potentials_.size();
  MatrixXd samples(samples_, count);
  std::vector<MatrixXd> products;
  for (Index mode = 0; mode < fields_.size(); ++mode) {
    samples.col(mode) =
        view(device_->conductors->samples(span_of(fields_.columns().col(mode).head(3 * nodes_))));
  }
  samples.rightCols(potentials_.size()) = potentials_.columns().topRows(samples_);
  const auto offsets = device_->conductors->sample_offsets();
  const auto size = static_cast<std::size_t>(count);
  for (std::size_t region = 0; region + 1 < offsets.size(); ++region) {
    const MatrixView part{samples.data() + offsets[region], size,
                          offsets[region + 1] - offsets[region], offsets.back()};
    multiply(part, part.t(), MatrixView{products.emplace_back(count, count).data(), size, size});
  }
  return products;
}

void Teacher::project_sources(ReducedBasis& basis) const {
  const Index count = std::ssize(device_->sources);
  basis.terminals.resize(potentials_.size(), count);
  for (Index i = 0; i < count; ++i) {
    const Source& source = device_->sources[i];
    for (Index mode = 0; mode < potentials_.size(); ++mode) {
      basis.terminals(mode, i) = device_->conductors->power(
          span_of(potentials_.columns().col(mode).tail(nodes_)), source.currents);
    }
    if (source.load.empty()) continue;
    if (basis.linkages.size() == 0) basis.linkages.setZero(fields_.size(), count);
    basis.linkages.col(i) = fields_.coordinates(field_column(source.load));
  }
}

std::shared_ptr<const ReducedBasis> Teacher::finish() const {
  const auto* grid = dynamic_cast<const GridSpace*>(&device_->space());
  const std::size_t count = device_->node_count();
  auto basis =
      std::make_shared<ReducedBasis>(grid != nullptr ? std::optional(*grid) : std::nullopt, count,
                                     finest_scale_, fields_.size(), potentials_.size());
  project_sources(*basis);
  basis->data = data_;
  basis->data.equations = {products(), basis->terminals.col(0)};
  basis->data.probes.resize(0, fields_.size());
  basis->data.conductivities = problem_->conductivities();
  basis->depth = depth_;
  const auto nodes = device_->conductors->nodes();
  put_modes(basis->loads, nodes, 3, 0, fields_.columns().bottomRows(3 * nodes_));
  put_modes(basis->potentials, nodes, 1, 0, potentials_.columns().bottomRows(nodes_));

  const Index known = known_ ? known_->data.equations.fields() : 0;
  MatrixXd added(3 * count, fields_.size() - known);
  for (Index mode = 0; mode < added.cols(); ++mode) {
    device_->solve(span_of(fields_.columns().col(known + mode).tail(3 * nodes_)),
                   {added.col(mode).data(), 3 * count});
  }
  for (std::size_t node = 0; known_ && node < count; ++node)
    std::ranges::copy(known_->fields.row(node), basis->fields.writable_row(node).begin());
  std::vector<std::size_t> all_nodes(count);
  std::iota(all_nodes.begin(), all_nodes.end(), 0);
  put_modes(basis->fields, all_nodes, 3, known, added);
  return basis;
}

}  // namespace fluxloop::eddy_current
