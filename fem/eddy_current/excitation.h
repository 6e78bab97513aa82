#pragma once

#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {

/// Declares `excitation`, and `time` or `frequencies`: all that says how the sources change.
/// `read_field` declares the applied field, if the settings say that one drives the device.
void read_excitation(Section& study, Settings& settings, const Section::Body& read_field);

}  // namespace fluxloop::eddy_current
