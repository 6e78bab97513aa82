#include "surrogate/mlp/encoding.h"

#include <map>
#include <set>

#include "surrogate/mlp/feature_encoding.h"
#include "surrogate/mlp/plain_encoding.h"

namespace fluxloop::mlp {

std::unique_ptr<Encoding> Encoding::make(const Study& study, const Settings& settings) {
  if (settings.inputs == "plain") return std::make_unique<PlainEncoding>(study, settings);
  return std::make_unique<FeatureEncoding>(study, settings.delays);
}

std::unique_ptr<Encoding> Encoding::load(const hdf5::Object& group) {
  if (group.has("mixing")) return std::make_unique<FeatureEncoding>(group);
  return std::make_unique<PlainEncoding>(group);
}

Encoding::Encoding(const Study& study,
                   const std::function<std::vector<Setting>(const Case&)>& settings_of) {
  const Survey& survey = study.survey();
  const std::size_t shortest =
      survey.box.axes_by_size()[3 - study.base().problem->geometry().dimension()];
  length_scale = 0.8 * std::min(survey.finest_scale, survey.box.size(shortest) / 10);

  std::map<std::string, std::set<double>> levels;
  std::map<std::string, Role> roles;
  for (std::size_t index = 0; index < study.design().size(); ++index) {
    for (const Setting& setting : settings_of(study.make_case(index))) {
      levels[setting.key].insert(setting.number.value_or(0));
      roles[setting.key] = setting.role;
    }
  }
  for (const auto& [key, values] : levels) {
    if (values.size() > 1)
      parameters.push_back({key, *values.begin(), *values.rbegin(), values.size() == 2,
                            roles[key] == Role::geometry});
  }
}

Encoding::Encoding(const hdf5::Object& group)
    : length_scale(group.read("length_scale_m", 1)[0]),
      signals(group.integer("signals")),
      field_scale(group.read("field_scale_T", 1)[0]) {
  const auto keys = group.read_texts("parameter_key");
  const auto ranges = group.read("parameter_range", 4 * keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    parameters.push_back({keys[i], ranges[4 * i], ranges[4 * i + 1], ranges[4 * i + 2] != 0,
                          ranges[4 * i + 3] != 0});
  }
  if (group.has("trained_range")) trained_range_ = group.read("trained_range", 2 * keys.size());
}

void Encoding::widen_trained_range(const CaseCode& code) {
  for (std::size_t i = 0; i < code.parameters.size(); ++i) {
    trained_range_.resize(std::max(trained_range_.size(), 2 * i + 2), code.parameters[i]);
    trained_range_[2 * i] = std::min<double>(trained_range_[2 * i], code.parameters[i]);
    trained_range_[2 * i + 1] = std::max<double>(trained_range_[2 * i + 1], code.parameters[i]);
  }
}

bool Encoding::is_in_trained_range(const CaseCode& code) const {
  for (std::size_t i = 0; 2 * i < trained_range_.size(); ++i) {
    if (code.parameters[i] < trained_range_[2 * i] ||
        code.parameters[i] > trained_range_[2 * i + 1])
      return false;
  }
  return true;
}

void Encoding::write_edge_distances(const Geometry& geometry, const FoldedTile& tile,
                                    double* distances) const {
  if (const auto* tiled = dynamic_cast<const TiledGeometry*>(&geometry)) {
    tiled->write_edge_distances(tile, distances);
  } else {
    for (std::size_t i = 0; i < tile.size(); ++i) distances[i] = geometry.edge_distance(tile[i]);
  }
  const double per_length = 1 / length_scale;
  for (double& distance : std::span(distances, tile.size()))
    distance = std::min(distance * per_length, 100.0);
}

double Encoding::edge_distance(const Geometry& geometry, const Site& site) const {
  double distance = 0;
  write_edge_distances(geometry, fold_sites(geometry, {&site, 1}), &distance);
  return distance;
}

void Encoding::save(const hdf5::Object& group) const {
  std::vector<std::string> keys;
  std::vector<double> ranges;
  for (const Input& input : parameters) {
    keys.push_back(input.key);
    ranges.insert(ranges.end(),
                  {input.low, input.high, input.sparse ? 1.0 : 0.0, input.moves_faces ? 1.0 : 0.0});
  }
  if (!trained_range_.empty()) group.write("trained_range", trained_range_, {keys.size(), 2});
  group.write("parameter_key", keys);
  group.write("parameter_range", ranges, {keys.size(), 4});
  group.write("length_scale_m", {&length_scale, 1});
  group.write("field_scale_T", {&field_scale, 1});
  group.set("signals", static_cast<int>(signals));
}

}  // namespace fluxloop::mlp
