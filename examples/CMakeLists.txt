fluxloop_share(examples
  rail.yaml rail_section.yaml pulse.csv hull.yaml probes.csv ship.yaml ship.msh
  gaussmeter.yaml
  circuit.yaml heating.yaml calibration.yaml trace.csv passage.yaml track.csv)
# Programs and a plugin to start from, beside the studies.
install(DIRECTORY embedding plugin DESTINATION share/fluxloop/examples PATTERN build EXCLUDE)
