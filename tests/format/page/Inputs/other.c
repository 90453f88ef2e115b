__attribute__((noinline)) static int helper(int x) { return x * x + 3; }
int second(int x) { return helper(x) + 2; }
