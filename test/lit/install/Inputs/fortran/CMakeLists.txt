cmake_minimum_required(VERSION 3.25)
project(Heat Fortran)

find_package(KFE 0.1 REQUIRED)
add_executable(heat ${SOURCE})
kfe_offload(heat OPENMP)
