#include "fem/eddy_current/solution.h"

#include <algorithm>
#include <numeric>

#include "core/gemm.h"

namespace fluxloop::eddy_current {
namespace {

constexpr std::size_t components = 4;  // Ax, Ay, Az, phi
constexpr std::size_t potential = 3;
constexpr std::size_t derivatives = 4;  // the value, d/dx, d/dy, d/dz
constexpr std::size_t batch_size = 64;

/// A site's share in one of the cells that it touches. Derivatives jump from cell to cell, and on
/// a face their mean is closer than either side.
struct Visit {
  std::size_t cell = 0;
  std::size_t site = 0;
  std::size_t first_row = 0;
  double share = 1;
};

/// The modes at one point, from which its fields follow for any frame.
class PointModes {
 public:
  PointModes(const double* values, std::size_t modes) : values_(values), modes_(modes) {}

  [[nodiscard]] double sum(std::size_t derivative, std::size_t component,
                           const double* weights) const {
    const double* row = values_ + (derivative * components + component) * modes_;
    return std::inner_product(row, row + modes_, weights, 0.0);
  }

 private:
  const double* values_;
  std::size_t modes_;
};

class ModalSolution final : public Solution {
 public:
  ModalSolution(std::shared_ptr<const EddyCurrentProblem> problem, ModalFields fields,
                std::vector<std::vector<double>> totals, std::vector<double> impulse)
      : problem_(std::move(problem)),
        fields_(std::move(fields)),
        totals_(std::move(totals)),
        impulse_(std::move(impulse)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return evaluate(sites, 3, false,
                    [](const PointModes& modes, const Frame& frame, const Folded& at, double* out) {
                      for (std::size_t i = 0; i < 3; ++i) {
                        const std::size_t j = (i + 1) % 3;
                        const std::size_t k = (i + 2) % 3;
                        out[i] += frame.share * at.flux_signs[i] *
                                  (modes.sum(1 + j, k, frame.amplitudes) -
                                   modes.sum(1 + k, j, frame.amplitudes));
                      }
                    });
  }

  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override {
    return evaluate(
        sites, 7, true,
        [depth = problem_->settings().layout.depth()](const PointModes& modes, const Frame& frame,
                                                      const Folded& at, double* out) {
          for (std::size_t i = 0; i < 3; ++i) {
            out[i] += frame.share * at.current_signs[i] * modes.sum(0, i, frame.amplitudes);
          }
          if (frame.conductivity == 0) return;
          out[3] += frame.share * at.potential_sign * modes.sum(0, potential, frame.rates) / depth;
          for (std::size_t i = 0; i < 3; ++i) {
            out[4 + i] -= frame.share * at.current_signs[i] * frame.conductivity *
                          (modes.sum(0, i, frame.rates) + modes.sum(1 + i, potential, frame.rates));
          }
        });
  }

  [[nodiscard]] std::vector<std::vector<double>> totals() const override { return totals_; }
  [[nodiscard]] std::vector<double> impulse() const override { return impulse_; }

 private:
  struct Frame {
    const double* amplitudes;
    const double* rates;
    double share;
    double conductivity;
  };

  [[nodiscard]] int region_of(std::size_t cell) const {
    return problem_->geometry().region_at(fields_.space->cell_box(cell).at({0.5, 0.5, 0.5}));
  }

  /// Sorted by cell. With `own_region`, a point on an interface visits only its region's side.
  [[nodiscard]] std::vector<Visit> plan_visits(std::span<const Site> sites, bool own_region) const {
    const Geometry& geometry = problem_->geometry();
    std::vector<Visit> visits;
    std::vector<std::size_t> cells;
    std::size_t row = 0;
    for (std::size_t site = 0; site < sites.size(); row += sites[site++].frames) {
      fields_.space->find_cells(fold(sites[site].point, geometry.mirrors()).point, cells);
      if (own_region && cells.size() > 1) {
        const int region = geometry.region_at(sites[site].point);
        std::erase_if(cells, [&](std::size_t cell) { return region_of(cell) != region; });
      }
      for (const std::size_t cell : cells) {
        visits.push_back({cell, site, row, 1 / static_cast<double>(cells.size())});
      }
    }
    std::ranges::stable_sort(visits, {}, &Visit::cell);
    return visits;
  }

  /// The modes at a cell's nodes, as [component][mode][node].
  void gather(std::size_t cell, std::vector<double>& out) const {
    const std::vector<std::size_t> nodes = fields_.space->nodes_of(cell);
    out.resize(components * fields_.modes.size() * nodes.size());
    double* next = out.data();
    for (std::size_t component = 0; component < components; ++component) {
      for (const auto& mode : fields_.modes) {
        const double* values = &mode[component * fields_.space->node_count()];
        for (const std::size_t node : nodes) *next++ = values[node];
      }
    }
  }

  template <typename AddRow>
  [[nodiscard]] std::vector<double> evaluate(std::span<const Site> sites, std::size_t width,
                                             bool own_region, AddRow add_row) const {
    const std::size_t nodes = fields_.space->nodes_per_cell();
    const std::size_t modes = fields_.modes.size();
    const Mirrors mirrors = problem_->geometry().mirrors();
    std::size_t rows = 0;
    for (const Site& site : sites) rows += site.frames;
    std::vector<double> result(rows * width);
    std::vector<double> at_nodes;
    std::vector<double> shapes(batch_size * derivatives * nodes);
    std::vector<double> at_points(batch_size * derivatives * components * modes);

    const std::vector<Visit> visits = plan_visits(sites, own_region);
    for (std::size_t start = 0, count = 0; start < visits.size(); start += count) {
      const std::size_t cell = visits[start].cell;
      if (start == 0 || visits[start - 1].cell != cell) gather(cell, at_nodes);
      for (count = 0; count < batch_size && start + count < visits.size() &&
                      visits[start + count].cell == cell;
           ++count) {
        fields_.space->shape_functions(cell,
                                       fold(sites[visits[start + count].site].point, mirrors).point,
                                       std::span(shapes).subspan(count * derivatives * nodes));
      }
      multiply(MatrixView{shapes.data(), count * derivatives, nodes},
               MatrixView{at_nodes.data(), components * modes, nodes}.t(),
               MatrixView{at_points.data(), count * derivatives, components * modes});
      const double conductivity = problem_->settings().conductivities[region_of(cell)];
      for (std::size_t i = 0; i < count; ++i) {
        const Visit& visit = visits[start + i];
        const Site& site = sites[visit.site];
        const Folded folded = fold(site.point, mirrors);
        const PointModes here(&at_points[i * derivatives * components * modes], modes);
        for (std::size_t frame = 0; frame < site.frames; ++frame) {
          const std::size_t offset = (site.first_frame + frame) * modes;
          add_row(
              here,
              Frame{&fields_.amplitudes[offset], &fields_.rates[offset], visit.share, conductivity},
              folded, &result[(visit.first_row + frame) * width]);
        }
      }
    }
    return result;
  }

  std::shared_ptr<const EddyCurrentProblem> problem_;
  ModalFields fields_;
  std::vector<std::vector<double>> totals_;
  std::vector<double> impulse_;
};

}  // namespace

std::unique_ptr<Solution> make_solution(std::shared_ptr<const EddyCurrentProblem> problem,
                                        ModalFields fields, std::vector<std::vector<double>> totals,
                                        std::vector<double> impulse) {
  return std::make_unique<ModalSolution>(std::move(problem), std::move(fields), std::move(totals),
                                         std::move(impulse));
}

}  // namespace fluxloop::eddy_current
