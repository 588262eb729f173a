# DCMTK takes long to load, so it lies behind a module that the library opens for the first DICOM file.
# Debian's CMake package insists on DCMTK's programs too, so the three libraries are looked for by name.
find_path(DCMTK_INCLUDE_DIR dcmtk/dcmdata/dcdatset.h HINTS ${DCMTK_ROOT}/include)
foreach(name dcmdata oflog ofstd)
  find_library(DCMTK_${name}_LIBRARY ${name} HINTS ${DCMTK_ROOT}/lib)
endforeach()
if(NOT (PELWAVE_OPTIONAL_LIBRARIES AND DCMTK_INCLUDE_DIR AND DCMTK_dcmdata_LIBRARY))
  message(STATUS "Without DCMTK, DICOM files are refused")
  return()
endif()

add_library(pelwave_dicom MODULE src/io/dcmtk/dcmtk_dataset.cpp)
set(dicom_module libpelwave_dicom-${PROJECT_VERSION}.so)
set_target_properties(pelwave_dicom PROPERTIES OUTPUT_NAME pelwave_dicom-${PROJECT_VERSION} CXX_VISIBILITY_PRESET hidden
                                               VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(pelwave_dicom PRIVATE include src)
target_include_directories(pelwave_dicom SYSTEM PRIVATE ${DCMTK_INCLUDE_DIR})
target_link_libraries(pelwave_dicom PRIVATE ${DCMTK_dcmdata_LIBRARY} ${DCMTK_oflog_LIBRARY} ${DCMTK_ofstd_LIBRARY}
                                            ${CMAKE_DL_LIBS})

add_dependencies(pelwave_io pelwave_dicom)
set_source_files_properties(src/io/dicom/dataset.cpp PROPERTIES COMPILE_DEFINITIONS PELWAVE_DICOM_MODULE="${dicom_module}")
target_link_libraries(pelwave_io PRIVATE ${CMAKE_DL_LIBS})
# A program that links the static library finds the module where it was built. Installed ones find it beside them.
if(NOT SKBUILD)
  target_link_options(pelwave_io INTERFACE LINKER:-rpath,$<TARGET_FILE_DIR:pelwave_dicom>)
endif()
