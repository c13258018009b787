#include "tails.h"

static volatile int one = 1;
static int (*volatile pointer)(int) = cudaFree;
static Owner owner;

static KEEP int namesake(int value) {
    return cudaFree(value + 1); // static
}

KEEP int chain(int value) {
    return elsewhere(value + 2); // chain
}

static inline __attribute__((always_inline)) int inner(int value) {
    return cudaFree(value + 3); // inner
}

KEEP int outer(int value) {
    return inner(value + 4); // outer
}

KEEP int either(int value) {
    if (value)
        return cudaMemset_ptds(value + 5); // either
    return cudaFree(value + 6);
}

KEEP int Owner::clear() {
    return cudaFree(value + 15); // member
}

KEEP int two_ways(int value) {
    if (value)
        return namesake(value + 7);
    return cudaFree(value + 8);
}

KEEP int indirect(int value) {
    if (value)
        return pointer(value + 9);
    return cudaFree(value + 10);
}

KEEP int unknown(int value) {
    if (value)
        return undescribed(value + 11);
    return cudaFree(value + 12);
}

KEEP int method(int value) {
    if (value)
        return owner.drop();
    return cudaFree(value + 13);
}

extern "C" KEEP int framed(int value) {
    report("framed", __builtin_return_address(0));
    return one + value;
}

KEEP int to_framed(int value) {
    return framed(value + 14); // to_framed
}

#define CASE(name, call) (begin(name), call, one = 1)

int main() {
    CASE("direct", cudaFree(one));
    CASE("static", namesake(one));
    CASE("chain", chain(one));
    CASE("inlined", outer(one));
    CASE("either", either(one));
    CASE("member", owner.clear());
    CASE("framed", framed(one));
    CASE("to_framed", to_framed(one));
    CASE("two_ways", two_ways(one));
    CASE("indirect", indirect(one));
    CASE("unknown", unknown(one));
    CASE("method", method(one));
    CASE("pointer", pointer(one));
    return 0;
}
