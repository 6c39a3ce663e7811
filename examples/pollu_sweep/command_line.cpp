#include "command_line.hpp"

#include <charconv>
#include <stdexcept>

namespace pollu {
namespace {

constexpr int kLargestNumber = 100'000'000;

template <class Number>
Number positive(const std::string& option, const std::string& text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !(value > 0 && value <= kLargestNumber)) {
    throw std::invalid_argument(option + " is \"" + text + "\", expected a positive number up to " +
                                std::to_string(kLargestNumber));
  }
  return value;
}

Where place(const std::string& text) {
  if (text == "best") return Where::best;
  if (text == "cpu") return Where::cpu;
  if (text == "gpu") return Where::gpu;
  throw std::invalid_argument("--device is \"" + text + "\", expected best, cpu or gpu");
}

}  // namespace

const char* const kUsage =
    R"(Sweeps the 25 rate constants of the POLLU air-pollution model, with a step size for each lane.

  --device best|cpu|gpu  default: a GPU if there is one, else all cores
  --lanes N              default: 262144 on a GPU, 8192 on the CPU
  --rtol X, --atol X     default: 1e-8 and 1e-14
  --output FILE          default: pollu_sweep.csv
  --cvode                integrate with CVODE, through the SUNDIALS adapter

These two belong to CVODE, and so select it:

  --batch N              lanes that share a step size; default: 262144 on a GPU, 64 on the CPU
  --backend NAME         the linear solver's backend; default: auto
)";

CommandLine parse(int argc, char** argv) {
  CommandLine line;
  for (int i = 1; i < argc; ++i) {
    const std::string option = argv[i];
    const auto value = [&]() -> std::string {
      if (++i == argc) throw std::invalid_argument(option + " needs a value");
      return argv[i];
    };
    if (option == "--help" || option == "-h") {
      line.help = true;
    } else if (option == "--device") {
      line.device = place(value());
    } else if (option == "--lanes") {
      line.lanes = positive<Index>(option, value());
    } else if (option == "--cvode") {
      line.settings.with_cvode = true;
    } else if (option == "--batch") {
      line.settings.with_cvode = true;
      line.settings.batch = positive<Index>(option, value());
    } else if (option == "--rtol") {
      line.settings.rtol = positive<double>(option, value());
    } else if (option == "--atol") {
      line.settings.atol = positive<double>(option, value());
    } else if (option == "--backend") {
      line.settings.with_cvode = true;
      line.settings.backend = value();
    } else if (option == "--output") {
      line.output = value();
    } else {
      throw std::invalid_argument("unknown option " + option + ": see --help");
    }
  }
  return line;
}

}  // namespace pollu
