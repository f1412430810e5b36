"""How the formulas of a paper are parsed. Each is held against a plainer way to write it, or against its tree."""

import re
from dataclasses import replace

import pytest

from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.displays import layout_of, named_parts
from boundcalc.syntax.document.factors import factors_in_paper
from boundcalc.syntax.document.notation.parser import parse
from boundcalc.syntax.document.notation.sets import set_builder
from boundcalc.syntax.document.passages import formula_of
from boundcalc.syntax.document.terms import DOTS, latex, stems_in, substituted, walk


def read(text):
    return parse(re.findall(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\?.", text))


def sure(term):
    return sure(term.parts[0]) if term.kind == "guess" else term._replace(parts=tuple(map(sure, term.parts)))


def tree(term):
    if term.kind in ("name", "number", "unknown"):
        return "?" if term.kind == "unknown" else latex(term)
    return f"{term.value or term.kind}({', '.join(map(tree, term.parts))})".replace("list", "")


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"a \underbrace{- b + c}_{\le 0}", "a - b + c"),
        (r"2 \overbrace{a + b}^{(I)} c", "2a + bc"),
        (r"\underbrace{\sup_x f(x)}_{A} \cdot y", r"(\sup_x f(x)) y"),
        (r"a \textcolor{red}{- b} {\color{blue} + c} \hspace{1em} \: \quad", "a - b + c"),
        (r"\frac{\color{red} a + b}{\color[rgb]{0,0,1} c}", r"\frac{a+b}{c}"),
        (r"\frac{a}{\color{red} -b + c}", r"\frac{a}{-b+c}"),
        (r"{f_n}(x + y)", r"f_n(x + y)"),
        (r"\left| 2|a| + 3|b| \right|", r"\lvert 2 \lvert a \rvert + 3 \lvert b \rvert \rvert"),
        (r"\ensuremath{a + b} \mathop{c}", "a + bc"),
        (r"\bm{1}(x > 0) + 1\{x > 0\} + I[x > 0]", r"\mathbb{1}_{x > 0} + \mathbb{1}_{\{x > 0\}} + \mathbf{1}[x > 0]"),
        (r"\Vec{1} + \boldsymbol{x} + \bm{0}", r"\vec{1} + \mathbf{x} + 0"),
        (r"\textup{Var}(X)", r"\operatorname{Var}[X]"),
        (r"\mathbb{E}\biggl[|X| \biggr\vert Y\biggr] + \mathbb{E}[X | Y]", r"\E[|X| \mid Y] + \E[X \mid Y]"),
        (r"|a| ||x||_2 + ||y||^2", r"|a| \|x\|_2 + \|y\|^2"),
        (r"|x||y| + ||a| - |b||", r"|x| \cdot |y| + \left| |a| - |b| \right|"),
        (r"\mathrm{KL}(p || q) + \mathrm{KL}(q || r)", r"\mathrm{KL}(p, q) + \mathrm{KL}(q, r)"),
        (r"x^{\odot 2}", r"x \odot x"),
        (r"\operatorname{Tr} A", r"\mathrm{tr}[A]"),
        (r"\arg\min_x f(x)", r"\underset{x}{\operatorname{arg\,min}} f(x)"),
        (r"\diffp[2]{f}{x}", r"\frac{\partial^2 f}{\partial x^2}"),
        (r"b + a_1 + a_2 + \dots + a_{n-1} + a_n - c", r"b + \sum_{i=1}^n a_i - c"),
        (r"x - a_1 - ... - a_n", r"x + \sum_{i=1}^n -a_i"),
        (r"(Z_n - Z_{n-1}) + \cdots + (Z_1 - Z_0)", r"\sum_{i=1}^n (Z_i - Z_{i-1})"),
        (r"\kappa_{i+1} \cdots \kappa_r", r"\prod_{j=i+1}^r \kappa_j"),
        (r"\|W_r\| \cdots \|W_1\|", r"\prod_{i=1}^r \|W_i\|"),
        (r"1 + 2 + \ldots + n", r"\sum^n_{i=1} i"),
        (r"\max\{a_1, \dots, a_n\}", r"\max_{i=1}^n a_i"),
        (r"\max_{i=1,\dots,n} a_i", r"\max_{i=1}^n a_i"),
        (r"\sum_{i \in \{0, 1, \dots, n-1\}} a_i", r"\sum_{i=0}^{n-1} a_i"),
        (r"\sup\{f(x) : x \in A\}", r"\sup_{x \in A} f(x)"),
        (r"\P(\exists h \text{ s.t. } h > 1)", r"\P(\exists h : h > 1)"),
        (r"\P(X_t > 0 \text{ for some } t \le n)", r"\P(\exists t \le n : X_t > 0)"),
        (r"\P(X_t > 0, \forall t \in A)", r"\P(\forall t \in A : X_t > 0)"),
        (r"a_1 + a_2 + \dots", r"\sum_{i=1}^\infty a_i"),
        (r"\sum_1^n a_i + \sum a_k", r"\sum_{i=1}^n a_i + \sum_k a_k"),
        (r"\sum_{(i, j) \in A \times B} a_{ij}", r"\sum_{i \in A, j \in B} a_{ij}"),
        (r"\sum_i a_i \sum_i b_i", r"(\sum_i a_i) (\sum_i b_i)"),
        (r"\int_0^1 f(x) dx \int_0^1 g(y) dy / 2", r"(\int_0^1 f(x) dx) (\int_0^1 g(y) dy) / 2"),
        (r"\int_0^1 \int_0^y f(x, y) dx dy", r"\int_0^1 (\int_0^y f(x, y) dx) dy"),
        (r"x^{(i)} (x^{(i)})^\top", r"x^{(i)} \cdot (x^{(i)})^\top"),
        (r"{w_i}' + \sqrt{d}_i + [x]_+", r"w_i' + \sqrt{d_i} + \max(x, 0)"),
        (r"(AB)_{ij} + A^{-\top}", r"(AB)_{i,j} + (A^{-1})^\top"),
        (r"\sigma_{min} + \sigma_{\text{max}} + D_{KL}", r"\sigma_{\min} + \sigma_{\max} + D_{\mathrm{KL}}"),
        (r"\|A\|_{\mathrm{F}} + \|x\|_{\ell_1}", r"\|A\|_F + \|x\|_1"),
        (r"{n \choose k} + {a + b \over 1{,}000}", r"\binom{n}{k} + \frac{a + b}{1000}"),
        (r"Var(X) + exp(x) + tr(A) + tr(x)", r"\Var[X] + \exp(x) + \tr(A) + t \cdot r(x)"),
        (r"|x - y|_2^2 + |A x|_\infty", r"\|x - y\|_2^2 + \|A x\|_\infty"),
        (r"E_{x \sim D} f(x) + Pr(X > 1) + ln(x)", r"\E_{x \sim D}[f(x)] + \P(X > 1) + \log x"),
        (r"1 \pm O(x)", "1 + O(x)"),
        (r"\mathrm{arg}\min_x f(x)", r"\argmin_x f(x)"),
    ],
)
def test_two_ways_to_write_one_thing(written, plain):
    assert read(written) == read(plain)
    assert all(part.kind != "unknown" for part in walk(read(plain)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\tr(AB) c", "product(trace(product(A, B)), c)"),
        (r"\tr AB + c", "sum(guess(trace(product(A, B))), c)"),
        (r"\tr (A)^{-1} B", "guess(trace(product(power(A, negative(1)), B)))"),
        (r"\log\det A", r"\log(call(\mathrm{det}, A))"),
        (r"a + 2b \odot c \odot d", "sum(a, hadamard(product(2, b), c, d))"),
        (r"\sum_i a_i \otimes b_i", r"\sum(tensor(a_{i}, b_{i}), (i), ())"),
        (r"\nabla f(x)^\top v", r"product(transpose(\nabla(call(f, x), (), ())), v)"),
        (r"\nabla^2_x L(x) v", r"product(\nabla(call(L, x), (x), (2)), v)"),
        (r"\nabla_x x^\top v", r"guess(\nabla(product(transpose(x), v), (x), ()))"),
        (r"\nabla (a + b)", r"\nabla(sum(a, b), (), ())"),
        (r"\frac{\partial^2 f}{\partial x \partial y}", r"\partial(f, (x, y), (2))"),
        (r"\frac{d}{dt} f(t) + 1", "sum(d(call(f, t), (t), ()), 1)"),
        (r"\lim_{n \to \infty} a_n", r"\lim(a_{n}, (\to(n, \infty())), ())"),
        (r"\argmax_{x \in S} f(x) - x", r"\mathrm{argmax}(sum(call(f, x), negative(x)), (in(x, S)), ())"),
        (r"\int f(x) \, dx", r"\int(call(f, x), (x), ())"),
        (r"\int_A f(x) \, \mathrm{d}x", r"\int(call(f, x), (in(x, A)), ())"),
        (r"\begin{pmatrix} a & -b \\ c & d \end{pmatrix}", "array((a, negative(b)), (c, d))"),
        (r"\left[\begin{array}{c} a \\ \vdots \\ b \\ \end{array}\right]", "array((a), (?), (b))"),
        (
            r"\begin{cases} x, & \text{if } x > 0, \\ 1 & \text{if $x = 0$} \\ 0 & \text{otherwise.} \end{cases}",
            "cases((x, >(x, 0)), (1, =(x, 0)), (0))",
        ),
        (r"\sum_{i,j=1}^n a_{ij}", r"\sum(a_{i, j}, (i, =(j, 1)), (n))"),
        (r"\sum_{j \ne i} a_j", r"\sum(a_{j}, (!=(j, i)), ())"),
        (r"f(x_1, \dots, x_n)", "call(f, x_{1}, ?, x_{n})"),
        (r"\hat\mu_{s+1:n}", r"\hat{\mu}_{s + 1:n}"),
        (r"\Delta\theta + \Delta n", r"sum({\Delta \theta}, product(\Delta, n))"),
        (r"\sum_i^n a_i", r"guess(\sum(a_{i}, (=(i, 1)), (n)))"),
        (r"a \overset{d}{=} -a", r"\overset{d}{=}(a, negative(a))"),
        (r"P^{-1} A P", "product(power(P, negative(1)), A, P)"),
        (r"\max_\pi V^\pi_h", r"\max(V^{(\pi)}_{h}, (\pi), ())"),
        (r"\int_0^\pi e^\pi x \, dx", r"\int(product(power(e(), \pi()), x), (=(x, 0)), (\pi()))"),
        (r"|A|_1", "subscript(|(A), 1)"),
        (r"|x y^\top|_1", "subscript(|(product(x, transpose(y))), 1)"),
        (r"\nabla \log p(x) r(x)", r"product(guess(\nabla(\log(call(p, x)), (), ())), call(r, x))"),
        (r"\nabla \log p(x)^\top", r"transpose(\nabla(\log(call(p, x)), (), ()))"),
        (r"E(S, T)", "call(E, S, T)"),
        (r"s \in [n - 1]", "in(s, [](sum(n, negative(1))))"),
        (r"\sup f(x)", r"guess(\sup(call(f, x), (in(x, \mathrm{dom-x})), ()))"),
        (r"\prod_i a_i \prod_i b_i", r"product(guess(\prod(a_{i}, (i), ())), \prod(b_{i}, (i), ()))"),
        (r"\prod_i a_i \prod_j b_{ij}", r"\prod(product(a_{i}, \prod(b_{i, j}, (j), ())), (i), ())"),
        (r"\min_w f(w) + w_j", r"guess(\min(sum(call(f, w), w_{j}), (w), ()))"),
        (r"w_s - \min_w f(w) + w_t", r"sum(w_{s}, negative(guess(\min(call(f, w), (w), ()))), w_{t})"),
        (r"\tr (a - b)(a - b)^\top", "guess(trace(product(sum(a, negative(b)), transpose(sum(a, negative(b))))))"),
        (r"a + f \circ g", "sum(a, ?)"),
        (r"(I) + \text{(II)}", r"sum(\mathrm{(I)}, \mathrm{(II)})"),
    ],
)
def test_trees(text, expected):
    term = read(text)
    assert tree(term) == expected
    assert sure(read(latex(term))) == sure(term)


