# The C API, and the stand-in for OpenJPEG that is built on it. Both exist only as shared libraries.

# A folder of sources that exports the names with this prefix. It is never unloaded, since pelwave's threads go on.
function(add_c_library target folder prefix)
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(${target} SHARED ${sources})
  compile_by_folder(${target})
  compile_as_library(${target})
  target_compile_definitions(${target} PRIVATE PELWAVE_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set(map ${PROJECT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${map} CONTENT "{ global: ${prefix}*; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:--as-needed,--no-undefined,-z,nodelete)
endfunction()

add_c_library(pelwave_c c pelwave_)
add_library(pelwave::c ALIAS pelwave_c)
target_link_libraries(pelwave_c PRIVATE pelwave_shared)
target_include_directories(pelwave_c INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(pelwave_c PROPERTIES EXPORT_NAME c SOVERSION 1 INSTALL_RPATH $ORIGIN)
install(TARGETS pelwave_c EXPORT pelwave)
install_pkg_config(pelwave_c pelwave-c "")

find_path(OPENJPEG_INCLUDE_DIR openjpeg.h PATH_SUFFIXES openjpeg-2.5)
if(NOT PELWAVE_OPTIONAL_LIBRARIES OR NOT OPENJPEG_INCLUDE_DIR)
  message(STATUS "The stand-in for OpenJPEG is left out: it needs openjpeg.h of version 2.5")
  return()
endif()
add_c_library(pelwave_openjp2 openjp2 opj_)
target_include_directories(pelwave_openjp2 SYSTEM PRIVATE ${OPENJPEG_INCLUDE_DIR})
target_link_libraries(pelwave_openjp2 PRIVATE pelwave_c)
set_target_properties(pelwave_openjp2 PROPERTIES OUTPUT_NAME openjp2 SOVERSION 7 INSTALL_RPATH $ORIGIN/../..
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/openjp2)
# In a folder where no program finds it by itself.
install(TARGETS pelwave_openjp2 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/pelwave/openjp2 NAMELINK_SKIP)
