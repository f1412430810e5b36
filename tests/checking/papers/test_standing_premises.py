"""What a name keeps from the place where the words introduced it, and the false steps next to each true one."""

import pytest

from boundcalc.checking.papers.refuting import LinkRefutation

MEAN = r"\frac1n \sum_{i=1}^n X_i"
FIXED = r" \[ \mathbb{E}[g(w, X_1)] \le \sup_{u \in C} \mathbb{E}[g(u, X_1)] \]"
SWAP = r" \[ \mathbb{E}\left[\sum_{j \in J} X_j\right] = \sum_{j \in J} \mathbb{E}[X_j] \]"
ROOTS = r" \[ \sum_{i=1}^n a_i \le \sum_{i=1}^n 2 a_i \]"
SUM = r" \[ \sum_{i=1}^n c_i^2 = \frac1n \]"
RIDGE = r"The ridge estimator is defined as \[ \hat{w} = \operatorname{argmin}_{w} F(w). \] "
BEST = r" Then it is good. \end{lemma} \begin{proof} \[ F(\hat{w}) \le F(u) \]"
LEMMA = rf"\begin{{lemma}} Define $\bar{{X}} = {MEAN}$. Then it is small. \end{{lemma}} "
TOTAL = r" \[ n \bar{X} = \sum_{i=1}^n X_i \]"
NORMAL = r" \[ \mathbb{E}[W^2] = \sigma^2 \]"
GENERATING = r" \[ \mathbb{E} e^{\alpha W} = e^{\alpha^2 \sigma^2/2} \]"
MAP = r" \[ f(u) - f(v) = 3u - 3v \]"
TAIL = r" \[ \mathbb{P}(W \ge t) = \mathbb{P}(\phi(W) \ge \phi(t)) \]"
CLASS = r" \[ \sup_{f \in \mathcal{F}} f(z_1) \le 1 \]"

TRUE = [
    r"It fails with small probability. Let $W \sim N(0, \sigma^2)$." + GENERATING,
    r"Let $w \in C$." + FIXED,
    r"Let $a = 2b$ and $a > 0$. \[ b > 0 \]",
    r"Let $J$ be the support of $\beta^*$." + SWAP,
    r"Let $\mu$ be the mean of $X_1$. \[ \mathbb{E}[\mu X_1] = \mu \mathbb{E}[X_1] \]",
    r"Let $a$ be negative. \[ 2a \le a \]",
    r"Suppose that $a$ is non-positive. \[ |a| = -a \]",
    r"\begin{align} 2a + c &\le 2b + c && \text{(since $a \le b$)} \end{align}",
    r"Note that $f(x) = 3x$ is Lipschitz." + MAP,
    r"Let $f(x) = x$. \section{Next} Here $f(x) = 3x$ is the activation function." + MAP,
    r"Let $Z$ be a variable. \begin{lemma} If $X_1, \dots, X_n$ are nice, then $Z = \sum_{i=1}^n X_i$ is nice."
    r" \end{lemma} \begin{proof} \[ 2Z = \sum_{i=1}^n 2 X_i \]",
    r"We apply it with $c_1 = \dots = c_n = 1/n$:" + SUM,
    r"We apply this when $W$ is a normal random variable, $W \sim N(0, \sigma^2)$. Then" + NORMAL,
    r"When $W$ is drawn from $N(0, \sigma^2)$, we have" + NORMAL,
    r"Consider the case when $x > 1$. Then \[ x^2 > x \]",
    r"A Rademacher random variable $\xi$ takes the values $\pm 1$ with equal probability. \[ \mathbb{E}[\xi] = 0 \]",
    r"Here is a trick: given any strictly increasing function $\phi$, we have" + TAIL,
    r"Let $z > 0$. \begin{definition} Without loss of generality, assume $z \le 1$. \end{definition} \[ z^2 \le 1 \]",
    r"If $X_1, \dots, X_n$ are sub-Gaussian with variance proxies $\sigma_1^2, \dots, \sigma_n^2$, then"
    r" \[ \sum_{j=1}^n \mathbb{E}[e^{t(X_j - \mathbb{E}[X_j])}] \le \sum_{j=1}^n e^{t^2 \sigma_j^2/2} \]",
]

