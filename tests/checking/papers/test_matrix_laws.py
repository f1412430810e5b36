"""Steps of linear algebra, with only rewriting on. Each false one misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


def array(*rows):
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"


IN_D = r"Let $x \in \mathbb{R}^d$. "
SQUARE = r"Let $A, B \in \mathbb{R}^{d \times d}$. "
ROWS = r"Let $X = [x_1, \dots, x_n]^\top$ and $y = (y_1, \dots, y_n)^\top$. "
SPLIT = r"Let $u \in V$ and $v \in V^\perp$. "
OP, H = r"_{\mathrm{op}}", r"_{\mathcal{H}}"
STEP = r"(I - \eta H)"
TRUE = [
    (r"Let $M = z z^\top$. ", r"x^\top M x = \langle x, z \rangle^2"),
    (r"Let $U$ be orthogonal and $A = U D U^\top$. ", r"(A + I)^{-2} = U (D + I)^{-2} U^\top"),
    (r"Let $U$ be orthogonal. ", r"\mathrm{tr}(U (D + I) U^\top) = \mathrm{tr}(D + I)"),
    (r"Let $V = I + x x^\top$. ", r"\|u\|_{V}^2 = \|u\|_2^2 + (x^\top u)^2"),
    ("", r"\|u + v\|_{V^{-1}} \le \|u\|_{V^{-1}} + \|v\|_{V^{-1}}"),
    ("", r"\|A B\|_F \le \|A\|_F \|B\|_2"),
    ("", rf"\|x y^\top\|{OP} = \|x\|_2 \|y\|_2"),
    ("", r"\|A^{-1} (B - A) x\|_2 \le \|A^{-1}\|_2 \|B - A\|_2 \|x\|_2"),
    ("", r"|\mathrm{tr}(A^\top B)| \le \|A\|_F \|B\|_F"),
    ("", r"\|A v\|_\infty \le \|A\|_\infty \|v\|_\infty"),
    ("", r"\mathrm{tr}(I_d) = d"),
    (r"Let $X \in \mathbb{R}^{n \times p}$. ", r"\mathrm{tr}((X^\top X)^{-1} X^\top X) = p"),
    ("", r"\mathrm{tr}(A (A + I)^{-1}) = \mathrm{tr}((A + I)^{-1} A)"),
    ("", r"\langle A^\top A, B \rangle = \mathrm{tr}(A^\top A B)"),
    ("", r"\|\int_0^1 v(t) \, dt\|_2 \le \int_0^1 \|v(t)\|_2 \, dt"),
    (r"Let $U$ be orthogonal. ", r"(U D U^\top + \lambda I)^{-1} = U (D + \lambda I)^{-1} U^\top"),
    ("", rf"{STEP}^{{t+1}} x = {STEP}^t {STEP} x"),
    ("", r"\mathrm{sgn}(x)^\top x = \|x\|_1"),
    ("", r"\|y + X_{-j} w\|_2^2 \ge \|y\|_2^2 - 2 \|X_{-j}^\top y\|_\infty \|w\|_1"),
    (IN_D, r"\|x\|_2^2 = \sum_{i=1}^d x_i^2"),
    ("", r"\|x - y\|_1 = \sum_j |x_j - y_j|"),
    ("", r"\|x\|_\infty = \max_{i \in [n]} |x_i|"),
    ("", r"x^\top A y = \sum_{i=1}^n \sum_{j=1}^m x_i A_{ij} y_j"),
    ("", r"\|A\|_F^2 = \sum_{i,j} a_{ij}^2"),
    ("", r"\mathrm{tr}(A B) = \sum_{i,j} A_{ij} B_{ji}"),
    ("", r"(A x)_i = \sum_j A_{ij} x_j"),
    ("", r"(A B)_{ij} = \sum_{k=1}^n A_{ik} B_{kj}"),
    ("", r"(u \odot v - 2 w)_i = u_i v_i - 2 w_i"),
    ("", r"\langle \mathbf{w}, \mathbf{x}_t \rangle = \sum_{k=1}^d w_k x_{t,k}"),
    ("", r"\E \|Z\|_2^2 = \sum_{i=1}^d \E[Z_i^2]"),
    (ROWS, r"\|y - X w\|_2^2 = \sum_{i=1}^n (y_i - x_i^\top w)^2"),
    (ROWS, r"X^\top X = \sum_{i=1}^n x_i x_i^\top"),
    (r"Let $A = (a_1, \dots, a_k)$. ", r"A A^\top = \sum_{j=1}^k a_j a_j^\top"),
    ("", r"\|x\|_\infty^2 \le \|x\|_2^2"),
    (IN_D, r"\|x\|_1 \le \sqrt{d} \|x\|_2"),
    (r"Let $g_t \in \mathbb{R}^d$. ", r"\|g_t\|_2 \le \sqrt{d} \|g_t\|_\infty"),
    ("", r"\|\nabla f(x)\|_\infty \le \|\nabla f(x)\|_2"),
    ("", r"\|u \odot u\|_1 = \|u\|_2^2"),
    ("", r"\|u - u \odot v\|_2 \le (1 + \|v\|_\infty) \|u\|_2"),
    ("", rf"\|A\|{OP} \le \|A\|_F"),
    ("", rf"\|A^\top\|{OP} = \|A\|{OP}"),
    ("", rf"\|A x\|_2^2 \le \|A\|{OP}^2 \|x\|_2^2"),
    ("", rf"|x^\top A y| \le \|A\|{OP} \|x\|_2 \|y\|_2"),
    ("", r"\langle A, B \rangle \le \|A\|_F \|B\|_F"),
    ("", r"x^\top A x \ge \lambda_{\min}(A) \|x\|_2^2"),
    ("", r"\|x\|_{V_t^{-1}}^2 = x^\top V_t^{-1} x"),
    ("", r"|x^\top y| \le \|x\|_{V_t^{-1}} \|y\|_{V_t}"),
    ("", rf"\langle f, g \rangle \le \|f\|{H} \|g\|{H}"),
    ("", rf"\|f - g\|{H}^2 = \|f\|{H}^2 - 2 \langle f, g \rangle + \|g\|{H}^2"),
    (SPLIT, rf"\|u + v\|{H}^2 = \|u\|{H}^2 + \|v\|{H}^2"),
    (r"Let $\|w\|_1 \le 1$. ", r"\langle w, x \rangle^2 \le \|x\|_\infty^2"),
    (r"Let $\|z\|_2 = 1$. ", r"z^\top (z z^\top) z = 1"),
    ("", r"\|\frac1n \sum_{i=1}^n x_i\|_2^2 \le \frac1n \sum_{i=1}^n \|x_i\|_2^2"),
    ("", r"\|\E[x]\|_2^2 \le \E[\|x\|_2^2]"),
    ("", r"(A B)^{-1} = B^{-1} A^{-1}"),
    ("", r"(S^{-1} A S)^{-1} = S^{-1} A^{-1} S"),
    (r"Suppose that $A^\top A x = A^\top y$. ", r"x = (A^\top A)^{-1} A^\top y"),
    ("", r"X^+ y = X^\top (X X^\top)^{-1} y"),
    ("", r"\|A^{1/2} x\|_2^2 = x^\top A x"),
    ("", r"\|A^{-1/2} A x\|_2^2 = x^\top A x"),
    ("", r"\|(A + B)^{-1/2} x\|_2^2 = x^\top (A + B)^{-1} x"),
    ("", r"(X_S^\top X_S)^{-1} X_S^\top X_S w = w"),
    ("", array("1 & a", "0 & 1") + array("1 & b", "0 & 1") + " = " + array("1 & a + b", "0 & 1")),
    ("", array("A & B") + array("C", "D") + " = A C + B D"),
    ("", "2 " + array("a & b") + r"^\top - " + array("a", "0") + " = " + array("a", "2 b")),
]
FALSE = [
    (r"Let $U U^\top = I$. ", r"\mathrm{tr}(U (D + I) U^\top) = \mathrm{tr}(D + I)"),
    ("", r"\|u + v\|_{1/2} \le \|u\|_{1/2} + \|v\|_{1/2}"),
    ("", rf"\|A B\|_F \le \|A\|{OP} \|B\|{OP}"),
    ("", r"\|A v\|_1 \le \|A\|_\infty \|v\|_1"),
    (r"Let $X \in \mathbb{R}^{n \times p}$. ", r"\mathrm{tr}((X^\top X)^{-1} X^\top X) = n"),
    ("", r"\mathrm{tr}(X X^\top + I) = \mathrm{tr}(X^\top X + I)"),
    (r"Let $U^\top U = I$. ", r"(U D U^\top + \lambda I)^{-1} = U (D + \lambda I)^{-1} U^\top"),
    ("", rf"{STEP}^t (I - \eta A) x = (I - \eta A) {STEP}^t x"),
    ("", r"\|(A + B)^t (A + B)\|_F = \|(A + B)^{t+1}\|_F"),
    ("", r"\mathrm{sgn}(y)^\top x = \|x\|_1"),
    (IN_D, r"\|x\|_2^2 = \sum_{i=1}^k x_i^2"),
    ("", r"\|x\|_2^2 = \sum_{i=2}^d x_i^2"),
    ("", r"\|x\|_2^2 = \sum_{i \in S} x_i^2"),
    ("", r"2 \|x\|_2^2 = \sum_{i=1}^n x_i^2 + \sum_{i=1}^m x_i^2"),
    ("", r"\sum_{k=1}^n \|x\|_2^2 = \sum_{k=1}^n \sum_{i=1}^k x_i^2"),
    ("", r"\|x\|_1 = \sum_j x_j"),
    ("", r"x^\top A y = \sum_{i,j} x_i A_{ji} y_j"),
    ("", r"\mathrm{tr}(A B) = \sum_{i,j} A_{ij} B_{ij}"),
    ("", r"\|A\|_2^2 = \sum_{i,j} A_{ij}^2"),
    ("", r"(A B)_{ij} = A_{ij} B_{ij}"),
    ("", r"\|x_t\|_2^2 = \sum_{i=1}^d x_{s,i}^2"),
    ("", r"\sum_{\mathbf{x} \in S} \|\mathbf{x}\|_2^2 = |S| \sum_{i=1}^d x_i^2"),
    (ROWS, r"X X^\top = \sum_{i=1}^n x_i x_i^\top"),
    (ROWS, r"X^\top X = \sum_{i=1}^m x_i x_i^\top"),
    (ROWS, r"\sum_{X \in S} X^\top X = |S| \sum_{i=1}^n x_i x_i^\top"),
    ("", r"\|x\|_2 \le \|x\|_\infty"),
    ("", r"\|f\|_\infty \le \|f\|_2"),
    (IN_D, r"\|x\|_1 \le \sqrt{d} \|x\|_\infty"),
    (IN_D, r"\|W x\|_1 \le \sqrt{d} \|W x\|_2"),
    ("", r"\|u \odot v\|_1 = \|u\|_2 \|v\|_2"),
    ("", r"\|u \odot u\|_2 = \|u\|_\infty \|u\|_2"),
    ("", r"\|u \odot v\|_1 \le \|u\|_\infty \|v\|_2"),
    ("", rf"\|A\|_F \le \|A\|{OP}"),
    ("", r"\|A^\top\|_1 = \|A\|_1"),
    ("", rf"\langle A, B \rangle \le \|A\|{OP} \|B\|_F"),
    ("", r"x^\top A x \le \lambda_{\min}(A) \|x\|_2^2"),
    ("", r"\|x\|_{V}^2 = x^\top V^{-1} x"),
    ("", r"|x^\top y| \le \|x\|_{V_s^{-1}} \|y\|_{V_t}"),
    ("", r"|x^\top y| \le \|x\|_{A + B^{-1}} \|y\|_{A + B}"),
    ("", rf"\langle f, g \rangle \le \|f\|{H} \|g\|_2"),
    (SPLIT, r"\|u + v\|_1 = \|u\|_1 + \|v\|_1"),
    (r"Let $u \in V$ and $v \in W^\perp$. ", r"\langle u, v \rangle = 0"),
    (r"Let $\|w\|_2 \le 1$. ", r"\langle w, x \rangle^2 \le \|x\|_\infty^2"),
    (r"Let $\|z\|_2 \le 1$. ", r"z^\top z = 1"),
    ("", r"\|\sum_{i=1}^n x_i\|_2^2 \le \sum_{i=1}^n \|x_i\|_2^2"),
    ("", r"(A B)^{-1} = A^{-1} B^{-1}"),
    ("", r"X (X^\top A X)^{-1} X^\top = A^{-1}"),
    ("", r"X X^+ y = y"),
    ("", r"\|A^{1/2} B^{1/2} x\|_2^2 = x^\top A B x"),
    ("", r"\|A^{-1/2} x\|_2^2 = x^\top A x"),
    ("", r"X_S^\top X_T = X_T^\top X_S"),
    ("", array("A & B") + array("C", "D") + " = C A + D B"),
    ("", array("A & B") + r"^\top = " + array("A", "B")),
    ("", array("a & b", "c & d") + array("0 & 1", "1 & 0") + " = " + array("0 & 1", "1 & 0") + array("a & b", "c & d")),
    ("", array(r"1 & \dots & 1") + array("a", r"\vdots", "b") + r" = a + b"),
    ("", array("A_1 & A_2") + r"^\top = " + array("A_1", "A_2")),
    ("", array("A_1 & A_2") + array("B_1", "B_2") + " = B_1 A_1 + B_2 A_2"),
    ("", r"\langle X, x \rangle = \sum_{i=1}^d x_i^2"),
    (r"Let $x, X \in \mathbb{R}^d$. ", r"\|X\|_2^2 = \sum_{i=1}^d x_i^2"),
    ("", r"\|\mathbf{X}\|_2^2 + \|\mathbf{x}\|_2^2 = 2 \sum_{i=1}^d x_i^2"),
    (SQUARE, r"(A + B)_r = (A)_r + (B)_r"),
    (SQUARE, r"(A B)_{S,S} (B A)_{S,S} = (B A)_{S,S} (A B)_{S,S}"),
    (r"Let $X_t \in \mathbb{R}^{t \times t}$. ", r"\mathrm{tr}(X_s^{-1} X_s) = t"),
    (r"Let $x_1 \in \mathbb{R}^n$ and $x_2 \in \mathbb{R}^m$. ", r"\|x_1\|_1 \le \sqrt{m} \|x_1\|_2"),
    (r"Let $x_i \in \mathbb{R}^{d_i}$. ", r"\|x_j\|_1 \le \sqrt{d_i} \|x_j\|_2"),
    (IN_D, r"\sum_{d=1}^n \|x\|_1 \le \sum_{d=1}^n \sqrt{d} \|x\|_2"),
    (IN_D, r"\max_{x \in \mathbb{R}^n} \|x\|_1 / \|x\|_2 \le \sqrt{d}"),
    ("", r"\mathrm{tr}(\|x\|_2^2 V_t)^2 = \mathrm{tr}(\|x\|_2^4 V_t^2)"),
    ("", r"\mathrm{tr}(X_1^\top X_2) \le \|X_1\|_2 \|X_2\|_2"),
    ("", r"\langle \hat{\Sigma} - \Sigma, \Delta \rangle \le \|\hat{\Sigma} - \Sigma\|_2 \|\Delta\|_2"),
    ("", r"|\Sigma_1 + \Sigma_2| \le |\Sigma_1| + |\Sigma_2|"),
    ("Let $X$ and $Y$ be random variables. ", r"\|X Y\|_2 \le \|X\|_2 \|Y\|_2"),
    ("", r"x^\top A x \ge \lambda_{\min}^+(A) \|x\|_2^2"),
    ("", r"\|f - g\|_\infty \le \|f - g\|_2"),
    ("", r"\|T f\|_2 \le \|T f\|_1"),
    ("", r"\|\nabla u\|_\infty \le \|\nabla u\|_2"),
    ("", r"\|X - \mu\|_2 \le \|X - \mu\|_1"),
    ("", rf"({STEP}^t)^\top {STEP} = {STEP} ({STEP}^t)^\top"),
    ("", r"(I - A)^* (I - A) x = (I - A) (I - A)^* x"),
    ("", r"\frac{d}{dt} \frac{E}{T} = \frac{1}{T} \frac{d}{dt} E"),
    (r"Let $x, y \in \mathbb{R}^d$. ", r"\mathrm{tr}(R_x A R_y B) = \mathrm{tr}(R_x R_y A B)"),
]


@pytest.mark.parametrize(("words", "link"), TRUE)
def test_a_true_step_is_shown(check, words, link):
    assert check(rf"{words}Then \[ {link} \]")[-1].status in ("proved", "conditional")


@pytest.mark.parametrize(("words", "link"), FALSE)
def test_a_false_step_is_not(check, words, link):
    found = check(rf"{words}Then \[ {link} \]")[-1]
    assert (found.status, found.cause) == ("open", "")


def test_a_length_that_is_not_declared_is_a_condition(check):
    assert check(r"\[ \|x\|_2^2 = \sum_{i=1}^k x_i^2 \]")[-1].needs == (r"x \text{ to have } k \text{ entries}",)
