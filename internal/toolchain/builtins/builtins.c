/* What clang calls on wasm32 without being asked: the memory functions, for
 * copies of structs, and 128-bit arithmetic. All are weak, so a program's own
 * take their place, and the linker drops those that nothing calls.
 *
 * Nothing here may multiply, divide or shift a 128-bit value with C's own
 * operators: that would be a call to itself. */
#define WEAK __attribute__((weak))

typedef __SIZE_TYPE__ size;
typedef unsigned long long u64;
typedef unsigned __int128 u128;
typedef __int128 i128;
typedef union {
    u128 all;
    struct { u64 lo, hi; };
} wide;

/* With bulk memory these three built-ins are one instruction each. */
WEAK void *memcpy(void *to, const void *from, size n) { return __builtin_memcpy(to, from, n); }
WEAK void *memmove(void *to, const void *from, size n) { return __builtin_memmove(to, from, n); }
WEAK void *memset(void *to, int byte, size n) { return __builtin_memset(to, byte, n); }

WEAK int memcmp(const void *a, const void *b, size n) {
    for (const unsigned char *x = a, *y = b; n > 0; n--, x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

WEAK u128 __ashlti3(u128 value, int n) {
    wide v = {value};
    if (n >= 64) return (wide){.lo = 0, .hi = v.lo << (n - 64)}.all;
    return (wide){.lo = v.lo << n, .hi = v.hi << n | v.lo >> 1 >> (63 - n)}.all;
}

/* Shifts right, filling from the left with the bits of fill. */
static u128 shift_right(wide v, int n, u64 fill) {
    if (n >= 64) v = (wide){.lo = v.hi, .hi = fill}, n -= 64;
    return (wide){.lo = v.lo >> n | v.hi << 1 << (63 - n), .hi = v.hi >> n | fill << 1 << (63 - n)}.all;
}

WEAK u128 __lshrti3(u128 value, int n) { return shift_right((wide){value}, n, 0); }
WEAK i128 __ashrti3(i128 value, int n) { return shift_right((wide){value}, n, value < 0 ? ~0ull : 0); }

WEAK u128 __multi3(u128 x, u128 y) {
    wide a = {x}, b = {y};
    /* volatile keeps the optimiser from seeing a wide product in the four halves. */
    volatile u64 a0 = (unsigned)a.lo;
    u64 a1 = a.lo >> 32, b0 = (unsigned)b.lo, b1 = b.lo >> 32;
    u64 middle = a1 * b0 + (a0 * b0 >> 32);
    u64 carry = (a0 * b1 + (unsigned)middle) >> 32;
    return (wide){.lo = a.lo * b.lo, .hi = a1 * b1 + (middle >> 32) + carry + a.hi * b.lo + a.lo * b.hi}.all;
}

/* Long division: the dividend leaves n at the top as the quotient enters below. */
static u128 divide(u128 n, u128 d, u128 *rest) {
    if (d == 0) __builtin_trap();
    u128 r = 0;
    for (int bit = 0; bit < 128; bit++) {
        int overflow = (i128)r < 0;
        r = r + r + ((i128)n < 0);
        n += n;
        if (overflow || r >= d) r -= d, n++;
    }
    *rest = r;
    return n;
}

static u128 negate_if(int negative, u128 v) { return negative ? -v : v; }

WEAK u128 __udivti3(u128 n, u128 d) { return divide(n, d, &(u128){0}); }

WEAK u128 __umodti3(u128 n, u128 d) {
    divide(n, d, &n);
    return n;
}

WEAK i128 __divti3(i128 n, i128 d) {
    return negate_if((n < 0) != (d < 0), __udivti3(negate_if(n < 0, n), negate_if(d < 0, d)));
}

WEAK i128 __modti3(i128 n, i128 d) {
    return negate_if(n < 0, __umodti3(negate_if(n < 0, n), negate_if(d < 0, d)));
}
