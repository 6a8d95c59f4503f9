//! firmcov beside cargo-llvm-cov: the code that it neither counts nor lists, and the lines on which
//! the two disagree. It fails if there is such code.
//!
//! `cargo bench --bench reach -- PROJECT...` takes Cargo projects, and writes to their `target/`.
//! `--skip=TEST` leaves out a test. With `--no-run` it compares the files that it left there before,
//! and with `--all` it names each line that differs.

mod gaps;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use gaps::{Function, Lines, Start, TestCode, gaps, lines_of, listed_lines};
use serde_json::Value;

const PEER_REGIONS: &str = "target/peer.json";
const PEER_LINES: &str = "target/peer.info";
const OUR_FOLDER: &str = "target/firmcov-report";
/// In a region of LLVM's JSON, the places of its file and of its kind, and the kind of plain code.
const FILE: usize = 5;
const KIND: usize = 7;
const CODE: u64 = 0;

/// The lines of one kind of difference, each as `path:line`.
type Differences = BTreeMap<&'static str, Vec<String>>;

struct Source {
    text: String,
    tests: TestCode,
    functions: BTreeSet<Function>,
}

fn main() -> ExitCode {
    let runs = !env::args().any(|argument| argument == "--no-run");
    let mut has_gaps = false;
    for project in env::args().skip(1).filter(|it| !it.starts_with('-')) {
        let root = Path::new(&project).canonicalize().expect("a folder");
        if runs {
            measure(&root);
        }
        println!("# {project}");
        let mut sources = production_sources(&root);
        let report = json(root.join(OUR_FOLDER).join("report.json"));
        set_aside_unbuilt(&mut sources, &report);
        let ours = lines_of(&read(root.join(OUR_FOLDER).join("lcov.info")), "");
        let peers = lines_of(
            &read(root.join(PEER_LINES)),
            &format!("{}/", root.display()),
        );

        has_gaps |= print_gaps(&sources, &report, &ours);
        print_lines(&sources, &ours, peers);
    }
    ExitCode::from(u8::from(has_gaps))
}

