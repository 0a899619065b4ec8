"""Hashes that people have cited. The files in released/ were exported by 0.1.0."""

import json
from dataclasses import fields, replace
from pathlib import Path

import pytest
import synthetic

import lexdb
from lexdb.classify.lexicon import Lexicon
from lexdb.model import forms
from lexdb.model.rules import Rules
from lexdb.text.language import Language

RELEASED = Path(__file__).parent / "released"
HASHES = {
    "en@1": "b603e6edda161985a11e6f0001ea8684bcabfa2f7ed6d47c396bc81312227f90",
    "ar@1": "ef3825a251a3ae3ac30ac4b404eb26167a0216ac604f6821a9cf18c16db3a5b8",
    "afinn@1": "b8156e5a96ad840fbde462e9745ad7c59fccc51e8a17d53aa223af9b7c905aee",
    "vader@1": "884913bd9aed720d830f310beb71328d2e5c592caada019844f41c7c4eabf0f5",
}


def sidecar(path):
    return json.loads(Path(f"{path}.json").read_bytes())


def of_format_2():
    snapshot = lexdb.load("afinn@1").snapshot.strongest(3)
    return Lexicon(replace(snapshot, language=replace(snapshot.language, false_negators=("not half",))))


@pytest.mark.parametrize("reference", HASHES)
def test_a_released_built_in_keeps_its_hash(reference):
    assert (lexdb.load(reference).reference, lexdb.load(reference).content_hash) == (reference, HASHES[reference])


@pytest.mark.parametrize("name", ["sum.csv", "jaccard.csv"])
def test_an_export_of_format_1_keeps_its_hash_and_its_form(db, name):
    db.import_(RELEASED / name, name="old")
    db.export("old", name)
    before, after = sidecar(RELEASED / name), sidecar(name)
    assert db.lexicon("old").content_hash == before["content_hash"]
    assert after | {"provenance": None} == before | {"provenance": None}


def test_format_2_is_pinned_and_survives_an_export_and_the_store(db):
    db.export(of_format_2(), "new.csv")
    db.import_("new.csv", name="new")
    assert sidecar("new.csv")["lexdb_snapshot_format"] == 2
    assert db.lexicon("new").content_hash == of_format_2().content_hash
    assert of_format_2().content_hash == "b54361957205f62f84ab281ee07b2556095ea1b8478405f175c0998df46d9e5a"


def test_the_latest_format_holds_every_field():
    form, implied = lexdb.load("en@1").snapshot.form, forms._implied("en", True)
    assert ({*form.rules, *implied["rules"]}, {*form.language, *implied["language"]}) == tuple(
        {it.name for it in fields(kind)} for kind in (Rules, Language)
    )


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("rules", {"from_the_future": 1}, "upgrade lexdb"),
        ("rules", {"negation_scope": -1}, "negation_scope"),
        ("language", {"intensifiers": {"very": 1e9}}, "intensifiers"),
        ("language", {"emoticons": ["é"]}, "emoticons"),
    ],
)
def test_a_sidecar_that_the_kernels_could_not_trust_is_refused(db, part, change, message):
    db.export(synthetic.lexicon({"good": 1}), "l.csv")
    stored = sidecar("l.csv")
    Path("l.csv.json").write_text(json.dumps(stored | {part: stored[part] | change}))
    with pytest.raises(lexdb.LexdbError, match=message):
        db.import_("l.csv", name="mine")
