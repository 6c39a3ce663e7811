target_sources(lanewise PRIVATE
  device.cpp overlap.cpp setup.cpp solver.cpp sparsity.cpp status.cpp validate.cpp
  c/boundary.cpp c/device.cpp c/solver.cpp
  plans/inverse.cpp plans/qr.cpp plans/state.cpp plans/symmetric_eigen.cpp)
