#include "core/projected_stepper.h"

#include <algorithm>
#include <cmath>

#include "core/number_list.h"
#include "core/space.h"

namespace fluxloop {
namespace {

using Eigen::VectorXd;

/// The current's rate and the voltage's error are taken over this share of the rise time that the
/// mesh was made for.
constexpr double rate_window = 0.02;
/// Of the mesh's error in the conductors, this share reaches the air.
constexpr double share_in_air = 0.01;
/// A current below this share of the expected one may be noise, and is not judged by its own size.
constexpr double noise_share = 0.1;

template <typename Data, typename Visit>
void visit_data(Data& data, Visit&& visit) {
  visit(data.conductivities);
  visit(data.equations.terminal);
  visit(data.inner_fields);
  visit(data.inner_potentials);
  visit(data.anchors.width);
  visit(data.anchors.count);
  visit(data.anchors.keys);
  visit(data.probes);
  std::size_t results = data.results.size();
  visit(results);
  if constexpr (!std::is_const_v<Data>) {
    visit.require(results == 0 || (results <= visit.numbers.size() &&
                                   static_cast<std::size_t>(data.probes.rows()) % results == 0));
    data.results.resize(results);
  }
  for (auto& result : data.results) {
    visit(result.face_field);
    visit(result.null_field);
  }
  visit(data.resolved_scale);
}

double share(double part, double whole) {
  return part == 0 ? 0 : part / whole;
}

/// A number that tells the first modes of one basis from those of another.
double signature(const SteppingData& data, Eigen::Index modes) {
  return data.equations.products[0].diagonal().head(modes).array().log().sum();
}

/// The last numbers of a state. Version 0.3.0 saved 17, with one peak and one error for all the
/// probes, and lacked three that then are zero.
std::vector<double> in_todays_layout(std::span<const double> numbers, std::size_t results) {
  NumberWriter write{{numbers.begin(), numbers.end()}};
  if (numbers.size() != 17) return write.numbers;
  for (const int index : {7, 5}) write.numbers.erase(write.numbers.begin() + index);
  write.numbers.resize(18);
  for (const int index : {5, 7}) write(std::vector(results, numbers[index]));
  return write.numbers;
}

}  // namespace

std::vector<double> SteppingData::pack() const {
  NumberWriter write;
  visit_data(*this, write);
  for (const auto& product : equations.products) write(product);
  if (equations.linkage.size() > 0) write(equations.linkage);
  return write.numbers;
}

SteppingData SteppingData::unpack(std::span<const double> numbers) {
  NumberReader read{numbers, "the model's equations are damaged. Make it anew."};
  SteppingData data;
  visit_data(data, read);
  const Eigen::Index size = data.inner_fields.rows() + data.inner_potentials.rows();
  while (data.equations.products.size() + 1 < data.conductivities.size()) {
    read(data.equations.products.emplace_back());
    read.require(data.equations.products.back().rows() == size &&
                 data.equations.products.back().cols() == size);
  }
  if (!read.numbers.empty()) {
    read(data.equations.linkage);
    read.require(data.equations.linkage.size() == data.inner_fields.rows());
  }
  read.require(read.numbers.empty() && data.conductivities.size() > 1 &&
               data.equations.potentials() == data.inner_potentials.rows() &&
               data.probes.cols() == data.inner_fields.rows() && data.inner_fields.size() > 0 &&
               data.inner_potentials.size() > 0 &&
               data.anchors.keys.size() == data.anchors.width * data.anchors.count);
  return data;
}

Anchors::Key ratio_key(std::span<const double> conductivities) {
  Anchors::Key key;
  for (const double conductivity : conductivities.subspan(2))
    key.push_back(std::log(conductivity / conductivities[1]));
  return key;
}

ProjectedStepper::ProjectedStepper(SteppingData data, double tolerance)
    : data_(std::move(data)),
      tolerance_(tolerance),
      whole_(data_.equations, data_.probes, data_.conductivities) {
  history_.peak_fluxes = history_.flux_errors = std::vector<double>(data_.results.size());
  tried_ = history_;
  if (data_.inner_fields.size() == 0) return;
  inner_.emplace(data_.equations.restricted(data_.inner_fields, data_.inner_potentials),
                 data_.probes * data_.inner_fields, data_.conductivities);
  covered_ = data_.anchors.cover(ratio_key(data_.conductivities));
}

void ProjectedStepper::set_conductivities(std::span<const double> conductivities) {
  if (std::ranges::equal(conductivities, data_.conductivities)) return;
  if (conductivities.size() != data_.conductivities.size()) {
    throw InputError("give {} conductivities, one for each conductor.",
                     data_.conductivities.size() - 1);
  }
  for (const double conductivity : conductivities.subspan(1)) {
    if (!(conductivity >= 1 && conductivity <= 1e12))
      throw InputError("a conductivity of {:g} S/m is out of range. It must be from 1 to 1e12 S/m.",
                       conductivity);
  }
  std::ranges::copy(conductivities, data_.conductivities.begin());
  covered_ = !inner_ || data_.anchors.cover(ratio_key(conductivities));
}

void ProjectedStepper::expect_current(double amperes) {
  check_step(1, amperes);
  history_.expected_current = std::abs(amperes);
}

auto ProjectedStepper::part_of(const VectorXd& flux, std::size_t result) const {
  const Eigen::Index size = flux.size() / std::ssize(data_.results);
  return flux.segment(static_cast<Eigen::Index>(result) * size, size);
}

double ProjectedStepper::rise_time() const {
  return mu0 * std::ranges::max(data_.conductivities) * data_.resolved_scale *
         data_.resolved_scale / 2;
}

void ProjectedStepper::watch(const ProjectedState::Course& course, double voltage) {
  const double duration = course.duration;
  const double current = course.end;
  const double window = rate_window * rise_time();
  const double approach = -std::expm1(-duration / window);
  tried_ = history_;
  tried_.time += duration;
  if (current != 0 && tried_.start == 0) tried_.start = tried_.time;
  tried_.current_lag +=
      approach * ((current - whole_.current()) * window / duration - tried_.current_lag);
  tried_.fastest_rate = std::max(tried_.fastest_rate, std::abs(tried_.current_lag) / window);
  tried_.peak_current = std::max(tried_.peak_current, std::abs(current));
  for (std::size_t i = 0; double& peak : tried_.peak_fluxes)
    peak = std::max(peak, part_of(whole_.tried_flux(), i++).norm());
  if (!inner_) return;
  tried_.voltage_gap += approach * (inner_->try_step(course) - voltage - tried_.voltage_gap);
  tried_.voltage_error = std::max(tried_.voltage_error, std::abs(tried_.voltage_gap));
  tried_.peak_voltage = std::max(tried_.peak_voltage, std::abs(voltage));
  for (std::size_t i = 0; i < data_.results.size(); ++i) {
    const double gap = (part_of(inner_->tried_flux(), i) - part_of(whole_.tried_flux(), i)).norm();
    tried_.flux_errors[i] = std::max(tried_.flux_errors[i], gap);
  }
}

ProjectedStepper::Fault ProjectedStepper::judge(double outlook) {
  const auto error_against = [&](double current) {
    return mesh_error(std::sqrt(share(tried_.fastest_rate * rise_time(), current)));
  };
  const double current = std::max(tried_.peak_current, tried_.expected_current);
  // The field reaches the probes late, so at first they are judged by that which is expected.
  const bool early = tried_.time < tried_.start + 2 * rise_time();
  const double unresolved = error_against(current) * current;
  double at_probes = 0;
  double flux_error = 0;
  for (std::size_t i = 0; i < data_.results.size(); ++i) {
    const auto [face_field, null_field] = data_.results[i];
    const double direct = std::max(part_of(whole_.direct_flux(), i).norm(), null_field);
    const double flux = std::max({tried_.peak_fluxes[i], tried_.peak_current * null_field,
                                  early ? tried_.expected_current * direct : 0});
    at_probes = std::max(at_probes, share(unresolved * (face_field + share_in_air * direct), flux));
    flux_error = std::max(flux_error, share(tried_.flux_errors[i], flux));
  }
  const double of_mesh =
      std::max(at_probes, error_against(std::max(outlook, noise_share * tried_.expected_current)));
  const double of_basis =
      covered_
          ? estimate_margin * std::max(flux_error, share(tried_.voltage_error, tried_.peak_voltage))
          : INFINITY;
  tried_.estimate = of_mesh + of_basis;
  if (tried_.estimate <= tolerance_) return Fault::none;
  return of_mesh > std::max(tolerance_, least_mesh_fault) / 2 ? Fault::mesh : Fault::basis;
}

ProjectedStepper::Fault ProjectedStepper::try_step(double duration, const Drive& drive) {
  check_step(duration, drive.value);
  whole_.set_conductivities(data_.conductivities);
  if (inner_) inner_->set_conductivities(data_.conductivities);
  const ProjectedState::Course course = whole_.course_under(duration, drive);
  const double current = course.end;
  const double voltage = whole_.try_step(course);
  watch(course, voltage);
  if (drive.elastance > 0) {
    tried_.capacitor_energy =
        std::max(tried_.capacitor_energy, drive.value * drive.value / drive.elastance / 2);
    tried_.gap_integral += duration * std::abs(tried_.voltage_gap);
  }
  // Any current starts from nothing, so while it climbs its speed is set against where it is
  // heading. That spares only the terminals: the probes are judged by what has happened.
  const bool climbing = std::abs(current) >= tried_.peak_current;
  if (const Fault fault =
          judge(tried_.peak_current + (climbing ? std::abs(tried_.current_lag) / rate_window : 0));
      fault != Fault::none)
    return fault;
  history_ = tried_;
  whole_.accept();
  if (inner_) inner_->accept();
  terminal_ = whole_.terminal();
  terminal_.mean_voltage = voltage;
  terminal_.mean_current = course.mean;
  return Fault::none;
}

void ProjectedStepper::conclude() {
  history_.expected_current = 0;
  tried_ = history_;
  // Steps cannot be taken back, so whatever the fault, only a new run mends it.
  if (const Fault fault = judge(tried_.peak_current); fault != Fault::none)
    throw Unresolved("{}", explain(fault));
  // An error of the voltage shifts a ringing's phase further in every period. Its integral counts
  // against the flux that the whole circuit links at the peak current.
  const double drift = estimate_margin * share(tried_.gap_integral * tried_.peak_current,
                                               2 * tried_.capacitor_energy);
  if (drift > tolerance_) {
    throw Unresolved(
        "over the whole run the model expects the circuit's current to drift by {:.2g} %",
        100 * drift);
  }
  tried_.estimate = std::max(tried_.estimate, drift);
  history_ = tried_;
}

std::string ProjectedStepper::explain(Fault fault) const {
  if (fault == Fault::mesh) {
    return fmt::format(
        "by {:g} s the current has changed faster than the model's mesh, made for a skin depth of "
        "{:.2g} mm, can follow",
        tried_.time, 1e3 * data_.resolved_scale);
  }
  if (!covered_)
    return fmt::format(
        "at {:g} s the conductivities' ratios are too far from any that the model was taught",
        history_.time);
  return fmt::format("at {:g} s the model expects an error of {:.2g}, above the tolerance of {:g}",
                     tried_.time, tried_.estimate, tolerance_);
}

void ProjectedStepper::step(double duration, const Drive& drive) {
  const Fault fault = try_step(duration, drive);
  if (fault == Fault::mesh) throw Unresolved("{}", explain(fault));
  if (fault == Fault::basis) throw RunError("{}.", explain(fault));
}

void ProjectedStepper::place(double current, const VectorXd& coordinates) {
  whole_.set_coordinates(current, coordinates);
  if (inner_) inner_->set_coordinates(current, data_.inner_fields.transpose() * coordinates);
  std::ranges::fill(history_.flux_errors, 0);
  history_.voltage_error = history_.voltage_gap = 0;
}

void ProjectedStepper::resume(const ProjectedStepper& other, const VectorXd& coordinates) {
  set_conductivities(other.conductivities());
  history_ = other.history_;
  terminal_ = other.terminal_;
  place(terminal_.current, coordinates);
}

template <typename Self, typename Visit>
void ProjectedStepper::visit_numbers(Self& self, Visit&& visit) {
  auto& [time, start, estimate, expected_current, peak_current, peak_voltage, voltage_error,
         voltage_gap, current_lag, fastest_rate, capacitor_energy, gap_integral, peak_fluxes,
         flux_errors] = self.history_;
  auto& [current, voltage, energy, power, mean_voltage, mean_current] = self.terminal_;
  for (auto* number :
       {&time, &start, &estimate, &expected_current, &peak_current, &peak_voltage, &voltage_error,
        &voltage_gap, &current_lag, &fastest_rate, &current, &voltage, &energy, &power,
        &mean_voltage, &mean_current, &capacitor_energy, &gap_integral})
    visit(*number);
  visit(peak_fluxes);
  visit(flux_errors);
}

std::vector<double> ProjectedStepper::save() const {
  NumberWriter write;
  write(signature(data_, data_.equations.fields()));
  write(static_cast<double>(data_.equations.potentials() + data_.inner_potentials.cols()));
  write(data_.conductivities);
  write(whole_.conductivities());
  write(whole_.coordinates());
  write(whole_.lags());
  write(inner_ ? inner_->lags() : VectorXd());
  visit_numbers(*this, write);
  return write.numbers;
}

void ProjectedStepper::restore(std::span<const double> state) {
  NumberReader read{state, "this is no state of this model. Give one that it saved, whole."};
  double mark = 0;
  double potentials = 0;
  std::vector<double> next;
  std::vector<double> last;
  VectorXd field;
  VectorXd lags;
  VectorXd inner_lags;
  [&](auto&... parts) { (read(parts), ...); }(mark, potentials, next, last, field, lags,
                                              inner_lags);
  struct {
    History history_;
    Terminal terminal_;
  } numbers;
  const std::vector<double> rest = in_todays_layout(read.numbers, data_.results.size());
  read.numbers = rest;
  visit_numbers(numbers, read);
  read.require(read.numbers.empty() && field.size() == lags.size() &&
               numbers.history_.peak_fluxes.size() == data_.results.size() &&
               numbers.history_.flux_errors.size() == data_.results.size());
  if (field.size() > data_.equations.fields() ||
      !(std::abs(mark - signature(data_, field.size())) < 1e-3)) {
    throw InputError(
        "this state is of another model, or of this one after it had learned more. Save the model "
        "along with its state, and load that.");
  }

  set_conductivities(last);
  set_conductivities(next);
  whole_.set_conductivities(last);
  if (inner_) inner_->set_conductivities(last);
  history_ = numbers.history_;
  terminal_ = numbers.terminal_;
  if (lags.size() == data_.equations.fields() && inner_lags.size() == data_.inner_fields.cols() &&
      potentials ==
          static_cast<double>(data_.equations.potentials() + data_.inner_potentials.cols())) {
    whole_.set_lags(terminal_.current, lags);
    if (inner_) inner_->set_lags(terminal_.current, inner_lags);
  } else {
    field.conservativeResizeLike(VectorXd::Zero(data_.equations.fields()));
    place(terminal_.current, field);
  }
}

}  // namespace fluxloop
