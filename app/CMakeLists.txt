add_executable(fluxloop
  earlier_results.cpp needs.cpp provenance.cpp pupils.cpp sweep_job.cpp termination.cpp
  check.cpp enriched_model.cpp example.cpp export.cpp extrapolate.cpp extrapolation_input.cpp job.cpp
  main.cpp mesh_check.cpp output_folder.cpp paraview.cpp results.cpp run.cpp settings.cpp simulate.cpp solve.cpp
  sweep.cpp train.cpp training.cpp report/assessment.cpp report/loop_report.cpp report/page.cpp
  report/signature_report.cpp report/training_report.cpp
  validate.cpp report/validation_report.cpp)
set_target_properties(fluxloop PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/fluxloop INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_libraries(fluxloop PRIVATE
  fluxloop_declarations fluxloop_parameter_sweeps fluxloop_plugins
  CLI11::CLI11 Eigen3::Eigen nlohmann_json::nlohmann_json)
add_dependencies(fluxloop fluxloop_modules)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
  DOC "Chart.js 3 or 4, which every report embeds")
configure_file(${CHART_JS} ${FLUXLOOP_SHARE}/report/chart.js COPYONLY)
fluxloop_share(report
  report/loop.js report/page.html report/page.js report/signature.js report/training.js
  report/validation.js)
