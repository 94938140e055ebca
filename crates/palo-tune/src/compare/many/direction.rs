//! Whether higher or lower is better in a table, by the words of its header.

use palo_files::folded;

/// Words of a measure for which lower is better, and the units of one.
const COSTS: &str = "cost costs loss error errors err time seconds secs sec s ms us ns minutes runtime walltime latency \
    duration elapsed rmse mse mae mape nll logloss perplexity ppl wer cer memory rss bytes kb mb gb price usd regret";
/// Words of one for which higher is better.
const GAINS: &str = "score correct accuracy acc reward passed pass resolved success f1 auc precision recall bleu rouge \
    ndcg mrr r2 throughput qps rps fps speedup win rating quality";
/// Names that say nothing, and are taken for scores.
const NEUTRAL: &str = "value result metric";

pub(super) fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// The words of `old_time_ms`, `Old time (ms)` or `oldTimeMs`, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower_case) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_lower_case && letter.is_uppercase()).then_some(' ').into_iter().chain([letter]));
        follows_lower_case = letter.is_lowercase();
    }
    let spaced = folded(&spaced);
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn has_word(name: &str, known: &str) -> bool {
    words(name).iter().any(|word| is_among(word, known))
}

pub(super) fn names_a_cost(name: &str) -> bool {
    has_word(name, COSTS)
}

/// Of a long table's column of scores. There is no answer if its name does not tell.
pub(super) fn is_higher_better(name: &str) -> Option<bool> {
    let is_rate = name.contains('/') || has_word(name, "per neg negative");
    match (has_word(name, GAINS), names_a_cost(name)) {
        _ if is_among(&folded(name), NEUTRAL) => Some(true),
        (is_gain, is_cost) => (is_gain != is_cost && !(is_cost && is_rate)).then_some(is_gain),
    }
}

/// Of a wide table's columns, which are named for their candidates. All of them must tell, as `old_ms` and `new_ms` do.
pub(super) fn is_higher_better_in_all(names: &[String]) -> Option<bool> {
    let first = is_higher_better(names.first()?)?;
    names.iter().all(|name| is_higher_better(name) == Some(first)).then_some(first)
}
