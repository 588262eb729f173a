# The build tree links statically. What is installed is linked once more from the same objects, as shared libraries.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pelwave)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE bin_to_lib)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE lib_to_include)

function(link_to_shared_twins target original)
  get_target_property(libraries ${original} LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE "^pelwave(_io)?$" "\\0_shared")
  target_link_libraries(${target} PRIVATE ${libraries})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

# `module` is pkg-config's name, and `required` is what that one needs.
function(install_pkg_config library module required)
  configure_file(cmake/pelwave.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# `name` follows pelwave:: in the CMake package.
function(install_library library name module required)
  set(shared ${library}_shared)
  add_library(${shared} SHARED $<TARGET_OBJECTS:${library}> $<TARGET_OBJECTS:pelwave_helpers>)
  link_to_shared_twins(${shared} ${library})
  # Before 1.0, each minor version may change the ABI.
  set_target_properties(
    ${shared} PROPERTIES OUTPUT_NAME ${library} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH $ORIGIN
                         LINK_DEPENDS ${exports})
  target_link_options(${shared} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed,--no-undefined)
  install(TARGETS ${shared} EXPORT pelwave)
  install_pkg_config(${library} ${module} "${required}")
endfunction()

install_library(pelwave pelwave pelwave OpenCL)
target_sources(pelwave_shared PRIVATE ${library_objects})
add_dependencies(pelwave_shared pelwave)
target_compile_features(pelwave_shared INTERFACE cxx_std_20)
target_include_directories(pelwave_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pelwave_shared INTERFACE OpenCL::OpenCL Threads::Threads)
foreach(name io gl)
  if(TARGET pelwave_${name})
    install_library(pelwave_${name} ${name} pelwave-${name} "pelwave = ${PROJECT_VERSION}")
    target_link_libraries(pelwave_${name}_shared INTERFACE pelwave_shared)
  endif()
endforeach()

include(cmake/c.cmake)

if(TARGET pelwave_dicom)
  install(TARGETS pelwave_dicom LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  add_dependencies(pelwave_io_shared pelwave_dicom)
endif()

if(TARGET pelwave_command)
  add_executable(pelwave_installed_command $<TARGET_OBJECTS:pelwave_command>)
  link_to_shared_twins(pelwave_installed_command pelwave_command)
  set_target_properties(pelwave_installed_command PROPERTIES OUTPUT_NAME pelwave RUNTIME_OUTPUT_DIRECTORY to_install
                                                             INSTALL_RPATH $ORIGIN/${bin_to_lib})
  target_link_options(pelwave_installed_command PRIVATE LINKER:--as-needed)
  install(TARGETS pelwave_installed_command)
endif()

install(DIRECTORY include/pelwave TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CONTRIBUTING.md SECURITY.md LICENSE TYPE DOC)

install(EXPORT pelwave NAMESPACE pelwave:: FILE pelwave-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pelwave-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/pelwave-config.cmake ${PROJECT_BINARY_DIR}/pelwave-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/deb.cmake)
endif()
