"""Claims that turn on one side condition of a law, or of a witness. The reason for each stands beside it."""

import pytest

import boundcalc as bc
from tests.objects.laws_alone import is_proved_by_the_laws

TAIL = "Integral(P(X > t), (t, 0, oo))"
SUBGAUSSIAN = "X random; s, t > 0; for all h{}: E[exp(h X)] <= exp(h^2 s^2/2)"
MOMENTS = "Y random; Y > 0; f function; f(q) > 0; for all p in [1, 2]: E[Y^p] <= f(p)"
LOCAL = "Sup(R(f)^2, f in F, R(f)^2 <= {0})"
MODULUS = f"g, R function; for all r > 0: {LOCAL.format('r')} <= g(r)"
WEIGHTED = "Sum(i a[i + 1] - (i - 1) a[i], (i, 1, n))"
NOT_THEOREMS = [
    # A sub-root function has no value at a negative term, although that cancels.
    ("Sum(psi(a[i]) - psi(a[i]), (i, 1, n)) = 0", "psi subroot; a sequence; n in N"),
    ("Sum(psi(a[i]), (i, 1, n)) - Sum(psi(a[i]), (i, 1, n)) = 0", "psi subroot; a sequence; n in N"),
    # X is a fair sign, and f(x) = -x^2 = Y. In the second, a = B = 1 and f(x) = x.
    ("f(E[X]) <= E[Y]", "X, Y random; f concave; f(X) <= Y"),
    ("f(Sum(a[i], (i, 1, n))) <= B", "f convex; a sequence; n in N; for all i: f(a[i]) <= B"),
    # X = -t: nothing bounds the lower tail.
    ("P(|X| >= t) <= 2 exp(-t^2/(2 s^2))", SUBGAUSSIAN.format(" > 0")),
    # The sum is empty at n = -1.
    (f"{WEIGHTED} = n a[n + 1]", "a sequence; n integer"),
    # The sum is empty at n = 1, where nothing can be shared among its terms.
    ("P(exists 1 <= i <= m: X[i] > t) <= Sum(P(X[i] > t), (i, 2, n))", "X random sequence; m, n in N"),
    # W = Z = 2.
    ("E[|W Z|^k]^2 <= E[|W|^k] E[|Z|^(2 k)]", "W, Z random; k in N"),
    # X is 1 or 10, and Y = X - 1. Then X > t holds almost surely only for t < 1.
    ("X > Y => Y < 5", "X, Y random; for all t: X > t => t < 5"),
    # X has an infinite mean, and Y is X in the first and 0 in the second.
    (f"{TAIL} < oo", "X, Y random; X >= 0; E[X - Y] = 0"),
    (f"{TAIL} < oo", "X, Y random; X, Y independent; X >= 0; E[X Y] = 0"),
    # The series or the supremum is infinite at every outcome, and the mean is 0.
    ("E[1/(1 + Sum(X[i]^2, (i, 1, oo)))] > 0", "X random sequence"),
    ("E[exp(-Sup(f(u, X), (u, 0, oo)))] > 0", "X random; f function"),
    # The supremum is over u >= 0, where it is 0 for every v.
    ("norm(v) <= 0", "v vector; Sup(-dot(sqrt(u) v, sqrt(u) v), (u, -1, 1)) <= 0"),
    # The series and the integrals have no value.
    ("f(x)^2 + Sum((-1)^i, (i, 1, oo))^2 >= 0", "f function"),
    ("f(x)^2 + Integral(1/u, (u, -1, 1 + x^2))^2 >= 0", "f function"),
    ("f(x)^2 + Integral(sin(u), (u, 0, oo))^2 >= 0", "f function"),
    # The bound is stated from 1 on; over the integers; at one outcome.
    ("a[n] >= 0", "a sequence; n integer; for all i >= 1: a[i] >= 0"),
    ("f(x) >= 0", "f function; for all k integer: f(k) >= 0"),
    ("(for all i: X[i] >= 0) => X[1] + E[X[2]] >= 0", "X random sequence"),
    # Both factors are -1.
    ("Sum(log(a[i] b[i]), (i, 1, n)) <= Sum(a[i] + b[i], (i, 1, n))", "a, b sequence; for all i: a[i] b[i] > 0"),
    # The index is outside the range; the random index is the one at which X is largest.
    ("Sum(a[i] indicator(i = k), (i, 1, n)) = a[k]", "a sequence; n in N; k in N"),
    ("E[Sum(X[i], (i, 1, floor(Y)))] = Sum(E[X[i]], (i, 1, floor(Y)))", "X random sequence; Y random"),
    # The sequence falls only from 1 on.
    ("a[n] <= a[0]", "a sequence; n in N; for all k >= 1: a[k + 1] <= a[k]"),
    # X = 10; X = -10 and h = -1; the weights are 2 and -1.
    ("E[exp(X)] <= 1 + E[X] + E[X^2]", "X random"),
    ("E[exp(h X)] <= 1 + h E[X] + h^2 E[X^2]", "X random; X <= 1; -1 <= h <= 1"),
    ("Sum(p[i] exp(a[i]), (i, 1, n)) >= Sum(p[i] (1 + a[i]), (i, 1, n))", "a, p sequence; n in N"),
    # Y is the size of X, which is mostly 0 and sometimes large.
    ("E[exp(X)] <= exp(E[X] + Y^2/2)", "X, Y random; -Y <= X <= Y"),
    # The exponents do not add up to 1, and X = Y = 1/2. In the second, they are random.
    ("E[|X Y|] <= E[|X|^3]^(1/3) E[|Y|^3]^(2/3)", "X, Y random"),
    ("E[|X Y|] <= E[|X|^Z]^(1/Z) E[|Y|^(Z/(Z - 1))]^(1 - 1/Z)", "X, Y, Z random; Z > 1"),
    # The terms are 1, -1 and -1; and all are -1.
    ("Product(a[i], (i, 1, n)) <= (Sum(a[i], (i, 1, n))/n)^n", "a sequence; n in N"),
    ("E[MaxOver(X[i], (i, 1, n))] <= Sum(E[X[i]], (i, 1, n))", "X random sequence; n in N"),
    # All terms are one fair coin.
    ("P(MinOver(X[i], (i, 1, n)) > 0) <= Product(P(X[i] > 0), (i, 1, n))", "X random sequence; n in N"),
    # A reversed integral has the other sign.
    ("Integral(f(u)^2, (u, oo, 0)) >= 0", "f function"),
    ("Integral(f(u)^2, (u, 0, -oo)) >= 0", "f function"),
    # Y is a fair sign, and u a unit vector. The inner hypothesis is about both outcomes, and the outer about one.
    ("Y >= 0 => (norm(Y u) >= 1 => E[Y] norm(u) >= 1)", "Y random; u vector"),
    ("Y >= 0 => (Z = norm(Y u) => E[Z] = E[Y] norm(u))", "Y, Z random; u vector"),
    # Y has two moments and no third, and q = 3.
    ("Integral(P(Y^q > t), (t, 0, oo)) < oo", f"{MOMENTS}; q > 0"),
    # g(r) = r and q = -1, where no member meets the condition.
    ("g(q) >= 0", f"{MODULUS}; g(q) >= q"),
    ("g(q) >= 0", f"g, R function; g(q) >= q; q > 0 => {LOCAL.format('q')} <= g(q)"),
    ("g(q) >= 0", f"g, R function; g(q) >= q; Inf({LOCAL.format('r')} - g(r), (r, 1, 2)) >= 0"),
    # X is a fair sign, so that the assumption says nothing of h = 0.
    ("X < 0 or Y + f(0) >= 0", "X, Y random; f function; for all h: P(sqrt(h + X) > 1) <= Y + f(h)"),
    ("X < 0 or Y + f(0) >= 0", "X, Y random; f function; for all h: E[sqrt(h + X)]^2 <= Y + f(h)"),
    # n = 1 and x = 1/2, so that the first sum has one term and the second two.
    ("Sum(f(i), (i, x, x + n)) = Sum(f(i + x), (i, 0, n))", "f function; n in N"),
    # No integer is x.
    ("Sum(f(i) indicator(i = x), (i, 1, n)) = f(x)", "f function; n in N; 1 <= x <= n"),
    # X is 0, and Y a fair sign.
    ("P(MinOver(X[i], (i, 1, n)) > Y) = Product(P(X[i] > Y), (i, 1, n))", "X independent; Y random; n in N"),
    # X = -10.
    ("E[X^2] <= 2", "X random; for all t >= 0: P(X > t) <= exp(-t)"),
    # A is a quarter turn, and B = -A.
    ("norm(A u + transpose(B) u) <= norm(A + B) norm(u)", "A, B matrix; u vector"),
]
THEOREMS = [
    ("Sum(psi(a[i]) - psi(a[i]), (i, 1, n)) = 0", "psi subroot; a sequence; a >= 0; n in N"),
    ("Sum(a[i] indicator(i = k), (i, 1, n)) = a[k]", "a sequence; n in N; 1 <= k <= n"),
    ("E[exp(h X)] <= 1 + h E[X] + h^2 E[X^2]", "X random; X <= 1; 0 <= h <= 1"),
    ("E[exp(X)] <= exp(E[X] + y^2/2)", "X random; -y <= X <= y"),
    ("E[|X Y|] <= E[|X|^3]^(1/3) E[|Y|^(3/2)]^(2/3)", "X, Y random"),
    ("Product(a[i], (i, 1, n)) <= (Sum(a[i], (i, 1, n))/n)^n", "a sequence; a >= 0; n in N"),
    ("P(MinOver(X[i], (i, 1, n)) > 0) <= Product(P(X[i] > 0), (i, 1, n))", "X independent; n in N"),
    ("abs(f(x) - f(y)) <= 2 B", "f function; abs(f) <= B"),
    ("f(E[X]) <= E[Y]", "X, Y random; f convex; f(X) <= Y"),
    ("f(Sum(a[i], (i, 1, n))/n) <= B", "f convex; a sequence; n in N; for all i: f(a[i]) <= B"),
    (f"{WEIGHTED} = n a[n + 1]", "a sequence; n in N"),
    ("X > Y => Y < Z", "X, Y, Z random; for all t: X > t => t < Z"),
    ("c < 5", "X random; X > c; for all t: X > t => t < 5"),
    (f"{TAIL} <= 1", "X random; X >= 0; E[2 X + 1] <= 3"),
    ("E[Sum(X[i]^2, (i, 1, oo))] >= 0", "X random sequence"),
    ("norm(v)^2 <= 1", "v vector; Sup(dot(sqrt(u) v, sqrt(u) v), (u, 0, 1)) <= 1"),
    ("Integral(P(Y^q > t), (t, 0, oo)) < oo", f"{MOMENTS}; 1 <= q <= 2"),
    ("g(q) >= 0", f"{MODULUS}; q^3 > q + 1"),
    ("g(q) >= 0", f"g, R function; for all r: {LOCAL.format('exp(r)')} <= g(r)"),
    ("E[Sup(|R(f, X)|, f in F, L(f) <= r)] >= 0", "X random; R, L function"),
    ("Y + f(0) >= 0", "X, Y random; X >= 0; f function; for all h: E[sqrt(h + X)]^2 <= Y + f(h)"),
]
NOT_REFUTABLE = [
    # Two terms of an independent sequence are not one variable, however far out they are.
    ("E[X[7] X[8]] = 0", "X independent; for all i: E[X[i]] = 0"),
    ("P(for all i >= 1: X[i] > 0) = 0", "X independent; for all i: P(X[i] > 0) = 1/2"),
    # X > 0 at some outcome, where the conclusion of the implication then holds.
    ("P_n f > 0", "f function; X random; X > 0 => P_n f > 0; P(X > 0) > 0"),
    ("a[n] <= 0", "a sequence; a[1] <= 0; X random; 0 <= n <= 1; X > 0 => n X >= 1; P(X > 0) > 0"),
    # The assumption has a value only if each term is positive.
    ("a[1] > 0", "a sequence; Sum(c log(a[i]), (i, 1, 2)) = 0"),
    # The body has no value below 0, and is -u from there on.
    ("Sup(f(u) log(u) - u, (u, -1, 1)) <= 0", "f function; f = 0"),
    ("Sup(psi(u) - u, (u, -1, 1)) <= 0", "psi subroot; psi(1) = 0"),
    # The first branch has no value where it is taken.
    ("Sum(Piecewise((psi(a[i]), a[i] < 0), (0, True)), (i, 1, 1)) <= 0", "a sequence; psi subroot"),
]


