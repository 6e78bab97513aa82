#include "app/report/signature_report.h"

#include "app/report/page.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_points = 3000;

Json describe_points(
    std::span<const Point> points,
    std::initializer_list<std::pair<const char*, std::span<const double>>> fields) {
  const std::size_t stride = (points.size() - 1) / most_points + 1;
  std::vector<double> coordinates;
  for (const Point& point : points)
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  Json json{{"stride", stride}, {"points", thinned(coordinates, 3, stride)}};
  for (const auto& [name, values] : fields) json[name] = thinned(values, 3, stride);
  return json;
}

}  // namespace

void write_signature_report(const std::filesystem::path& path, const ExtrapolationInput& input,
                            const Json& summary, const FittedFields& fields) {
  const Measurement& measured = input.request.measured;
  write_page(path, "signature.js",
             {{"source", measured.source},
              {"study", input.resolved},
              {"summary", summary},
              {"measured", describe_points(measured.points, {{"flux", measured.flux},
                                                             {"fitted", fields.at_probes}})},
              {"predicted", describe_points(input.points, {{"flux", fields.predicted},
                                                           {"deviations", fields.deviations}})}});
}

}  // namespace fluxloop
