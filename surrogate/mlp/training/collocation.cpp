#include "surrogate/mlp/training/collocation.h"

#include <algorithm>

#include "core/vectors.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t most_cases = 1024;
constexpr int most_other_sources = 16;
constexpr int most_tries = 1000;

}  // namespace

CollocationSampler::CollocationSampler(const Study& study, const Settings& settings,
                                       const Encoding& encoding, const std::vector<bool>& trained)
    : study_(&study),
      survey_(&study.survey()),
      settings_(settings.physics),
      encoding_(&encoding),
      residual_(settings_, study.base().problem->times(), *study.base().problem->waveform()),
      streams_{study.base().problem->geometry().dimension(), true},
      points_(encoding.sees_time() ? study.base().problem->times().size() : 1),
      random_(settings.seed, 4),
      envelope_(3 * streams_.count()) {
  for (std::size_t index = 0; index < trained.size(); ++index) {
    if (trained[index]) known_values_.insert(survey_->values[index]);
  }
}

CollocationSampler::SlotWeights CollocationSampler::weigh_slots(
    const Encoding::CaseCode& code) const {
  const std::size_t slots = points_ * encoding_->signals;
  const auto weigh = [&](const std::vector<std::vector<double>>& rows) {
    std::vector<double> sums(rows.size() * slots);
    for (std::size_t m = 0; m < rows.size(); ++m) {
      for (std::size_t i = 0; i < code.signals.size(); ++i)
        sums[m * slots + i % slots] += rows[m][i / encoding_->signals] * code.signals[i];
    }
    return std::vector<float>(sums.begin(), sums.end());
  };
  return {weigh(residual_.of_laplacian), weigh(residual_.of_value)};
}

Case CollocationSampler::case_with(std::span<const double> values) const {
  std::map<std::string, double> changes;
  for (std::size_t k = 0; k < values.size(); ++k)
    changes[study_->design().parameters()[k].key] = values[k];
  return study_->vary(changes);
}

CollocationSampler::KnownCase CollocationSampler::get_to_know(const Case& job,
                                                              std::vector<double> impulse) const {
  KnownCase known{job.problem, encoding_->encode(job), job.problem->conductivities(),
                  std::move(impulse)};
  for (const Parameter& parameter : study_->design().parameters())
    known.values.push_back(job.number(parameter.key));
  const bool shared = !cases_.empty() && cases_.front().code.signals == known.code.signals;
  known.weights = shared ? cases_.front().weights
                         : std::make_shared<const SlotWeights>(weigh_slots(known.code));
  return known;
}

void CollocationSampler::add_case(const Case& job, std::vector<double> impulse) {
  KnownCase known = get_to_know(job, std::move(impulse));
  if (++seen_ <= most_cases) {
    cases_.push_back(std::move(known));
  } else if (const std::size_t slot = random_.below(seen_); slot < most_cases) {
    cases_[slot] = std::move(known);
  }
}

void CollocationSampler::add_other_sources(std::size_t index, const Case& job,
                                           std::span<const double> impulse) {
  const auto& parameters = study_->design().parameters();
  Random random(index, 7);
  for (int i = 0; i < most_other_sources && job.problem->amplitude() != 0; ++i) {
    std::vector<double> values = survey_->values[index];
    const std::vector<double>& other = survey_->values[random.below(survey_->values.size())];
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (parameters[k].role == Role::source) values[k] = other[k];
    }
    if (!known_values_.insert(values).second) continue;
    const Case scaled = case_with(values);
    std::vector<double> own;
    add_scaled(own, scaled.problem->amplitude() / job.problem->amplitude(), impulse);
    add_case(scaled, std::move(own));
  }
}

// A case is kept as its parameters' values, and made anew from those.
void CollocationSampler::exchange(TrainerState& state) {
  const std::size_t width = study_->design().parameters().size();
  std::vector<double> covered;
  for (const auto& values : known_values_)
    covered.insert(covered.end(), values.begin(), values.end());
  state(random_, seen_, turn_, covered);
  for (std::span rest(covered); state.restoring() && !rest.empty(); rest = rest.subspan(width))
    known_values_.emplace(rest.data(), rest.data() + width);
  for (std::size_t i = 0; i < std::min(seen_, most_cases); ++i) {
    KnownCase restored;
    KnownCase& known = state.restoring() ? restored : cases_[i];
    state(known.values, known.impulse);
    if (state.restoring()) cases_.push_back(get_to_know(case_with(known.values), known.impulse));
  }
}

