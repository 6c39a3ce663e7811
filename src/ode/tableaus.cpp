// The coefficients are Gerd Steinebach's, as SciML's OrdinaryDiffEq.jl lists them. Rodas5P is from his
// "Construction of Rosenbrock-Wanner method Rodas5P and numerical benchmarks within the Julia Differential
// Equations package", BIT 63 (2023).
#include "ode/tableaus.hpp"

#include <lanewise/error.hpp>

#include "core/message.hpp"
#include "core/scalars.hpp"

namespace lanewise::ode::detail {
namespace {

// Here `c` and `d` are as published, and not yet multiplied by gamma.
// clang-format off
constexpr Tableau<double> kRodas5P{
    .stages = 8, .error_exponent = 1.0F / 5, .gamma = 0.21193756319429014,
    .a = {{},
          {3},
          {2.849394379747939, 0.45842242204463923},
          {-6.954028509809101, 2.489845061869568, -10.358996098473584},
          {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
          {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946},
          {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946, 1},
          {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946, 1, 1}},
    .c = {{},
          {-14.155112264123755},
          {-17.97296035885952, -2.859693295451294},
          {147.12150275711716, -1.41221402718213, 71.68940251302358},
          {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
          {24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471},
          {30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
           -28.087943162872662},
          {37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
           -54.66780262877968, -9.48861652309627}},
    .d = {0.21193756319429014, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734, 2.325825639765069},
    .node = {0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1},
    .dense = {{25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204,
               0.524948541321073, 1.1241088310450404, 0.4272876194431874, -0.17202221070155493},
              {-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796,
               20.176138334709044, 15.98066361424651, -6.789040303419874, -6.710236069923372},
              {11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643,
               -52.072871366152654, -59.78993625266729, -0.15582684282751913, 4.883087185713722}}};

constexpr Tableau<double> kRodas4P2{
    .stages = 6, .error_exponent = 1.0F / 4, .gamma = 0.25,
    .a = {{},
          {3},
          {0.906377755268814, -0.189707390391685},
          {3.758617027739064, 1.161741776019525, -0.849258085312803},
          {7.089566927282776, 4.573591406461604, -8.423496976860259, -0.959280113459775},
          {7.089566927282776, 4.573591406461604, -8.423496976860259, -0.959280113459775, 1}},
    .c = {{},
          {-12},
          {-6.354581592719008, 0.338972550544623},
          {-8.575016317114033, -7.606483992117508, 12.224997650124820},
          {-5.888975457523102, -8.157396617841821, 24.805546872612922, 12.790401512796979},
          {-4.408651676063871, -6.692003137674639, 24.625568527593117, 16.627521966636085, -5.714285714285718}},
    .d = {0.25, -0.5, -0.189532918363016, 0.085612108792769},
    .node = {0, 0.75, 0.321448134013046, 0.519745732277726, 1, 1},
    .dense = {{-5.323528268423303, -10.042123754867493, 17.175254928256965, -5.079931171878093, -0.016185991706112},
              {6.984505741529879, 6.914061169603662, -0.849178943070653, 18.104410789349338, -3.516963011559032}}};

constexpr Tableau<double> kRodas3P{
    .stages = 5, .error_exponent = 1.0F / 3, .gamma = 1.0 / 3,
    .a = {{}, {4.0 / 3}, {}, {2.90625, 3.375, 0.40625}, {2.90625, 3.375, 0.40625}},
    .c = {{}, {-4}, {8.25, 6.75}, {1.21875, -5.0625, -1.96875}, {4.03125, -15.1875, -4.03125, 6}},
    .d = {1.0 / 3, -1.0 / 9, 1},
    .node = {0, 4.0 / 9, 0, 1, 1},
    // The difference from the embedded Rodas23W, at the end of the step and in its middle. The first alone misses
    // errors of hundreds of tolerances on HIRES.
    .has_two_estimates = true,
    .estimates = {{0, 0, 0, -1, 1}, {-0.08203125, 0.2953125, 0.06015625, -0.45, 0.275}},
    .dense = {{1.78125, 6.75, 0.15625, -6, -1}, {4.21875, -15.1875, -3.09375, 9}}};
// clang-format on

const Tableau<double>& published(Method method) {
  switch (method) {
    case Method::rodas5p:
      return kRodas5P;
    case Method::rodas4p2:
      return kRodas4P2;
    case Method::rodas3p:
      return kRodas3P;
  }
  throw UsageError(message("options.method is ", static_cast<int>(method), ", which is no method"));
}

}  // namespace

template <class T>
Tableau<T> tableau_of(Method method) {
  const Tableau<double>& from = published(method);
  Tableau<T> to{.stages = from.stages,
                .error_exponent = from.error_exponent,
                .gamma = static_cast<T>(from.gamma),
                .has_two_estimates = from.has_two_estimates};
  for (int s = 0; s < kMostStages; ++s) {
    for (int j = 0; j < kMostStages; ++j) {
      to.a[s][j] = static_cast<T>(from.a[s][j]);
      to.c[s][j] = static_cast<T>(from.gamma * from.c[s][j]);
    }
    to.d[s] = static_cast<T>(from.gamma * from.d[s]);
    for (int m = 0; m < 2; ++m) to.estimates[m][s] = static_cast<T>(from.estimates[m][s]);
    to.node[s] = static_cast<T>(from.node[s]);
    for (int m = 0; m < kDenseTerms; ++m) to.dense[m][s] = static_cast<T>(from.dense[m][s]);
  }
  return to;
}

#define LANEWISE_INSTANTIATE(T) template Tableau<T> tableau_of(Method);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail
