"""Small papers whose right statuses can be seen by hand."""

import pickle
import sys

import joblib
import pytest

import boundcalc as bc


def statuses(links):
    return [link.status for link in links]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Let $x>0$. \[ x \stackrel{(a)}{\le} 2x \le 3x. \tag{1}\qedhere \]", "proved proved"),
        (
            r"\begin{align} x^2 &\le x^2 \\ &\quad + 1 && \text{by luck} \\ \intertext{so} &< x^2+2 \end{align}",
            "proved proved",
        ),
        (r"\[ \frac{1}{n} \le 1 \]", "conditional"),
        (r"Let $n>0$. \[ \frac{1}{n^2} \le \frac{1}{n^3} \]", "refuted"),
        (r"Let $A, B>0$. \[ A^{-1} B = B A^{-1} \]", "proved"),
        (r"Let $x>0$, $a = \sqrt{x} + 1$ and $r = a^2 + x$. \[ 2r = 4x + 4\sqrt{x} + 2 \ge 2 \]", "proved proved"),
        (r"Let $\varepsilon > 0$ and $\epsilon < 0$. \[ \epsilon \le \varepsilon \]", "proved"),
        (r"\[ u := x^2 \ge 0 \]", "given proved"),
        (r"\[ x^2 \le x^2 + 1 \quad \text{and} \quad y^2 \ge 0 \]", "proved proved"),
        (r"\[ x^2 \le x \quad \text{for all } x \in [0, 1] \]", "proved"),
        (r"\[ x^2 \le x, \] where $0 < x < 1$.", "proved"),
        (r"\[ \operatorname{tr}(A \circ B) + 1 \le \operatorname{tr}(A \circ B) + 2 \]", "proved"),
        ("\\begin{align} x^2 &\\le (x^2 + \\\\ &\\le x^2 + 1 \\\\ &\\le x^2 + 2 \\end{align}", "unread unread proved"),
        ("Let $x>0$.\n% bc: assume x <= 1\n\\[ x^2 \\le x \\]", "proved"),
        ("% bc: given\n\\[ a \\le b \\]\n\\[ 2a \\le 2b \\]", "given proved"),
        ("\\[ 2 \\le 1 \\] % bc: skip\n\\[ 1 \\le 2 \\]", "proved"),
    ],
)
def test_statuses(check, body, expected):
    assert statuses(check(body)) == expected.split()


@pytest.mark.parametrize(
    "body",
    [
        r"\begin{lemma} Let $x>0$. Then \[ x \le 1. \] \end{lemma} \begin{proof} \[ x \le 1 \] \end{proof}",
        r"\begin{lemma} For $x>0$, $x \le 1$. \end{lemma} \begin{proof} \[ x \le 1 \] \end{proof}",
        r"\begin{lemma} Let $x>2$. \end{lemma} \begin{proof} Clear. \end{proof} \[ x \ge 1 \]",
        r"Let $x>2$. Now let $x>0$. \[ x \ge 1 \]",
        r"If $x>2$ then all is well. In general \[ x \ge 1 \]",
        r"It is not true for $x>2$ that \[ x \ge 1 \]",
        r"We want to show that \[ x \ge 2. \] Hence \[ x \ge 1 \]",
        r"\[ \E[X^2] \le \E[X]^2 \]",
        r"\[ \E[\nabla g \cdot Y] = \nabla g \cdot \E[Y] \]",
        r"\[ \sum_{i=1}^n \nabla g_i \le n \nabla g_i \]",
        r"Let $u = i^2$. \[ \sum_{i=1}^n u \le n u \]",
        r"\[ f(a+b) = f(a) + f(b) \]",
        r"\[ (f \circ g)(a+b) = (f \circ g)(a) + (f \circ g)(b) \]",
        r"\[ \nabla^2 f(x) \nabla^2 g(x) - \nabla^2 g(x) \nabla^2 f(x) = 0 \]",
        r"Let $f(x) = g(2x)$. \[ \nabla f(y) = \nabla g(2y) \]",
        r"\[ \int x^2 \, dx \le \sup_x x^2 \]",
        r"\[ \sum_{t=1}^n \int_0^t f(t) \, dt = n \int_0^t f(t) \, dt \]",
        r"Let $A, B \in \mathbb{R}^{d \times d}$. \[ AB - BA = 0 \]",
        r"Recall $A^\top$. \[ (A + B)^2 - A^2 = 2AB + B^2 \]",
        r"\[ A^{-1} B A - B = 0 \]",
        r"\[ \operatorname{tr}(ABD) = \operatorname{tr}(BAD) \]",
        r"Here $P$ and $Q$ are projections. \[ PQ - QP = 0 \]",
        r"\[ 2\epsilon = \epsilon + \varepsilon \]",
        r"Let $X_1, \dots, X_n$ be independent. \[ \sum_{i=1}^n \E[X_i] = n \E[X_1] \]",
        r"Let $x < y$. \[ z x \le z y \]",
        r"With probability at least $1-\delta$, \[ 2X \ge 0. \] So \[ \E[X] \le 2 \E[X] \]",
        r"With probability at least $1-\delta$, \[ 2X \le 1. \] So \[ \E[X] \le 1 \]",
        r"\[ 2x \le 1 \quad \text{for all $x$ in the cone} \] \[ x \le 1 \]",
    ],
)
def test_the_last_link_is_not_proved(check, body):
    assert check(body, seconds=4)[-1].status in ("open", "refuted")


