float cast_with_sse2();
float cast_with_avx2();

int main() { return cast_with_sse2() == 2 && (!__builtin_cpu_supports("avx2") || cast_with_avx2() == 2) ? 0 : 1; }
