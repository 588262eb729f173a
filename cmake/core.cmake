find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)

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

# The internals that pelwave::io and pelwave::gl use too. They hold no state, so each shared library has its own copy.
set(helper_sources src/device/opencl.cpp src/image/shape.cpp src/support/byte_reader.cpp src/support/exr_header.cpp
                   src/support/spill_file.cpp src/support/tiff_directory.cpp src/support/tiff_exif.cpp)
add_library(pelwave_helpers OBJECT ${helper_sources})
set_target_properties(pelwave_helpers PROPERTIES UNITY_BUILD ${PELWAVE_UNITY})
compile_as_library(pelwave_helpers)
target_link_libraries(pelwave_helpers PRIVATE OpenCL::OpenCL)

# What puts the text of programs together, at run time and for the host device's build.
set(kernel_text_sources src/device/kernel_sources.cpp src/image/kernel/program_text.cpp src/image/kernel/signature.cpp
                        src/image/kernel/authors_source.cpp src/image/kernel/outline.cpp
                        src/image/kernel/tokens.cpp src/image/format.cpp src/support/parallel.cpp)
add_library(pelwave_kernel_text OBJECT ${kernel_text_sources} embedded_files.cpp)
set_target_properties(pelwave_kernel_text PROPERTIES UNITY_BUILD ${PELWAVE_UNITY})
set_source_files_properties(embedded_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
compile_as_library(pelwave_kernel_text)
target_link_libraries(pelwave_kernel_text PRIVATE OpenCL::OpenCL)
set(library_objects $<TARGET_OBJECTS:pelwave_kernel_text>)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "^src/(c|files|gl|host_build|io|openjp2)/")
list(REMOVE_ITEM library_sources ${helper_sources} ${kernel_text_sources})
add_library(pelwave STATIC ${library_sources})
add_library(pelwave::pelwave ALIAS pelwave)
compile_by_folder(pelwave)
compile_as_library(pelwave)
include(cmake/host.cmake)
target_sources(pelwave PRIVATE ${library_objects} $<TARGET_OBJECTS:pelwave_helpers>)
target_compile_features(pelwave PUBLIC cxx_std_20)
# The library opens OpenCL at run time. Its loader is linked only for programs that call it themselves.
target_link_libraries(pelwave PUBLIC OpenCL::OpenCL Threads::Threads PRIVATE pugixml::pugixml ${CMAKE_DL_LIBS})
