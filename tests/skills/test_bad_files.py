import os

import pytest

from pytest_codegenie.skills import (
    FrontmatterUnterminated,
    IoFailure,
    SchemaViolation,
    SymlinkRefused,
    UnsafeYaml,
)

from skill_samples import ids, load

BOMB = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
MERGE_BOMB = "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 30))


def assert_only_error(tiers, kind, reason, path):
    tiers.add_skill("a")
    tiers.add_skill("z")
    outcome = load(tiers)
    assert ids(outcome.skills) == ["a", "z"]
    assert [(type(e), e.reason, e.path, e.tier) for e in outcome.per_file_errors] == [
        (kind, reason, path, "user")
    ]
    return outcome.per_file_errors[0]


UNSAFE = (UnsafeYaml, "unsafe_yaml")
OPEN = (FrontmatterUnterminated, "frontmatter_unterminated")
SCHEMA = (SchemaViolation, "schema")
BAD = {
    "python-tag": ("name: b\nx: !!python/object/apply:os.mkdir [ran]", UNSAFE, 3, "tag"),
    "tag-beside-a-colon": ("description: Use when: x\nname: !!python/name:os.sep b", UNSAFE, 3, "tag"),
    "alias-bomb": (f"name: b\na0: &a0 x\n{BOMB}", UNSAFE, 9, "aliases"),
    "merge-bomb": (f"name: b\nm0: &m0 {{a: b}}\n{MERGE_BOMB}", UNSAFE, 17, "aliases"),
    "recursive-alias": ("name: b\nx: &x [*x]", UNSAFE, 3, "anchor"),
    "deep-flow": ("name: b\nx: " + "[" * 30_000 + "]" * 30_000, UNSAFE, 3, "nests deeper"),
    "deep-block": ("name: b\nx:\n" + "- " * 30_000 + "y", UNSAFE, 4, "nests deeper"),
    "not-yaml": ("name: b\napplies_to_tasks: [x", UNSAFE, 4, "not valid YAML"),
    "key-twice": ("name: b\nname: c", UNSAFE, 3, "twice"),
    "too-long": ("name: b\nx: " + "x" * 262_144, OPEN, 1, "256 KiB"),
    "no-id": ("description: d", SCHEMA, 1, "name or id"),
    "empty-id": ('name: b\nid: ""', SCHEMA, 3, "non-empty id"),
    "blank-name": ("name:", SCHEMA, 2, "non-empty name"),
    "list-id": ("id: [b]", SCHEMA, 2, "as text"),
    "path-id": ("id: ../b", SCHEMA, 2, "path"),
    "windows-path-id": (r"id: a\b", SCHEMA, 2, "path"),
    "dots-id": ("id: ..", SCHEMA, 2, "path"),
    "mapping-for-list": ("name: b\napplies_to_tasks: {x: y}", SCHEMA, 3, "list of names"),
    "no-keys": ("- b", SCHEMA, 2, "no keys"),
}


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("name", BAD)
def test_bad_frontmatter(skill_tiers, name):
    frontmatter, kind, line, says = BAD[name]
    path = skill_tiers.add_raw("b", f"---\n{frontmatter}\n---\nBody")
    error = assert_only_error(skill_tiers, *kind, path)
    assert str(error).startswith(f"{path}:{line}: ")
    assert says in error.message
    assert not os.path.exists("ran")


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"", SCHEMA),
        (b"# Title\n", SCHEMA),
        (b"\xff\x00\x01", SCHEMA),
        (b"---", OPEN),
        (b"---\nname: b\n----\n", OPEN),
    ],
)
def test_bad_fences(skill_tiers, content, kind):
    assert_only_error(skill_tiers, *kind, skill_tiers.add_raw("b", content))


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_not_a_file(skill_tiers, make):
    path = skill_tiers.add_skill("b")
    path.unlink()
    make(path)
    assert "not a regular file" in assert_only_error(skill_tiers, IoFailure, "io_failure", path).message


@pytest.mark.req("AC-LOAD-9")
@pytest.mark.parametrize("dangling", [False, True])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_symlinks(skill_tiers, whole_folder, dangling):
    path = skill_tiers.add_symlinked_skill("b", whole_folder=whole_folder, dangling=dangling)
    assert_only_error(skill_tiers, SymlinkRefused, "symlink_refused", path.parent if whole_folder else path)


@pytest.mark.req("AC-LOAD-9")
def test_a_failing_disk_leaks_no_descriptor(skill_tiers, monkeypatch):
    skill_tiers.add_skill("a")
    descriptors = []
    real_open = os.open

    def open_so_that_reading_fails(path, flags):
        descriptors.append(real_open(path, os.O_WRONLY))
        return descriptors[-1]

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_so_that_reading_fails)
        assert [type(error) for error in load(skill_tiers).per_file_errors] == [IoFailure]
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.fstat(descriptors[0])
