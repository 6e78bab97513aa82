#include "app/mesh_check.h"

#include "core/error.h"

namespace fluxloop {

void check_mesh(Job& job, const Case& solved, const Solution& solution,
                std::span<const Site> sites) {
  const std::unique_ptr<FieldModel> coarser = job.make_solver()->coarser(solved);
  if (!coarser) return;
  const Stopwatch watch;
  const auto rough = coarser->solve(solved);
  Json& errors = job.summary()["discretisation_error"];
  if (!sites.empty())
    errors["B_T"] = relative_error(rough->flux_density(sites), solution.flux_density(sites));
  const auto fine_totals = solution.totals();
  const auto rough_totals = rough->totals();
  for (std::size_t i = 0; i < fine_totals.size(); ++i) {
    if (const double error = relative_error(rough_totals[i], fine_totals[i]); error != 0)
      errors[solved.problem->totals().columns[i]] = error;
  }
  job.summary()["seconds"]["check"] = watch.seconds();

  std::string found;
  double worst = 0;
  for (const auto& [name, error] : errors.items()) {
    found +=
        fmt::format("{}{} by {:.2g} %", found.empty() ? "" : ", ", name, 100 * error.get<double>());
    worst = std::max(worst, error.get<double>());
  }
  if (found.empty()) return;
  tell(fmt::format("one order less changes {}; the mesh's error is likely below that", found));
  if (worst > job.study().tolerance()) {
    job.warn(
        fmt::format("the mesh's error may be up to {:.2g} %, above the tolerance of {:g} %. "
                    "Refine the mesh, "
                    "or raise mesh.order.",
                    100 * worst, 100 * job.study().tolerance()));
  }
}

}  // namespace fluxloop
