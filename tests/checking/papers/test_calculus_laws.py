"""Derivatives and integrals, with only rewriting on. Each false step misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


SPACE = r"Let $A, B \in \mathbb{R}^{d \times d}$ and $b, w, u \in \mathbb{R}^d$. "
RIDGE = SPACE + r"Define $F(w) = \|A w - b\|_2^2 + \lambda \|w\|_2^2$. "
LOGISTIC = r"Define $F(w) = \sum_{i=1}^n \log(1 + e^{-y_i w^\top x_i})$. "
SQUARES = SPACE + r"Define $g(w) = \langle w \odot w, b \rangle$. Define $F(w) = (g(w) - 1)^2$. "
BEST = r"Let $\hat{w} = \operatorname{argmin}_{%s} F(w)$. \[ 0 = \nabla F(\hat{w}) \]"
TRUE = [
    RIDGE + r"\[ \nabla F(u) = 2 A^\top (A u - b) + 2 \lambda u \]",
    RIDGE + r"\[ \nabla F(2 u) = 2 A^\top (2 A u - b) + 4 \lambda u \]",
    LOGISTIC + r"\[ \nabla F(w) = -\sum_{i=1}^n \frac{y_i e^{-y_i w^\top x_i}}{1 + e^{-y_i w^\top x_i}} x_i \]",
    SQUARES + r"\[ \nabla F(u) = 4 (g(u) - 1) (b \odot u) \]",
    SPACE + r"\[ \nabla_w (w^\top A w) = (A + A^\top) w \]",
    SPACE + r"\[ \nabla_w (b^\top w \, u^\top w) = (u^\top w) b + (b^\top w) u \]",
    SPACE + r"\[ \nabla_A \operatorname{tr}(B A) = B^\top \]",
    SPACE + r"\[ \nabla_A \log \det(A) = (A^{-1})^\top \]",
    r"\[ \frac{d}{dx} (x^3 e^{2 x}) = (3 x^2 + 2 x^3) e^{2 x} \]",
    r"\[ \frac{d^2}{dx^2} (x \log x) = \frac{1}{x} \]",
    r"Define $h(x) = x / (1 + x)$. \[ \frac{1}{(1 + z)^2} + h(z) = h'(z) + h(z) \]",
    r"\[ \frac{d}{dt} F(w(t)) = \langle \nabla F(w(t)), \dot{w}(t) \rangle \]",
    r"\[ \frac{d}{dt} \|w(t)\|_2^2 = 2 \langle w(t), \dot{w}(t) \rangle \]",
    r"\[ p(x) \nabla \log p(x) = \nabla p(x) \]",
    r"\[ \nabla^2 \log p(x) = \frac{\nabla^2 p(x)}{p(x)} - \frac{\nabla p(x) \nabla p(x)^\top}{p(x)^2} \]",
    r"\[ \nabla 3 = 0 \]",
    r"\[ \nabla_\theta \int q(z, \theta) \, dz = \int \nabla_\theta q(z, \theta) \, dz \]",
    RIDGE + r"\[ \nabla^2 F(u) = 2 A^\top A + 2 \lambda I \]",
    r"Define $F(w) = \sum_{i=1}^n e^{w^\top x_i}$. \[ \nabla^2 F(w) = \sum_{i=1}^n e^{w^\top x_i} x_i x_i^\top \]",
    SPACE + r"\[ \nabla_w^2 (b^\top w \, u^\top w) = b u^\top + u b^\top \]",
    SPACE + r"\[ \frac{\partial}{\partial w_j} \|A w\|_2^2 = 2 (A^\top A w)_j \]",
    r"Suppose $\frac{d}{dt} e^{y(t)} = g(t)$. \[ e^{y(2)} - e^{y(1)} = \int_1^2 g(s) \, ds \]",
    r"Define $h(x) = x^3$. \[ 6 z + h(z) = h''(z) + h(z) \]",
    BEST % "w",
    BEST % r"w \in \mathbb{R}^d",
    r"\[ \int_a^b \frac{d}{ds} \log g(s) \, ds = \log g(b) - \log g(a) \]",
    r"\[ \int_0^t \dot{w}(s) \, ds = w(t) - w(0) \]",
    r"\[ \int_0^r \sqrt{\frac{d}{n u}} \, du = 2 \sqrt{r} \sqrt{\frac{d}{n}} \]",
    r"\[ \int_r^1 \frac{3}{u} \, du = 3 \log(1/r) \]",
    r"\[ \int_0^\infty \mathbb{1}\{s < |Z|\} \, ds = |Z| \]",
    r"\[ \int_a^b g(s) \, ds + \int_b^c g(s) \, ds = \int_a^c g(s) \, ds \]",
]
FALSE = [
    RIDGE + r"\[ \nabla F(u) = 2 A (A u - b) + 2 \lambda u \]",
    RIDGE + r"\[ \nabla F(2 u) = 4 A^\top (2 A u - b) + 8 \lambda u \]",
    RIDGE + r"\[ \nabla^2 F(u) = 2 A^\top (A u - b) + 2 \lambda u \]",
    SPACE + r"\[ \nabla_w (w^\top A w) = 2 A w \]",
    SPACE + r"\[ \nabla_w \|w\|_1^2 = 2 w \]",
    SPACE + r"\[ \nabla_A \|A\|_2^2 = 2 A \]",
    SPACE + r"\[ \nabla_A \operatorname{tr}(B A) = B \]",
    SPACE + r"\[ \nabla_A \log \det(A) = A^{-1} \]",
    SPACE + r"Define $f_\theta(x) = \theta^\top x$. \[ \nabla f_\theta(u) = \theta \]",
    r"Let $y = x^2$. \[ \frac{d}{dx} (x y) = y \]",
    r"\[ \frac{d}{dt} \|w\|_2^2 = 0 \]",
    r"\[ \frac{d}{dx} x^x = x \cdot x^{x - 1} \]",
    r"\[ \frac{d}{dt} (t \E[X]) = \E[X] \]",
    r"\[ \frac{\partial}{\partial w_1} (w_1 w_j) = w_j \]",
    r"\[ \frac{\partial}{\partial w_i} \sum_{i=1}^n w_i^2 = \sum_{i=1}^n 2 w_i \]",
    r"\[ \frac{d}{dx} \sum_{i=1}^x i x = \sum_{i=1}^x i \]",
    r"Define $h(x) = \log f(2 x)$. \[ \nabla h(x) = \frac{\nabla f(2 x)}{f(2 x)} \]",
    r"Define $h(x) = \log f(g(x))$. \[ \nabla h(x) = \frac{\nabla f(g(x))}{f(g(x))} \]",
    r"\[ \nabla^2 \log p(x) = \frac{\nabla^2 p(x)}{p(x)} \]",
    r"\[ \nabla_\theta \int_0^\theta q(z, \theta) \, dz = \int_0^\theta \nabla_\theta q(z, \theta) \, dz \]",
    r"\[ \nabla_z \int q(z, \theta) \, dz = \int \nabla_z q(z, \theta) \, dz \]",
    r"Here $A^\top$ is a transpose. \[ \frac{d}{dt} A(t)^2 = 2 A(t) \dot{A}(t) \]",
    r"Let $r < 0$. \[ \int_0^r \sqrt{u^2} \, du = r^2 / 2 \]",
    BEST % r"w \in \mathbb{R}^+",
    SPACE + r"\[ \nabla_w^2 (b^\top w \, u^\top w) = 2 b u^\top \]",
    RIDGE + r"\[ \nabla^2 F(u) = 2 A A^\top + 2 \lambda I \]",
    SPACE + r"\[ \frac{\partial}{\partial w_j} (w_j \|w\|_2^2) = 2 w_j (w)_j \]",
    r"Let $y = x^2$. \[ \frac{d}{dy} (x y) = x \]",
    r"Let $t = 1$. Suppose $\frac{d}{dt} e^{y(t)} = g(t)$. \[ e^{y(2)} - e^{y(1)} = \int_1^2 g(s) \, ds \]",
    r"Suppose $\frac{d}{dt} e^{y(t)} = s g(t)$. \[ e^{y(2)} - e^{y(1)} = \int_1^2 s g(s) \, ds \]",
    SPACE + r"\[ \|\nabla_w^2 (w^\top w)\|_F = 2 \]",
    r"\[ \nabla_\theta \log \pi = 0 \]",
    SPACE + r"Define $F(w) = \|w\|_2^2$. \[ \nabla_{w_1} F(w) = 2 w \]",
    r"Let $\hat{w} = \operatorname{argmin}_{w} F(w)$. \[ 0 = \nabla_\lambda F(\hat{w}) \]",
    r"\[ \nabla_X \E[f(X, \theta)] = \E[\nabla_X f(X, \theta)] \]",
    BEST % r"w \in \mathcal{C}",
    BEST % r"\|w\| \le 1",
    BEST % r"w \in \mathbb{R}_+^d",
    r"\[ \int_0^1 \frac{\partial}{\partial t} f(x(t), t) \, dt = f(x(1), 1) - f(x(0), 0) \]",
    r"\[ \int_0^1 g'(2 s) \, ds = g(2) - g(0) \]",
    r"\[ \int_0^1 \frac{1}{u^2} \, du = -1 \]",
    r"\[ \int_{-1}^1 \sqrt{u^2} \, du = 0 \]",
    r"\[ \int_1^\infty u \, du = -\frac{1}{2} \]",
    r"\[ \int_0^\infty \mathbb{1}\{s < Z\} \, ds = Z \]",
    r"\[ \int_a^b g(s) \, ds + \int_b^c h(s) \, ds = \int_a^c g(s) \, ds \]",
]


@pytest.mark.parametrize("body", TRUE)
def test_a_true_step_is_shown(check, body):
    assert check(body)[-1].status in ("proved", "conditional")


@pytest.mark.parametrize("body", FALSE)
def test_a_false_step_is_not(check, body):
    found = check(body)[-1]
    assert (found.status, found.cause) == ("open", "")


@pytest.mark.parametrize(
    ("body", "need"),
    [
        (r"\[ \frac{d}{d\theta} (\theta p(1)) = p(1) \]", r"p \text{ not to vary with } \theta"),
        (r"\[ \int_0^1 x u \, dx = \frac{u}{2} \]", r"u \text{ not to vary with } x"),
    ],
)
def test_what_is_held_fixed_is_among_the_needs(check, body, need):
    assert need in check(body)[-1].needs
