# Which GPUs to compile for. `present` lists the architectures of this machine's GPUs, and `known` those that nvcc
# compiles for, in ascending order. Both hold numbers such as 90.
function(lanewise_architectures result present known)
  set(chosen "")
  foreach(gpu ${present})
    set(best "")
    foreach(candidate ${known})
      if(candidate EQUAL gpu)
        set(best ${candidate})
      elseif(candidate LESS gpu)
        set(best ${candidate}-virtual)  # The driver compiles it for a GPU that is newer than nvcc.
      endif()
    endforeach()
    if(gpu GREATER_EQUAL 75)
      list(APPEND chosen ${best})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES chosen)

  if(NOT chosen)
    # Machine code for the T4, A100 (which the L40 and RTX 4090 run too), H100 and B200. Any other GPU compiles the
    # A100's PTX, which is the oldest with tensor cores in double precision.
    set(chosen 75-real 80 90-real)
    if(100 IN_LIST known)
      list(APPEND chosen 100-real)
    endif()
  endif()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

function(lanewise_present_gpus result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCHALL "(^|\n)[0-9]+[.][0-9]" capabilities "${text}")
  string(REGEX REPLACE "[.\n]" "" capabilities "${capabilities}")
  set(${result} "${capabilities}" PARENT_SCOPE)
endfunction()

function(lanewise_known_gpus result nvcc)
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" numbers "${text}")
  list(SORT numbers COMPARE NATURAL)
  set(${result} "${numbers}" PARENT_SCOPE)
endfunction()
