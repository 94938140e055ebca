//! What the columns of a table of scores mean.

use palo_files::{folded, quoted_list};

use super::{
    cells::ScoreRow,
    direction::{is_among, is_higher_better},
};

const CANDIDATES: &str = "candidate model system method variant agent config configuration solver algorithm command \
    model_name prompt name";
const PROBLEMS: &str = "problem instance id example item task question case test benchmark query sample input dataset \
    qid uid idx index row";
/// What names a problem only where nothing else does, as it usually numbers a problem's repeats.
const REPEATS: &str = "fold seed run trial";
/// What says which measure a long table's row holds.
const MEASURES: &str = "metric metric_name measure scorer evaluator statistic";
const SCORES: &str = "score correct is_correct accuracy acc reward passed resolved success value result metric";
const COSTS: &str = "cost loss error time seconds runtime latency duration";
/// What stands where a score is missing.
const MISSING: &str = "na n/a nan none null nil - ? error #n/a inf -inf";

/// The columns that a user has named. Those that are not named are found by their usual names.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// In a wide table, those of the candidates, with the one to beat first. If there are none, all with scores are.
    pub candidates: Vec<String>,
    /// In a long table, that of the candidate's name.
    pub candidate: Option<String>,
    /// In a long table, that of the score.
    pub score: Option<String>,
    /// That of the problem's name. Rows that share one are repeats, and are averaged.
    pub problem: Option<String>,
    /// Problems that share a value in this column are one problem for the tests.
    pub group: Option<String>,
}

impl Columns {
    pub(super) fn named(&self) -> Vec<&str> {
        let single = [&self.candidate, &self.score, &self.problem, &self.group].into_iter().flatten();
        single.chain(&self.candidates).map(String::as_str).collect()
    }
}

pub(super) enum TableShape {
    /// A column for each candidate, and the columns of text that are left out.
    ///
    /// Those that are `guessed` were told from candidates by their first cell alone.
    Wide { candidates: Vec<usize>, texts: Vec<usize>, guessed: Vec<usize> },
    /// A row for each score.
    Long { candidate: usize, score: usize },
}

pub(super) struct Layout {
    pub shape: TableShape,
    pub problem: Option<usize>,
    pub group: Option<usize>,
    /// The column that says what each score measures.
    pub measure: Option<usize>,
    /// Whether higher is better, if the units or a long table's header tell.
    pub maximise: Option<bool>,
}

fn key(name: &str) -> String {
    folded(name).replace([' ', '-'], "_")
}

/// `id`, `task_id`, or the nameless index of a data frame.
fn names_problems(key: &str) -> bool {
    key.is_empty()
        || key.ends_with("_id")
        || key.starts_with("unnamed:")
        || is_among(key, PROBLEMS)
        || names_repeats(key)
}

fn names_repeats(key: &str) -> bool {
    is_among(key.trim_end_matches("_id"), REPEATS)
}

impl Layout {
    /// From the header and the `first` row.
    pub fn find(header: &[String], first: &ScoreRow, named: &Columns) -> Result<Self, String> {
        let keys: Vec<String> = header.iter().map(|name| key(name)).collect();
        let column = |name: &String| {
            let place = header.iter().position(|it| it == name).or_else(|| keys.iter().position(|it| *it == key(name)));
            place.ok_or_else(|| format!("there is no column {name:?}; the header has {}", quoted_list(header)))
        };
        let optional = |name: &Option<String>| name.as_ref().map(column).transpose();
        let (candidate, score) = (optional(&named.candidate)?, optional(&named.score)?);
        let (problem, group) = (optional(&named.problem)?, optional(&named.group)?);
        let listed = named.candidates.iter().map(column).collect::<Result<Vec<usize>, _>>()?;
        let is_long = candidate.or(score).is_some();
        let mut free: Vec<usize> =
            (0..header.len()).filter(|it| ![candidate, score, problem, group].contains(&Some(*it))).collect();
        free.retain(|column| !listed.contains(column));
        free.retain(|column| !header[*column].is_empty() || !first.text(*column).is_empty());
        let usual = |free: &[usize], names: &str| {
            names.split_whitespace().find_map(|name| free.iter().copied().find(|column| keys[*column] == name))
        };
        let by_name = |free: &[usize]| {
            let named = free.iter().copied().filter(|it| !keys[*it].is_empty() && names_problems(&keys[*it]));
            usual(free, "problem instance id").or_else(|| named.min_by_key(|column| names_repeats(&keys[*column])))
        };

        let candidate = candidate.or_else(|| usual(&free, CANDIDATES));
        match (candidate, score.or_else(|| usual(&free, SCORES)).or_else(|| usual(&free, COSTS))) {
            (Some(candidate), Some(score)) if listed.is_empty() => {
                free.retain(|column| ![candidate, score].contains(column));
                let measure = usual(&free, MEASURES);
                free.retain(|column| Some(*column) != measure);
                let problem = problem.or_else(|| by_name(&free)).or(free.first().copied().filter(|_| free.len() == 1));
                let problem =
                    problem.or(group).ok_or("no column says which problem a score is of; name it with --problem")?;
                let name = measure.map_or(header[score].as_str(), |column| first.text(column));
                let maximise = if first.has_unit_of_cost(score) { Some(false) } else { is_higher_better(name) };
                Ok(Self {
                    shape: TableShape::Long { candidate, score },
                    problem: Some(problem),
                    group,
                    measure,
                    maximise,
                })
            }
            _ if is_long => Err("a long table needs both its columns named: --candidate and --score".into()),
            _ => {
                let is_text = |column: &usize| {
                    let cell = first.text(*column);
                    !first.has_score(*column) && !cell.is_empty() && !is_among(&folded(cell), MISSING)
                };
                let is_guessed = |it: &usize| listed.is_empty() && is_text(it) && !names_problems(&keys[*it]);
                let guessed = free.iter().copied().filter(is_guessed).collect();
                let problem = problem.or_else(|| by_name(&free)).or(free.first().copied().filter(is_text));
                free.retain(|column| Some(*column) != problem);
                let (texts, candidates): (Vec<usize>, Vec<usize>) = match listed.is_empty() {
                    true => free.into_iter().partition(|column| is_text(column) || names_problems(&keys[*column])),
                    false => (free, listed),
                };
                if candidates.len() < 2 {
                    let hint = "for a row for each score, name its columns with --candidate, --problem and --score";
                    return Err(format!(
                        "fewer than two of the columns {} hold a score in this row; {hint}",
                        quoted_list(header)
                    ));
                }
                let maximise = candidates.iter().any(|column| first.has_unit_of_cost(*column)).then_some(false);
                Ok(Self {
                    shape: TableShape::Wide { candidates, texts, guessed },
                    problem,
                    group,
                    measure: None,
                    maximise,
                })
            }
        }
    }
}
