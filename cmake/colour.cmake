# Without Little CMS, ICC profiles are carried but not applied.
find_path(LCMS_INCLUDE_DIR lcms2.h)
find_library(LCMS_LIBRARY lcms2)
if(PELWAVE_OPTIONAL_LIBRARIES AND LCMS_INCLUDE_DIR AND LCMS_LIBRARY)
  target_include_directories(pelwave SYSTEM PRIVATE ${LCMS_INCLUDE_DIR})
  target_link_libraries(pelwave PRIVATE ${LCMS_LIBRARY})
  target_compile_definitions(pelwave PRIVATE PELWAVE_HAS_LCMS)
endif()
