find_package(PNG REQUIRED)

file(GLOB io_sources CONFIGURE_DEPENDS src/io/*.cpp)
add_library(pelwave_io ${io_sources})
compile_by_folder(pelwave_io)
add_library(pelwave::io ALIAS pelwave_io)
target_include_directories(pelwave_io PRIVATE src)
target_link_libraries(pelwave_io PUBLIC pelwave PRIVATE fmt::fmt PNG::PNG)
