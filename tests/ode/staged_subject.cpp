#include "subject.hpp"

namespace lanewise::ode_tests {
namespace {

template <class T>
class Staged final : public Subject<T> {
 public:
  Staged(const Device& device, Index lanes, const ode::Options& options, ode::StagedModel<T> model,
         LaneFunction<T> slope, LaneFunction<T> event_values, const ode::Staging<T>& staging)
      : device_(device),
        integrator_(device, lanes, with_callbacks(model, slope, event_values), options, staging) {}

  ode::IntegratorBase<T>& integrator() override { return integrator_; }

  void advance(Batch<T> y, Batch<const T> p, const ode::Time<T>& from, const ode::Time<T>& to) override {
    parameters_ = download(p.data, p.lanes * p.entries);
    each_ = p.entries;
    integrator_.advance(y, from, to);
  }

 private:
  template <class U>
  [[nodiscard]] std::vector<U> download(const U* data, Index count) const {
    std::vector<U> host(count);
    device_.copy(host.data(), data, count * sizeof(U));
    return host;
  }

  const ode::StagedModel<T>& with_callbacks(ode::StagedModel<T>& model, LaneFunction<T> slope,
                                            LaneFunction<T> event_values) {
    model.slope = on_host(slope);
    if (event_values) model.event_values = on_host(event_values);
    return model;
  }

  auto on_host(LaneFunction<T> function) {
    return [this, function](const ode::Points<T>& at, Batch<T> out) {
      const auto lanes = download(at.lanes, at.count);
      const auto t = download(at.t, at.count);
      const auto y = download(at.y.data, at.count * at.y.entries);
      const Index span = (at.count - 1) * out.lane_stride + out.entries;
      auto values = download<T>(out.data, span);
      for (Index k = 0; k < at.count; ++k)
        function(t[k], &y[k * at.y.entries], parameters_.data() + lanes[k] * each_,
                 &values[k * out.lane_stride]);
      device_.copy(out.data, values.data(), span * sizeof(T));
    };
  }

  Device device_;
  std::vector<T> parameters_;
  Index each_ = 0;
  ode::StagedIntegrator<T> integrator_;
};

}  // namespace

template <class T>
std::unique_ptr<Subject<T>> make_staged(const Device& device, Index lanes, const ode::Options& options,
                                        ode::StagedModel<T> model, LaneFunction<T> slope,
                                        LaneFunction<T> event_values, const ode::Staging<T>& staging) {
  return std::make_unique<Staged<T>>(device, lanes, options, std::move(model), slope, event_values, staging);
}

template std::unique_ptr<Subject<double>> make_staged(const Device&, Index, const ode::Options&,
                                                      ode::StagedModel<double>, LaneFunction<double>,
                                                      LaneFunction<double>, const ode::Staging<double>&);
template std::unique_ptr<Subject<float>> make_staged(const Device&, Index, const ode::Options&,
                                                     ode::StagedModel<float>, LaneFunction<float>,
                                                     LaneFunction<float>, const ode::Staging<float>&);

}  // namespace lanewise::ode_tests
