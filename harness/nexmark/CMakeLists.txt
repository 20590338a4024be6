pkg_check_modules(RDKAFKA REQUIRED IMPORTED_TARGET rdkafka)

add_library(harness_nexmark STATIC
    catalog.c clock_check.c doctor.c generate.c heat.c input.c properties.c query.c report.c run.c settings.c
    timing.c verify.c
    engines/engine.c engines/flink.c engines/flink_request.c engines/isotope.c engines/java.c engines/sql.c
    events/event.c events/feed.c events/generator.c events/model.c events/reader.c
    kafka/broker.c kafka/cluster.c)
target_link_libraries(harness_nexmark PUBLIC harness_core PkgConfig::RDKAFKA)

add_subdirectory(java)

assay_unit_test(test_events SOURCES tests/test_events.c LIBRARIES harness_nexmark)
assay_unit_test(test_clock_check SOURCES tests/test_clock_check.c LIBRARIES harness_nexmark)
foreach(scenario answers bad_input faults)
    assay_scenarios(nexmark_${scenario} tests/${scenario}.bats)
endforeach()
set_tests_properties(nexmark_bad_input PROPERTIES LABELS unit)
