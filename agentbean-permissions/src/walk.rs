//! A walk on every core that gives its results in path order, and stops when a page is full.
//!
//! Workers always take the job with the least path. Once the results up to some path overflow the
//! page, no job beyond that path can matter. So a page costs what it takes to fill it, and its
//! content does not depend on timing.

use std::{
    collections::BTreeMap,
    num::NonZero,
    sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::{
    Project, ProjectPath, Refusal,
    deadline::Deadline,
    folder::{Child, Folder, unless_refused},
    ignores::Ignores,
    page::{Budget, Item},
    project::Place,
};

/// How many entries a worker takes at once.
const BATCH: usize = 32;

/// Each worker holds a handle for every folder above it, and macOS allows a process 256 at first.
static WORKERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(16));

pub(crate) struct Walk<'a> {
    pub project: &'a Project,
    /// Whether to go into subfolders, which also turns `.gitignore` on.
    pub recursive: bool,
    /// Entries with a lesser path are skipped.
    pub from: &'a str,
    pub budget: Budget,
    pub deadline: Deadline,
}

enum Job {
    Enter { parent: Arc<(Folder, Ignores)>, path: ProjectPath },
    Visit { folder: Folder, children: Vec<Child> },
}

/// What one job gave.
struct Yield<T> {
    /// By the least path that each can give.
    jobs: Vec<(String, Job)>,
    /// The items of each entry that had any, with its path and their cost.
    found: Vec<(ProjectPath, (Vec<T>, usize))>,
}

