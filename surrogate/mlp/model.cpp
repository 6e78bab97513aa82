#include "surrogate/mlp/model.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/model_file.h"
#include "core/registry.h"
#include "surrogate/mlp/evaluator.h"
#include "surrogate/mlp/frame_sums.h"

namespace fluxloop::mlp {
namespace {

/// The error at a few points scatters about the mean over all held-out points.
constexpr double safety_factor = 2;
/// Beyond this many sites, the estimate looks at only one in so many of each one's frames, by
/// turns.
constexpr std::size_t many_sites = 256;
constexpr std::size_t frames_per_look = 16;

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
      : model_(&model),
        problem_(job.problem),
        code_(model.encoding->encode(job)),
        sums_(code_.signals, model.encoding->signals) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return predict(code_, sites);
  }

  void write_flux_density(std::span<const Site> sites, std::span<double> out) const override {
    predict(code_, sites, out.data());
  }

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    if (!code_.familiar || !model_->encoding->is_in_trained_range(code_)) return std::nullopt;
    if (code_.size == 0) return 0;
    const Geometry& geometry = problem_->geometry();
    const double unit = 1 / (strength() * strength());
    double error = 0;
    double size = 0;
    const std::size_t every = sites.size() > many_sites ? frames_per_look : 1;
    const double* values = flux.data();
    std::array<double, FoldedTile::capacity> distances{};
    for (std::size_t first = 0; first < sites.size(); first += distances.size()) {
      const auto tile = sites.subspan(first, std::min(distances.size(), sites.size() - first));
      model_->encoding->write_edge_distances(geometry, fold_sites(geometry, tile),
                                             distances.data());
      for (std::size_t i = 0; i < tile.size(); values += 3 * tile[i++].frames) {
        const double least = model_->errors.at_edge(distances[i]);
        for (std::size_t frame = (first + i) % std::min(every, tile[i].frames);
             frame < tile[i].frames; frame += every) {
          // A large answer has left the cache, so fetch this frame of the site whose turn it is
          // next.
          __builtin_prefetch(values + std::min<std::size_t>(3 * (every * tile[i].frames + frame),
                                                            &flux.back() - values));
          const Vector3 value{values[3 * frame], values[3 * frame + 1], values[3 * frame + 2]};
          const double square = unit * dot(value, value);
          error += std::max(least, model_->errors.by_magnitude.at_square(square));
          size += square;
        }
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
  [[nodiscard]] double strength() const { return code_.size * model_->encoding->flux_scale(); }

  [[nodiscard]] std::vector<double> predict(const Encoding::CaseCode& code,
                                            std::span<const Site> sites) const {
    std::vector<double> field(3 * count_frames(sites));
    predict(code, sites, field.data());
    return field;
  }

  void predict(const Encoding::CaseCode& code, std::span<const Site> sites, double* out) const {
    const Encoding& encoding = *model_->encoding;
    const Geometry& geometry = problem_->geometry();
    std::vector<Site> single_frames;
    for (const Site& site : encoding.sees_time() ? sites : std::span<const Site>()) {
      for (std::size_t frame = 0; frame < site.frames; ++frame)
        single_frames.push_back({site.point, site.first_frame + frame});
    }
    if (encoding.sees_time()) sites = single_frames;

    const std::size_t width = encoding.inputs();
    const std::size_t tile = std::min(sites.size(), FoldedTile::capacity);
    Evaluator evaluator(encoding, model_->network, tile);
    std::vector<float> inputs(tile * width);
    std::vector<float> envelopes(3 * tile);
    const double scale = strength();
    for (std::size_t count = 0; !sites.empty(); sites = sites.subspan(count)) {
      count = std::min(sites.size(), tile);
      encoding.encode_tile(geometry, code, sites.first(count), inputs, envelopes);
      const auto outputs = evaluator.run(MatrixView<const float>{inputs.data(), width, count}.t());
      for (std::size_t i = 0; i < count; out += 3 * sites[i++].frames) {
        const Vector3 envelope{envelopes[i], envelopes[count + i],
                               encoding.potential ? 0 : envelopes[2 * count + i]};
        const double factor = geometry.is_sampled(sites[i].point) ? scale : NAN;
        sums_.write(outputs.data + i * outputs.stride, factor * envelope, sites[i], out);
      }
    }
  }

  const Trained* model_;
  std::shared_ptr<const Problem> problem_;
  Encoding::CaseCode code_;
  FrameSums sums_;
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
