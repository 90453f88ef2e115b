"""Threads, forks and signals."""

import multiprocessing
import os
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import ircost

ZEN = ircost.Target("znver3")
INTERRUPTER = """#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
    FILE *file = fopen("pid", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    kill(PYTHON, SIGINT);
    for (;;) pause();
}"""


def work(number):
    text = f"define i32 @f{number}(i32 %a) {{ ret i32 %a }}"
    return (ircost.cost(text, cpu=ZEN).functions[0].name,
            {ircost.query("fdiv double", cpu=cpu).latency for cpu in ["znver3"] + [ZEN] * 50})


class Processes(unittest.TestCase):
    def test_forks_while_threads_work(self):
        expected = [(f"f{number}", {13}) for number in range(12)]
        with ThreadPoolExecutor(4) as threads:
            in_threads = threads.map(work, range(12))
            with multiprocessing.get_context("fork").Pool(3) as pool:
                self.assertEqual(pool.map_async(work, range(12)).get(300), expected)
                # The children live on, and would hold any pipe that they had inherited.
                self.assertEqual(list(in_threads), expected)

    def test_an_interrupt_stops_the_program(self):
        self.addCleanup(signal.signal, signal.SIGINT,
                        signal.signal(signal.SIGINT, signal.default_int_handler))
        self.assertRaises(KeyboardInterrupt, ircost.run, ircost.File("main.c", INTERRUPTER),
                          flags=[f"-DPYTHON={os.getpid()}"])
        self.assertRaises(ProcessLookupError, os.kill, int(Path("pid").read_text()), 0)

    def test_failures_show_where_statuses_are_lost(self):
        self.addCleanup(signal.signal, signal.SIGCHLD,
                        signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertEqual(work(0), ("f0", {13}))
        for function in ircost.cost, ircost.paths:
            self.assertRaises(ircost.InputError, function, b"nonsense")

    def test_a_crash_is_an_exception(self):
        Path("crash").write_text("#!/bin/sh\nkill -s KILL $$\n")
        Path("crash").chmod(0o755)
        with mock.patch("ircost._program.PROGRAM", os.path.abspath("crash")):
            self.assertRaisesRegex(ircost.CrashError, "signal 9", ircost.cost, b"")
