#include <gmock/gmock.h>

#include "core/error.h"
#include "core/observations.h"
#include "core/text.h"
#include "core/waveform_file.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

/// The samples of the table `text`, times their factor. `picks` follow the file in the setting.
Waveform read(const std::string& text, const std::string& picks = "", bool pure = false) {
  InputFiles files(InputFiles::Contents{{"scope.csv", text}});
  Reading reading{.files = &files};
  CurrentSource source;
  const std::string setting = picks.empty() ? "scope.csv" : "{file: scope.csv, " + picks + "}";
  Section::read(parse_document("waveform: " + setting, "study", {}), reading, [&](Section& top) {
    source = pure ? read_multiplier(top, "waveform") : read_current(top, "waveform");
  });
  Waveform waveform = *source.samples;
  for (double& value : waveform.values) value *= source.factor;
  return waveform;
}

std::string refusal(const std::string& text, const std::string& picks = "", bool pure = false) {
  return test::input_error([&] { std::ignore = read(text, picks, pure); });
}

std::string lab_file(const std::string& name) {
  return test::content(test::source("tests/data/lab-files/" + name));
}

struct Layout {
  std::string file;
  std::string as_current;
  std::string as_field;  ///< At 1e-6 T for each ampere of the pulse.
};

/// The least that each needs.
const std::vector<Layout> layouts{
    {"tektronix_tbs.csv", "factor: 1e5 A/V", "factor: 0.1 T/V"},
    {"tektronix_mso.csv", "", "factor: 1 uT/A"},
    {"rigol.csv", "value: CH1, factor: 1e5 A/V", "value: CH1, factor: 0.1 T/V"},
    {"keysight.csv", "", "factor: 1 uT/A"},
    {"picoscope_de.csv", "", "factor: 1 mT/kA"},
    {"lakeshore_f71.csv", "time: time elapsed, value: z, factor: 1e6 A/T",
     "time: time elapsed, value: z"},
    {"metrolab_thm1176.txt", "value: Bz, interval: 9.95 us, factor: 1000 A/mT",
     "interval: 9.95 us"},
    {"bartington_spectramag.dat", "value: 4, factor: 10 A/nT", "factor: 1e4"}};

TEST(InstrumentFiles, EveryLayoutGivesThePulse) {
  const auto pulse = test::read_columns(test::source("examples/pulse.csv"));
  for (const auto& [file, picks, unused] : layouts) {
    const Waveform waveform = read(lab_file(file), picks);
    EXPECT_THAT(waveform.times, Pointwise(DoubleNear(1e-15), pulse.at("time_s"))) << file;
    EXPECT_THAT(waveform.values, Pointwise(DoubleNear(file == "tektronix_tbs.csv" ? 0.51 : 1e-9),
                                           pulse.at("current_A")))
        << file;
  }
}

TEST(InstrumentFiles, EveryLayoutGivesAMeasuredTrace) {
  const auto pulse = test::read_columns(test::source("examples/pulse.csv"));
  for (const auto& [file, unused, picks] : layouts) {
    const Study study = test::example("gaussmeter", {"validation.columns={" + picks + "}"});
    const std::string text = lab_file(file);
    const Observations trace = read_observations({file, text}, study.base(), study.validation());
    ASSERT_EQ(trace.rows.size(), 202) << file;
    EXPECT_THAT(trace.warnings, testing::IsEmpty()) << file;
    for (std::size_t i = 0; i < trace.rows.size(); ++i) {
      EXPECT_NEAR(trace.rows[i].time, pulse.at("time_s")[i], 1e-15) << file;
      EXPECT_NEAR(trace.rows[i].value, 1e-6 * pulse.at("current_A")[i], 0.51e-6) << file;
      EXPECT_EQ(trace.rows[i].component, Component::z) << file;
    }
  }
}

