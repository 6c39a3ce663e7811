// The SUNDIALS package that a solver is attached to, and the way to its functions.
#pragma once

#include <lanewise/sundials.h>

#include <string>

namespace lanewise::sundials {

using BackwardOdeJacobian = int (*)(double, N_Vector, N_Vector, N_Vector, SUNMatrix, void*, N_Vector,
                                    N_Vector, N_Vector);
using BackwardDaeJacobian = int (*)(double, double, N_Vector, N_Vector, N_Vector, N_Vector, N_Vector,
                                    SUNMatrix, void*, N_Vector, N_Vector, N_Vector);

}  // namespace lanewise::sundials

// Weak, so that we link no package: the program chooses them, and whether CVODE means CVODES.
extern "C" {
[[gnu::weak]] int CVodeSetJacFn(void*, lanewise_ode_jacobian_fn);
[[gnu::weak]] int CVodeSetJacFnB(void*, int, lanewise::sundials::BackwardOdeJacobian);
[[gnu::weak]] int CVodeGetErrWeights(void*, N_Vector);
[[gnu::weak]] int CVodeGetCurrentStep(void*, double*);
[[gnu::weak]] int CVodeGetNonlinearSystemData(void*, double*, N_Vector*, N_Vector*, N_Vector*, double*,
                                              double*, N_Vector*, void**);
[[gnu::weak]] void* CVodeGetAdjCVodeBmem(void*, int);
[[gnu::weak]] int IDASetJacFn(void*, lanewise_dae_jacobian_fn);
[[gnu::weak]] int IDASetJacFnB(void*, int, lanewise::sundials::BackwardDaeJacobian);
[[gnu::weak]] int IDAGetErrWeights(void*, N_Vector);
[[gnu::weak]] int IDAGetCurrentStep(void*, double*);
[[gnu::weak]] void* IDAGetAdjIDABmem(void*, int);
[[gnu::weak]] int KINSetJacFn(void*, lanewise_system_jacobian_fn);
[[gnu::weak]] int LANEWISE_ARKODE(SetJacFn)(void*, lanewise_ode_jacobian_fn);
[[gnu::weak]] int LANEWISE_ARKODE(GetErrWeights)(void*, N_Vector);
[[gnu::weak]] int LANEWISE_ARKODE(GetCurrentStep)(void*, double*);
}

#define LANEWISE_TEXT(name) #name
/// A weakly declared function, as the attached package has it. Null if it has none.
#define LANEWISE_FIND(attachment, function) (attachment).find(LANEWISE_TEXT(function), function)

namespace lanewise::sundials {

/// Every package hands a solver that it takes on its own memory and its own matrix-vector product. The
/// product's address tells the package, and the library that holds it.
class Attachment {
 public:
  Attachment() = default;
  Attachment(void* memory, SUNATimesFn product);

  [[nodiscard]] bool is_to(const void* integrator) const { return integrator && integrator == memory_; }

  /// `linked` is the linker's function of that name, which may be null or another library's.
  template <class Function>
  [[nodiscard]] Function* find(const char* name, Function* linked) const {
    void* const loaded = find_loaded(name);
    return loaded ? reinterpret_cast<Function*>(loaded) : linked;
  }

  // Whether the present call comes from that part of the package, and not from the program. SUNDIALS' calls
  // carry no sign of their caller, and a program may make the very same ones, so these look at the call
  // stack. That takes microseconds. Where the stack cannot be read, the answer is no.

  /// CVODE's or ARKODE's initialisation, whose only clone of the matrix is the saved Jacobian.
  [[nodiscard]] bool in_initialisation() const { return is_on_the_stack(initialisation_); }
  /// Their setup, which zeroes the matrix only to replace the Jacobian.
  [[nodiscard]] bool in_setup() const { return is_on_the_stack(setup_); }
  [[nodiscard]] bool in_kinsol_step() const { return is_on_the_stack(kinsol_step_); }

  /// CVODE's own copy of the state. Null unless `integrator` is the attached one, and is CVODE.
  [[nodiscard]] N_Vector predicted_state(void* integrator) const;

 private:
  using Address = void (*)();

  static bool is_on_the_stack(Address function);
  [[nodiscard]] void* find_loaded(const char* name) const;

  const void* memory_ = nullptr;  ///< Only compared, because no package says when it frees this.
  std::string library_;           ///< For a package that the linker cannot see, as when Python has loaded it.
  decltype(&CVodeGetNonlinearSystemData) get_cvode_state_ = nullptr;
  Address initialisation_ = nullptr;
  Address setup_ = nullptr;
  Address kinsol_step_ = nullptr;
};

}  // namespace lanewise::sundials
