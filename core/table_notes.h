#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/table_layout.h"

namespace fluxloop {

using Rows = std::vector<std::vector<std::string>>;

/// Whether a cell names the start or the interval of a clock, as "Start" and "Increment" do.
[[nodiscard]] bool names_clock(const std::string& cell);
/// Whether a heading is that of times by its name, as "t", "Zeit" and "time elapsed" are.
[[nodiscard]] bool names_time(const Heading& heading);

/// Completes the headings with what an instrument notes elsewhere: units in the rows above the
/// data, beside its first `rows` or in a column of text, and the clock of a sample counter.
/// Throws InputError, naming `source`, if the notes contradict a heading.
void apply_notes(const std::string& source, const Rows& preamble, const Rows& rows,
                 std::vector<Heading>& headings);

}  // namespace fluxloop
