//! From reports to runs in time order. All the reports of one commit are one run.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use palo_files::{Error, Fingerprint, quoted_list};

use super::{
    jobs::{self, Part},
    junit::Report,
    matrix,
    streaks::{self, Results},
    times::{SECOND, arranged, sort_if_all, time_order_of_files},
};
use crate::{
    items::{Item, Items},
    run::{Entry, Run, Span},
};

/// Reports that overlap are one run until it has lasted this many times the longest, or a busy CI would have only one.
const LONGEST_CHAIN: i128 = 3;
/// So many of two runs' failures are compared.
const MOST_COMPARED: usize = 64;
/// Reports in the future that are this much later than all the others are from a machine with a wrong clock.
const WRONG_CLOCK: i128 = 30 * 24 * 3600 * SECOND;

/// One report.
pub(super) struct ReportFile {
    path: PathBuf,
    /// The path that it is at or under, among those that were named or are in a lone folder.
    place: usize,
    span: Option<Span>,
    commit: Option<String>,
    parts: Vec<Part>,
    /// A state knows it again by this timestamp and by [`ReportFile::stated`].
    began: Option<i128>,
    /// Its cases as it states them, kept only where they differ from its parts' entries.
    stated: Option<Vec<Entry>>,
}

/// What the order of the places says of their order in time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PathOrder {
    Given,
    GivenIfNumbered,
    Unknown,
}

/// The reports of one run, and its name.
struct Commit {
    label: String,
    files: Vec<ReportFile>,
}

impl ReportFile {
    pub fn new(path: &Path, place: usize, report: &Report, items: &mut Items) -> Self {
        let (mut stated, mut entries) =
            (Vec::with_capacity(report.cases.len()), Vec::with_capacity(report.cases.len()));
        for case in &report.cases {
            let item = items.number(report.names[case.name.clone()].as_bytes(), case.class_len);
            stated.push(Entry::new(item, case.plain_status, case.cost));
            entries.push(Entry::new(item, case.status, case.cost));
        }
        let parts = jobs::parts(report, &entries, path.parent().unwrap_or(path));
        let instant = report.began.map(|began| Span { began, ended: began + 1 });
        let span = whole(parts.iter().filter_map(|part| part.span)).or(instant);
        let began = report.began.or(span.map(|span| span.began));
        let stated = parts.iter().flat_map(|part| &part.entries).ne(&stated).then_some(stated);
        Self { path: path.to_owned(), place, span, commit: report.commit.clone(), parts, began, stated }
    }

    /// Its cases as it states them.
    fn stated(&self) -> impl Iterator<Item = &Entry> {
        let parts = self.parts.iter().filter(|_| self.stated.is_none());
        self.stated.iter().chain(parts.map(|part| &part.entries)).flatten()
    }
}

pub(super) fn runs(
    mut files: Vec<ReportFile>,
    places: &[PathBuf],
    (order, is_lone_folder): (PathOrder, bool),
    items: &Items,
    notes: &mut Vec<String>,
) -> Result<Vec<Run>, Error> {
    // A run that broke before any test may leave a bare root, which must not cost the others, or a state, their timestamps.
    if files.iter().any(|file| file.span.is_some()) || files.iter().all(|file| file.parts.is_empty()) {
        files.retain(|file| file.span.is_some() || !file.parts.is_empty());
    }
    leave_out_misdated(&mut files, notes);
    if is_lone_folder && !files.is_empty() && are_one_run(&files, items) {
        files.iter_mut().for_each(|file| file.place = 0);
        let label = places[0].parent().and_then(Path::file_name).unwrap_or_default().display().to_string();
        return Ok(vec![Commit { label, files }.into_run(true, items)]);
    }
    let mut commits = by_name(files, places);
    if order != PathOrder::Given && !sort_if_all(&mut commits, |commit| commit.span().map(|span| span.began)) {
        commits = without_timestamps(commits, order, notes)?;
    }
    let (commits, mut met) = (joined(in_rounds(commits)), foldhash::HashSet::default());
    let filled = commits.iter().flat_map(|commit| &commit.files).filter(|file| met.insert(file.place)).count();
    // Without timestamps, equal reports may be different runs.
    let have_ids = commits.iter().all(|commit| commit.span().is_some());
    let alike = by_results(commits);
    if alike.len() < filled {
        let runs = alike.len();
        notes.push(format!("took the {filled} files or folders as {runs} runs, each of jobs that run side by side"));
    }
    let mut runs = Vec::new();
    for jobs in alike {
        if have_ids {
            runs.extend(jobs.into_iter().reduce(Commit::join).map(|commit| commit.into_run(true, items)));
        } else {
            runs.extend(grouped(jobs.into_iter().map(|job| job.into_run(false, items)).collect(), items));
        }
    }
    Ok(runs)
}

