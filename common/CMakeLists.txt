add_library(common STATIC completions.c count.c manual.c option_values.c options.c duration.c memory_limit.c suggest.c)
target_include_directories(common PUBLIC ${PROJECT_SOURCE_DIR})

add_library(common_kafka STATIC kafka_batch.c kafka_fetch.c kafka_link.c kafka_login.c)
target_link_libraries(common_kafka PUBLIC common librdkafka)

assay_unit_test(test_duration SOURCES tests/test_duration.c LIBRARIES common)
assay_unit_test(test_suggest SOURCES tests/test_suggest.c LIBRARIES common)
assay_unit_test(test_options SOURCES tests/test_options.c LIBRARIES common)
assay_unit_test(test_memory_limit SOURCES tests/test_memory_limit.c LIBRARIES common)
