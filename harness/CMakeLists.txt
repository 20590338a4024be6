pkg_check_modules(HARNESS_LIBS REQUIRED IMPORTED_TARGET yaml-0.1 yajl libxxhash zlib)

add_library(harness_core STATIC
    compare/answer.c compare/compare.c compare/jsonl.c compare/matching.c compare/mismatch.c compare/record.c
    compare/rows.c compare/spill.c compare/tolerance.c compare/value.c compare/windows.c
    core/checkup.c core/claims.c core/cleanup.c core/clock.c core/command.c core/config.c core/error.c core/files.c
    core/index.c core/invocation.c core/json.c core/lines.c core/machine.c core/memory.c core/paths.c core/process.c
    core/progress.c core/resources.c core/results.c core/run_file.c core/samples.c core/service.c core/spawn.c
    core/table.c core/utf8.c core/workdir.c core/yaml.c)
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
set_tests_properties(harness_commands PROPERTIES LABELS unit)
assay_start_early(harness_commands 20)

add_subdirectory(gate)
add_subdirectory(report)
add_subdirectory(nexmark)
add_subdirectory(spatial)
target_link_libraries(assay PRIVATE harness_report harness_nexmark harness_spatial)
