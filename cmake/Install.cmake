# What `make install` and `make deb` put in place. The tree holds no absolute path, so it can be moved.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(CMAKE_INSTALL_MESSAGE NEVER)

install(TARGETS assay isotope libisotope_shared RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/nexmark-go DESTINATION bin)
install(FILES isotope/include/isotope.h isotope/include/isotope_function.h DESTINATION include)
install(TARGETS count_char LIBRARY DESTINATION lib/isotope/functions)
configure_file(cmake/isotope.pc.in isotope.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/isotope.pc DESTINATION lib/pkgconfig)

install(DIRECTORY suites DESTINATION share/assay USE_SOURCE_PERMISSIONS PATTERN node_modules EXCLUDE PATTERN go EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/pg_ecef/stage DESTINATION share/assay/pg_ecef)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/assay/java DESTINATION share/assay COMPONENT java)
install(DIRECTORY docs/ DESTINATION share/doc/assay)
install(FILES LICENSE DESTINATION share/doc/assay RENAME copyright)
install(FILES ${LIBRDKAFKA_TREE}/LICENSES.txt DESTINATION share/doc/assay RENAME copyright-librdkafka)

set(sdk isotope/sdk/ts)
install(DIRECTORY ${sdk}/dist DESTINATION share/isotope/sdk)
install(FILES ${sdk}/package.json DESTINATION share/isotope/sdk)
install(DIRECTORY ${sdk}/node_modules/esbuild ${sdk}/node_modules/@esbuild DESTINATION share/isotope/sdk/node_modules
        USE_SOURCE_PERMISSIONS)

# The TimescaleDB that set-up built lies in one user's cache, where others cannot find it.
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
endif()
install(DIRECTORY ${cache}/assay/timescaledb DESTINATION share/assay OPTIONAL)

foreach(program assay isotope)
    set(kinds man bash zsh fish)
    set(paths man/man1/${program}.1 bash-completion/completions/${program} zsh/vendor-completions/_${program}
              fish/vendor_completions.d/${program}.fish)
    foreach(kind path IN ZIP_LISTS kinds paths)
        set(file ${PROJECT_BINARY_DIR}/share/${path})
        cmake_path(GET path PARENT_PATH folder)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
        add_custom_command(OUTPUT ${file} COMMAND ${program} --generate ${kind} > ${file} DEPENDS ${program})
        list(APPEND manuals ${file})
        install(FILES ${file} DESTINATION share/${folder})
    endforeach()
endforeach()
add_custom_target(manuals DEPENDS ${manuals})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Assay project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Benchmark harness that proves an answer before it reports a speed")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "With the Isotope stream engine, the pg_ecef extension, Flink and Kafka.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "default-jre-headless, nodejs, postgresql-15, postgresql-15-postgis-3, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "binutils, linux-perf, ocl-icd-libopencl1")
include(CPack)

add_test(NAME install COMMAND bats --print-output-on-failure --timing ${PROJECT_SOURCE_DIR}/harness/tests/install.bats)
set_tests_properties(install PROPERTIES ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} TIMEOUT 300)
