// A line that ends in a comment of one word is a jump that test_symbolize_tails.py looks for.
#define KEEP __attribute__((noinline))

extern "C" {
int cudaFree(int);
int cudaMemset_ptds(int);
int undescribed(int);
void begin(const char *name);
void report(const char *call, void *return_address);
int elsewhere(int);
}

struct Owner {
    int value;
    int clear();
    int drop();
};
