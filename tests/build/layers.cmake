# Includes run one way. Each row names a folder, and then the folders of src that it may include.
set(rules
  "include:none"
  "src/core:core"
  "src/runtime:core|runtime"
  "src/dense:core|runtime|dense"
  "src/sparse:core|runtime|sparse"
  "src/api:core|runtime|dense|sparse|api"
  "src/ode:core|runtime|api|ode"
  "integrations:none"
  "examples:none")

function(forbid folder pattern allowed)
  file(GLOB_RECURSE files "${ROOT}/${folder}/*.h" "${ROOT}/${folder}/*.c" "${ROOT}/${folder}/*.[ch]pp"
    "${ROOT}/${folder}/*.cu" "${ROOT}/${folder}/*.cuh")
  if(NOT files)
    message(SEND_ERROR "${folder} has no source")
  endif()
  foreach(file ${files})
    file(STRINGS "${file}" includes REGEX "^#include [<\"](${pattern})")
    list(FILTER includes EXCLUDE REGEX "[<\"](${allowed})/")
    if(includes)
      message(SEND_ERROR "${file} may not have ${includes}")
    endif()
  endforeach()
endfunction()

file(GLOB layers RELATIVE "${ROOT}/src" "${ROOT}/src/*")
list(REMOVE_ITEM layers CMakeLists.txt)
foreach(layer ${layers})
  if(NOT rules MATCHES "src/${layer}:")
    message(SEND_ERROR "src/${layer} belongs to no layer")
  endif()
endforeach()

list(JOIN layers "|" any_layer)
foreach(rule ${rules})
  string(REGEX MATCH "(.*):(.*)" rule "${rule}")
  forbid(${CMAKE_MATCH_1} "(${any_layer}|[.][.])/" "${CMAKE_MATCH_2}")
endforeach()
