# Builds that these tests start get this one's settings, so that a compiler cache can answer for them.
set(environment
    BUILD=${PROJECT_BINARY_DIR} VERSION=${PROJECT_VERSION} LIBDIR=${CMAKE_INSTALL_LIBDIR} CXX=${CMAKE_CXX_COMPILER}
    CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} CMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
    PELWAVE_WERROR=${PELWAVE_WERROR} PELWAVE_COMMAND_FLAGS=${PELWAVE_COMMAND_FLAGS} PYTHON=${Python_EXECUTABLE})

function(add_package_test name)
  add_test(NAME package_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name})
  set_tests_properties(package_${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 LABELS slow)
endfunction()

add_package_test(fetch_content)
if(PELWAVE_INSTALL)
  add_package_test(exports)
  add_package_test(install)
  add_package_test(deb)
  # Both write a list of the installed files there.
  set_tests_properties(package_install package_deb PROPERTIES RESOURCE_LOCK build_folder)
endif()
if(PELWAVE_PYTHON)
  add_package_test(pip)
  add_package_test(wheel)
  set_tests_properties(package_pip package_wheel PROPERTIES COST 500)
endif()
