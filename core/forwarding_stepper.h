#pragma once

#include "core/stepper.h"

namespace fluxloop {

/// Leaves all but its steps and its state to another stepper, which it may replace between steps.
class ForwardingStepper : public Stepper {
 public:
  void set_conductivities(std::span<const double> conductivities) override {
    active().set_conductivities(conductivities);
  }
  [[nodiscard]] const std::vector<double>& conductivities() const override {
    return active().conductivities();
  }
  void expect_current(double amperes) override { active().expect_current(amperes); }
  void conclude() override { active().conclude(); }
  [[nodiscard]] Terminal terminal() const override { return active().terminal(); }
  [[nodiscard]] std::span<const double> flux_density() const override {
    return active().flux_density();
  }
  [[nodiscard]] std::vector<double> powers() const override { return active().powers(); }
  [[nodiscard]] double error_estimate() const override { return active().error_estimate(); }

 private:
  [[nodiscard]] virtual Stepper& active() const = 0;
};

}  // namespace fluxloop