impl Walk<'_> {
    /// Calls a visitor, of which each worker makes one, on every entry in `start`'s folder that is
    /// neither protected nor ignored. Gives their items in order: all, or more than a page holds.
    pub fn run<T: Item, V>(
        &self,
        start: Place,
        visitor: impl Fn() -> V + Sync,
    ) -> Result<impl Iterator<Item = T>, Refusal>
    where
        V: FnMut(&Folder, &Child) -> Result<Vec<T>, Refusal>,
    {
        let workers = if self.recursive { *WORKERS } else { 1 };
        let board = Board::new(self.first_jobs(start)?, self.budget);
        let work = || {
            let mut visit = visitor();
            let _stop_others_on_panic = StopOnPanic(&board);
            let mut done = None;
            while let Some(job) = board.exchange(done) {
                done = Some(self.work(job, &mut visit));
            }
        };
        thread::scope(|scope| {
            for _ in 1..workers {
                // Without a further thread the walk is only slower.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let state = board.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let items = state.found.into_values().flat_map(|(items, _)| items);
        state.failure.map_or(Ok(items), Err)
    }

    fn first_jobs(&self, start: Place) -> Result<Vec<(String, Job)>, Refusal> {
        let mut ignores = Ignores::default();
        if self.recursive {
            ignores = Ignores::above(self.project)?;
            for folder in &start.above {
                ignores.enter(self.project, folder, |name| folder.holds(name))?;
            }
        }
        self.jobs_in(start.folder, ignores)
    }

    fn work<T: Item>(
        &self,
        job: Job,
        visit: &mut impl FnMut(&Folder, &Child) -> Result<Vec<T>, Refusal>,
    ) -> Result<Yield<T>, Refusal> {
        let mut yielded = Yield { jobs: Vec::new(), found: Vec::new() };
        match job {
            Job::Enter { parent, path } => {
                let (parent, ignores) = &*parent;
                let jobs =
                    parent.open(path.name()).and_then(|it| self.jobs_in(it, ignores.clone()));
                yielded.jobs = unless_refused(jobs)?.unwrap_or_default();
            }
            Job::Visit { folder, children } => {
                let mut spent = 0;
                for child in children {
                    self.deadline.check()?;
                    let items = unless_refused(visit(&folder, &child))?.unwrap_or_default();
                    if !items.is_empty() {
                        let cost = items.iter().map(|item| self.budget.cost(item)).sum();
                        yielded.found.push((child.path, (items, cost)));
                        spent += cost;
                    }
                    if spent > self.budget.bytes() {
                        break;
                    }
                }
            }
        }
        Ok(yielded)
    }

    fn jobs_in(&self, folder: Folder, mut ignores: Ignores) -> Result<Vec<(String, Job)>, Refusal> {
        self.deadline.check()?;
        let entries = folder.entries()?;
        if self.recursive {
            let holds = |name: &str| entries.iter().any(|(path, _)| path.name() == name);
            ignores.enter(self.project, &folder, holds)?;
        }
        let parents: Vec<_> = folder.path.names().collect();
        let is_protected = |child: &Child| {
            let has_sibling = &mut |name: &str| folder.holds(name);
            self.project
                .check_name(&parents, child.path.name(), child.is_folder, has_sibling)
                .is_err()
        };
        let mut children = Vec::with_capacity(entries.len());
        for (path, kind) in entries.into_iter().filter(|(_, it)| it.is_file() || it.is_dir()) {
            let child = Child { path, is_folder: kind.is_dir() };
            if (!child.is_folder && child.path.as_str() < self.from) || is_protected(&child) {
                continue;
            }
            if ignores.hide(&child.path, child.is_folder) {
                self.deadline.check()?;
            } else {
                children.push(child);
            }
        }
        children.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let mut jobs = Vec::new();
        let parent = Arc::new((folder, ignores));
        for child in children.iter().filter(|child| self.recursive && child.is_folder) {
            let least = [child.path.as_str(), "/"].concat();
            if *least >= *self.from || self.from.starts_with(&least) {
                jobs.push((least, Job::Enter { parent: parent.clone(), path: child.path.clone() }));
            }
        }
        let mut due =
            children.into_iter().filter(|child| child.path.as_str() >= self.from).peekable();
        while let Some(least) = due.peek().map(|child| child.path.as_str().to_owned()) {
            let children = due.by_ref().take(BATCH).collect();
            jobs.push((least, Job::Visit { folder: parent.0.clone(), children }));
        }
        Ok(jobs)
    }
}

/// What the workers share.
struct Board<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    budget: Budget,
}

struct State<T> {
    jobs: BTreeMap<String, Job>,
    found: BTreeMap<ProjectPath, (Vec<T>, usize)>,
    /// The cost of all that is in `found`.
    cost: usize,
    working: usize,
    waiting: usize,
    failure: Option<Refusal>,
}

impl<T> Board<T> {
    fn new(jobs: Vec<(String, Job)>, budget: Budget) -> Self {
        let (jobs, found) = (jobs.into_iter().collect(), BTreeMap::new());
        let state = State { jobs, found, cost: 0, working: 0, waiting: 0, failure: None };
        Self { state: Mutex::new(state), changed: Condvar::new(), budget }
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hands in the last job's outcome, and waits for the next job or the walk's end.
    fn exchange(&self, done: Option<Result<Yield<T>, Refusal>>) -> Option<Job> {
        let mut state = self.lock();
        if let Some(outcome) = done {
            state.working -= 1;
            match outcome {
                Ok(yielded) => state.absorb(yielded, self.budget),
                Err(failure) => state.failure = Some(failure),
            }
            if state.waiting > 0 {
                self.changed.notify_all();
            }
        }
        while state.failure.is_none() {
            if let Some(job) = state.next_job(self.budget) {
                state.working += 1;
                return Some(job);
            }
            if state.working == 0 {
                break;
            }
            state.waiting += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        None
    }
}

impl<T> State<T> {
    /// Keeps the shortest run of first results that overflows the page.
    fn absorb(&mut self, yielded: Yield<T>, budget: Budget) {
        self.jobs.extend(yielded.jobs);
        for (path, (items, cost)) in yielded.found {
            // A folder that changes while it is read may list a name twice.
            let replaced = self.found.insert(path, (items, cost));
            self.cost = self.cost + cost - replaced.map_or(0, |(_, cost)| cost);
        }
        while let Some(last) = self.found.last_entry()
            && self.cost - last.get().1 > budget.bytes()
        {
            self.cost -= last.remove().1;
        }
    }

    fn next_job(&mut self, budget: Budget) -> Option<Job> {
        let first = self.jobs.first_entry()?;
        let is_beyond = self.cost > budget.bytes()
            && self
                .found
                .last_key_value()
                .is_some_and(|(last, _)| last.as_str() < first.key().as_str());
        (!is_beyond).then(|| first.remove())
    }
}

/// An embedder's content check may panic, and the other workers must not wait for its job.
struct StopOnPanic<'a, T>(&'a Board<T>);

impl<T> Drop for StopOnPanic<'_, T> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().failure = Some(Refusal::Io);
            self.0.changed.notify_all();
        }
    }
}
