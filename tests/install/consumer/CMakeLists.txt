# A project of someone else's, which takes Whorl from an installation or, given WHORL_URL, from git.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C)

if(WHORL_URL)
  include(FetchContent)
  FetchContent_Declare(Whorl GIT_REPOSITORY "${WHORL_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Whorl)
else()
  find_package(Whorl 0.1 REQUIRED)
endif()

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE Whorl::whorl)
