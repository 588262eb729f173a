cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(pelwave ${WANTED} REQUIRED COMPONENTS io)
add_executable(consumer ../consumer.cpp)
target_link_libraries(consumer PRIVATE pelwave::io)
