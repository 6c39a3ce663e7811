#include "fixture.hpp"

#include <algorithm>

namespace lanewise::ode_tests {

template <class T>
Solution solve_with(const Device& device, const MakeSubject<T>& make, Index n, Index parameters,
                    const Problem& problem) {
  const Index lanes =
      std::max({std::ssize(problem.y) / n, std::ssize(problem.p) / std::max<Index>(parameters, 1),
                std::ssize(problem.from), std::ssize(problem.to)});
  const auto for_all = [&](const Numbers& given, Index each) {
    std::vector<T> all(lanes * each);
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = static_cast<T>(given[k % given.size()]);
    return Buffer<T>(device, all);
  };
  const auto view = [&](auto& buffer) { return contiguous(buffer.data(), lanes, buffer.size() / lanes); };
  const auto numbers = [](const Buffer<T>& buffer) {
    const std::vector<T> host = buffer.to_host();
    return Numbers(host.begin(), host.end());
  };
  const Numbers unwritten{-777};
  Buffer<T> y = for_all(problem.y, n);
  const Buffer<T> p = for_all(problem.p, parameters);
  const Buffer<T> from = for_all(problem.from, 1);
  const Buffer<T> to = for_all(problem.to, 1);
  Buffer<T> saves = for_all(unwritten, std::ssize(problem.saves) * n);
  Buffer<T> times = for_all(unwritten, problem.log);
  Buffer<T> states = for_all(unwritten, problem.log * n);
  Buffer<int> which(device, lanes * problem.log);

  const auto subject = make(lanes);
  auto& integrator = subject->integrator();
  integrator.set_stops({problem.stops.begin(), problem.stops.end()});
  integrator.set_saves({problem.saves.begin(), problem.saves.end()}, view(saves));
  if (problem.log > 0) integrator.set_event_log({view(times), view(which), view(states)});
  const auto time = [&](const Numbers& given, const Buffer<T>& each) {
    return given.size() == 1 ? ode::Time<T>(static_cast<T>(given[0])) : ode::Time<T>(view(each));
  };
  subject->advance(view(y), view(p), time(problem.from, from), time(problem.to, to));
  return {numbers(y),      numbers(saves),       numbers(times),     numbers(states),
          which.to_host(), integrator.results(), integrator.check(), integrator.mapping()};
}

template Solution solve_with(const Device&, const MakeSubject<double>&, Index, Index, const Problem&);
template Solution solve_with(const Device&, const MakeSubject<float>&, Index, Index, const Problem&);

}  // namespace lanewise::ode_tests
