/* A libcuda that is older than every supported runtime. */
int cuDriverGetVersion(int *version) {
    *version = 10020;
    return 0;
}

int cuInit(unsigned flags) {
    return flags != 0;
}
