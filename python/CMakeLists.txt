find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# From Python 3.12 on, one module serves every later version.
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(pelwave_python STABLE_ABI NB_SUPPRESS_WARNINGS ${binding_sources})
# The project's warnings are not for nanobind's own sources.
get_target_property(nanobind_library pelwave_python LINK_LIBRARIES)
target_compile_options(${nanobind_library} PRIVATE -w)
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(pelwave_python PRIVATE pelwave::io)
target_link_options(pelwave_python PRIVATE LINKER:--exclude-libs,ALL,--as-needed)
target_compile_definitions(pelwave_python PRIVATE PELWAVE_VERSION="${PROJECT_VERSION}")
set(package ${CMAKE_CURRENT_BINARY_DIR}/pelwave)
set_target_properties(pelwave_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(SKBUILD)
  install(TARGETS pelwave_python LIBRARY DESTINATION pelwave COMPONENT python)
  install(TARGETS pelwave_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  if(TARGET pelwave_dicom)
    install(TARGETS pelwave_dicom LIBRARY DESTINATION pelwave COMPONENT python)
    file(GLOB dictionary ${DCMTK_INCLUDE_DIR}/../share/*dcmtk*/dicom.dic)
    install(FILES ${dictionary} DESTINATION pelwave COMPONENT python)
    set_target_properties(pelwave_python PROPERTIES INSTALL_RPATH $ORIGIN)
    # From a repaired wheel's folder of programs, and from an environment's bin.
    set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
    set_target_properties(pelwave_command PROPERTIES INSTALL_RPATH "$ORIGIN/../pelwave;$ORIGIN/../${site}/pelwave")
  endif()
else()
  # With these links, this folder of the build can go on PYTHONPATH.
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pelwave pelwave/*.py pelwave/*.pyi pelwave/py.typed)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pelwave/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
