#include "surrogate/signature/model.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/model_file.h"
#include "core/registry.h"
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
    if (const std::vector<double> deviations = fit_->deviations(points); !deviations.empty()) {
      return safety_factor * std::sqrt(inner(deviations, deviations) / inner(flux, flux));
    }
    const auto tested = [&](const Point& point) {
      return is_tested_at(*fit_, sources_, standoff_, probes_, point);
    };
    return std::ranges::all_of(points, tested) ? safety_factor * cross_validated_error_ : unknown;
  }

 private:
  std::shared_ptr<const SignatureFit> fit_;
  Box sources_;
  Box probes_;
  double standoff_;
  double cross_validated_error_;
};

void save(const std::filesystem::path& path, const std::string& method, const FitRequest& request,
          const FitOutcome& outcome) {
  save_model(path, method, "signature", {}, Scope::of_measurement("magnetostatic"),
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
