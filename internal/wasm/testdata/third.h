static inline float third(float x) {
    return x / 3.0f;
}
