/* Makes one call from two addresses on one line, as an unrolled loop does, then from another. */
int capture(const char *call);

static inline __attribute__((always_inline)) void inner(void) {
    capture("cudaFree"), capture("cudaFree"); // first
    capture("cudaFree");                      // second
}

int main(void) {
    inner(); // outer
    return 0;
}
