// Seeded fuzzing. Whatever a reader is given, it reads it or throws an InputError; any other
// exception fails the test, and the sanitizers see the rest.
#include <gmock/gmock.h>

#include <cmath>

#include "core/error.h"
#include "core/observations.h"
#include "core/signature.h"
#include "core/units.h"
#include "fluxloop/model.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using Reader = std::function<void(const std::string&)>;

/// With a few runs of bytes replaced, dropped or repeated.
std::string mangled(std::string text, Random& random) {
  static const std::array<std::string, 28> pieces{
      ",", ";", "\t", "\"", "\n", "\r", "#", ".", "-", "e",   " ",     "0",      "7",    "(",
      "[", "]", "{",  "}",  ":",  "=",  "/", "_", "m", "nan", "1e308", "1e-320", "null", "\xb5"};
  for (std::size_t i = 1 + random.below(3); i-- > 0;) {
    const std::size_t at = random.below(text.size() + 1);
    const std::size_t kind = random.below(4);
    const std::string piece = kind == 0   ? text.substr(random.below(text.size() + 1), 12)
                              : kind == 1 ? ""
                                          : pieces[random.below(pieces.size())];
    text.replace(at, random.below(4), piece);
  }
  return text;
}

/// Some of the trials must be read and some refused, or they would test little.
void fuzz(const std::string& clean, int trials, const Reader& read) {
  ASSERT_EQ(test::input_error([&] { read(clean); }), "");
  Random random(7, clean.size());
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::string text = mangled(clean, random);
    ASSERT_NO_THROW(refused += test::input_error([&] { read(text); }).empty() ? 0 : 1)
        << text.substr(0, 2000);
  }
  EXPECT_GT(refused, 0) << clean.substr(0, 200);
  EXPECT_LT(refused, trials) << clean.substr(0, 200);
}

/// Reads an example, with the text as the file that its `key` names.
Reader as_file_of(const std::string& example, const std::string& key) {
  return [=](const std::string& text) {
    Node document = load_document(test::source("examples/" + example + ".yaml"));
    apply_override(document, "sweep=null");
    apply_override(document, key + "=given");
    std::ignore = Study(document, InputFiles(InputFiles::Contents{{"given", text}})).survey();
  };
}

Reader as_measurement_of(const std::string& example,
                         const std::vector<std::string>& overrides = {}) {
  const auto study = std::make_shared<const Study>(test::example(example, overrides));
  return [=](const std::string& text) {
    const Observations read =
        read_observations({"given", text}, study->base(), study->validation());
    for (const Observation& row : read.rows) ASSERT_LT(row.site, read.sites.points.size()) << text;
  };
}

const std::string trace =
    "probe,time_ms,Bz_mT\nbore,0.1,-1.5\nrail,0.2,2.5\nbore,0.3,-4\nrail,0.4,8\n";
const std::string signature =
    "x_m;y_m;z_m;Bx_nT;Bz_nT;\"a\nnote\"\n1,5;2;20;30;-40;\n4;5;20;;7,25;\"b\nc\"\n-3;0;25;1;2;\n";

TEST(MangledInput, AQuantity) {
  fuzz("-53.5e0 MS/m", 5000, [](const std::string& text) {
    EXPECT_TRUE(std::isfinite(parse_quantity(text, "S/m"))) << text;
  });
}

TEST(MangledInput, AnOverride) {
  const Node clean = load_document(test::source("examples/gaussmeter.yaml"));
  for (const char* assignment :
       {"probes.hole.1=-12 mm", "validation={window: [0, 1 ms], factor: 2}",
        "sweep.grid={excitation.scale: {from: 1, to: 2, count: 3}}"}) {
    fuzz(assignment, 500, [&](const std::string& text) {
      Node document = clean;
      apply_override(document, text);
      std::ignore = Study(document, {}).resolved();
    });
  }
}

TEST(MangledInput, AStudyOfEachKind) {
  for (const std::string name :
       {"hull", "team4", "rail_section", "circuit", "heating", "calibration"}) {
    fuzz(test::content(test::source("examples/" + name + ".yaml")), 150,
         [](const std::string& text) {
           std::ignore =
               Study(parse_document(text, "s.yaml", test::source("examples")), {}).resolved();
         });
  }
}

TEST(MangledInput, ATableOfCases) {
  fuzz("case,mesh.rail_width_mm,materials.rail.conductivity (MS/m)\n1,5.5,30\n2,7,53\n", 1000,
       as_file_of("gaussmeter", "sweep.table"));
}

TEST(MangledInput, ATrack) {
  fuzz("time_s,x_m,y_m,z_m,heading_deg,roll_deg\n0,-9.5,1,0,348,0\n1,-4,1,0,350,3.2\n2,1,2,0,1,0\n",
       300, as_file_of("passage", "loop.track"));
}

TEST(MangledInput, ATraceToCalibrateOn) {
  fuzz(trace, 1000, as_file_of("calibration", "loop.measured"));
}

TEST(MangledInput, AMeasurementOfEachRegime) {
  fuzz(trace, 1000, as_measurement_of("rail"));
  fuzz(signature, 1000, as_measurement_of("hull"));
  fuzz("x_mm,y_mm,z_mm,frequency_Hz,phase_deg,Bz_mT\n0,72,34,50,0,-0.49\n18,72,34,200,90,1.7\n",
       1000, as_measurement_of("team7"));
}

TEST(MangledInput, ASignature) {
  fuzz(signature, 1000, [](const std::string& text) {
    const Measurement read = read_measurement("given", text);
    EXPECT_EQ(read.flux.size(), 3 * read.points.size()) << text;
  });
}

TEST(MangledInput, AMeshOfConductors) {
  fuzz(test::content(test::source("examples/team4.msh")), 400, as_file_of("team4", "mesh.file"));
}

TEST(MangledInput, ASavedState) {
  runtime::Model model(test::source("tests/data/stored/2/reduced.h5"));
  model.allow_solver(false);
  model.start({{0, 0, 0}}, 1e5);
  model.step_current(1e-4, 1e4);
  const std::vector<double> clean = model.save_state();
  Random random(8, 0);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> state = clean;
    state[random.below(trial % 2 == 0 ? 20 : state.size())] =
        std::array<double, 7>{0, -1, 1, 3, 1e8, 1e300, NAN}[random.below(7)];
    if (trial % 10 == 0) state.resize(random.below(state.size()));
    try {
      model.restore_state(state);
    } catch (const runtime::Error& error) {
      if (error.status != FLUXLOOP_BAD_INPUT) {
        ASSERT_THAT(error.what(), testing::HasSubstr("the state is the solver's"));
      }
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  model.restore_state(clean);
  EXPECT_EQ(model.save_state(), clean);
}

}  // namespace
}  // namespace fluxloop
