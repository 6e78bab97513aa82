fluxloop_share(examples rail.yaml rail_section.yaml pulse.csv hull.yaml probes.csv ship.yaml ship.msh)
