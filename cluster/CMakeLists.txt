fluxloop_share(cluster job.sbatch)
configure_file(fluxloop-submit ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fluxloop-submit COPYONLY)
install(PROGRAMS fluxloop-submit DESTINATION bin)
