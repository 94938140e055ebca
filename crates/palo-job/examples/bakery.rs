//! A whole job: how many loaves to bake, from a line for each day's demand.

use std::{ops::RangeInclusive, vec};

use palo_core::{Cause, Choices, Learner, LearnerState, Score, Scored, Settings, Verdict, WithScores};
use palo_files::{Entries, Fingerprint, Marks, Source};
use palo_job::{Body, Error, Finished, Job, Kept, Session, State};
use serde::{Deserialize, Serialize};

/// The domain. A loaf costs 1 to bake, and the oven holds 12.
#[derive(Clone, Copy)]
struct Bakery {
    price: i32,
}

impl Score for Bakery {
    type Element = i32;
    type Problem = i32;

    fn range(&self) -> RangeInclusive<f64> {
        -12.0..=f64::from(12 * self.price)
    }

    fn score(&self, loaves: &i32, demand: &i32) -> Result<f64, Cause> {
        Ok(f64::from(self.price * loaves.min(demand) - loaves))
    }

    fn neighbours(&self, loaves: &i32) -> Vec<i32> {
        [loaves - 1, loaves + 1].into_iter().filter(|loaves| (0..=12).contains(loaves)).collect()
    }
}

/// The reader.
struct Days(vec::IntoIter<String>);

impl Entries for Days {
    type Entry = u8;

    fn next_entry(&mut self) -> Result<Option<(Marks, u8)>, palo_files::Error> {
        let Some(line) = self.0.next() else { return Ok(None) };
        let demand = line.parse().map_err(|cause| palo_files::Error::new(self.file(), cause))?;
        Ok(Some((Marks { id: None, group: None, content: Fingerprint::of(&line), likeness: None }, demand)))
    }

    fn file(&self) -> &str {
        "days"
    }
}

/// What is kept between runs.
#[derive(Serialize, Deserialize)]
struct Stored(LearnerState<i32, WithScores<i32>>);

impl Kept for Stored {
    const NAME: &str = "bakery state";
    type Version1 = Body<Self>;

    fn upgrade(old: Body<Self>) -> Body<Self> {
        old
    }
}

struct Baking(Bakery, Option<Stored>);

impl Job for Baking {
    type Reader = Days;
    type Climb = Learner<Scored<Bakery>>;
    type Error = Error;

    fn problem(&mut self, _: &Days, demand: u8) -> Result<Option<WithScores<i32>>, palo_files::Error> {
        Ok(Some(i32::from(demand).into()))
    }

    fn default_epsilon(&self) -> f64 {
        0.05
    }

    fn climb(&mut self, _: &mut Days, settings: Settings) -> Result<Self::Climb, Error> {
        Ok(palo_job::learner(Scored::new(self.0), 2, settings, self.1.take().map(|stored| stored.0))?)
    }
}

fn learn(price: i32, lines: Vec<String>, state: Option<&str>) -> Result<(Verdict<i32>, String), Error> {
    let state = state.map(|text| State::read(Source::from_bytes("state", text.to_owned()))).transpose()?;
    let (mut session, stored) = Session::open(state, Choices::default())?;
    session.question.option("--price", price)?;
    let Finished { mut climb, closing, .. } =
        session.run(Baking(Bakery { price }, stored), Days(lines.into_iter()), &mut ())?;
    Ok((climb.try_verdict()?, closing.state(Stored(climb.into_state()))?.to_text()))
}

fn main() -> Result<(), Error> {
    // A demand from 1 to 10, scrambled: days that came round again would look like a file that was used before.
    let days = |count: u64| (0..count).map(|day| (1 + day.pow(3) % 10_007 % 10).to_string()).collect();
    let (_, state) = learn(3, days(50), None)?;

    // The file has grown, and only its new lines are counted.
    let (verdict, state) = learn(3, days(2000), Some(&state))?;
    assert_eq!((verdict.result, verdict.problems_used), (7, 2000));

    let refusal = learn(4, days(2000), Some(&state)).unwrap_err();
    assert_eq!(refusal.to_string(), "state: it was made with --price 3, and cannot go on with --price 4");
    Ok(())
}
