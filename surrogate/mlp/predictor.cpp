#include "surrogate/mlp/predictor.h"

#include <algorithm>
#include <optional>

#include "surrogate/mlp/evaluator.h"

namespace fluxloop::mlp {

Predictor::Predictor(const Encoding& encoding, const PackedNetwork& network,
                     const Geometry& geometry, Encoding::CaseCode code)
    : encoding_(&encoding),
      network_(&network),
      geometry_(&geometry),
      code_(std::move(code)),
      sums_(code_.signals, encoding.signals) {}

template <typename Visit>
void Predictor::for_each_tile(std::span<const Site> sites, Visit&& visit) const {
  std::vector<Site> single_frames;
  for (const Site& site : encoding_->sees_time() ? sites : std::span<const Site>()) {
    for (std::size_t frame = 0; frame < site.frames; ++frame)
      single_frames.push_back({site.point, site.first_frame + frame});
  }
  if (encoding_->sees_time()) sites = single_frames;

  const std::size_t width = encoding_->inputs();
  const std::size_t tile = std::min(sites.size(), FoldedTile::capacity);
  std::vector<float> inputs(tile * width);
  std::vector<float> envelopes(3 * tile);
  for (std::size_t count = 0; !sites.empty(); sites = sites.subspan(count)) {
    count = std::min(sites.size(), tile);
    encoding_->encode_tile(*geometry_, code_, sites.first(count), inputs, envelopes);
    visit(sites.first(count), MatrixView<const float>{inputs.data(), width, count}, envelopes);
  }
}

void Predictor::write_field(std::span<const Site> sites, double* out, double unsampled) const {
  std::optional<Evaluator> evaluator;
  for_each_tile(sites, [&](std::span<const Site> tile, MatrixView<const float> inputs,
                           std::span<const float> envelopes) {
    const std::size_t count = tile.size();
    if (!evaluator) evaluator.emplace(*encoding_, *network_, count);
    const auto outputs = evaluator->run(inputs.t());
    for (std::size_t i = 0; i < count; out += 3 * tile[i++].frames) {
      const Vector3 envelope{envelopes[i], envelopes[count + i],
                             encoding_->potential ? 0 : envelopes[2 * count + i]};
      const double factor = strength() * (geometry_->is_sampled(tile[i].point) ? 1 : unsampled);
      sums_.write(outputs.data + i * outputs.stride, factor * envelope, tile[i], out);
    }
  });
}

std::vector<double> Predictor::field(std::span<const Site> sites, double unsampled) const {
  std::vector<double> flux(3 * count_frames(sites));
  write_field(sites, flux.data(), unsampled);
  return flux;
}

std::vector<double> Predictor::squared_errors(const HeldOutErrors& errors,
                                              std::span<const Site> sites,
                                              std::span<const double> flux) const {
  const double unit = strength() * strength();
  const double per_unit = 1 / unit;
  std::vector<double> squares(sites.size());
  const double* values = flux.data();
  std::array<double, FoldedTile::capacity> distances{};
  for (std::size_t first = 0; first < sites.size(); first += distances.size()) {
    const auto tile = sites.subspan(first, std::min(distances.size(), sites.size() - first));
    encoding_->write_edge_distances(*geometry_, fold_sites(*geometry_, tile), distances.data());
    for (std::size_t i = 0; i < tile.size(); ++i) {
      const double least = errors.at_edge(distances[i]);
      double sum = 0;
      for (std::size_t frame = 0; frame < tile[i].frames; ++frame, values += 3) {
        const Vector3 value{values[0], values[1], values[2]};
        sum += std::max(least, errors.by_magnitude.at_square(per_unit * dot(value, value)));
      }
      squares[first + i] = unit * sum;
    }
  }
  return squares;
}

std::vector<double> Predictor::squared_errors(const ErrorTrees& errors,
                                              std::span<const Site> sites) const {
  std::vector<double> squares(sites.size());
  std::vector<float> features(ErrorTrees::count_features(encoding_->inputs()));
  std::size_t site = 0;
  std::size_t frames_done = 0;
  for_each_tile(sites, [&](std::span<const Site> tile, MatrixView<const float> inputs,
                           std::span<const float> envelopes) {
    for (std::size_t i = 0; i < tile.size(); ++i) {
      for (std::size_t k = 0; k < inputs.rows; ++k) features[k] = inputs.data[k * tile.size() + i];
      features.back() = ErrorTrees::size_of(
          {envelopes[i], envelopes[tile.size() + i], envelopes[2 * tile.size() + i]});
      double weight = 0;
      for (std::size_t frame = 0; frame < tile[i].frames; ++frame) {
        weight += ErrorTrees::weight_of(
            std::span(code_.signals)
                .subspan((tile[i].first_frame + frame) * encoding_->signals, encoding_->signals));
      }
      squares[site] += strength() * strength() * weight * errors.squared_error(features);
      if ((frames_done += tile[i].frames) < sites[site].frames) continue;
      frames_done = 0;
      ++site;
    }
  });
  return squares;
}

}  // namespace fluxloop::mlp
