file(GLOB sources CONFIGURE_DEPENDS *.c engines/*.c events/*.c kafka/*.c live/*.c profile/*.c)
add_library(harness_nexmark STATIC ${sources})
target_link_libraries(harness_nexmark PUBLIC harness_gate common_kafka)

add_subdirectory(java)

assay_unit_test(test_events SOURCES tests/test_events.c LIBRARIES harness_nexmark)
assay_unit_test(test_clock_check SOURCES tests/test_clock_check.c LIBRARIES harness_nexmark)
assay_unit_test(test_jvm_memory SOURCES tests/test_jvm_memory.c LIBRARIES harness_nexmark)
assay_unit_test(test_latency SOURCES tests/test_latency.c LIBRARIES harness_nexmark)
foreach(scenario answers bad_input extending faults kafka limits outputs real_input)
    assay_scenarios(nexmark_${scenario} tests/${scenario}.bats)
endforeach()
set_tests_properties(nexmark_bad_input PROPERTIES LABELS unit)
