#include "attachment.hpp"

#include <dlfcn.h>
#include <unwind.h>

// No header declares these, but every package exports them. Only their addresses are used.
extern "C" {
[[gnu::weak]] void cvLsATimes();
[[gnu::weak]] void cvLsInitialize();
[[gnu::weak]] void cvLsSetup();
[[gnu::weak]] void arkLsATimes();
[[gnu::weak]] void arkLsInitialize();
[[gnu::weak]] void arkLsSetup();
[[gnu::weak]] void kinLsATimes();
[[gnu::weak]] void kinLsSolve();
}

namespace lanewise::sundials {

Attachment::Attachment(void* memory, SUNATimesFn product) : memory_(memory) {
  if (!product) return;  // As for ARKODE's mass solver.
  const auto address = reinterpret_cast<Address>(product);
  const bool linked = address == cvLsATimes || address == arkLsATimes || address == kinLsATimes;
  if (Dl_info found{}; !linked && dladdr(reinterpret_cast<void*>(product), &found) != 0) {
    library_ = found.dli_fname;
  }

  if (address == LANEWISE_FIND(*this, cvLsATimes)) {
    get_cvode_state_ = LANEWISE_FIND(*this, CVodeGetNonlinearSystemData);
    initialisation_ = LANEWISE_FIND(*this, cvLsInitialize);
    setup_ = LANEWISE_FIND(*this, cvLsSetup);
  } else if (address == LANEWISE_FIND(*this, arkLsATimes)) {
    initialisation_ = LANEWISE_FIND(*this, arkLsInitialize);
    setup_ = LANEWISE_FIND(*this, arkLsSetup);
  } else if (address == LANEWISE_FIND(*this, kinLsATimes)) {
    kinsol_step_ = LANEWISE_FIND(*this, kinLsSolve);
  }
}

N_Vector Attachment::predicted_state(void* integrator) const {
  if (!get_cvode_state_ || !is_to(integrator)) return nullptr;
  N_Vector state = nullptr;
  double number = 0;
  N_Vector vector = nullptr;
  void* user_data = nullptr;
  get_cvode_state_(integrator, &number, &state, &vector, &vector, &number, &number, &vector, &user_data);
  return state;
}

bool Attachment::is_on_the_stack(Address function) {
  if (!function) return false;
  auto sought = reinterpret_cast<_Unwind_Ptr>(function);
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* start) {
        auto& wanted = *static_cast<_Unwind_Ptr*>(start);
        if (_Unwind_GetRegionStart(frame) != wanted) return _URC_NO_REASON;
        wanted = 0;
        return _URC_END_OF_STACK;
      },
      &sought);
  return sought == 0;
}

void* Attachment::find_loaded(const char* name) const {
  void* const library = library_.empty() ? nullptr : dlopen(library_.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return nullptr;
  void* const function = dlsym(library, name);
  dlclose(library);  // Whoever loaded it still holds it.
  return function;
}

}  // namespace lanewise::sundials
