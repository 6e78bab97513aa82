#pragma once

#include <set>

#include "core/random.h"
#include "core/trainer_state.h"
#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/training/batch.h"
#include "surrogate/mlp/training/diffusion_residual.h"

namespace fluxloop::mlp {

/// Draws the places at which the physics loss is taken: in each region by turns, in a random one of
/// the trained cases, and evenly within the region.
///
/// Within a region of constant conductivity, A_z obeys the diffusion equation with a source, and
/// each component of B obeys its curl, which has none.
class CollocationSampler {
 public:
  /// The study and the encoding must outlive this.
  CollocationSampler(const Study& study, const Settings& settings, const Encoding& encoding,
                     const std::vector<bool>& trained);

  /// Keeps a bounded, uniform sample of the cases.
  void add_case(const Case& job, std::vector<double> impulse);
  /// Adds the same device under sources with which it is not trained. The impulse is proportional
  /// to the current, so the equation is known exactly there though no label is.
  void add_other_sources(std::size_t index, const Case& job, std::span<const double> impulse);
  void draw(Collocation& collocation);
  void exchange(TrainerState& state);

 private:
  /// The residuals' weights on a slot: a frame if the network sees the time, and otherwise a
  /// signal.
  struct SlotWeights {
    std::vector<float> of_laplacian;  ///< [residual][slot]
    std::vector<float> of_value;
  };
  struct KnownCase {
    std::shared_ptr<const Problem> problem;
    Encoding::CaseCode code;
    std::vector<double> conductivities;
    std::vector<double> impulse;
    std::vector<double> values;  ///< Of the parameters.
    std::shared_ptr<const SlotWeights> weights;
  };

  [[nodiscard]] Case case_with(std::span<const double> values) const;
  [[nodiscard]] KnownCase get_to_know(const Case& job, std::vector<double> impulse) const;
  [[nodiscard]] SlotWeights weigh_slots(const Encoding::CaseCode& code) const;
  [[nodiscard]] bool draw_point(const KnownCase& known, int region, Point& point,
                                std::span<float> inputs);
  void write_operators(const KnownCase& known, double diffusion, float factor,
                       std::span<float> operators) const;
  [[nodiscard]] std::vector<double> source_at(const KnownCase& known, int region,
                                              const Point& point) const;

  const Study* study_;
  const Survey* survey_;
  std::set<std::vector<double>>
      known_values_;  ///< Of the parameters in the cases that are covered.
  PhysicsSettings settings_;
  const Encoding* encoding_;
  DiffusionResidual residual_;
  Streams streams_;
  std::size_t points_;
  Random random_;
  std::vector<KnownCase> cases_;
  std::size_t seen_ = 0;
  std::size_t turn_ = 0;
  std::vector<float> envelope_;  ///< [stream][component], at the last point drawn.
};

}  // namespace fluxloop::mlp