@pytest.mark.parametrize(
    "text",
    [
        r"a_1 + a_3 + \dots + a_n",
        r"a_1 - a_2 + \dots + a_n",
        r"a_0 - a_1 + a_2 + \dots + a_n",
        r"a_1 + b_1 + \dots + a_n + b_n",
        r"a_1 b_n + \dots + a_n b_1",
        r"\sum a_t",
        r"\sum a_{ik} x_k",
        r"\sum_1^T w_t x_{t,i}",
        r"\sum_k^n a_j",
        r"\sum_i a_i \sum_{i < j} b_j",
        r"\sup (w + g(x))",
        r"\int_1^2 f(t) \, dt / t",
        r"\int_0^1 f(x) dx \int_0^x g(y) dy",
        r"\int_0^1 f(x) dx \int_0^1 g(x, y) dy",
        r"\sum a_{kl}",
        r"\max A_i",
        r"\sup f_i(x)",
        r"\sup f(x, y)",
        r"\sup \E f(x)",
        r"\E^\pi[X]",
        r"(x)_-",
        r"1 \pm x",
        r"\int_0^1 \int_0^1 f(x, y) \, dx",
        r"a_m + \dots + a_n",
        r"2 + 4 + \dots + 2n",
        r"W_r \cdots W_1",
        r"1 \dots n",
        r"\max\{a_1, a_3, \dots, a_n\}",
        r"a \odot b \otimes c",
        r"\nu^{\otimes n}",
        r"\int f \, dP",
        r"\int f(x) \, d\mu",
        r"(f + g)(x + y)",
        r"(f \circ g)(x + y)",
        r"\frac{\partial f}{\partial x}(0)",
        r"\nabla x^\top A x",
        r"\E x \otimes x",
        r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}",
        r"\begin{cases} 1 & \text{w.p. } p \\ 0 & \text{otherwise} \end{cases}",
        r"\{x : f(x) \le 1\}",
    ],
)
def test_what_is_in_doubt_is_one_unknown(text):
    assert read(text).kind == "unknown" and read(text) != DOTS


