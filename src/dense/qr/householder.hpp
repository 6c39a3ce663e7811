// Householder QR over a batch, which both the Qr plan and Method::qr use.
#pragma once

#include "dense/lapack/routines.hpp"
#include "dense/qr/tasks.hpp"
#include "dense/tasks/run.hpp"

namespace lanewise::detail::dense {

template <class T>
class Householder {
 public:
  /// Balancing the rows suits a square system, but would change a least-squares problem.
  Householder(const Device& device, const Lanes<T>& shape, double tolerance, bool balances_rows)
      : device_(device),
        qr_{shape},
        tolerance_(static_cast<RealOf<T>>(tolerance)),
        balances_rows_(balances_rows),
        routine_(stays_on_chip() ? nullptr : make_routine<T>(device, RoutineName::geqrf)) {}

  void reserve(Arena& arena) {
    Lanes<T>& a = qr_.packed;
    a.data = arena.take<T>(a.count * a.entries());
    qr_.tau = arena.take<T>(a.count * a.cols);
    if (balances_rows_) qr_.row_scales = arena.take<RealOf<T>>(a.count * a.rows);
    vectors_.reserve(arena, device_, a.rows * Index{sizeof(T)});
    if (!routine_) return;
    qr_.columns = arena.take<ColumnFacts<T>>(a.count * a.cols);
    routine_->reserve(arena, device_, {.a = a, .tau = qr_.tau});
  }

  void factor(const Device& device, const Matrices<T>& from, Reason deficiency, LaneStatus* status) {
    Lanes<T>& a = qr_.packed;
    a.count = from.lanes;
    if (balances_rows_) run(device, {a.count, a.rows}, BalanceRows<T>{from, qr_});
    const FinishReflectors<T> ending{qr_, tolerance_, deficiency, status};
    if (!routine_) return run(device, on_chip(), FactorInVector<T>{from, ending});
    run(device, {a.count * a.cols, a.rows}, LoadColumn<T>{from, qr_});
    routine_->run(device, {.a = a, .tau = qr_.tau});
    if (device.is_gpu()) {
      run(device, {a.count * a.cols, a.rows}, CheckReflector<T>{qr_});
      run(device, {a.count, a.cols}, RedoReflectors<T>{from, qr_});
    }
    run(device, {a.count, a.cols}, ending);
  }

  void solve(const Device& device, const LaneStatus* status, Batch<const T> b,
             const RightHandSides<T>& x) const {
    run(device, sweeping(b.lanes), SolveReflected<T>{qr_, status, b, x});
  }

  void apply_q(const Device& device, const RightHandSides<T>& b) const {
    run(device, sweeping(b.vectors.lanes), ApplyQ<T>{qr_, b});
  }

  void form_q(const Device& device, const MatrixBatch<T>& q) const {
    run(device, {q.lanes * q.cols, q.rows, vectors_}, FormQ<T>{qr_, q});
  }

  void form_r(const Device& device, const MatrixBatch<T>& r) const {
    run(device, {r.lanes, r.rows * r.cols}, FormR<T>{qr_.packed, r});
  }

  [[nodiscard]] const Reflectors<T>& reflectors() const { return qr_; }

 private:
  [[nodiscard]] Job on_chip() const {
    const Lanes<T>& a = qr_.packed;
    const Index bytes = round_up<Index>(FactorInVector<T>::vector_bytes(a.rows, a.cols), 16);
    // A thread for each column, or for two in the smallest lanes.
    return {a.count, (a.cols <= 4 ? 2 : 4) * Index{a.cols}, {bytes}};
  }

  /// A thread would take too long over a column of a taller lane.
  [[nodiscard]] bool stays_on_chip() const {
    return device_.is_gpu() && qr_.packed.rows <= 64 &&
           on_chip().vectors.bytes <= TeamVectors::kMostSharedBytes;
  }

  [[nodiscard]] Job sweeping(Index vectors) const {
    return {vectors, qr_.packed.rows, vectors_, qr_.packed.cols};
  }

  Device device_;  ///< For reserve().
  Reflectors<T> qr_;
  RealOf<T> tolerance_;
  bool balances_rows_;
  TeamVectors vectors_;
  RoutinePtr<T> routine_;  ///< Null if a lane stays on the chip.
};

}  // namespace lanewise::detail::dense
