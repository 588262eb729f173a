cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

include(FetchContent)
# With the folders laid out as in a checkout, the compiler's cache has the objects already.
FetchContent_Declare(pelwave GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT} SOURCE_DIR ${CMAKE_BINARY_DIR}/pelwave
                     BINARY_DIR ${CMAKE_BINARY_DIR}/pelwave/build PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
FetchContent_MakeAvailable(pelwave)

add_executable(consumer ../consumer.cpp)
target_link_libraries(consumer PRIVATE pelwave::io)