/// Such a report would be taken for the latest run until its date came.
fn leave_out_misdated(files: &mut Vec<ReportFile>, notes: &mut Vec<String>) {
    let spans = files.iter().filter_map(|file| file.span).filter(|span| !span.is_in_future());
    let Some(latest) = spans.map(|span| span.ended).max() else { return };
    let is_misdated = |file: &ReportFile| file.span.is_some_and(|span| span.ended > latest + WRONG_CLOCK);
    let misdated = files.extract_if(.., |file| is_misdated(file));
    let misdated: Vec<String> = misdated.map(|file| file.path.display().to_string()).collect();
    if !misdated.is_empty() {
        notes.push(format!("left out reports that are dated in the future: {}", quoted_list(&misdated)));
    }
}

/// The runs of each commit, where only their results show that several are its jobs.
fn by_results(commits: Vec<Commit>) -> Vec<Vec<Commit>> {
    let results = |commit: &Commit| {
        let mut failures = commit.failures();
        failures.sort_unstable();
        failures.dedup();
        commit.id().is_none().then(|| Results { span: commit.span(), failures })
    };
    let results: Option<Vec<Results>> = commits.iter().map(results).collect();
    let mut further_jobs = results.and_then(|results| streaks::further_jobs(&results)).into_iter().flatten();
    let mut alike = Vec::<Vec<Commit>>::new();
    for commit in commits {
        let is_further_job = further_jobs.next() == Some(true);
        match alike.last_mut().filter(|_| is_further_job) {
            Some(jobs) => jobs.push(commit),
            None => alike.push(vec![commit]),
        }
    }
    alike
}

/// Makes one problem of runs that have no ids. A state knows those by their places, which joining them would shift.
fn grouped(mut runs: Vec<Run>, items: &Items) -> Vec<Run> {
    let group = (runs.len() > 1).then(|| Fingerprint::of(&runs[0].label).then(runs[0].content(items)));
    runs.iter_mut().for_each(|run| run.group = group);
    runs
}

/// The reports of one run, as a folder of them has, share no test and are not far apart.
fn are_one_run(files: &[ReportFile], items: &Items) -> bool {
    let mut owners = vec![None; items.len()];
    let mut owned = files.iter().flat_map(|file| file.stated().map(|entry| (file.place, entry.item())));
    let starts = || files.iter().filter_map(|file| Some(file.span?.began));
    starts().max().zip(starts().min()).is_none_or(|(last, first)| last - first < matrix::LONGEST_QUEUE)
        && owned.all(|(place, test)| *owners[test].get_or_insert(place) == place)
}

/// A run for each place, unless their names tell runs from jobs.
fn by_name(files: Vec<ReportFile>, places: &[PathBuf]) -> Vec<Commit> {
    let shared = places.iter().fold(places.first().and_then(|it| it.parent()), |shared, place| {
        shared?.ancestors().find(|folder| place.starts_with(folder))
    });
    let name = |path: &Path| {
        let name = shared.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).display().to_string();
        name.trim_end_matches(".gz").trim_end_matches(".xml").to_owned()
    };
    let runs_of = |names: &[String], began: &[i128]| {
        matrix::runs_of(&names.iter().map(String::as_str).collect::<Vec<_>>(), began)
    };
    let names: Vec<String> = places.iter().map(|place| name(place)).collect();
    let of_places = |names: &[String]| files.iter().map(|file| names[file.place].clone()).collect::<Vec<_>>();
    // Only timestamps can tell a folder for each job from a folder for each run.
    let labels = match files.iter().map(|file| Some(file.span?.began)).collect::<Option<Vec<_>>>() {
        Some(began) => runs_of(&files.iter().map(|file| name(&file.path)).collect::<Vec<_>>(), &began),
        None => runs_of(&names, &[]).map(|runs| of_places(&runs)),
    };
    let (labels, mut commits, mut numbers) =
        (labels.unwrap_or_else(|| of_places(&names)), Vec::new(), HashMap::default());
    for (file, label) in files.into_iter().zip(labels) {
        let number = *numbers.entry(label).or_insert_with_key(|label| {
            commits.push(Commit { label: label.clone(), files: Vec::new() });
            commits.len() - 1
        });
        commits[number].files.push(file);
    }
    commits
}

