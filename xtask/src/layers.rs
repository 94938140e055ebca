//! The rule that a crate depends only on the rows below its own.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand};

/// From the bottom up, as in `ARCHITECTURE.md`.
const ROWS: [&[&str]; 7] = [
    &["palo-stats", "palo-files"],
    &["palo-core", "palo-logic", "palo-sat", "palo-run"],
    &["palo-job"],
    &["infgraph", "theorist", "horn", "pollyanna", "palo-tune", "palo-climb"],
    &["palo-order", "palo-prolog"],
    &["palo-cli"],
    &["xtask", "palo-benches", "palo-python"],
];
/// What a program that depends on `palo-core` alone must not compile.
const NOT_IN_CORE: [&str; 5] = ["clap", "csv", "palo-files", "petgraph", "varisat"];

pub fn check() -> Result<()> {
    let metadata = MetadataCommand::new().current_dir(crate::support::root()).no_deps().exec()?;
    let members: BTreeSet<&str> = metadata.packages.iter().map(|package| package.name.as_str()).collect();
    for package in &metadata.packages {
        for dependency in package.dependencies.iter().filter(|dependency| members.contains(dependency.name.as_str())) {
            check_edge(&package.name, &dependency.name)?;
        }
    }
    for name in ["palo-core", "palo-stats"].into_iter().flat_map(|package| dependencies(&metadata, package)) {
        ensure!(!NOT_IN_CORE.contains(&name), "palo-core would compile {name}");
    }
    println!("{} crates keep to their layers", members.len());
    Ok(())
}

fn dependencies<'a>(metadata: &'a Metadata, name: &'a str) -> impl Iterator<Item = &'a str> {
    let all =
        metadata.packages.iter().filter(move |package| package.name == name).flat_map(|package| &package.dependencies);
    all.filter(|dependency| dependency.kind == DependencyKind::Normal).map(|dependency| dependency.name.as_str())
}

fn check_edge(package: &str, dependency: &str) -> Result<()> {
    let row =
        |name: &str| ROWS.iter().position(|row| row.contains(&name)).with_context(|| format!("{name} has no layer"));
    ensure!(row(dependency)? < row(package)?, "{package} depends on {dependency}, which is not below it");
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_workspace_keeps_to_its_layers() {
        super::check().unwrap();
    }

    #[test]
    fn a_dependency_on_the_same_row_or_above_is_refused() {
        assert!(super::check_edge("palo-files", "palo-stats").is_err());
        assert!(super::check_edge("palo-core", "theorist").is_err());
    }
}
