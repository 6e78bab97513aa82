#include "fem/eddy_current/stepper.h"

#include "core/number_list.h"
#include "fem/eddy_current/teacher.h"

namespace fluxloop::eddy_current {

using Eigen::VectorXd;

SolverStepper::SolverStepper(std::shared_ptr<Device> device, double finest_scale, Case job)
    : device_(std::move(device)), finest_scale_(finest_scale), job_(std::move(job)) {
  rebuild(job_.problem->conductivities(), {});
}

SolverStepper::SolverStepper(std::shared_ptr<Device> device, Case job, const ReducedBasis& basis,
                             const ProjectedStepper& from)
    : device_(std::move(device)), finest_scale_(basis.finest_scale), job_(std::move(job)) {
  carry_on(basis, from);
}

VectorXd SolverStepper::rebuild(const std::vector<double>& conductivities, VectorXd load) {
  const auto& problem = dynamic_cast<const EddyCurrentProblem&>(*job_.problem);
  Teacher teacher(device_, problem, finest_scale_, nullptr);
  KrylovBasis krylov(device_, ratios_of(conductivities), device_->combine(problem.direction()));
  teacher.add_response(krylov);
  VectorXd coordinates = teacher.add_state(load, krylov.ratios());
  basis_ = teacher.finish();
  SteppingData data = basis_->stepping(problem, job_.probes->points);
  data.conductivities = built_for_ = conductivities;
  built_from_ = std::move(load);
  stepper_ = std::make_unique<ProjectedStepper>(std::move(data));
  return coordinates;
}

void SolverStepper::carry_on(const ReducedBasis& basis, const ProjectedStepper& from) {
  const VectorXd coordinates =
      rebuild(from.conductivities(), load_of(*device_, basis, from.coordinates()));
  stepper_->resume(from, coordinates);
}

void SolverStepper::step(double duration, const Drive& drive) {
  check_step(duration, drive.value);
  if (stepper_->conductivities() != built_for_ &&
      ratios_of(stepper_->conductivities()) != ratios_of(built_for_)) {
    carry_on(*basis_, ProjectedStepper(*stepper_));
  }
  stepper_->step(duration, drive);
}

std::vector<double> SolverStepper::save() const {
  NumberWriter write;
  write(built_for_);
  write(built_from_);
  write(stepper_->save());
  return write.numbers;
}

void SolverStepper::restore(std::span<const double> state) {
  NumberReader read{state, "this is no state of this solver. Give one that it saved, whole."};
  std::vector<double> conductivities;
  VectorXd load;
  std::vector<double> rest;
  read(conductivities);
  read(load);
  read(rest);
  read.require(load.size() == 0 || load.size() == 3 * std::ssize(device_->conductors->nodes()));
  ProjectedStepper(*stepper_).set_conductivities(conductivities);
  if (conductivities != built_for_ || !std::ranges::equal(load, built_from_))
    rebuild(conductivities, std::move(load));
  stepper_->restore(rest);
}

}  // namespace fluxloop::eddy_current
