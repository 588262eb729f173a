find_package(GTest REQUIRED)

# For programs that put OpenCL functions of their own before the loader's.
function(interpose_opencl name)
  set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
endfunction()

function(add_test_program name)
  add_executable(${name} ${ARGN})
  compile_by_folder(${name})
  interpose_opencl(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name} PRIVATE PELWAVE_SHARED="${PROJECT_SOURCE_DIR}/../shared")
  # The tests spend their time in kernels, and build twice as fast this way.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE pelwave::io fmt::fmt nlohmann_json::nlohmann_json GTest::gtest_main
                        ${CMAKE_DL_LIBS})
endfunction()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(c|docs|drivers|gl|openjp2|packages|released/cpp)/[^/]*$")
add_test_program(pelwave_tests ${test_sources})
add_dependencies(pelwave_tests pelwave_command)

if(PELWAVE_FUZZ)
  # The tests of the code that reads untrusted bytes and of the host device, for the build with sanitizers.
  file(GLOB parser_sources CONFIGURE_DEPENDS codestream_test.cpp picture_file_test.cpp y4m_test.cpp io/*.cpp
       decode/boxes_test.cpp decode/decoding.cpp decode/peers_test.cpp decode/untrusted_test.cpp peer_test.cpp
       encode/part1_peer_test.cpp host/same_bytes_test.cpp support/*.cpp)
  add_test_program(pelwave_parser_tests ${parser_sources})
  target_compile_definitions(pelwave_parser_tests PRIVATE PELWAVE_SANITIZED)
endif()

# A test is in the quick set unless it has the label slow, or is one of these.
set(slow_cases
    BoxKernels.*
    Codec.AnyNumberOfChannelsOrPlanesComesBack
    ImageCommands.TuneSavesItsChoices
    Peers.ALosslessSweepGoesBothWaysExactly
    Peers.SizeAndQualityMatchOpenJphOnThePhotographsAndTheUhdFrame
    Profiles.AGrainyCinemaFrameStaysWithinItsCapWithNoWarning
    SharedPictures.AreTheSameAfterEncodingAndDecoding
    StripsByTeams.*
    SubsampledKernels.ThoseOfLargePicturesGiveTheSameAtOddSizesAndPlaces
    UserKernels.SamplingInOneTwoAndThreeDimensionsWorksOnEveryStorage
    UserKernels.TheKernelsOfLargePicturesGiveTheSame)
list(JOIN slow_cases ":" slow)

# These run on the host device, which has no kernels to build. The other suites keep OpenCL's kernels in check.
set(host_suites
    Peers* Advice.* Boxes.* Codec.* ColourFiles.* ColourLabels.* DecodeCommand.* DpxFiles.* EncodedFiles.* Endings.*
    FileRuns.* Frames.* GeoreferencedFiles.* MissingPackets.* Parts.* Profiles.* Rate.* Readers.* SharedPictures.*
    StripsCommand.* Strips.* UnreadBoxes.* Untrusted.* Windows.*)
list(JOIN host_suites ":" on_host)
# These are short there, and so run on OpenCL too.
set(on_both Batches.*:Compare*:Filter*:Pieces.*:Planes.*:Requests.*:TiledPictures.*:Warps.*:LookUp.*:VolumeWavelets.*:Expressions.*:Transcode.*:StatisticsKernels.*:ArithmeticKernels.*)
set(host_environment PELWAVE_DEVICE=host)
if(NOT TARGET build_host_kernels)
  set(host_environment "")
endif()

# A process for each group of suites, since each process builds its kernels anew. The costliest start first.
add_test(NAME library_and_command COMMAND pelwave_tests --gtest_filter=-*Kernels.*:${on_host}:${slow})
set_tests_properties(library_and_command PROPERTIES COST 1000)
add_test(NAME kernels COMMAND pelwave_tests --gtest_filter=*Kernels.*-${slow})
set_tests_properties(kernels PROPERTIES COST 900)
add_test(NAME on_host COMMAND pelwave_tests --gtest_filter=${on_host}:${on_both}-${slow})
set_tests_properties(on_host PROPERTIES COST 700 ENVIRONMENT "${host_environment}")

add_test(NAME sweeps COMMAND pelwave_tests --gtest_filter=${slow}-${on_host})
set_tests_properties(sweeps PROPERTIES COST 800)
add_test(NAME sweeps_on_host COMMAND pelwave_tests --gtest_filter=${slow}-*Kernels.*:ImageCommands.*:StripsByTeams.*)
set_tests_properties(sweeps_on_host PROPERTIES COST 300 ENVIRONMENT "${host_environment}")
add_test(NAME conformance_on_opencl COMMAND pelwave_tests --gtest_filter=PeersOfTheDecoder.EveryConformance*)
set_tests_properties(conformance_on_opencl PROPERTIES COST 400 ENVIRONMENT PELWAVE_DEVICE=all)
add_test(NAME aarch64 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_aarch64 $<TARGET_FILE:pelwave_command>)
set_tests_properties(aarch64 PROPERTIES SKIP_RETURN_CODE 77 COST 650 ENVIRONMENT PELWAVE_WERROR=${PELWAVE_WERROR})
add_test(NAME oclgrind COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under_oclgrind $<TARGET_FILE:pelwave_tests>
                               $<TARGET_FILE:one_call_at_a_time>)
set_tests_properties(oclgrind PROPERTIES SKIP_RETURN_CODE 77 COST 900)
add_test(NAME second_driver COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_second_driver $<TARGET_FILE:pelwave_tests>)
set_tests_properties(second_driver PROPERTIES SKIP_RETURN_CODE 77 COST 500)
add_test(NAME plain_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plain_build)
set_tests_properties(plain_build PROPERTIES COST 600 ENVIRONMENT PELWAVE_WERROR=${PELWAVE_WERROR})
add_test(NAME sanitizers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under_sanitizers)
set_tests_properties(sanitizers PROPERTIES COST 700 RESOURCE_LOCK sanitized_folder)
set_tests_properties(sweeps sweeps_on_host conformance_on_opencl aarch64 oclgrind second_driver plain_build sanitizers
                     PROPERTIES LABELS slow)
foreach(name codestream containers pictures)
  add_test(NAME fuzz_${name} COMMAND ${PROJECT_SOURCE_DIR}/fuzz/run ${name} 30)
  set_tests_properties(fuzz_${name} PROPERTIES LABELS slow RESOURCE_LOCK sanitized_folder
                                               ENVIRONMENT PELWAVE=$<TARGET_FILE:pelwave_command>)
endforeach()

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
  add_test(NAME python_versions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/with_other_versions)
  set_tests_properties(python python_versions PROPERTIES COST 600 RESOURCE_LOCK build_folder)
  set_tests_properties(python_versions PROPERTIES LABELS slow)
endif()

if(PELWAVE_INSTALL)
  add_subdirectory(c)
endif()
add_subdirectory(drivers)
add_subdirectory(gl)
add_subdirectory(packages)
add_subdirectory(docs)
add_subdirectory(released)
add_subdirectory(scheduler)
