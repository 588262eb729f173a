add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_snippets.py ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
# Late, when the other tests have filled the driver's cache. To fill ours too, PoCL would build each program twice.
set_tests_properties(manual PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT PELWAVE_CACHE= COST 100)
