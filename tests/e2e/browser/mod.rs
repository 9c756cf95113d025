//! The validation report in a real browser.

mod chromium;

use crate::support::{Scratch, data, profile, report, text, words};
use chromium::Chromium;
use serde_json::json;

const CHECKS: &str = include_str!("checks.js");
const LAPTOP: (u32, u32) = (1280, 800);
const PHONE: (u32, u32) = (400, 800);
/// The width of A4 within the report's margins.
const PAPER: (u32, u32) = (688, 1000);
const HOSTILE: &str = "=cmd('<script>alert(1)</script>&#x3c;%41µ')";

/// What is wrong with a page, each fault after the name of its check.
struct Inspector {
    browser: Chromium,
    faults: Vec<String>,
}

impl Inspector {
    fn new() -> Self {
        Self {
            browser: Chromium::start(),
            faults: Vec::new(),
        }
    }

    fn open(&mut self, page: &str) {
        self.browser.resize(LAPTOP.0, LAPTOP.1);
        self.browser.open(page);
        self.browser.evaluate(CHECKS);
    }

    /// A validation report, which opens with a summary on one screen and has folds.
    fn inspect(&mut self, page: &str) -> Vec<String> {
        self.open(page);
        self.check("first screen", "belowFirstScreen()");
        self.follow_links(".columns li a", 1);
        self.turn_folds();
        self.inspect_opened()
    }

    /// What holds for every kind of page.
    fn inspect_opened(&mut self) -> Vec<String> {
        self.follow_links("nav a", 9);
        self.browser.evaluate("unfold(true)");
        self.check("files", "unreadableFiles()");
        self.check("labels", "cutLabels()");
        self.check_layouts();
        let errors = self.browser.errors().into_iter();
        self.faults
            .extend(errors.map(|error| format!("console: {error}")));
        std::mem::take(&mut self.faults)
    }

    fn check(&mut self, name: &str, faults: &str) {
        let faults: Vec<String> = serde_json::from_value(self.browser.evaluate(faults)).unwrap();
        (self.faults).extend(faults.iter().map(|fault| format!("{name}: {fault}")));
    }

    /// The first elements that a selector finds, as expressions.
    fn find(&mut self, selector: &str, most: u64) -> Vec<String> {
        let all = format!("all({})", json!(selector));
        let count = self
            .browser
            .evaluate(&format!("{all}.length"))
            .as_u64()
            .unwrap();
        assert!(count > 0, "the page has no {selector}");
        (0..count.min(most))
            .map(|at| format!("{all}[{at}]"))
            .collect()
    }

    /// A link into a fold has to open it.
    fn follow_links(&mut self, selector: &str, most: u64) {
        for link in self.find(selector, most) {
            self.browser.evaluate("unfold(false)");
            self.browser.click(&link);
            self.check("links", &format!("isInView({link}) ? [] : [brief({link})]"));
        }
    }

    fn turn_folds(&mut self) {
        self.browser.evaluate("unfold(false)");
        for fold in self.find("main > details", 3) {
            for is_open in [true, false] {
                self.browser.click(&format!("{fold}.firstChild"));
                let works = format!("{fold}.lastElementChild.checkVisibility() === {is_open}");
                self.check("folds", &format!("{works} ? [] : [brief({fold})]"));
            }
        }
    }

    fn check_layouts(&mut self) {
        for (name, media, (width, height)) in [
            ("laptop", "screen", LAPTOP),
            ("phone", "screen", PHONE),
            ("paper", "print", PAPER),
        ] {
            self.show_as(media);
            self.browser.resize(width, height);
            self.check(name, "overflows()");
        }
        self.check("print", "shownInPrint()");
        self.show_as("screen");
    }

    fn show_as(&mut self, media: &str) {
        (self.browser).call("Emulation.setEmulatedMedia", json!({"media": media}));
    }
}

fn hostile_report() -> String {
    let folder = Scratch::new();
    let long = "W".repeat(300);
    let trace = profile(&[(HOSTILE, 200_000), (&long, 90_000), ("k", 20_000)]);
    let trace = folder.file(&format!("<img src=x>{}.csv", &long[..150]), trace);
    report(&[&trace, "--device", "mi210"])
}

