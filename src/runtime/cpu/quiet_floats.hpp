#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace lanewise::detail::cpu {

/// In its scope, this thread traps no floating-point exception, and afterwards its flags are as they were.
/// It is for work that tries something which may overflow or divide by zero, and then judges the result.
class QuietFloats {
 public:
  QuietFloats(const QuietFloats&) = delete;
  QuietFloats& operator=(const QuietFloats&) = delete;

#ifdef __x86_64__  // <cfenv> would also save the x87 unit, which takes as long as a small solve.
  QuietFloats() { _mm_setcsr(saved_ | _MM_MASK_MASK); }
  ~QuietFloats() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  QuietFloats() { std::feholdexcept(&saved_); }
  ~QuietFloats() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace lanewise::detail::cpu
