#include "app/mesh_check.h"

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {

namespace {

/// An order more leaves at most about this share of the error.
constexpr double gain_of_an_order = 1.0 / 3;
/// The totals that follow these may be zero by symmetry, so that their change says nothing.
constexpr std::size_t judged_totals = 4;

}  // namespace

void check_mesh(Job& job, const Case& solved, const Solution& solution,
                std::span<const Site> sites) {
  const std::unique_ptr<FieldModel> coarser = job.make_solver()->coarser(solved);
  if (!coarser) return;
  const Stopwatch watch;
  const auto rough = coarser->solve(solved);
  std::vector<std::string> found;
  double worst = 0;
  const auto note = [&](const std::string& name, double change, bool judged) {
    if (change == 0) return;
    job.summary()["discretisation_error"][name] = change;
    found.push_back(fmt::format("{} by {:.2g} %", name, 100 * change));
    if (judged) worst = std::max(worst, gain_of_an_order * change);
  };
  note("B_T", relative_error(rough->flux_density(sites), solution.flux_density(sites)), true);
  const auto fine_totals = solution.totals();
  const auto rough_totals = rough->totals();
  for (std::size_t i = 0; i < fine_totals.size(); ++i) {
    const double change = relative_error(rough_totals[i], fine_totals[i]);
    if (i < judged_totals || change < 1)
      note(solved.problem->totals().columns[i], change, i < judged_totals);
  }
  job.summary()["seconds"]["check"] = watch.seconds();
  if (found.empty()) return;
  tell(
      fmt::format("one order less changes {}; the mesh's error is likely below that", join(found)));
  if (worst > job.study().tolerance()) {
    job.warn(
        fmt::format("the mesh's error may be {:.2g} %, above the tolerance of {:g} %. Refine the "
                    "mesh, around the probes too, or raise mesh.order.",
                    100 * worst, 100 * job.study().tolerance()));
  }
}

void check_mesh_of_base_case(Job& job) {
  const Case& base = job.study().base();
  const std::unique_ptr<FieldModel> solver = job.make_solver();
  if (solver->coarser(base))
    check_mesh(job, base, *solver->solve(base),
               sites_at(base.probes->points, 0, base.problem->times().size()));
}

}  // namespace fluxloop
