"""The derivation, told in the order of the slide."""

from dataclasses import replace

from ..algebra import ZERO, Sum, Symbol
from ..atoms import ATOMS
from ..lagrange.dualising import Duality, Infimum
from ..lagrange.eliminating import solved_for
from ..programs import Program, Relation
from ..reading.given import Given
from ..simplifying import arranged, factored, sign, tidied
from .inner_products import only_inner_products
from .notation import Notation
from .page import Page, Row, labelled
from .styles import Text


class Steps:
    def __init__(self, given: Given, duality: Duality, style: Text) -> None:
        self.given, self.duality, self.style = given, duality, style
        self.write, self.page = Notation(given, style), Page(style.latex)
        self.new = [s for s in duality.lifted.unknowns() if s not in duality.primal.unknowns()]

    def told(self, at_zero: Duality | None = None) -> str:
        """`at_zero` is the derivation for options that are 0 by default, if it is another."""
        self._primal()
        self._lagrangian()
        self._derivatives()
        self._function()
        self._dual(at_zero)
        self._kkt()
        self._recovery()
        return str(self.page)

    def program(self, program: Program) -> list[Row]:
        verb = self.page.words("minimise" if program.sense > 0 else "maximise")
        lines = self.write.relations([self._defining(c) for c in program.constraints])
        objective = self.page.wrapped(verb, self.write.terms(program.objective, {}))
        return objective + labelled(self.page.words("subject to"), lines)

    def assumptions(self) -> list[str]:
        """The signs of the options, which the simplifications may rest on."""
        signed = [s for s in self.duality.primal.symbols() if s.sign and s in self.given.defaults]
        return [f"{self.write.listed([s])} {'>' if s.sign > 0 else '<'} 0" for s in signed]

    def _defining(self, constraint: Relation) -> Relation:
        """With a new variable on the left of its equation."""
        new = constraint.right.alone in self.new
        return constraint.turned() if new and constraint.sign == "=" else constraint

    def _primal(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Primal")
        page.rows(self.program(duality.primal))
        data = duality.primal.symbols()
        values = self.given.defaults if not self.given.constants.origins else {}
        known = [f"{write.listed([s])} = {values[s]:g}" for s in data if values.get(s) is not None]
        if said := known or self.assumptions():
            page.say("Here {}.", ", ".join(said))
        for symbol in data:
            if symbol.meaning:
                words, code = symbol.meaning
                page.say(f"{{}} is {words}{{}}.", write.listed([symbol]), self.style.code(code))
        if self.new:
            kind = "variables" if len(self.new) > 1 else "variable"
            page.say(f"With the new {kind} {{}}, the same problem is", write.listed(self.new))
            page.rows(self.program(duality.lifted))

    def _lagrangian(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Lagrangian")
        label = self._applied("L", [*duality.lifted.unknowns(), *duality.multipliers])
        page.rows(page.wrapped(f"{label} =", write.terms(duality.lagrangian, {})))
        if duality.multipliers:
            page.say("with a multiplier for each constraint:")
        rows = []
        for symbol, constraint in duality.multipliers.items():
            sides = write.sides(self._positive(symbol))
            label = " ".join(sides) if symbol.sign else page.words("{} free", sides[0])
            rows.append((label, page.words("for {}", write.relation(self._defining(constraint)))))
        page.rows(rows)

    def _applied(self, function: str, arguments: list[Symbol]) -> str:
        """Many arguments would leave no room for the formula."""
        return f"{function}({self.write.listed(arguments)})" if 0 < len(arguments) < 9 else function

    def _positive(self, multiplier: Symbol) -> Relation:
        return Relation(multiplier(*self.duality.multipliers[multiplier].indices), "≥", ZERO)

    def _derivatives(self) -> None:
        page, write, d = self.page, self.write, self.style.sign("∂")
        page.heading("Setting the derivatives to zero")
        rows = []
        for infimum in self.duality.infima:
            line = write.relation(self._stationary(infimum))
            for bound in _kink(infimum):
                line = page.words("a norm has a kink, so this needs {}", write.relation(bound))
            rows.append((f"{d}L/{d}{write.listed([infimum.variable])}:", line))
        page.rows(rows)

    def _stationary(self, infimum: Infimum) -> Relation:
        indices, place = infimum.indices, infimum.place
        if (best := infimum.formula()) is not None:
            return Relation(infimum.variable(*indices), "=", best, indices)
        if place is None:
            gone = [step.symbol for step in self.duality.eliminations if not step.symbol.sign]
            for symbol in [*gone, *self.duality.multipliers]:
                if solved := solved_for(symbol, infimum.conditions[0]):
                    return Relation(symbol(*solved[0]), "=", factored(solved[1]), indices)
            return arranged(infimum.conditions[0])
        atom = ATOMS[place.f.name]
        if atom.slope:
            pull = factored(place.w * atom.curvature)
            return Relation(pull, "=", place.m * atom.slope(place), indices)
        # w is a subgradient of a norm if it is within the bound, and lines up with v.
        lined_up = (factored(place.w) * place.v).summed(*place.f.over)
        return Relation(lined_up, "=", place.m * Sum.of(place.f), place.free)

    def _function(self) -> None:
        page, duality, write, spelt = self.page, self.duality, self.write, self.style.sign
        page.heading("Dual function")
        least = duality.primal.sense > 0
        g = self._applied("g", list(duality.multipliers))
        label = f"{g} = {spelt('inf' if least else 'sup')} L ="
        page.rows(page.wrapped(label, write.terms(factored(duality.function), {})))
        conditions = [c.mapped(tidied) for i in duality.infima for c in i.conditions if c.excess]
        if conditions:
            page.say("where these hold, and {} elsewhere:", spelt("−∞" if least else "∞"))
            page.rows(labelled("", write.relations([arranged(c) for c in conditions])))
        if duality.helpers:
            helpers = write.listed(duality.helpers)
            page.say("Take the best {} that they allow: the dual keeps it as a variable.", helpers)

    def _dual(self, at_zero: Duality | None) -> None:
        page, duality, write, style = self.page, self.duality, self.write, self.style
        page.heading("Dual problem")
        for step in duality.eliminations:
            entry = step.symbol(*step.indices)
            equation = write.relation(Relation(entry, "=", factored(step.value), step.indices))
            if step.leaves and step.leaves.excess and sign(step.leaves.excess) >= 0:
                rule, left = write.relation(self._positive(step.symbol)), arranged(step.leaves)
                page.say(
                    "Eliminate {},|so that {} becomes {}.", equation, rule, write.relation(left)
                )
            elif step.why in ("zero", "bound"):
                page.say("Nothing is gained by a value above {}.", equation)
            else:
                page.say("Substitute {}.", equation)
        page.rows(self.program(duality.dual))
        if (X := self.given.constants.points) and only_inner_products(duality.dual, X):
            x, z = (style.name("x", letter).strip() for letter in "ij")
            a, b = (x, z) if X.name != "H" else (f"h({x})", f"h({z})")
            page.say(
                "The points enter only through the inner products {},", style.raised(a, "T") + b
            )
            page.say("so a kernel {} can take their place.", f"K({x}, {z})")
        if at_zero:
            zeros = " = ".join([*(write.listed([symbol]) for symbol in self.given.zeros()), "0"])
            page.say("With {}, which is the default, the same steps give", zeros)
            page.rows(self.program(at_zero.dual))

    def _kkt(self) -> None:
        page, duality = self.page, self.duality
        page.heading("KKT conditions")
        signed = {s: c for s, c in duality.multipliers.items() if s.sign}
        bounds = [bound for infimum in duality.infima for bound in _kink(infimum)]
        products = [s(*c.indices) * (c.left - c.right) for s, c in signed.items()]
        groups = {
            "primal feasibility": [self._defining(c) for c in duality.lifted.constraints],
            "dual feasibility": [*map(self._positive, signed), *bounds],
            "stationarity": [self._stationary(infimum) for infimum in duality.infima],
            "complementary slackness": [Relation(product, "=", ZERO) for product in products],
        }
        rows = (
            labelled(page.words(title), [*map(self.write.relation, group)])
            for title, group in groups.items()
        )
        page.rows([row for group in rows for row in group])

    def _recovery(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Back to the primal")
        for infimum in (i for i in duality.infima if i.variable not in self.new):
            variable, name = infimum.variable, write.listed([infimum.variable])
            own = [
                c for c in duality.primal.constraints if c.sign == "=" and c.left.alone is variable
            ]
            match duality.recovered(variable):
                case (indices, formula):
                    page.say(
                        "{}.", write.relation(Relation(variable(*indices), "=", formula, indices))
                    )
                case Relation(owner=(_, direction)) as constraint:
                    minus = "minus " * (direction < 0)
                    page.say(
                        f"{{}} is {minus}the multiplier of {{}}.", name, write.relation(constraint)
                    )
                case _ if own:
                    page.say("{}.", write.relation(own[0]))
                case _ if infimum.place:
                    equation = write.relation(self._stationary(infimum))
                    rest = ",|with the other KKT conditions" if _kink(infimum) else ""
                    page.say(f"{{}} solves {{}}{rest}.", name, equation)
                case _:
                    page.say("{} follows from the KKT conditions.", name)
        self._on_the_margin()

    def _on_the_margin(self) -> None:
        """The slide's way to β₀: a constraint is tight where its multiplier is off its bounds."""
        duality, write = self.duality, self.write
        alpha = next((s for s in duality.dual.unknowns() if s.name == "α" and s.sign), None)
        beta0 = self.given.readouts.get("beta0", ((), ZERO))[1]
        if alpha is None or not beta0.alone:
            return
        entry, tight = write.sides(self._positive(alpha))[0], duality.multipliers[alpha]
        where = f"{entry} > 0"
        for step in duality.eliminations:
            slack, bound = duality.multipliers[step.symbol], step.leaves and arranged(step.leaves)
            xi = None if slack.right else slack.left.alone
            if xi and bound and bound.left.alone is alpha and bound.sign == "≤":
                where = f"0 < {entry} < {write.sides(bound)[2]}"
                tight = replace(tight, left=tight.left.zeroed(xi), right=tight.right.zeroed(xi))
        if tight.excess.affine and not any(symbol in self.new for symbol in tight.excess.symbols()):
            equation = write.relation(replace(tight if tight.left else arranged(tight), sign="="))
            self.page.say(
                "Wherever {}, {},|which gives {} too.", where, equation, write.sum(beta0, {})
            )


def _kink(infimum: Infimum) -> list[Relation]:
    """The bound that stands for a derivative, if the variable is in a norm."""
    if infimum.place is None or ATOMS[infimum.place.f.name].slope:
        return []
    return [condition.mapped(tidied).mapped(factored) for condition in infimum.conditions]
