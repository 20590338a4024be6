# The spatial suite. It learns from pg_config where the server and its extensions lie.
pkg_check_modules(SPATIAL_LIBS REQUIRED IMPORTED_TARGET libpq erfa)


file(GLOB sources CONFIGURE_DEPENDS *.c data/*.c ephemeris/*.c load/*.c query/*.c server/*.c sgp4/*.c)
add_library(harness_spatial STATIC ${sources})
target_link_libraries(harness_spatial PUBLIC harness_runner PkgConfig::SPATIAL_LIBS ${CSV_LIBRARY})

foreach(folder BINDIR PKGLIBDIR SHAREDIR)
    string(TOLOWER --${folder} flag)
    execute_process(COMMAND ${PG_CONFIG} ${flag} OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    target_compile_definitions(harness_spatial PRIVATE PG_${folder}="${path}")
endforeach()

execute_process(COMMAND ${PG_CONFIG} --version OUTPUT_VARIABLE release COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+" release "${release}")
target_compile_definitions(harness_spatial PRIVATE PG_RELEASE="${release}")

add_executable(bundle_launcher EXCLUDE_FROM_ALL bundle/launcher.c)
target_link_options(bundle_launcher PRIVATE -static)
set_target_properties(bundle_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

assay_unit_test(test_budget SOURCES tests/test_budget.c LIBRARIES harness_spatial)
assay_unit_test(test_ephemeris SOURCES tests/test_ephemeris.c LIBRARIES harness_spatial)
assay_unit_test(test_orbit_files SOURCES tests/test_orbit_files.c LIBRARIES harness_spatial)
assay_unit_test(test_sgp4 SOURCES tests/test_sgp4.c LIBRARIES harness_spatial)
assay_unit_test(test_fleet SOURCES tests/test_fleet.c LIBRARIES harness_spatial)
assay_unit_test(test_templates SOURCES tests/test_templates.c LIBRARIES harness_spatial)
assay_fuzz_target(fuzz_ephemeris SOURCES tests/fuzz_ephemeris.c LIBRARIES harness_spatial CORPUS tests/ephemerides)

# A file is known by its content, so the seeds keep each of these to one parser.
foreach(format tle omm oem)
    assay_fuzz_target(fuzz_${format} SOURCES tests/fuzz_ephemeris.c LIBRARIES harness_spatial CORPUS tests/orbits/${format})
endforeach()
assay_fuzz_target(fuzz_eop SOURCES tests/fuzz_eop.c LIBRARIES harness_spatial CORPUS tests/orbits/eop)
foreach(scenario bundle comparing crowds measuring private_server users_data users_server)
    assay_scenarios(spatial_${scenario} tests/${scenario}.bats)
endforeach()
