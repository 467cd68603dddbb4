"""LaTeX: any text so that it prints as typed under pdflatex with no packages, and mathematics in math mode."""

import re
import unicodedata
from collections.abc import Sequence

from tracer.maths.typed import ACCENTS, BIG_SIGNS, FUNCTIONS, alphabet_of
from tracer.maths.writers.typesetter import Typesetter

_TEXT = {
    **{sign: f"\\{sign}" for sign in "#%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # these would be taken for arguments of a line break before them
    "\\": r"\textbackslash{}",
    "$": r"{\char36}",
    '"': r"{\ttfamily\char34}",
    "`": r"\`{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
    "\u00a0": "~",
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", (rf"\textsubscript{{{digit}}}" for digit in range(10)), strict=True)),
    **dict(zip("–—‘’“”", ("{--}", "{---}", "{`}", "{'}", "{``}", "{''}"), strict=True)),
    **{
        sign: f"\\{name}{{}}"
        for sign, name in zip(
            "ßæÆœŒøØłŁı…", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i", "dots"], strict=True
        )
    },
}


def _named(signs: str, names: str) -> dict[str, str]:
    return {sign: f"\\{name}" for sign, name in zip(signs, names.split(), strict=True)}


MATH_SIGNS = {
    "−": "-",
    "·": r"\cdot",
    "½": r"\frac{1}{2}",
    "±": r"\pm",
    "×": r"\times",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "√": r"\surd",
    "∞": r"\infty",
    "→": r"\rightarrow",
    "°": r"^\circ",
    "µ": r"\mu",
    "◀": r"\triangleleft",
    "★": r"\star",
    "✗": r"\times",
    "⊘": r"\oslash",
    "ℓ": r"\ell",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    "ϵ": r"\epsilon",
    "ϑ": r"\vartheta",
    "ϕ": r"\phi",
    "φ": r"\varphi",
    **_named("∓÷∗∘⊙∈∉⊂⊆∪∩∅∖", "mp div ast circ odot in notin subset subseteq cup cap emptyset setminus"),
    **_named("∝∼≃≡≪≫∣∧∨¬∀∃", "propto sim simeq equiv ll gg mid wedge vee neg forall exists"),
    **_named("←↦⇒⇔∂∇⊤", "leftarrow mapsto Rightarrow Leftrightarrow partial nabla top"),
    **_named("…⋯⌊⌋⟨⟩′", "ldots cdots lfloor rfloor langle rangle prime"),
    **{sign: "\\" + unicodedata.name(sign).split()[-1].lower() for sign in "αβγδζηθικμνξπρστυχψω"},
    **{sign: "\\" + unicodedata.name(sign).split()[-1].title() for sign in "ΓΔΘΞΠΣΦΨΩ"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_NEEDS_CARE = re.compile(r"[^A-Za-z0-9 .:;()/+=@!?,'-]|([-,'])(?=\1)")

# pdflatex's standard fonts hold Latin letters only. xelatex and lualatex get the character itself.
# \tracerchar{code}{character} prints the one that the engine can. A # here would fail inside a Beamer frame.
OTHER_SCRIPTS = (
    r"\expandafter\let\expandafter\tracerchar\csname @\ifdefined\Umathchar second\else first\fi oftwo\endcsname"
)
_FENCES = {"|": r"\vert ", "⌈": r"\lceil ", "⌉": r"\rceil ", "⌊": r"\lfloor ", "⌋": r"\rfloor "}
_FENCES |= {"‖": r"\Vert ", "{": r"\lbrace ", "}": r"\rbrace ", "⟨": r"\langle ", "⟩": r"\rangle "}


def escape(text: str) -> str:
    return _NEEDS_CARE.sub(lambda found: found[0] + "{}" if found[1] else _character(found[0]), text)


def _character(sign: str) -> str:
    if sign in _TEXT:
        return _TEXT[sign]
    if command := _math_command(sign):
        return rf"\ensuremath{{{command}}}"
    parts = unicodedata.normalize("NFD", sign)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return rf"\tracerchar{{[U+{ord(sign):04X}]}}{{{sign}}}"


def _math_command(sign: str) -> str | None:
    if sign in MATH_SIGNS or not (alphabet := alphabet_of(sign)):
        return MATH_SIGNS.get(sign)
    letter = unicodedata.normalize("NFKC", sign)
    if not letter.isascii():
        return rf"\boldsymbol{{{MATH_SIGNS[letter]}}}" if letter in MATH_SIGNS else None
    return rf"\{alphabet if letter.isupper() else 'mathbf'}{{{letter}}}"  # the others have only capitals


def needs_unicode_engine(latex: str) -> bool:
    return "\\tracerchar{" in latex


class LatexWriter(Typesetter):
    minus = "-"

    def text(self, text: str) -> str:
        return escape(text)

    def inline(self, steps: Sequence[str]) -> str:
        return f"${' = '.join(steps).strip() or '{}'}$"

    def words(self, text: str) -> str:
        return rf"\text{{{escape(text)}}}"

    def name(self, letters: str) -> str:
        if len(letters) > 1:
            return f"\\{letters} " if letters in FUNCTIONS else rf"\mathrm{{{letters}}}"
        if letters.isascii():
            return letters
        command = _math_command(letters)
        return f"{command} " if command else self.words(letters)

    def number(self, digits: str) -> str:
        # TeX would put a space after a bare comma.
        return digits.replace(",", "{,}").replace("\N{NO-BREAK SPACE}", r"\,")

    def sign(self, sign: str) -> str:
        return f"{sign} " if sign in ",;" else f" {MATH_SIGNS.get(sign, sign)} "

    def fenced(self, opening: str, inner: str, closing: str) -> str:
        left, right = (r"\left", r"\right") if r"\dfrac" in inner else ("", "")
        return left + _FENCES.get(opening, opening) + inner.strip() + right + _FENCES.get(closing, closing)

    def subscript(self, base: str, below: str) -> str:
        return f"{_as_base(base, '_')}_{{{_small(below)}}}"

    def superscript(self, base: str, above: str) -> str:
        return f"{_as_base(base, '^')}^{{{_small(above)}}}"

    def accented(self, letter: str, accent: str) -> str:
        return rf"\{ACCENTS[accent][0]}{{{letter.strip()}}}"

    def prime(self, letter: str) -> str:
        return (letter.strip() if letter.endswith("'") else _as_base(letter, "^")) + "'"

    def root(self, radicand: str) -> str:
        return rf"\sqrt{{{radicand}}}"

    def gap(self) -> str:
        return ""  # TeX spaces its functions itself

    def space(self) -> str:
        return r"\,"

    def half(self) -> str:
        return r"\frac{1}{2}"

    def fraction(self, top: str, bottom: str) -> str:
        return rf"\dfrac{{{_small(top)}}}{{{_small(bottom)}}}"

    def big_sign(self, sign: str, below: str, above: str, term: str) -> str:
        command = f"\\{BIG_SIGNS[sign]}"
        limits = f"_{{{_small(below)}}}" * bool(below) + f"^{{{_small(above)}}}" * bool(above)
        return f"{command}{limits} {term}"


def _as_base(base: str, script: str) -> str:
    """TeX refuses a second script of one kind, unless the first is in braces with its letter."""
    base = outermost = base.strip()
    while (shorter := re.sub(r"\{[^{}]*\}", "", outermost)) != outermost:
        outermost = shorter
    scripts = outermost[len(outermost.rstrip("_^'")) :].replace("'", "^")
    return f"{{{base}}}" if script in scripts or not base else base


def _small(part: str) -> str:
    """Only the outermost fractions are set at full size."""
    return part.replace(r"\dfrac", r"\frac").strip()
