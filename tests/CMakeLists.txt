find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(docs|gl|packages|released/cpp)/[^/]*$")
add_executable(pelwave_tests ${test_sources})
compile_by_folder(pelwave_tests)
set_target_properties(pelwave_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(pelwave_tests pelwave_command)
target_include_directories(pelwave_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(pelwave_tests PRIVATE PELWAVE_SHARED="${PROJECT_SOURCE_DIR}/../shared")
# The tests spend their time in kernels, and build twice as fast this way.
target_compile_options(pelwave_tests PRIVATE -O0)
target_link_libraries(pelwave_tests PRIVATE pelwave::io fmt::fmt nlohmann_json::nlohmann_json GTest::gtest_main
                      ${CMAKE_DL_LIBS})

# A process for each group of suites, since each process builds its kernels anew.
add_test(NAME kernels COMMAND pelwave_tests --gtest_filter=*Kernels.*)
add_test(NAME peers COMMAND pelwave_tests --gtest_filter=Peers*)
add_test(NAME library_and_command COMMAND pelwave_tests --gtest_filter=-*Kernels.*:Peers*)
add_test(NAME oclgrind COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under_oclgrind $<TARGET_FILE:pelwave_tests>)
set_tests_properties(oclgrind PROPERTIES SKIP_RETURN_CODE 77 COST 900)
add_test(NAME second_driver COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_second_driver $<TARGET_FILE:pelwave_tests>)
set_tests_properties(second_driver PROPERTIES SKIP_RETURN_CODE 77 COST 500)
# The longest first.
set_tests_properties(kernels PROPERTIES COST 1000)
set_tests_properties(library_and_command PROPERTIES COST 800)
set_tests_properties(peers PROPERTIES COST 700)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pelwave::pelwave)
  add_test(NAME example_${name} COMMAND ${name})
  # PoCL builds a program once more to hand it over for the cache.
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT PELWAVE_CACHE=)
endforeach()

if(PELWAVE_PYTHON)
  add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run)
  set_tests_properties(python PROPERTIES COST 600 RESOURCE_LOCK build_folder)
endif()

add_subdirectory(gl)
add_subdirectory(packages)
add_subdirectory(docs)
add_subdirectory(released)
