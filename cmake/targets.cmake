# The build tree has the layout of an installation: bin/, lib/fluxloop/ and share/fluxloop/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fluxloop)
set(FLUXLOOP_SHARE ${PROJECT_BINARY_DIR}/share/fluxloop)

# A shared library fluxloop_NAME.
function(fluxloop_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(fluxloop_${name} SHARED ${arg_SOURCES})
  target_include_directories(fluxloop_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(fluxloop_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  # A library that binds its own functions has fewer symbols to look up at every start.
  target_link_options(fluxloop_${name} PRIVATE LINKER:--as-needed LINKER:-Bsymbolic-functions)
  set_target_properties(fluxloop_${name} PROPERTIES
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS fluxloop_${name} DESTINATION lib/fluxloop)
endfunction()

# A light library that declares settings. Every program links these, and they register themselves.
add_library(fluxloop_declarations INTERFACE)
target_link_options(fluxloop_declarations INTERFACE LINKER:--no-as-needed)
function(fluxloop_declarations name)
  fluxloop_library(${name} ${ARGN})
  target_link_libraries(fluxloop_declarations INTERFACE fluxloop_${name})
endfunction()

# A heavy library that nothing links: it is loaded by its name on first use.
add_custom_target(fluxloop_modules)
function(fluxloop_module name)
  fluxloop_library(${name} ${ARGN})
  add_dependencies(fluxloop_modules fluxloop_${name})
endfunction()

# Data that the program reads at run time, placed in share/fluxloop/FOLDER.
function(fluxloop_share folder)
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    configure_file(${path} ${FLUXLOOP_SHARE}/${folder}/${name} COPYONLY)
  endforeach()
endfunction()