#[test]
#[ignore = "needs chromium and WAVECAST_DATA"]
fn reports_fit_their_screens_and_their_links_and_folds_work() {
    let folders = std::fs::read_dir(data("apps")).unwrap();
    let mut apps = Vec::from_iter(folders.map(|entry| entry.unwrap().path().display().to_string()));
    apps.sort();
    let apps = Vec::from_iter(apps.iter().map(String::as_str).chain(["--device", "mi250"]));
    let pages = [
        ("the bundled cases", report(&[])),
        ("all applications", report(&apps)),
        ("hostile names", hostile_report()),
    ];
    let mut inspector = Inspector::new();
    for (name, page) in pages {
        assert!(page.len() < 5_000_000, "{name}: {} bytes", page.len());
        assert_eq!(inspector.inspect(&page), [""; 0], "{name}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn so_do_the_pages_of_design_studies() {
    let (folder, mut inspector) = (Scratch::new(), Inspector::new());
    for command in [
        "what-if examples/mix.toml --to mi355x",
        "sweep examples/mix.toml --vary cus=64..256+32 --vary dram.bandwidth_gbs=800..6400*2 --cost cus+0.05*dram.bandwidth_gbs",
        "sweep strided-read --device mi210 --set l2.hash=none --vary stride=1..80",
    ] {
        let file = folder.path("page.html");
        text(&words(&format!("{command} --report {file}")));
        inspector.open(&std::fs::read_to_string(file).unwrap());
        assert_eq!(inspector.inspect_opened(), [""; 0], "{command}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_click_saves_a_figure_as_svg_and_its_data_as_csv() {
    let mut browser = Chromium::start();
    browser.resize(LAPTOP.0, LAPTOP.1);
    browser.open(&hostile_report());
    browser.evaluate(CHECKS);
    browser.click("all('a[download]')[1]");
    let (name, table) = browser.download();
    assert_eq!(name, "figure-1-predicted-against-measured-time.csv");
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    assert_eq!(rows.len(), 3);
    assert!(
        rows[0][0].starts_with("<img src=x>") && rows[0][1].starts_with("'=cmd"),
        "{table}"
    );

    let roofline = "all('a[download*=\"roofline-of\"]')[0]";
    browser.click(roofline);
    let (name, image) = browser.download();
    assert!(name.ends_with("-roofline-of-mi210.svg"), "{name}");
    let words = browser.evaluate(&format!("wordsOf({})", json!(image)));
    let shown = format!("{roofline}.closest('figure').querySelector('svg').textContent");
    assert_eq!(words, browser.evaluate(&shown));
    assert!(
        words.as_str().unwrap().contains(&rows[0][1][1..]),
        "{words}"
    );
}

#[test]
#[ignore = "needs chromium"]
fn each_check_finds_the_fault_that_it_is_for() {
    let style = |rules: &str| ("</style>", format!("{rules}</style>"));
    let change = |from, to: &str| (from, to.to_owned());
    let damage = [
        ("first screen", style("h1 { height: 500px }")),
        ("links", change("<h2 id=\"part", "<h2 id=\"lost")),
        ("folds", style("summary { pointer-events: none }")),
        ("files", change("utf-8,%3Csvg", "utf-8,%3C%3Csvg")),
        ("labels", style("svg text { font-size: 200px }")),
        (
            "laptop",
            style("@media (width > 900px) { dl { min-width: 1300px } }"),
        ),
        (
            "phone",
            style("@media (width < 450px) { dl { min-width: 500px } }"),
        ),
        (
            "paper",
            style("@media print { table { min-width: 1000px } }"),
        ),
        ("print", style("@media print { nav { display: block } }")),
        (
            "console",
            change("<main>", "<script>missing()</script><main>"),
        ),
    ];
    let (page, mut inspector) = (report(&["vcopy-mi100-channels"]), Inspector::new());
    assert_eq!(inspector.inspect(&page), [""; 0]);
    let damaged = (damage.iter()).fold(page, |page, (_, (from, to))| page.replace(from, to));
    let faults = inspector.inspect(&damaged);
    for (check, _) in damage {
        let is_found = faults
            .iter()
            .any(|fault| fault.starts_with(&format!("{check}: ")));
        assert!(is_found, "{check} is not among {faults:#?}");
    }
}
