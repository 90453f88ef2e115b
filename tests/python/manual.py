"""manual.py PAGE...: runs each page's `pycon` blocks in order, and compares what they print."""

import doctest
import re
import sys
from pathlib import Path

runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
for page in sys.argv[1:]:
    blocks = re.findall(r"(?ms)^```pycon\n(.*?)^```", Path(page).read_text())
    runner.run(doctest.DocTestParser().get_doctest("\n".join(blocks), {"__name__": "__main__"},
                                                   page, page, 0))
sys.exit(runner.failures > 0 or runner.tries == 0)
