#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>
#include <lanewise/device.hpp>
#include <lanewise/error.hpp>
#include <lanewise/scalar.hpp>
#include <lanewise/sparsity.hpp>
#include <lanewise/status.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lanewise {

/// The Newton matrix `mass - gamma*jacobian`. It is formed while loading, and never stored.
/// With a complex T and a real Entry it is a complex shift of real matrices, as Radau methods need.
template <class T, class Entry = T>
struct Shifted {
  Batch<const Entry> jacobian{};
  T gamma{};
  Batch<const T> lane_gamma{};  ///< Optional: one entry a lane, used in place of `gamma`.
  Batch<const Entry> mass{};    ///< Optional: entries as the Jacobian's. The default is the identity.
};

/// As Shifted, for dense matrices with a stride for each axis.
template <class T, class Entry = T>
struct ShiftedMatrices {
  MatrixBatch<const Entry> jacobian{};
  T gamma{};
  Batch<const T> lane_gamma{};
  MatrixBatch<const Entry> mass{};
};

enum class Method {
  lu,
  cholesky,  ///< Reads the lower triangle, and the upper where a sparse pattern has only that.
  qr,
};

/// How sparse lanes are reordered to limit their fill.
enum class Ordering {
  automatic,  ///< Markowitz's rule for an LU up to n = 2,048, and otherwise `amd`.
  amd,
  natural,
  reverse_cuthill_mckee,
  metis,  ///< make_solver refuses it in a build without METIS.
};

enum class Pivoting {
  partial,
  diagonal_first,  ///< Try the diagonal, check each lane, and pivot partially in those that fail.
};

enum class Precision {
  working,
  single,  ///< Keep a double solver's factors to 21 bits, for iterations that correct their own error.
};

/// `diagonal_first` and `single` permit a shortcut. A backend that lacks it gives the more accurate
/// default, and LinearSolver::describe says which is in force.
struct Options {
  Method method = Method::lu;
  Pivoting pivoting = Pivoting::partial;
  Precision factors = Precision::working;
  std::string backend = "auto";  ///< Or one of backend_names(), or "sparse".
  Ordering ordering = Ordering::automatic;
  /// For Cholesky and QR: a lane fails at a pivot of at most this times its column's diagonal entry
  /// (Cholesky) or 1-norm (QR). The default is 4*sqrt(n) times the machine epsilon.
  std::optional<double> singularity_tolerance{};
};

/// How a solver handles a shape.
struct Description {
  std::string backend;
  Pivoting pivoting = Pivoting::partial;
  Precision factors = Precision::working;
  std::size_t bytes = 0;     ///< All that it takes from the device's allocator.
  std::string reason;        ///< Why this backend, in words for a log.
  Index factor_entries = 0;  ///< The numbers that the factors of one lane hold.
};

