#include "surrogate/mlp/model.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/model_file.h"
#include "core/registry.h"
#include "surrogate/mlp/evaluator.h"

namespace fluxloop::mlp {
namespace {

/// The error at a few points scatters about the mean over all held-out points.
constexpr double safety_factor = 2;

/// As `combine`, for a run of frames and times the strength.
void combine_frames(const float* outputs, const float* signals, std::size_t count,
                    std::size_t frames, const std::array<float, 3>& envelope, double strength,
                    double* out) {
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (const float value : combine(outputs, {signals + frame * count, count}, envelope.data()))
      *out++ = strength * value;
  }
}

struct Trained {
  explicit Trained(const hdf5::Object& group)
      : encoding(Encoding::load(group.child("encoding"))),
        network(Network::load(group, encoding->inputs(), encoding->outputs())),
        errors{ErrorTable(group.read("squared_error_by_magnitude", ErrorTable::bins)),
               ErrorTable(group.read("squared_error_by_edge_distance", ErrorTable::bins))} {}

  std::unique_ptr<const Encoding> encoding;
  PackedNetwork network;
  HeldOutErrors errors;
};

class Prediction final : public Solution {
 public:
  Prediction(const Trained& model, const Case& job)
      : model_(&model), problem_(job.problem), code_(model.encoding->encode(job)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return predict(code_, sites);
  }

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    if (!code_.familiar) return std::nullopt;
    if (code_.size == 0) return 0;
    const double unit = 1 / (strength() * strength());
    double error = 0;
    double size = 0;
    const double* value = flux.data();
    for (const Site& site : sites) {
      const double least =
          model_->errors.at_edge(model_->encoding->edge_distance(problem_->geometry(), site.point));
      for (std::size_t frame = 0; frame < site.frames; ++frame, value += 3) {
        const double square =
            unit * (value[0] * value[0] + value[1] * value[1] + value[2] * value[2]);
        error += std::max(least, model_->errors.by_magnitude.squared_error(std::sqrt(square)));
        size += square;
      }
    }
    return safety_factor * std::sqrt(error / size) + doubt_between_levels(sites);
  }

 private:
  /// No test case lies between the two values of a sparse parameter. There the answer is in doubt
  /// by up to a quarter of its change from one to the other, and wholly if the geometry differs.
  [[nodiscard]] double doubt_between_levels(std::span<const Site> sites) const {
    double doubt = 0;
    for (std::size_t i = 0; i < code_.parameters.size(); ++i) {
      if (!model_->encoding->parameters[i].sparse) continue;
      Encoding::CaseCode low = code_;
      Encoding::CaseCode high = code_;
      low.parameters[i] = -1;
      high.parameters[i] = 1;
      const double between = std::max(0.0, 1 - std::pow(code_.parameters[i], 2)) / 4;
      if (between > 1e-6 && model_->encoding->parameters[i].moves_faces) return INFINITY;
      doubt += between * relative_error(predict(low, sites), predict(high, sites));
    }
    return doubt;
  }

  /// In T.
  [[nodiscard]] double strength() const {
    const Encoding& encoding = *model_->encoding;
    return code_.size * encoding.field_scale / (encoding.potential ? encoding.length_scale : 1);
  }

  [[nodiscard]] std::vector<double> predict(const Encoding::CaseCode& code,
                                            std::span<const Site> sites) const {
    const Encoding& encoding = *model_->encoding;
    const Geometry& geometry = problem_->geometry();
    std::vector<Site> single_frames;
    for (const Site& site : encoding.sees_time() ? sites : std::span<const Site>()) {
      for (std::size_t frame = 0; frame < site.frames; ++frame)
        single_frames.push_back({site.point, site.first_frame + frame});
    }
    if (encoding.sees_time()) sites = single_frames;

    const std::size_t width = encoding.inputs();
    const std::size_t tile = std::min(sites.size(), ForwardPass::tile);
    Evaluator evaluator(encoding, model_->network, tile);
    std::vector<float> inputs(tile * width);
    std::vector<std::array<float, 3>> envelopes(tile);
    std::size_t rows = 0;
    for (const Site& site : sites) rows += site.frames;
    std::vector<double> field(3 * rows);
    double* out = field.data();
    for (std::size_t count = 0; !sites.empty(); sites = sites.subspan(count)) {
      count = std::min(sites.size(), tile);
      for (std::size_t i = 0; i < count; ++i) {
        encoding.encode(geometry, code, sites[i], std::span(inputs).subspan(i * width),
                        envelopes[i]);
        if (encoding.potential) envelopes[i][2] = 0;
        if (!geometry.is_sampled(sites[i].point)) envelopes[i].fill(std::nanf(""));
      }
      const auto outputs = evaluator.run({inputs.data(), count, width});
      for (std::size_t i = 0; i < count; out += 3 * sites[i++].frames) {
        const auto signals = std::span(code.signals)
                                 .subspan(sites[i].first_frame * encoding.signals,
                                          sites[i].frames * encoding.signals);
        combine_frames(outputs.data + i * outputs.stride, signals.data(), encoding.signals,
                       sites[i].frames, envelopes[i], strength(), out);
      }
    }
    return field;
  }

  const Trained* model_;
  std::shared_ptr<const Problem> problem_;
  Encoding::CaseCode code_;
};

class Model final : public FieldModel {
 public:
  explicit Model(const hdf5::Object& group) : trained_(group) {}

  std::unique_ptr<Solution> solve(const Case& job) override {
    return std::make_unique<Prediction>(trained_, job);
  }

 private:
  Trained trained_;
};

const Registration registration("mlp", SurrogateFactory{[](const ModelFile& file) {
                                  return std::make_unique<Model>(file.content);
                                }});

}  // namespace

void save(const hdf5::Object& group, const Encoding& encoding, const Network& network,
          const HeldOutErrors& errors) {
  encoding.save(group.add_group("encoding"));
  network.save(group);
  group.write("squared_error_by_magnitude", errors.by_magnitude.values());
  group.write("squared_error_by_edge_distance", errors.by_edge_distance.values());
}

}  // namespace fluxloop::mlp
