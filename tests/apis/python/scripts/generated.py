"""Leaks from random code that is freed at once, so that other code gets its addresses."""

import random
import sys

from tinycl import leak


class Path(str):
    pass


FILES = ["a.py", "b.py", "é.py", "模型.py", "🚀.py", Path("subclass.py"), Path("sübclass.py")]
STATEMENTS = [
    "leak({size})",
    "leak({gap}{size}{gap})",
    "x = ({spaces}leak({size}),{gap}1)",
    "for _ in range(2):{gap}  leak({size})",
    "try:{gap}  1 / 0\n except Exception:{gap}  leak({size})",
    "while leak({size}) is None:{gap}  pass",
]
chance = random.Random(7)
addresses = set()


def gap():
    return "\n" * chance.choice([1, 1, 2, 3, 4, 40, 130, 300, 5000])


def statement():
    form = chance.choice(STATEMENTS)
    return form.format(size=chance.randint(1, 999), gap=gap(), spaces=" " * chance.randint(0, 200))


def run(name, file, source):
    scope = {"leak": leak}
    exec(source, scope)
    function = scope.pop(name)
    function.__code__ = function.__code__.replace(co_filename=file)
    addresses.add(id(function.__code__))
    function()


for _ in range(150):
    name = chance.choice(["f", "g", "größe", "模型"])
    body = "".join(f"{gap()} {statement()}" for _ in range(chance.randint(1, 8)))
    run(name, chance.choice(FILES), f"{gap()}def {name}():{body}")

# Twins, which differ in one thing at a time.
addresses.clear()
for round_ in range(200):
    before, inside, name, file = (round_ >> shift & 1 for shift in range(4))
    source = "\n" * before + f"def {'fg'[name]}():\n" + "\n" * inside + " leak(1)"
    run("fg"[name], FILES[file], source)
sys.exit(0 if len(addresses) < 100 else "addresses were not reused")
