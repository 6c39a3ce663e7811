#include <lanewise/plans.hpp>

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <mutex>
#include <optional>
#include <variant>

#include "arrays.hpp"
#include "copies.hpp"
#include "solve.hpp"

namespace lanewise::python {
namespace {

using namespace nb::literals;

void solve_arrays(const Device& device, const Input& a, const Input& b, const Output& x,
                  const Output& reasons) {
  with_scalar(a, [&]<class T>(T) {
    solve<T>(device, {matrices_of<T>(a), matrices_of<T>(b), data_of<T>(x), data_of<Reason>(reasons)});
  });
}

void invert(const Device& device, const Input& given, const Output& inverse, const Output& reasons) {
  with_scalar(given, [&]<class T>(T) {
    const auto a = matrices_of<T>(given);
    Inverse<T> plan(device, a.rows, a.lanes);
    plan.compute(a, matrices_of<T>(inverse, a.lanes, a.rows, a.rows));
    copy_reasons(device, plan.lane_status(), data_of<Reason>(reasons));
  });
}

void decompose_qr(const Device& device, const Input& given, const Output& q, const Output& r,
                  const Output& reasons) {
  with_scalar(given, [&]<class T>(T) {
    const auto a = matrices_of<T>(given);
    Qr<T> plan(device, a.rows, a.cols, a.lanes);
    plan.factor(a);
    if (q.is_valid())
      plan.form_q(matrices_of<T>(q, a.lanes, a.rows, static_cast<Index>(q.shape(q.ndim() - 1))));
    plan.form_r(matrices_of<T>(r, a.lanes, a.cols, a.cols));
    copy_reasons(device, plan.lane_status(), data_of<Reason>(reasons));
  });
}

void least_squares(const Device& device, const Input& given, const Input& sides, const Output& x,
                   const Output& reasons) {
  with_scalar(given, [&]<class T>(T) {
    const auto a = matrices_of<T>(given);
    const auto b = matrices_of<T>(sides);
    const Index count = b.lanes * b.rows;
    Buffer<T> copy(device, count * a.rows);
    copy_matrices(device, b, copy.data());
    Qr<T> plan(device, a.rows, a.cols, a.lanes);
    plan.factor(a);
    plan.solve(contiguous(copy.data(), count, a.rows), contiguous(data_of<T>(x), count, a.cols));
    copy_reasons(device, plan.lane_status(), data_of<Reason>(reasons));
  });
}

void decompose_symmetric(const Device& device, const Input& given, bool upper, const Output& values,
                         const Output& vectors, const Output& reasons) {
  with_scalar(given, [&]<class T>(T) {
    const auto a = matrices_of<T>(given);
    SymmetricEigen<T> plan(device, a.rows, a.lanes, upper ? Triangle::upper : Triangle::lower);
    plan.compute(a, contiguous(data_of<Real<T>>(values), a.lanes, a.rows),
                 matrices_of<T>(vectors, a.lanes, a.rows, a.rows));
    copy_reasons(device, plan.lane_status(), data_of<Reason>(reasons));
  });
}

/// A solver that holds the factors of one batch.
class Factors {
 public:
  /// `gamma` is one number, and `lane_gamma` one a lane. With neither, `a` is factored as it is.
  Factors(const Device& device, const Sparsity& sparsity, Method method, const Input& a,
          std::optional<std::complex<double>> gamma, const Input& lane_gamma, const Input& mass,
          const Output& reasons) {
    with_scalar(a, [&]<class T>(T) {
      LinearSolver<T>& solver = *solver_.emplace<Pointer<T>>(make_solver<T>(device, {.method = method}));
      solver.set_sparsity(sparsity, extent(a, 0));
      const auto factor = [&](const auto& shifted) {
        gamma || lane_gamma.is_valid() ? solver.factor(shifted) : solver.factor(shifted.jacobian);
      };
      const T shift = narrowed<T>(gamma.value_or(0));
      if (sparsity.is_dense()) {
        factor(ShiftedMatrices<T>{matrices_of<T>(a), shift, rows_of<T>(lane_gamma), matrices_of<T>(mass)});
      } else {
        factor(Shifted<T>{rows_of<T>(a), shift, rows_of<T>(lane_gamma), rows_of<T>(mass)});
      }
      copy_reasons(device, solver.lane_status(), data_of<Reason>(reasons));
    });
  }

