add_library(harness_nexmark STATIC
    catalog.c clock_check.c doctor.c generate.c heat.c input.c properties.c query.c report.c run.c settings.c
    timing.c verify.c
    engines/engine.c engines/flink.c engines/flink_request.c engines/isotope.c engines/java.c engines/sql.c
    events/event.c events/feed.c events/generator.c events/model.c events/reader.c)
target_link_libraries(harness_nexmark PUBLIC harness_core)

add_subdirectory(java)
