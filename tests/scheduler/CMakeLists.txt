# These suites are part of pelwave_tests too. They need no device, whose driver TSan could not see into.
file(GLOB scheduler_sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/src/codec/scheduler/*.cpp)
add_executable(pelwave_tsan_tests EXCLUDE_FROM_ALL ${scheduler_sources} ${PROJECT_SOURCE_DIR}/src/support/parallel.cpp)
set_target_properties(pelwave_tsan_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                    EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(pelwave_tsan_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(pelwave_tsan_tests PRIVATE -O1 -g1 -UNDEBUG -fsanitize=thread)
target_link_libraries(pelwave_tsan_tests PRIVATE fmt::fmt GTest::gtest_main Threads::Threads -fsanitize=thread)

add_test(NAME tsan COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under_tsan ${PROJECT_BINARY_DIR})
set_tests_properties(tsan PROPERTIES LABELS slow RESOURCE_LOCK build_folder)
