#include <lanewise/ode/detail/engine.hpp>

#include <algorithm>

#include "core/message.hpp"
#include "core/scalars.hpp"

namespace lanewise::ode::detail {
namespace {

template <class T>
class CpuEngine final : public Engine<T> {
 public:
  CpuEngine(Arrays& arrays, const Job<T>& job, const CpuProgram<T>& program)
      : program_(program),
        threads_(static_cast<int>(std::clamp<Index>(job.lanes, 1, arrays.device().threads()))),
        tables_(arrays.allocate<std::byte>(program.table_bytes)),
        storage_(arrays.allocate<std::byte>(threads_ * program.storage_bytes)) {
    if (tables_) program.write_tables(tables_);
  }

  void run(const Job<T>& given, const Device& /*device*/, Host& host) override {
    Job<T> job = given;
    if (program_.pack_lanes > 0) {
      job.may_hand_over = program_.alone != nullptr;
      on_threads(host, job, ceil_div<Index>(job.lanes, program_.pack_lanes), program_.in_packs);
      if (job.counters->handed_over == 0) return;
      job.is_second_run = true;
      job.may_hand_over = false;
    }
    on_threads(host, job, job.lanes, program_.alone);
  }

  [[nodiscard]] std::string mapping() const override {
    if (program_.pack_lanes == 0) return "one lane at a time, with partial pivoting";
    return message("packs of ", program_.pack_lanes, " lanes, with ", in_words(program_.elimination));
  }

 private:
  void on_threads(Host& host, const Job<T>& job, Index most_threads, void (*work)(const Worker<T>&)) const {
    host.on_threads(static_cast<int>(std::min<Index>(threads_, most_threads)), [&](int thread) {
      const auto poll = +[](void* watching) { static_cast<Host*>(watching)->poll(); };
      work({job, tables_, storage_ + thread * program_.storage_bytes,
            job.is_watched && thread == 0 ? poll : nullptr, &host});
    });
  }

  CpuProgram<T> program_;
  int threads_;
  std::byte* tables_;
  std::byte* storage_;
};

}  // namespace

template <class T>
std::unique_ptr<Engine<T>> make_cpu_engine(Arrays& arrays, const Job<T>& job, const CpuProgram<T>& program) {
  return std::make_unique<CpuEngine<T>>(arrays, job, program);
}

#define LANEWISE_INSTANTIATE(T) \
  template std::unique_ptr<Engine<T>> make_cpu_engine(Arrays&, const Job<T>&, const CpuProgram<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail
