"""Seeded kernels that mix the constructs among which a work-item must be able to stop. `kernel_generator.py SEED` prints one.

They are deterministic, and have no undefined behaviour. kernel_fragments.py explains the names in them, and
generated_host.py runs them. They are cheap enough for an interpreter.
"""

import math
import random
import re
import sys
from dataclasses import dataclass, replace

import kernel_fragments as fragments

FEW = 3
INSTRUCTIONS = 120_000  # for all items together, by a rough count
STEP_COST = 14


@dataclass(frozen=True)
class Device:
    """`features` may hold double and images, and what needs `standard`: generic, work_group and sub_group."""

    features: tuple = ("double", "images")
    standard: str = ""  # the option for OpenCL C 2.0 or later
    compute_units: int = 1


@dataclass
class Kernel:
    seed: int
    name: str
    units: list  # Several are compiled apart and linked.
    headers: dict
    embeds_headers: bool  # They are given to clCompileProgram, and are not files.
    options: str
    launch: dict
    constructs: list


@dataclass(frozen=True)
class Place:
    """What holds where a statement stands."""

    traits: frozenset  # which a fragment may need
    leave: str  # the statement that returns from here, if an item may
    together: bool  # All items of the group come here, and a barrier may follow.
    times: int = 1  # how often an item comes here, at most
    counter: str = "few"  # This is the same for all items, if they are together.
    jumps: tuple = ()
    uses: tuple = ()
    depth: int = 0  # of calls

    def apart(self):
        """Items that part ways must meet again, so they may not jump out."""
        return replace(self, together=False, jumps=(), leave="") if self.together else self

    def allows(self, needs):
        return self.traits.issuperset(needs.split())


@dataclass
class Helper:
    name: str
    result: str
    parameters: list
    effects: bool
    collective: bool
    work: float
    chances: float


def mentions(text, name):
    return re.search(rf"(?<![\w$]){re.escape(name)}\b", text) is not None


def block(head, lines, tail="}"):
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), tail]


class Generator:
    def __init__(self, seed, device):
        self.seed, self.device, self.random = seed, device, random.Random(seed)
        self.constructs, self.helpers, self.functions, self.top = set(), [], [], []
        self.numbers = self.work = self.chances = self.collectives = 0
        self.fuel = self.random.randint(6, 9)
        self.layout = self.weighted({"plain": 76, "included file": 12, "linked units": 12})
        self.many = self.random.choice([257, 270, 300, 330, 520])

    def chance(self, share):
        return self.random.random() < share

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def note(self, construct):
        self.constructs.add(construct)
        return construct

    def number(self):
        self.numbers += 1
        return str(self.numbers)

    def affords(self, work, chances=0):
        return self.work + work <= self.most_work and self.chances + chances <= self.most_chances

    def spend(self, work, chances=0):
        self.work += work
        self.chances += chances

    # Statements without loops.

    def step(self, place):
        self.spend(place.times * STEP_COST)
        if place.uses and self.chance(0.6):
            return [self.random.choice(place.uses)]
        if self.chance(0.25):
            return [f"h = h * {self.random.randrange(3, 99999, 2)}u + (h >> 11) + {place.counter};"]
        place = replace(place, traits=place.traits | {"rare"}) if place.times <= 9 and not self.crowded else place
        name = self.random.choice([name for name, (_, needs) in fragments.STEPS.items() if place.allows(needs)])
        if "ids" in name and place.depth:
            self.note("work-item functions in a helper")
        return fragments.STEPS[self.note(name)][0].replace("@", self.number()).split("\n")

    def condition(self, place, one_in):
        if place.together:
            return f"({place.counter} + get_group_id(0)) % {one_in} == {self.random.randrange(one_in)}"
        return f"(h >> {self.random.randint(2, 12)}) % {one_in} == 0"

    def jump(self, place, one_in=4):
        jumps = [*place.jumps, *place.jumps, *filter(None, [place.leave])]
        if not jumps or self.chance(0.55):
            return []
        jump = self.random.choice(jumps)
        self.note("return" if "return" in jump else "goto out of a loop" if "goto" in jump else jump[:-1])
        return [f"if ({self.condition(place, one_in * (2 if 'return' in jump else 1))}) {jump}"]

    # Loops.

    def count(self, place, limit):
        """An expression that is at most `limit`, which is few or many."""
        if place.together:
            return self.random.choice([limit, f"{limit} - (uint)get_group_id(0) % 2", f"{limit} - in[5] % 2"])
        spread = 40 if limit == "many" else FEW
        return self.random.choice([limit, f"{limit} - h % {spread}", f"{limit} - in[h % 64] % 2", f"{limit} - h % 2"])

    def loop_around(self, place, limit, rounds, body):
        """`body` makes the lines for the place inside."""
        number, count = self.number(), self.count(place, limit)
        form = self.weighted({"for": 5, "while": 3, "do": 3, "open-ended for": 2, "loop in a macro": 1, "C89 variables": 2})
        i, n = f"i{number}", f"n{number}"
        if form == "for" and self.chance(0.5):
            i = "i"
            if place.counter == "i":
                self.note("shadowed name")
        exits = [jump for jump in place.jumps if "goto" in jump] + [f"goto out{number};"] * self.chance(0.3)
        self.spend(place.times * rounds * 6)
        lines = body(replace(place, times=place.times * rounds, counter=i, jumps=("break;", "continue;", *exits)))
        before = [] if count == limit else [f"const uint {n} = {count};"]
        n = limit if count == limit else n
        if self.note(form) == "C89 variables":
            self.top.append(f"uint {i};")
        lines = {
            "for": block(f"for (uint {i} = 0; {i} < {n}; {i}++)", lines),
            "while": [f"uint {i} = {n};", *block(f"while ({i}-- > 0)", lines)],
            "do": [f"uint {i} = 0;", *block("do", lines, f"}} while (++{i} < {n});")],
            "open-ended for": block(f"for (uint {i} = 0;; ++{i})", [f"if ({i} >= {n}) break;", *lines]),
            "loop in a macro": block(f"$_REPEAT({i}, {n})", lines),
            "C89 variables": block(f"for ({i} = 0; {i} != {n}; ++{i})", lines, f"}} h += {i};"),
        }[form]
        return before + lines + [f"out{number}: h += 3;"] * mentions("\n".join(lines), f"out{number}")

    def length(self, place, cost):
        """The limit and the rounds of an innermost loop, which is long enough to stop in if that can be afforded."""
        chances = place.times * (self.many // 256)
        if self.affords(place.times * self.many * cost, chances):
            self.spend(0, chances)
            self.note("long innermost loop")
            return "many", self.many
        return "few", FEW

    def small_loop(self, place):
        """One line, which changes only `h`."""
        limit, rounds = self.length(place, 8)
        self.spend(place.times * rounds * 8)
        forms = {
            "loop in a macro": f"$_CHURN(h, {limit});",
            "statement expression": f"h ^= 1 + $_STIRRED(h, {limit});",
            "loop without braces": f"for (uint c = 0, d = 1; c < {limit}; c++, d += 2) h = h * 33u + d;",
            "loop that ends on data": f"for (uint c = 0; (h = h * 1664525u + 12345u) >> 23 && ++c < {limit};);",
        }
        return [forms[self.note(self.random.choice(list(forms)))]]

    def innermost_loop(self, place):
        if not place.uses and self.chance(0.35):
            return self.small_loop(place)
        limit, rounds = self.length(place, 2 * STEP_COST + 10)

        def body(inside):
            self.spend(inside.times * 8)
            mix = f"h = h * 1664525u + (h >> 7) + {inside.counter};"
            return [mix, *self.jump(inside, max(4, rounds)), *self.step(inside)]

        return self.loop_around(place.apart(), limit, rounds, body)

    def body(self, place):
        lines = self.step(place) if self.chance(0.5) else []
        lines += self.collective(place, "inside") + self.statement(place) + self.jump(place)
        if self.fuel > 0 and self.chance(0.2):
            lines += self.statement(place)
        return lines + (self.step(place) if place.uses or self.chance(0.3) else [])

    def outer_loop(self, place):
        self.spend(0, place.times * FEW)
        self.note("nested loops")
        return self.loop_around(place if self.chance(0.75) else place.apart(), "few", FEW, self.body)

    def backward_goto(self, place):
        number = self.number()
        self.spend(0, place.times * FEW)
        self.note("goto backward")
        lines = self.body(replace(place, times=place.times * FEW))
        again = f"if (++g{number} < {self.count(place, 'few')}) goto again{number};"
        return [f"uint g{number} = 0;", f"again{number}: h += g{number};", *lines, again]

    def loop_with_call(self, place):
        place, i = place.apart(), f"i{self.number()}"
        self.spend(0, place.times * FEW)
        call = self.call(replace(place, times=place.times * (FEW + 1)))
        heads = {
            "call in a loop's condition": f"for (uint {i} = 0; {i} <= {call} % few; {i}++)",
            "call in a loop's increment": f"for (uint {i} = 0; {i} < few; {i} += 1 + {call} % 2)",
            "call in a loop's start": f"for (uint {i} = {call} % 2; {i} < few; {i}++)",
        }
        inside = replace(place, times=place.times * FEW, counter=i, jumps=("break;", "continue;"))
        return block(heads[self.note(self.random.choice(list(heads)))], self.jump(inside) + self.step(inside))

    # Statements that hold loops.

    def statement(self, place):
        """Lines with a loop whose count the compiler cannot know."""
        self.fuel -= 1
        if self.fuel < 0 or not self.affords(place.times * 60):
            return self.innermost_loop(place)
        nests = place.times <= 9 and self.affords(place.times * 300, place.times * (FEW + 1))
        calls = place.depth < 3
        kinds = {
            self.innermost_loop: 2,
            self.outer_loop: 6 * nests,
            self.backward_goto: 1 * nests,
            self.loop_with_call: 1 * (nests and calls),
            self.calling_statement: 7 * calls,
            self.with_variables: 6 * (len(place.uses) < 3),
            self.shadowing: 1,
            self.branch: 1,
            self.switch: 1,
            self.forward_goto: 0.7,
            self.under_macro: 0.7,
        }
        return self.weighted(kinds)(place)

    def with_variables(self, place):
        names = [name for name, variable in fragments.VARIABLES.items() if place.allows(variable.needs)]
        chosen = []
        for name in self.random.sample(names, self.random.randint(1, 3)):
            number = self.number()
            chosen.append([part.replace("@", number) for part in fragments.VARIABLES[self.note(name)][:3]])
        declarations, uses, results = zip(*chosen)
        self.spend(place.times * STEP_COST * 3 * len(chosen))
        lines = self.statement(replace(place, uses=place.uses + uses))
        # Each is used once beforehand, so that its first value would be the wrong one to go on with.
        return [*(f"{first} {use}" for first, use in zip(declarations, uses)), *lines, " ".join(results)]

    def shadowing(self, place):
        outer = f"o{self.number()}"
        self.note("shadowed name")
        inner = block("", [f"uint h = {outer} * 5u + 1;", *self.statement(place), f"{outer} ^= h;"], f"}} h += {outer};")
        return [f"uint {outer} = h >> 1;", *inner]

    def branch(self, place):
        place = place if self.chance(0.4) else place.apart()
        self.note("loop under if")
        otherwise = self.statement(place) if self.chance(0.5) else self.step(place)
        return block(f"if ({self.condition(place, 3)})", otherwise, "} else {") + block("", self.body(place))[1:]

    def switch(self, place):
        place = place.apart()
        self.note("switch")
        place = replace(place, jumps=("break;", *(jump for jump in place.jumps if jump != "break;")))
        labels = self.random.sample(["case 0:", "case 1: case 3:", "default:"], 3)
        lines = block(labels[0], self.statement(place) + self.jump(place))
        lines += block(labels[1], self.small_loop(place), "} break;") + block(labels[2], self.step(place))
        # Oclgrind 21 goes wrong on a switch over masked bits, once its compiler has narrowed the value.
        return block("switch ((h >> 4) % 5)", lines)

    def forward_goto(self, place):
        place, label = place.apart(), f"past{self.number()}"
        self.note("goto forward")
        return [f"if ({self.condition(place, 3)}) goto {label};", *self.statement(place), f"{label}: h ^= 21;"]

    def under_macro(self, place):
        self.note("the driver's macros")
        if place.allows("effects") and self.chance(0.6):
            loop = "for (uint c = 0; c < few; c++) own[5] = own[5] * 3 + c;"
            condition = self.random.choice(fragments.OPEN_CONDITIONS)
            return [f"#if {condition}", loop, "#else", "own[5] += 77;", "#endif", *self.statement(place)]
        return [f"#if {self.random.choice(fragments.TRUE_CONDITIONS)}", *self.statement(place), "#else", "h = 0;", "#endif"]

    def collective(self, place, where):
        if not place.together or self.chance(0.4):
            return []
        place = replace(place, traits=place.traits | {"unusual"}) if self.chance(0.04) else place
        name = self.random.choice([name for name, (_, needs) in fragments.COLLECTIVES.items() if place.allows(needs)])
        self.collectives += 1
        self.spend(place.times * 60, place.times * 3 * (name == "reduction"))
        self.note(f"collective {where} a loop")
        if place.depth:
            self.note("collective in a helper")
        text = fragments.COLLECTIVES[self.note(name)][0].replace("@", self.number())
        return re.sub("LOOP", lambda _: self.small_loop(place)[0], text).split("\n")

    # Functions.

    def calling_statement(self, place):
        if place.leave and place.depth and not place.together and self.chance(0.1):
            self.note("call in a branch that returns")
            return [f"if ({self.condition(place, 2)}) {{ h += {self.call(place)}; {place.leave} }}"]
        pure = replace(place.apart(), traits=place.traits - {"effects"})
        makers = {
            "CALL": lambda: self.call(place),
            "MAYBE": lambda: self.call(place.apart()),
            "PURE": lambda: self.call(pure),
            "NESTED": lambda: self.call(place, self.call(place)),
        }
        text = fragments.CALLS[self.note(self.random.choice(list(fragments.CALLS)))].replace("@", self.number())
        return [re.sub("|".join(makers), lambda found: makers[found[0]](), text)]

    def call(self, place, first=None):
        """An expression of type uint."""
        if self.layout == "linked units" and self.chance(0.3):
            limit, rounds = self.length(place, 8)
            self.spend(place.times * rounds * 8)
            self.note("static functions of one name")
            return f"$_twin({first or 'h'}, {limit})"
        fitting = [
            helper
            for helper in self.helpers
            if (place.allows("effects") or not helper.effects)
            and (place.together or not helper.collective)
            and self.affords(helper.work * place.times, helper.chances * place.times)
        ]
        if fitting and (self.fuel <= 0 or self.chance(0.5)):
            helper = self.random.choice(fitting)
            self.spend(helper.work * place.times, helper.chances * place.times)
            self.collectives += helper.collective
            self.note("helper called from several places")
        else:
            helper = self.new_helper(place)
        if first is None and place.allows("effects") and self.chance(0.2):
            self.note("argument with an effect")
            first = "h + own[2]++"
        passes_on = place.depth and self.chance(0.5)
        pointers = {} if passes_on else {"p": "&spare", "box": "&crate"}
        arguments = [first or self.random.choice(["h", "h + 1", "h ^ few"])]
        arguments += [pointers.get(name, name) for name in helper.parameters]
        return fragments.RESULTS[helper.result][2].format(f"{helper.name}({', '.join(arguments)})")

    def new_helper(self, caller):
        effects = caller.allows("effects")
        result = self.random.choice(["scalar", *list(fragments.RESULTS)[: None if effects else -2]])
        kind, value, _ = fragments.RESULTS[result]
        self.note(f"helper returns {result}")
        self.note(f"helper {caller.depth + 1} deep")
        before, outer_top, self.top = (self.work, self.chances, self.collectives), self.top, []

        def ending(hashed):
            return f"{{ h = {hashed}; return {value}; }}" if value else f"{{ own[3] += {hashed}; return; }}"

        traits = caller.traits - {"kernel"} | {"helper"}
        place = Place(traits, ending("~h"), caller.together, caller.times, depth=caller.depth + 1)
        lines = self.statement(place) + self.collective(place, "after")
        lines = self.with_locals(lines) + [f"return {value};" if value else "own[3] ^= h;"]
        self.top = outer_top
        name, text = f"$_f{self.number()}", "\n".join(lines)
        parameters = [parameter for parameter in fragments.PARAMETERS if mentions(text, parameter)]
        head = f"{kind} {name}({', '.join(['uint h', *(fragments.PARAMETERS[each] for each in parameters)])})"
        self.functions.append((head, lines))
        work, chances = (self.work - before[0]) / caller.times, (self.chances - before[1]) / caller.times
        self.helpers.append(Helper(name, result, parameters, effects, self.collectives > before[2], work, chances))
        return self.helpers[-1]

    def with_locals(self, lines):
        text = "\n".join(lines)
        declared = [declaration for name, declaration in fragments.LOCALS.items() if mentions(text, name)]
        results = {"spare": "h += spare;", "crate": "h += crate.key ^ crate.part[h % 3];"}
        return [*self.top, *declared, *lines, *(result for name, result in results.items() if mentions(text, name))]

    # The kernel.

    def choose_range(self):
        dimensions = self.weighted({1: 5, 2: 3, 3: 2})
        self.note(f"{dimensions}-D range")
        self.crowded, has_local = self.chance(0.08), self.chance(0.75)
        local, groups = [1] * dimensions, [1] * dimensions
        for _ in range(1 if self.crowded else self.random.randint(1, 2)):
            local[self.random.randrange(dimensions)] *= 2
        if self.crowded:
            # No device keeps more than 32 groups on a compute unit.
            self.note("more groups than run at once")
            has_local, groups = True, [2] * dimensions
            groups[self.random.randrange(dimensions)] = 34 * self.device.compute_units // 2 ** (dimensions - 1) + 1
        else:
            groups[self.random.randrange(dimensions)] = self.random.randint(1, 3)
            if math.prod(local) == 2 and self.chance(0.3):
                local[self.random.randrange(dimensions)] *= 3 if math.prod(groups) < 3 else 1
        whole = [size * count for size, count in zip(local, groups)]
        offset = [self.random.choice([0, 3, 64]) for _ in whole] if self.chance(0.35) else None
        self.note("with a local size" if has_local else "without a local size")
        if offset and any(offset):
            self.note("offset")
        self.most_work = INSTRUCTIONS / (80 if self.crowded else math.prod(whole))
        self.most_chances = 12 if self.crowded else 90
        return {"whole": whole, "local": local if has_local else None, "offset": offset}

    def choose_traits(self, has_local):
        traits = {"effects", "kernel", "groups" if has_local else "ungrouped"}
        traits |= {"double", "images"} & set(self.device.features)
        if self.chance(0.6):
            traits.discard("images")
        if self.device.standard and self.chance(0.35):
            self.note("OpenCL C 2.0 or later")
            traits |= {"modern"} | {"generic", "work_group", "sub_group"} & set(self.device.features)
        if has_local and self.chance(0.6):
            traits.add("tile")
        return frozenset(traits)

    def kernel_lines(self, place):
        lines = self.collective(place, "before")
        total = place.together and place.allows("tile") and self.chance(0.3)
        if total:
            self.note("local scalar with atomics")
            self.top.append("local uint total;")
            lines.append(f"if (lid == 0) total = 1; {fragments.BARRIER}")
            place = replace(place, uses=("atomic_add(&total, h);",))
        # Nothing returns before the first loops, so every item comes to a place where it can stop.
        first = self.outer_loop if self.crowded or self.chance(0.4) else self.statement
        lines += first(replace(place, leave=""))
        while self.fuel > 1:
            lines += self.collective(place, "after") + self.statement(place)
        lines += self.collective(place, "after")
        if total:
            lines.append(f"{fragments.BARRIER} h += total;")
        if not self.chances or self.chance(0.3):
            tail = replace(place, together=False, uses=())
            lines += self.statement(tail) if self.chances else self.outer_loop(tail)
        return lines

    def generate(self):
        launch = self.choose_range()
        traits = self.choose_traits(launch["local"] is not None)
        together = "groups" in traits and self.chance(0.75 if "tile" in traits else 0.2)
        lines = self.kernel_lines(Place(traits, "{ own[4] = ~h; return; }", together))
        if has_tile := mentions("\n".join(lines), "tile"):
            lines.insert(0, "tile[lid] = h >> 2;")
        tile_is_variable = has_tile and self.chance(0.5)
        if has_tile:
            self.note("local variable" if tile_is_variable else "local parameter")
        if tile_is_variable:
            self.top.append(f"local uint tile[{math.prod(launch['local'])}];")
        start = [f"const size_t id = {fragments.GLOBAL_ID};", "global uint* own = out + 8 * id;", "uint h = in[id % 64] + id;"]
        lines = [*start, *self.with_locals(lines), "own[4] = h;"]
        text, declared = "\n".join(lines), {"own", "tile"} if tile_is_variable else {"own"}
        arguments = [name for name in fragments.PARAMETERS if name not in declared and mentions(text, name)]
        head = f"kernel void $({', '.join(['global uint* restrict out', *(fragments.PARAMETERS[name] for name in arguments)])})"
        name = f"k{self.seed}"
        units, header = self.files(block(head, lines))
        return Kernel(
            self.seed,
            name,
            ["\n".join(unit).replace("$", name) + "\n" for unit in units],
            {f"{name}.h": "\n".join(header).replace("$", name) + "\n"} if header else {},
            len(units) > 1 and self.chance(0.5),
            self.device.standard if "modern" in traits else "",
            launch | {"name": name, "seed": self.seed, "arguments": ["out", *arguments], "few": FEW, "many": self.many},
            sorted(self.constructs),
        )

    def files(self, kernel):
        """The lines of each unit, and of the header."""
        text = "\n".join([*kernel, *(line for head, lines in self.functions for line in [head, *lines])])
        shared = [definition for name, definition in fragments.DEFINITIONS.items() if mentions(text, name)]
        if mentions(text, "double"):
            shared.insert(0, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable")
        if self.layout == "plain":
            prefixes = ["", "", "static ", "static inline ", "__attribute__((noinline)) "]
            functions = [block(self.random.choice(prefixes) + head, lines) for head, lines in self.functions]
            return [sum(functions, shared) + kernel], []
        header = ["#ifndef $_H", "#define $_H", *shared, *(f"{head};" for head, _ in self.functions)]
        units = [['#include "$.h"'] for _ in range(2 if self.note(self.layout) == "linked units" else 1)]
        if len(units) == 2:
            # A program-scope constant in a shared header would be defined twice.
            header = [f"static {line}" if line.startswith("constant ") else line for line in header]
            for unit, factor in zip(units, (69069, 40503)):
                unit.append(f"static uint $_twin(uint h, uint n) {{ while (n--) h = h * {factor}u + n; return h; }}")
        for head, lines in self.functions:
            self.random.choice([units[0], *[units[1] if len(units) == 2 else header] * 3]).extend(block(head, lines))
        units[0] += kernel
        return units, [*header, "#endif"]


def generate(seed, device=Device()):
    return Generator(seed, device).generate()


if __name__ == "__main__":
    made = generate(int(sys.argv[1]))
    print(*made.headers.values(), *made.units, f"// {made.launch}\n// {', '.join(made.constructs)}", sep="\n")
