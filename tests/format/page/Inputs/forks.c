unsigned forks(unsigned a, unsigned b, unsigned x)
{
    if (b == 7)
        x = x * x / b % 1000003 / b; /* a line so long that a narrow window has to wrap it */
    else
        x++;
    if (a > 9)
        x = x + a;
    else if (a == 3)
        x = x * a / (a + 4);
    return x;
}
