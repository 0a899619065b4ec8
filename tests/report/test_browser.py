"""The report as Chromium shows it."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import stores

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const terms = () => all("#entries tbody td:first-child").map((cell) => cell.textContent);
const seen = {
  title: document.title,
  terms: terms(),
  tweets: all(".tweet").map((tweet) => tweet.textContent),
  directions: all(".tweet").map((tweet) => getComputedStyle(tweet).direction),
  colours: all(".tweet mark.positive").map((mark) => getComputedStyle(mark).backgroundColor),
  charts: all("svg").map((chart) => chart.getBoundingClientRect().height),
  chartText: all("svg text").map((text) => text.textContent),
  foreign: all("img, iframe, u").length,
  overflows: document.documentElement.scrollWidth > innerWidth,
};
all("#entries th button")[1].click();
seen.lowest = terms()[0];
all("input")[0].value = SEARCH;
all("input")[0].dispatchEvent(new Event("input"));
seen.found = terms();
document.body.textContent = JSON.stringify(seen);
</script>"""


def opened(page):
    Path("page.html").write_text(page, "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={Path('profile').absolute()}"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *flags, "--window-size=1200,900", "--dump-dom", Path("page.html").absolute().as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout


def probed(page, search):
    """The page's own policy would block the probe. Without it, escaping alone has to keep tweets as text."""
    page = re.sub(r'<meta http-equiv="Content-Security-Policy".*?>', "", page)
    shown = opened(page.replace("</body>", PROBE.replace("SEARCH", json.dumps(search)) + "</body>"))
    return json.loads(html.unescape(re.search("<body>(.*)</body>", shown, re.DOTALL)[1]))


def test_english(db):
    tweets = stores.examples(db)
    db.edit("afinn", name="mine", term={"on hold": -9})
    page = db.report("mine", "c", by="airline")
    assert "<output>first 200 of 3,467 found</output>" in opened(page)
    seen = probed(page, "ON HOL")
    assert (seen["found"], seen["lowest"]) == (["on hold"], "on hold")
    assert len(seen["tweets"]) == 16 and set(seen["tweets"]) <= set(tweets["text"])
    assert set(seen["directions"]) == {"ltr"} and set(seen["colours"]) == {"rgb(203, 227, 247)"}
    assert len(seen["charts"]) == 5 and min(seen["charts"]) > 150 and "Weighted F1" in seen["chartText"]
    assert not seen["overflows"]


def test_arabic_reads_right_to_left(db):
    stores.examples(db, file="tweets-ar.csv")
    stores.corpus(db, "reply", text=["@BluefinchAir الخدمة ممتازة"])
    stores.lexicon(db, {"ممتازة": 3, "تأخير": -2, "جميلة": 2})
    seen = probed(db.report("small", ["c", "reply"], by="airline"), "تاخير")
    assert "@BluefinchAir الخدمة ممتازة" in seen["tweets"] and set(seen["directions"]) == {"rtl"}
    assert seen["found"] == ["تأخير"] and not seen["overflows"]


def test_markup_stays_text(db):
    markup = "</script><script>document.title='run'</script><img src=x><u>{{ 1 + 1 }} $x^$ &amp;"
    texts = [f"good {markup}", f"bad <!-- {markup}"]
    times = ["2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"]
    stores.corpus(db, text=texts, group=[markup, "<u>"], created_at=times)
    stores.lexicon(db, {"good": 2, "bad": -2, "a</script><u>b": 1}, "<u>", note=markup)
    seen = probed(db.report("<u>", "c", by="group"), "script")
    assert seen["tweets"] == texts and seen["found"] == ["a</script><u>b"]
    assert (seen["title"], seen["foreign"]) == ("<u>@1 on c · lexdb", 0)
