// A plugin that takes the place of the solver of eddy currents. The environment steers it, so that
// the study stays the same:
//   FAKE_LOG      a file that gets a line "PID SCALE" as each case starts
//   FAKE_SECONDS  how long a case takes
//   FAKE_THROWS   a current's scale at which it throws
//   FAKE_NAN      one at which its field is not a number
//   FAKE_DIES     one at which it kills its process
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "core/error.h"
#include "core/registry.h"
#include "tests/support/labeller.h"

namespace fluxloop::test {
namespace {

double from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtod(text, nullptr) : NAN;
}

class FakeSolver final : public FieldModel {
 public:
  std::unique_ptr<Solution> solve(const Case& job) override {
    const double scale = job.number("excitation.scale");
    if (const char* log = std::getenv("FAKE_LOG"))
      std::ofstream(log, std::ios::app) << fmt::format("{} {}\n", getpid(), scale);
    if (scale == from_environment("FAKE_DIES")) std::raise(SIGKILL);
    if (const double seconds = from_environment("FAKE_SECONDS"); seconds > 0)
      usleep(static_cast<useconds_t>(1e6 * seconds));
    if (scale == from_environment("FAKE_THROWS")) throw RunError("it \"diverged\",\nbadly.");
    return std::make_unique<Labeller>(scale == from_environment("FAKE_NAN") ? NAN : scale,
                                      job.problem->times().size());
  }
};

const Registration registration("eddy_current", SolverFactory{[](double /*finest_scale*/) {
                                  return std::make_unique<FakeSolver>();
                                }});

}  // namespace
}  // namespace fluxloop::test
