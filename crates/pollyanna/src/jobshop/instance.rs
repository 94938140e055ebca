//! A job-shop instance, read or made at random.

use palo_files::{Error, Source, numbered_lines};
use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::Items;

/// The most jobs, and the most machines.
pub const LARGEST: usize = 64;
const LARGEST_TEXT: u64 = 1 << 20;

/// For each job, its operations in order: a machine and a length. A job visits a machine at most once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Instance(Vec<Vec<(usize, u64)>>);

impl Instance {
    /// Checks the limits, or says which is broken.
    pub fn new(jobs: Vec<Vec<(usize, u64)>>) -> Result<Self, String> {
        if !(1..=LARGEST).contains(&jobs.len()) {
            return Err(format!("there must be 1 to {LARGEST} jobs, not {}", jobs.len()));
        }
        jobs.iter().try_for_each(|job| check_job(job, LARGEST)).map(|()| Self(jobs))
    }

    /// Reads the OR-Library's format: the numbers of jobs and machines, then a line of pairs for each job.
    pub fn read(source: Source) -> Result<Self, Error> {
        let (file, text) = (source.name().to_owned(), source.read_text(LARGEST_TEXT)?);
        let fault = |line: u64, cause: &dyn std::fmt::Display| Error::new(&file, cause).at(line);
        let numbers = |text: &str| {
            let words = text.split([' ', '\t', ',', ';', '\u{a0}']).filter(|word| !word.is_empty());
            words.map(|word| word.parse::<u32>().map_err(|_| format!("{word:?} is not a whole number"))).collect()
        };
        let lines = numbered_lines(&text).map(|(line, text)| (line, numbers(text.split('#').next().unwrap_or(""))));
        // The library puts a title above each instance.
        let mut lines = lines
            .filter(|(_, it): &(u64, Result<Vec<u32>, String>)| *it != Ok(Vec::new()))
            .skip_while(|(_, it)| it.is_err());
        let (first, sizes) = lines.next().unwrap_or((1, Ok(Vec::new())));
        let Ok(&[jobs, machines]) = sizes.as_deref() else {
            return Err(fault(first, &"expected the number of jobs and the number of machines"));
        };
        let job = |numbers: Vec<u32>| {
            let (pairs, []) = numbers.as_chunks() else {
                return Err("expected pairs of a machine and a length".to_owned());
            };
            let job: Vec<_> = pairs.iter().map(|&[machine, length]| (machine as usize, length.into())).collect();
            check_job(&job, LARGEST.min(machines as usize)).map(|()| job)
        };
        let read = lines.map(|(line, numbers)| numbers.and_then(job).map_err(|cause| fault(line, &cause)));
        match read.collect::<Result<Vec<_>, _>>()? {
            read if read.len() == jobs as usize => Self::new(read).map_err(|cause| fault(first, &cause)),
            read => Err(fault(first, &format_args!("it promises {jobs} jobs, but {} follow", read.len()))),
        }
    }

    /// Every job visits every machine in a random order, for 1 to 99 units of time.
    pub fn random(jobs: usize, machines: usize, rng: &mut Pcg64) -> Self {
        let job = |_| {
            let mut route: Vec<_> = (0..machines.clamp(1, LARGEST)).map(|it| (it, rng.random_range(1..100))).collect();
            route.shuffle(rng);
            route
        };
        Self((0..jobs.clamp(1, LARGEST)).map(job).collect())
    }

    /// Each job's operations.
    pub fn jobs(&self) -> &[Vec<(usize, u64)>] {
        &self.0
    }

    /// One more than the highest machine that is used.
    pub fn machines(&self) -> usize {
        self.0.iter().flatten().map(|(machine, _)| machine + 1).max().unwrap_or(0)
    }

    /// No schedule is shorter than the longest job, or than the busiest machine.
    pub fn lower_bound(&self) -> u64 {
        let mut loads = [0; LARGEST];
        self.0.iter().flatten().for_each(|(machine, length)| loads[*machine] += length);
        self.0.iter().map(|job| job.iter().map(|(_, length)| length).sum()).chain(loads).max().unwrap_or(0)
    }
}

fn check_job(job: &[(usize, u64)], machines: usize) -> Result<(), String> {
    if let Some((machine, _)) = job.iter().find(|(machine, _)| *machine >= machines) {
        Err(format!("there is no machine {machine}: they are counted from 0, and there may be {machines}"))
    } else if job.iter().map(|(machine, _)| *machine).collect::<Items>().len() < job.len() {
        Err("a job may visit a machine only once".to_owned())
    } else {
        Ok(())
    }
}
