//! Whether higher or lower is better in a table, by the words of its header.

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

fn has_word(key: &str, words: &str) -> bool {
    key.split(|letter: char| !letter.is_alphanumeric()).any(|word| is_among(word, words))
}

/// Of a long table's column of scores. There is no answer if its name does not tell.
pub(super) fn is_higher_better(key: &str) -> Option<bool> {
    let is_rate = key.contains('/') || has_word(key, "per neg negative");
    match (has_word(key, GAINS), has_word(key, COSTS)) {
        _ if is_among(key, NEUTRAL) => Some(true),
        (is_gain, is_cost) => (is_gain != is_cost && !(is_cost && is_rate)).then_some(is_gain),
    }
}

/// Of a wide table's columns, which are named for their candidates. Only a word of cost in all of them counts, as in
/// `old_ms` and `new_ms`.
pub(super) fn is_higher_better_in_all<'a>(mut keys: impl Iterator<Item = &'a str> + Clone) -> Option<bool> {
    if keys.clone().all(|key| has_word(key, COSTS)) {
        keys.all(|key| is_higher_better(key) == Some(false)).then_some(false)
    } else {
        Some(true)
    }
}
