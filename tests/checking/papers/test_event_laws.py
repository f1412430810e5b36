"""Steps on events and tails, with only rewriting on. Each false one misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


def last(check, text):
    """The link follows the last semicolon, and its hypotheses stand before it."""
    words, _, link = text.rpartition(";")
    return check(rf"{words} \[ {link} \]", r"\newcommand{\P}{\mathbb{P}}\newcommand{\1}{\mathbb{1}}")[-1]


BOUNDED = r"Let $X_1, \dots, X_n$ be independent random variables with values in $[0, 1]$."
LIGHT = r"Let $X$ be $\sigma$-sub-Gaussian."
SIGNS = r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables."
MEAN = r"\frac1n \sum_{i=1}^n (X_i - \E[X_i])"
FITTED = (
    r"Let $Z_1, \dots, Z_n$ be independent random variables. Let $h \in \mathcal{H}$. "
    r"Suppose $0 \le h(z) \le 1$ for all $z$.;"
    r"\P(\frac1n \sum_{i=1}^n (h(Z_i) - \E[h(Z_i)]) \ge t) \le e^{-2 n t^2}"
)
TRUE = [
    FITTED,
    r"Let $\phi$ be a strictly increasing function.; \P(X \ge t) = \P(\phi(X) \ge \phi(t))",
    r"Let $X \sim N(0, 1)$.; \P(|X| > t) \le 2 e^{-t^2/2}",
    r"Let $X \in [0, 1]$.; \E[X] \le t + \P(X > t)",
    r"\P(A) = \P(A \mid B) \P(B) + \P(A \mid B^c) \P(B^c)",
    r"\P(A) \le \P(A \mid B) + \P(B^c)",
    r"\P(\exists i: X_i > t) \le \sum_{i=1}^n \P(X_i > t)",
    r"\P(n X^2 \ge t) \le \P(|X| \ge \sqrt{t/n})",
    r"\P(\sqrt{X} > t) \le \P(X > t^2)",
    r"\sum_{a=1}^K \Delta_a \sum_{t=1}^T \1\{A_t = a\} = \sum_{t=1}^T \Delta_{A_t}",
    r"\sum_{a=1}^K \Delta_a \P(X = a) = \E[\Delta_X]",
    r"\mu_{A_t} \1\{A_t = k\} = \mu_k \1\{A_t = k\}",
    r"\1\{y h(x) \le 0\} \le \max(0, 1 - y h(x))",
    r"\1\{y h(x) \le 0\} \le e^{-y h(x)}",
    r"\E[X^2] = \int_0^\infty 2 t \P(|X| > t) \, dt",
    r"\P(A \cap B) \le \P(A)",
    r"\P(A \cup B) \le \P(A) + \P(B)",
    r"\P(A^c) = 1 - \P(A)",
    r"\P(A) = \P(A \cap B) + \P(A \cap B^c)",
    r"\P(A \cap B) \ge 1 - \P(A^c) - \P(B^c)",
    r"\P(A) \le \P(A \cap B) + \P(B^c)",
    r"\P(X + Y > t) \le \P(X > t/2) + \P(Y > t/2)",
    r"\P(|X + Y| \ge 2t) \le \P(|X| \ge t) + \P(|Y| \ge t)",
    r"\P(\|u + v\|_2 > 2t) \le \P(\|u\|_2 > t) + \P(\|v\|_2 > t)",
    r"\P(|X - \mu| \ge t) \le \P(X \ge \mu + t) + \P(X \le \mu - t)",
    r"Let $t > 0$.; \P(|X| \ge t) = \P(X \ge t) + \P(X \le -t)",
    r"Let $t > 0$.; \P(X^2 \ge t) = \P(|X| \ge \sqrt{t})",
    r"Let $t > 0$.; \P(e^{X} \ge t) = \P(X \ge \log t)",
    r"\P(\max(X, Y) > t) \le \P(X > t) + \P(Y > t)",
    r"Let $\phi$ be nonincreasing.; \P(\phi(X) > \phi(t)) \le \P(X < t)",
    r"Let $\phi$ be nondecreasing.; \P(X \ge t) \le \P(\phi(X) \ge \phi(t))",
    r"Suppose $X \le 2 Y$.; \P(X > t) \le \P(Y > t/2)",
    r"\P(2 \sup_{f \in \mathcal{F}} Z(f) > t) \le \sum_{g \in \mathcal{F}} \P(Z(g) > t/2)",
    r"\P(\sup_{f \in \mathcal{F}} Z(f) > t) = \P(\exists f \in \mathcal{F}: Z(f) > t)",
    r"\P(\forall i \in [n]: X_i \le t) \ge 1 - \sum_{i=1}^n \P(X_i > t)",
    r"\P(\bigcap_{i=1}^n A_i) = 1 - \P(\bigcup_{i=1}^n A_i^c)",
    r"\P(\min_{1 \le i \le n} X_i \le t) \le \sum_{i=1}^n \P(X_i \le t)",
    r"\P(\exists s \in \mathbb{N}^*, n \in \mathbb{N}^*, s < n: X_{s,n} > t)"
    r"\le \sum_{s=1}^\infty \P(\exists n > s: X_{s,n} > t)",
    r"\P(\|Z\|_\infty > t) \le \sum_{j=1}^d \P(|Z_j| > t)",
    r"Suppose $\P(X > t) \le \delta$ and $\P(Y > t) \le \delta$.; \P(X + Y \le 2t) \ge 1 - 2\delta",
    r"Suppose $\P(X \ge s) \le e^{-s}$ for all $s > 0$.; \P(X \le 2t) \ge 1 - e^{-2t}",
    r"Suppose $\P(X_i > t) \le \delta$ for all $i$.; \P(\max_{i \in [n]} X_i > t) \le n \delta",
    r"\1\{X + Y > 2\} \le \1\{X > 1\} + \1\{Y > 1\}",
    r"\1\{X > 1\} \1\{Y > X\} \le \1\{Y > 1\}",
    r"\sum_{t=1}^T \1\{A_t = k\} \le \sum_{t=1}^T (\1\{A_t = k, U_t > 1\} + \1\{U_t \le 1\})",
    r"\sum_{a \in \mathcal{A}} \1\{X = a\} g(a) = g(X)",
    r"\int_0^\infty \P(|X| > t) \, dt = \E|X|",
    r"Let $X \ge 0$.; \P(X \ge 2t) \le \frac{\E[X]}{2t}",
    r"\P(|X - \E[X]| \ge t) \le \frac{\operatorname{Var}(X)}{t^2}",
    r"\P(|X| < t) \ge 1 - \frac{\E[X^4]}{t^4}",
    r"\P(X - \mu \ge t) \le e^{-\lambda t} \E[e^{\lambda (X - \mu)}]",
    rf"{LIGHT}; \P(X - \E[X] \le -t) \le \exp(-\frac{{t^2}}{{2 \sigma^2}})",
    rf"{LIGHT}; \P(|X - \E[X]| \le t) \ge 1 - 2 \exp(-\frac{{t^2}}{{2 \sigma^2}})",
    rf"{BOUNDED}; \P({MEAN} \ge t) \le e^{{-2 n t^2}}",
    rf"{BOUNDED}; \P(|{MEAN}| \ge t) \le 2 e^{{-2 n t^2}}",
    r"Suppose $a \le X \le b$.; \E[e^{\lambda (X - \E[X])}] \le e^{\lambda^2 (b - a)^2 / 8}",
    rf"{SIGNS}; \E_\sigma \exp(t \sum_{{i=1}}^n \sigma_i x_i) \le \exp(\frac{{t^2}}{{2}} \sum_{{i=1}}^n x_i^2)",
    rf"Let $n \ge 1$. {SIGNS}; \E \max_{{1 \le i \le n}} \sigma_i \le \sqrt{{2 \log n}}",
]
FALSE = [
    FITTED.replace(r"\mathcal{H}$.", r"\mathcal{H}$ be the empirical risk minimizer."),
    FITTED.replace(r"\mathcal{H}$.", r"\mathcal{H}$ be the output of the algorithm."),
    FITTED.replace(r"\mathcal{H}", r"\arg\max_{g \in \mathcal{H}} \sum_{j=1}^n g(Z_j)"),
    FITTED.replace(r"$h \in \mathcal{H}$", r"$h$ minimize $L_n$ over $\mathcal{H}$"),
    rf"{SIGNS} Let $k \in \arg\max_i \sigma_i$.; \E e^{{\lambda \sigma_k}} \le e^{{\lambda^2/2}}",
    r"Suppose $\P(Z(h) > t) \le \delta$ for all $h \in \mathcal{H}$. Let $g \in \arg\max_{h \in \mathcal{H}} Z(h)$.;"
    r"\P(Z(g) \le t) \ge 1 - \delta",
    FITTED.replace("h(", "h_n(").replace("h \\in", "h_n \\in"),
    FITTED.replace(r"\in \mathcal{H}", r"= \mathcal{A}(\mathcal{D})"),
    r"Let $X_1, \dots, X_n$ be $\sigma$-sub-Gaussian.; \P(X_{i_t} - \E[X_{i_t}] \ge t) \le e^{-t^2/(2\sigma^2)}",
    rf"{SIGNS}; \E_{{\sigma_1}} \exp(\sum_{{i=1}}^n \sigma_i) \le \exp(n/2)",
    rf"{SIGNS}; \E_{{\sigma_1}} \exp(\sigma_2) \le \exp(1/2)",
    rf"{SIGNS}; \E_\sigma \exp(\sum_{{i=1}}^n \sigma_i f^*(x_i)) \le \exp(\frac12 \sum_{{i=1}}^n f^*(x_i)^2)",
    r"Suppose $\E[e^{k X}] \le e^{k^2/2}$ for all $k$.; \P(X \le -t) \le e^{-t^2/2}",
    r"\P(\bigcup_{j=1}^i \{Z_j > s\}) \le \P(\bigcap_{i=1}^n \bigcup_{j=1}^i \{Z_j > s\})",
    r"\P(\exists i: X_i > t) \le \sum_{i \ne j} \P(X_i > t)",
    r"Let $u \in \mathbb{R}^n$.; \P(\|X^\top u\|_\infty > t) \le \sum_{j=1}^n \P(|X_j^\top u| > t)",
    r"\sum_{s=1}^n \1\{\tau = s\} X_s = X_\tau",
    r"\sum_{j \in S} \1\{j = i\} x_j = x_i",
    r"\P(X_n > 0 \text{ infinitely often}) \le \P(X_n \ge 0)",
    r"\sum_{r=1}^M \1\{R = r\} = 1",
    r"\P(\forall i \in [n]: \exists j \in [m]: X_{ij} > t) \le \P(\exists j \in [m]: \forall i \in [n]: X_{ij} > t)",
    r"\P(\exists i \in \hat S: Z_i > 1) \le \sum_{i \in \hat S} \P(Z_i > 1)",
    r"\P(A \mid B) \le \P(A \cap B)",
    r"\P(A) \le \P(A \mid B)",
    r"\P(A \cap B) = \P(A \mid C) \P(B)",
    r"\P(\exists i: X_i > t) \le \sum_{j=1}^n \P(X_i > t)",
    r"\P(s X^2 \le 1) \le \P(|X| \le 1)",
    r"\P(\sqrt{X} > s) \le \P(X > s^2)",
    r"\sum_{a=1}^K \Delta_a \sum_{t=1}^a \1\{A_t = a\} = \sum_{t=1}^a \Delta_{A_t}",
    r"\sum_{a=1}^K Y_a \P(X = a) = \E[Y_X]",
    r"\mu_{A_t} \1\{A_t \ne k\} = \mu_k \1\{A_t \ne k\}",
    r"\E[A_t] \1\{A_t = k\} = k \1\{A_t = k\}",
    r"\1\{y h(x) \le 1\} \le \max(0, 1 - y h(x))",
    r"\1\{y h(x) \le 0\} \le e^{y h(x)}",
    r"\E[X^2] = \int_0^\infty 2 t \P(X > t) \, dt",
    r"Let $p < 0$.; \E[|X|^p] = \int_0^\infty p t^{p - 1} \P(|X| > t) \, dt",
    r"\P(A) \le \P(A \cap B)",
    r"\P(A \cup B) = \P(A) + \P(B)",
    r"\P(A \mid B) \le \P(A \cup B)",
    r"\P(X, Y > 0, Z < 0) \le \P(X, Z < 0)",
    r"\P(X + Y \ge t) \le \P(X > t/2) + \P(Y > t/2)",
    r"\P(X \ge 1) \le \P(\E[X] \ge 1)",
    r"\P(|X| \ge s) = \P(X \ge s) + \P(X \le -s)",
    r"\P(X^2 \ge s^2) \le \P(X \ge s)",
    r"\P(X \ge s) \le \P(X^2 \ge s^2)",
    r"\P(Y X \ge Y) \le \P(X \ge 1)",
    r"Let $u, v \in \mathbb{R}^d$.; \P(u \le v) + \P(u > v) \ge 1",
    r"Let $\phi$ be nondecreasing.; \P(X \ge t) = \P(\phi(X) \ge \phi(t))",
    r"Let $\phi$ be strictly decreasing.; \P(X \ge t) \le \P(\phi(X) \ge \phi(t))",
    r"With probability at least $1/2$, \[ X \le 2 Y. \] Hence; \P(X > t) \le \P(Y > t/2)",
    r"\P(\sup_{j \ge 1} Z_j \ge t) \le \sum_{j \ge 1} \P(Z_j \ge t)",
    r"\P(s \sup_{f \in \mathcal{F}} Z(f) < t) \le \P(\forall f \in \mathcal{F}: s Z(f) < t)",
    r"\P(\exists f \in \mathcal{F}: Z(f) > t) \le \sum_{f \in \mathcal{G}} \P(Z(f) > t)",
    r"\P(\exists i \in [n]: X_i > t) \le \P(X_i > t)",
    r"\P(\exists i \in [n]: X_i > t) \le \P(\forall i \in [n]: X_i > t)",
    r"\P(\exists i \in [n]: X_i > t) \le \sum_{i=2}^n \P(X_i > t)",
    r"\P(\exists i \in [N]: X_i > t) \le \sum_{i=1}^N \P(X_i > t)",
    r"\P(\exists i \in [n]: X_i > t) \le \sum_{i=1}^n \P_i(X_i > t)",
    r"\P(\exists i \in [n]: X_i > t) = \sum_{i=1}^n \P(X_i > t)",
    r"\sum_{i=1}^n \P(X_i > t) \le \P(\exists i \in [n]: X_i > t)",
    r"Let $Z \in \mathbb{R}^d$.; \P(\|Z\|_\infty > t) \le \sum_{j=1}^n \P(|Z_j| > t)",
    r"Suppose $\P(X > t) \le \delta$ and $\P(Y > t) \le \delta$.; \P(X + Y \le 2t) \ge 1 - \delta",
    r"Suppose $\P(X > s) \le e^{-s}$ for all $s > 1$.; \P(X \le t) \ge 1 - e^{-t}",
    r"Suppose $\P(X_1 > t) \le \delta$.; \P(\max_{i \in [n]} X_i > t) \le n \delta",
    r"\sum_{a \in \mathcal{A}} \1\{X = a\} \E[Y a] = \E[Y X]",
    r"\sum_{a \in \mathcal{A}} \P(X = a) g(a) = g(X)",
    r"\sum_{a \in \mathcal{A}} \1\{X_a = a\} = 1",
    r"\int_0^\infty \P(X > t) \, dt = \E[X]",
    r"\int_1^\infty \P(|X| > t) \, dt = \E|X|",
    r"\int_0^\infty \P(|X| < t) \, dt = \E|X|",
    r"\P(X \ge t) \le \frac{\E[X]}{t}",
    r"Let $s < 0$.; \P(|X| \ge s) \le \frac{\E|X|}{s}",
    r"If $X \ge 1$, then \[ \E[X] \ge 1. \] Hence; \P(X \ge 1) \le \P(\E[X] \ge 1)",
    r"\P(\exists i \in \mathbb{N}, j \in \mathbb{N}: X_{ij} > t) \le \sum_{i=1}^\infty \P(\exists j > i: X_{ij} > t)",
    r"\P(|X| \ge t \mid Y) \le \frac{\E|X|}{t}",
    r"\P(X \ge t) \le e^{-s t} \E[e^{s X}]",
    rf"{LIGHT}; \P(X - \E[X] \ge s) \le \exp(-\frac{{s^2}}{{2 \sigma^2}})",
    rf"{LIGHT}; \P(X \ge t) \le \exp(-\frac{{t^2}}{{2 \sigma^2}})",
    rf"{LIGHT}; \P(|X - \E[X]| \ge t) \le \exp(-\frac{{t^2}}{{2 \sigma^2}})",
    rf"{LIGHT}; \P(X - \E[X] \ge t \mid Y) \le \exp(-\frac{{t^2}}{{2 \sigma^2}})",
    r"Suppose $\E[e^{s X}] \le e^{s^2/2}$ for all $s > 0$. Let $s > 0$.; \P(X \le -t) \le e^{-t^2/2}",
    r"Suppose $\E[e^{s X}] \le e^{s^4/2}$ for all $s$.; \P(X \ge t) \le e^{-t^2/2}",
    rf"{BOUNDED.replace('independent ', '')}; \P({MEAN} \ge t) \le e^{{-2 n t^2}}",
    rf"{BOUNDED.replace('independent', 'pairwise independent')}; \P({MEAN} \ge t) \le e^{{-2 n t^2}}",
    rf"{BOUNDED}; \P({MEAN} \ge t) \le e^{{-3 n t^2}}",
    rf"{BOUNDED}; \P(\frac1n \sum_{{i=1}}^n (X_1 - \E[X_1]) \ge t) \le e^{{-2 n t^2}}",
    r"Suppose $a \le X \le Y$.; \E[e^{\lambda (X - \E[X])}] \le e^{\lambda^2 (Y - a)^2 / 8}",
    rf"{SIGNS}; \E \exp(\sum_{{i=1}}^n \sigma_i X_i) \le \exp(\frac12 \sum_{{i=1}}^n X_i^2)",
    rf"{SIGNS}; \E \max_{{1 \le i \le n}} |\sigma_i| \le \sqrt{{2 \log n}}",
    rf"{BOUNDED}; \E \max_{{1 \le i \le n}} X_i \le \sqrt{{\frac12 \log n}}",
]


@pytest.mark.parametrize("step", TRUE)
def test_a_true_step_is_shown(check, step):
    assert last(check, step).status in ("proved", "conditional")


@pytest.mark.parametrize("step", FALSE)
def test_a_false_step_is_not(check, step):
    found = last(check, step)
    assert (found.status, found.cause) == ("open", "")


def test_a_supremum_reaches_a_level_only_over_a_finite_set(check):
    found = last(check, r"\P(\sup_{j \in \mathcal{J}} Z_j \ge s) \le \sum_{j \in \mathcal{J}} \P(Z_j \ge s)")
    assert r"\mathcal{J} \text{ to be finite}" in found.needs
