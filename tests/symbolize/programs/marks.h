/* Each call of mark prints its own address, then the frames that the compiler says it has there:
 * a FRAME for the call itself and one for each call that it was inlined through. */
#ifndef MARKS_H
#define MARKS_H

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)
#define FRAME(function) function "|" __FILE__ "|" TEXT(__LINE__)

#define INLINED inline __attribute__((always_inline))
#define APART __attribute__((noinline))

/* Ends a function, so that the call before it is not made a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

extern volatile int always;

void mark(const char *inner, const char *middle = nullptr, const char *outer = nullptr);
__attribute__((cold)) void mark_rarely(const char *inner, const char *outer);
void second_unit();

namespace shapes {

template <typename T> INLINED void leaf(T, const char *middle, const char *outer) {
    mark(FRAME("shapes::leaf<"), middle, outer);
    NO_TAIL_CALL();
}

struct Box {
    INLINED void open(const char *outer) const {
        leaf(1.5, FRAME("shapes::Box::open"), outer);
    }
};

/* Both units have a copy, and the linker drops one. */
inline APART void in_both_units() {
    Box().open(FRAME("shapes::in_both_units"));
}

} // namespace shapes

#endif