@pytest.mark.parametrize(
    "text",
    [r"x + \text{const}", r"2 (x + \text{higher-order terms})", r"1 + x + \dots", r"a_1 + a_3 + \dots"],
)
def test_what_is_left_out_is_no_quantity(text):
    with pytest.raises(BoundcalcError, match="stand for"):
        read(text)


@pytest.mark.parametrize(("text", "kind"), [("g(x_i)", "call"), ("g(x^2)", "product"), ("g(x^*)^2", "product")])
def test_a_name_that_also_stands_alone(text, kind):
    assert parse(list(text), numbers={"g"}).kind == kind


@pytest.mark.parametrize(
    ("text", "free"),
    [
        (r"\lim_{n \to m} a_n", "a m"),
        (r"\argmin_{x \in S} (x - y)^2", "S y"),
        (r"\int_A x y \, dx", "A y"),
        (r"x_{s:t}", "x s t"),
        (r"\exists t \le s \le n : x_s > 0", "n t x"),
        (r"V^\pi(s)", r"V^{()} \pi s"),
        (r"\exists k \in A, \exists s < t \le n : x_{k,s} > x_{k,t}", "A n x"),
        (r"\forall k \in A, \forall l \in B, x_{k,l} > 0", "A B x"),
        (r"\int_0^t t \, dt", "t"),
        (r"\frac{d}{dt} f(t)", "f t"),
        (r"\sup_{\|x - c\| \le 1} f(x)", "c f x"),
    ],
)
def test_free_names(text, free):
    assert stems_in(read(text)) == set(free.split())


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (r"\frac{d}{dx} (xy)", "y", "x"),
        (r"\frac{d}{dx} f(x)", "x", "2y"),
        (r"\nabla (x^\top y)", "y", "x"),
        (r"\argmin_x (x - y)^2", "y", "x"),
        (r"\argmin (x - y)^2", "y", "z"),
    ],
)
def test_no_variable_is_captured(text, old, new):
    with pytest.raises(LookupError):
        substituted(read(text), {read(old): read(new)})


