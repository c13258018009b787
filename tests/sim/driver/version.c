// The one file that is compiled again for the old driver.
#include "tests/sim/driver/device.h"

int driver_version(void) {
#ifdef OLD_DRIVER
    return 12020;
#else
    return CUDA_VERSION > 13000 ? CUDA_VERSION : 13000;
#endif
}
