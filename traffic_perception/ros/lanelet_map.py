"""Which signal groups of a Lanelet2 map each light belongs to."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from traffic_perception.errors import InputError


class SignalMap:
    """One head may serve several lanes' groups. Lights that serve the same groups form a set, named after its first."""

    def __init__(self, groups_of_light: dict[int, frozenset[int]]) -> None:
        first: dict[frozenset[int], int] = {}
        self.set_of_light = {
            light: first.setdefault(groups, light) for light, groups in sorted(groups_of_light.items())
        }
        self.groups_of_set = {light: sorted(groups) for groups, light in first.items()}
        self._sharing: dict[int, set[int]] = {}
        for groups in first:
            for group in groups:
                self._sharing.setdefault(group, set()).update(groups)

    def sharing_a_light(self, group: int) -> set[int]:
        """The group itself, and every other that one of its lights serves."""
        return self._sharing.get(group, {group})

    @classmethod
    def read(cls, path: Path) -> "SignalMap":
        groups = defaultdict(set)
        try:
            for _, element in ElementTree.iterparse(path):
                if element.tag == "relation" and _is_signal_group(element):
                    for member in element.iterfind("member[@role='refers'][@type='way']"):
                        groups[int(member.attrib["ref"])].add(int(element.attrib["id"]))
                if element.tag in ("node", "way", "relation"):
                    element.clear()  # city maps are large
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a Lanelet2 map: {error}") from None
        if not groups:
            raise InputError(f"{path} has no traffic_light regulatory element")
        return cls({light: frozenset(ids) for light, ids in groups.items()})


def _is_signal_group(relation: ElementTree.Element) -> bool:
    tags = {tag.get("k"): tag.get("v") for tag in relation.iterfind("tag")}
    live = relation.get("action") != "delete"  # editors keep deleted elements in the file
    return live and tags.get("type") == "regulatory_element" and tags.get("subtype") == "traffic_light"
