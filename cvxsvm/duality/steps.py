"""The derivation, told in the order of the slide."""

from dataclasses import replace

from . import names
from .algebra import ZERO, Call, Entry, Program, Relation, Sum, Symbol
from .atoms import ATOMS
from .eliminating import solved_for
from .lagrange import Duality, Infimum
from .notation import Notation
from .page import Page, Row
from .primal import Given
from .simplifying import arranged, factored, sign, tidied


class Steps:
    def __init__(self, given: Given, duality: Duality, latex: bool) -> None:
        self.given, self.duality = given, duality
        self.write, self.page = Notation(given, latex), Page(latex)

    def told(self, at_zero: Duality | None = None) -> str:
        self._primal()
        self._lagrangian()
        self._stationarity()
        self._function()
        self._dual(at_zero)
        self._kkt()
        self._recovery()
        return str(self.page)

    def program(self, program: Program) -> list[Row]:
        verb = self.page.words("minimise" if program.sense > 0 else "maximise")
        lines = self.write.relations(program.constraints)
        rows = [Row("" if n else self.page.words("subject to"), c) for n, c in enumerate(lines)]
        return self.page.wrapped(verb, self.write.terms(program.objective, {})) + rows

    def _primal(self) -> None:
        page, duality = self.page, self.duality
        page.heading("Primal")
        page.rows(self.program(duality.primal))
        for symbol in duality.primal.symbols():
            self._legend(symbol)
        if new := [s for s in duality.lifted.unknowns() if s not in duality.primal.unknowns()]:
            page.say("With {} standing for parts of it, the same problem is", self.write.listed(new))
            page.rows(self.program(duality.lifted))

    def _legend(self, symbol: Symbol) -> None:
        name, latex = self.write.listed([symbol]), self.page.latex
        if symbol.meaning.startswith(("the ", "a ")):
            words, bracket, code = symbol.meaning.partition("[")
            self.page.say(f"{{}} is {words}{{}}.", name, _code(bracket + code, latex))
        elif symbol.meaning:
            self.page.say("{} is {}.", name, _code(symbol.meaning, latex))
        elif isinstance(symbol.value, float) and not self.given.constants.origins:
            if not symbol.recipe:
                self.page.say("Here {}.", f"{name} = {symbol.value:g}")

    def _lagrangian(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Lagrangian")
        arguments = write.listed([*duality.lifted.unknowns(), *duality.multipliers])
        page.rows(page.wrapped(f"L({arguments}) =", write.terms(duality.lagrangian, {})))
        if duality.multipliers:
            page.say("with a multiplier for each constraint:")
        rows = []
        for symbol, constraint in duality.multipliers.items():
            entry, *rest = write.sides(Relation(symbol(*constraint.indices), "≥", ZERO))
            label = " ".join([entry, *rest]) if symbol.sign else page.words("{} free", entry)
            rows.append(Row(label, page.words("for {}", write.relation(constraint))))
        page.rows(rows)

    def _stationarity(self) -> None:
        page = self.page
        page.heading("Setting the derivatives to zero")
        rows = []
        for infimum in self.duality.infima:
            name = self.write.listed([infimum.variable])
            label = rf"\partial L/\partial {name}:" if page.latex else f"∂L/∂{name}:"
            if infimum.place and not ATOMS[infimum.place.f.name].slope:
                [bound] = (self.write.relation(c.mapped(tidied).mapped(factored)) for c in infimum.conditions)
                rows.append(Row(label, page.words("has a kink, and can be zero only if {}", bound)))
            else:
                rows.append(Row(label, self.write.relation(self._stationary(infimum))))
        page.rows(rows)

    def _stationary(self, infimum: Infimum) -> Relation:
        v, indices, place = infimum.variable(*infimum.indices), infimum.indices, infimum.place
        if infimum.formula is not None:
            return Relation(v, "=", factored(infimum.formula), indices)
        if place is None:
            equation = infimum.conditions[0]
            gone = [step.symbol for step in self.duality.eliminations if not step.symbol.sign]
            for symbol in [*gone, *self.duality.multipliers]:
                if solved := solved_for(symbol, equation):
                    return Relation(symbol(*solved[0]), "=", factored(solved[1]), indices)
            return arranged(equation)
        if slope := ATOMS[place.f.name].slope:
            gradient = place.m * slope(place) * ATOMS[place.f.name].curvature
            flip = -1 if sign(gradient) < 0 or ATOMS[place.f.name].curvature < 0 else 1
            return Relation(factored(place.w * flip), "=", gradient * flip, indices)
        # For a norm, w is in its subdifferential if it is within the bound and lines up with v.
        lined_up = (factored(place.w) * v).summed(*place.f.over)
        return Relation(lined_up, "=", place.m * Sum.of(place.f), place.free)

    def _function(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Dual function")
        extreme = ("\\" if page.latex else "") + ("inf" if duality.primal.sense > 0 else "sup")
        label = f"g({write.listed(list(duality.multipliers))}) = {extreme} L ="
        page.rows(page.wrapped(label, write.terms(factored(duality.function), {})))
        conditions = [arranged(c.mapped(tidied)) for i in duality.infima for c in i.conditions if c.excess]
        if conditions:
            infinity = ("-" if page.latex else "−") * (duality.primal.sense > 0)
            infinity += r"\infty" if page.latex else "∞"
            page.say("where these hold, and {} elsewhere:", infinity)
            page.rows([Row("", line) for line in write.relations(conditions)])
        for symbol in duality.function.symbols():
            if symbol.unknown and symbol not in duality.multipliers:
                page.say("The best {} that they allow is meant. It stays as a variable.", write.listed([symbol]))
                break

    def _dual(self, at_zero: Duality | None) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Dual problem")
        for step in duality.eliminations:
            entry = step.symbol(*step.indices)
            equation = write.relation(Relation(entry, "=", factored(step.value), step.indices))
            if step.leaves and step.leaves.excess and sign(step.leaves.excess) >= 0:
                positive = f"{equation} {write.sign('≥')} 0"
                page.say("Eliminating {} leaves {}.", positive, write.relation(arranged(step.leaves)))
            elif step.why in ("zero", "bound"):
                page.say("Nothing is gained by a larger value than {}.", equation)
            else:
                page.say("Substitute {}.", equation)
        page.rows(self.program(duality.dual))
        if _only_inner_products(duality.dual, self.given):
            x, z = (write.name("x", letter).strip() for letter in "ij")
            product = (f"h({x})", f"h({z})") if self.given.constants.points.name == "H" else (x, z)
            page.say("The points enter only through the inner products {},", write.sign("ᵀ").join(product))
            page.say("so a kernel {} can take their place.", f"K({x}, {z})")
        if at_zero:
            zeros = " = ".join([*(write.listed([symbol]) for symbol in self.given.zeros()), "0"])
            page.say("With {}, which is the default, the same steps give", zeros)
            page.rows(self.program(at_zero.dual))

    def _kkt(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("KKT conditions")
        signed = {s: c for s, c in duality.multipliers.items() if s.sign}
        kinks = [i for i in duality.infima if i.place and not ATOMS[i.place.f.name].slope]
        bounds = [c.mapped(tidied).mapped(factored) for i in kinks for c in i.conditions]
        slack = [s(*c.indices) * (c.left - c.right) for s, c in signed.items()]
        groups = {
            "primal feasibility": list(duality.lifted.constraints),
            "dual feasibility": [Relation(s(*c.indices), "≥", ZERO) for s, c in signed.items()] + bounds,
            "stationarity": [self._stationary(infimum) for infimum in duality.infima],
            "complementary slackness": [Relation(product, "=", ZERO) for product in slack],
        }
        page.rows(
            [
                Row("" if number else page.words(title), write.relation(relation))
                for title, relations in groups.items()
                for number, relation in enumerate(relations)
            ]
        )

    def _recovery(self) -> None:
        page, duality, write = self.page, self.duality, self.write
        page.heading("Back to the primal")
        for variable in duality.primal.unknowns():
            name = write.listed([variable])
            match duality.recovered(variable):
                case (indices, formula):
                    page.say("{}.", write.relation(Relation(variable(*indices), "=", formula, indices)))
                case Relation(owner=(_, direction)) as constraint:
                    minus = "minus " * (direction < 0)
                    page.say(f"{{}} is {minus}the multiplier of {{}}.", name, write.relation(constraint))
                case None:
                    page.say("{} follows from the KKT conditions.", name)
        self._on_the_margin()

    def _on_the_margin(self) -> None:
        """The slide's way to β₀: a constraint is tight where its multiplier is strictly inside."""
        duality, write = self.duality, self.write
        for symbol, constraint in duality.multipliers.items():
            if symbol.name != "α" or not symbol.sign or symbol not in duality.dual.unknowns():
                continue
            inside, tight = f"{write.sides(Relation(symbol(*constraint.indices), '≥', ZERO))[0]}", constraint
            where = f"{inside} > 0"
            for step in duality.eliminations:
                slack = duality.multipliers[step.symbol]
                entry = slack.left.lone
                if step.leaves and isinstance(entry, Entry) and not slack.right:
                    limit = arranged(step.leaves)
                    if limit.left.symbols() == [symbol] and limit.sign == "≤" and limit.left.lone:
                        where = f"0 < {inside} < {write.sides(limit)[2]}"
                        tight = tight.mapped(lambda f, e=entry: f.substituted(e.symbol, e.indices, ZERO))
            equation = replace(tight if tight.left else arranged(tight), sign="=")
            ending = ", which gives {} too." if "beta0" in self.given.readouts else "."
            formulas = [where, write.relation(equation)]
            beta0 = self.given.readouts.get("beta0", ((), ZERO))[1]
            if isinstance(beta0.lone, Entry) and constraint.excess.affine:
                self.page.say("Wherever {}, {}" + ending, *formulas, write.sum(beta0, {}))


def _code(text: str, latex: bool) -> str:
    return rf"\mathtt{{{names.escaped(text)}}}" if latex and text else text


def _only_inner_products(dual: Program, given: Given) -> bool:
    """Whether each point stands in the length of a sum of points, and nowhere else."""
    X, inside = given.constants.points, 0
    for formula in dual.formulas() if X else ():
        for term in formula.terms:
            for f in term.factors:
                if isinstance(f, Call) and f.name in ("square", "square_over", "norm"):
                    features = [j for j in f.args[0].free if j.axis.root is given.features]
                    elsewhere = [g for g in term.factors if g is not f and {*g.free} & {*features}]
                    summed = features and features[0] in term.over + f.over and not elsewhere
                    parts = f.args[0].expanded().terms
                    holders = [[g for g in t.factors if {*g.free} & {*features}] for t in parts]
                    if summed and all(len(h) == 1 and Sum.of(h[0]).symbols() == [X] for h in holders):
                        inside += f.args[0].count(X)
    return bool(X and inside) and inside == sum(formula.count(X) for formula in dual.formulas())
