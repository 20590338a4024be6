file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(harness_gate STATIC ${sources})
target_link_libraries(harness_gate PUBLIC harness_core)

assay_unit_test(test_gate SOURCES tests/test_gate.c LIBRARIES harness_gate)
assay_scenarios(gate_nexmark tests/nexmark.bats)
assay_scenarios(gate_spatial tests/spatial.bats)