  void solve(const Device& device, const Input& sides, const Output& solutions, bool transposed) {
    const std::scoped_lock lock(mutex_);
    with_scalar(sides, [&]<class T>(T) {
      LinearSolver<T>& solver = *std::get<Pointer<T>>(solver_);
      const auto b = matrices_of<T>(sides);
      const Batch<T> x = contiguous(data_of<T>(solutions), b.lanes * b.rows, b.cols);
      solver.set_stream(device.stream());
      copy_matrices(device, b, x.data);
      transposed ? solver.solve_transposed(x) : solver.solve(x);
    });
  }

 private:
  template <class T>
  using Pointer = std::unique_ptr<LinearSolver<T>>;

  template <class T>
  static T narrowed(std::complex<double> value) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  }

  std::variant<Pointer<float>, Pointer<double>, Pointer<std::complex<float>>, Pointer<std::complex<double>>>
      solver_;
  std::mutex mutex_;
};

/// For xla_solve.cpp, which is compiled later. All is contiguous. Returns null, or a message that lasts until
/// the thread's next call.
const char* solve_for_xla(int gpu, void* stream, int threads, bool is_complex, int bytes, Index lanes,
                          Index n, const void* a, const void* b, void* x) {
  const auto in = [&]<class T>(T) {
    solve<T>(make_device(gpu, static_cast<CUstream_st*>(stream), threads),
             {as_matrices(contiguous(static_cast<const T*>(a), lanes, n * n), n, n, Order::row_major),
              as_matrices(contiguous(static_cast<const T*>(b), lanes, n), 1, n, Order::row_major),
              static_cast<T*>(x), nullptr});
  };
  try {
    if (is_complex) {
      bytes == sizeof(std::complex<float>) ? in(std::complex<float>{}) : in(std::complex<double>{});
    } else {
      bytes == sizeof(float) ? in(0.0F) : in(0.0);
    }
    return nullptr;
  } catch (const std::exception& error) {
    thread_local std::string message;
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

void bind_linalg(nb::module_& module) {
  using Indices = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<Sparsity>(module, "Sparsity")
      .def_static("dense", [](Index n) { return Sparsity::dense(n); })
      .def_static("compressed", [](bool by_rows, const Indices& starts, const Indices& indices) {
        const std::span first(starts.data(), starts.size());
        const std::span second(indices.data(), indices.size());
        const Index n = std::ssize(first) - 1;
        return by_rows ? Sparsity::csr(n, first, second) : Sparsity::csc(n, first, second);
      });
  nb::enum_<Method>(module, "Method")
      .value("lu", Method::lu)
      .value("cholesky", Method::cholesky)
      .value("qr", Method::qr);
  nb::class_<Factors>(module, "Factors")
      .def(nb::init<const Device&, const Sparsity&, Method, const Input&, std::optional<std::complex<double>>,
                    const Input&, const Input&, const Output&>(),
           "device"_a, "sparsity"_a, "method"_a, "a"_a, "gamma"_a.none(), "lane_gamma"_a.none(),
           "mass"_a.none(), "reasons"_a, WithoutGil())
      .def("solve", &Factors::solve, WithoutGil());

  module.def("solve", solve_arrays, WithoutGil());
  module.def("invert", invert, WithoutGil());
  module.def("qr", decompose_qr, "device"_a, "a"_a, "q"_a.none(), "r"_a, "reasons"_a, WithoutGil());
  module.def("least_squares", least_squares, WithoutGil());
  module.def("eigh", decompose_symmetric, WithoutGil());
  module.def("reason_name", [](int reason) { return std::string(to_string(static_cast<Reason>(reason))); });
  module.attr("RANK_DEFICIENT") = static_cast<int>(Reason::rank_deficient);
  module.attr("SOLVE_FOR_XLA") = reinterpret_cast<std::uintptr_t>(solve_for_xla);
}

}  // namespace lanewise::python
