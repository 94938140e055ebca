//! Job-shop dispatching: a second domain for the same learner.

mod facts;
mod instance;
mod shop;

use std::{cmp::Reverse, sync::Arc};

use palo_files::Source;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use serde_json::{Map, Value, json};

pub use self::{
    facts::{hindsight, vocabulary},
    instance::{Instance, LARGEST},
    shop::Shop,
};
use crate::{
    Arena, Domain, Error, Items, Policy, Program, Sampler, Teacher, Theory, View,
    domain::{field, list_field, whole_number},
};

/// The bundled theory.
pub const THEORY: &str = include_str!("jobshop.theory");

/// The jobs and machines of a random instance.
const SIZES: [(usize, usize); 6] = [(10, 5), (15, 5), (10, 10), (15, 10), (20, 10), (15, 15)];

/// Dispatching to end the last job soon, with a theory of it.
#[derive(Clone, Debug)]
pub struct JobShop {
    theory: Theory,
}

impl JobShop {
    /// With an edited theory.
    pub fn with_theory(theory: Source) -> Result<Self, Error> {
        Ok(Self { theory: Theory::read(theory, vocabulary())? })
    }
}

impl Default for JobShop {
    fn default() -> Self {
        Self::with_theory(Source::from_bytes("jobshop.theory", THEORY)).expect("the bundled theory is sound")
    }
}

/// When the last job ends if `policy` dispatches. Its ties are broken at random.
pub fn makespan(instance: &Arc<Instance>, policy: &Policy<Shop>, rng: &mut Pcg64) -> u64 {
    Shop::new(instance.clone()).finish(|shop| policy(shop, rng).pick(rng))
}

fn random_instance(rng: &mut Pcg64) -> Arc<Instance> {
    let &(jobs, machines) = SIZES.choose(rng).expect("there are sizes");
    Arc::new(Instance::random(jobs, machines, rng))
}

impl Domain for JobShop {
    type Position = Shop;

    const TEACHERS: &[(&str, Teacher<Shop>)] = &[
        ("spt", |shop, _| shop.queue.least_by(|job| shop.left(job)[0].1)),
        ("lpt", |shop, _| shop.queue.least_by(|job| Reverse(shop.left(job)[0].1))),
        ("mwkr", |shop, _| shop.queue.least_by(|job| Reverse(shop.left(job).iter().map(|it| it.1).sum::<u64>()))),
        ("mopnr", |shop, _| shop.queue.least_by(|job| Reverse(shop.left(job).len()))),
        ("random", |shop, rng| Items::only(shop.queue.pick(rng))),
    ];
    const PLAYOUT_MODEL: &str = "share := 0";
    const WEIGHT_BESIDE_PLAYOUTS: f64 = 1e-4;

    fn theory(&self) -> &Theory {
        &self.theory
    }

    fn options(shop: &Shop) -> Items {
        shop.queue
    }

    fn view(&self, shop: &Shop) -> View {
        facts::view(shop)
    }

    fn sizes(&self, shop: &Shop) -> Vec<usize> {
        vec![shop.instance.jobs().len(), shop.instance.machines()]
    }

    fn rehearse(&self, policy: &Policy<Shop>, rng: &mut Pcg64) -> Vec<Shop> {
        let mut positions = Vec::new();
        Shop::new(random_instance(rng)).finish(|shop| {
            positions.push(shop.clone());
            policy(shop, rng).pick(rng)
        });
        positions
    }

    fn sampler(&self, model: Program) -> Sampler<'_, Shop> {
        Box::new(move |shop, jobs, each, rng| {
            let mut play_out = |job: usize| {
                let mut shop = shop.clone();
                shop.start(job);
                shop.finish(|shop| model.choose(&facts::view(shop)).pick(rng)) as f64
            };
            jobs.iter().map(|job| (0..each).map(|_| play_out(job)).sum::<f64>() / f64::from(each)).collect()
        })
    }

    fn read_position(&self, fields: &Map<String, Value>) -> Result<Shop, String> {
        let operation = |pair: &Value| match &pair.as_array()?[..] {
            [machine, length] => Some((whole_number(machine)?, whole_number(length)? as u64)),
            _ => None,
        };
        let job = |job: &Value| job.as_array()?.iter().map(operation).collect();
        let jobs = field(fields, "jobs")?.as_array().and_then(|jobs| jobs.iter().map(job).collect());
        let jobs = jobs.ok_or("\"jobs\" must list each job as pairs of whole numbers, [machine, length]")?;
        let mut shop = Shop::new(Arc::new(Instance::new(jobs)?));
        for job in list_field(fields, "dispatched")? {
            match self.read_option(job)? {
                job if shop.queue.has(job) => shop.start(job),
                job => return Err(format!("after {} starts, {}", shop.dispatched.len(), self.objection(&shop, job))),
            }
        }
        if shop.queue.is_empty() { Err("every operation has been started".to_owned()) } else { Ok(shop) }
    }

    fn read_option(&self, option: &Value) -> Result<usize, String> {
        whole_number(option).filter(|job| *job < LARGEST).ok_or_else(|| format!("{option} is not the number of a job"))
    }

    fn objection(&self, shop: &Shop, job: usize) -> String {
        let (queue, machine, now) = (shop.queue.iter().collect::<Vec<_>>(), shop.machine, shop.now);
        format!("job {job} is not among {queue:?}, the queue of machine {machine} at time {now}")
    }

    fn write(&self, shop: &Shop, choice: Items) -> String {
        let choice: Vec<usize> = choice.iter().collect();
        json!({"jobs": shop.instance, "dispatched": shop.dispatched, "choice": choice}).to_string()
    }

    fn share_an_episode(earlier: &Shop, later: &Shop) -> bool {
        earlier.instance == later.instance
    }

    fn identifies_its_episode(&self, shop: &Shop) -> bool {
        shop.instance.jobs().iter().map(Vec::len).sum::<usize>() >= 20
    }
}

/// Random instances, from 10 jobs on 5 machines to 15 on 15.
impl Arena for JobShop {
    type Domain = Self;

    fn domain(&self) -> &Self {
        self
    }

    fn loss(&self, policy: &Policy<Shop>, seed: u64) -> f64 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let instance = random_instance(&mut rng);
        1.0 - instance.lower_bound() as f64 / makespan(&instance, policy, &mut rng) as f64
    }

    fn worst(&self) -> f64 {
        1.0
    }

    fn measure_name(&self) -> String {
        "the share of the makespan for which the busiest machine or longest job works, on random instances".to_owned()
    }
}