@pytest.mark.parametrize(("claim", "assume"), NOT_THEOREMS)
def test_no_law_forgets_its_side_condition(claim, assume):
    assert not is_proved_by_the_laws(claim, assume, 1500)


@pytest.mark.parametrize(("claim", "assume"), THEOREMS)
def test_the_law_serves_where_its_side_condition_holds(claim, assume):
    assert is_proved_by_the_laws(claim, assume, 1500)


@pytest.mark.parametrize(("claim", "assume"), NOT_REFUTABLE)
def test_a_witness_meets_the_problem_as_it_was_written(claim, assume):
    assert bc.check(claim, assume.split("; "), seconds=1).status != "refuted"


def test_an_event_does_not_simplify_a_sure_fact():
    """Y is 1 or -5 with equal chances, and Z = max(Y, 0). The sum is floor(Y) only on the event."""
    lines = [
        "format: 2",
        "assume: Y, Z random",
        "assume: Sum(1, (i, 1, floor(Y))) >= Z",
        "given up fails 1/2: Y >= 1",
        "step mean by up: E[Z] + 1 <= E[floor(Y)] + Y",
    ]
    assert bc.check_proof("\n".join(lines), seconds=2).status != "proved"


def test_a_body_without_a_value_at_an_end_does_not_bar_a_witness():
    assert bc.check("Inf(f(x)/u + u, (u, 0, oo)) <= 1", ["f function", "f(x) > 0"]).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [("E[exp(-Sum(X[i]^2, (i, 1, oo)))] > 0", ["X random sequence"]), ("exp(-Sum(1, (i, 1, oo))) > x", [])],
)
def test_a_divergent_series_may_stand_in_an_exponent(claim, assume):
    assert bc.check(claim, assume, seconds=2).status != "proved"