TEST(InstrumentFiles, WhereThePathIsNotEnoughTheMessageShowsTheSetting) {
  EXPECT_THAT(
      refusal(lab_file("tektronix_tbs.csv")),
      AllOf(HasSubstr("4: (no name) in s, 5: (no name) in V"),
            HasSubstr("waveform: {file: scope.csv, time: 4, value: 5, factor: NUMBER A/V}")));
  EXPECT_THAT(refusal(lab_file("rigol.csv"), "factor: 1e5 A/V"),
              AllOf(HasSubstr("2: CH1 in Volt, 3: CH2 in Volt"),
                    HasSubstr("time: X, value: COLUMN, factor: 100000 A/V}")));
  EXPECT_THAT(refusal(lab_file("lakeshore_f71.csv")), HasSubstr("time: time elapsed, value: COL"));
  EXPECT_THAT(refusal(lab_file("metrolab_thm1176.txt")),
              HasSubstr("interval: SECONDS, value: COLUMN, factor: NUMBER A/mT}"));
  EXPECT_THAT(refusal(lab_file("bartington_spectramag.dat")), HasSubstr("factor: NUMBER A/nT}"));
  EXPECT_THAT(refusal("t,I\n0,0\n0.5,1\n"), HasSubstr("{file: scope.csv, time: t, value: I}"));
}

TEST(InstrumentFiles, ASampleCounterIsNeverTakenForSeconds) {
  const std::string rows = "4,0.5\n5,1.5\n6,2.5\n";
  const auto times = Pointwise(DoubleNear(1e-15), {-1e-3, 0.0, 1e-3});
  for (const char* head : {"X,CH1,Start,Increment\nSequence,A,-5e-3,1e-3\n",
                           "Start,-5 ms\nIncrement (us),1000\nn,I_A\n",
                           "# Start: -5e-3\n# Increment: 1e-3\nTime,I_A\n"}) {
    EXPECT_THAT(read(head + rows).times, times) << head;
    EXPECT_THAT(read(head + rows, "time: 1, value: 2").times, times) << head;
  }
  EXPECT_THAT(read("X,I_A,Start,Increment\n4,0,-5e-3,1e-3\n5,1\n6,2\n").times, times);
  for (const char* head : {"n,I_A\n", "Horizontal Units,s\nSample Interval,1e-3\nn,I_A\n"}) {
    EXPECT_THAT(refusal(head + rows), HasSubstr("time: n, interval: SECONDS")) << head;
    EXPECT_THAT(refusal(head + rows, "time: n"), HasSubstr("may count samples")) << head;
    EXPECT_THAT(read(head + rows, "time: n, interval: 1 ms, start: -5 ms").times, times) << head;
  }
  EXPECT_THAT(refusal("X,CH1,Start,Increment\nSecond,A,-5e-3,1e-3\n" + rows),
              HasSubstr("counts samples"));
  EXPECT_THAT(refusal("t_s,I_A\n" + rows, "time: 1, interval: 1 ms"), HasSubstr("times already"));
}

TEST(InstrumentFiles, AColumnAloneNeedsOnlyItsInterval) {
  const Waveform waveform = read("current_kA\n0\n2\n1\n", "interval: 0.5");
  EXPECT_THAT(waveform.times, ElementsAre(0, 0.5, 1));
  EXPECT_THAT(waveform.values, ElementsAre(0, 2000, 1000));
  EXPECT_THAT(refusal("current_kA\n0\n2\n1\n"), HasSubstr("interval: SECONDS, value: current}"));
}

TEST(InstrumentFiles, AUnitThatChangesFromRowToRowIsFollowedOrRefused) {
  const std::string rows = "t_s,I,Unit\n0,900,A\n1,1.5,kA\n";
  EXPECT_THAT(read(rows).values, ElementsAre(900, 1500));
  EXPECT_THAT(refusal(rows + "2,3,V\n"), HasSubstr("scope.csv:4: the unit in column 3 changes"));
  EXPECT_THAT(read("t_s,Unit,I\n0,kA,1\n1,A,2\n").values, ElementsAre(1000, 2));
  EXPECT_THAT(refusal("t_s,I,Unit\n0,1,counts\n1,2,counts\n", "value: I"),
              HasSubstr("is in \"counts\""));
}

