"""Links with O(·), Õ(·) and ≲, with the search for counterexamples off. Each false one misses one side condition."""

import pytest

from boundcalc.checking.papers.refuting import LinkRefutation


@pytest.fixture(autouse=True)
def without_refuting(monkeypatch):
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)


SOFT = r"\tilde{O}"
TRUE = [
    r"\[ (2 + 5 \eta \lambda) \|u\|_1 = (2 + O(\eta \lambda)) \|u\|_1 \]",
    r"\[ 3 + O(a) - 2 (1 - O(a)) \le 1 + O(a) \]",
    r"\[ (1 + O(\epsilon))^2 = 1 + O(\epsilon) \]",
    r"\[ \sqrt{O(n^3)} = O(n^{3/2}) \]",
    rf"\[ \frac{{7 d}}{{n}} + O(1/n) = {SOFT}(d/n) + O(1/n) \]",
    rf"Suppose $a \le {SOFT}(1/n)$ and $b \le O(1/n)$. \[ a + b \le {SOFT}(1/n) \]",
    r"Suppose $\|u\|_2 \lesssim r$ and $\|v\|_2 = O(r)$. \[ \|u + v\|_2 \lesssim r \]",
    r"Suppose $\|u\|_2^2 \le O(d/n)$. \[ \|u\|_2 \lesssim \sqrt{d/n} \]",
    r"Let $u, v \in \mathbb{R}^d$. Suppose $u = v + O(r)$. \[ n u = n v + O(n r) \]",
    r"\[ \frac{1}{\mathrm{poly}(n)} + (a + 1) b = \frac{1}{\mathrm{poly}(n)} + a b + b \]",
    r"Suppose $a \ge 1 - O(r)$. \[ 1 - a \le O(r) \]",
    r"Suppose $a - b \lesssim r^2$. \[ 2 a - 2 b \lesssim r^2 \]",
    r"\[ 1 - 2 a \ge 1 - O(a) \]",
    r"\[ 2 \omega(x) - \omega(x) = \omega(x) \]",
]
FALSE = [
    r"\[ -5 = (1 + O(1))^2 \]",
    r"\[ (2 + 5 \eta) \|u\|_1 = (2 + O(\eta \lambda)) \|u\|_1 \]",
    r"\[ O(a) - O(a) = 0 \]",
    r"\[ 1 + O(a) \le 1 + 9 |a| \]",
    r"\[ -a^2 = O(1) \]",
    r"\[ (1 + O(n))^2 = 1 + O(n) \]",
    r"\[ -n = (O(n))^2 \]",
    r"Let $\epsilon \ge 2$. \[ \epsilon^2 + O(\epsilon) = O(\epsilon) \]",
    rf"\[ {SOFT}(1/n) = O(1/n) \]",
    rf"\[ 2 {SOFT}(a) = O(a) + {SOFT}(b) \]",
    rf"Suppose $a \le {SOFT}(1/n)$. \[ a \le O(1/n) \]",
    rf"Suppose $a = {SOFT}(1)$. \[ e^a = {SOFT}(1) \]",
    r"Suppose $a \le O(r)$. \[ a = O(r) \]",
    r"Suppose $a \ge 1 - O(r)$. \[ a - 1 \le O(r) \]",
    r"Suppose $a + O(r) = b + O(t)$. \[ r = O(t) \]",
    r"\[ a \lesssim -a \]",
    r"Let $b < 0$. \[ b \lesssim 2 b \]",
    r"\[ 1/n = \Theta(1) \]",
    r"\[ 1/n = o(1/n) \]",
    r"\[ \frac{1}{n^2} \ge O(1/n) \]",
    r"\[ (1 + \eta) y^2 \le (1 - O(\eta)) y^2 \]",
    r"Suppose $O(a^2) \le b + O(c)$. \[ a^2 - b \le O(c) \]",
    r"Suppose $a - b \lesssim r^2$. \[ b - a \lesssim r^2 \]",
    r"Suppose $a \gtrsim -r^2$. \[ r^2 \lesssim |a| \]",
    r"Suppose $a \lesssim -r^2$. \[ |a| \lesssim r^2 \]",
    r"Suppose $\log p \lesssim r^2$. \[ -\log p \lesssim r^2 \]",
    r"\[ O(1)^{\|u\|_2} = O(1) \]",
    r"Define $r(n) := O(1/n)$. \[ 0 \le r(n) \]",
    r"Suppose $K = \Theta(0)$. \[ K = O(1/n) \]",
    r"\[ \mathrm{poly}(n, d) - \mathrm{poly}(n, d) = 0 \]",
    r"Suppose $a - c = b + o(1)$ and $d - c = b + o(1)$. \[ a - d = O(1/n) \]",
    r"Let $u \in \mathbb{R}^d$ and $A \in \mathbb{R}^{d \times d}$. \[ u = A \cdot O(\|u\|_2) \]",
]


@pytest.mark.parametrize("body", TRUE)
def test_a_true_order_is_shown(check, body):
    assert check(body)[-1].status in ("proved", "conditional")


@pytest.mark.parametrize("body", FALSE)
def test_a_false_order_is_not(check, body):
    found = check(body, seconds=10)[-1]
    assert found.status in ("open", "unread") and "fault" not in found.cause


def test_a_regime_is_among_the_needs(check):
    assert r"\epsilon \le 1" in check(TRUE[2])[-1].needs


@pytest.mark.parametrize(
    "order",
    [
        r"\omega(1)",
        r"\omega(n)",
        r"\mathrm{o}(1)",
        r"\varOmega(n)",
        r"\Theta^*(n)",
        r"\mathscr{O}(n)",
        r"\text{Poly}(n)",
        r"poly(n)",
    ],
)
def test_an_order_is_no_one_quantity(check, order):
    body = rf"Suppose $a - c = b + {order}$ and $z - c = b + {order}$. \[ a - z = 0 \]"
    assert check(body, seconds=10)[-1].status == "open"


@pytest.mark.parametrize(
    "body",
    [
        r"Suppose $f(x) = O(x^2)$ as $x \to 0$. \[ f(n) = O(n^2) \]",
        r"Suppose $a_i = O(1)$ for each fixed $i$. \[ a_n = O(1) \]",
    ],
)
def test_a_uniform_constant_is_among_the_needs(check, body):
    assert any("one constant for all" in need for need in check(body)[-1].needs)


def test_a_soft_order_that_is_not_shown_is_open(check, monkeypatch):
    monkeypatch.undo()
    found = check(rf"\[ \frac{{\log n}}{{n}} \le {SOFT}(1/n) \]", seconds=10)[-1]
    assert (found.status, found.cause) == ("open", "") and found.reading
