"""False steps that would follow from a premise which the paper does not assert at that place."""

import pytest

from boundcalc.checking.papers.refuting import LinkRefutation

FALSE = [
    # an index that is not arbitrary
    r"At the last round we have \[ x_t \le 1. \] So \[ \sum_{t=1}^T x_t \le T \]",
    r"The largest coordinate satisfies \[ x_i \ge 1. \] So \[ \sum_{i=1}^n x_i \ge n \]",
    r"We have \[ \frac1k \sum_{i=1}^k x_i \le 1. \] So \[ \sum_{k=1}^n \frac1k \sum_{i=1}^k x_i \le n \]",
    r"Since $t \ge 2$, \[ x_t \le 1. \] So \[ \sum_{t=1}^T x_t \le T \]",
    r"\[ x_t \le 1, \quad t \ge 2. \] So \[ \sum_{t=1}^T x_t \le T \]",
    r"Let $x_i$ be the smallest entry. Then \[ x_i \le 1. \] So \[ \sum_{i=1}^n x_i \le n \]",
    r"Let $x_i$ be the largest entry. Since $x_i \ge 1$, \[ \sum_{i=1}^n x_i \ge n \]",
    # a parameter that is not arbitrary
    r"Let $s > 0$ be the gap. \[ a \le s. \] Now set $s = 1$, so \[ a \le 1 \]",
    r"Fix $h > 0$. Let $c > 0$ be such that the bound holds. Then \[ 2h \le c. \] So \[ \sup_{h > 0} 2h \le c \]",
    r"Fix $h > 0$. Let $c > 0$. Since $c > 2h$, \[ h \le c. \] So \[ \sup_{h > 0} h \le c \]",
    # an event or a case that is over
    r"Let $E = \{X \le 1\}$. We work on the event $E$. \[ 2X \le 2. \] When this event fails, \[ 2X \le 2 \]",
    r"Let $E = \{X \le 1\}$ and $F = \{Y \le 1\}$. We work on the event $E$. \section{Next} \[ 3X \le 3 \]",
    r"Let $E = \{X \le 1\}$. On $E$, \[ 2X \le 2, \] and off it \[ 3X \le 3 \]",
    r"Let $E = \{X \le 1\}$. On $E$, \[ 2X \le 2, \] and on $E^c$, \[ 3X \le 3 \]",
    r"\begin{proof} Case 1: $x \ge 1$. Then \[ x^2 \ge x. \] Summing up, \[ 2x \ge 2 \]",
    r"\begin{proof} Case 2: $x \ge 1$. It is clear. Combining these, \[ 2x \ge 2 \]",
    r"\begin{proof} Under the assumption that $a \le b$, it is clear. Without it, \[ a - b \le 0 \]",
    r"Given any $x > 0$ it is small." "\n\n" r"For negative numbers, \[ |x| = x \]",
    # words that limit a definition
    r"Let $v = \operatorname{argmin}_{w} F(w)$ subject to $\|w\| \le 1$. \[ F(v) \le F(u) \]",
    r"Let $v \in \operatorname{argmin}_{w} F(w)$ over the simplex. \[ F(v) \le F(u) \]",
    r"Let \[ v = \operatorname{argmin}_{w} F(w) \] over the simplex. \[ F(v) \le F(u) \]",
    r"Suppose $f(x) = 3x$ at the point $x$. \[ f(y) = 3y \]",
    # a function that is no vector
    r"Let $u : [0,1] \to \mathbb{R}$ be continuous. \[ \|u\|_\infty \le \|u\|_2 \]",
    # a range beside a link
    r"\begin{align} 2a &\le 2b & (a \le b) \end{align} Now in general \[ a \le b \]",
    # another decomposition
    r"Let $X = UDV^T$ be the SVD, where $D \in \mathbb{R}^{n \times p}$. \[ X^T = VDU^T \]",
    r"Let $X = UDV^T$ be the truncated SVD. \[ X^T X = V D^2 V^T \]",
    r"Let $K = UDV^T$ be the eigendecomposition. \[ U^T U = I \]",
    r"Let $K = UDU^T$ be the eigendecomposition, where $U \in \mathbb{R}^{n \times r}$. \[ U U^T = I \]",
    r"Consider the generalized eigendecomposition $K = UDU^T$. \[ U^T U = I \]",
    # a claim that is yet to be shown
    r"\begin{proof} The theorem follows from $a \le b$. We show this now: \[ 2a \le 2b \]",
    r"\begin{proof} Moreover, $a \le b$. Indeed, \[ a - b \le 0 \]",
    r"\begin{proof} The statement means that $a \le b$. We compute \[ a - b \le 0 \]",
    r"\begin{proof} The next computation shows that $a \le b$: \[ a - b \le 0 \]",
    r"\begin{proof} A naive argument gives the bound $a \le b$, but it is wrong. \[ a - b \le 0 \]",
    r"\begin{proof} We may assume that $a \le b$, since otherwise \[ a - b \le 0 \]",
    r"\begin{proof} We may assume that $a \le b$. Indeed, if not, then \[ a - b \le 0 \]",
]


@pytest.mark.parametrize("body", FALSE)
def test_it_stays_open(check, monkeypatch, body):
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)
    assert check(body, seconds=5)[-1].status == "open"


def test_complex_vectors_are_not_read(check):
    assert (
        check(r"Let $x, y \in \mathbb{C}^d$. \[ \langle x, y \rangle = \langle y, x \rangle \]")[-1].status == "unread"
    )
