"""What the words of a paper make given, and what they make a premise. Nothing is proved here."""

import pytest

from boundcalc.checking.papers.premises import outline as outlines
from boundcalc.checking.papers.premises.links import question_of
from boundcalc.syntax.document.passages import read_manuscript
from boundcalc.syntax.document.terms import latex

PREAMBLE = r"\newtheorem{lemma}{Lemma}\newtheorem{definition}{Definition}\begin{document}"
LAST = r" \[ 0 \le 1 \]"


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The statuses, and what is known at the last link."""

    def outline(body):
        known = []

        def asked(claim, so_far, *others):
            known.append(so_far.copy())
            return question_of(claim, so_far, *others)

        monkeypatch.setattr("boundcalc.checking.papers.premises.links.question_of", asked)
        (path := tmp_path / "main.tex").write_text(f"{PREAMBLE}\n{body}\n\\end{{document}}", encoding="utf-8")
        links = outlines.PaperOutline(read_manuscript(path, "utf-8"), []).links
        return [link.status for link in links], known[-1]

    return outline


def shown(facts):
    """Each premise as `variables | conditions | relation`, without spaces and braces."""
    lines = set()
    for fact in facts:
        parts = [",".join(map(latex, each)) for each in (fact.variables, fact.conditions, [fact.term]) if each]
        text = "|".join(parts).replace(r"\mathbb{E}", "E").replace(r"^{\circ}", "")
        lines |= {text.translate(dict.fromkeys(map(ord, " {}")))} if fact.role != "noted" else set()
    return lines


OLD = r"Let $R = 2a$ and $w_t = t$ and $k(x) = x$. \section{Next} "


@pytest.mark.parametrize(
    "body",
    [
        r"The Gaussian kernel is \[ k(x) = e^{-x^2} \]",
        r"The update is \[ w_{t+1} = w_t - g_t \]",
        r"Consider the model \[ R = X b + e \]",
        r"We define the risk of a rule on the whole of the sample as \[ R = a + b \]",
        r"Define $k \colon A \to B$ by \[ k(x) = x^2 \]",
        r"It solves \[ (\hat a, \hat b) = \arg\min_{(a, b)} F(a, b) \]",
        r"We use the norm given by \[ \|v\|_1 = \sum_i |v_i| \]",
        r"We know $Q(0) \ge 0$. \section{Later} Recall that \[ Q(x) = x^2 \]",
        r"We say that a map is short if there is an $L$ with the property that \[ |f(x)| \le L \]",
        r"We assume throughout that the map $f$ is a short one, i.e. \[ |f(x)| \le 1 \]",
        r"\[ \min_x f(x) \quad \text{subject to} \quad x \le 1 \]",
        r"We minimize $f$ subject to \[ x \le 1 \]",
        r"\[ \min_x f(x) \quad \text{such that} \quad x \le 1 \]",
        r"The model assumes that there is some $b$ such that \[ R = X b + e \]",
        r"We shall pick $c$ such that $c$ is tame, i.e. such that \[ 2c \le R \]",
        r"Given a cover \[ A \cup B = C \]",
        r"We also impose the constraint \[ 2a \le 1 \]",
        r"We make the substitution \[ R = t^2 \]",
        r"So we try \[ R = 3 \]",
        r"We measure the quality of a rule by the risk \[ R = 3b \]",
        r"We know $2Q \ge 0$. Formally, \[ Q = a + b \]",
        r"The gradient update is \[ v(t + 1) = v(t) - g \]",
        r"The algorithm runs as follows: \begin{align} u_t &= 2 w_t \\ w_{t+1} &= u_t - g \end{align}",
        r"Set \[ x_0 = y_0 = 1 \]",
        r"It lies in $V^\perp$, where \[ V^\perp = \{ u : u \perp V \} \]",
        r"We cover the set \[ F \circ g = \{ f(g) : f \in F \} \]",
        r"Let $y > 0$. Set \[ c = y = 1 \]",
    ],
)
def test_given(read, body):
    assert read(OLD + body)[0][-1] == "given"


@pytest.mark.parametrize(
    "body",
    [
        r"Hence the update is \[ w_{t+1} = w_t - g_t \]",
        r"The update is \[ w_{t+1} = w_t - g_t. \] The update for a quadratic is \[ w_{t+1} = w_t - 2w_t \]",
        r"The derivative of the kernel is \[ k(x) = 1 \]",
        r"The solution is \[ R = 3 \]",
        r"Recall that \[ R = 3a \]",
        r"We can write \[ R = a + a \]",
        r"Now write \[ R = a + a \]",
        r"Putting it all together, we have \[ a + b \le 1 \]",
        r"Taking the square root, we have that \[ |a| \le 1 \]",
        r"Assuming this we have \[ a \le 1 \]",
        r"Assuming independence, \[ a \le 1 \]",
        r"Choosing $b = 1$ in the bound: \[ R = a \]",
        r"Defining $u = a$, \[ R = 2u \]",
        r"We introduce $u$ and bound the risk: \[ R = 2u \]",
        r"Let us compute \[ R = 2a \]",
        r"Let $b = 1$ so that the terms balance, i.e. \[ R = 2a \]",
        r"Assume that it is centred; the bound is simpler, i.e. \[ a \le 1 \]",
        r"We call this the risk, and if we differentiate: \[ a \le 1 \]",
        r"Clearly \[ \exists x \text{ s.t. } x^2 \le 1 \]",
        r"Consider \[ (1 + a)^2 = 1 + 2a + a^2 \]",
        r"For any $M$, \[ Z = M + (Z - M) \]",
        r"Let $q$ be the chance of an error. Hence \[ q = 1 - p \]",
        r"We say that it fails if $a > 1$, and then \[ a^2 > 1 \]",
        r"\[ a + b = 0 \implies c = -a \]",
        r"We can choose $c$ such that \[ 2c \le R \]",
        r"Choose $c$ small; then there is $d$ such that \[ 2d \le R \]",
        r"\[ O(n) = O(n + 1) \]",
        r"Given the bound \[ 2a \le 1 \]",
        r"We make the substitution and get \[ R = t^2 \]",
        r"Formally, \[ R = a + b \]",
        r"Hence the gradient update is \[ v(t + 1) = v(t) - g \]",
        r"The algorithm thus gives \begin{align} u_t &= 2 w_t \\ w_{t+1} &= u_t - g \end{align}",
        r"\begin{align} u_t &= 2 w_t \\ w_{t+1} &= u_t - g \end{align}",
        r"Set \[ c = k(1) = 2 \]",
        r"Set \[ c = R = 3a \]",
        r"Define \[ c = s(A) = 2 s(B) \]",
        r"Hence \[ F \circ g = \{ f : f \in G \} \]",
        r"We get the set \[ F \circ g = \{ f(g) : f \in F \} \]",
        r"That is, \[ \partial f(x) = \{ v : v \le 1 \} \]",
        r"Let $a = 1$. The update is \begin{align} u &= 2 \\ a &= 3 \end{align}",
        r"Let $v > 0$. Unrolling the recursion, \[ u = 2, \quad v = 3 \]",
        r"Suppose $y = 2b$. Let \[ c = y = 3b \]",
        r"We know $2Q \ge 0$. Formally, \[ Q = 0 \]",
        r"We choose $c = 1$ such that \[ 2c \le 1 \]",
        r"We evaluate the integral using the residue theorem: \[ R = 3a \]",
    ],
)
def test_a_step_is_not_given(read, body):
    assert read(OLD + body)[0][-1] == "open"


@pytest.mark.parametrize(
    ("body", "premises"),
    [
        (r"Since $a \le b$ and $b \le c$, we are done.", r"a\leb b\lec"),
        (r"By assumption, $a \le b$.", r"a\leb"),
        (r"We conclude by using the fact that $a \le b$.", r"a\leb"),
        (r"Here the gap $g := a - b$ appears.", "g=a-b"),
        (r"To show that it is small, we expand: \[ 2a \le b. \]", r"2a\leb"),
        (r"In particular, \[ 2a \le b. \]", r"2a\leb"),
        (r"There exists $c$ such that \[ 2c \le b. \]", r"2c\leb"),
        (r"\[ 0 \le \underbrace{a + b}_{=: A} + c. \]", r"A=a+b 0\lea+b+c"),
        (r"The update is \[ w_{t+1} = w_t - g_t. \]", "t|w_t+1=w_t-g_t"),
        (r"Let $w^{t+1} = w^t - g$.", "t|w^(t+1)=w^(t)-g"),
        (r"Let $x^{t+1} = x^t x$.", "x^t+1=x^tx"),
        (r"Let $z = \arg\min_{x \in S} F(x)$.", r"z=\mathrmargmin_x\inSF(x) z\inS x|x\inS|F(z)\leF(x)"),
        (r"Let $z$ be a maximizer of $F$ over $S$.", r"z\inS u|u\inS|F(z)\geF(u)"),
        (r"Suppose that $z$ minimizes $F(x)$.", r"x|F(z)\leF(x)"),
        (r"Let $f$ be $L$-Lipschitz.", r"u,v||f(u)-f(v)|\leL|u-v|"),
        (r"Let $f : \mathbb{R}^d \to \mathbb{R}$ be $L$-Lipschitz.", r"u,v||f(u)-f(v)|\leL\|u-v\|"),
        (r"Let $s_1, \dots, s_n$ be Rademacher variables.", "i|s_i^2=1 i|E[s_i]=0"),
        (r"Let $s$ be uniform on $\{\pm 1\}$.", "s^2=1 E[s]=0"),
        (r"Let $s \in \{-1, +1\}^n$.", "i|s_i^2=1"),
        (
            r"Let $X \sim N(m, s^2)$.",
            r"E[X]=m \operatornameVar[X]=s^2 E[(X-m)^2]=s^2 "
            r"\lambda|E[\exp(\lambda\cdot(X-E[X]))]=\exp(\frac\lambda^2s^22)",
        ),
        (r"Let $g \sim \mathcal{N}(0, I)$.", r"E[g]=0 E[gg^\top]=I"),
        (
            r"Let $X$ be sub-Gaussian with parameter $\sigma$.",
            r"\lambda|E[\exp(\lambda\cdot(X-E[X]))]\le\exp(\frac\lambda^2\sigma^22)",
        ),
        (r"Let $v \in \mathbb{R}^d$ be a unit vector.", r"\|v\|_2=1"),
        (r"Let $U$ be an orthogonal matrix.", r"U^\topU=I UU^\top=I"),
        (r"Suppose $U$ has orthonormal columns.", r"U^\topU=I"),
        (r"Let $A$ and $B$ be symmetric.", r"A^\top=A B^\top=B"),
        (r"Since $A$ is symmetric, we are done.", r"A^\top=A"),
        (r"\begin{definition} The loss is $h(x) = x^2$. \end{definition} \chapter{Next}", "x|h(x)=x^2"),
        (
            r"\begin{definition} Let $h(x) = x$ for $x > 0$. Let $h(x) = -x$ for $x \le 0$. \end{definition}",
            r"x|x\le0|h(x)=-x",
        ),
        (r"Suppose that for all $x > 0$, \[ f(x) \le 1. \]", r"x|x>0|f(x)\le1"),
        (r"\begin{lemma} Assume that for $x > 0$ we have $f(x) < 1$. \end{lemma} \begin{proof}", "x|x>0|f(x)<1"),
        (r"Suppose that every $x \in S$ satisfies \[ f(x) \le 1. \]", r"x|x\inS|f(x)\le1"),
        (r"Let $R(x) = x$ and $R_n(x) = x + n$.", "x|R(x)=x n,x|R_n(x)=x+n"),
        (r"Let $Z_0 = 0$ and $Z_n = n + a$.", "Z_n=n+a"),
        (r"Let $g = 2n$. So \[ 2g < 9. \] \begin{lemma} Let $n > 9$. \end{lemma} \begin{proof}", "g=2n n>9"),
        (r"Let $g = 2n$. Now let $n > 9$.", "n>9"),
        (r"Let \[ g = 2n. \label{g} \] \begin{lemma} Let $g$ be as in \eqref{g}. \end{lemma} \begin{proof}", "g=2n"),
        (r"For $i \notin S$ let $x_i = i$." + "\n\nSo", r"i|i\notinS|x_i=i"),
        (r"For $i \notin S$, \[ 2x_i \le 1. \]" + "\n\nSo", r"i|i\notinS|2x_i\le1"),
        (r"Let $h(u) = nu$. For any $n > 1$ all is well.", "u|h(u)=nu n>1"),
        (r"Suppose $X \sim N(m, 1)$. Now suppose $X \sim Q$ and $a > 0$.", "a>0"),
        (r"\[ g = 2n \label{g} \] \chapter{Next} Recall \eqref{g}.", "g=2n"),
        (r"\begin{lemma} Let $x > 2$. Then $2x > 4$. \end{lemma}", "x|x>2|2x>4"),
        (r"\begin{lemma} Let $x > 2$. \end{lemma} \begin{proof}[Proof of Theorem 1]", ""),
        (
            r"\begin{theorem} Let $y > 2$. \end{theorem} \begin{lemma} Let $x > 2$. \end{lemma}"
            r"\begin{proof}[Proof of the theorem]",
            "y>2",
        ),
        (r"So $,$ and \[ 2x x^T = \gamma^T \gamma + x. \]", r"2xx^\top=\gamma^\top\gamma+x"),
        (r"Hence $a \le b$.", r"a\leb"),
        (r"We study the gap $g = a - b$ below.", "g=a-b"),
        (r"\begin{lemma} Then $Z = \sum_i X_i$ is small. \end{lemma} \begin{proof}", r"Z=\sum_iX_i"),
        (r"Let $X$ be a random variable with mean $m$ and variance $v$.", r"E[X]=m \operatornameVar[X]=v"),
        (r"Let $L(w(t)) = 2w(t)$.", "u|L(u)=2u"),
        (r"Let $L(w(t)) = t w(t)$.", "L(w(t))=tw(t)"),
        (r"Let $w^{t+1} = w^t - g$ and $c = \|v^t\| + w^0$.", r"t|w^(t+1)=w^(t)-g c=\|v^(t)\|+w^(0)"),
        (r"Let $a > 0$. \begin{lemma} \end{lemma} Let $b = a$ and $c > 0$. \section{Next}", "a>0"),
        (r"\begin{proof} For the base case, let $n = 1$. Now suppose $a > 0$.", "a>0"),
        (r"For each $h > 0$, with probability $p$, \[ 2h \le g(h). \]" + "\n\nSo", r"h>0|2h\leg(h)"),
        (r"\begin{lemma} \end{lemma} Let $c > 0$. \begin{lemma} Then $2c > 0$. \end{lemma} \section{Next}", "c>0|2c>0"),
        (r"Let $x > 0$. We apply it with $x = y$.", "x>0"),
        (r"Suppose $a_1 < \dots < a_n$ and $b_1 > b_2 > \dots$.", r"a_1\lea_n b_1>b_2"),
        (r"Suppose $c_1 = \dots = c_n = 1/n$.", r"i|c_i=\frac1n"),
        (r"Let $g(x) \equiv 2x$.", "x|g(x)=2x"),
        (r"So \[ a + b \equiv S. \]", "S=a+b"),
        (r"Let $a - b =: g$.", "g=a-b"),
        (r"For $x > 0$, let $y = f(x)$." + "\n\nSo", "x>0|y=f(x)"),
        (r"If $a \ll 1$, then \[ 2a \le 1. \]", r"a\ll1|2a\le1"),
        (r"Let $b = 3$. Let $a = 2b$, where $b = 1$.", "a=2b b=1"),
        (r"Let $a = 2b$. It is small, where $b = 1$.", "b=1"),
        (r"Let $M = 2z$ be tame for some $z > 0$.", "M=2z z>0"),
        (r"We solve \[ \min_x g(x) := 2x. \]", "x|g(x)=2x"),
        (r"We solve \[ \min_x g(x) := m. \]", r"\min_xg(x)=m"),
        (r"\begin{proof} We can pick $c > 0$ such that $2c \le a$.", r"c>0 2c\lea"),
        (r"Fix $i$. Let $X_1, \dots, X_n \ge 0$.", r"i|X_i\ge0"),
        (r"Let $E = \{a \le 1\}$. On $E$, \[ 2a \le 2. \]", r"E=a\le1 a\le1|2a\le2"),
        (r"Let $E = \{a \le 1\}$. On $E^c$, it is large.", r"E=a\le1"),
        (r"We work on the event \[ E = \{a \le 1\}. \]", r"E=a\le1 a\le1"),
        (r"We work on the event \[ E = \{a \le 1\}. \] On its complement, we stop.", r"E=a\le1"),
        (r"Let $E = \{a \le 1\} \cup \{b \le 1\}$. We work on the event $E$.", r"E=a\le1\lorb\le1"),
        (r"Let $E = \{a \le 1\} \cap \{b \le 1\}$.", r"E=a\le1,b\le1"),
        (r"\begin{proof} \textbf{Case 1}: $x \ge 1$. Then", r"x\ge1"),
        (r"\begin{proof} \textbf{Case 1: $x \ge 1$.} Then", r"x\ge1"),
        (r"\begin{proof} Case 1: $x \ge 1$. It is clear. Case 2: $y < 1$. Then", "y<1"),
        (r"By the choice of $f$, $a \le b$. Moreover, $c \le d$.", r"a\leb c\led"),
        (r"\begin{proof} Without loss of generality, $a \le b$. We may assume that $c \le d$.", r"a\leb c\led"),
        (r"\begin{lemma} Under the assumption that $a \le b$, it is small. \end{lemma} \begin{proof}", r"a\leb"),
        (r"\begin{lemma} Given $x > 0$ and $y > 0$, it is small. \end{lemma} \begin{proof}", "x>0 y>0"),
        (r"\begin{lemma} As long as $n > d$, \[ 2n > d. \] \end{lemma} \begin{proof}", "n>d"),
        (r"\begin{lemma} Let $X$ be small, i.e., $|X| \le 1$. \end{lemma} \begin{proof}", r"|X|\le1"),
        (r"Abbreviate $d = a - b$. We use the shorthand $k = 3a$.", "d=a-b k=3a"),
        (r"We have $f(x)$. Since $f$ is convex, we are done.", "convex"),
        (r"Fix $h > 0$ and $c > 0$. \[ 2h < c. \] Now let $h > 1$.", "c>0 h>1 h|h>0|2h<c"),
        (r"Let $X_1, \dots, X_n$ be independent. Suppose $X_i \le 1$ for all $i$.", r"independent i|X_i\le1"),
        (r"Let $E = \{a \le 1\}$. We work on the event $E$. On $E^c$, it is large.", r"E=a\le1"),
        (r"Let $E = \{a \le 1\}$. Assume $E$ holds. Outside $E$, it is large.", r"E=a\le1"),
        (r"\begin{proof} Case 2: $x < 0$. Hence \[ 2x < 0. \] Therefore", "x<0|2x<0"),
        (r"Since $x_i \le 1$, we are done.", r"i|x_i\le1"),
        (r"Fix $r > 0$. Let $C$ be an $r$-net.", "r>0"),
        (r"Fix $i > 0$. Since $x_i \le 1$, we are done.", r"i>0 x_i\le1"),
        (r"Fix $g$. We build a linear function $g(w) = 2w$, which is tame.", "w|g(w)=2w"),
        (r"This shows that it scales, i.e. $a = 2b$, and $c = 2d$.", "a=2b c=2d"),
        (r"\begin{proof} Suppose $a > 0$. \begin{itemize} \item The second case is clear. \item So", "a>0"),
        (r"\begin{proof} \begin{itemize} \item Suppose $a > 0$. \item In the second case we stop.", ""),
        (r"Let $X = UDV^T$ be the full SVD.", r"X=UDV^\top U^\topU=I V^\topV=I UU^\top=I VV^\top=I"),
        (r"Let $X = UDV^T$ be the SVD.", r"X=UDV^\top U^\topU=I V^\topV=I D^\top=D"),
        (r"Consider the eigendecomposition $K = UDU^T$.", r"K=UDU^\top U^\topU=I UU^\top=I D^\top=D"),
        (r"Let $K = UDU^T$ be the compact eigendecomposition.", r"K=UDU^\top U^\topU=I D^\top=D"),
        (r"\begin{proof} Suppose $a > 0$. Consider two cases.", "a>0"),
        (r"\begin{proof} Suppose $a > 0$. This settles one of the two cases.", ""),
    ],
)
def test_premises(read, body, premises):
    assert shown(read(body + LAST)[1].facts) == set(premises.split())


@pytest.mark.parametrize(
    "body",
    [
        r"This fails, though not because $a \le b$.",
        r"Since $a \le b$ is impossible, we are done.",
        r"Since $a \le b$ on the cone, we are done.",
        r"It holds as long as $a \le b$.",
        r"There are cases such as $a \le b$.",
        r"We would be done since $a \le b$.",
        r"We conclude using $p = 2$.",
        r"If the loss is smooth, then we know that $a \le b$.",
        r"If $X$ has full rank, then \[ 2a \le b. \]",
        r"If $X$ has full rank, then \[ c = b. \]",
        r"If $A$ holds, then \[ 2a \le b. \]",
        r"For any $u$ in the cone, \[ 2u \le b. \]",
        r"We need to show that for $a$ and $b$, \[ 2a \le b. \]",
        r"We seek a bound of the form \[ 2a \le b. \]",
        r"We want to know if there exists $c$ such that \[ 2c \le b. \]",
        r"It is not true that there exists $c$ such that \[ 2c \le b. \]",
        r"If there is a cover, then \[ 2a \le b. \]",
        r"If $a$ is positive, $X$ has full rank, then \[ 2a \le b. \]",
        r"Let us show that $a \le b$.",
        r"We take $m = \infty$ here. So",
        r"With probability $p$, \[ 2a \le b. \] \begin{example}",
        r"\begin{proof} Case 1: $x \ge 1$. It is clear." + "\n\nTherefore",
        r"\begin{proof} Case 2: $x \ge 1$. It is clear. In both cases",
        r"By way of contradiction, $a \le b$.",
        r"By taking it small, $a \le b$.",
        r"Moreover, $a \le b$ on the cone.",
        r"\begin{lemma} Let $X$ be tame. Then it is small, i.e. $|X| \le 1$. \end{lemma} \begin{proof}",
        r"\begin{lemma} Let $X$ be tame, then it is small, i.e. $|X| \le 1$. \end{lemma} \begin{proof}",
        r"\begin{lemma} Moreover, $a \le b$. \end{lemma} \begin{proof}",
        r"We have $f(x)$. Since $f$ is convex near $0$, we are done.",
        r"Given $X = x$, it is small." + "\n\n",
        r"Let us show that $A$ is symmetric.",
        r"Since $a \le b, \forall a \in S$, we are done.",
        r"For example, take $n = 100$." + "\n\nSo",
        r"\begin{proof} The bound holds trivially for $T = 1$.",
        r"\begin{proof} For $T = 1$ there is nothing to prove.",
        r"\begin{lemma} Then $x = 0$ is the only root. \end{lemma} \begin{proof}",
        r"Hence $a \le b$ or $b = 0$.",
        r"It is small, and otherwise we have $a \le b$.",
        r"For any $d > 0$ and $a > 0$ it is small. Now take $d = 2$." + "\n\nSo",
        r"We take $b = 1$. \section{Next}",
        r"We take $b = 1$. \begin{lemma} Let $W$ be tame with parameters $(s, b)$. \end{lemma} \begin{proof}",
        r"Suppose $a \equiv b \pmod 2$.",
        r"We call it short if for each of them \[ 2a \le b. \]",
        r"\[ 2a \le b \implies 4a \le 2b. \]",
        r"\[ z = \arg\min_x F(x) \quad \text{s.t. } x \in S. \]",
        r"Let $z$ be a local minimizer of $F$.",
        r"Let $z$ be a minimizer of $F$ on the cone.",
        r"Let $z$ be a minimizer of $F$, subject to the budget.",
        r"Let $f$ be $L$-Lipschitz on the ball.",
        r"Suppose that the gradient of $f$ is $L$-Lipschitz.",
        r"Suppose that the gradients of $f$ and $g$ are $L$-Lipschitz.",
        r"Let $f$ be $O(1)$-Lipschitz.",
        r"Suppose that $f$ is not $L$-Lipschitz.",
        r"Let $X$ be $K$-sub-Gaussian.",
        r"Let $X$ be $\sigma$-sub-Gaussian given the past.",
        r"Let $s$ be Rademacher variables.",
        r"Let $Y \sim N(x, 1)$.",
        r"Suppose that $u$ and $v$ are orthogonal.",
        r"Suppose that $U$ is orthogonal to the span.",
        r"Let $X$ be symmetric.",
        r"Let $A$ be positive semidefinite.",
        r"If $A$ is symmetric, we are done." + "\n\n",
        r"\begin{lemma} Then $A$ is symmetric. \end{lemma} \begin{proof}",
    ],
)
def test_no_premise(read, body):
    assert shown(read(body + LAST)[1].facts) == set()


@pytest.mark.parametrize(
    ("body", "premises"),
    [
        (r"\[ 2a \le 2b, \] since $a \le b$.", r"a\leb"),
        (r"\[ 2a \le 2b, \] where the last step uses $a \le b$.", r"a\leb"),
        (r"Let $h \succeq 0$. \[ 2g(h) < 1. \] So \[ \sup_h g(h) < 1 \]", "2g(h)<1"),
        (r"\[ 2a < 2b, \] so $a<b$.", ""),
        (r"Fix $h \in H$. \[ 2g(h) < 1. \] So \[ \sup_{h \in H} g(h) < 1 \]", r"h\inH 2g(h)<1 h|h\inH|2g(h)<1"),
        (r"Let $h \in H$ be optimal. \[ 2g(h) < 1. \] So \[ \sup_{h \in H} g(h) < 1 \]", r"h\inH 2g(h)<1"),
        (r"Fix $h > 0$. With probability $p$, \[ 2g(h) < 1. \] So \[ \sup_h g(h) < 1 \]", "h>0 2g(h)<1"),
        (r"Fix $h > 0$ and $y = h$. \[ 2g(h) < y. \] So \[ \sup_h g(h) < 1 \]", "h>0 y=h 2g(h)<y"),
        (r"\[ 2a \le 2b, \] so that $a \le b$.", ""),
        (r"\[ 2a \le 2b, \] and since $a \le b$, we are done.", ""),
        (r"\[ 2a \le 2b \implies a \le b \]", r"2a\le2b"),
        (r"\[ 2a \le 2b \Leftarrow a \le b \]", ""),
        (r"\begin{align} 2a &\le 2b & (a \le b) \end{align}", r"a\leb"),
        (r"\begin{align} 2a &\le 2b & (\because a \le b) \end{align}", r"a\leb"),
        (r"\begin{align} 2a &\le 2b & (a \le b) \\ &\le 2c & (b \le c) \end{align}", r"2a\le2b b\lec"),
        (r"\begin{align} 2a &\le 2b & (2a \le 2b) \end{align}", ""),
        (r"\begin{align} 2a &\le 2b & (p = 2) \end{align}", ""),
        (r"\[ 2a \le 2b. \] The last step follows from $a \le b$.", r"a\leb"),
        (r"Let $s > 0$. \[ 2a \le s. \] The best is $s = b$, so \[ a \le b \]", r"s|s>0|2a\les s=b"),
        (r"Let $s > 0$. \[ 2a \le s. \] The best is $s = b$, so \[ s \le b \]", r"s>0 2a\les"),
        (r"Let $s > 0$ be tame. \[ 2a \le s. \] The best is $s = b$, so \[ a \le b \]", r"s>0|2a\les s=b"),
        (r"Let $s$ be the gap. \[ 2a \le s. \] Set $s = b$, so \[ a \le b \]", "s=b"),
        (r"Let $s > 0$ be small enough. \[ 2a \le s. \] Set $s = b$, so \[ a \le b \]", "s=b"),
        (r"Fix $s > 0$. Let $b$ be its image. \[ 2b \le s. \] Set $s = b$, so \[ a \le b \]", "s=b"),
        (r"If $X$ is tame, then \[ 2a \le b \] where \[ b = 2a. \] So \[ 0 \le b \]", "b=2a"),
        (r"\[ 2a \le 2b. \] Since $a \le b$, we are done.", ""),
        (r"\[ 2a \le 2b. \] If $c > 0$, the last step uses $a \le b$.", ""),
        (r"So \[ x_{t+1} \le 2x_t. \] So \[ 2x_{t-1} \le 1 \]", r"x_t+1\le2x_t t|x_t+1\le2x_t"),
        (r"Let $y$ be the value reached. \[ x_t \le y. \] So \[ 2x_{t-1} \le 1 \]", r"x_t\ley"),
        (r"Suppose $2x_t < 1$. \[ x_t \le 1. \] So \[ 2x_{t-1} \le 1 \]", r"2x_t<1 x_t\le1"),
        (r"\begin{proof} We use induction. \[ x_t \le 1. \] So \[ 2x_{t+1} \le 1 \]", r"x_t\le1"),
        (r"\[ 0 \le \underbrace{a}_{(A)}. \] Now \[ (A) \le 1 \]", r"\mathrm(A)=a 0\lea"),
    ],
)
def test_premises_of_the_display_itself(read, body, premises):
    assert shown(read(body)[1].facts) == set(premises.split())


FIRST = r"\begin{equation} 2a \le b \label{one} \end{equation}"
LEMMA = r"\begin{lemma}\label{one} Let $x > 2$. Then \[ x^2 > 4. \] \end{lemma}"


@pytest.mark.parametrize(
    ("body", "cited"),
    [
        (FIRST + r"\section{Next} By \eqref{one}, \[ a \le b \]", r"2a\leb"),
        (FIRST + r"\section{Next} So \[ a \stackrel{\eqref{one}}{\le} b \]", r"2a\leb"),
        (FIRST + r"\section{Next} So \[ a \le b \tag{by \ref{one}} \]", r"2a\leb"),
        (r"\[ 2a \le b \tag{$*$} \] \section{Next} By $(*)$, \[ a \le b \]", r"2a\leb"),
        (LEMMA + r"By Lemma \ref{one}, \[ 9 > 4 \]", "x|x>2|x^2>4"),
        (FIRST + r"\section{Next} So \[ a \le b \]", ""),
        (FIRST + r"\section{Next} Let $a > 0$. By \eqref{one}, \[ a \le b \]", ""),
        (rf"\begin{{proof}} {FIRST} \end{{proof}} By \eqref{{one}}, \[ a \le b \]", ""),
        (r"If $c > 0$, then " + FIRST + r"\section{Next} By \eqref{one}, \[ a \le b \]", ""),
        (LEMMA + r"\begin{proof} For Lemma \ref{one}, \[ x^2 > 4 \] \end{proof}", ""),
    ],
)
def test_citations(read, body, cited):
    known = read(body)[1]
    assert shown(known.cited) == set(cited.split()) and all(fact in known.facts for fact in known.cited)


@pytest.mark.parametrize(
    ("body", "premises"),
    [
        (r"\section{More} \subsection{Proof of Lemma~\ref{one}} \subsubsection{Step one}", "x>2"),
        (r"Let $g = x + 1$. \section{Proof of Lemma~\ref{one}}", "x>2 g=x+1"),
        (r"\paragraph{Proof.}", "x>2"),
        (r"\textbf{Proof.} We have", "x>2"),
        (r"\textbf{Proof.} Clear. \qed", "x|x>2|x^2>4"),
        (r"\section{Proof of Lemma~\ref{one}} Clear. \section{More}", "x|x>2|x^2>4"),
        (r"\section{Proof of the main result}", "x|x>2|x^2>4"),
        (
            r"\section{Proof of Lemma~\ref{one}} \begin{lemma} Let $y > 1$. \[ y > 0. \] \end{lemma} \begin{proof}",
            "x>2 y>1",
        ),
    ],
)
def test_a_proof_that_is_no_environment(read, body, premises):
    assert shown(read(LEMMA + body + LAST + r" \hfill $\square$")[1].facts) == set(premises.split())


def test_dimensions(read):
    known = read(r"Let $x \in \mathbb{R}^{2d}$ and $A \in \mathbb{R}^{n \times d}$." + LAST)[1]
    sizes = {stem: [latex(size) for size in each] for (stem, _), each in known.traits.dimensions.items()}
    assert sizes == {"x": ["2 d"], "A": ["n", "d"]}
