/* Starts a sanitizer before any module's _init calls into the library. A sanitized program does
 * that by itself, but the programs of the tests are not sanitized. */
#ifndef START
#define START __asan_init
#endif

void START(void);

__attribute__((constructor)) static void start_sanitizer(void) {
    START();
}
