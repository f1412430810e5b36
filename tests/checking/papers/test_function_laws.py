"""Steps that use a stated property of a function, with only rewriting on. Each false one misses one side condition."""

import pytest

pytestmark = pytest.mark.usefixtures("by_rewriting_alone")


CONVEX, CONCAVE, RISING = (rf"Let $f$ be a {word} function." for word in ("convex", "concave", "nondecreasing"))
LIPSCHITZ = r"Let $f$ be $L$-Lipschitz."
RAMP = r"Define $f(u) = \begin{cases} 1 & u \le 0 \\ 1 - u & 0 < u < 1 \\ 0 & u \ge 1 \end{cases}$."
TANGENT = r"f(x) - f(y) \le \langle \nabla f(x), x - y \rangle"
AVERAGE = r"f\big(\frac1T \sum_{t=1}^T x_t\big) \le \frac1T \sum_{t=1}^T f(x_t)"
CHORD = r"f(a x + (1 - a) y) \le a f(x) + (1 - a) f(y)"
SIGNS = r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables. "
STRONG, METRIC = r"Let $f$ be $\alpha$-strongly convex.", r"Let $\rho$ be a metric."
LEAST = r" Let $w = \arg\min_{z \in \Omega} (f(z) + g(z))$. Let $u \in \Omega$."
GROWTH = r"f(u) + g(u) - f(w) - g(w) \ge \frac{\alpha}{2} \|u - w\|_2^2"
CURVED = r"f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle + \frac{\alpha}{2} \|y - x\|_2^2"


def contracted(before, after, constant="L"):
    average = r"\E_\sigma \big[ \sup_{g \in \mathcal{G}} \frac1n \sum_{i=1}^n %s \big]"
    return rf"{average % before} \le {constant} {average % after}"


TRUE = [
    (STRONG + " Let $g$ be a convex function." + LEAST, GROWTH),
    (LIPSCHITZ, r"|f(u) - f(v)| \le L \|u - v\|_2"),
    (SIGNS + LIPSCHITZ, contracted(r"\sigma_i f(g(x_i))", r"\sigma_i g(x_i)")),
    (SIGNS, contracted(r"\sigma_i \max(g(x_i), 0)", r"\sigma_i g(x_i)", "")),
    (STRONG, CURVED),
    (r"Let $f$ be $\alpha$-smooth.", CURVED.replace(r"\ge", r"\le")),
    (METRIC, r"\rho(x, z) \le \rho(y, x) + \rho(y, z)"),
    (CONVEX, TANGENT),
    (CONVEX, r"\sum_{t=1}^T (f(x_t) - f(y)) \le \sum_{t=1}^T \langle \nabla f(x_t), x_t - y \rangle"),
    (CONVEX, AVERAGE),
    (CONVEX, r"f\big(\frac{x + y}{2}\big) \le \frac{f(x) + f(y)}{2}"),
    (CONVEX + r" Let $a \in [0, 1]$.", CHORD),
    (CONCAVE, r"\E[f(X)] \le f(\E[X])"),
    (RISING, r"f(\|u\|_2) \le f(\|u\|_2 + \|v\|_2)"),
    (LIPSCHITZ, r"f(a) \le f(b) + L |a - b|"),
    (LIPSCHITZ, r"\sum_{i=1}^n f(a_i) - \sum_{i=1}^n f(b_i) \le L \sum_{i=1}^n |a_i - b_i|"),
    (RAMP, r"\mathbb{1}\{a b < 0\} \le f(a b)"),
]
FALSE = [
    (r"Define $f(u) = \begin{cases} 0 & u < 0, u > 1 \\ 1 & \text{otherwise} \end{cases}$.", r"f(a) \ge 1"),
    (r"Define $f(u) = \begin{cases} 1 & u > 0 \text{ is even} \\ -u & \text{otherwise} \end{cases}$.", r"f(a) \ge 0"),
    (LIPSCHITZ, r"|f(u) - f(v)| \le L \|u - v\|_\infty"),
    (STRONG + r" Let $g$ be a convex function. Let $\Omega = \{0, 1\}^d$." + LEAST, GROWTH),
    (r"Let $f_n$ be an increasing sequence of functions.", r"f_n(a) \le f_n(a + 1)"),
    (r"Let $f_i$ be convex.", r"f_i(\E_i[x_i]) \le \E_i[f_i(x_i)]"),
    (STRONG + LEAST, GROWTH),
    (STRONG + " Let $g$ be a concave function." + LEAST, GROWTH),
    (STRONG + " Let $g$ be a convex function." + LEAST, GROWTH.replace("u", "v")),
    (LIPSCHITZ[:-1] + " with respect to the Euclidean norm.", r"|f(u) - f(v)| \le L \|u - v\|_\infty"),
    (SIGNS, contracted(r"\sigma_i f(g(x_i))", r"\sigma_i g(x_i)")),
    (SIGNS + LIPSCHITZ, contracted(r"\sigma_i f(g(x_i))", r"\sigma_i g(x_i)", "")),
    (SIGNS + LIPSCHITZ, contracted(r"\sigma_1 f(g(x_i))", r"\sigma_1 g(x_i)")),
    (SIGNS + LIPSCHITZ, contracted(r"\sigma_i f(\sigma_i g(x_i))", r"\sigma_i \sigma_i g(x_i)")),
    (SIGNS + LIPSCHITZ, contracted(r"\sigma_i g(y_i) f(g(x_i))", r"\sigma_i g(y_i) g(x_i)")),
    (LIPSCHITZ, contracted(r"\sigma_i f(g(x_i))", r"\sigma_i g(x_i)")),
    (STRONG, CURVED.replace("_2^2", "_1^2")),
    (r"Let $f$ be $\alpha$-smooth.", CURVED),
    (METRIC, r"\rho(x, z) \le \rho(x, y) + \rho(w, z)"),
    ("", r"\rho(x, z) \le \rho(x, y) + \rho(y, z)"),
    (CONCAVE, TANGENT),
    (r"Let $f$ be convex on $[0, 1]$.", TANGENT),
    (r"Let $g$ be a convex function.", TANGENT),
    (CONVEX, r"f(x) - f(y) \le \langle \nabla f(y), x - y \rangle"),
    (CONVEX, r"f(x, z) - f(y, w) \le \langle \nabla f(x, z), x - y \rangle"),
    (CONVEX, AVERAGE.replace("t=1", "t=0")),
    (CONVEX, CHORD),
    (CONVEX, r"f(x + y) \le f(x) + f(y)"),
    (CONVEX, r"\E[f(X)] \le f(\E[X])"),
    (RISING, r"f(a) \le f(a + b)"),
    (LIPSCHITZ, r"f(a) \le f(b) + L (a - b)"),
    (RAMP, r"\mathbb{1}\{a b < 1\} \le f(a b)"),
]


@pytest.mark.parametrize(("words", "link"), TRUE)
def test_a_true_step_is_shown(check, words, link):
    assert check(rf"{words} \[ {link} \]")[-1].status in ("proved", "conditional")


@pytest.mark.parametrize(("words", "link"), FALSE)
def test_a_false_step_is_not(check, words, link):
    found = check(rf"{words} \[ {link} \]")[-1]
    assert (found.status, found.cause) == ("open", "")
