"""The report's numbers, wording, input devices and layout, in a browser."""

import csv
import json
import random
import re
import subprocess
import unittest
from collections import Counter
from xml.etree import ElementTree

from browser import Browser, needs_browser
from support import SATL, make_class_directory, read_rows, write_rows

TYPES = ["alpha", "beta", "gamma", "delta", "epsilon"]
INPUTS = ["--source", "mouse.csv", "--target", "human.csv"]
DATA_PATTERN = re.compile(r'(?<=application/json">).*?(?=</script>)')
LONG_PREFIX = "endocrine cell of the islet of Langerhans, subtype "


def write_counts(path, type_names, cells_per_type, get_label):
    """Each type has six marker genes. `get_label(type_name, index)` gives a cell's label."""
    generator = random.Random(path.name)
    genes = range(6 * len(type_names) + 40)
    rows = [
        {"cell": f"{path.stem}{type_index}-{index}", "label": get_label(name, index)}
        | {f"{path.stem}{gene}": generator.randint(0, 40 if gene // 6 == type_index else 3) for gene in genes}
        for type_index, name in enumerate(type_names)
        for index in range(cells_per_type)
    ]
    write_rows(path, rows)


def get_target_label(type_name, index):
    """Gamma has one wrong label and no other, and epsilon has a name that the source lacks."""
    if type_name == "gamma":
        return "beta" if index == 0 else ""
    return "" if index % 2 else type_name.replace("epsilon", "PP cell")


@needs_browser
class ReportDetailsTest(unittest.TestCase):
    """The tests share one run. Cases that no small input gives reliably edit the page's data."""

    @classmethod
    def setUpClass(cls):
        cls.directory = make_class_directory(cls)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        write_counts(cls.directory / "mouse.csv", TYPES, 50, lambda name, _: name)
        write_counts(cls.directory / "human.csv", TYPES, 50, get_target_label)
        cls.page = cls.run_report("default", "transfer", *INPUTS)

    @classmethod
    def run_report(cls, output_name, *arguments):
        command = [SATL, *arguments, "--report", "--quiet", "--out", output_name]
        subprocess.run(command, cwd=cls.directory, check=True, stdout=subprocess.DEVNULL)
        return cls.directory / output_name / "report.html"

    def tearDown(self):
        self.assertEqual(self.browser.console(), [])

    def open_edited(self, edit, **options):
        """Opens the shared page after `edit` has changed its data."""
        text = self.page.read_text(encoding="utf-8")
        data = json.loads(DATA_PATTERN.search(text)[0])
        edit(data)
        path = self.directory / "edited.html"
        path.write_text(DATA_PATTERN.sub(lambda _: json.dumps(data), text, count=1), encoding="utf-8")
        self.browser.open(path, **options)
        return data

    def open_with_probability(self, probability):
        """Makes the largest population of unlabelled cells gamma, with delta as its runner-up."""

        def get_population(data):
            given_counts = Counter()
            for entry in data["labelCounts"]:
                given_counts[entry["group"]] += entry["cells"] * (entry["status"] == "given")
            return max(data["populations"], key=lambda row: row["cells"] - given_counts[row["group"]])

        def edit(data):
            gamma, delta = data["types"].index("gamma"), data["types"].index("delta")
            odds = [[gamma, probability], [delta, min(0.2, 1 - probability)]]
            population = get_population(data)
            data["settings"].pop("counterpart_share", None)
            data["populations"] = [
                row for row in data["populations"] if row is population or data["given"][row["type"]]
            ]
            data["nextLabels"] = []
            population.update(type=gamma, probability=probability, odds=odds, unknown=0)

        return get_population(self.open_edited(edit))

    def get_text(self, selector):
        return " ".join(self.browser.each(selector))

    def get_table(self, selector):
        headings, *rows = self.browser.each(f"{selector} tr", "[...node.cells].map((cell) => cell.textContent)")
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def get_dots(self):
        return self.browser.each("#target-map .plot path", "node.outerHTML")

    def count_map_cells(self, colour):
        return "".join(self.browser.each(f"#target-map path[stroke='{colour}']", "node.getAttribute('d')")).count("M")

    def click_button(self, figure, text):
        selector = f"#{figure} button"
        self.browser.click(selector, self.browser.each(selector).index(text))

    def check_text_size(self):
        sizes = self.browser.each(
            "svg text",
            "parseFloat(getComputedStyle(node).fontSize) * Math.hypot(node.getScreenCTM().a, node.getScreenCTM().b)",
        )
        self.assertGreaterEqual(min(sizes), 10)

    def test_the_headline_and_cards_hedge_by_probability(self):
        cases = [
            (0.95, "Found gamma", "solid"),
            (0.7, "Probably found gamma", "dashed"),
            (0.22, "No reliable name", "dashed"),
        ]
        for probability, headline, border in cases:
            with self.subTest(probability):
                self.open_with_probability(probability)
                self.assertTrue(self.get_text("h1").startswith(headline), self.get_text("h1"))
                self.assertEqual(self.browser.each(".card", "getComputedStyle(node).borderStyle"), [border])
        self.assertIn("Only a guess", self.get_text(".card"))

    def test_a_low_counterpart_share_opens_the_report(self):
        for share, expected in (("0.31", True), ("0.5", False)):
            self.open_edited(lambda data, share=share: data["settings"].update(counterpart_share=share))
            self.assertEqual(
                self.get_text("h1").startswith("Only 31% of the target's cells have a counterpart"), expected
            )
            self.assertEqual(bool(self.browser.each(".warning")), expected)

    def test_a_doubt_shows_its_evidence_and_promises_nothing(self):
        population = self.open_with_probability(0.454693)
        self.assertIn("has probability 0.45, against delta (0.20)", self.get_text(".checks"))
        self.assertNotRegex(self.get_text("main"), "settle|would")
        self.assertRegex(self.get_text(".evidence"), r"Source delta: mouse(18|19|2[0-3])")

        self.browser.click(".show-markers")
        genes = set(self.browser.each("#marker-plot [font-style=italic]"))
        self.assertLessEqual({f"mouse{gene}" for gene in range(12, 24)}, genes)
        self.assertIn("or delta (0.20)", self.get_text("#marker-plot svg"))

        self.browser.click(".show-cell")
        self.assertTrue(self.get_text("#target-map .status").startswith(population["typical"]["name"] + " "))
        (top,) = self.browser.each("#target-map .highlight", "node.getBoundingClientRect().top")
        self.assertTrue(0 < top < 900)

    def test_the_top_question_gives_the_rows_that_answer_it(self):
        self.browser.open(self.page)
        expected = read_rows(self.page.with_name("next_labels.csv"))[:3]
        items = self.browser.each("#next-labels li")
        self.assertEqual([re.search(r"#(\d+)", item)[1] for item in items], [row["population"] for row in expected])
        top = expected[0]
        self.assertIn(f"{top['name_1']} ({float(top['probability_1']):.2f})", items[0])
        self.assertIn(f"Its markers: {top['markers'].replace(';', ', ')}", items[0])

        self.browser.click(".answer-rows summary")
        self.browser.click(".answer-rows input")
        self.browser.call("Input.insertText", text='gamma, "PP"')
        rows = list(csv.reader(self.browser.each(".answer-rows textarea", "node.value")[0].splitlines()))
        self.assertEqual(rows, [[cell, 'gamma, "PP"'] for cell in top["typical_cells"].split(";")])

    def test_a_question_is_answered_by_cluster_if_it_has_clusters(self):
        self.open_edited(lambda data: data["nextLabels"][0].update(clusters=["7", "<b>"]))
        self.browser.click(".answer-rows summary")
        self.browser.click(".answer-rows input")
        self.browser.call("Input.insertText", text="gamma")
        self.assertEqual(self.browser.each(".answer-rows textarea", "node.value")[0], "7,gamma\n<b>,gamma\n")

    def test_probabilities_are_rounded_once(self):
        self.browser.open(self.page)
        data = json.loads(self.get_text("#data"))
        expected = {
            row["population"]: float(row["probability"])
            for row in read_rows(self.page.with_name("types.csv"))
            if row["population"]
        }
        for row in data["populations"]:
            self.assertAlmostEqual(row["probability"], expected[str(row["group"] + 1)], places=5)

    def test_counts_equal_those_of_labels_csv(self):
        self.browser.open(self.page)
        cells = read_rows(self.page.with_name("labels.csv"))
        expected = Counter(row["label"] or "(empty)" for row in cells)
        self.assertEqual({row["Label"]: int(row["Cells"]) for row in self.get_table("#label-counts")}, expected)
        cards = self.browser.each(
            ".card", "[node.querySelector('b').lastChild.data, parseInt(node.querySelector('.count').textContent)]"
        )
        self.assertEqual(dict(cards), {name: expected[name] for name, _ in cards})
        rows = self.get_table("#population-table")
        self.assertEqual(sum(int(row["Cells"]) for row in rows), len(cells))

    def test_labels_of_another_type_are_counted_apart(self):
        def edit(data):
            population = data["populations"][0]
            population["type"] = data["types"].index("gamma")
            data["labelCounts"] = [
                {"group": population["group"], "label": label, "status": "given", "cells": cell_count}
                for label, cell_count in (("gamma", 7), ("beta", 2))
            ]

        self.open_edited(edit)
        self.assertIn("7 + 2 as beta", [row["Your labels"] for row in self.get_table("#population-table")])

    def test_cells_of_no_population_have_a_row(self):
        self.open_edited(
            lambda data: data["labelCounts"].append(
                {"group": -1, "label": "unknown", "status": "unknown", "cells": 1500}
            )
        )
        (row,) = [row for row in self.get_table("#population-table") if row["Population"] == "none"]
        self.assertRegex(row["Cells"], r"^1,5\d\d$")

    def test_empty_labels_and_flagged_cells_are_reported(self):
        page = self.run_report("strict", "transfer", *INPUTS, "--min-confidence", "1", "--max-genes", "53")
        self.browser.open(page)
        cells = read_rows(page.with_name("labels.csv"))
        empty_count = sum(row["label"] == "" for row in cells)
        self.assertGreater(empty_count, 0)
        self.assertIn(f"Empty labels: {empty_count} cell", self.get_text(".checks"))
        self.assertEqual(self.count_map_cells("#c9ced6"), empty_count)
        self.click_button("target-map", "Best guess")
        self.assertEqual(self.count_map_cells("#c9ced6"), 0)
        flagged_count = sum("many_genes" in row["qc"] for row in cells)
        self.assertIn(f"of 250 target cells, it flagged {flagged_count} for over 53 genes", self.get_text(".checks"))
        self.assertIn("of 250 source cells, it flagged", self.get_text(".checks"))

    def test_a_suggested_merge_has_its_probability(self):
        self.open_edited(lambda data: data["synonyms"][0].update(to="alpha", probability=0.57))
        self.assertIn("PP cell resembles alpha (0.57)", self.get_text(".checks"))

    def test_long_names_stay_distinct(self):
        # The last four differ in two distant words.
        suffixes = [
            "A",
            "B",
            *(f"{first} with a very long and common middle part {last}" for first, last in ("C1", "C2", "D1", "D2")),
        ]

        def edit(data):
            data["types"] = [LONG_PREFIX + suffix for suffix in suffixes]

        self.open_edited(edit)
        self.click_button("common-map", "Label")
        for selector in ("#common-map [role=button]", "#marker-plot option"):
            names = self.browser.each(selector)
            self.assertGreaterEqual(len(names), 5)
            self.assertEqual(len(set(names)), len(names), names)
            self.assertLessEqual(max(map(len, names)), 50)
        self.assertTrue(any(name.endswith("subtype A") for name in self.browser.each("#common-map [role=button]")))

    def test_a_selection_outlasts_the_colouring_until_reset(self):
        self.browser.open(self.page)
        initial_dots = self.get_dots()
        self.browser.click("#target-map [role=button][aria-label=beta]")
        faded_count = self.count_map_cells("#dde2e8")
        self.assertGreater(faded_count, 150)
        self.click_button("target-map", "Confidence")
        self.assertEqual(self.count_map_cells("#dde2e8"), faded_count)
        self.click_button("target-map", "Label")
        self.click_button("target-map", "Reset")
        self.assertEqual(self.get_dots(), initial_dots)

    def test_the_keyboard_operates_a_map(self):
        browser = self.browser
        browser.open(self.page)
        initial_dots = self.get_dots()
        browser.each("#target-map .plot", "node.focus()")
        scroll_offset = browser.evaluate("scrollY")
        browser.press_key("+")
        zoomed_dots = self.get_dots()
        browser.press_key("ArrowRight")
        self.assertNotIn(self.get_dots(), (initial_dots, zoomed_dots))
        self.assertRegex(self.get_text("#target-map .status"), r"^human\d-\d+ · ")
        browser.press_key("Escape")
        self.assertEqual(self.get_dots(), initial_dots)
        self.assertEqual(browser.evaluate("scrollY"), scroll_offset)

        browser.press_key("Tab")
        browser.evaluate("addEventListener('keydown', (event) => { window.wasPrevented = event.defaultPrevented; })")
        for key, expected in ((" ", "true"), ("Enter", "false")):
            browser.press_key(key)
            self.assertEqual(browser.each("#target-map :focus", "node.ariaPressed"), [expected])
            self.assertTrue(browser.evaluate("wasPrevented"))

    def test_touch_operates_a_map(self):
        browser = self.browser
        browser.open(self.page, width=375)
        x, y = browser.middle("#target-map .plot > rect")
        first_dot = "node.getPointAtLength(0).matrixTransform(node.getScreenCTM())"
        browser.touch(browser.each("#target-map .plot path", f"[{first_dot}.x, {first_dot}.y]")[:1])
        self.assertRegex(self.get_text("#target-map .status"), r"^human\d-\d+ · ")

        browser.touch(*([(x - radius, y), (x + radius, y)] for radius in (30, 50, 70, 90)))
        self.assertEqual(len(browser.each("#target-map .zoomed")), 1)
        get_ring_y = "#target-map .highlight", "node.cy.baseVal.value"
        (initial_y,) = browser.each(*get_ring_y)
        browser.touch(*([(x, y + offset)] for offset in (0, 20, 40, 60)))
        self.assertAlmostEqual(browser.each(*get_ring_y)[0] - initial_y, 60, delta=2)

    def test_the_settings_repeat_the_run(self):
        options = [
            "--variable-genes",
            "40",
            "--exclude-genes",
            "^(mouse|human)6",
            "--alpha",
            "auto",
            "--max-genes",
            "57",
        ]
        page = self.run_report("custom", "transfer", *INPUTS, *options)
        self.browser.open(page)
        for phrase in (
            "at most 40 variable genes",
            "match ^(mouse|human)6",
            "cross-validation",
            "over 57 genes",
            "cluster trees",
        ):
            self.assertIn(phrase, self.get_text(".methods"))
        settings = {row["Setting"]: row["Value"] for row in self.get_table(".settings")}
        self.assertLessEqual(dict(zip(options[::2], options[1::2], strict=True)).items(), settings.items())
        repeated = self.run_report("repeated", "transfer", *(f"{flag}={value}" for flag, value in settings.items()))
        self.assertEqual(read_rows(repeated.with_name("labels.csv")), read_rows(page.with_name("labels.csv")))

    def test_the_methods_describe_lsi(self):
        self.open_edited(lambda data: data["settings"].update(target_projector="lsi"))
        self.assertRegex(self.get_text(".methods"), r"The target [^;]*latent semantic indexing \([^)]*\)\.")

    def test_saved_variants_have_their_own_names_and_titles(self):
        self.browser.open(self.page)
        for colouring in ("Confidence", "Species"):
            self.click_button("common-map", colouring)
            texts = list(ElementTree.fromstring(self.browser.download("#common-map .save")).itertext())
            file_name = self.browser.seen("Browser.downloadWillBegin")[-1]["suggestedFilename"]
            self.assertEqual(file_name, f"common-map-by-{colouring.lower()}.svg")
            self.assertEqual(texts[:2], [f"Both species in the common space: by {colouring.lower()}"] * 2)
        self.assertLessEqual({"source: mouse.csv", "target: human.csv"}, set(texts))

    def test_an_evaluation_names_its_run_and_sorts_its_types(self):
        write_counts(self.directory / "rat.csv", TYPES, 50, lambda name, _: name)
        self.page = self.run_report(
            "evaluation", "evaluate", "--source", "mouse.csv", "--target", "rat.csv", "--mask", "1"
        )
        scores = [0.9, 0.1, 0.5, 0.7, 0.3]

        def edit(data):
            for row, score in zip(data["types"], scores, strict=True):
                row["H"] = score

        data = self.open_edited(edit)
        version = subprocess.check_output([SATL, "--version"], text=True).strip()
        self.assertEqual(self.get_text(".run"), f"Labels from mouse.csv for rat.csv. Method: discover. {version}.")
        names = [text.split()[0] for text in self.browser.each("#type-scores svg > text")]
        self.assertEqual(names, [row["type"] for row in sorted(data["types"], key=lambda row: row["H"])])

    def test_a_narrow_window_keeps_text_readable_and_marks_overflow(self):
        self.browser.open(self.page, width=375)
        self.browser.each("details", "node.open = true")
        self.browser.wait_for_frame()
        self.check_text_size()
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 375)
        states = self.browser.each(".scroll", "[node.scrollWidth > node.clientWidth + 1, !node.previousSibling.hidden]")
        self.assertEqual({tuple(state) for state in states}, {(True, True), (False, False)})

    def test_44_types_fit_the_page(self):
        names = [f"L{index % 6} type {index}" for index in range(44)]
        write_counts(self.directory / "macaque.csv", names, 12, lambda name, _: name)
        write_counts(self.directory / "marmoset.csv", names, 12, lambda name, index: name if index % 4 else "")
        self.browser.open(self.run_report("fine", "transfer", "--source", "macaque.csv", "--target", "marmoset.csv"))
        self.check_text_size()
        self.assertEqual(self.browser.each("figure .scroll", "node.scrollWidth - node.clientWidth"), [0] * 6)
        self.click_button("common-map", "Label")
        colours = self.browser.each("#common-map [role=button] circle", "node.getAttribute('fill')")
        self.assertGreaterEqual(len(colours), 44)
        self.assertEqual(len(set(colours)), len(colours))
