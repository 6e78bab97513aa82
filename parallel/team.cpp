#include "parallel/team.h"

#include "core/error.h"

namespace fluxloop {

Team::Team(World members, ServantFactory factory)
    : members_(std::move(members)), factory_(std::move(factory)) {}

Team::~Team() {
  if (members_.rank() == 0) std::ignore = members_.scatter({});
}

std::string Team::ask(std::vector<std::string> requests) {
  return answer(members_.scatter(std::move(requests)));
}

// Any other error is this rank's alone, and ends the process, upon which the launcher ends the job.
void Team::serve() noexcept {
  for (std::string request; !(request = members_.scatter({})).empty();) {
    try {
      answer(request);
    } catch (const InputError&) {  // The leader has these too, and decides what follows.
    } catch (const RunError&) {
    }
  }
}

std::string Team::answer(const std::string& request) {
  if (!servant_) {
    Servant made;
    members_.together([&] { made = factory_.make(members_); });
    servant_ = std::move(made);
  }
  std::string own;
  members_.in_step([&] { own = servant_(request); });
  return members_.gather(own);
}

}  // namespace fluxloop
