// The handlers through which XLA calls solve. They are compiled on first use, against the headers of the JAX
// that is installed, so the package is tied to no version of it.
#include <xla/ffi/api/ffi.h>

namespace ffi = xla::ffi;

namespace {

using Solve = const char*(int gpu, void* stream, int threads, bool is_complex, int bytes, std::int64_t lanes,
                          std::int64_t n, const void* a, const void* b, void* x);

Solve* solve = nullptr;

ffi::Error solve_on(int gpu, void* stream, int threads, const ffi::AnyBuffer& a, const ffi::AnyBuffer& b,
                    ffi::Result<ffi::AnyBuffer>& x) {
  if (b.element_count() == 0) return ffi::Error::Success();
  const std::int64_t n = b.dimensions().back();
  const ffi::DataType type = b.element_type();
  const char* const failure =
      solve(gpu, stream, threads, type == ffi::C64 || type == ffi::C128,
            static_cast<int>(ffi::ByteWidth(type)), static_cast<std::int64_t>(b.element_count()) / n, n,
            a.untyped_data(), b.untyped_data(), x->untyped_data());
  return failure ? ffi::Error::Internal(failure) : ffi::Error::Success();
}

ffi::Error on_cpu(std::int32_t threads, ffi::AnyBuffer a, ffi::AnyBuffer b, ffi::Result<ffi::AnyBuffer> x) {
  return solve_on(-1, nullptr, threads, a, b, x);
}

ffi::Error on_gpu(void* stream, std::int32_t gpu, ffi::AnyBuffer a, ffi::AnyBuffer b,
                  ffi::Result<ffi::AnyBuffer> x) {
  return solve_on(gpu, stream, 1, a, b, x);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" void lanewise_set_solve(Solve* function) { solve = function; }

XLA_FFI_DEFINE_HANDLER_SYMBOL(lanewise_on_cpu, on_cpu,
                              ffi::Ffi::Bind()
                                  .Attr<std::int32_t>("threads")
                                  .Arg<ffi::AnyBuffer>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Ret<ffi::AnyBuffer>());

XLA_FFI_DEFINE_HANDLER_SYMBOL(lanewise_on_gpu, on_gpu,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::PlatformStream<void*>>()
                                  .Ctx<ffi::DeviceOrdinal>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Ret<ffi::AnyBuffer>());

#pragma GCC visibility pop
