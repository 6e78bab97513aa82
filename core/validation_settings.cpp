#include "core/validation_settings.h"

namespace fluxloop {
namespace {

void read_quantity(Section& section, ValidationSettings& settings) {
  section.section("columns", Role::none,
                  [&](Section& columns) { settings.columns.read(columns, Role::none); });
  section.add("probe", settings.probe,
              {.doc = "The probe at which the measurement was taken, if its table names none and "
                      "the study has several. If the table names its probes, the one to compare."});
  section.add("component", settings.component,
              {.choices = {"auto", "Bx", "By", "Bz", "magnitude"},
               .doc = "What to compare. `auto` takes each component that the table names; for a "
                      "column that names none, the only one that the model has there."});
  section.add("field", settings.field,
              {.choices = {"auto", "total", "induced"},
               .doc = "`induced` compares the total field less the applied one. `auto` does so in "
                      "a static study, and for a column with \"induced\" in its name."});
  section.add("factor", settings.factor,
              {.doc = "Multiplies the model's field, from the passing time on."});
  section.add("passing_time", settings.passing_time,
              {.unit = "s",
               .minimum = 0,
               .doc = "When the factor sets in, such as when the armature passes the probe."});
}

void read_times(Section& section, ValidationSettings& settings) {
  section.add("time_offset", settings.time_offset,
              {.unit = "s", .doc = "Is added to the measured times, to give those of the run."});
  section.add("fit_offset", settings.fit_offset,
              {.doc = "Fits that offset by least squares, within half the run of the one given."});
  section.add("window", settings.window, 2,
              {.unit = "s", .doc = "[from, to]: compares only this part of the run."});
  if (!settings.window.empty() && settings.window[0] >= settings.window[1])
    section.fail("window", "the first time must come before the second.");
  section.add("instant", settings.instant,
              {.unit = "s",
               .minimum = 0,
               .doc = "In a transient study, the time of a table of points that has no times."});
}

}  // namespace

std::shared_ptr<const ValidationSettings> read_validation(Section& study) {
  auto settings = std::make_shared<ValidationSettings>();
  study.section("validation", Role::none, [&](Section& section) {
    read_quantity(section, *settings);
    read_times(section, *settings);
    section.add("tolerance", settings->tolerance,
                {.minimum = 0,
                 .maximum = 1,
                 .doc = "The RMS error that `validate` allows in each group of values, as a share "
                        "of the measured peak."});
    section.add(
        "peak_tolerance", settings->peak_tolerance,
        {.minimum = 0, .maximum = 1, .doc = "Likewise for the largest error; 0 sets no limit."});
  });
  return settings;
}

}  // namespace fluxloop