@pytest.mark.parametrize(
    "body",
    [
        r"Let $n \ge 1$ be large enough. \[ 10 \le n \]",
        r"Let $q$ be the chance of an error. \[ q^2 + q \le 2q \]",
        r"Let $\hat f$ minimize the risk. \[ R(\hat f) \le R(g) \]",
        r"Let $x>0$. \[ x^2 \le x \] Here $x \le 1$ is of help.",
        r"\[ \nabla g + 1 \le 2 \nabla g \]",
        r"\[ e^x \le 1 + 2x, \qquad x \in [0,1]. \]",
        r"\[ x y \le 1, \quad x, y \in [0,1] \]",
        r"\[ a + \underbrace{b}_{=0} = a \]",
        r"\[ a b \overset{b \le 1}{\le} a \]",
        r"By independence, \[ \E[X Y] = \E[X] \E[Y] \]",
        r"\[ \E[XY] = \E[X] \E[Y]. \] The last step uses independence.",
        r"\[ (x + y)^2 = x^2 + y^2 \quad \text{by orthogonality} \]",
        r"Since $X$ is Bernoulli, \[ X^2 = X \]",
        r"Setting the derivative to zero gives \[ 2 \lambda x - x = 0 \]",
        r"Let $a_1 \ge \dots \ge a_n > 0$. \[ a_1 a_2 \ge a_2^2 \]",
        r"Let $\eta_t$ be nonincreasing. \[ \eta_{t+1} \eta_t \le \eta_t^2 \]",
        r"\[ (a + i b)(a - i b) = a^2 + b^2 \]",
        r"\[ \mathrm{Proj}_S x + \mathrm{Proj}_S y = \mathrm{Proj}_S (x + y) \]",
        r"\[ \langle R x, y \rangle = \langle x, R y \rangle \]",
        r"Let $a, b > 0$. We have \[ a + \text{const} \le b + \text{const}. \] Hence \[ a \le b \]",
        r"Let $a > 0$ and $y = 2a$. We have \[ y \le \text{its count} \le 1. \] Hence \[ a \le 1 \]",
        r"Let $a, b > 0$. \[ a \le \begin{cases} b & \text{if so} \\ 0 & \text{else} \end{cases} \] So \[ a \le b \]",
    ],
)
def test_no_false_alarm(check, body):
    assert check(body, seconds=4)[-1].status == "open"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (r"Assume that each $x_i \in \{-1, 1\}$. \[ |x_1 + x_2| - |x_1 - x_2| = 2 x_1 x_2 \]", "proved"),
        (r"Suppose that $f(x) = f(x)^2$ for all $x$. \[ |2 f(u) - 1| + f(u) = 1 + f(u) \]", "proved"),
        (r"Suppose that $a_i > 0$ for all $i$. \[ (a_1 + a_2)^2 = a_1^2 + a_2^2 \]", "refuted"),
    ],
)
def test_a_counterexample_meets_what_is_said_of_every_term(check, body, status):
    assert check(body)[-1].status == status


