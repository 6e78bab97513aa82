#include "fem/eddy_current/solution.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;

constexpr std::size_t points_at_once = 16384;

/// Calls `use(sites, their points, out)` for runs of the sites, with `width` numbers a frame.
template <typename Use>
std::vector<double> in_runs(std::span<const Site> sites, std::size_t width, Use&& use) {
  std::vector<double> result(count_frames(sites) * width);
  for (double* out = result.data(); !sites.empty();) {
    const auto run = sites.first(std::min(sites.size(), points_at_once));
    use(run, points_of(run), out);
    sites = sites.subspan(run.size());
  }
  return result;
}

/// The coordinates in a site's frames, with a column for each.
auto frames_of(const Site& site, const std::vector<double>& coordinates, std::size_t size) {
  return Eigen::Map<const Eigen::MatrixXd>(&coordinates[site.first_frame * size],
                                           static_cast<Index>(size),
                                           static_cast<Index>(site.frames));
}

}  // namespace

ModalSolution::ModalSolution(std::shared_ptr<const EddyCurrentProblem> problem, KrylovFields fields,
                             Trajectory path)
    : problem_(std::move(problem)),
      fields_(std::move(fields)),
      path_(std::move(path)),
      scale_(problem_->amplitude() * problem_->strength()) {
  fields_.resistance /= problem_->largest_conductivity();
}

std::vector<double> ModalSolution::flux_density(std::span<const Site> sites) const {
  return in_runs(sites, 3,
                 [&](std::span<const Site> run, std::span<const Point> points, double*& out) {
                   const Eigen::MatrixXd modes = scale_ * fields_.flux(points);
                   for (Index i = 0; i < std::ssize(run); out += 3 * run[i++].frames) {
                     Eigen::Map<Eigen::Matrix3Xd>(out, 3, static_cast<Index>(run[i].frames)) =
                         modes.middleCols<3>(3 * i).transpose().lazyProduct(
                             frames_of(run[i], path_.states, path_.size));
                   }
                 });
}

std::vector<double> ModalSolution::further_fields(std::span<const Site> sites) const {
  const Settings& settings = problem_->settings();
  return in_runs(
      sites, 7, [&](std::span<const Site> run, std::span<const Point> points, double*& out) {
        std::vector<int> regions;
        for (const Point& point : points) regions.push_back(problem_->geometry().region_at(point));
        const FurtherModes modes = fields_.further(points, regions);
        for (Index i = 0; i < std::ssize(run); ++i) {
          const double conductivity = settings.conductivities[regions[i]];
          const auto field = modes.fields.middleCols<3>(3 * i).transpose();
          const auto potential = modes.potentials.middleCols<4>(4 * i).transpose();
          for (std::size_t frame = run[i].first_frame; frame < run[i].first_frame + run[i].frames;
               ++frame, out += 7) {
            const Site now{{}, frame};
            const auto rates = frames_of(now, path_.rates, path_.size).col(0);
            const Eigen::Vector4d phi =
                potential.col(0) * (problem_->input(frame) / problem_->largest_conductivity()) +
                potential.rightCols(rates.size()).lazyProduct(rates);
            Eigen::Map<Eigen::Vector<double, 7>> row(out);
            row << field.lazyProduct(frames_of(now, path_.states, path_.size).col(0)), phi[0],
                -conductivity * (field.lazyProduct(rates) + phi.tail<3>());
            row *= scale_;
          }
        }
      });
}

// An applied field has no terminal, and its own energy has no bound, so that is left out.
std::vector<std::vector<double>> ModalSolution::terminal() const {
  const bool applied = problem_->settings().applies_field;
  const double current = applied ? 0 : problem_->amplitude();
  std::vector<std::vector<double>> totals(4);
  for (std::size_t frame = 0; frame < problem_->times().size(); ++frame) {
    const double input = problem_->input(frame);
    totals[0].push_back(current * input);
    totals[1].push_back(current * std::pow(problem_->strength(), 2) *
                        (fields_.resistance * input + path_.linkage_rate[frame]));
    totals[2].push_back(scale_ * scale_ * (applied ? path_.eddy_energy : path_.energy)[frame]);
    totals[3].push_back(scale_ * scale_ *
                        (fields_.resistance * input * input + path_.dissipation[frame]));
  }
  return totals;
}

std::vector<std::vector<double>> ModalSolution::totals() const {
  std::vector<std::vector<double>> totals = terminal();
  std::ranges::move(problem_->further_totals(*this), std::back_inserter(totals));
  return totals;
}

std::vector<double> ModalSolution::impulse() const {
  const Waveform* waveform = problem_->waveform();
  std::vector<double> impulse = waveform != nullptr
                                    ? waveform->integrals(problem_->times())
                                    : std::vector<double>(problem_->times().size(), NAN);
  const double copies =
      std::exp2(std::ranges::count(problem_->geometry().mirrors(), Mirror::flux_parallel));
  for (std::size_t frame = 0; frame < impulse.size(); ++frame)
    impulse[frame] = scale_ * (fields_.resistance * impulse[frame] + path_.linkage[frame]) / copies;
  return impulse;
}

}  // namespace fluxloop::eddy_current
