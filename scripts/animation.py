"""Screenshots in, one SVG out that shows them in turn. It needs no script, so it plays in a README."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Frame(NamedTuple):
    svg: str
    seconds: float


def animation(frames: Sequence[Frame], still: int) -> str:
    """`still` is the frame for a viewer that plays nothing, or for a person who asked for less motion."""
    box = re.findall(r'viewBox="([^"]+)"', frames[0].svg)[0]
    total, begins = sum(frame.seconds for frame in frames), 0.0
    rules, groups = [], []
    for number, frame in enumerate(frames):
        name, ends = f"f{number}", begins + frame.seconds
        steps = {0.0: "hidden", total: "hidden"} | {begins: "visible", ends: "hidden"}
        keys = " ".join(f"{at / total:.2%} {{ visibility: {steps[at]} }}" for at in sorted(steps))
        rules += [
            f"@keyframes {name} {{ {keys} }}",
            f"#{name} {{ animation: {name} {total:.1f}s step-end infinite }}",
        ]
        picture = re.sub(r"terminal-\d+", name, frame.svg)
        groups.append(
            f'<g id="{name}" visibility="{"visible" if number == still else "hidden"}">{picture}</g>'
        )
        begins = ends
    style = "\n".join(["<style>@media (prefers-reduced-motion: no-preference) {", *rules, "}</style>"])
    return "\n".join(
        [f'<svg viewBox="{box}" xmlns="http://www.w3.org/2000/svg">', style, *groups, "</svg>\n"]
    )
