#include "surrogate/signature/model.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/model_file.h"
#include "core/registry.h"
#include "core/result_error.h"
#include "surrogate/signature/locate.h"
#include "surrogate/signature/matrix.h"

namespace fluxloop::signature {
namespace {

constexpr double safety_factor = 2;

/// A stored fit. It is the same field for every case, so it is its own solution.
class StoredFit final : public FieldModel, public Solution {
 public:
  explicit StoredFit(const ModelFile& file)
      : sources_(file.content.read_box("sources_m")),
        probes_(file.content.read_box("probes_m")),
        standoff_(file.content.read("standoff_m", 1)[0]),
        cross_validated_error_(file.content.read("cross_validated_error", 1)[0]) {
    const auto* loader = find_registered<FitLoader>(file.name);
    if (loader == nullptr) file.content.fail();
    fit_ = loader->load(file.content.child("fit"));
  }

  std::unique_ptr<Solution> solve(const Case& /*job*/) override {
    return std::make_unique<StoredFit>(*this);
  }

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux = fit_->predict(points_of(sites));
    for (std::size_t i = 0; i < flux.size(); ++i) {
      if (sources_.contains(sites[i / 3].point)) flux[i] = NAN;
    }
    return flux;
  }

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    const std::vector<Point> points = points_of(sites);
    constexpr double unknown = std::numeric_limits<double>::infinity();
    if (std::ranges::any_of(points, [&](const Point& point) { return sources_.contains(point); }))
      return unknown;
    std::vector<double> squares(points.size());
    if (const std::vector<double> deviations = fit_->deviations(points); !deviations.empty()) {
      for (std::size_t i = 0; i < deviations.size(); ++i)
        squares[i / 3] += std::pow(safety_factor * deviations[i], 2);
    } else {
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (!is_tested_at(*fit_, sources_, standoff_, probes_, points[i])) return unknown;
        const auto own = flux.subspan(3 * i, 3);
        const double typical = points.size() > most_single_probes ? 0 : mean_square_like(points[i]);
        squares[i] = std::pow(safety_factor * cross_validated_error_, 2) *
                     std::max(inner(own, own), typical);
      }
    }
    return ResultScale(standoff_ / 5,
                       [&](std::span<const Site> around) { return flux_density(around); })
        .worst_error(sites, flux, squares);
  }

 private:
  /// The cross-validated error is a share of the field over the whole survey, and a point where
  /// the field happens to be weak has as much of it. This is the mean square of that field, with
  /// the survey moved out from the sources until it is as far from them as the point.
  [[nodiscard]] double mean_square_like(const Point& point) const {
    const double stretch = fit_->has_sources() ? sources_.distance(point) / standoff_ : 1;
    std::vector<Point> points;
    for (const Point& fraction :
         grid_points({{{0.1, 0.3, 0.5, 0.7, 0.9}, {0.2, 0.5, 0.8}, {0.5}}})) {
      Vector3 sorted{};
      for (std::size_t k = 0; k < 3; ++k) sorted[probes_.axes_by_size()[2 - k]] = fraction[k];
      const Point probe = probes_.at(sorted);
      Point nearest{};
      for (std::size_t k = 0; k < 3; ++k)
        nearest[k] = std::clamp(probe[k], sources_.low[k], sources_.high[k]);
      if (sources_.distance(probe) >= 0.99 * standoff_)
        points.push_back(nearest + stretch * (probe - nearest));
    }
    if (points.empty()) return 0;
    const std::vector<double> flux = fit_->predict(points);
    return inner(flux, flux) / static_cast<double>(points.size());
  }

  std::shared_ptr<const SignatureFit> fit_;
  Box sources_;
  Box probes_;
  double standoff_;
  double cross_validated_error_;
};

void save(const std::filesystem::path& path, const std::string& method, const FitRequest& request,
          const FitOutcome& outcome) {
  save_model(path, method, "signature", {},
             Scope::of_measurement("magnetostatic", request.background),
             [&](const hdf5::Object& group) {
               group.write_box("sources_m", request.sources);
               group.write_box("probes_m", bounding_box(request.measured.points));
               group.write("standoff_m", std::array{request.standoff()});
               group.write("cross_validated_error",
                           std::array{outcome.explained.error_of(outcome.cross_validated)});
               outcome.fit->save(group.add_group("fit"));
             });
}

const Registration tools("signature", SignatureTools{locate_sources, save});
const Registration model("signature", SurrogateFactory{[](const ModelFile& file) {
                           return std::make_unique<StoredFit>(file);
                         }});

}  // namespace
}  // namespace fluxloop::signature