/// Factors and solves a batch of systems of one shape. Views point to the device's memory. On a GPU,
/// factoring and solving only enqueue work on its stream. One solver belongs to one thread at a time.
///
/// Users may implement this interface. The members that are not pure throw UsageError unless overridden.
template <class T>
class LANEWISE_API LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  /// Chooses a backend and allocates. Earlier factors are dropped, unless the call throws.
  virtual void set_sparsity(const Sparsity& sparsity, Index lanes) = 0;

  /// Factors every lane. The input is left unchanged, and later solves do not read it.
  /// The first sparse LU after set_sparsity waits for the device, to choose pivots from the values.
  virtual void set_linearisation(Batch<const T> a) = 0;
  virtual void set_linearisation(const Shifted<T>& a) = 0;

  template <class R>
    requires std::is_same_v<T, std::complex<R>>
  void set_linearisation(const Shifted<T, R>& a) {
    set_real_linearisation(a);
  }

  /// Overwrites b with the solution, which is all NaN in a failed lane. When b has k times the matrix's
  /// lanes, matrix l serves right-hand sides l*k to l*k + k - 1.
  virtual void solve_in_place(Batch<T> b) = 0;
  /// Complex lanes are not conjugated.
  virtual void solve_transposed_in_place(Batch<T> /*b*/) { lacks("solve_transposed_in_place"); }

  /// Short names for set_linearisation, solve_in_place and solve_transposed_in_place.
  void factor(Batch<const T> a) { set_linearisation(a); }
  void factor(const Shifted<T>& a) { set_linearisation(a); }
  template <class R>
    requires std::is_same_v<T, std::complex<R>>
  void factor(const Shifted<T, R>& a) {
    set_real_linearisation(a);
  }
  void solve(Batch<T> b) { solve_in_place(b); }
  void solve_transposed(Batch<T> b) { solve_transposed_in_place(b); }

  /// For dense lanes. The view's own strides count, and not the Order of the Sparsity.
  void factor(MatrixBatch<const T> a) { do_factor_matrices(a); }
  void factor(const ShiftedMatrices<T>& a) { do_factor_shifted_matrices(a); }
  template <class R>
    requires std::is_same_v<T, std::complex<R>>
  void factor(const ShiftedMatrices<T, R>& a) {
    do_factor_shifted_real_matrices(a);
  }

  /// Later calls enqueue their work on `stream`, behind the work that the old stream holds, which must still
  /// exist. The factors are kept. While a graph is being captured, ordering the two is left to the caller.
  void set_stream(CUstream_st* stream) { do_set_stream(stream); }

  /// From now on the solver has this many lanes, from 0 up to the count that set_sparsity was given, and
  /// calls cost in proportion. Nothing is allocated or analysed. If the count changes, the factors are
  /// dropped.
  void set_active_lanes(Index lanes) { do_set_active_lanes(lanes); }

  /// The next factorisation of a sparse LU waits for the device, and chooses the shared pivots afresh from
  /// its values. Other solvers have nothing to choose.
  void reanalyse() { do_reanalyse(); }

  /// Waits for the device, and sums up the latest factorisation. Throws UsageError if there is none.
  virtual Report check() = 0;

  /// One status a lane, in the device's memory, written by each factorisation in stream order. Does not
  /// wait. Before the first, each is Reason::not_factored. Valid until the lanes or the shape change.
  [[nodiscard]] virtual Batch<const LaneStatus> lane_status() const { lacks("lane_status"); }

  /// The backend that set_sparsity chose. Until then, the name given in the options.
  [[nodiscard]] virtual std::string_view backend() const = 0;

  /// What set_sparsity would choose and allocate for this shape. Changes nothing.
  [[nodiscard]] virtual Description describe(const Sparsity& /*sparsity*/, Index /*lanes*/) const {
    lacks("describe");
  }

  /// What the latest set_sparsity chose, and the memory that the solver holds now.
  [[nodiscard]] virtual Description description() const { lacks("description"); }

 protected:
  /// What set_linearisation calls for a complex shift of real matrices.
  virtual void set_real_linearisation(const Shifted<T, Real<T>>& /*a*/) { lacks("set_real_linearisation"); }

  /// What the public members of these names call.
  virtual void do_factor_matrices(MatrixBatch<const T> /*a*/) { lacks("do_factor_matrices"); }
  virtual void do_factor_shifted_matrices(const ShiftedMatrices<T>& /*a*/) {
    lacks("do_factor_shifted_matrices");
  }
  virtual void do_factor_shifted_real_matrices(const ShiftedMatrices<T, Real<T>>& /*a*/) {
    lacks("do_factor_shifted_real_matrices");
  }
  virtual void do_set_stream(CUstream_st* /*stream*/) { lacks("do_set_stream"); }
  virtual void do_set_active_lanes(Index /*lanes*/) { lacks("do_set_active_lanes"); }
  virtual void do_reanalyse() {}

 private:
  [[noreturn]] static void lacks(const std::string& member) {
    throw UsageError("this LinearSolver does not implement " + member);
  }
};

/// T is double or float, or for dense lanes std::complex of either.
template <class T>
LANEWISE_API std::unique_ptr<LinearSolver<T>> make_solver(Device device, Options options = {});

/// The dense LU backends that Options::backend can force on this device.
template <class T = double>
LANEWISE_API std::vector<std::string> backend_names(const Device& device);

}  // namespace lanewise
