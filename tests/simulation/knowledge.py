"""What buygate could know of each line, from the files and the answers that it was given.

That is the newest value that it was shown, with three exceptions that no program could avoid: a
late file that does not look late, with a value never seen; a new file that looks late, with a
value seen before; and a file that only says again what the owner has since overruled.
"""

from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Fact:
    may_be: set = field(default_factory=set)
    seen: set = field(default_factory=set)
    files: set = field(default_factory=set)  # Each value seen, with the file that had it.
    turned_down: set = field(default_factory=set)
    last_shown: object = None
    true_at: int = 0  # When the newest of what buygate was shown was true.
    latest_event: int = 0


class Knowledge:
    def __init__(self):
        self._facts = defaultdict(dict)

    def has(self, line):
        return line in self._facts

    def may_be(self, line, name):
        return self._facts[line].get(name, Fact()).may_be if self.has(line) else set()

    def is_sure(self, line, *names):
        return all(self.may_be(line, name) <= {line.facts[name]} for name in names)

    def read(self, export):
        for line, facts in export.facts.items():
            for name, value in facts.items():
                fact = self._facts[line].setdefault(name, Fact())
                looks_late = 0 < export.latest_event < fact.latest_event
                # A state that was left and entered again shows in its time, if the file has one.
                is_dated = name == "state" and export.latest_event
                is_no_news = value == fact.last_shown and not is_dated
                is_no_news |= (value, export.content) in fact.turned_down
                if export.made_at < fact.true_at:
                    fact.may_be |= set() if looks_late or value in fact.seen else {value}
                elif is_no_news or (looks_late and value in fact.seen):
                    fact.may_be |= {value}
                else:
                    fact.may_be = {value}
                fact.last_shown = value if export.made_at >= fact.true_at else fact.last_shown
                fact.seen.add(value)
                fact.files.add((value, export.content))
                fact.true_at = max(fact.true_at, export.made_at)
                fact.latest_event = max(fact.latest_event, export.latest_event)

    def hear(self, line, now, *names):
        """The owner has looked, and said how things are."""
        for name in names:
            fact, value = self._facts[line].setdefault(name, Fact()), line.facts[name]
            fact.turned_down = {each for each in fact.files if each[0] != value}
            fact.may_be, fact.true_at = {value}, now
