#include "surrogate/mlp/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"
#include "core/model_file.h"
#include "core/registry.h"
#include "core/result_error.h"
#include "core/revised_problem.h"
#include "surrogate/mlp/interpolation_check.h"

namespace fluxloop::mlp {
namespace {

/// The error at one probe scatters about the root mean square of such probes. Over the frames of
/// a pulse some of that scatter averages out.
constexpr double safety_factor = 2.25;
constexpr double safety_factor_over_a_pulse = 2;
/// Likewise that of interpolation, about its root mean square over the reference points.
constexpr double interpolation_factor = 3;
/// Formats 1 and 2 tell neither which cases were held out, nor how the error varies with the case.
constexpr double rebuilt_interpolation_factor = 6;
/// Beyond this many sites, the estimate looks at only one of each site's frames, by turns.
constexpr std::size_t many_sites = 256;

/// The network's errors at the cases that it was trained and tested on.
struct MeasuredErrors {
  /// A cloud needs only their mean, which the tables give quickly.
  std::vector<double> operator()(const Predictor& predictor, std::span<const Site> sites,
                                 std::span<const double> flux) const {
    return trees && sites.size() <= most_single_probes
               ? predictor.squared_errors(*trees, sites)
               : predictor.squared_errors(tables, sites, flux);
  }

  HeldOutErrors tables;
  std::optional<ErrorTrees> trees;  ///< Formats 1 and 2 have none.
};

struct Trained {
  explicit Trained(const ModelFile& file)
      : revision(StoredStudy::revision_of(file.file)),
        encoding(Encoding::load(file.content.child("encoding"))),
        network(Network::load(file.content, encoding->inputs(), encoding->outputs())),
        errors{
            {ErrorTable(file.content.read("squared_error_by_magnitude", ErrorTable::bins)),
             ErrorTable(file.content.read("squared_error_by_edge_distance", ErrorTable::bins))}} {
    if (file.content.has("error_trees"))
      errors.trees.emplace(file.content.child("error_trees"), encoding->inputs());
    if (file.content.has("interpolation")) {
      interpolation.emplace(*encoding, network, file.content.child("interpolation"));
    } else if (!encoding->parameters.empty()) {
      rebuild_interpolation(file);
    }
  }

  /// Formats 1 and 2 have only the study, each of whose cases was either trained or tested on.
  void rebuild_interpolation(const ModelFile& file) {
    const StoredStudy stored(file.file);
    Node document = stored.document(file.name);
    for (const char* key : {"dataset", "surrogates", "output"})
      apply_override(document, fmt::format("{}=null", key));
    try {
      const Study study(std::move(document), InputFiles(stored.files));
      std::vector<std::size_t> cases(study.design().size());
      std::iota(cases.begin(), cases.end(), 0);
      interpolation.emplace(*encoding, network, errors, study, cases, file.scope.box());
    } catch (const InputError&) {
      // Format 1 has no copies of the study's files. Without them only its ranges are known.
      if (file.file.has("inputs")) throw;
    }
  }

  int revision;  ///< Of the physics that it has learned.
  std::unique_ptr<const Encoding> encoding;
  PackedNetwork network;
  MeasuredErrors errors;
  std::optional<InterpolationCheck> interpolation;  ///< None if only the sources were swept.
};

class Prediction final : public Solution {
 public:
  Prediction(const Trained& model, const Case& job)
      : model_(&model),
        problem_(job.problem),
        predictor_(predictor_for(model.encoding->encode(job))) {
    const Encoding::CaseCode& code = predictor_.code();
    if (problem_->waveform() != nullptr && problem_->times().size() > 1)
      factor_ = safety_factor_over_a_pulse;
    is_known_ = code.familiar && model.encoding->is_in_trained_range(code);
    if (const auto* revised = dynamic_cast<const RevisedProblem*>(problem_.get()))
      omitted_ = model.revision == 1 ? revised->error_of_first_revision() : 0;
    if (!is_known_ || code.size == 0 || !model.interpolation) return;
    const double doubt = model.interpolation->doubt(problem_->geometry(), code);
    factor_ = std::hypot(
        factor_,
        (model.errors.trees ? interpolation_factor : rebuilt_interpolation_factor) * doubt);
  }

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return predictor_.field(sites, NAN);
  }