@pytest.mark.parametrize(
    "body",
    [
        r"\[ e^x \le 1 + x, \qquad x \in [0,1]. \]",
        r"\[ a + \underbrace{b}_{=: c} \le a \]",
        r"\[ a + \underbrace{b}_{\text{bias}} = a \]",
        r"\[ 2 a b \overset{(i)}{\le} a^2 \]",
        r"By symmetry, \[ u \le 2 (a + b) = 2a + b \]",
        r"By expanding the square, \[ (x + y)^2 = x^2 + y^2 \]",
        r"Let $X, Y$ be independent. By independence, \[ \E[X] (\E[Y] + 1) = \E[X] \E[Y] + 1 \]",
        r"Let $i \ge 1$. \[ (a + i b)(a - i b) = a^2 + b^2 \]",
    ],
)
def test_a_range_or_a_label_does_not_excuse_a_false_step(check, body):
    assert check(body)[-1].status == "refuted"


def test_a_matrix_that_is_said_to_be_one_need_not_be_symmetric(check):
    (link,) = check(r"Let $W \in \mathbb{R}^{d \times d}$. \[ \langle W x, y \rangle = \langle x, W y \rangle \]")
    assert link.status == "refuted"


def test_a_refuted_link_is_no_premise_and_is_mended(check):
    first, second = check(r"Let $a, b>0$. \[ 2ab \le a^2 + \frac{b^2}{2} \] \[ 4ab \le 2a^2 + b^2 \]")
    assert statuses([first, second]) == ["refuted", "refuted"]
    assert [mend.value.lower <= 2 <= mend.value.upper or mend.value.upper == 1 for mend in first.mends] == [True]


def test_the_constant_is_found_beside_a_hypothesis(check):
    (link,) = check(r"Let $A, B, r > 0$ with $r \le A\sqrt{r} + B$. \[ A\sqrt{r} + B \le r/2 + A^2/4 + B \]")
    assert [(mend.written, mend.value.upper) for mend in link.mends] == [("1/4", 0.5)]  # by the inequality of the means


def test_what_is_noted_is_an_open_premise(check):
    (link,) = check(r"Let $q$ be the gap. Note that $q \le 1$. \[ 2q \le 2 \]")
    assert (link.status, [each.is_open for each in link.uses]) == ("proved", [True])


def test_needs_keep_the_papers_epsilon(check):
    (link,) = check(r"Let $q$ be the gap. \[ q + 1 \le \varepsilon + 1 \]", seconds=4)
    assert link.needs == (r"q \le \varepsilon",)


def test_an_open_link_says_what_would_close_it(check):
    body = "Let $q$ be the gap and $s$ the width.\n%s\n\\[ q \\|u\\|_1 + z \\le s \\|u\\|_1 + z \\]"
    (link,) = check(body % "")
    assert (link.status, link.needs) == ("open", (r"q \le s",))
    (closed,) = check(body % link.directive)
    assert (closed.status, [each.line for each in closed.uses]) == ("proved", [3])
    assert pickle.loads(pickle.dumps(closed)).verdict.status == "proved"


def test_a_proof_marks_the_open_links_that_it_rests_on(check):
    first, second = check("Let $q$ be the gap. \\[ 2q \\le 1 \\]\n\\[ q \\le 1 \\]")
    assert (first.status, second.status, [each.is_open for each in second.uses]) == ("open", "proved", [True])