bool CollocationSampler::draw_point(const KnownCase& known, int region, Point& point,
                                    std::span<float> inputs) {
  const Geometry& geometry = known.problem->geometry();
  const std::size_t size = inputs.size() / points_;
  for (int tries = 0; tries < most_tries; ++tries) {
    point = tries < most_tries / 2 ? random_.in(survey_->box)
                                   : geometry.draw_near_material(random_, survey_->finest_scale);
    bool usable = geometry.region_at(point) == region && survey_->box.contains(point);
    for (std::size_t frame = 0; usable && frame < points_; ++frame) {
      usable = encoding_->differentiate(geometry, known.code, {point, frame},
                                        inputs.subspan(frame * size, size), envelope_);
    }
    if (usable) return true;
  }
  return false;
}

// The field is the envelope e times the output c, and lap(e c) = e lap c + 2 grad e . grad c + c
// lap e.
void CollocationSampler::write_operators(const KnownCase& known, double diffusion, float factor,
                                         std::span<float> operators) const {
  const std::size_t signals = encoding_->signals;
  const std::size_t outputs = encoding_->outputs();
  const std::size_t components = outputs / signals;
  const std::size_t last = streams_.count() - 1;
  const std::size_t slots = points_ * signals;
  for (std::size_t row = 0; row < residual_.size() * components; ++row) {
    const std::size_t component = row % components;
    const float* envelope = &envelope_[3 - components + component];
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const float laplacian = factor * known.weights->of_laplacian[row / components * slots + slot];
      const auto value = static_cast<float>(
          factor * diffusion * known.weights->of_value[row / components * slots + slot]);
      float* out = &operators[(row * points_ + slot / signals) * streams_.count() * outputs +
                              component * signals + slot % signals];
      out[0] = laplacian * envelope[3 * last] - value * envelope[0];
      for (std::size_t stream = 1; stream < last; ++stream)
        out[stream * outputs] = 2 * laplacian * envelope[3 * stream];
      out[last * outputs] = laplacian * envelope[0];
    }
  }
}

std::vector<double> CollocationSampler::source_at(const KnownCase& known, int region,
                                                  const Point& point) const {
  if (!encoding_->potential || region == 0) return {};
  if (settings_.source == "exact") {
    const double side = fold(point, known.problem->geometry().mirrors()).current_signs[2];
    return residual_.exact_source(side * known.conductivities[region], known.impulse);
  }
  return residual_.profile_source([&](double omega) {
    return known.problem->amplitude() * known.problem->skin_current(point, omega);
  });
}

void CollocationSampler::draw(Collocation& collocation) {
  const auto places = static_cast<std::size_t>(settings_.points);
  collocation.streams = streams_;
  collocation.points = points_;
  collocation.residuals = residual_.size() * encoding_->outputs() / encoding_->signals;
  const std::size_t inputs = collocation.rows() * encoding_->inputs();
  const std::size_t operators = collocation.residuals * collocation.rows() * encoding_->outputs();
  collocation.inputs.resize(places * inputs);
  collocation.operators.resize(places * operators);
  collocation.sources.assign(places * collocation.residuals, 0);

  const std::size_t first_region = settings_.air ? 0 : 1;
  const std::size_t regions = cases_.front().conductivities.size() - first_region;
  const double area = encoding_->length_scale * encoding_->length_scale;
  // The loss is the sum of the regions' means.
  const double factor =
      settings_.scale *
      std::sqrt(settings_.weight * static_cast<double>(regions) / static_cast<double>(places));
  for (std::size_t place = 0; place < places; ++place) {
    const KnownCase& known = cases_[random_.below(cases_.size())];
    const auto region = static_cast<int>(first_region + turn_++ % regions);
    Point point{};
    // A region that lies outside the sampled box adds nothing.
    const bool found = draw_point(known, region, point,
                                  std::span(collocation.inputs).subspan(place * inputs, inputs));
    write_operators(known, area * mu0 * known.conductivities[region],
                    found ? static_cast<float>(factor) : 0,
                    std::span(collocation.operators).subspan(place * operators, operators));
    const std::vector<double> source = source_at(known, found ? region : 0, point);
    for (std::size_t m = 0; m < source.size(); ++m) {
      collocation.sources[place * collocation.residuals + m] =
          static_cast<float>(factor * area * source[m] / encoding_->field_scale);
    }
  }
}

}  // namespace fluxloop::mlp
