# The host device's kernels are compiled with the library, by clang. Without one the library lacks only that device.
find_program(PELWAVE_CLANG NAMES clang clang-20 clang-19 clang-18 clang-17 clang-16 clang-15 clang-14)
set(PELWAVE_HOST_FLAGS "" CACHE STRING "Further flags of clang for the host device's kernels")

set(clang_version 0)
if(PELWAVE_HOST AND PELWAVE_CLANG)
  execute_process(COMMAND ${PELWAVE_CLANG} -dumpversion OUTPUT_VARIABLE clang_version OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(clang_version VERSION_LESS 14 OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$"
   OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  message(STATUS "The host device is left out: it needs clang 14, x86-64 or aarch64, and to cross-compile an emulator")
  target_compile_definitions(pelwave PRIVATE PELWAVE_WITHOUT_HOST)
  return()
endif()

file(GLOB host_build_sources CONFIGURE_DEPENDS src/host_build/*.cpp)
add_executable(build_host_kernels ${host_build_sources} $<TARGET_OBJECTS:pelwave_kernel_text>)
target_include_directories(build_host_kernels PRIVATE include src ${OpenCL_INCLUDE_DIRS})
target_compile_options(build_host_kernels PRIVATE -O0)
target_link_libraries(build_host_kernels PRIVATE fmt::fmt Threads::Threads)
set_target_properties(build_host_kernels PROPERTIES UNITY_BUILD ${PELWAVE_UNITY})

set(folder ${PROJECT_BINARY_DIR}/host_kernels)
# Builds can share the compiled kernels through this variable.
set(cache ${folder})
if(DEFINED ENV{PELWAVE_HOST_CACHE})
  set(cache $ENV{PELWAVE_HOST_CACHE})
endif()
string(REPLACE x86_64 x86-64 processor ${CMAKE_SYSTEM_PROCESSOR})
add_custom_command(
  OUTPUT ${folder}/host_kernels.o ${folder}/host_kernel_table.cpp
  COMMAND build_host_kernels ${folder} ${cache}/clang-${clang_version} ${processor} ${CMAKE_LINKER} ${PELWAVE_CLANG}
          --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu ${PELWAVE_HOST_FLAGS} $<$<CONFIG:Debug>:-DCHECKS_INVARIANTS>
  COMMAND_EXPAND_LISTS
  DEPENDS build_host_kernels
  COMMENT "Compiling the host device's kernels"
  VERBATIM)
add_library(pelwave_host_table OBJECT ${folder}/host_kernel_table.cpp)
compile_as_library(pelwave_host_table)
add_dependencies(pelwave pelwave_host_table)
list(APPEND library_objects $<TARGET_OBJECTS:pelwave_host_table> ${folder}/host_kernels.o)
