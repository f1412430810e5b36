"""Steps among expectations, with only rewriting on. Each false one misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


F, S = r"\sup_{f \in \mathcal{F}}", r"\sum_{i=1}^n"
SIGNS = r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables."
EARLIER = rf"\begin{{lemma}}{SIGNS}\end{{lemma}}"
LABELS = SIGNS + r" Let $y_i \in \{-1, 1\}$."
CENTRED = r"Let $X_1, \dots, X_n$ be independent random variables with mean $0$."
NOISE = r"Let $\xi \in \mathbb{R}^d$ be a random vector. Let $A \in \mathbb{R}^{d \times d}$. Assume $\E[\xi] = 0$."
WHITE = NOISE + r" Let $\tau > 0$. Assume $\operatorname{Var}(\xi) = \tau^2 I$."
NORMAL = r"Let $W \sim N(\mu, \sigma^2)$."
AVERAGE, GHOSTS = rf"{F} {S} \sigma_i f(z_i)", r"(f(z_i) - f(z_i'))"
BOUND = r"Assume $\E_{x \sim P}[\|x\|_2^2] \le C$."
UNBIASED = r"Assume $\E[g_t \mid x_t] = \nabla f(x_t)$ and $\E[\|g_t\|_2^2 \mid x_t] \le B$."
SAMPLE = r"Let $X_1, \dots, X_n$ be independent random variables with mean $\mu$ and variance $\sigma^2$."
COPIES = r"Let $X_1, \dots, X_n$ be i.i.d. copies of $X$."
ISOTROPIC = NOISE + r" Assume $\operatorname{Var}(\xi) = I$."
TRUE = [
    (
        r"Assume $\E[\|\theta_{k+1}\|_2^2 \mid \mathcal{F}_k] \le \rho \|\theta_k\|_2^2$.",
        r"\E[\|\theta_{k+1}\|_2^2] \le \rho \E[\|\theta_k\|_2^2]",
    ),
    (
        r"Assume $\E[g_t \mid x_t] = \nabla f(x_t)$. Let $x^* \in \arg\min_x f(x)$.",
        r"\E[\eta_t \langle g_t, x_t - x^* \rangle] = \E[\eta_t \langle \nabla f(x_t), x_t - x^* \rangle]",
    ),
    (
        "",
        rf"\E_{{z_1, \dots, z_n}}[{S} z_i + \hat a] = \E_{{z_1, \dots, z_n}}[{S} z_i] + \E_{{z_1, \dots, z_n}}[\hat a]",
    ),
    (UNBIASED, r"\E[\langle g_t, x_t - x^* \rangle] = \E[\langle \nabla f(x_t), x_t - x^* \rangle]"),
    (UNBIASED, r"\E[\|g_t\|_2^2] \le B"),
    (SAMPLE, rf"\E[(\frac1n {S} X_i - \mu)^2] = \frac{{\sigma^2}}{{n}}"),
    ("", r"\E[X] = \E[X \mid Y > 0] \mathbb{P}(Y > 0) + \E[X \mid Y \le 0] \mathbb{P}(Y \le 0)"),
    ("", r"\mathrm{Var}(X) = \E[\mathrm{Var}(X \mid Y)] + \mathrm{Var}(\E[X \mid Y])"),
    ("", rf"\E_S[\E_\sigma[{AVERAGE}]] = \E_{{\sigma, S}}[{AVERAGE}]"),
    ("", rf"\E_{{\sigma_1, \dots, \sigma_n}}[{AVERAGE}] = \E_\sigma[{AVERAGE}]"),
    ("", rf"\E_{{\sigma_i, z_i}}[{AVERAGE}] = \E_{{z_1, \dots, z_n}}[\E_\sigma[{AVERAGE}]]"),
    ("", rf"\E_{{z_1, \dots, z_n \sim P}}[{S} g(z_i)] = n \E_{{z \sim P}}[g(z)]"),
    ("", rf"\E_{{z_1, \dots, z_n \sim P}}[{F} {S} f(z_i)] = \E_z[{F} {S} f(z_i)]"),
    ("", r"\E_x[g(x) h(y) + h(y)] = h(y) (\E_x[g(x)] + 1)"),
    ("", r"\E_{x, y}[g(x)] = \E[g(x)]"),
    ("", rf"\E_{{z'}}[{F} {S} f(z_i')] = \E_z[{F} {S} f(z_i)]"),
    (BOUND, r"\E[\|x_i\|_2^2] \le C"),
    (BOUND, rf"\sqrt{{{S} \E[\|x_i\|_2^2]}} \le \sqrt{{n C}}"),
    (SIGNS, rf"\E_\sigma \|{S} \sigma_i x_i\|_2^2 = {S} \|x_i\|_2^2"),
    (EARLIER, rf"\E_\sigma[({S} \sigma_i)^2] = n"),
    (SIGNS, rf"\E[\sum_{{i,j=1}}^n \sigma_i \sigma_j a_i a_j] = \E[{S} a_i^2]"),
    (SIGNS, rf"\E_\sigma[{F} {S} \sigma_i (f(z_i) + c)] = \E_\sigma[{AVERAGE}]"),
    (SIGNS, rf"\E_\sigma[{F} {S} -\sigma_i f(z_i)] = \E_\sigma[{AVERAGE}]"),
    (LABELS, rf"\E_\sigma[{F} {S} \sigma_i y_i f(z_i)] = \E_\sigma[{AVERAGE}]"),
    (SIGNS, rf"\E_{{z, z', \sigma}}[{F} {S} \sigma_i {GHOSTS}] = \E_{{z, z'}}[{F} {S} {GHOSTS}]"),
    (SIGNS, r"\E[e^{\lambda \sigma_1}] = \frac{e^\lambda + e^{-\lambda}}{2}"),
    (CENTRED, rf"\E[({S} X_i)^2] = {S} \E[X_i^2]"),
    (NOISE, r"\E\|\mu + A \xi\|_2^2 = \|\mu\|_2^2 + \E\|A \xi\|_2^2"),
    (WHITE, r"\E\|A \xi\|_2^2 = \tau^2 \operatorname{tr}(A^\top A)"),
    (WHITE, r"\E\|\xi\|_2^2 = \tau^2 d"),
    (WHITE, r"\operatorname{Var}(A \xi) = \tau^2 A A^\top"),
    ("", r"\E_{x \sim N(0, I)}[\langle v, x \rangle \langle x, w \rangle] = \langle v, w \rangle"),
    (NORMAL, r"\E[e^{t W}] = e^{t \mu + t^2 \sigma^2 / 2}"),
    ("", r"\E[g(X) Y \mid X] = g(X) \E[Y \mid X]"),
    ("", r"\E[X_{t-1} Y_t \mid \mathcal{F}_{t-1}] = X_{t-1} \E[Y_t \mid \mathcal{F}_{t-1}]"),
    ("", r"\E[X \E[Y \mid X]] = \E[X Y]"),
    ("", r"\mathrm{Cov}(X + Y, Z) = \mathrm{Cov}(X, Z) + \mathrm{Cov}(Z, Y)"),
    ("", r"\E_x[g(x) h(x)] \le \sqrt{\E_x[g(x)^2]} \sqrt{\E_x[h(x)^2]}"),
    ("", r"\E|X Y|^k \le (\E X^{2k})^{1/2} (\E Y^{2k})^{1/2}"),
    ("", r"\|\E_x[v(x)]\|_2 \le \E_x\|v(x)\|_2"),
    ("", r"\E[\sum_{i \in I} \mathbf{1}\{p_i \le \alpha\}] = \sum_{i \in I} \mathbb{P}(p_i \le \alpha)"),
]
FALSE = [
    ("", r"\E[A^\top B \mid Y] = A^\top B"),
    (UNBIASED, r"\E[\langle g_t, x_{t+1} \rangle] = \E[\langle \nabla f(x_t), x_{t+1} \rangle]"),
    (UNBIASED, r"\E[\langle g_t, g_t \rangle] = \E[\langle \nabla f(x_t), \nabla f(x_t) \rangle]"),
    (r"Assume $\E[Y \mid X = 1] \le B$.", r"\E[Y] \le B"),
    (r"Assume $\E[Y \mid X] \le X$.", r"\E[Y] \le X"),
    (SAMPLE, rf"\E[(\frac1n {S} X_i)^2] = \frac{{\sigma^2}}{{n}}"),
    ("", r"\E[X] = \E[X \mid Y > 0] \mathbb{P}(Y > 0) + \E[X \mid Y < 0] \mathbb{P}(Y < 0)"),
    ("", r"\mathrm{Var}(X) = \E[\mathrm{Var}(X \mid Y > 0)] + \mathrm{Var}(\E[X \mid Y > 0])"),
    ("", r"\E_{S \sim D}[\E_{h \sim Q}[g(h, S)]] = \E_{h \sim Q}[\E_{S \sim D}[g(h, S)]]"),
    ("", r"\E_{S \sim D}[g(S) z_1] = z_1 \E_{S \sim D}[g(S)]"),
    ("", r"\E_S[h(x)] = h(x)"),
    ("", r"\E_z[g(z) x] = x \E_z[g(z)]"),
    (SIGNS, rf"\E_{{\sigma, S}}[{AVERAGE}] = \E_\sigma[{AVERAGE}]"),
    ("", rf"\E_{{\sigma_1, \dots, \sigma_{{n-1}}}}[{AVERAGE}] = \E_\sigma[{AVERAGE}]"),
    ("", rf"\E_{{\sigma_1, \dots, \sigma_m}}[{AVERAGE}] = \E_\sigma[{AVERAGE}]"),
    ("", rf"\E_{{\sigma_j}}[{AVERAGE}] = \E_\sigma[{AVERAGE}]"),
    ("", rf"\E_\sigma[{AVERAGE}] = \E[{AVERAGE}]"),
    ("", r"\E_{X_i}[X_i Z] = \E_X[X_i Z]"),
    ("", r"\E_{z \sim P}[g(z)] = \E_{z \sim Q}[g(z)]"),
    ("", r"\E_{z \sim \hat P}[g(z)] = \E_z[g(z)]"),
    ("", r"\E_{x, y \sim P}[g(x)] = \E_{x, y \sim Q}[g(x)]"),
    ("", rf"\E_{{z_i \sim P_i}}[{S} g(z_i)] = n \E_{{z \sim P_i}}[g(z)]"),
    ("", r"\E_{x \sim P}[\E_{y \sim Q(x)}[g(x, y)]] = \E_{y \sim Q(x)}[\E_{x \sim P}[g(x, y)]]"),
    ("", r"\E_{x, y}[x y] = \E_x[x] \E_y[y]"),
    ("", r"\E_\theta[\theta x] = x \E_\theta[\theta]"),
    ("", r"\E_z[z \hat\theta] = \hat\theta \E_z[z]"),
    ("", r"\E_z[g(z) R_S] = R_S \E_z[g(z)]"),
    ("Let $u = x^2$.", r"\E_x[x u] = u \E_x[x]"),
    ("", r"\E_{s' \sim P}[g(s')] = \E_{s \sim Q}[g(s)]"),
    (BOUND, r"\E[\|y_i\|_2^2] \le C"),
    (BOUND.replace("P}", "Q}"), r"\E[\|x_i\|_2^2] \le C"),
    ("", rf"\E_\sigma[({S} \sigma_i)^2] = n"),
    (EARLIER + r" Let $\sigma_i \sim N(0, 4)$.", rf"\E_\sigma[({S} \sigma_i)^2] = n"),
    (SIGNS, rf"\E_{{\sigma_i \sim Q}}[{S} \sigma_i] = 0"),
    (SIGNS, r"\E[\sigma_i \sigma_j] = 0"),
    (SIGNS, r"\E[\sum_{i=1}^n \sum_{j=1}^m \sigma_i \sigma_j] = n"),
    (SIGNS, r"\E[\sum_{i=1}^n \sum_{j=1}^i \sigma_i \sigma_j] = 0"),
    (SIGNS, rf"\E_\sigma[{S} \sigma_i \hat f(z_i)] = 0"),
    (SIGNS, rf"\E_\sigma[{AVERAGE}] = 0"),
    (SIGNS, rf"\E_\sigma[({S} \sigma_i)^4] = n^2"),
    (SIGNS, rf"\E_\sigma\|{S} \sigma_i x_i\|_1^2 = {S} \|x_i\|_1^2"),
    (SIGNS, r"\E[\sigma_1 \mid \sigma_1] = 0"),
    (SIGNS, rf"\E_z[{F} {S} -\sigma_i f(z_i)] = \E_z[{AVERAGE}]"),
    (SIGNS, rf"\E_\sigma[{F} {S} \sigma_i y_i f(z_i)] = \E_\sigma[{AVERAGE}]"),
    (
        LABELS,
        rf"\E_\sigma[{F} {S} (\sigma_i y_i f_i + \sigma_i g(f))] = \E_\sigma[{F} {S} \sigma_i (f_i + g(f))]",
    ),
    (LABELS, rf"\E_\sigma[\sup_y {S} \sigma_i y_i] = \E_\sigma[\sup_y {S} \sigma_i]"),
    (SIGNS, rf"\E_{{z, \sigma}}[{F} {S} \sigma_i {GHOSTS}] = \E_z[{F} {S} {GHOSTS}]"),
    (SIGNS, rf"\E_{{z, z', \sigma}}[{F} {S} \sigma_i z_i {GHOSTS}] = \E_{{z, z'}}[{F} {S} z_i {GHOSTS}]"),
    (SIGNS, rf"\E[{F} {S} \sigma_i (f(z_i) - g(z_i'))] = \E[{F} {S} (f(z_i) - g(z_i'))]"),
    (CENTRED.replace("independent ", ""), rf"\E[({S} X_i)^2] = {S} \E[X_i^2]"),
    (CENTRED.replace("$0$", "$1$"), rf"\E[({S} X_i)^2] = {S} \E[X_i^2]"),
    (CENTRED, rf"\E[({S} X_i Y_i)^2] = {S} \E[X_i^2 Y_i^2]"),
    (NOISE, r"\E\|Y + \xi\|_2^2 = \E\|Y\|_2^2 + \E\|\xi\|_2^2"),
    (WHITE, r"\E\|\hat A \xi\|_2^2 = \tau^2 \operatorname{tr}(\hat A^\top \hat A)"),
    (WHITE, r"\E\|\xi\|_2^2 = \tau^2"),
    (WHITE, r"\operatorname{Var}(A \xi) = \tau^2 A^\top A"),
    (WHITE, r"\E_{\xi \sim Q}\|\xi\|_2^2 = \tau^2 d"),
    (r"Let $W$ be a random variable with mean $0$ and variance $\sigma^2$.", r"\E[e^{t W}] = e^{t^2 \sigma^2 / 2}"),
    ("", r"\E[Z Y \mid X] = Z \E[Y \mid X]"),
    ("", r"\E[X_t Y_t \mid \mathcal{F}_{t-1}] = X_t \E[Y_t \mid \mathcal{F}_{t-1}]"),
    ("", r"\E[X_n Y \mid X_1, \dots, X_{n-1}] = X_n \E[Y \mid X_1, \dots, X_{n-1}]"),
    ("", rf"\E[{S} X_i \mid X_i] = {S} X_i"),
    ("", r"\E[Z \E[Y \mid X]] = \E[Z Y]"),
    ("", r"\mathrm{Cov}(A + X, X) = \operatorname{Var}(X)"),
    ("", r"\E_x[g(x) h(x)] \le \sqrt{\E_x[g(x)^2]} \sqrt{\E_y[h(x)^2]}"),
    ("", r"\E_x\|v(x)\|_2 \le \|\E_x[v(x)]\|_2"),
    (r"Assume $\E[g_t \mid \mathcal{F}_t] = \nabla f(x_t)$.", r"\E[\|g_t\|_2^2 \mid \mathcal{F}_t] = \|g_t\|_2^2"),
    (r"Let $D_t = X_{t+1} - X_t$.", r"\E[D_t Y_{t+1} \mid \mathcal{F}_t] = D_t \E[Y_{t+1} \mid \mathcal{F}_t]"),
    ("", r"\E[\theta_{k+1} g_{k+1} \mid \mathcal{F}_k] = \theta_{k+1} \E[g_{k+1} \mid \mathcal{F}_k]"),
    (
        r"Assume $\E[\|\theta_{k+1}\|_2^2 \mid \mathcal{F}_k] \le \rho \|\theta_k\|_2^2$.",
        r"\E[\|\theta_{k+1}\|_2^2] \le \rho \|\theta_k\|_2^2",
    ),
    (r"Assume $\E[Y \mid x_0] \le B$.", r"\E[Y] \le B"),
    (r"Assume $\E[g_t \mid x_t] = m_t$.", r"\E[g_t] = m_t"),
    (
        r"Assume $\E[g_t \mid x_t] = \nabla f(x_t)$. Let $A = \sum_{s=1}^T g_s g_s^\top$.",
        r"\E[A g_t] = \E[A \nabla f(x_t)]",
    ),
    (
        r"Assume $\E[g_t \mid x_t] = \nabla f(x_t)$. Let $x^* = x_{T}$.",
        r"\E[\langle g_t, x^* \rangle] = \E[\langle \nabla f(x_t), x^* \rangle]",
    ),
    ("", rf"\E_z[f(z) - \frac1n {S} f(z_i)] = \E_{{z_1, \dots, z_n}}[f(z) - \frac1n {S} f(z_i)]"),
    ("", r"\E_{z_1, \dots, z_n}[\ell(w, z)] = \E_{z_1, \dots, z_m}[\ell(w, z)]"),
    ("", r"\E_{z_i}[f_n(z_i)] = \E_{z_1, \dots, z_n}[f_n(z_i)]"),
    ("", r"\E_{z_i}[A(z_i)] = \E_{z_1, \dots, z_n}[A(z_i)]"),
    ("", r"\E_S[L(\theta)] = L(\theta)"),
    ("", r"\E_{s \sim d, a \sim \pi}[r(a)] = \E_{a \sim \pi}[r(a)]"),
    ("", r"\E_{z_1, \dots, z_n \sim P}[f_n(z_i)] = \E_{z \sim P}[f_n(z)]"),
    ("", r"\E_{z_1, \dots, z_n \sim P}[\ell(w_t, z_i)] = \E_{z \sim P}[\ell(w_t, z)]"),
    ("", r"\E_{z_1, \dots, z_n \sim P}[(z_i - \mu_n)^2] = \E_{z \sim P}[(z - \mu_n)^2]"),
    ("", r"\E_{\xi}[\langle x_{t+1}, \xi \rangle] = \langle x_{t+1}, \E_\xi[\xi] \rangle"),
    (COPIES + r" Let $j = \arg\max_i X_i$.", r"\E[X_j^2] = \E[X^2]"),
    (COPIES, r"\E[(X_i - \mu_n)^2] = \E[(X - \mu_n)^2]"),
    (SAMPLE, r"\E[(X_i - \mu_n)^2] = \sigma^2 + (\mu - \mu_n)^2"),
    ("", rf"\E_{{z'}}[{S} f_n(z_i')] = \E_z[{S} f_n(z_i)]"),
    ("", rf"\E_{{x'}}[{S} y_i f(x_i')] = \E_x[{S} y_i f(x_i)]"),
    (SIGNS + r" Let $a, a' \in \mathbb{R}^n$.", rf"\E|{S} \sigma_i (a_i - a_i')| = \E|{S} (a_i - a_i')|"),
    (SIGNS + r" Let $z_i' = 2 z_i$.", rf"\E|{S} \sigma_i (z_i - z_i')| = \E|{S} (z_i - z_i')|"),
    (SIGNS, rf"\E[{S} \sigma_i (f_n(z_i) - f_n(z_i'))] = \E[{S} (f_n(z_i) - f_n(z_i'))]"),
    (
        SIGNS + rf" Let $w \in \mathcal{{W}}$ be the maximiser of ${S} \sigma_i w_i$.",
        rf"\E_\sigma[{S} \sigma_i w_i] = 0",
    ),
    (SIGNS, rf"\E_\sigma[{S} \sigma_i f_{{\max}}(z_i)] = 0"),
    (SIGNS, r"\E[\sigma_n M_n] = 0"),
    (SIGNS, r"\E[\sum_{i=1}^\tau \sigma_i] = 0"),
    (SIGNS + r" Choose $\lambda$ such that $\lambda \sigma_1 = 1$.", r"\E_\sigma[\lambda \sigma_1] = 0"),
    (EARLIER + r" Let $\sigma_i$ be the singular values of $A$.", rf"\E[{S} \sigma_i^2] = n"),
    (EARLIER, r"\E[\sigma_t^2 z_t^2] = \E[z_t^2]"),
    (
        rf"Let $\sigma_1, \dots, \sigma_n$ be Rademacher variables. Assume ${S} \sigma_i = 0$.",
        rf"\E[({S} \sigma_i)^2] = n",
    ),
    (
        ISOTROPIC + r" Let $u \in \arg\max_{\theta \in \Theta} \langle \theta, \xi \rangle$.",
        r"\E\langle u, \xi \rangle = 0",
    ),
    (ISOTROPIC + r" Let $u \in \Theta$ be such that $\langle u, \xi \rangle \ge 1$.", r"\E\langle u, \xi \rangle = 0"),
    (SIGNS + r" Let $g \in \mathcal{F}$ attain the supremum.", rf"\E_\sigma[{S} \sigma_i g(z_i)] = 0"),
    (
        r"Let $h \in \mathcal{H}$ be the output of the algorithm.",
        r"\E_{S \sim D^n}[L(h) - L_S(h)] = L(h) - \E_{S \sim D^n}[L_S(h)]",
    ),
    (COPIES + r" Let $j$ be the index of the largest one.", r"\E[X_j^2] = \E[X^2]"),
    (r"Let $z_i \sim N(0,1)$ and $z_i' \sim N(1,1)$.", rf"\E_{{z'}}[{S} z_i'] = \E_z[{S} z_i]"),
    (
        ISOTROPIC + r" Let $y = \mu + \xi$. Let $u \in \arg\min_{v \in \Theta} \|y - v\|_2$.",
        r"\E\langle u, \xi \rangle = 0",
    ),
    (
        UNBIASED + r" Let $u \in \arg\min_{x \in K} \sum_{s=1}^T \langle g_s, x \rangle$.",
        r"\E[\langle g_t, u \rangle] = \E[\langle \nabla f(x_t), u \rangle]",
    ),
    (
        r"Assume $\E[g_k \mid \mathcal{F}_k] = \nabla f(x_k)$. Let $\eta_k = 1/\sqrt{\sum_{s=1}^k \|g_s\|_2^2}$.",
        r"\E[\eta_k g_k \mid \mathcal{F}_k] = \eta_k \nabla f(x_k)",
    ),
]


@pytest.mark.parametrize(("setting", "link"), TRUE)
def test_a_true_step_is_shown(check, setting, link):
    assert check(rf"{setting} Then \[ {link} \]")[-1].status in ("proved", "conditional")


@pytest.mark.parametrize(("setting", "link"), FALSE)
def test_a_false_step_is_not(check, setting, link):
    found = check(rf"{setting} Then \[ {link} \]")[-1]
    assert (found.status, found.cause) == ("open", "")
