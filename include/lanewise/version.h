/* The version of these headers. lanewise_version() gives that of the library in use. */
#pragma once

#define LANEWISE_VERSION_MAJOR 0
#define LANEWISE_VERSION_MINOR 2
#define LANEWISE_VERSION_PATCH 0

/* One number that ascends with each release: 200 is 0.2.0. */
#define LANEWISE_VERSION \
  (LANEWISE_VERSION_MAJOR * 10000 + LANEWISE_VERSION_MINOR * 100 + LANEWISE_VERSION_PATCH)