fn measure(root: &Path) {
    let firmcov = env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
    fs::create_dir_all(root.join("target")).unwrap();
    let skips: String = env::args()
        .filter(|argument| argument.starts_with("--skip="))
        .map(|skip| format!(" {skip}"))
        .collect();
    for (program, arguments) in [
        (
            "cargo",
            format!("llvm-cov --tests --json --output-path {PEER_REGIONS} --{skips}"),
        ),
        (
            "cargo",
            format!("llvm-cov report --lcov --output-path {PEER_LINES}"),
        ),
        (&firmcov, format!("run --out {OUR_FOLDER} -- --{skips}")),
    ] {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(root);
        let status = command.stdout(Stdio::null()).status().unwrap();
        assert!(status.success(), "{program} {arguments}");
    }
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

fn json(path: PathBuf) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// The files that the peer reports on, without their test code.
fn production_sources(root: &Path) -> BTreeMap<String, Source> {
    let export = &json(root.join(PEER_REGIONS))["data"][0];
    let relative = |path: &Value| {
        let path = Path::new(path.as_str()?).strip_prefix(root).ok()?;
        Some(path.to_str()?.to_owned())
    };

    let mut sources = BTreeMap::new();
    for file in export["files"].as_array().unwrap() {
        if let Some(path) = relative(&file["filename"]) {
            let text = read(root.join(&path));
            let source = Source {
                tests: TestCode::of(&text),
                functions: BTreeSet::new(),
                text,
            };
            sources.insert(path, source);
        }
    }
    let modules = sources.values().flat_map(|source| &source.tests.modules);
    let modules: Vec<String> = modules.cloned().collect();
    sources.retain(|path, _| {
        let mut names = path.trim_end_matches(".rs").split('/');
        !names.any(|name| modules.iter().any(|module| module == name))
    });

    for function in export["functions"].as_array().unwrap() {
        for (index, file) in function["filenames"].as_array().unwrap().iter().enumerate() {
            if let Some(source) = relative(file).and_then(|path| sources.get_mut(&path)) {
                let mut starts = starts_in_file(function, index);
                starts.retain(|start| !source.tests.holds(start.line));
                source.functions.insert(starts);
            }
        }
    }
    sources
}

fn starts_in_file(function: &Value, file: usize) -> Function {
    let mut starts = Function::new();
    for region in function["regions"].as_array().unwrap() {
        if region[FILE] == file && region[KIND] == CODE {
            let [line, column] = [0, 1].map(|field| region[field].as_u64().unwrap() as usize);
            starts.insert(Start { line, column });
        }
    }
    starts
}

/// Code under `cfg(any(test, …))` has regions, and firmcov names it as left out by the build. Each
/// such place is printed, since any other would be a fault.
fn set_aside_unbuilt(sources: &mut BTreeMap<String, Source>, report: &Value) {
    for part in report["unbuilt"].as_array().unwrap() {
        let path = part["path"].as_str().unwrap();
        let Some(source) = sources.get_mut(path) else {
            continue;
        };
        let [first, last] = ["line", "last_line"].map(|key| part[key].as_u64().unwrap() as usize);
        let count = source.functions.len();
        let is_within = |start: &Start| (first..=last).contains(&start.line);
        source
            .functions
            .retain(|it| it.is_empty() || !it.iter().all(is_within));
        if source.functions.len() < count {
            println!("compiled, and named as left out: {path}:{first}-{last}");
            source.tests.lines.push(first..=last);
        }
    }
}

/// Tells whether there are any.
fn print_gaps(sources: &BTreeMap<String, Source>, report: &Value, ours: &Lines) -> bool {
    let mut regions = 0;
    let mut count = 0;
    for (path, source) in sources {
        let mut known = listed_lines(report, path);
        known.extend(ours.get(path).into_iter().flat_map(BTreeMap::keys));

        regions += BTreeSet::from_iter(source.functions.iter().flatten()).len();
        for line in gaps(&source.text, &source.functions, &known) {
            count += 1;
            println!("gap {path}:{line}: {}", line_at(source, line));
        }
    }
    println!("{regions} regions; {count} lines neither counted nor listed");
    count > 0
}

fn line_at(source: &Source, line: usize) -> &str {
    source.text.lines().nth(line - 1).unwrap_or("").trim()
}

fn print_lines(sources: &BTreeMap<String, Source>, ours: &Lines, mut peers: Lines) {
    peers.retain(|path, _| sources.contains_key(path));
    for (path, lines) in &mut peers {
        lines.retain(|&line, _| !sources[path].tests.holds(line));
    }
    for (tool, files) in [("firmcov", ours), ("cargo-llvm-cov", &peers)] {
        let all: Vec<&bool> = files.values().flat_map(BTreeMap::values).collect();
        let covered = all.iter().filter(|has_run| ***has_run).count();
        let share = 100.0 * covered as f64 / all.len() as f64;
        println!("{tool}: {covered} of {} lines, {share:.1}%", all.len());
    }

    let mut differences = Differences::new();
    for path in BTreeSet::from_iter(ours.keys().chain(peers.keys())) {
        let [our_lines, their_lines] =
            [ours, &peers].map(|it| it.get(path).cloned().unwrap_or_default());
        for line in BTreeSet::from_iter(our_lines.keys().chain(their_lines.keys())) {
            let text = sources.get(path).map_or("", |it| line_at(it, *line));
            let kind = kind_of(our_lines.get(line), their_lines.get(line), text);
            differences
                .entry(kind)
                .or_default()
                .push(format!("{path}:{line}"));
        }
    }
    let most_named = if env::args().any(|it| it == "--all") {
        usize::MAX
    } else {
        3
    };
    for (kind, places) in differences {
        let named = places[..places.len().min(most_named)].join(" ");
        println!("{:6} {kind}: {named}", places.len());
    }
}

fn kind_of(ours: Option<&bool>, peers: Option<&bool>, text: &str) -> &'static str {
    let is_brackets = !text.replace("else", "").contains(char::is_alphanumeric);
    match (ours, peers) {
        (Some(true), Some(false)) => "covered only for firmcov",
        (Some(false), Some(true)) => "covered only for LLVM",
        (Some(_), Some(_)) => "agreed",
        (Some(_), None) => "listed only by firmcov",
        _ if is_brackets || text.starts_with("//") => "listed only by LLVM, brackets and comments",
        _ => "listed only by LLVM, other",
    }
}
