# The target `librdkafka`: the pinned release, linked statically, so that no installed tree or package has to carry it.
set(script ${PROJECT_SOURCE_DIR}/scripts/setup/librdkafka)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
if(CMAKE_CROSSCOMPILING)
    set(toolchain ${CMAKE_C_COMPILER} ${CMAKE_SYSROOT})
endif()
execute_process(COMMAND ${script} ${toolchain} OUTPUT_VARIABLE LIBRDKAFKA_TREE OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
pkg_check_modules(LIBRDKAFKA_NEEDS REQUIRED IMPORTED_TARGET liblz4 libsasl2 libzstd openssl zlib)

add_library(librdkafka STATIC IMPORTED)
set_target_properties(librdkafka PROPERTIES IMPORTED_LOCATION ${LIBRDKAFKA_TREE}/librdkafka.a)
target_include_directories(librdkafka INTERFACE ${LIBRDKAFKA_TREE}/include)
target_link_libraries(librdkafka INTERFACE PkgConfig::LIBRDKAFKA_NEEDS Threads::Threads ${CMAKE_DL_LIBS} m)
