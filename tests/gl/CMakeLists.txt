if(NOT TARGET pelwave_gl)
  add_test(NAME gl COMMAND sh -c "echo SKIPPED: the build found no OpenGL; test -n \"$CI\" && exit 1 || exit 77")
  set_tests_properties(gl PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

set(example_folder ${PROJECT_SOURCE_DIR}/examples/gl)
add_executable(draw_jpeg2000 ${example_folder}/draw_jpeg2000.cpp)
target_compile_options(draw_jpeg2000 PRIVATE -O0)
target_link_libraries(draw_jpeg2000 PRIVATE pelwave::gl pelwave::io OpenGL::OpenGL OpenGL::EGL)
add_test(NAME gl_example COMMAND draw_jpeg2000)
# By then the codec's kernels are in the cache.
set_tests_properties(gl_example PROPERTIES DEPENDS example_round_trip)
if(NOT DEFINED ENV{CI})
  set_tests_properties(gl_example PROPERTIES SKIP_REGULAR_EXPRESSION "EGL offers no")
endif()

file(GLOB gl_test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(pelwave_gl_tests ${gl_test_sources} ../support/devices.cpp ../support/pictures.cpp)
# Few enough to be compiled as one.
set_target_properties(pelwave_gl_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                                  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(pelwave_gl_tests PRIVATE .. ${example_folder})
target_compile_options(pelwave_gl_tests PRIVATE -O0)
target_link_libraries(pelwave_gl_tests PRIVATE pelwave::gl OpenGL::OpenGL OpenGL::EGL GTest::gtest_main ${CMAKE_DL_LIBS})
add_test(NAME gl COMMAND pelwave_gl_tests)
