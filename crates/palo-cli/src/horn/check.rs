//! `palo horn check`.

use std::path::PathBuf;

use horn::{Defects, Explainer, Lit, Reason, Theory};
use serde_json::json;

use super::{
    TheoryFile,
    reasons::{Citations, Why, spell},
};
use crate::{
    failure::{EXIT_CODES, Failure},
    outputs,
    wording::count,
};

/// Report a feature model's defects: that it is void, dead and false-optional features, and redundant constraints
///
/// It also lists the core features, which every configuration has. A CNF file has no tree and no constraints, so it
/// gets only its core and dead features.
#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// A feature model in UVL or FeatureIDE's XML, a DIMACS CNF file, or what `palo horn compile` wrote
    theory: PathBuf,
    /// Give the lines that each defect follows from
    #[arg(long)]
    why: bool,
    /// Exit with 3 if there is any defect
    #[arg(long)]
    fail_on_defects: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The reason of each dead feature, each false-optional one and each redundant constraint, if they were asked for.
type Reasons = [Vec<Option<Reason>>; 3];

pub fn run(args: Args) -> Result<(), Failure> {
    let file = TheoryFile::read(&args.theory, None)?;
    let theory = file.input.theory();
    let (found, printed) = match Defects::of(theory) {
        Ok(defects) => {
            let reasons = reasons(theory, &defects, args.why);
            let printed = match args.json {
                true => outputs::print_json(&json(theory, &defects, &reasons)),
                false => outputs::print(&text(theory, &defects, &reasons)),
            };
            (in_brief(&defects), printed)
        }
        Err(_) => (Some("the model is void".to_owned()), print_void(theory, args.json)),
    };
    found.filter(|_| args.fail_on_defects).map_or(printed, |found| Err(Failure::Gate(found)))
}

fn print_void(theory: &Theory, as_json: bool) -> Result<(), Failure> {
    let (reason, mut citations) = (Explainer::new(theory, &[]).conflict().unwrap_or_default(), Citations::new(theory));
    if as_json {
        let mut json = json(theory, &Defects::default(), &Reasons::default());
        (json["void"], json["why"]) = (true.into(), json!(Why::of(theory, &reason)));
        return outputs::print_json(&json);
    }
    let cited = citations.cite(&reason, false);
    outputs::print(&format!("void: no configuration is possible{cited}\n{}", citations.footnotes()))
}

fn reasons(theory: &Theory, defects: &Defects, are_wanted: bool) -> Reasons {
    let mut explainer = are_wanted.then(|| Explainer::new(theory, &[]));
    let mut why = |clause: &[Lit]| explainer.as_mut()?.entailed(clause);
    [
        defects.dead.iter().map(|&feature| why(&[!feature])).collect(),
        defects.false_optional.iter().map(|it| why(&[!it.parent, it.feature])).collect(),
        if are_wanted {
            defects.redundancy_reasons(theory).into_iter().map(Some).collect()
        } else {
            vec![None; defects.redundant.len()]
        },
    ]
}

fn in_brief(defects: &Defects) -> Option<String> {
    let kinds = [
        (defects.dead.len(), "dead feature"),
        (defects.false_optional.len(), "false-optional feature"),
        (defects.redundant.len(), "redundant constraint"),
    ];
    let found: Vec<String> = kinds.iter().filter(|it| it.0 > 0).map(|(many, noun)| count(*many as u64, noun)).collect();
    (!found.is_empty()).then(|| found.join(", "))
}

fn text(theory: &Theory, defects: &Defects, [of_dead, of_optional, of_redundant]: &Reasons) -> String {
    let clean = if theory.is_feature_model() { "no defects" } else { "no dead features" };
    let mut text = in_brief(defects).map_or(format!("sound: {clean}.\n"), |found| format!("defects: {found}.\n"));
    let (mut citations, name) = (Citations::new(theory), |lit: Lit| spell(theory, &[lit]));
    let constraints = |is_removable: bool| -> Vec<(String, &Option<Reason>)> {
        let wanted = defects.redundant.iter().zip(of_redundant).filter(|(it, _)| it.is_removable == is_removable);
        wanted.map(|(it, reason)| (citations.rule(it.rule), reason)).collect()
    };
    let optional = defects.false_optional.iter().map(|it| format!("{}, below {}", name(it.feature), name(it.parent)));
    let sections = [
        ("Dead features, which no configuration has", defects.dead.iter().map(|it| name(*it)).zip(of_dead).collect()),
        ("False-optional features, which always come with their parent", optional.zip(of_optional).collect()),
        ("Redundant constraints, which can all be deleted", constraints(true)),
        ("Constraints that are redundant only while those stay", constraints(false)),
        ("Core features, which every configuration has", defects.core.iter().map(|it| (name(*it), &None)).collect()),
    ];
    for (heading, findings) in sections.into_iter().filter(|(_, findings)| !findings.is_empty()) {
        text += &format!("\n{heading}:\n");
        for (finding, reason) in findings {
            text +=
                &format!("  {finding}{}\n", reason.as_ref().map(|it| citations.cite(it, false)).unwrap_or_default());
        }
    }
    text + &citations.footnotes()
}

fn json(theory: &Theory, defects: &Defects, [of_dead, of_optional, of_redundant]: &Reasons) -> serde_json::Value {
    let (name, why) =
        (|lit: Lit| theory.name(lit.var()), |it: &Option<Reason>| it.as_ref().map(|it| Why::of(theory, it)));
    let dead = defects.dead.iter().zip(of_dead).map(|(it, reason)| json!({"feature": name(*it), "why": why(reason)}));
    let optional = defects
        .false_optional
        .iter()
        .zip(of_optional)
        .map(|(it, reason)| json!({"feature": name(it.feature), "parent": name(it.parent), "why": why(reason)}));
    let redundant = defects.redundant.iter().zip(of_redundant).map(|(it, reason)| {
        let mut json = json!(theory.origin(it.rule));
        (json["is_removable"], json["why"]) = (it.is_removable.into(), json!(why(reason)));
        json
    });
    let if_known = |all: Vec<serde_json::Value>| theory.is_feature_model().then_some(all);
    json!({
        "void": false,
        "core": defects.core.iter().map(|it| name(*it)).collect::<Vec<_>>(),
        "dead": dead.collect::<Vec<_>>(),
        "false_optional": if_known(optional.collect()),
        "redundant": if_known(redundant.collect()),
    })
}
