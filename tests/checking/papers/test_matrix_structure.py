"""Steps on diagonal and ordered matrices and on parts of vectors, with only rewriting on."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


DIAG = r"Let $D = \mathrm{diag}(d_1, \dots, d_n)$. Then"
ZEROS = r"Let $D \in \mathbb{R}^{n \times n}$. Suppose that $D_{ij} = 0$ for $i \ne j$. Then"
REST = r"Let $N = \{1, \dots, p\} \setminus S$. Then"
TALL = r"Let $A \in \mathbb{R}^{n \times p}$"
SPLIT = r"\|x\|_1 = \|x_S\|_1 + \|x_N\|_1"
TRIANGLE = r"\|x + y\|_p \le \|x\|_p + \|y\|_p"
HOELDER = r"x^\top y \le \|x\|_p \|y\|_q"
LEAST = r"\|A x\|_2 \ge \sigma_{\min}(A) \|x\|_2"
SWAP = r"\nabla_\theta \E[f(X, \theta)] = \E[\nabla_\theta f(X, \theta)]"
FALSE = [
    ("", r"(I - A)^{(k+1)} x = (I - A)^{(k)} (I - A) x"),
    (r"Let $X \sim p_\theta$. Then", SWAP.replace(r"\nabla_\theta", r"\nabla")),
    ("Let $0 < p < 1$. Then", TRIANGLE),
    (r"Let $p \in (0, 1)$. Then", TRIANGLE),
    ("Let $p = 1/2$. Then", TRIANGLE),
    ("If $p < 1$, then", TRIANGLE),
    ("", r"(A B)^{1/2} = A^{1/2} B^{1/2}"),
    ("", r"\sqrt{P Q} = \sqrt{P} \sqrt{Q}"),
    (r"Let $X \sim p_\theta$. Then", SWAP),
    (r"Let $X \sim N(\theta, 1)$. Then", SWAP),
    (r"Let $p, q \ge 1$. Then", HOELDER),
    (r"Let $0 < p < 1$ and $1/p + 1/q = 1$. Then", HOELDER),
    (r"Let $p \ge 1$ and $1/p + 1/r = 1$. Then", HOELDER),
    (r"If $M \succeq 0$, then", r"u^\top M v \ge 0"),
    (r"If $M \succeq 0$, then", r"v^\top M v > 0"),
    (r"If $M \succ 0$, then", r"v^\top M v > 0"),
    (r"If $M \preceq 0$, then", r"v^\top M v \ge 0"),
    (r"If $M \succeq 0$, then", r"v^\top A M v \ge 0"),
    (r"If $A \preceq B$, then", r"\|A v\|_2^2 \le \|B v\|_2^2"),
    (r"If $A \preceq B$, then", r"v^\top A^{-1} v \le v^\top B^{-1} v"),
    (r"If $\nabla^2 f(x) \succeq 0$, then", r"v^\top \nabla^2 f(y) v \ge 0"),
    (r"If $M \succeq 0$, then", r"\min_M v^\top M v \ge 0"),
    ("", LEAST),
    (TALL + " with $n < p$. Then", LEAST),
    (TALL + r" with $n \ge p$. Then", r"\|A^\top x\|_2 \ge \sigma_{\min}(A) \|x\|_2"),
    ("", r"\|A x\|_1 \le \sigma_{\max}(A) \|x\|_1"),
    ("", r"\|A x\|_2^2 \le \sigma_{\max}(A) \|x\|_2^2"),
    (r"Define $\sigma_{\max}(A) = \max_i A_{ii}$. Then", r"\|A x\|_2 \le \sigma_{\max}(A) \|x\|_2"),
    ("", r"\|x_{\Sigma}\|_2 \le \|x\|_2"),
    ("", r"\|x\|_1 = \sum_{j=1}^{d-1} |x_j|"),
    ("", r"\Pr(\|Z\|_\infty > t) \le \sum_{j=1}^{d-1} \Pr(|Z_j| > t)"),
    ("", r"\E[\sum_{i \in R} \mathbf{1}\{p_i \le \alpha\}] = \sum_{i \in R} \mathbf{1}\{p_i \le \alpha\}"),
    (r"Let $\|A x\|_2 = 0$. Then", "x = 0"),
    (r"Let $\|x\|_A = 0$. Then", "x = 0"),
    (r"Let $\|f\|_2 = 0$. Then", "f = 0"),
    ("", SPLIT),
    (r"Let $N = T^c$. Then", SPLIT),
    (r"Let $N = \{2, \dots, p\} \setminus S$. Then", SPLIT),
    (r"Let $x \in \mathbb{R}^d$. " + REST, SPLIT),
    (REST, r"\|x\|_2 = \|x_S\|_2 + \|x_N\|_2"),
    (REST, r"\|x\|_\infty = \|x_S\|_\infty + \|x_N\|_\infty"),
    ("", r"\|X\|_2^2 = \|X_S\|_2^2 + \|X_{S^c}\|_2^2"),
    ("Let $s = |S|$. Then", r"\|x\|_1 \le \sqrt{s} \|x_S\|_2"),
    ("Let $s = |S|$. Then", r"\|x_{S^c}\|_1 \le \sqrt{s} \|x_{S^c}\|_2"),
    (r"Let $x_S = 2 x$. Then", r"\|x_S\|_2 \le \|x\|_2"),
    ("", r"\|x_T\|_2 \le \|x\|_2"),
    ("", r"e_i^\top A e_j = A_{ji}"),
    ("", r"e_i^\top e_j = 0"),
    ("", r"e_i^\top e_j = 1"),
    ("", r"x^\top A e_j = (A x)_j"),
    ("", r"\|e_t\|_2 = 1"),
    (r"Let $y_i = x_i + e_i$. Then", r"\|e_i\|_2 = 1"),
    (r"Let $e_i = x_i - y_i$. Then", r"\|e_i\|_2 = 1"),
    (r"Suppose that $A e_i = \lambda_i e_i$. Then", r"e_i^\top x = x_i"),
    ("", r"\|M v\|_1 \le \max_{j,k} |M_{jk}| \|v\|_1"),
    ("", r"\|M v\|_\infty \le \max_{j \ne k} |M_{jk}| \|v\|_1"),
    ("", r"\|M v\|_\infty \le \max_{j} |M_{jj}| \|v\|_1"),
    ("", r"\|(A - B) v\|_\infty \le \max_{j,k} |A_{jk} - B_{kj}| \|v\|_1"),
    ("", r"\|M v\|_\infty \le \max_{j,k} |M_{jk}| \|v\|_\infty"),
    ("", r"w^\top D w = \sum_{j=1}^n D_{jj} w_j^2"),
    (DIAG, r"\mathrm{tr}(D) = \sum_{i=1}^k d_i"),
    (DIAG, r"w^\top D w = \sum_{i=1}^k d_i w_i^2"),
    (DIAG, r"\mathrm{tr}((D + A)^{-1}) = \sum_{i=1}^n \frac{1}{d_i + A_{ii}}"),
    (DIAG, r"(D A)_{ij} = A_{ij} d_j"),
    (DIAG, r"(D^2)_{ij} = d_i^2"),
    (DIAG, r"\mathrm{tr}(A D A) = \sum_{i=1}^n d_i A_{ii}^2"),
    (DIAG, r"\sum_{D \in S} \mathrm{tr}(D) = |S| \sum_{i=1}^n d_i"),
    (r"Let $D = \mathrm{diag}(D_1, \dots, D_n)$. Then", r"\mathrm{tr}(D) = \sum_{i=1}^n D_i"),
    (r"Let $D = \mathrm{diag}(d_0, \dots, d_n)$. Then", r"\mathrm{tr}(D) = \sum_{i=1}^n d_i"),
    (ZEROS.replace(r"\ne", ">"), r"w^\top D w = \sum_{j=1}^n D_{jj} w_j^2"),
    (ZEROS.replace("times n", "times m"), r"\|D w\|_2^2 = \sum_{j=1}^m D_{jj}^2 w_j^2"),
    ("Let $j = 1$. " + ZEROS, r"w^\top D w = \sum_{k=1}^n D_{kk} w_k^2"),
    ("", r"\max_{j,k} |M_{jk}| \|v_j\|_1 = (\max_{j,k} |M_{jk}|) \|v_j\|_1"),
    ("", r"\mathrm{Var}(A Z) = A^\top \mathrm{Var}(Z) A"),
    ("", r"\mathrm{Var}(A Z + Y) = A \mathrm{Var}(Z) A^\top"),
    ("", r"\mathrm{Cov}(Z, A W) = \mathrm{Cov}(W, Z) A^\top"),
    ("Let $A$ be a random matrix. Then", r"\mathrm{Var}(A Z) = A \mathrm{Var}(Z) A^\top"),
]
TRUE = [
    (r"Let $M \succeq 0$. Then", r"v^\top M v \ge 0"),
    (r"Let $p \in [1, \infty]$. Then", TRIANGLE),
    (r"Let $p \ge 1$. Then", TRIANGLE),
    ("Let $A > 0$ and $B > 0$. Then", r"(A B)^{1/2} = A^{1/2} B^{1/2}"),
    ("", SWAP),
    (r"Let $p, q \ge 1$ and $1/p + 1/q = 1$. Then", HOELDER),
    (r"If $M \succeq 0$, then", r"v^\top M v \ge 0"),
    (r"If $M \succeq 0$, then", r"(x - y)^\top M \cdot (x - y) \ge 0"),
    (r"If $A \preceq L I$, then", r"v^\top A v \le L \|v\|_2^2"),
    (r"If $A \preceq B$, then", r"v^\top X^\top A X v \le v^\top X^\top B X v"),
    (TALL + r" with $n \ge p$. Then", LEAST.replace(r"\|A x\|_2", r"n - p + \|A x\|_2")),
    (r"Let $A \in \mathbb{R}^{d \times d}$. Then", LEAST),
    ("", r"\|A x\|_2^2 \le \sigma_{\max}(A)^2 \|x\|_2^2"),
    (r"Let $\|A x\|_2 = 0$. Then", "A x = 0"),
    (r"Let $x \in \mathbb{R}^{d-1}$. Then", r"\|x\|_1 = \sum_{j=1}^{d-1} |x_j|"),
    ("", r"\E[\sum_{i=1}^m \mathbf{1}\{p_i \le \alpha\}] = \sum_{i=1}^m \Pr(p_i \le \alpha)"),
    (REST, SPLIT),
    ("Let $N = S^c$. Then", SPLIT),
    ("", r"\|x\|_2^2 = \|x_S\|_2^2 + \|x_{S^c}\|_2^2"),
    (r"Suppose that $\|x_{S^c}\|_1 \le 3 \|x_S\|_1$. Then", r"\|x\|_1 \le 4 \|x_S\|_1"),
    ("Let $s = |S|$. Then", r"\|x_S\|_1 \le \sqrt{s} \|x_S\|_2"),
    ("Let $s = |S|$. Then", r"\|x_S\|_1 \le \sqrt{s} \|x\|_2"),
    ("", r"e_i^\top A e_j = A_{ij}"),
    ("", r"\langle x - y, e_1 \rangle = x_1 - y_1"),
    ("", r"\|e_i\|_2 = 1"),
    ("", r"\|M v\|_\infty \le \max_{j,k} |M_{jk}| \|v\|_1"),
    (r"Suppose that $\max_{j,k} |A_{jk} - B_{jk}| \le t$. Then", r"|v^\top (A - B) v| \le t \|v\|_1^2"),
    (DIAG, r"\mathrm{tr}(D^2 (D + \lambda I)^{-2}) = \sum_{i=1}^n \frac{d_i^2}{(d_i + \lambda)^2}"),
    (DIAG, r"w^\top D^{-1} w = \sum_{i=1}^n w_i^2 / d_i"),
    (DIAG, r"\|(I - \eta D) w\|_2^2 = \sum_{i=1}^n (1 - \eta d_i)^2 w_i^2"),
    (DIAG, r"(D A)_{ij} = d_i A_{ij}"),
    (ZEROS, r"w^\top D^2 w = \sum_j w_j^2 D_{jj}^2"),
    ("", r"\mathrm{Var}(A Z + \mu) = A \mathrm{Var}(Z) A^\top"),
    (r"Let $A \in \mathbb{R}^{n \times p}$ be fixed. Then", r"\mathrm{Cov}(Z, A W) = \mathrm{Cov}(Z, W) A^\top"),
]


@pytest.mark.parametrize(("words", "link"), FALSE)
def test_a_false_step_is_not_shown(check, words, link):
    assert check(rf"{words} \[ {link} \]")[-1].status == "open"


@pytest.mark.parametrize(("words", "link"), TRUE)
def test_a_true_step_is_shown(check, words, link):
    assert check(rf"{words} \[ {link} \]")[-1].status in ("proved", "conditional")


def test_the_least_singular_value_may_be_the_least_positive_one(check):
    (need,) = check(rf"Let $A \in \mathbb{{R}}^{{d \times d}}$. Then \[ {LEAST} \]")[-1].needs
    assert "full column rank" in need


@pytest.mark.parametrize(
    ("words", "link", "status"),
    [
        (r"Let $\hat\beta_S$ be the estimator on $S$.", r"\|\hat\beta_S\|_2 \le \|\hat\beta\|_2", "open"),
        ("", r"\|\hat\beta_S\|_2 \le \|\hat\beta\|_2", "conditional"),
        ("Let $w_S$ be the output on the sample $S$.", r"\|w_S\|_2 \le \|w\|_2", "conditional"),
        ("Let $w_S$ be the output on the sample $S$.", r"\langle w_S, w \rangle \ge 0", "open"),
        ("", r"\langle \hat\beta_{S^c}, \hat\beta \rangle \ge 0", "open"),
        (r"Let $w_S = \arg\min_w L_S(w)$.", r"\langle w_{S^c}, w \rangle \ge 0", "open"),
        ("", r"\langle x_{S^c}, x \rangle \ge 0", "proved"),
    ],
)
def test_a_name_with_a_set_need_be_no_subvector(check, monkeypatch, words, link, status):
    monkeypatch.undo()
    assert check(rf"{words} Then \[ {link} \]")[-1].status == status
