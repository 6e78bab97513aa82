#include "app/extrapolation_input.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/probes.h"
#include "core/registry.h"
#include "core/text.h"
#include "core/units.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

constexpr std::size_t fewest_probes = 10;
constexpr std::size_t fewest_values = 24;

std::vector<double> parse_list(std::string_view option, const std::string& text, std::size_t count,
                               std::string_view unit) {
  const std::vector<std::string> items = split(text, ',');
  std::vector<double> values;
  try {
    if (items.size() != count) throw InputError("give {} numbers with commas between them.", count);
    for (const std::string& item : items) values.push_back(parse_quantity(item, unit));
  } catch (const InputError& error) {
    throw InputError("{} {}: {}", option, text, error.what());
  }
  return values;
}

Box parse_box(const std::string& text) {
  const std::vector<double> bounds = parse_list("--hull-box", text, 6, "m");
  const Box box{{bounds[0], bounds[2], bounds[4]}, {bounds[1], bounds[3], bounds[5]}};
  if (box.size(box.axes_by_size()[0]) < 0 || !(box.diagonal() > 0 && box.diagonal() < 1e7)) {
    throw InputError(
        "--hull-box {}: each lower bound must come before its upper bound: X0,X1,Y0,Y1,Z0,Z1.",
        text);
  }
  return box;
}

/// A signature fades away from the hull, so most probes cannot share a field as strong as a
/// component of the Earth's.
void refuse_earths_field(const Measurement& measured, bool subtracted) {
  const auto [common, scatter] = measured.median_and_scatter();
  if (norm(common) < 3e-6 || norm(common) > 100e-6 || norm(scatter) > norm(common) / 2) return;
  if (subtracted) {
    throw InputError(
        "{}: less the --background, the values still share about ({:.0f}, {:.0f}, {:.0f}) nT. "
        "Correct it, or "
        "leave it out if the Earth's field was taken out already.",
        measured.source, 1e9 * common[0], 1e9 * common[1], 1e9 * common[2]);
  }
  throw InputError(
      "{}: the values seem to contain the Earth's field, about ({:.0f}, {:.0f}, {:.0f}) nT. Give "
      "the field "
      "without the hull as --background BXnT,BYnT,BZnT; or 0,0,0 if this is the signature alone.",
      measured.source, 1e9 * common[0], 1e9 * common[1], 1e9 * common[2]);
}

void read_signature(InputFiles& files, const Arguments& arguments, FitRequest& request) {
  Measurement& measured = request.measured =
      read_measurement(arguments.measured, files.text(arguments.measured));
  const std::size_t places = std::set<Point>(measured.points.begin(), measured.points.end()).size();
  if (places < fewest_probes || measured.count() < fewest_values) {
    throw InputError(
        "{}: {} probes with {} values are too few. Add probes: a fit needs at least {}, with {} "
        "values.",
        measured.source, places, measured.count(), fewest_probes, fewest_values);
  }
  std::vector<double> background(3);
  if (!arguments.background.empty())
    background = parse_list("--background", arguments.background, 3, "T");
  if (std::hypot(background[0], background[1], background[2]) > 1) {
    throw InputError(
        "--background {}: a bare number is in T. Write each with its unit, as in 30000nT.",
        arguments.background);
  }
  for (std::size_t i = 0; i < measured.flux.size(); ++i) measured.flux[i] -= background[i % 3];
  if (arguments.background.empty() || background != std::vector<double>(3))
    refuse_earths_field(measured, !arguments.background.empty());
  if (!(measured.root_mean_square() > 1e-20 && measured.root_mean_square() < 1e3)) {
    throw InputError(
        "{}: the field is zero at every probe, or beyond all bounds. Check its columns and their "
        "units.",
        measured.source);
  }
  if (background != std::vector<double>(3))
    request.background = Vector3{background[0], background[1], background[2]};
}

void refuse_points_among_sources(const Box& sources, bool given, const std::string& file,
                                 std::span<const Point> points) {
  const auto inside = std::ranges::find_if(points, [&](const Point& point) {
    return sources.distance(point) <= 1e-9 * sources.diagonal();
  });
  if (inside == points.end()) return;
  throw InputError(
      "{}: point {} at {} lies among the sources, which are {} within {}. Remove it, or give a "
      "tighter --hull-box.",
      file, inside - points.begin() + 1, describe(*inside),
      given ? "said to lie" : "estimated to lie", describe(sources));
}

}  // namespace

void read_fit_settings(Section& top, const std::string& method, FitRequest& request) {
  top.add(
      "seed", request.seed,
      {.minimum = 0, .doc = "Chooses the folds, the first weights and the search's candidates."});
  top.section(method, Role::none, [&](Section& section) {
    request.settings = find_registered<SignatureMethod>(method)->read(section);
  });
}

ExtrapolationInput::ExtrapolationInput(const Arguments& arguments)
    : method(lower_case(arguments.method)) {
  if (find_registered<SignatureMethod>(method) == nullptr) {
    throw InputError("--method {}: it is unknown. {}", arguments.method,
                     suggest(method, registered_names<SignatureMethod>()));
  }
  Node document{.kind = Node::Kind::map, .place = "--set"};
  for (const std::string& assignment : arguments.overrides) apply_override(document, assignment);
  Reading reading;
  resolved = to_yaml(Section::read(document, reading,
                                   [&](Section& top) { read_fit_settings(top, method, request); }));

  read_signature(files, arguments, request);
  points = read_probe_table({arguments.points, files.text(arguments.points)}).points;
  const bool given = !arguments.hull_box.empty();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!request.measured.component(axis).empty()) continue;
    if (!find_registered<SignatureMethod>(method)->infers_components) {
      throw InputError(
          "{}: it has no values of B{}, and {} cannot infer them. Add that column, or use --method "
          "bayesian.",
          arguments.measured.string(), "xyz"[axis], method);
    }
    warnings.push_back(
        fmt::format("the table has no values of B{}, so that component is inferred.", "xyz"[axis]));
  }
  const SourceEstimate sources = given ? SourceEstimate{parse_box(arguments.hull_box)}
                                       : signature_tools().locate_sources(request.measured);
  request.sources = sources.box;
  if (sources.side_assumed) {
    warnings.emplace_back(
        "the values fit sources on either side of the probes, and the side nearer to the origin "
        "was taken. If that is wrong, give --hull-box.");
  }
  refuse_points_among_sources(request.sources, given, arguments.measured, request.measured.points);
  refuse_points_among_sources(request.sources, given, arguments.points, points);
}

}  // namespace fluxloop