@pytest.mark.parametrize("term", ["E_{h ~ Q}[h]", "Sup(h, h in F)"])
def test_assumptions_that_share_only_an_operator_can_contradict_each_other(term):
    with pytest.raises(bc.ContradictionError):
        bc.check("x < y", [f"{term} > x", f"{term} < y", "x > 3/2", "y < 5/4"])


def test_a_moment_generating_function_bounds_both_tails():
    verdict = bc.check("P(|X| >= t) <= 2 exp(-t^2/(2 s^2))", SUBGAUSSIAN.format("").split("; "), seconds=60)
    assert verdict.status == "proved" and "union bound" in verdict.explain()


def test_a_witness_may_be_an_infinite_sequence_of_independent_signs():
    signs = ["X independent", "n in N", "for all i: E[X[i]] = 0", "for all i: X[i]^2 = 1"]
    verdict = bc.check("E[Sum(X[i], (i, 1, n))^2] <= 1", signs)
    assert verdict.status == "refuted" and "independent copy" in verdict.detail


def test_the_members_of_a_class_may_be_functions():
    verdict = bc.check("Sup(P_n f, f in F) <= Sup(P f, f in F)")
    assert verdict.status == "refuted" and {"member 1", "member 2"} <= set(verdict.witness)


@pytest.mark.parametrize(
    "claim",
    [
        "Sum(a[i + 1], (i, 0, n - 1)) = Sum(a[j], (j, 1, n))",
        "Sum(Sum(a[i] M[i, j], (j, 1, m)), (i, 1, n)) = Sum(Sum(M[k, l] a[k], (k, 1, n)), (l, 1, m))",
        "E[Y Sum(a[i] Y^i, (i, 1, n))] = Sum(a[i] E[Y Y^i], (i, 1, n))",
        "norm(u - x v)^2 = norm(u)^2 - 2 x dot(u, v) + x^2 norm(v)^2",
    ],
)
def test_an_identity_takes_no_law(claim):
    verdict = bc.check(claim, ["a, M sequence", "Y random", "u, v vector", "n in N", "m in N"])
    assert (verdict.status, verdict.method) == ("proved", "linearity and signs")
