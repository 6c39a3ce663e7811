#pragma once

namespace lanewise::chemistry {

enum class Constant { pressure, volume };

/// The kind of reactor, and what each lane gives beside its state.
struct Setup {
  Constant constant = Constant::pressure;
  bool ignition = false;     ///< A temperature, at which the lane ends with an event.
  bool sources = false;      ///< A constant that is added to the slope of each state.
  bool multipliers = false;  ///< A factor on the rate of each reaction.
};

/// Where each lies among a lane's parameters. The first is the pressure in Pa, or the density in kg/m^3.
template <class Mechanism, Setup S>
struct Parameters {
  static constexpr int ignition_at = 1;
  static constexpr int sources_at = ignition_at + (S.ignition ? 1 : 0);
  static constexpr int multipliers_at = sources_at + (S.sources ? 1 + Mechanism::sizes.species : 0);
  static constexpr int parameters = multipliers_at + (S.multipliers ? Mechanism::sizes.reactions : 0);
};

}  // namespace lanewise::chemistry
