# For find_package(KFE): the targets KFE::plugin and KFE::runtime, and the
# function kfe_offload.

include(${CMAKE_CURRENT_LIST_DIR}/KFETargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KFEOffload.cmake)
