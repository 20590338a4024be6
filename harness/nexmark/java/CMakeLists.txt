# The target `java` fetches Flink and Kafka from Maven Central and builds the launcher. It is not part of `all`,
# so that the C builds with no JDK and no network. Its output is laid out as an installed tree has it.
set(java_dir ${PROJECT_BINARY_DIR}/share/assay/java)

foreach(name flink kafka)
    add_custom_command(OUTPUT ${name}.fetched
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup/jars ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${java_dir}/${name}
        COMMAND ${CMAKE_COMMAND} -E touch ${name}.fetched
        DEPENDS ${name}/pom.xml ${name}/jars.sha256
        COMMENT "Fetching the jars of ${name}"
        VERBATIM)
endforeach()

file(GLOB launcher_sources CONFIGURE_DEPENDS flink/src/assay/flink/*.java)
file(GLOB launcher_services CONFIGURE_DEPENDS flink/resources/META-INF/services/*)
add_custom_command(OUTPUT ${java_dir}/flink-launcher.jar
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes
    COMMAND javac --release 17 -proc:none -Xlint:all,-path,-classfile -Werror -cp "${java_dir}/flink/*" -d classes
            ${launcher_sources}
    COMMAND jar --create --file ${java_dir}/flink-launcher.jar -C classes .
            -C ${CMAKE_CURRENT_SOURCE_DIR}/flink/resources .
    DEPENDS flink.fetched ${launcher_sources} ${launcher_services}
    COMMENT "Building the Flink launcher"
    VERBATIM)

add_custom_target(java DEPENDS ${java_dir}/flink-launcher.jar kafka.fetched)
