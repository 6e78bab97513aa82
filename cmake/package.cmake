# `cmake --build --preset release --target package` makes a Debian package for the release that it is built on.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fluxloop maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finite-element sweeps and surrogates of magnetic fields")
set(CPACK_PACKAGE_DESCRIPTION
  "fluxloop solves eddy currents and magnetostatics, sweeps their parameters\nover MPI, and trains surrogates that stand in for the solver.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
# No library names the launcher or the interpreter.
set(CPACK_DEBIAN_PACKAGE_DEPENDS mpi-default-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-numpy, python3-h5py, slurm-client")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
