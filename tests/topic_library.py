"""Clips on two topics that both name a hub, and a writer that tells them with a real page's parts."""

import re

import fake_compiler
from desk import Desk
from starts import shared_start

HUB = "Great Albion"
OVERVIEW = "wiki/overview.md"
LIGHTS, BEES = "wiki/maps/Keeping the lights.md", "wiki/maps/Keeping bees.md"
_TOPICS = {
    "Light": ("Skerry Light", "Morag Bain", "lamp lens beacon reef tower keeper"),
    "Bee": ("Heather Apiary", "Tom Orr", "hive honey swarm queen wax pollen"),
}


def clip(desk: Desk, topic, *numbers):
    """Clip 3 of `Light` has the only sentence with `1803`."""
    place, person, words = _TOPICS[topic]
    for number in numbers:
        year, (a, b, c, d, e, f) = 1800 + 100 * list(_TOPICS).index(topic) + number, words.split()
        extra = c[:2] + "".join("bdfgklmnpr"[int(digit)] + "o" for digit in str(number))
        body = (
            f"{place} got a {a} and a {b} in {year}. {place} has a {extra} {c} on the {d}. "
            f"{person} had the {extra} {e} and {f} of {place}. {HUB} has the {extra} {a} and {e}."
        )
        desk.clip(f"{topic} {number}", body, published=f"2020-01-{number:02}")
    return desk


def synthesise(prompt):
    """A section for each source, with a judgement and some background."""
    claims = fake_compiler.claims_in(prompt)
    dated = {number: text for number, text in claims.items() if " got a " in text}
    first = next(iter(dated))
    name = "## Keeping the lights\n\n" if "lamp" in dated[first] else "## Keeping bees\n\n"
    parts = [name * ("the topic's name" in prompt) + f"All in all, {dated[first]} [{first}]"]
    for number, text in dated.items():
        year = re.search(r"\d{4}", text)[0]
        parts.append(f"## Year {year}\n\nTo sum up, {text} [{number}]\n\nThat was early for {year}. [a {number}]")
    if "A briefing" in prompt:
        parts.append(f"## To ask\n\n- Who saw the tower of Skerry Light? [a {first}]\n- What is a reef? [a {first}]")
    return "=== 1\n" + "\n\n".join(parts)


@shared_start
def library(desk, size=3):
    if desk.model:
        desk.model.handlers["synthesise"] = synthesise
    numbers = range(1, size + 1)
    return clip(clip(desk, "Light", *numbers), "Bee", *numbers).run()


def topics(desk):
    return sorted(file.stem for file in (desk.root / "wiki/maps").glob("*.md"))


def written(desk, since=0):
    """What the model was asked for, such as `The overview`."""
    return [re.search(r"=== 1: (\w+ \w+)", call.prompt)[1] for call in desk.calls("synthesise")[since:]]
