fluxloop_share(examples
  rail.yaml rail_section.yaml pulse.csv hull.yaml probes.csv ship.yaml ship.geo ship.msh
  gaussmeter.yaml
  circuit.yaml heating.yaml calibration.yaml trace.csv passage.yaml track.csv)
file(GLOB team CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} team*)
fluxloop_share(examples ${team})
# Programs and a plugin to start from, beside the studies.
install(DIRECTORY embedding plugin DESTINATION share/fluxloop/examples PATTERN build EXCLUDE)
