//! The engine's speed: decisions, a guarded read, and search beside ripgrep.
//!
//!     cargo bench -p agentbean-permissions --bench engine -- [TREE [RARE [COMMON]]]
//!
//! Search needs `rg` on the `PATH`, and a source tree by its absolute path.

use std::{
    collections::BTreeSet,
    error::Error,
    fs,
    hint::black_box,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use agentbean_permissions::*;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Lines = BTreeSet<(String, u32)>;

const AGENT: &str = "agent";
const ROUNDS: usize = 7;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let argument = |index: usize, default| arguments.get(index).map_or(default, String::as_str);
    decisions()?;
    guarded_read()?;
    let Some(tree) = arguments.first().map(Path::new) else {
        println!("search: not measured; give a source tree's absolute path after `--`");
        return Ok(());
    };
    search(tree, argument(1, "Levenshtein"))?;
    search(tree, argument(2, "unwrap()"))
}

fn engine(folder: &Path, level: Level) -> Result<Engine> {
    let engine = Engine::new(Project::open(folder, Rules::default())?);
    engine.set_level(AGENT, level)?;
    Ok(engine)
}

/// One agent holds all the grants, on a path each or all on the same.
fn decisions() -> Result {
    let folder = tempfile::tempdir()?;
    let query = ReadFile::new("src/0/net/socket.rs".parse()?);
    for grants in [1, 100, 10_000] {
        let mut times = Vec::new();
        for paths in [grants, 1] {
            let engine = engine(folder.path(), Level::AskBeforeRead)?;
            for number in 0..grants {
                let scope = Scope::Directory(format!("src/{}", number % paths).parse()?);
                engine.approve(engine.request(AGENT, scope, "why")?.id, Term::Minutes(60))?;
            }
            times.push(micros_per_call(100_000, || engine.permit(AGENT, query.clone()))?);
        }
        println!(
            "decision among {grants} grants: {:.2} µs; all on one path {:.2} µs",
            times[0], times[1]
        );
    }
    Ok(())
}

fn guarded_read() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("src/engine.rs");
    fs::create_dir(folder.path().join("src"))?;
    fs::write(&file, include_str!("../src/engine.rs"))?;
    let (engine, query) =
        (engine(folder.path(), Level::TrustedRead)?, ReadFile::new("src/engine.rs".parse()?));
    println!(
        "read of {} bytes: {:.1} µs guarded; {:.1} µs by std::fs",
        file.metadata()?.len(),
        micros_per_call(5000, || engine.run(AGENT, query.clone()))?,
        micros_per_call(5000, || fs::read_to_string(&file))?,
    );
    Ok(())
}

/// The best of some rounds.
fn micros_per_call<T, E: Error + 'static>(
    calls: u32,
    call: impl Fn() -> std::result::Result<T, E>,
) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(call()?);
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best * 1e6 / f64::from(calls))
}

fn search(tree: &Path, term: &str) -> Result {
    let engine = engine(tree, Level::TrustedRead)?;
    let query = Search::new(ProjectPath::root(), term);
    let all_pages = |each: &mut dyn FnMut(Match)| -> Result {
        let mut query = Search { max_bytes: MAX_ANSWER_BYTES, ..query.clone() };
        loop {
            let page = engine.run(AGENT, query.clone())?;
            page.matches.into_iter().for_each(&mut *each);
            query.cursor = page.next_cursor;
            if query.cursor.is_none() {
                return Ok(());
            }
        }
    };

    let mut ours = Lines::new();
    all_pages(&mut |found| _ = ours.insert((found.path.into(), found.line)))?;
    let refused = check_against_ripgrep(&engine, tree, term, &ours)?;
    println!(
        "search for `{term}`: {} lines, as ripgrep finds but for {refused} refused files",
        ours.len()
    );

    let contenders: [(&str, &dyn Fn() -> Result); 3] = [
        ("ripgrep", &|| Ok(ripgrep(tree, term).output().map(drop)?)),
        ("every page", &|| all_pages(&mut |found| drop(black_box(found)))),
        ("first page", &|| Ok(engine.run(AGENT, query.clone()).map(drop)?)),
    ];
    let mut best = [(f64::MAX, f64::MAX); 3];
    for _ in 0..ROUNDS {
        for ((_, run), (wall, cpu)) in contenders.iter().zip(&mut best) {
            let (start, cpu_before) = (Instant::now(), cpu_seconds());
            run()?;
            *wall = wall.min(start.elapsed().as_secs_f64());
            *cpu = cpu.min(cpu_seconds() - cpu_before);
        }
    }
    for ((name, _), (wall, cpu)) in contenders.iter().zip(best) {
        print!("  {name:<10} {:6.1} ms ({:.2}x)", wall * 1e3, wall / best[0].0);
        if cfg!(target_os = "linux") {
            print!("; CPU {:4.0} ms ({:.2}x)", cpu * 1e3, cpu / best[0].1);
        }
        println!();
    }
    Ok(())
}

/// Set to pass over the same files as the engine, as far as it can be.
fn ripgrep(tree: &Path, term: &str) -> Command {
    let mut command = Command::new("rg");
    if !tree.ancestors().any(|folder| folder.join(".git").exists()) {
        command.args(["--no-require-git", "--no-ignore-parent"]);
    }
    command
        .args([
            "--no-config",
            "--fixed-strings",
            "--line-number",
            "--null",
            "--hidden",
            "--glob=!.git",
        ])
        .args(["--no-ignore-dot", "--no-ignore-global"])
        .args(["--max-filesize=1M", "--max-columns=300", "--", term])
        .current_dir(tree)
        .stdin(Stdio::null());
    command
}

/// Fails unless the two agree on every file that can be read. Counts the other files.
fn check_against_ripgrep(engine: &Engine, tree: &Path, term: &str, ours: &Lines) -> Result<usize> {
    let output = ripgrep(tree, term).output().map_err(|error| format!("cannot run rg: {error}"))?;
    let output = String::from_utf8_lossy(&output.stdout);
    let parse = |line: &str| {
        let (path, rest) = line.split_once('\0')?;
        Some((path.replace(std::path::MAIN_SEPARATOR, "/"), rest.split_once(':')?.0.parse().ok()?))
    };
    let theirs: Lines = output.lines().filter_map(parse).collect();
    let disputed: BTreeSet<_> = ours.symmetric_difference(&theirs).map(|(path, _)| path).collect();
    for path in &disputed {
        let is_found = ours.iter().any(|(found, _)| found == *path);
        if is_found || engine.run(AGENT, ReadFile::new(path.parse()?)).is_ok() {
            return Err(format!("ripgrep finds other lines in {path}").into());
        }
    }
    Ok(disputed.len())
}

/// The CPU time of this process and its finished children, on Linux.
fn cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(11).take(4).flat_map(str::parse::<f64>).sum::<f64>() / 100.0
}
