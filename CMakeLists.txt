cmake_minimum_required(VERSION 3.22)
project(pelwave VERSION 0.1.0 DESCRIPTION "Pictures and HTJ2K on any OpenCL device" LANGUAGES CXX)

option(PELWAVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PELWAVE_FUZZ "Build the libFuzzer targets, as fuzz/run does" OFF)
option(PELWAVE_WERROR "Treat warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${PELWAVE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It warns falsely inside std::string.
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It takes sources that are compiled together for headers.
  add_compile_options(-Wno-subobject-linkage)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Parsing the standard headers takes longer than compiling most sources, so those of a folder are compiled together.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(group "${folder}" NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# Kernels, and the .h files that they share with the host, are embedded as text.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*.cl src/*.h)
list(JOIN kernel_files "," kernel_list)
list(TRANSFORM kernel_files PREPEND src/)
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DFILES=${kernel_list} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  DEPENDS ${kernel_files} cmake/embed_files.cmake
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cpp)
# These are libraries of their own.
list(FILTER library_sources EXCLUDE REGEX "^src/(io|gl)/")
add_library(pelwave ${library_sources})
compile_by_folder(pelwave)
target_sources(pelwave PRIVATE embedded_files.cpp)
add_library(pelwave::pelwave ALIAS pelwave)
target_compile_features(pelwave PUBLIC cxx_std_20)
target_include_directories(pelwave PUBLIC include PRIVATE src)
target_link_libraries(pelwave PUBLIC OpenCL::OpenCL Threads::Threads PRIVATE fmt::fmt)

include(cmake/colour.cmake)
include(cmake/io.cmake)
include(cmake/gl.cmake)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(pelwave_command ${command_sources})
compile_by_folder(pelwave_command)
set_target_properties(pelwave_command PROPERTIES OUTPUT_NAME pelwave)
target_compile_definitions(pelwave_command PRIVATE PELWAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pelwave_command PRIVATE pelwave::io fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(time_region EXCLUDE_FROM_ALL bench/time_region.cpp)
target_link_libraries(time_region PRIVATE pelwave::io)

if(PELWAVE_FUZZ)
  foreach(name codestream pictures)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_include_directories(fuzz_${name} PRIVATE src)
    target_link_libraries(fuzz_${name} PRIVATE pelwave::io fmt::fmt -fsanitize=fuzzer)
  endforeach()
endif()

if(PELWAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
