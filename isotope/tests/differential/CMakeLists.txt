# The checks against real Flink are TypeScript, which the SDK's bundler makes into one file.
set(differential ${PROJECT_BINARY_DIR}/tests/differential.mjs)
add_test(NAME isotope_flink_bundle
         COMMAND ${PROJECT_SOURCE_DIR}/isotope/sdk/ts/node_modules/.bin/esbuild ${CMAKE_CURRENT_SOURCE_DIR}/main.ts
                 --bundle --platform=node --format=esm --outfile=${differential})
set_tests_properties(isotope_flink_bundle PROPERTIES FIXTURES_SETUP differential)

set(run_differential node ${differential} --source ${PROJECT_SOURCE_DIR} --build ${PROJECT_BINARY_DIR})

# One test, so that one JVM warms up. The last two seeds have found faults in the export.
add_test(NAME isotope_flink COMMAND ${run_differential} pipelines nexmark expressions cases scripts
                                    --seeds 1-30,917,931 --sample 10)

# It is skipped unless NEXMARK_REPOSITORY names a checkout of github.com/nexmark/nexmark.
add_test(NAME isotope_flink_official COMMAND ${run_differential} official)
set_tests_properties(isotope_flink_official PROPERTIES SKIP_RETURN_CODE 77)

# These run on demand: ctest --test-dir build -C Long -R isotope_flink_
add_test(NAME isotope_flink_expressions CONFIGURATIONS Long COMMAND ${run_differential} expressions --seeds 1-1000)
add_test(NAME isotope_flink_cases CONFIGURATIONS Long COMMAND ${run_differential} cases)
add_test(NAME isotope_flink_cluster CONFIGURATIONS Long COMMAND ${run_differential} cluster)
add_test(NAME isotope_flink_thousand CONFIGURATIONS Long COMMAND ${run_differential} pipelines --seeds 1-1000)
add_test(NAME isotope_flink_scripts CONFIGURATIONS Long COMMAND ${run_differential} scripts --seeds 1-10000)
set_tests_properties(isotope_flink isotope_flink_official isotope_flink_expressions isotope_flink_cases
                     isotope_flink_cluster isotope_flink_thousand isotope_flink_scripts
                     PROPERTIES FIXTURES_REQUIRED differential TIMEOUT 14400)