def test_macros_files_and_places(check, tmp_path):
    (tmp_path / "own.sty").write_text(r"\def\sq#1{#1^2}\DeclarePairedDelimiter\abs{\lvert}{\rvert}\let\below\le")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "a.tex").write_bytes(b"\xef\xbb\xbfText.\r\n\\[ \\sq{x}\r\n \\below \\sq{\\abs*{x}} \\]")
    (link,) = check(r"\input{parts/a} \iffalse \[ 2 < 1 \] \fi", r"\usepackage{amsmath,own}")
    assert (link.file, link.line, link.status) == ("parts/a.tex", 3, "proved")
    assert link.display.rows[link.sign.row][link.sign.start : link.sign.end] == r"\le"


def test_nothing_outside_the_folder_is_read(tmp_path):
    (tmp_path / "other.tex").write_text(r"\[ 2 \le 1 \]")
    (folder := tmp_path / "paper").mkdir()
    (folder / "link.tex").symlink_to(tmp_path / "other.tex")
    (folder / "main.tex").write_text(r"\input{../other} \input{link}")
    paper = bc.check_paper(folder / "main.tex")
    assert paper.links == () and sum("not in the paper's folder" in note for note in paper.notes) == 2


def test_limits(check, tmp_path):
    assert statuses(check(r"\[ \a \le 1 \] \[ 1 \le 2 \]", r"\def\a{\a\a}")) == ["unread", "proved"]
    with pytest.raises(bc.BoundcalcError, match="within itself"):
        check(r"\input{main}")
    with pytest.raises(bc.BoundcalcError, match="past the limit"):
        check("x" * 5_000_001)
    with pytest.raises(bc.BoundcalcError, match="main.tex:2: After"):
        check("% bc: asume x > 0")
    with pytest.raises(bc.BoundcalcError, match="Cannot read"):
        bc.check_paper(tmp_path / "none.tex")


def test_a_dask_cluster_gives_the_same_statuses(check):
    from distributed import Client, LocalCluster

    body = r"Let $a, b > 0$. \[ 2ab \le a^2 + b^2 \] \[ (a + b)^2 = a^2 + b^2 \] \[ (a + b)^2 \ge a^2 \]"
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        links = check(body, n_jobs=2, seconds=120)
        assert client.run(lambda: "boundcalc.checking.papers.judging" in sys.modules).popitem()[1]
    assert statuses(links) == ["proved", "refuted", "proved"]


@pytest.mark.parametrize(
    "body",
    [
        r"\[ \mathbb{P}(A \mid \mathrm{do}(B)) = \frac12 \frac34 + \frac34 + \frac14 = \frac{9}{16} \]",
        r"Suppose \[ u \oplus v \sqsubset w \] Then \[ 2 + 2 = 5 \]",
        r"Let $s$ be large enough. \[ 2^k 2^{k+1} s = 2^{2k+2} s \]",
    ],
)
def test_a_false_equation_is_refuted_whatever_else_was_not_read(check, body):
    assert check(body)[-1].status == "refuted"


def test_an_integral_is_no_free_number_in_a_counterexample(check):
    link = r"\int_0^1 \sqrt{\frac{R}{n \epsilon}} d\epsilon = "
    link += r"\sqrt{\frac{R}{n}} \int_0^1 \sqrt{\frac{1}{\epsilon}} d\epsilon"
    assert check(rf"Define $R_S(f) = \epsilon f$. Then \[ {link} \]")[-1].status != "refuted"


def test_what_a_link_needs_is_in_the_papers_own_notation(check):
    left = r"\E_{\sigma_i}[(\sum_{i=1}^n \sigma_i)^2]^{1/2}"
    found = check(rf"\[ {left} = (\E_{{\sigma_i, \sigma_j}}[\sum_{{i,j=1}}^n \sigma_i \sigma_j])^{{1/2}} \]")[-1]
    assert found.status in ("proved", "conditional")
    assert not any("omega" in need or "Q" in need for need in found.needs)