def test_a_gradient_is_taken_at_any_point():
    assert substituted(read(r"\nabla f(x)"), {read("x"): read("2y")}) == read(r"\nabla f(2y)")


@pytest.mark.parametrize(("sign", "is_dropped"), [(r"\le", True), ("=", False)])
def test_a_row_of_dots(sign, is_dropped):
    (chain,) = layout_of(formula_of(rf"a &\le b \\ &\quad \vdots \\ &{sign} c")).chains
    assert (parse([each.text for each in chain.sides[1]]) == read("b")) == is_dropped


@pytest.mark.parametrize("words", ["a constant", "an even number", "small error", "remainder"])
def test_words_that_may_be_another_quantity_each_time(words):
    chain = layout_of(replace(formula_of(rf"a = b + \text{{{words}}}"), is_display=True)).chains[0]
    with pytest.raises(BoundcalcError):
        parse([each.text for each in chain.sides[1]])


def test_a_function_m_beside_a_count_m():
    assert parse(list("m(x+h)"), numbers={"m"}, functions={"m"}).kind == "call"


def test_a_stack_under_a_sign_is_no_row():
    (chain,) = layout_of(formula_of(r"a = \sum_{\substack{j=1 \\ j \ne i}}^n b_j")).chains
    assert parse([each.text for each in chain.sides[1]]) == read(r"\sum_{j=1, j \ne i}^n b_j")


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        (r"\text{test error} \le a + \text{sampling error}.", [r"\mathrm{testerror}", r"a + \mathrm{samplingerror}"]),
        (r"\text{(a)} + \text{(b)} \le c", [r"\mathrm{(a)} + \mathrm{(b)}", "c"]),
        (r"a &\le b \\ \text{by convexity} &\le c", ["a", "b"]),
        (r"a \le b \quad \text{triangle inequality}", ["a", "b"]),
    ],
)
def test_words_as_a_quantity(text, sides):
    chain = layout_of(replace(formula_of(text), is_display=True)).chains[0]
    assert [parse([each.text for each in side]) for side in chain.sides[:2]] == list(map(read, sides))


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"& a \\ \le {} & c \\ ={}& d", r"a \le c = d"),
        (r"a &\le b - \\ &\quad - c \times \\ &\times d", r"a \le b - c d"),
        (r"a &\le b + \\ &\quad - c", r"a \le b - c"),
        (r"a &\le (b)_+ \\ &\quad + c^- \\ &\quad - d", r"a \le (b)_+ + c^- - d"),
        (r"\forall i \in A, j \ne i \quad a \le b", r"a \le b"),
        (r"\forall x: x > 0 \quad a \le b", r"a \le b"),
        (r"a \le_{(i)} b \le^{\text{(a)}} c", r"a \le b \le c"),
        (r"\MoveEqLeft[2] a \\ &\le b \numberthis \\ &\le c \qquad \blacksquare", r"a \le b \le c"),
        (r"a &\le b \quad [\text{since } x > 0] \\ &\le c \ \ \ (x > 0) \eqno(3)", r"a \le b \le c"),
        (r"\boxed{a \le b \mkern-2mu c}", r"a \le b c"),
        (r"\forall x, y \in A: \quad a \le b", r"a \le b"),
        (r"\forall x > 0, a \le \left|\left| b \right|\right|_2,", r"a \le \|b\|_2"),
    ],
)
def test_two_ways_to_set_one_chain(written, plain):
    def chain_of(text):
        (chain,) = layout_of(replace(formula_of(text), is_display=True)).chains
        return [parse([each.text for each in side]) for side in chain.sides], [x.relation for x in chain.signs]

    assert chain_of(written) == chain_of(plain)


