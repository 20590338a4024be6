pkg_check_modules(HARNESS_LIBS REQUIRED IMPORTED_TARGET yaml-0.1 yajl libxxhash zlib)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.c compare/*.c results/*.c)
add_library(harness_core STATIC ${sources})
target_link_libraries(harness_core PUBLIC common PkgConfig::JSONC PkgConfig::HARNESS_LIBS Threads::Threads m)

# A relative path, so that a checkout keeps working after it is moved.
file(RELATIVE_PATH bin_to_source ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR})
target_compile_definitions(harness_core PRIVATE ASSAY_BIN_TO_SOURCE="${bin_to_source}")

add_executable(assay main.c commands/diff.c commands/doctor.c commands/services.c)
target_link_libraries(assay PRIVATE harness_core)

# assay_scenarios(NAME FILE.bats): end-to-end tests of the built command.
function(assay_scenarios name file)
    add_test(NAME ${name} COMMAND bats --print-output-on-failure --timing ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT ASSAY=$<TARGET_FILE:assay> TIMEOUT 900)
endfunction()

assay_unit_test(test_compare SOURCES tests/test_compare.c LIBRARIES harness_core)
assay_unit_test(test_core SOURCES tests/test_core.c LIBRARIES harness_core)
assay_scenarios(harness_commands tests/commands.bats)
assay_scenarios(harness_layers tests/layers.bats)
set_tests_properties(harness_commands PROPERTIES LABELS unit)
assay_start_early(harness_commands 20)

add_subdirectory(gate)
add_subdirectory(report)
file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
add_library(harness_runner STATIC ${sources})
target_link_libraries(harness_runner PUBLIC harness_gate harness_report)
add_subdirectory(nexmark)
add_subdirectory(spatial)
target_link_libraries(assay PRIVATE harness_report harness_nexmark harness_spatial)
