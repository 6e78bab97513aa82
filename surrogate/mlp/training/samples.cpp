#include "surrogate/mlp/training/samples.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::mlp {
namespace {

constexpr std::size_t test_capacity = 50'000;

}  // namespace

Samples::Samples(const SampleLayout& layout, const Settings& settings)
    : training(layout.width, settings.reservoir, Random(settings.seed, 1)),
      held_out(layout.width, test_capacity, Random(settings.seed, 2)),
      split_off(layout.width, test_capacity, Random(settings.seed, 3)),
      layout_(layout),
      squared_(settings.loss == "mse"),
      test_share_(settings.test_share),
      split_(settings.seed, 6) {}

void Samples::add(const Encoding& encoding, const Case& job, const Encoding::CaseCode& code,
                  const Snapshots& snapshots, bool is_held_out) {
  const Geometry& geometry = job.problem->geometry();
  const std::vector<double>& flux = snapshots.flux_density;
  for (std::size_t i = 0; i < snapshots.sites.size(); ++i) {
    Reservoir& reservoir = is_held_out                      ? held_out
                           : split_.uniform() < test_share_ ? split_off
                                                            : training;
    const std::span<float> row = reservoir.admit();
    if (row.empty()) continue;
    const Site& site = snapshots.sites[i];
    encoding.encode(geometry, code, site, row, row.subspan(layout_.envelope).first<3>());
    std::copy_n(&code.signals.at(site.first_frame * encoding.signals), encoding.signals,
                &row[layout_.signals]);
    row[layout_.edge_distance] = static_cast<float>(encoding.edge_distance(geometry, site));
    Vector3 field{flux[3 * i], flux[3 * i + 1], flux[3 * i + 2]};
    if (encoding.potential)
      field = {encoding.length_scale * field[0], encoding.length_scale * field[1],
               snapshots.potential[i]};
    set_target(encoding, row, (1 / (code.size * encoding.field_scale)) * field);
  }
}

void Samples::set_target(const Encoding& encoding, std::span<float> row,
                         const Vector3& field) const {
  std::ranges::copy(field, &row[layout_.target]);
  // Halfway between an absolute and a relative error, so that weak fields are learned too.
  const double magnitude = encoding.potential ? std::abs(field[2]) : norm(field);
  row[layout_.weight] = squared_ ? 1 : static_cast<float>(1 / std::sqrt(magnitude + 0.1));
}

void Samples::scale_targets(const Encoding& encoding, double factor) {
  for (Reservoir* reservoir : {&training, &held_out, &split_off}) {
    for (std::span<float> rows = reservoir->rows(); !rows.empty();
         rows = rows.subspan(layout_.width)) {
      const float* target = &rows[layout_.target];
      set_target(encoding, rows, factor * Vector3{target[0], target[1], target[2]});
    }
  }
}

void Samples::exchange(TrainerState& state) {
  for (Reservoir* reservoir : {&training, &held_out, &split_off}) reservoir->exchange(state);
  state(split_);
}

}  // namespace fluxloop::mlp
