"""A family's Markdown table. A ratio is the time of the rival's fastest way over ours."""

import math
import re

from families import SEGMENTS, Family, lines
from report import Row, cell, spell_count

LOSS = 0.95
SMALL_SIZES = 1 << 10, 1 << 16, 1 << 20, 1 << 24


def _ratio(row: Row | None) -> str:
    text = cell(row.ratio if row else None, ".2f")
    return f"**{text}**" if text and float(text) < LOSS else text


def _time(row: Row) -> str:
    return f"{row.ours:,.{int(row.ours < 100)}f} µs"


def _markdown(records: list[dict[str, str]]) -> str:
    """Without the columns that are empty."""
    heads = dict.fromkeys(head for each in records for head in each)
    shown = [head for head in heads if any(each.get(head) for each in records)]
    rule = "|".join("---" if head in ("Case", "Rival", "Worst case") else "--:" for head in shown)
    body = (f"| {' | '.join(each.get(head, '') for head in shown)} |" for each in records)
    return "\n".join([f"| {' | '.join(shown)} |", f"|{rule}|", *body, ""])


def _by_size(own: list[Row]) -> dict[str, str]:
    """The usual case at its largest size, its ratios at smaller ones, and the worst of any case."""
    usual = {row.n: row for row in own if row.case == own[0].case}
    main = usual[max(usual, key=lambda n: (n.bit_count() == 1, n))]
    worst = min(own, key=lambda row: row.ratio or math.inf) if len(own) > len(usual) else None
    variant = (
        worst and re.sub(r"^\w+ (?=\w*\d)|built-in ?|source ?| from .*", "", worst.case).strip()
    )
    return {
        "Rival": main.rival,
        "Items": spell_count(main.n),
        "Time": _time(main),
        "Over the limit": cell(main.over(main.limit), ".2f"),
        "Ratio": _ratio(main),
        **{f"At {spell_count(n)}": _ratio(usual.get(n)) * (n < main.n) for n in SMALL_SIZES},
        "Worst": _ratio(worst),
        "Worst case": f"{variant}, {spell_count(worst.n)}" if worst else "",
    }


def _by_length(own: list[Row]) -> dict[str, str]:
    """Time and ratio."""
    cells = {
        row.case.split(maxsplit=2)[2].capitalize(): f"{_time(row)}, {_ratio(row)}".rstrip(", ")
        for row in own
        if row.n == own[0].n
    }
    return {"Rival": own[0].rival} | cells


def table(family: Family, rows: list[Row]) -> str:
    figures = _by_length if family is SEGMENTS else _by_size
    records = [
        {"Case": name[0].upper() + name[1:]} | figures(own)
        for (name, _), own in lines(rows).items()
    ]
    return _markdown(records) if records else ""