TEST(InstrumentFiles, EachChannelKeepsItsOwnUnit) {
  for (const char* text :
       {"Horizontal Units,ms\nVertical Units,V,kA\nTIME,CH1,CH2\n0,5,1\n0.5,5,2\n",
        "Horizontal Units,ms\nVertical Units,V,,Vertical Units,kA\nTIME,CH1,,t,CH2\n0,5,,0,1\n"
        "0.5,5,,0.5,2\n"}) {
    EXPECT_THAT(read(text).times, ElementsAre(0, 5e-4)) << text;
    EXPECT_THAT(read(text).values, ElementsAre(1000, 2000)) << text;
  }
}

TEST(InstrumentFiles, AChannelCalledByANumberIsNotMistakenForThatColumn) {
  const std::string text = "x-axis,1,2\nsecond,Ampere,Ampere\n0,1,3\n0.5,2,4\n";
  EXPECT_THAT(refusal(text, "value: 2"), HasSubstr("\"column 2\" or \"named 2\""));
  EXPECT_THAT(read(text, "value: column 2").values, ElementsAre(1, 2));
  EXPECT_THAT(read(text, "value: named 2").values, ElementsAre(3, 4));
  EXPECT_THAT(read(text, "value: 3").values, ElementsAre(3, 4));
}

TEST(InstrumentFiles, AGapOrAnOverRangeSampleIsRefusedWithItsLine) {
  EXPECT_THAT(read("t_s,I_A\n-1,\n0,1\n1,2\n2,\n").times, ElementsAre(0, 1));
  EXPECT_THAT(refusal("t_s,I_A\n0,1\n1,\n2,2\n"), HasSubstr("scope.csv:4: column 2 is empty"));
  EXPECT_THAT(refusal("t_s;I_A\n0;1\n1;\u221e\n2;2\n"), HasSubstr("scope.csv:3"));
}

