#include "models.hpp"
#include "subjects.hpp"

namespace lanewise::ode_tests {

LANEWISE_SUBJECT(models::Rod<100>, double);
LANEWISE_SUBJECT(models::Mixer<20>, double);
LANEWISE_SUBJECT(models::Mixer<128>, double);
LANEWISE_SUBJECT(models::Mixer<40>, float);

}  // namespace lanewise::ode_tests