@pytest.mark.parametrize("text", [r"a \le_{st} b", r"a =^{(d)} b"])
def test_a_script_that_may_change_a_relation_stays(text):
    (chain,) = layout_of(formula_of(text)).chains
    assert parse([each.text for each in chain.sides[1]]).kind == "unknown"


def test_set_builder_notation():
    text = r"\{x \mapsto w^\top x \mid \|w\|_2 \le B, w \in A\}"
    assert set_builder(read(text)) == (read(r"x \mapsto w^\top x"), (read(r"\|w\|_2 \le B"), read(r"w \in A")))
    assert set_builder(read(r"\{x : x > 0\} \setminus \{1\}")) is None
    assert set_builder(read(r"\{f : A \to B \mid f(0) = 0\}")) is None


def test_braces_name_parts():
    text = r"\underbrace{a+b}_{=: A} + \underbrace{c}_{\le 1} + \overbrace{d}^{\text{(II)}} + \underbrace{e}_{= B}"
    found = [tuple(map(parse, pair)) for pair in named_parts(formula_of(text).tokens)]
    assert found == [(read("A"), read("a+b")), (read("(II)"), read("d"))]


@pytest.mark.parametrize(
    ("text", "count"),
    [(r"\underbrace{a + b}_{T_1}", 1), (r"\underbrace{a + \dots + a}_{N_1}", 0), (r"\underbrace{a}_{N}", 0)],
)
def test_a_bare_capital_names_a_part_unless_it_may_count(text, count):
    assert len(list(named_parts(formula_of(text).tokens))) == count


@pytest.mark.parametrize(
    ("other", "found"),
    [(r"X(a - b)", {"X"}), (r"X (X^T X)^{-1}", {"X"}), ("X(t)", set()), ("X_1(t)", set()), ("X(s + 1, t)", set())],
)
def test_a_transposed_capital_is_a_factor_unless_it_has_arguments(other, found):
    assert factors_in_paper([(formula_of(r"X^\top X + A^T"), formula_of(other))]) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"c^2 + c (a + b) + \frac{1}{\kappa}", {"c", r"\kappa"}),
        (r"c (a + b)", set()),
        (r"\int \kappa^2 + \sigma_C^2 + \|f\|_{L^2} + x_A^\top A", set()),
        (r"K^2 + K(x - y)", set()),
        (r"\sigma^2 + \sigma(a + b) + \delta^2", set()),
        (r"L^2 + \hat{L}_n(h)", set()),
        (r"L^2 + L(f(x) + y)", set()),
        (r"\mu^2 + \mu \mu^T", set()),
    ],
)
def test_a_constant_is_a_factor_unless_it_has_arguments(text, found):
    assert factors_in_paper([(formula_of(text),)]) == found
