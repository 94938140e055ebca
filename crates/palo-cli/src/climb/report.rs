//! The page of a climb: each try, what was kept, and the proven bound.

use maud::{Markup, html};
use palo_climb::{Climb, Decision, Verdict};

use super::summary::wording;
use crate::{
    report::{Axis, Chart, Series, Shape, Tone, assumptions, section},
    summary::Nouns,
};

pub fn sections(verdict: &Verdict, climb: &Climb) -> Markup {
    let nouns = Nouns { element: "version", problem: if verdict.held_back > 0 { "held-back instance" } else { "run" } };
    let own =
        ["The command measures what matters, and no candidate has tampered with it or seen a held-back instance."];
    html! {
        (section("The climb", html! { @if climb.tries().is_empty() { p { "Nothing has been tried." } } @else { (chart(verdict, climb)) } }))
        (assumptions(&verdict.certificate, nouns, &own))
    }
}

fn chart(verdict: &Verdict, climb: &Climb) -> Chart {
    let (mut kept, mut discarded, mut line, mut before) = (Vec::new(), Vec::new(), vec![[0.0, 0.0]], 0.0);
    for each in climb.tries() {
        let x = each.number as f64;
        match (each.gain, each.decision) {
            (None, _) => {}
            (_, Some(Decision::Keep)) => kept.push([x, each.kept_gain]),
            (Some(gain), _) => discarded.push([x, each.kept_gain + gain]),
        }
        line.extend([[x, std::mem::replace(&mut before, each.kept_gain)], [x, each.kept_gain]]);
    }
    let end = climb.tries().len() as f64 + 0.5;
    line.push([end, verdict.guessed_gain]);
    let ends = verdict.bounds.iter().skip(1).map(|next| next.after_tries as f64).chain([end]);
    let bounds = verdict.bounds.iter().zip(ends).flat_map(|(it, end)| [[it.after_tries as f64, it.low], [end, it.low]]);
    let bounds: Vec<[f64; 2]> = bounds.collect();

    // One ruinous try must not flatten all the rest.
    let top = line.iter().chain(&bounds).map(|[_, y]| *y).fold(0.0, f64::max);
    let floor = if top > 0.0 { -top } else { f64::MIN };
    discarded.iter_mut().for_each(|[_, y]| *y = y.max(floor));
    let y = line.iter().chain(&bounds).chain(&discarded).map(|[_, y]| *y);
    let y = Axis::around(format!("gain in {} over the start", wording(climb).noun()), y);
    let mut series = vec![
        Series::new("a discarded try", Tone::Faint, Shape::Dots(discarded)),
        Series::new("the kept version (a guess)", Tone::Unproven, Shape::Line(line)),
        Series::new("a kept try", Tone::Unproven, Shape::Dots(kept)),
    ];
    series.extend((!bounds.is_empty()).then(|| Series::new("proven, at least", Tone::Proven, Shape::Line(bounds))));
    let caption = "The kept line is the guess at each time, which later runs correct. Only the proven line comes from a \
                   certificate. A try that failed or was seen before has no dot, and one far below the start is drawn higher.";
    Chart { x: Axis::counting("try", end), y, series, level: Some((0.0, "the start")), caption: caption.into() }
}
