"""Steps among means, suprema and events, with only rewriting on. Each false one misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


F = r"\sup_{f \in \mathcal{F}}"
TRUE = [
    r"\E_\sigma \|v\|_2 \le \sqrt{\E_\sigma \|v\|_2^2}",
    r"\frac{B}{n} \E[\sqrt{S}] \le \frac{B}{n} \sqrt{\E[S]}",
    r"\E[\log X] \le \log \E[X]",
    r"e^{\E[\lambda X]} \le \E[e^{\lambda X}]",
    rf"{F} \E[g(f, X)] \le \E\big[{F} g(f, X)\big]",
    r"\E\big[\inf_{u} g(u, X)\big] \le \inf_{u} \E[g(u, X)]",
    rf"{F} \sum_{{i=1}}^n g_i(f) \le \sum_{{i=1}}^n {F} g_i(f)",
    rf"\E\big[{F} (a(f) - b(f))\big] \le \E\big[{F} a(f)\big] + \E\big[{F} (-b(f))\big]",
    rf"{F} a(f) - {F} b(f) \le {F} (a(f) - b(f))",
    r"\min_{u} (a(u) + b(u)) \ge \min_{u} a(u) + \min_{u} b(u)",
    r"\frac1n \E\big[\sup_{\|w\|_2 \le B} \langle w, v \rangle\big] = \frac{B}{n} \E\|v\|_2",
    r"\sup_{\|w\|_1 \le 2} w^\top v = 2 \|v\|_\infty",
    r"\prod_{i=1}^n \exp(\lambda^2 s_i / 2) = \exp\big(\frac{\lambda^2}{2} \sum_{i=1}^n s_i\big)",
    r"\E[\E[Y \mid X_1, \dots, X_k]] = \E[Y]",
    r"\mathbb{P}(\max_{j \in [p]} |Z_j| \ge t) \le \sum_{j \in [p]} \mathbb{P}(|Z_j| \ge t)",
    r"\mathbb{P}(\exists h \in \mathcal{H}: Z(h) > t) \le \sum_{h \in \mathcal{H}} \mathbb{P}(Z(h) > t)",
    r"\mathbb{P}(\exists s: \|u_s + v_s\|_2 > t) \le \mathbb{P}(\exists s: \|u_s\|_2 + \|v_s\|_2 \ge t)",
    r"\sum_{t=1}^T \mathbb{1}\{A_t = k, U_t \ge m\} \le \sum_{t=1}^T \mathbb{1}\{U_t \ge m\}",
    r"\|W x - W y\|_2 \le \|W\|_{\mathrm{op}} \|x - y\|_2",
    r"\E\|u + v\|_1 \le \E\|u\|_1 + \E\|v\|_1",
]
FALSE = [
    r"\sqrt{\E \|v\|_2^2} \le \E \|v\|_2",
    r"\E_X \|v\|_2 \le \sqrt{\E_Y \|v\|_2^2}",
    r"\log \E[X] \le \E[\log X]",
    rf"\E\big[{F} g(f, X)\big] \le {F} \E[g(f, X)]",
    r"\sup_{u} \E_{X \sim P_u}[g(u, X)] \le \E_{X \sim P_u}\big[\sup_{u} g(u, X)\big]",
    r"\sup_{u \le X} \E[g(u, X)] \le \E\big[\sup_{u \le X} g(u, X)\big]",
    r"\max_{k \in [n]} \sum_{i=1}^k g_i(k) \le \sum_{i=1}^k \max_{k \in [n]} g_i(k)",
    r"\sup_{u \le i} \sum_{i=1}^n g_i(u) \le \sum_{i=1}^n \sup_{u \le i} g_i(u)",
    rf"{F} a(f) + {F} b(f) \le {F} (a(f) + b(f))",
    rf"{F} (a(f) - b(f)) \le {F} a(f) - {F} b(f)",
    rf"{F} (a(f) + b(f)) \le {F} a(f) + \sup_{{f \in \mathcal{{G}}}} b(f)",
    r"\sup_{\|w\|_1 \le 1} \langle w, v \rangle = \|v\|_1",
    r"\sup_{\|w\|_2 \le 1} \langle w, v + w \rangle = \|v + w\|_2",
    r"\sup_{\|W\|_2 \le 1} \langle W, A \rangle = \|A\|_2",
    r"\sup_{\|w\|_2 \le 1, w \ge 0} \langle w, v \rangle = \|v\|_2",
    r"\prod_{i=1}^n \exp(x_i x_i^\top) = \exp\big(\sum_{i=1}^n x_i x_i^\top\big)",
    r"\E[\E[Y \mid X = 1]] = \E[Y]",
    r"\E[\E[Y \mid A]] = \E[Y]",
    r"\E_Q[\E[Y \mid X]] = \E_Q[Y]",
    r"\mathbb{P}(\max_{0 \le s \le 1} Z(s) \ge t) \le \sum_{0 \le s \le 1} \mathbb{P}(Z(s) \ge t)",
    r"\mathbb{P}(\max_{j \in [N]} Z_j \ge t) \le \sum_{j \in [N]} \mathbb{P}(Z_j \ge t)",
    r"\mathbb{P}(\|u + v\|_2 \ge t) \le \mathbb{P}(\|u\|_2 + \|v\|_2 > t)",
    r"\mathbb{P}(\|u + v\|_2 \le t) \le \mathbb{P}(\|u\|_2 + \|v\|_2 \le t)",
    r"\mathbb{P}(X \ge 1 \mid Y) \le \mathbb{P}(X \ge 0 \mid Z)",
    r"\mathbb{1}\{U \ge m\} \le \mathbb{1}\{A = k, U \ge m\}",
    r"\|W x - W y\|_1 \le \|W\|_{\mathrm{op}} \|x - y\|_1",
    r"X \E[Y] \le \E[|X Y|]",
]


@pytest.mark.parametrize("link", TRUE)
def test_a_true_step_is_shown(check, link):
    assert check(rf"\[ {link} \]")[-1].status in ("proved", "conditional")


@pytest.mark.parametrize("link", FALSE)
def test_a_false_step_is_not(check, link):
    found = check(rf"\[ {link} \]")[-1]
    assert (found.status, found.cause) == ("open", "")


def test_an_inequality_on_an_event_gives_no_inclusion(check):
    body = r"With probability at least $1/2$, \[ X \le Y. \] Hence \[ \mathbb{P}(X \ge t) \le \mathbb{P}(Y \ge t). \]"
    assert check(body)[-1].status == "open"
