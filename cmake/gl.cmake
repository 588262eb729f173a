# pelwave::gl is built where OpenGL is found. It calls through libglvnd, so any loader can stand beside it.
find_package(OpenGL COMPONENTS OpenGL EGL GLX)
if(NOT (TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL AND TARGET OpenGL::GLX))
  message(STATUS "pelwave::gl is left out: it needs OpenGL, EGL and GLX (Debian: libopengl-dev libegl-dev)")
  return()
endif()

file(GLOB gl_sources CONFIGURE_DEPENDS src/gl/*.cpp)
add_library(pelwave_gl STATIC ${gl_sources})
compile_by_folder(pelwave_gl)
add_library(pelwave::gl ALIAS pelwave_gl)
compile_as_library(pelwave_gl)
target_link_libraries(pelwave_gl PUBLIC pelwave PRIVATE OpenGL::OpenGL OpenGL::EGL OpenGL::GLX)