FALSE = [
    # a range that follows a definition
    rf"Let $w = {MEAN}$ and $w \in C$." + FIXED,
    rf"Let $w = {MEAN}$ and let $w \in C$." + FIXED,
    rf"Let \[ w = {MEAN} \] and $w \in C$." + FIXED,
    r"Let $w = \operatorname{argmax}_u g(u, X_1)$ over the ball, and $w \in C$." + FIXED,
    r"Let $j = \operatorname{argmax}_k X_k$ and $j \in [n]$."
    r" \[ \mathbb{E}[X_j] \le \max_{k \in [n]} \mathbb{E}[X_k] \]",
    r"Let $x = 1$ in the first part, and let $x > 2$ in the second. \[ x \le 1 \]",
    # what words make from something random
    r"Let $J$ be the support of $\hat{\beta}$." + SWAP,
    r"Let $J \subseteq [p]$ denote the set of indices $j$ with $X_j > 0$." + SWAP,
    r"Denote by $J$ the support of $\hat{\beta}$." + SWAP,
    r"We study the support $J$ of $\hat{\beta}$." + SWAP,
    r"Let $J$ be the set of selected variables." + SWAP,
    r"Let $w \in C$ be the projection of $\bar{X}$." + FIXED,
    r"Let $\mu$ be the mean of $X_1, \dots, X_n$. \[ \mathbb{E}[\mu X_1] = \mu \mathbb{E}[X_1] \]",
    # a sign in words
    r"Let $a_i$ be negative." + ROOTS,
    r"With $a_i$ negative," + ROOTS,
    r"Let $\lambda$ be negative. \[ \lambda \le 2\lambda \]",
    r"For negative $\lambda$, \[ \lambda \le 2\lambda \]",
    r"Let $g$ be a negative gradient. \[ g \le 0 \]",
    r"Let $g$ be non negative. \[ g \le 0 \]",
    r"Let $g$ be negative or zero. \[ g < 0 \]",
    r"Suppose that the derivative of $g$ is negative. \[ g \le 0 \]",
    r"If $g$ is negative, we stop. \[ g \le 0 \]",
    r"If $a_i$ is negative, then \[ \sum_{i=1}^n a_i \le 0 \]",
    r"If $a_i$ is positive, then \[ \sum_{i=1}^n a_i \ge 0 \]",
    r"Suppose that some $a_i$ is negative. \[ \sum_{i=1}^n a_i \le 0 \]",
    r"Suppose that some $a_i$ is positive. \[ \sum_{i=1}^n a_i \ge 0 \]",
    r"We allow for negative $a$. \[ a \le 0 \]",
    r"This is true for positive and for negative $a$: \[ a \le 0 \]",
    # a reason that is the step
    r"\begin{align} a + c &\le b && \text{(since $a + c \le b$)} \end{align}",
    r"\begin{align} a + c &\le b && \text{(using $b \ge c + a$)} \end{align}",
    r"\begin{align} a + c &\le b && (a + c - b \le 0) \end{align}",
    r"\begin{align} a + c &\le b \tag{because $a + c \le b$} \end{align}",
    r"\[ a + c \le b, \] since $a + c \le b$.",
    # an equation that names nothing
    r"Note that $f(x) = 3x$ is impossible." + MAP,
    r"Note that $f(x) = 3x$ is the equation of a fixed point." + MAP,
    r"Note that $f(x) = 3x$ is linear only near zero." + MAP,
    r"Fix $x > 0$. Note that $f(x) = 3x$ is the loss." + MAP,
    r"Let $f(x) = x$. Note that $f(x) = 3x$ is Lipschitz." + MAP,
    r"Let $f(x) = x$. Here $f(x) = 3x$ is the loss." + MAP,
    r"Let $Z = X_1$. \begin{lemma} If $n$ is nice, then $Z = \sum_{i=1}^n X_i$ is nice."
    r" \end{lemma} \begin{proof} \[ 2Z = \sum_{i=1}^n 2 X_i \]",
    r"\begin{lemma} Let $Z$ be a variable. If $n$ is nice, then $Z = \sum_{i=1}^n X_i$ is nice."
    r" \end{lemma} \begin{proof} \[ 2Z = \sum_{i=1}^n 2 X_i \]",
    r"For example, the linear map $f(x) = 3x$ is convex. In general," + MAP,
    r"For a linear map $f(x) = 3x$ this is easy. In general," + MAP,
    r"Equality is attained by the function $f(x) = 3x$." + MAP,
    r"The bound is tight for the linear function $f(x) = 3x$. For every convex function," + MAP,
    r"This covers losses such as the linear function $f(x) = 3x$." + MAP,
    r"Unlike the linear map $f(x) = 3x$, our network is curved." + MAP,
    r"The map $f(x) = 3x$ for $x > 0$ is simple." + MAP,
    r"Note that $f(x) = 3x$ is linear. Note that $f(x) = 2x$ is linear." + MAP,
    r"Note that $f(x) = 3x$ is linear, and the map $f(x) = x^2$ is convex." + MAP,
    # one member of a family
    r"For the first half, let $c_i = 1/n$." + SUM,
    r"There is an index with $c_i = 1/n$." + SUM,
    r"Let $c_1 = \dots = c_m = 1/n$. \[ \sum_{i=1}^{2m} c_i = 2m/n \]",
    r"Fix $i$. Let $c_i = 1/n$." + SUM,
    r"Let $c_i = 1/n$ and $c_j = 0$." + SUM,
    r"Let $c_j = 0$ and $c_i = 1/n$." + SUM,
    r"Let $c_i = 1/n$, and leave the other weights alone." + SUM,
    r"Take the largest coordinate. Set $c_i = 1/n$." + SUM,
    r"Let $c_1 = \dots = c_k = 1/n$." + SUM,
    r"Let $c_2 = \dots = c_n = 1/n$." + SUM,
    r"Let $c_i = \xi$, a fresh random sign. \[ c_1 = c_2 \]",
    r"Fix $i$. Let $X_1, \dots, X_n$ have mean $m_i$. \[ \mathbb{E}[X_2] = m_2 \]",
    # another estimator
    RIDGE + r"\begin{lemma} For the second sample, let $\hat{w}$ be the ridge estimator." + BEST,
    RIDGE + r"\begin{lemma} Let $\hat{w}$ be the lasso estimator." + BEST,
    RIDGE + r"\begin{lemma} Let $\hat{w}$ be the estimator." + BEST,
    RIDGE + r"\begin{lemma} Let $\hat{w}$ be the ridge estimator on half of the data." + BEST,
    r"Unlike the ridge estimator, ours is defined as \[ \hat{w} = \operatorname{argmin}_{w} F(w). \]"
    r" \begin{lemma} Let $\hat{w}$ be the ridge estimator." + BEST,
    # a statement's names, further on
    LEMMA + r"Let $\bar{X}$ be the median." + TOTAL,
    LEMMA + r"Now $\bar{X}$ is the median." + TOTAL,
    LEMMA + r"\section{Next}" + TOTAL,
    LEMMA + r"Let $X_1, \dots, X_n$ be other numbers." + TOTAL,
    r"\begin{lemma} Let $\lambda = 2\sigma$. Then it is small. \end{lemma} \[ \lambda \le 2\sigma \]",
    r"\begin{lemma} Suppose $s = \sum_{i=1}^n a_i$. Then it is small. \end{lemma} \[ s \le \sum_{i=1}^n a_i \]",
    LEMMA + r"With weights, $\bar{X} = \sum_i w_i X_i$, and so" + TOTAL,
    LEMMA + r"\subsection{Medians}" + TOTAL,
    # a case that is over
    r"Consider the case when $x > 1$. Then $y > 0$, so in all cases \[ x^2 > x \]",
    r"With probability $1/2$ the coin shows heads. In that case, let $W \sim N(0, \sigma^2)$." + GENERATING,
    r"Let $W$ be drawn from $N(0, \sigma^2)$ and then clipped." + NORMAL,
    r"Let $W$ be drawn from $N(0, \sigma^2)$, or from a Cauchy law." + NORMAL,
    r"Let $z > 0$. \begin{definition} WLOG, assume $z \le 1$ in this definition. \end{definition} \[ z \le 1 \]",
    r"If $W$ is normal, $W \sim N(0, \sigma^2)$." "\n\n" + NORMAL,
    r"When $W$ is normal conditioned on being positive, $W \sim N(0, \sigma^2)$ fails. Then" + NORMAL,
    r"With probability $1/2$, let $W \sim N(0, \sigma^2)$." + GENERATING,
    r"We apply this when $W$ is normal, $W \sim N(0, \sigma^2)$. Then it is easy. In general," + NORMAL,
    r"When $W$ is drawn from $N(0, \sigma^2)$, it is easy. In general," + NORMAL,
    r"When $W$ is drawn from $N(0, \sigma^2)$ conditioned on being positive, we have" + NORMAL,
    r"The bound is trivial when $x > 1$. Then \[ x^2 > x \]",
    r"Consider the case when $x > 1$. Then we turn to the rest: \[ x^2 > x \]",
    r"We cannot apply this when $x > 1$. Then \[ x^2 > x \]",
    r"A Rademacher random variable $\xi$ would not do. \[ \mathbb{E}[\xi] = 0 \]",
    r"Here is a trick: given any increasing function $\phi$, we have" + TAIL,
    r"Given any strictly increasing function $\phi$, it is easy." "\n\n" r"In general," + TAIL,
    r"Let $W \sim N(0, \sigma^2)$. When $W$ is drawn from $N(0, 1)$, we have \[ \sigma^2 = 1 \]",
    r"Rademacher sums take values $S \le 1$ with probability $1/2$: \[ S \le 1. \] So \[ \mathbb{E}[S] \le 1 \]",
    r"Let $z > 0$. \begin{definition} Assume $z = 1$. It is then nice. \end{definition} \[ z \le 1 \]",
    r"\begin{definition} Let $z > 0$. Without loss of generality, assume $z \le 1$. \end{definition} \[ z \le 1 \]",
    r"Let $z > 0$. \begin{definition} Throughout this definition, assume $z \le 1$. \end{definition} \[ z \le 1 \]",
    r"Let $f$ be the density. \begin{remark} Note that $f(x) = 3x$ is linear." + MAP,
    r"Let $W$ be drawn from $N(0, \sigma^2)$, truncated to the unit interval." + NORMAL,
    # one point
    r"Given $z$, suppose for all $f \in \mathcal{F}$, $f(z) \le 1$." + CLASS,
    r"Fix $z$. Suppose for all $f \in \mathcal{F}$, $f(z) \le 1$." + CLASS,
    r"The point $z$ is the origin. Suppose for all $f \in \mathcal{F}$, $f(z) \le 1$." + CLASS,
    r"Suppose for all $f \in \mathcal{F}$, $f(z) \le 1$ at some $z$." + CLASS,
    r"Suppose $f(z) \le 1$. \[ f(z_1) \le 1 \]",
]


@pytest.fixture
def status(check, monkeypatch):
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)
    return lambda body, seconds: check(body, seconds=seconds)[-1].status


@pytest.mark.parametrize("body", TRUE)
def test_it_is_shown(status, body):
    assert status(body, 30) in ("proved", "conditional")


@pytest.mark.parametrize("body", FALSE)
def test_it_stays_open(status, body):
    assert status(body, 5) == "open"


@pytest.mark.parametrize(
    ("words", "link", "is_shown"),
    [
        (r"be $\sigma$-sub-Gaussian with mean zero", r"\E e^{\lambda X} \le e^{\lambda^2 \sigma^2 / 2}", True),
        (r"be $\sigma$-sub-Gaussian with mean zero", r"\E[\sigma] = 0", False),
        (r"be a $d$-dimensional vector with mean zero", r"\E[d] = 0", False),
        (r"be $L$-Lipschitz with values in $[0, 1]$", r"L \le 1", False),
    ],
)
def test_the_parameter_of_an_adjective_is_no_subject(check, words, link, is_shown):
    found = check(rf"Let $X$ {words}. Then \[ {link} \]")[-1]
    assert (found.status in ("proved", "conditional")) == is_shown
