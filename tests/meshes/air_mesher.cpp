#include "meshes/air_mesher.h"

#include <clocale>

#include "meshes/msh_file.h"
#include "tests/support/meshed.h"

namespace fluxloop {
namespace {

TEST(AirMesher, TheLocaleIsAsItWas) {
  const test::Meshed folder("ball", "-setnumber air 0 -setnumber size 1");
  const Mesh plating = read_msh("m.msh", test::content(folder / "m.msh"));
  const std::string before = std::setlocale(LC_ALL, nullptr);
  EXPECT_GT(with_air(plating, 1).nodes.size(), plating.nodes.size());
  EXPECT_EQ(std::setlocale(LC_ALL, nullptr), before);
}

}  // namespace
}  // namespace fluxloop