/// Puts runs in time order although some have no timestamp, or says what is missing.
fn without_timestamps(
    mut commits: Vec<Commit>,
    order: PathOrder,
    notes: &mut Vec<String>,
) -> Result<Vec<Commit>, Error> {
    let untimed = commits.iter().filter(|commit| commit.span().is_none());
    let untimed: Vec<String> = untimed.map(|commit| commit.files[0].path.display().to_string()).collect();
    let labels: Vec<&str> = commits.iter().map(|commit| commit.label.as_str()).collect();
    match time_order_of_files(&labels).map_err(|cause| Error::new(&untimed[0], cause))? {
        Some(_) if order == PathOrder::GivenIfNumbered => Ok(commits),
        Some(by_number) => Ok(arranged(commits, &by_number)),
        None if commits.len() == 1 => Ok(commits),
        None if 2 * untimed.len() <= commits.len() => {
            notes.push(format!("left out reports that have no timestamp: {}", quoted_list(&untimed)));
            commits.retain(|commit| commit.span().is_some());
            commits.sort_by_cached_key(|commit| commit.span().map(|span| span.began));
            Ok(commits)
        }
        None => Err(Error::new(
            &untimed[0],
            "it has no timestamp, and the names of the runs are not numbers or dates, so their order in time is \
             unknown. Name the runs one by one, oldest first, and add --stream",
        )),
    }
}

/// Joins runs that are named by a number of their own and a job, if the jobs come round in turn.
fn in_rounds(commits: Vec<Commit>) -> Vec<Commit> {
    let reports: Vec<_> = commits.iter().map(|it| (it.label.as_str(), it.span().map(|span| span.began))).collect();
    let Some(sizes) = matrix::rounds(&reports).filter(|_| commits.iter().all(|it| it.id().is_none())) else {
        return commits;
    };
    let mut commits = commits.into_iter();
    sizes.into_iter().filter_map(|size| commits.by_ref().take(size).reduce(Commit::join)).collect()
}

/// Joins runs that follow each other and name the same commit, or else overlap in time or are of one burst.
fn joined(commits: Vec<Commit>) -> Vec<Commit> {
    let reports = commits.iter().map(|commit| Some((commit.span()?.began, commit.failures())));
    let pause = reports.collect::<Option<Vec<_>>>().and_then(|reports| matrix::pause_between_runs(&reports));
    let mut previous = None;
    // Each has the time that it covers, and the length of its longest member.
    let mut joined: Vec<(Commit, Option<Span>, i128)> = Vec::new();
    for commit in commits {
        let (span, length) = (commit.span(), commit.span().map_or(0, |span| span.ended - span.began));
        let gap = span.zip(std::mem::replace(&mut previous, span)).map(|(next, last)| next.began - last.began);
        let is_of_burst = gap.zip(pause).is_some_and(|(gap, pause)| (0..pause).contains(&gap));
        let belongs = |(last, covered, longest): &&mut (Commit, Option<Span>, i128)| match (last.id(), commit.id()) {
            (Some(one), Some(other)) => one == other,
            _ => {
                is_of_burst
                    || covered.zip(span).is_some_and(|(Span { began, ended }, next)| {
                        (began..ended.min(began + LONGEST_CHAIN * longest)).contains(&next.began)
                    })
            }
        };
        match joined.last_mut().filter(belongs) {
            Some((last, covered, longest)) => {
                last.files.extend(commit.files);
                (*covered, *longest) = (whole(covered.iter().copied().chain(span)), length.max(*longest));
            }
            None => joined.push((commit, span, length)),
        }
    }
    joined.into_iter().map(|(commit, ..)| commit).collect()
}

fn whole(spans: impl Iterator<Item = Span>) -> Option<Span> {
    spans.reduce(|a, b| Span { began: a.began.min(b.began), ended: a.ended.max(b.ended) })
}

impl Commit {
    fn join(mut self, next: Self) -> Self {
        self.files.extend(next.files);
        self
    }

    fn span(&self) -> Option<Span> {
        whole(self.files.iter().filter_map(|file| file.span))
    }

    /// The first few tests that failed.
    fn failures(&self) -> Vec<Item> {
        let entries = self.files.iter().flat_map(ReportFile::stated);
        entries.filter(|entry| entry.ends()).map(|entry| entry.item()).take(MOST_COMPARED).collect()
    }

    fn id(&self) -> Option<&str> {
        self.files.iter().find_map(|file| file.commit.as_deref())
    }

    /// It is known by the timestamp and the results of its first place, which more jobs do not change.
    fn into_run(mut self, has_id: bool, items: &Items) -> Run {
        sort_if_all(&mut self.files, |file| file.began);
        let first = self.files.iter().filter(|file| file.place == self.files[0].place);
        let mut entries = Vec::new();
        first.for_each(|file| entries.extend(file.stated()));
        let content = Run { entries, ..Run::default() }.content(items);
        let began = self.files.iter().filter_map(|file| file.began).min().filter(|_| has_id);
        Run {
            label: self.label,
            id: began.map(|began| Fingerprint::of(&began.to_string()).then(content)),
            as_read: Some(content),
            ..jobs::run(self.files.into_iter().flat_map(|file| file.parts).collect())
        }
    }
}
