"""--report, as a browser shows it."""

import json
import random
import re
from collections import Counter
from xml.etree import ElementTree

from browser import Browser, needs_browser
from support import CommandTest, column, write_rows

MARKUP = "</script><b>"
INPUTS = ["--source", "mouse.csv", "--target", "human.csv", "--out", ".", "--report"]
TYPES = ["alpha", "beta", "gamma", "delta", MARKUP]


def write_features(path, sizes):
    """A cluster per type, with every second cell labelled."""
    noise = random.Random(path.name)
    rows = [
        {"cell": f"{label}-{cell}", "label": "" if cell % 2 else label}
        | {f"PC{axis}": round(noise.gauss(8 * (axis == place), 1), 2) for axis in range(6)}
        for place, (label, size) in enumerate(zip(TYPES, sizes))
        for cell in range(size)
    ]
    write_rows(path, rows)


def write_counts(path, prefix):
    """Each type has ten genes of its own. The human gamma cells have no label."""
    noise = random.Random(prefix)
    rows = [
        {"cell": f"cell{cell}", "label": "" if prefix == "H" and cell % 5 == 2 else TYPES[cell % 5]}
        | {
            f"{prefix}{gene}{MARKUP}": noise.randint(1, 40 if gene // 10 == cell % 5 else 4)
            for gene in range(250)
        }
        for cell in range(250)
    ]
    write_rows(path, rows)


class SizeTest(CommandTest):
    def test_100000_cells_give_a_small_file_with_every_rare_cell(self):
        write_features(self.folder / "mouse.csv", [200] * 5)
        write_features(self.folder / "human.csv", [60_000, 30_000, 9_950, 40, 10])
        self.satl("transfer", *INPUTS, "--input", "features")
        page = (self.folder / "report.html").read_bytes()
        print(f"report.html has {len(page)} bytes")
        self.assertLess(len(page), 5_000_000)
        data = json.loads(re.search(b'application/json">(.*?)</script>', page)[1])
        for layer in (data["ownMap"]["target"], data["commonMap"]["target"]):
            drawn = Counter(name.split("-")[0] for name in layer["name"])
            self.assertEqual((drawn["delta"], drawn[MARKUP]), (40, 10))


@needs_browser
class PageTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *arguments):
        self.satl(*arguments, *INPUTS)
        self.page = self.folder / "report.html"
        self.browser.open(self.page)

    def write_counts(self):
        write_counts(self.folder / "mouse.csv", "m")
        write_counts(self.folder / "human.csv", "H")

    def drawing(self, figure):
        return self.browser.each(f"#{figure} .scroll", "node.innerHTML")[0]

    def check_page(self):
        """What holds for every report."""
        browser = self.browser
        self.assertIn(MARKUP, browser.each("main")[0])
        self.assertNotRegex(browser.each("main", "node.innerHTML")[0], "NaN|undefined|Infinity|null|false<")
        for figure in browser.each("figure", "node.id"):
            self.check_choices(figure)
            saved = ElementTree.fromstring(browser.download(f"#{figure} .save"))
            self.assertEqual(saved.tag, "{http://www.w3.org/2000/svg}svg")
            self.assertEqual("".join(saved[-1].itertext()), browser.each(f"#{figure} .scroll")[0])
        for index, link in enumerate(browser.each("nav a", "node.hash")):
            browser.click("nav a", index)
            self.assertEqual(browser.each(":target", "'#' + node.id"), [link])
        self.assertEqual(browser.requests(), [self.page.resolve().as_uri()])
        self.assertEqual(browser.console(), [])

        browser.open(self.page, width=360)
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 360)

    def check_choices(self, figure):
        """Each button gives another drawing, and the first one brings the first back."""
        buttons = f"#{figure} [role=group] button"
        count = len(self.browser.each(buttons))
        drawings = [self.drawing(figure)]
        for index in [*range(1, count), 0][:count]:
            self.browser.click(buttons, index)
            self.assertEqual(self.browser.each(buttons, "node.ariaPressed").index("true"), index)
            drawings.append(self.drawing(figure))
        self.assertEqual(len(set(drawings)), max(1, count), figure)
        self.assertEqual(drawings[0], drawings[-1], figure)

    def check_zoom(self, figure):
        browser, plot = self.browser, f"#{figure} .plot"
        start = self.drawing(figure)

        def press(name):
            browser.click(f"#{figure} [aria-label^='{name}']")

        def wheel():
            ctrl = 2
            browser.mouse("mouseWheel", *browser.middle(plot), deltaX=0, deltaY=-100, modifiers=ctrl)

        for zoom in (lambda: press("Zoom in"), lambda: browser.click(plot, count=2), wheel):
            zoom()
            self.assertNotEqual(self.drawing(figure), start)
            press("Zoom out")
            self.assertEqual(self.drawing(figure), start)

        press("Zoom in")
        zoomed = self.drawing(figure)
        x, y = browser.middle(plot)
        for kind, shift in (("mousePressed", 0), ("mouseMoved", 90), ("mouseReleased", 90)):
            browser.mouse(kind, x + shift, y + shift, button="left")
        self.assertNotEqual(self.drawing(figure), zoomed)
        press("Reset")
        self.assertEqual(self.drawing(figure), start)

    def check_hover_and_legend(self, figure):
        browser = self.browser
        name = browser.each(f"#{figure} [role=button]")[0]
        browser.middle(f"#{figure} .plot")
        on_screen = "node.getPointAtLength(0).matrixTransform(node.getScreenCTM())"
        x, y = browser.each(f"#{figure} .plot path", f"[{on_screen}.x, {on_screen}.y]")[0]
        browser.mouse("mouseMoved", x, y)
        self.assertRegex(browser.each(".tooltip:not([hidden])")[0], rf"(?s)^cell\d+\n.*{re.escape(name)}")

        start = self.drawing(figure)
        browser.click(f"#{figure} [role=button] text")
        self.assertEqual(browser.each(".tooltip:not([hidden])"), [])
        self.assertEqual(len(set(browser.each(f"#{figure} path", "node.getAttribute('stroke')"))), 2)
        self.assertNotEqual(self.drawing(figure), start)
        browser.click(f"#{figure} [role=button] text")
        self.assertEqual(self.drawing(figure), start)

    def test_the_match_shows_each_probability(self):
        self.write_counts()
        self.show("transfer")
        shown = [float(text.split(": ")[-1]) for text in self.browser.each("#match-plot title")]
        for probability in filter(None, column(self.folder / "types.csv", "probability")):
            self.assertLess(min(abs(value - float(probability)) for value in shown), 0.006)
        self.check_page()

    def test_transfer(self):
        self.write_counts()
        self.show("transfer", "--method", "paper")
        browser = self.browser
        self.assertIn("gamma", browser.each("h1")[0])
        self.assertIn("does not say how sure", browser.each(".checks")[0])
        cells = [int(text) for text in browser.each("#population-table td:nth-last-child(3)")]
        self.assertCountEqual(cells, [int(n) for n in column(self.folder / "types.csv", "cells") if n != "0"])
        self.assertIn("a wrong name overlaps as well as a right one", browser.each("#common-map")[0])
        for figure in ("target-map", "common-map"):
            self.check_zoom(figure)
            self.check_hover_and_legend(figure)

        gamma = [name.split()[0] for name in browser.each("#marker-plot option")].index("gamma")
        browser.each("#marker-plot select", f"(node.selectedIndex = {gamma}, node.dispatchEvent(new Event('change')))")
        genes = browser.each("#marker-plot [font-style=italic]")
        self.assertLessEqual({f"{prefix}{gene}{MARKUP}" for prefix in "mH" for gene in range(20, 30)}, set(genes))
        self.check_page()

    def test_features_leave_the_genes_out(self):
        for name in ("mouse.csv", "human.csv"):
            write_features(self.folder / name, [40] * 5)
        self.show("transfer", "--input", "features")
        self.assertFalse({"markers", "quality"} & set(self.browser.each("section", "node.id")))
        self.check_page()

    def test_evaluation(self):
        write_counts(self.folder / "mouse.csv", "m")
        write_counts(self.folder / "human.csv", "all labelled")
        # Masked types come out unknown here, so the two confusion matrices differ.
        self.show("evaluate", "--mask", 1, "--novel", 1)
        scores = [float(value) for value in column(self.folder / "splits.csv", "H")]
        self.assertEqual(self.browser.each(".card b")[2], f"H = {sum(scores) / len(scores):.3f}")
        self.check_page()
