#include "app/enriched_model.h"
#include "app/mesh_check.h"
#include "app/paraview.h"
#include "core/error.h"
#include "core/phasors.h"
#include "plugins/guarded_model.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

Table totals_table(const Problem& problem, std::vector<std::vector<double>> columns) {
  const Totals names = problem.totals();
  Table table{names.name};
  if (problem.waveform() != nullptr || !problem.frequencies().empty()) {
    table.columns.push_back({"time_s", {problem.times().begin(), problem.times().end()}});
  }
  for (std::size_t i = 0; i < columns.size(); ++i)
    table.columns.push_back({names.columns[i], std::move(columns[i])});
  return table;
}

/// The table of B, with the further fields in the place of its components.
Table further_table(Table table, const Problem& problem, std::span<const double> rows) {
  table.name = "probe_fields";
  table.columns.resize(table.columns.size() - 3);
  const std::size_t first = table.columns.size();
  for (const Quantity& quantity : problem.further_quantities()) {
    for (std::size_t i = 0; i < quantity.components; ++i) {
      const std::string_view axis =
          std::string_view("xyz").substr(i, quantity.components > 1 ? 1 : 0);
      table.columns.push_back({fmt::format("{}{}_{}", quantity.symbol, axis, quantity.unit)});
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.columns[first + i % (table.columns.size() - first)].numbers.push_back(rows[i]);
  }
  return table;
}

void write_tables(const Job& job, const Solution& solution, std::span<const Site> sites) {
  const Case& base = job.study().base();
  const Problem& problem = *base.problem;
  const auto write = [&](Table table) {
    write_csv(as_phasors(std::move(table), problem.frequencies()), job.staged(""));
  };
  Table flux = problem.probe_table(*base.probes, solution.flux_density(sites));
  if (job.study().output().probe_fields)
    write(further_table(flux, problem, solution.further_fields(sites)));
  write(std::move(flux));
  if (auto totals = solution.totals(); !totals.empty())
    write(totals_table(problem, std::move(totals)));
}

/// What an earlier solve left and this one does not replace would pass for a result of this one.
std::vector<fs::path> outdated_results(const Job& job, std::vector<std::string> names) {
  std::vector<fs::path> outdated;
  if (!fs::exists(job.final_path("study.resolved.yaml"))) return outdated;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(job.final_path(paraview_frames), absent)) {
    if (entry.path().extension() == ".vtr")
      names.push_back(fs::path(paraview_frames) / entry.path().filename());
  }
  for (const std::string& name : names) {
    if (!fs::exists(job.staged(name))) outdated.push_back(job.final_path(name));
  }
  return outdated;
}

void solve_base_case(Job& job, const fs::path& model_path) {
  const auto guarded = job.make_guard(model_path);
  const Study& study = job.study();
  const Problem& problem = *study.base().problem;
  const std::vector<std::string> results{problem.probe_table({}, {}).name + ".csv",
                                         problem.totals().name + ".csv", "probe_fields.csv",
                                         paraview_index};
  job.open_output(results);

  const std::unique_ptr<FieldModel> solver = guarded ? nullptr : job.make_solver();
  const Stopwatch watch;
  const auto solution = (guarded ? *guarded : *solver).solve(study.base());
  const std::vector<Site> sites = sites_at(study.base().probes->points, 0, problem.times().size());
  write_tables(job, *solution, sites);
  const Verdict verdict = guarded ? guarded->verdict() : Verdict{};
  note_answer(job, verdict);
  job.summary()["seconds"]["answer"] = watch.seconds();
  const auto* distributed = dynamic_cast<const DistributedSolver*>(solver.get());
  if (distributed != nullptr && distributed->most_iterations() > 0) {
    job.summary()["unknowns"] = std::lround(study.survey().footprint.unknowns);
    job.summary()["multigrid_iterations"] = distributed->most_iterations();
  }
  if (!verdict.error_estimate) check_mesh(job, study.base(), *solution, sites);
  if (study.output().paraview) {
    write_paraview(job.staged(""), study, *solution,
                   verdict.region ? *verdict.region : study.survey().box);
  }

  if (guarded) stage_enriched_model(job, *guarded, model_path);
  const std::vector<fs::path> outdated = outdated_results(job, results);
  job.finish();
  for (const fs::path& path : outdated) fs::remove(path);
}

}  // namespace

void solve_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  job.in_one_team([&] { solve_base_case(job, arguments.model); });
}

}  // namespace fluxloop
