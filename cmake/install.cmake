# What `cmake --install` and CPack deliver. The libraries that Warpdex loads come along in lib/warpdex/, so an
# installed tree can be moved, and needs only glibc and, for a GPU, NVIDIA's driver.
include(CMakePackageConfigHelpers)

# Made from the objects of the static library, so that its users need none of the dependencies to link.
add_library(warpdex_shared SHARED)
target_link_libraries(warpdex_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,warpdex>)
target_sources(warpdex_shared PRIVATE include/warpdex/warpdex.hpp)
target_include_directories(warpdex_shared INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(warpdex_shared INTERFACE cxx_std_23)
set_target_properties(
  warpdex_shared
  PROPERTIES OUTPUT_NAME warpdex
             EXPORT_NAME warpdex
             LINKER_LANGUAGE CXX
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             INSTALL_RPATH $ORIGIN/warpdex)
set_target_properties(warpdex_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpdex)
# Otherwise CMake would make room for those paths with empty ones, which stand for the working directory.
set_target_properties(warpdex_shared warpdex_cli PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS warpdex_cli DESTINATION bin)
install(TARGETS warpdex_shared EXPORT warpdex DESTINATION lib)
install(DIRECTORY include/warpdex DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/warpdex)
install(FILES LICENSE DESTINATION share/warpdex)
install(EXPORT warpdex NAMESPACE warpdex:: FILE warpdex-config.cmake DESTINATION lib/cmake/warpdex)
write_basic_package_version_file(warpdex-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpdex-config-version.cmake DESTINATION lib/cmake/warpdex)

# warpdex_install_dependencies(FOLDER [INSTALL_OPTION...])
# Each library is copied once, under the name that it is loaded by, as a wheel cannot hold links.
function(warpdex_install_dependencies folder)
  install(
    CODE "cmake_policy(VERSION 4.4)
          file(GET_RUNTIME_DEPENDENCIES EXECUTABLES \"$<TARGET_FILE:warpdex_cli>\" RESOLVED_DEPENDENCIES_VAR libraries
               PRE_EXCLUDE_REGEXES [[^(ld-linux.*|lib(c|m|dl|rt|pthread))\\.so]])
          foreach(library IN LISTS libraries)
            file(REAL_PATH \${library} real)
            cmake_path(GET library FILENAME name)
            file(INSTALL \${real} DESTINATION \${CMAKE_INSTALL_PREFIX}/${folder} TYPE PROGRAM RENAME \${name})
          endforeach()
          include(\"${PROJECT_SOURCE_DIR}/cmake/licenses.cmake\")
          warpdex_install_licenses(\"\${libraries}\" \"${CUDAToolkit_BIN_DIR}\"
                                   \${CMAKE_INSTALL_PREFIX}/${folder}-licenses)"
    ${ARGN})
endfunction()
warpdex_install_dependencies(lib/warpdex)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME warpdex-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
