"""Seeded C programs of loop nests, whose accesses depend on each other in every direction.

Csmith's loops are seldom jammed or made vectors, and these are. Integers are unsigned and floats
small, so the output is defined, and is the same whichever way it is compiled.
"""

import random

TYPES = ("unsigned char", "unsigned short", "unsigned", "unsigned long", "float", "double")
SIDE, MARGIN = 72, 2

HEAD = f"""#include <stdio.h>
enum {{ SIDE = {SIDE} }};
static unsigned state = 1, sum;
static unsigned draw(void) {{ return (state = state * 1664525 + 1013904223) >> 24; }}
static void add(const void *bytes, unsigned long size) {{
    for (const unsigned char *at = bytes; size--; at++) sum = sum * 31 + *at;
}}
"""


class Nest:
    def __init__(self, chance: random.Random, number: int) -> None:
        self.chance, self.number = chance, number
        self.type = chance.choice(TYPES)
        self.is_float = self.type in ("float", "double")
        self.order = chance.choice((("i", "j"), ("j", "i")))

    def index(self, counter: str) -> str:
        return counter + self.chance.choice(("", "", "", "+1", "-1", "+2", "-2"))

    def place(self, arrays: str) -> str:
        array, kind = self.chance.choice(arrays), self.chance.random()
        row, column = self.order if self.chance.random() < 0.85 else self.order[::-1]
        if kind < 0.1:  # each place is reached from many iterations
            return f"{array}[{self.chance.choice((row, '1'))}][(i + j) / 2]"
        if kind < 0.2:
            flat = self.chance.choice(("i + j", "i * 60 + j", "i * n + j"))
            return f"(({self.type} *){array})[{flat}]"
        if kind < 0.8:
            return f"{array}[{self.index(row)}][{self.index(column)}]"
        return f"{array}[{self.chance.randrange(3)}][{self.index(self.chance.choice('ij'))}]"

    def value(self, *others: str) -> str:
        terms = [self.place("aabbc") for _ in range(self.chance.randint(1, 2))] + list(others)
        if self.is_float:
            return f"({' + '.join(terms)}) / 4"
        return self.chance.choice((" + ", " ^ ", " * 3u + ", " - ")).join(terms)

    def statement(self) -> str:
        read = self.place("abc")
        return self.chance.choice((
            f"{self.place('ccca')} = {self.value()};", f"{self.place('c')} = {self.value()};",
            f"s = {self.value('s')};", f"{self.place('c')} = s = {self.value('s')};",
            f"if ({read} > s) s = {read};",
            f"if ({read} > 99) {self.place('c')} = {self.value()};"))

    def loop(self, counter: str, outer: str = "") -> str:
        low = self.chance.choice((str(MARGIN), str(MARGIN + 1), *([outer] if outer else [])))
        high = self.chance.choice((str(SIDE - MARGIN), str(SIDE - MARGIN - 3), "n", "n"))
        if self.chance.random() < 0.15:
            return f"for (int {counter} = {high} - 1; {counter} >= {low}; {counter}--)"
        return f"for (int {counter} = {low}; {counter} < {high}; {counter}++)"

    def text(self) -> str:
        """The function, and one that calls it. Arrays that are not restrict may be the same."""
        restrict = self.chance.choice(("restrict", "restrict", "restrict", ""))
        arrays = ", ".join(f"{self.type} {name}[{restrict}][SIDE]" for name in "abc")
        body = " ".join(self.statement() for _ in range(self.chance.choice((1, 1, 2))))
        before = self.chance.choice(("s = 0;", "s = 0;", "s = b[1][i];", ""))
        after = self.chance.choice(("", "c[0][i] = s;", "c[i][1] = s;", "a[i][i] += s;"))
        third = "x[2]" if restrict else self.chance.choice(("x[2]", "x[0]"))
        return f"""
__attribute__((noinline)) {self.type} nest{self.number}({arrays}, int n) {{
    {self.type} s = 0;
    {self.loop("i")} {{ {before} {self.loop("j", "i")} {{ {body} }} {after} }}
    return s;
}}
__attribute__((optnone, noinline)) void try{self.number}(int n) {{
    static {self.type} x[3][SIDE][SIDE];
    for (int k = 0; k < 3 * SIDE * SIDE; k++) x[k % 3][k / 3 % SIDE][k / 3 / SIDE] = draw();
    {self.type} s = nest{self.number}(x[0], x[1], {third}, n);
    sum = 0, add(x, sizeof x), add(&s, sizeof s);
    printf("nest{self.number} %u\\n", sum);
}}
"""


def program(seed: int, count: int) -> str:
    chance = random.Random(seed)
    calls = "".join(f"    try{number}({chance.randint(3, 40)}), try{number}({SIDE - MARGIN});\n"
                    for number in range(count))
    return (HEAD + "".join(Nest(chance, number).text() for number in range(count))
            + f"int main(void) {{\n{calls}}}\n")
