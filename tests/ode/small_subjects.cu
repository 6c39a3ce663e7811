#include "models.hpp"
#include "subjects.hpp"

namespace lanewise::ode_tests {

LANEWISE_SUBJECT(models::Scalar, double);
LANEWISE_SUBJECT(models::Pulse, double);
LANEWISE_SUBJECT(models::Crossings, double);
LANEWISE_SUBJECT(models::Ball, double);
LANEWISE_SUBJECT(models::Conversion, double);
LANEWISE_SUBJECT(models::Dae, double);
LANEWISE_SUBJECT(models::Capacitor, double);
LANEWISE_SUBJECT(models::SparseDae, double);
LANEWISE_SUBJECT(models::TabledDae, double);
LANEWISE_SUBJECT(models::Rotor, double);

}  // namespace lanewise::ode_tests