TEST(InstrumentFiles, ALongRecordIsAveragedUnlessTheSettingSaysNo) {
  std::string text = "t_us,I_A\n";
  Random random(1, 0);
  for (int i = 0; i < 50'000; ++i) text += fmt::format("{},{}\n", i, i + 0.2 * random.normal());
  EXPECT_LT(read(text).times.size(), 3000);
  EXPECT_NEAR(read(text).at(0.02), 20'000, 0.1);
  EXPECT_EQ(read(text, "average: false").times.size(), 50'000);
}

TEST(InstrumentFiles, ARemarkInBracketsIsNoUnitOnceAFactorIsGiven) {
  const auto table = [](const std::string& heading) {
    return "time_s," + heading + "\n0,0\n0.001,1.5\n0.002,0.5\n";
  };
  for (const char* heading : {"Shunt (Filtered)", "Math [CH1-CH2]", "Probe A (raw)", "CH1 (2)"}) {
    for (const char* picks : {"value: 2, factor: 1000 A/V", "value: 2, factor: 1000"})
      EXPECT_THAT(read(table(heading), picks).values, ElementsAre(0, 1500, 500)) << heading;
    EXPECT_THAT(refusal(table(heading), "value: 2"), HasSubstr("give waveform.factor"));
  }
  for (const char* heading : {"Shunt (mV) (Filtered)", "shunt_mV [raw]"})
    EXPECT_THAT(read(table(heading), "factor: 1000 A/V").values, ElementsAre(0, 1.5, 0.5));
  for (const char* heading : {"Shunt (nV)", "Shunt (mV rms)", "Shunt (mV) (x10)", "U mV (raw)"})
    EXPECT_THAT(refusal(table(heading), "value: 2, factor: 1000 A/V"), HasSubstr("no unit of"));
}

TEST(InstrumentFiles, ZeroBytesMayPadACellButNotBreakANumber) {
  const auto padded = [](std::string text) {
    std::ranges::replace(text, '~', '\0');
    return text;
  };
  for (const char* text : {"time_s,current_A,note\n0,0,\"ok~~\"\n0.001,5,\"ok~~\"\n0.002,1,o~k\n",
                           "Probe 7~~~\ntime_s~,current_A~~\n0,0~\n0.001,5~\n0.002,1~\n~~~~"})
    EXPECT_THAT(read(padded(text)).values, ElementsAre(0, 5, 1));
  EXPECT_THAT(refusal(padded("time_s,current_A\n0,0\n1,5~3\n")), HasSubstr("csv:3: \"5?3\""));
  EXPECT_THAT(refusal("time_s,current_A\n0,0\n" + std::string(4096, '\0') + "9,5\n"),
              HasSubstr("csv:3: a long run of zero bytes"));
  EXPECT_THAT(refusal(padded("\xff\xfet~,~I~\n~")), HasSubstr("UTF-16"));
}

TEST(InstrumentFiles, AMultiplierIsAPureNumber) {
  EXPECT_THAT(read("time_s,factor\n0,1\n1,0.5\n", "", true).values, ElementsAre(1, 0.5));
  EXPECT_THAT(read("time_s,factor (%)\n0,100\n1,50\n", "", true).values, ElementsAre(1, 0.5));
  const std::string field = "time_s,By_mT\n0,100\n1,50\n";
  EXPECT_THAT(refusal(field, "", true),
              AllOf(HasSubstr("must be a pure number"), HasSubstr("factor: NUMBER 1/mT}"),
                    testing::Not(HasSubstr("current"))));
  EXPECT_THAT(read(field, "factor: 10 1/T", true).values, ElementsAre(1, 0.5));
}

TEST(InstrumentFiles, RandomRecordsReadBackWhereverTheirUnitsStand) {
  Random random(4, 0);
  for (int trial = 0; trial < 400; ++trial) {
    const std::size_t style = random.below(5);
    std::string text = std::array{
        "Time (us),I (kA)\n", "Time,CH1\nus,kA\n", "Model,X\nX Units,us\nY Units,kA\n,\nTIME,CH1\n",
        "Time (us),Reading,Unit\n", "X,CH1,Start,Increment\nSequence,kA,-3e-6,2.5e-7\n"}[style];
    Waveform record;
    for (std::size_t i = 0, count = 3 + random.below(600); i < count; ++i) {
      const double time = -3 + 0.25 * static_cast<double>(i);
      const double value = random.normal();
      record.times.push_back(1e-6 * time);
      record.values.push_back(1e3 * value);
      text += fmt::format("{},{:.17e}{}\n", style == 4 ? static_cast<double>(i) : time, value,
                          style == 3 ? ",kA" : "");
    }
    const std::string separator(1, ",;\t"[random.below(3)]);
    text = join(split(text, ','), separator);
    if (separator != "," && random.uniform() < 0.5) text = join(split(text, '.'), ",");
    if (random.uniform() < 0.5) text = join(split(text, '\n'), separator + "\r\n");
    const Waveform waveform = read(text);
    ASSERT_THAT(waveform.times, Pointwise(DoubleNear(1e-18), record.times)) << text;
    ASSERT_THAT(waveform.values, Pointwise(DoubleNear(1e-11), record.values)) << text;
  }
}

TEST(InstrumentFiles, AMangledFileGivesAWaveformOrAnInputError) {
  Random random(5, 0);
  const std::string alphabet = ",;\t\"\n#:.-e 1sV()";
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Layout& layout = layouts[random.below(layouts.size())];
    std::string text = lab_file(layout.file).substr(0, 1 + random.below(700));
    for (std::size_t i = random.below(8); i-- > 0;)
      text[random.below(text.size())] = alphabet[random.below(alphabet.size())];
    accepted += refusal(text, layout.as_current).empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace fluxloop
