"""Who is who. An LMS knows a student by several ids, and a name alone is trusted only if unique."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

Key = tuple[str, str]  # a kind (login, email, number, lms, participant or other) and a value

# A sheet's "id" may be any of these. Moodle's participant id changes with each assignment.
_FIRM = ("login", "email", "number", "lms")
_INTERCHANGEABLE = (*_FIRM, "folder", "other")
_NO_COINCIDENCE = 6  # characters of an id
_MAX_ID = 60


@dataclass(frozen=True)
class Identity:
    """What one row or one file's name says about a student."""

    name: str
    keys: tuple[Key, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} ({self.keys[0][1]})".strip() if self.keys else self.name


@dataclass(eq=False)
class Person:
    id: str  # the folder under submitted/, and the gradebook's id
    name: str = ""
    keys: list[Key] = field(default_factory=list)
    enrolled: bool = False  # whether a roster has listed them
    team: str = ""


@dataclass(frozen=True)
class Match:
    candidates: Sequence[Person] = ()
    by_name: bool = False

    @property
    def person(self) -> Person | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


class People:
    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.by_id: dict[str, Person] = {}
        self._by_key: dict[Key, list[Person]] = defaultdict(list)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            self._index(person)

    @property
    def has_roster(self) -> bool:
        return any(person.enrolled for person in self.by_id.values())

    def match_all(self, identities: Sequence[Identity]) -> list[Match]:
        """Two who are listed apart are never taken for one student on the strength of a name."""
        matches = [self.match(identity) for identity in identities]
        claims = defaultdict(set)
        for identity, match in zip(identities, matches):
            for person in match.candidates:
                claims[person].add((identity.keys or identity.name, match.by_name))
        for at, match in enumerate(matches):
            if match.by_name:
                free = [p for p in match.candidates if all(by_name for _, by_name in claims[p])]
                rivals = max((len(claims[person]) for person in free), default=1)
                # Listed once for each claim, one person is no longer a sure match.
                matches[at] = Match(free * rivals if len(free) == 1 else free, by_name=True)
        return matches

    def match(self, identity: Identity) -> Match:
        found = self._holding([key for key in identity.keys if key[0] in _FIRM])
        # Moodle numbers its teams as it does its participants, so the number alone proves nothing.
        numbered = self._holding([key for key in identity.keys if key[0] == "participant"])
        found += [p for p in numbered if p not in found and looks_like(p, identity)]
        if not found:
            values = [value for kind, value in identity.keys if kind in _INTERCHANGEABLE]
            any_kind = [(kind, value) for value in values for kind in _INTERCHANGEABLE]
            found = [p for p in self._holding(any_kind) if _is_no_coincidence(p, identity)]
        if found:
            return Match(found)
        if not identity.keys and identity.name:  # such as a folder's name, which may be an id
            found = self._holding([(kind, identity.name) for kind in _INTERCHANGEABLE])
            if found:
                return Match(found)
        named = (p for form in name_forms(identity.name) for p in self._by_name.get(form, []))
        return Match([p for p in dict.fromkeys(named) if could_be(p, identity)], True)

    def find(self, typed: str) -> Person:
        """The student that an instructor means by an id, an address or a name."""
        match = self.match(Identity(typed))
        if person := self.by_id.get(typed) or match.person:
            return person
        ids = ", ".join(person.id for person in match.candidates)
        raise ValueError(
            f"{typed!r} could be any of {ids}. Use one of those ids."
            if ids
            else f"There is no student {typed!r}. `lmgrade roster` lists them."
        )

    def add(self, identity: Identity) -> Person:
        values = dict(reversed(identity.keys))
        stem = values.get("login") or values.get("email") or values.get("number")
        stem = stem or " ".join([identity.name.lower(), *list(values.values())[:1]])
        stem = stem if identity.keys else identity.name
        stem = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", stem))
        stem = stem[-_MAX_ID:].strip(".-@") or "student"
        free, number = stem, 1
        while free.casefold() in (p.id.casefold() for p in self._by_key[_loose(("folder", free))]):
            number += 1
            free = f"{stem}-{number}"
        person = Person(free)
        self.learn(person, identity)
        return person

    def learn(self, person: Person, identity: Identity, *, rename: bool = False) -> None:
        """From now on, these keys mean this student and no other."""
        for key in (key for key in identity.keys if key[0] != "other"):
            for other in [p for p in self._by_key[_loose(key)] if key in p.keys and p != person]:
                other.keys.remove(key)
                self._by_key[_loose(key)].remove(other)
        person.keys += [key for key in identity.keys if key not in person.keys]
        person.name = (identity.name or person.name) if rename else (person.name or identity.name)
        self._index(person)

    def _index(self, person: Person) -> None:
        self.by_id[person.id] = person
        lists = [self._by_key[_loose(key)] for key in _all_keys(person)]
        for people in [*lists, *(self._by_name[form] for form in name_forms(person.name))]:
            if person not in people:
                people.append(person)

    def _holding(self, keys: Sequence[Key]) -> list[Person]:
        """Excel drops leading zeros, so 007 is also 7, unless somebody has exactly the id asked."""
        loose = list(dict.fromkeys(p for key in keys for p in self._by_key.get(_loose(key), [])))
        return [person for person in loose if set(keys) & set(_all_keys(person))] or loose


def squeeze(text: str) -> str:
    """Letters and digits alone, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def name_forms(name: str) -> set[str]:
    """Jane Doe is also "Doe, Jane", and Canvas's doejane."""
    words = [squeeze(word) for word in re.split(r"[\s,_.]+", name)[:12]]
    return {"".join(words[at:] + words[:at]) for at in range(len(words))} - {""}


def _all_keys(person: Person) -> list[Key]:
    mailboxes = [("other", value.partition("@")[0]) for _, value in person.keys if "@" in value]
    return [("folder", person.id), *person.keys, *mailboxes]


def _loose(key: Key) -> Key:
    value = unicodedata.normalize("NFC", key[1]).casefold()
    return key[0], value.lstrip("0") if value.isdigit() else value


def could_be(person: Person, identity: Identity) -> bool:
    """Not if the two have different ids of one kind."""
    theirs, ours = set(map(_loose, person.keys)), set(map(_loose, identity.keys))
    shared = {kind for kind, _ in theirs} & {kind for kind, _ in ours} & set(_FIRM)
    return shared <= {kind for kind, _ in theirs & ours}


def looks_like(person: Person, identity: Identity) -> bool:
    """Whether their names have a word in common, or one has no name. Canvas joins the words."""
    theirs, ours = (
        {squeeze(word) for word in re.split(r"[\s,_.-]+", name)} - {""}
        for name in (person.name, identity.name)
    )
    joined = squeeze(identity.name) if len(ours) == 1 else ""
    is_within = any(joined.startswith(word) or joined.endswith(word) for word in theirs if word[1:])
    return not (theirs and ours) or bool(theirs & ours) or is_within


def _is_no_coincidence(person: Person, identity: Identity) -> bool:
    """The two share an id, but under different kinds."""
    values = {_loose(key)[1] for key in identity.keys} & {_loose(k)[1] for k in _all_keys(person)}
    theirs, ours = name_forms(person.name), name_forms(identity.name)
    if theirs & ours:
        return True
    is_long_number = any(value.isdigit() and len(value) >= _NO_COINCIDENCE for value in values)
    if not (theirs and ours):
        return is_long_number or could_be(person, identity)
    is_word = not all(map(str.isdigit, values))
    return could_be(person, identity) and is_word and looks_like(person, identity)
