/* Markup in a symbol, a variable, a file's name, source lines and an input. */
#line 3 "<img src=x onerror=alert(1)>.c"
int table[SIZE] __asm__("<b>table</b>") = {1};
int marked(int x) __asm__("</script><script>alert(2)</script><!--");
__attribute__((noinline)) int marked(int x)
{
    if (x == 0x3e623c) /* </script><img src=x onerror=alert(3)> */
        return table[x % SIZE] / x; /* </script><img src=x onerror=alert(3)> */
    return table[(unsigned)x % SIZE] / (x | 1) * SIZE; /* </script><img src=x onerror=alert(3)> */
}
int main(int count, char **words) { return marked(count) > 1000; }
