// A bug two inlined calls deep.
#include <cuda_runtime_api.h>

namespace image {

template <typename Pixel>
inline __attribute__((always_inline)) int clear(Pixel *pixels, int count) {
    return cudaMemset(pixels, 0, count * sizeof(Pixel)); // @bug @finds memset-out-of-bounds
}

inline __attribute__((always_inline)) int clear_with_border(float *pixels, int count) {
    return clear(pixels, count + 2); // @caller
}

} // namespace image

int main() {
    void *pixels = nullptr;
    cudaMalloc(&pixels, 100 * sizeof(float));                                // @note
    return image::clear_with_border(static_cast<float *>(pixels), 100) == 0; // @caller
}