  void write_flux_density(std::span<const Site> sites, std::span<double> out) const override {
    predictor_.write_field(sites, out.data(), NAN);
  }

  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    if (!is_known_) return std::nullopt;
    if (predictor_.code().size == 0) return 0;
    if (sites.size() <= many_sites || flux.size() == 3 * sites.size()) return estimate(sites, flux);
    std::vector<Site> looks(sites.size());
    std::vector<double> seen(3 * sites.size());
    for (std::size_t i = 0; i < sites.size(); flux = flux.subspan(3 * sites[i++].frames)) {
      const std::size_t frame = i % sites[i].frames;
      looks[i] = {sites[i].point, sites[i].first_frame + frame};
      std::copy_n(&flux[3 * frame], 3, &seen[3 * i]);
    }
    return estimate(looks, seen);
  }

 private:
  [[nodiscard]] Predictor predictor_for(Encoding::CaseCode code) const {
    return {*model_->encoding, model_->network, problem_->geometry(), std::move(code)};
  }

  [[nodiscard]] double estimate(std::span<const Site> sites, std::span<const double> flux) const {
    const ResultScale scale(*problem_, *this);
    std::vector<double> squares = model_->errors(predictor_, sites, flux);
    for (double& square : squares) square *= factor_ * factor_;
    return scale.worst_error(sites, flux, squares) + doubt_between_levels(scale, sites) + omitted_;
  }

  /// No test case lies between the two values of a sparse parameter, and they show no curvature.
  /// There the answer is in doubt by up to a quarter of its change from one to the other, and
  /// wholly if the geometry differs.
  [[nodiscard]] double doubt_between_levels(const ResultScale& scale,
                                            std::span<const Site> sites) const {
    const Encoding::CaseCode& code = predictor_.code();
    double doubt = 0;
    for (std::size_t i = 0; i < code.parameters.size(); ++i) {
      const double between = (1 - std::pow(code.parameters[i], 2)) / 4;
      if (!model_->encoding->parameters[i].sparse || between <= 1e-6) continue;
      if (model_->encoding->parameters[i].moves_faces) return INFINITY;
      const auto field_at = [&](float level) {
        Encoding::CaseCode moved = code;
        moved.parameters[i] = level;
        return predictor_for(std::move(moved)).field(sites, NAN);
      };
      doubt += between * scale.worst_error(sites, flux_density(sites),
                                           squared_differences(sites, field_at(-1), field_at(1)));
    }
    return doubt;
  }

  const Trained* model_;
  std::shared_ptr<const Problem> problem_;
  Predictor predictor_;
  bool is_known_ = false;
  double factor_ = safety_factor;  ///< On the measured errors, in this case.
  double omitted_ = 0;             ///< The share of the field that its data lacked.
};

class Model final : public FieldModel {
 public:
  explicit Model(const ModelFile& file) : trained_(file) {}

  std::unique_ptr<Solution> solve(const Case& job) override {
    return std::make_unique<Prediction>(trained_, job);
  }

 private:
  Trained trained_;
};

const Registration registration("mlp", SurrogateFactory{[](const ModelFile& file) {
                                  return std::make_unique<Model>(file);
                                }});

}  // namespace

void save(const hdf5::Object& group, const Encoding& encoding, const Network& network,
          const HeldOutErrors& tables, const ErrorTrees& trees, const Study& study,
          const std::vector<std::size_t>& known_cases) {
  encoding.save(group.add_group("encoding"));
  network.save(group);
  group.write("squared_error_by_magnitude", tables.by_magnitude.values());
  group.write("squared_error_by_edge_distance", tables.by_edge_distance.values());
  trees.save(group.add_group("error_trees"));
  if (encoding.parameters.empty()) return;
  const PackedNetwork packed(network);
  InterpolationCheck(encoding, packed, MeasuredErrors{tables, trees}, study, known_cases,
                     study.survey().box)
      .save(group.add_group("interpolation"));
}

}  // namespace fluxloop::mlp
