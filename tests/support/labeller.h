#pragma once

#include "core/study.h"

namespace fluxloop::test {

/// Stands in for the solver of eddy currents. Its B is (the current's scale, x, the frame), so that
/// every stored number tells where it came from.
class Labeller final : public FieldModel, public Solution {
 public:
  explicit Labeller(double scale = 0, std::size_t frames = 0) : scale_(scale), frames_(frames) {}

  std::unique_ptr<Solution> solve(const Case& job) override {
    return std::make_unique<Labeller>(job.number("excitation.scale"), job.problem->times().size());
  }
  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux;
    for (const Site& site : sites) {
      for (std::size_t i = 0; i < site.frames; ++i)
        flux.insert(flux.end(), {scale_, site.point[0], static_cast<double>(site.first_frame + i)});
    }
    return flux;
  }
  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override {
    return std::vector<double>(7 * count_frames(sites));
  }
  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return {4, std::vector<double>(frames_)};
  }

 private:
  double scale_;
  std::size_t frames_;
};

}  // namespace fluxloop::test
