#include "tails.h"

static KEEP int namesake(int value) {
    return cudaFree(value + 20); // other_static
}

KEEP int elsewhere(int value) {
    return namesake(value + 21); // elsewhere
}

KEEP int Owner::drop() {
    return cudaFree(value + 23);
}
