#pragma once

#include "plugins/runtime/solver_process.h"

namespace fluxloop::runtime {

/// The solver's stepper in the other process. The host keeps a recent state and the calls made
/// since, so the run goes on in a new process after a fork, or after that one has died.
class RemoteStepper final : public Stepper {
 public:
  /// Makes a stepper of the same case, at rest.
  using Starter = std::function<SolverProcess::Object()>;

  RemoteStepper(SolverProcess& process, SolverProcess::Object stepper, Starter start_again);

  void set_conductivities(std::span<const double> conductivities) override {
    change(packed(Request::set_conductivities, conductivities));
  }
  void expect_current(double amperes) override { change(packed(Request::expect_current, amperes)); }
  void step(double duration, const Drive& drive) override {
    change(packed(Request::step, duration, drive));
  }
  void conclude() override { change(packed(Request::conclude)); }

  [[nodiscard]] const std::vector<double>& conductivities() const override {
    return now_.conductivities;
  }
  [[nodiscard]] Terminal terminal() const override { return now_.terminal; }
  [[nodiscard]] std::span<const double> flux_density() const override { return now_.flux_density; }
  [[nodiscard]] std::vector<double> powers() const override { return now_.powers; }
  [[nodiscard]] double error_estimate() const override { return now_.error_estimate; }

  [[nodiscard]] std::vector<double> save() const override;
  void restore(std::span<const double> state) override;

 private:
  /// What brings a stepper at rest to where this one is.
  struct Journal {
    std::vector<double> state;
    std::vector<std::string> requests;
    double seconds = 0;  ///< What those took.
  };

  /// The stepper, which is made again from the journal if its process has gone.
  [[nodiscard]] const SolverProcess::Object& stepper() const;
  void change(std::string request);

  SolverProcess* process_;
  mutable SolverProcess::Object stepper_;
  Starter start_again_;
  StepperPacket now_;
  Journal journal_;
};

}  // namespace fluxloop::runtime
