"""Bounds put in at monotone places, chains and recurrences, with only rewriting on."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


F = r"\sup_{f \in \mathcal{F}}"
CHAIN = r"We have \[ p(a) \le p(b) = p(u) \le p(v) \le p(w) < p(y) \le p(z). \] Hence"
STEP = r"Define \[ x_{t+1} = q x_t + e_t. \] Hence"
TRUE = [
    (r"Suppose $0 \le a$ and $a \le b$.", r"\sqrt{a} + e^{a} + a^3 \le \sqrt{b} + e^{b} + b^3"),
    (r"Suppose $\|u\|_2 \le r$.", r"\frac{\|u\|_2^2}{2} \le r^2 / 2 + \|v\|_2"),
    (r"Suppose $\|u\|_2 \le r$.", r"1 + e^{-\|u\|_2} \ge e^{-r}"),
    (r"Suppose $X \le Y$.", r"\E[e^{X}] \le \E[e^{Y}] + |a|"),
    (r"Suppose $a \le b$ and $a > 0$.", r"\frac{1}{\sqrt{b}} \le \frac{1}{\sqrt{a}}"),
    (r"Suppose $a \le b$.", r"2^{a} \le 2^{b} + |z|"),
    (r"Suppose $g(f) \le c$ for all $f \in \mathcal{F}$.", rf"{F} g(f) \le c"),
    (r"Suppose $X \le B$.", r"\E[X] \le B"),
    (r"Suppose $a_i \ge 0$ for all $i$. Suppose $b \le c$.", r"\sum_{i=1}^n a_i b \le \sum_{i=1}^n a_i c"),
    (rf"Define \[ R(c) = \E {F} c |g(f, X)|. \] Hence", rf"R(2) \ge \E {F} g(f, X)"),
    (r"Consider the SVD $X = UDV^\top$.", r"I - \eta X X^\top = I - \eta U D^2 U^\top"),
    (CHAIN, r"p(a) < p(z)"),
    (STEP, r"x_t = q (q x_{t-2} + e_{t-2}) + e_{t-1}"),
]
FALSE = [
    (r"Suppose $a \le b$.", r"a^2 \le b^2 + |z|"),
    (r"Suppose $a \le b$.", r"a z \le b z + |y|"),
    (r"Suppose $a \le b$.", r"e^{-a} \le e^{-b} + |z|"),
    (r"Suppose $a \le b$.", r"\frac{1}{b - 1} \le \frac{1}{a - 1} + |z|"),
    (r"Suppose $a \le b$.", r"\frac{a}{z - 1} \le \frac{b}{z - 1} + |y|"),
    (r"Suppose $a \le b$ and $a > 0$.", r"\frac{z}{b} \le \frac{z}{a} + |y|"),
    (r"Suppose $a \le b$ and $a > 0$.", r"a^{z - 1} \le b^{z - 1} + |y|"),
    (r"Suppose $a \le b$ and $q > 0$.", r"q^{a} \le q^{b} + |y|"),
    (r"Suppose $a \le b$.", r"|a| \le |b| + |y|"),
    (r"Suppose $a \le b$.", r"g(a) \le g(b) + |y|"),
    (r"Suppose $a \le b$.", r"\|a u\|_2 \le \|b u\|_2 + |y|"),
    (r"Suppose $X \le Y$.", r"\mathrm{Var}(X) \le \mathrm{Var}(Y) + |y|"),
    (r"Fix $f \in \mathcal{F}$, and suppose $g(f) \le c$.", rf"{F} g(f) \le c"),
    (r"With probability at least $1/2$, \[ X \le B. \] Hence", r"\E[X] \le B"),
    (r"With probability at least $1/2$, \[ X \le Y \le B. \] Hence", r"\E[e^X] \le e^B"),
    (r"Suppose $X \le Y$.", r"\E[X] \le Y"),
    (r"Let $c = g(f)$.", rf"{F} g(f) \le c"),
    ("", rf"{F} g(f) \le g(f)"),
    (r"Suppose $g(f) \le c$ for all $f \in \mathcal{G}$.", rf"{F} g(f) \le c"),
    (r"Suppose $a_1 \ge 0$, and $b \le c$.", r"\sum_{i=1}^n a_i b \le \sum_{i=1}^n a_i c"),
    (r"Suppose $a_i \ge 0$ for all $i \in S$, and $b \le c$.", r"\sum_{i=1}^n a_i b \le \sum_{i=1}^n a_i c"),
    (r"Suppose $a_{ii} \ge 0$ for all $i$, and $b \le c$.", r"\sum_{j=1}^n a_{ij} b \le \sum_{j=1}^n a_{ij} c"),
    (r"We have \[ p(a) \le p(b) \ge p(u). \] Hence", r"p(a) \le p(u)"),
    (r"We have \[ p(a) \le p(b) = p(u). \] Hence", r"p(a) < p(u)"),
    (rf"Define \[ R(c) = \E {F} c |g(f, X)|. \] Hence", rf"R(2) \le \E {F} g(f, X)"),
    (r"Let $E = \{3 X \le 3\}$.", r"3 X \le 3"),
    (r"Define \[ w_i^{t+1} = w_i^t e^{-\eta g_i^t}. \] Hence", r"w_i^{t+1} = w_i^t w_i"),
    (r"Suppose $a < b$ and $z \ge 0$.", r"a z < b z"),
    (STEP, r"x_t = q x_{t-1} + e_t"),
    (r"At each step draw $i$ and define \[ x_{t+1} = x_t - g_i. \] Hence", r"x_{t+1} = x_{t-1} - 2 g_i"),
    (r"Define \[ x_{t+1} = x_t + \xi, \] where $\xi \sim N(0, 1)$. Hence", r"x_{t+1} = x_{t-1} + 2 \xi"),
    ("", r"\E_i[c_i] \le c_i"),
    ("", r"\sum_{|S| = 1}^k |S| g(S) = \sum_{|S| = 1}^k g(S)"),
    ("", r"\sum_{|S| = 1, 2} |S| g(S) = \sum_{|S| = 1, 2} g(S)"),
    (r"Suppose $\sum_{i=1}^n c_i = 0$, and $a \le b$.", r"\sum_{i=1}^n c_i x_i^2 a \le \sum_{i=1}^n c_i x_i^2 b"),
    (r"Let $c \in \mathbb{R}^n$.", r"\sum_{i=1}^n |c_i| = \sum_{i=1}^n c_i"),
]


@pytest.mark.parametrize(("words", "link"), TRUE)
def test_a_true_step_is_shown(check, words, link):
    assert check(rf"{words} \[ {link} \]")[-1].status in ("proved", "conditional")


@pytest.mark.parametrize(("words", "link"), FALSE)
def test_a_false_step_is_not(check, words, link):
    found = check(rf"{words} \[ {link} \]")[-1]
    assert (found.status, found.cause) == ("open", "")


def test_a_chain_is_credited_link_by_link(check):
    assert len(check(rf"{CHAIN} \[ p(a) < p(z) \]")[-1].uses) == 6
