"""Steps among sums, products and extrema, with only rewriting on. Each false one misses one side condition."""

import pytest

from boundcalc.checking.papers.proving.translated import TranslatedProver
from boundcalc.checking.papers.refuting import LinkRefutation


@pytest.fixture(autouse=True)
def by_rewriting_alone(monkeypatch):
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)
    for method in "narrowly", "widely":
        monkeypatch.setattr(TranslatedProver, method, lambda *_, **__: None)


S, P, M, F = r"\sum_{i=1}^n", r"\prod_{i=1}^n", r"\max_{k \in [n]}", r"\sup_{f \in \mathcal{F}}"
LINEAR = r"Let $\mathcal{F} = \{x \mapsto w^\top x : \|w\|_2 \le 1\}$. "
TRUE = [
    rf"{S} (a_i - a_{{i-1}}) = a_n - a_0",
    r"\sum_{t=1}^T \frac{\|w_t - u\|_2^2 - \|w_{t+1} - u\|_2^2}{2 \eta} \le \frac{\|w_1 - u\|_2^2}{2 \eta}",
    rf"\sum_{{i=1}}^{{n+1}} g_i(x) = {S} g_i(x) + g_{{n+1}}(x)",
    rf"\E\big[{F} \sum_{{i=0}}^n f(z_i)\big] = \E\big[{F} \big(f(z_0) + {S} f(z_i)\big)\big]",
    rf"\sum_{{k=0}}^{{n-1}} a_{{k+1}} b_k = {S} a_i b_{{i-1}}",
    rf"\sum_{{i=1}}^m a_i + \sum_{{i=m+1}}^n a_i = {S} a_i",
    rf"\sum_{{i=2}}^n a_i^2 \le {S} a_i^2",
    rf"Let $m \le n$. \[ \sum_{{i=1}}^m a_i^2 \le {S} a_i^2 \]",
    rf"{S} a_i^2 \le \sum_{{i=1}}^\infty a_i^2",
    rf"\prod_{{i=1}}^{{n+1}} a_i = a_{{n+1}} {P} a_i",
    r"\sum_{k=0}^t \rho^{t-k} v_k = \sum_{k=0}^t \rho^k v_{t-k}",
    r"\sum_{j=1}^n a_j - \sum_{j=1, j \ne i}^n a_j = a_i",
    r"\sum_{j \in [n] \setminus \{i\}} a_j = \sum_{j=1}^n a_j - a_i",
    r"\sum_{j \ne i} A_{ij} x_j + A_{ii} x_i = \sum_j A_{ij} x_j",
    rf"\big({S} a_i\big)^2 = {S} a_i^2 + \sum_{{i \ne j}} a_i a_j",
    rf"\big({S} a_i\big)^2 = {S} \big(a_i^2 + \sum_{{j \ne i}}^n a_i a_j\big)",
    r"\sum_{a \in \mathcal{A}} \mathbb{1}\{b_s = a\} g(a) = g(b_s)",
    rf"{S} \sum_{{j=1}}^n \mathbb{{1}}\{{i = j\}} A_{{ij}} = {S} A_{{ii}}",
    rf"{S} a_i \le n {M} a_k",
    rf"{S} a_i \ge n \min_{{k \in [n]}} a_k",
    rf"\big|{S} a_i b_i\big| \le {M} |b_k| \cdot {S} |a_i|",
    rf"{S} a_i^2 b_i \le \big({S} a_i^2\big) {M} b_k",
    rf"\sqrt{{{S} \|u_i\|_2^2}} \le \sqrt{{n}} {M} \|u_k\|_2",
    rf"\sqrt{{\frac1n {S} g(x_i)^2}} \le \sup_{{x \in \mathcal{{X}}}} |g(x)|",
    rf"\log {S} \exp(\lambda u_i) \le \log n + \lambda {M} u_k",
    rf"\log {S} \exp(\lambda u_i) \ge \lambda {M} u_k",
    rf"{M} |a_k| \le {S} |a_i|",
    rf"Let $j \in [n]$. \[ a_j^2 \le {S} a_i^2 \]",
    r"\sum_{i \in S, b_i > 0} a_i^2 \le \sum_{i \in S} a_i^2",
    r"\sup_{\|u\|_2 = 1} g(u) \le \sup_{\|v\|_2 \le 1} g(v)",
    r"\inf_{u \in C, h(u) \le 0} g(u) \ge \inf_{u \in C} g(u)",
    r"|g(\hat\theta)| + |g(\theta_0)| \le 2 \sup_{\theta \in \Theta} |g(\theta)|",
    rf"Let $v \in C$. \[ \min_{{w \in C}} {S} g_i(w) \le {S} g_i(v) \]",
    rf"Let $v = \arg\min_{{w \in C}} {S} g_i(w)$. \[ \min_{{u \in C}} {S} g_i(u) = {S} g_i(v) \]",
    r"\sup_a \E_X[\sup_{a'} g(a', X)] = \E_X[\sup_a g(a, X)]",
    r"\sup_{y \in B} \sup_{x \in A} g(x, y) = \sup_{x \in A} \sup_{y \in B} g(x, y)",
    rf"\exp\big({F} \lambda g(f)\big) = {F} \exp(\lambda g(f))",
    rf"\big({F} |g(f)|\big)^2 = {F} |g(f)|^2",
    r"\exp\big(\inf_u g(u)\big) = \inf_u \exp(g(u))",
    r"\sup_{a_0, a_1} \frac{g(a_0, a_1)}{e^{y}} = e^{-y} \sup_{a_0, a_1} g(a_0, a_1)",
    r"\sup_{f \in -\mathcal{F}} (f(x) - f(y)) = \sup_{f \in \mathcal{F}} (f(y) - f(x))",
    rf"\sup_{{g \in \phi \circ \mathcal{{F}}}} {S} s_i g(z_i) = {F} {S} s_i \phi(f(z_i))",
    rf"\sup_{{\|w\|_2 \le B}} \frac1n {S} s_i \langle w, x_i \rangle = \frac{{B}}{{n}} \big\|{S} s_i x_i\big\|_2",
    r"\max_{\|w\|_\infty = 1} |w^\top v| = \|v\|_1",
    r"\min_{\|w\|_2 \le 1} w^\top A v = -\|A v\|_2",
    rf"{P} (c a_i b_i^2) = \big({P} a_i\big) \big({P} b_i\big)^2 c^n",
    rf"\log {P} \frac{{p_i}}{{q_i}} = {S} (\log p_i - \log q_i)",
    rf"{S} (a_i / b_i)^{{2/3}} b_i = {S} a_i^{{2/3}} b_i^{{1/3}}",
    r"\E\big[\sum_{k=1}^n (\lambda X)^k\big] = \sum_{k=1}^n \lambda^k \E[X^k]",
    rf"{LINEAR}\[ {F} f(v) = \sup_{{\|w\|_2 \le 1}} w^\top v \]",
    rf"Let $\mathcal{{F}} = \{{g_a : a \in A\}}$. \[ {F} {S} f(x_i) = \sup_{{a \in A}} {S} g_a(x_i) \]",
    rf"Let $\mathcal{{F}} = \{{(x, y) \mapsto y h(x) : h \in H\}}$. \[ {F} f(u, v) = \sup_{{h \in H}} v h(u) \]",
    r"Let $C = \{u : \|u\|_1 \le 1\}$. \[ \max_{w \in C} w^\top v = \|v\|_\infty \]",
    r"Let $w_t \in C$ for all $t$. \[ \min_{w \in C} g(w) \le g(w_{t+1}) \]",
    rf"\min_{{p \in \Delta_d}} {S} \langle p, v_i \rangle = \min_{{j \in [d]}} {S} v_i(j)",
    r"Let $p \in \Delta_d$. \[ p^\top v \le \max_{j \in [d]} v_j \]",
    r"Let $p \in \Delta_d$. \[ \sum_{j=1}^d p_j (v_j + y) = y + \sum_{j=1}^d p_j v_j \]",
    r"\max_{p \in \Delta(d)} \|p\|_1^2 = 1",
    rf"Let $n \ge 2$. \[ {S} (a_i - a_{{i-1}}) = a_n - a_0 \]",
    rf"{S} \sum_{{j=i+1}}^n a_{{ij}} = \sum_{{j=2}}^n \sum_{{i=1}}^{{j-1}} a_{{ij}}",
    r"\sum_{a \in A} \sqrt{x_a} \le \sqrt{|A| \sum_{a \in A} x_a}",
    rf"|{M} a_k - {M} b_k| \le {M} |a_k - b_k|",
    r"(1 - a)^{t+1} y = (1 - a) (1 - a)^t y",
    r"\sum_{k=0}^\infty \frac{(u^\top v)^k}{k!} = \exp(u^\top v)",
    r"\sum_{k=2}^\infty \frac{\lambda^k y^k}{k!} = e^{\lambda y} - 1 - \lambda y",
    r"\sum_{k=1}^\infty \|v\|_2 2^{-k} = \|v\|_2",
    r"\sum_{k=0}^{n-1} \rho^k = \frac{1 - \rho^n}{1 - \rho}",
    r"\E[\cos(X - Y)] = \E[\cos X \cos Y] + \E[\sin X \sin Y]",
    r"\cos(2x) = 1 - 2 \sin^2 x",
    r"\E[\cosh X] = \frac12 \E[e^X + e^{-X}]",
    r"(1 + \eta L)^t \|v\|_2 \le \exp(\eta L t) \|v\|_2",
    rf"{P} (1 + a_i^2) \le \exp\big({S} a_i^2\big)",
    r"Let $s \le t$. \[ (1 + \eta)^s \le (1 + \eta)^t \]",
]
FALSE = [
    rf"{S} (a_i - a_{{i-1}}) = a_n - a_1",
    r"\sum_{i=1}^\infty (a_i - a_{i+1}) = a_1",
    r"\sum_{i=1}^{n/2 + 1} a_i = \sum_{i=1}^{n/2} a_i + a_{n/2 + 1}",
    r"\sum_{i=1}^{\tau + 1} \E[X_i] = \E[X_{\tau + 1}] + \sum_{i=1}^{\tau} \E[X_i]",
    rf"\sum_{{i=2}}^n a_i \le {S} a_i",
    rf"\sum_{{i=1}}^m a_i^2 \le {S} a_i^2",
    rf"Let $n < m$. \[ \sum_{{i=1}}^m a_i + \sum_{{i=m+1}}^n a_i = {S} a_i \]",
    r"\sum_{m=1}^d \sum_{i=1}^n a_i = \sum_{m=1}^d \big(\sum_{i=1}^m a_i + \sum_{i=m+1}^n a_i\big)",
    rf"Let $A_i$ be symmetric. \[ \prod_{{i=1}}^{{n+1}} A_i v = A_{{n+1}} {P} A_i v \]",
    r"\sum_{k=1}^t \rho^{t-k} v_k = \sum_{k=1}^t \rho^k v_{t-k}",
    r"\sum_{i=1}^m \sum_{j=1, j \ne i}^n a_j = \sum_{i=1}^m \big(\sum_{j=1}^n a_j - a_i\big)",
    r"\sum_{i \ne j} a_i a_j = \sum_i a_i a_j - a_j^2",
    r"\sum_{r=2}^m \mathbb{1}\{R = r\} g(r) = g(R)",
    r"\sum_{a \in \mathcal{A}} \mathbb{1}\{h(a) = a\} g(a) = g(h(a))",
    rf"{S} a_i b_i \le \big({S} a_i\big) {M} b_k",
    rf"{S} a_i b_i \le \big({S} a_i\big) {M} |b_k|",
    rf"{S} a_i^2 \le n \big({M} a_k\big)^2",
    rf"{S} a_i^2 \ge n \big(\min_{{k \in [n]}} a_k\big)^2",
    rf"{S} a_i \le n \max_{{k \in [m]}} a_k",
    rf"{S} \exp(y u_i) \le n \exp\big(y {M} u_k\big)",
    rf"{M} a_k \le {S} a_i",
    rf"{M} (y a_k) = y {M} a_k",
    rf"\max_{{k \in [m]}} |a_k| \le {S} |a_i|",
    rf"a_j^2 \le {S} a_i^2",
    r"\sum_{i \in S, b_i > 0} a_i \le \sum_{i \in S} a_i",
    r"\sup_{\|u\|_2 \le 1} g(u) \le \sup_{\|u\|_2 = 1} g(u)",
    r"\sup_{0 \le x \le n} g(x) \le \max_{0 \le k \le n} g(k)",
    r"\sup_{u \in C} g(u) \le \sup_{u \in C, h(u) = 0} g(u)",
    r"g(\hat\theta) \le \sup_{\theta \in C} g(\theta)",
    r"Let $\hat\theta \in C$. \[ g(\hat\theta) \le \sup_{\theta \in \Theta} g(\theta) \]",
    r"g(2 \theta) \le \sup_{\theta \in \Theta} g(\theta)",
    r"\E[g(\hat\theta, X)] \le \sup_{\theta \in \Theta} \E[g(\theta, X)]",
    r"Let $v = \arg\min_{w \in C} g(w)$. \[ \min_{w \in D} g(w) = g(v) \]",
    r"Let $v = \arg\min_{w \in C} g(w)$. \[ \max_{w \in C} g(w) = g(v) \]",
    r"\sup_\theta g(w) = g(w)",
    r"\sup_{y \in B} \inf_{x \in A} g(x, y) = \inf_{x \in A} \sup_{y \in B} g(x, y)",
    r"\sup_{y \in B} \sup_{x \le y} g(x, y) = \sup_{x \le y} \sup_{y \in B} g(x, y)",
    rf"\big({F} g(f)\big)^2 = {F} g(f)^2",
    r"\inf_u \exp(u) > 0",
    r"\prod_{i=1}^\infty \frac{1}{1 + a_i^2} > 0",
    r"\sup_{a, x < y} y g(a, x) = y \sup_{a, x < y} g(a, x)",
    r"\sup_{f \in -\mathcal{F}} f(x) = -\sup_{f \in \mathcal{F}} f(x)",
    r"\sup_{f \in -\mathcal{F}} (f(x) + h_f) = \sup_{f \in \mathcal{F}} (h_f - f(x))",
    r"\min_{\|w\|_2 \le 1} |w^\top v| = -\|v\|_2",
    r"\sup_{w \in C, \|w\|_2 \le 1} w^\top v = \|v\|_2",
    r"\sup_{w \in \mathbb{R}_+^d, \|w\|_2 \le 1} w^\top v = \|v\|_2",
    rf"\sup_{{\|w\|_2 \le 1}} {S} |w^\top x_i| = \big\|{S} x_i\big\|_2",
    rf"Let $A_i$ be symmetric. \[ {P} (A_i B_i) = \big({P} A_i\big) \big({P} B_i\big) \]",
    rf"{P} (c a_i) = c {P} a_i",
    rf"{S} \sqrt{{a_i^2}} = {S} a_i",
    rf"Let $a_i < 0$ for all $i$. \[ {S} \sqrt{{a_i b_i}} \sqrt{{a_i / b_i}} = {S} a_i \]",
    r"\sum_{k=1}^\infty \frac{y^k}{k!} = e^y",
    r"\sum_{k=0}^\infty \frac{y^{k+1}}{k!} = e^y",
    r"\sum_{k=0}^\infty 2^k = -1",
    r"\sum_{k=0}^\infty \rho^{k^2} = \frac{1}{1 - \rho}",
    r"Let $x < 0$. \[ (x \cdot x)^a = x^a x^a \]",
    rf"{LINEAR}\[ {F} f(w) = \sup_{{\|w\|_2 \le 1}} w^\top w \]",
    rf"Let $\mathcal{{F}} = \{{x \mapsto a x_1 : a \in A\}}$. \[ {F} f(x_2) = \sup_{{a \in A}} a x_1 \]",
    rf"Let $\mathcal{{F}} = \{{x \mapsto a i : a \in A\}}$. \[ {F} {S} f(x_i) = \sup_{{a \in A}} {S} a i \]",
    r"Let $C = \{u : g(u) \le w\}$. \[ \max_{w \in C} h(w) = \max_{w : g(w) \le w} h(w) \]",
    r"Let $C = \{x : 0 \le x \le n\}$. \[ \max_{k \in C} h(k) = \max_{k : 0 \le k \le n} h(k) \]",
    r"Let $w_t \in D$ for all $t$. \[ \min_{w \in C} g(w) \le g(w_{t+1}) \]",
    r"\min_{p \in \Delta_d} \langle p, v \rangle = \max_{j \in [d]} v_j",
    r"\min_{p \in \Delta_d, p_1 = 0} \langle p, v \rangle = \min_{j \in [d]} v_j",
    r"Let $p \in \Delta_d$. \[ p^\top v \le \max_{j \in [n]} v_j \]",
    r"Let $p \in \Delta_d$. \[ \sum_{j=1}^n p_j = 1 \]",
    rf"{S} \sum_{{j=i-1}}^n a_{{ij}} = \sum_{{j=0}}^n \sum_{{i=1}}^{{j+1}} a_{{ij}}",
    rf"{S} \sum_{{j=i}}^m a_{{ij}} = \sum_{{j=1}}^n \sum_{{i=1}}^j a_{{ij}}",
    r"\sum_{a \in A} \sqrt{x_a} \le \sqrt{\sum_{a \in A} x_a}",
    r"|\min_{k \in [n]} a_k - \min_{k \in [n]} b_k| \le \min_{k \in [n]} |a_k - b_k|",
    r"\cos(x + y) = \cos x \cos y + \sin x \sin y",
    r"(1 - \eta)^n \le \exp(-n \eta)",
    r"(1 + \eta)^{-t} \le \exp(-\eta t)",
    rf"{P} (1 + a_i) \le \exp\big({S} a_i\big)",
    r"Let $s \le t$. \[ \eta^s \le \eta^t \]",
]


def last_link(check, text):
    return check(text if r"\[" in text else rf"\[ {text} \]")[-1]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_step_is_shown(check, text):
    assert last_link(check, text).status in ("proved", "conditional")


@pytest.mark.parametrize("text", FALSE)
def test_a_false_step_is_not(check, text):
    found = last_link(check, text)
    assert (found.status, found.cause) == ("open", "")
