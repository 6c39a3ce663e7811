#include "pollu_sweep/model.hpp"
#include "published.hpp"
#include "subjects.hpp"

namespace lanewise::ode_tests {

LANEWISE_SUBJECT(models::Robertson, double);
LANEWISE_SUBJECT(models::Hires, double);
LANEWISE_SUBJECT(models::AkzoNobel, double);
LANEWISE_SUBJECT(models::Robertson, float);
LANEWISE_SUBJECT(pollu::Model, double);

}  // namespace lanewise::ode_tests
