//! From the surveyed input to the class files that change.

use std::collections::BTreeSet;

use analyzer::{Diagnostic, Gap, Hierarchy, Program, Target};
use classfile::Text;
use classpath::VERSIONS;
use rustc_hash::{FxHashMap, FxHashSet};
use strategies::{RUNTIME_VERSION, Rewritten, Strategy};

use crate::{
    Outcome,
    apart::Apart,
    survey::Found,
    view::{View, World},
};

/// A class file that a rewrite replaces or adds.
#[derive(Clone, Debug)]
pub struct Change {
    /// The input that it belongs in, counting nested jars after the inputs themselves.
    pub(crate) archive: usize,
    /// Its path there.
    pub entry: String,
    /// Its class's name, with slashes.
    pub class: Text,
    /// The Java release from which it applies, or 0 for all.
    pub release: u16,
    /// The class file.
    pub bytes: Vec<u8>,
}

pub(crate) struct Job<'a> {
    pub world: &'a World<'a>,
    pub found: &'a [Found],
    pub strategy: &'a dyn Strategy,
    pub infer: bool,
    pub explain: bool,
}

impl<'a> Job<'a> {
    /// Rewrites the program once for each release of a multi-release jar, because each may inline other code.
    pub fn run(&self, keeps_apart: bool) -> Result<Outcome, Vec<Diagnostic>> {
        let (mut changes, mut reports, mut errors) = (Vec::<Change>::new(), None, Vec::new());
        let (classes, mut warnings) = (self.found.len(), BTreeSet::new());
        if !self.found.iter().any(|class| class.is_involved) {
            return Ok(Outcome { classes, ..Outcome::default() });
        }
        // A JVM chooses among a class's versions within one jar, so only a class there can have a copy for each.
        let home = |class: &'a Found| (self.world.archives[class.location.archive].within, class.root.as_str());
        let involved = || self.found.iter().filter(|class| class.is_involved || self.infer);
        let versioned: FxHashSet<_> = self.found.iter().filter(|class| class.release > 0).map(home).collect();
        let crosses_homes = |class: &'a Found| involved().any(|other| home(other) != home(class));
        let apart = Apart(self.strategy);
        let keeps_apart = keeps_apart || involved().find(|class| class.release > 0).is_some_and(crosses_homes);
        let job = Job { strategy: if keeps_apart { &apart } else { self.strategy }, ..*self };
        let mut latest = FxHashMap::default();
        for release in self.found.iter().map(|class| class.release).collect::<BTreeSet<_>>() {
            let view = View::new(self.world, self.found, release);
            let Ok(rewritten) = job.rewrite(&view).map_err(|found| errors.extend(found)) else { continue };
            reports.get_or_insert(rewritten.reports);
            warnings.extend(rewritten.warnings);
            for (class, bytes) in rewritten.classes {
                let Some(host) = host_of(&view, &class) else { continue };
                let is_own_entry = host.name == *class && host.release == release;
                let is_same = |&earlier: &usize| changes[earlier].bytes == bytes;
                let has_no_versions = release > 0 && !versioned.contains(&home(host));
                if has_no_versions || !is_own_entry && latest.get(&class).is_some_and(is_same) {
                    continue;
                }
                let entry = match release {
                    0 => format!("{}{class}.class", host.root),
                    _ => format!("{}{VERSIONS}{release}/{class}.class", host.root),
                };
                latest.insert(class.clone(), changes.len());
                changes.push(Change { archive: host.location.archive, entry, class, release, bytes });
            }
        }
        let (reports, warnings) = (reports.unwrap_or_default(), warnings.into_iter().collect());
        if errors.is_empty() { Ok(Outcome { classes, changes, reports, warnings }) } else { Err(errors) }
    }

    fn rewrite(&self, view: &View<'_>) -> Result<Rewritten, Vec<Diagnostic>> {
        let involved = view.classes.values().filter(|class| class.is_involved || self.infer);
        let names: Vec<Text> = involved.map(|class| class.name.as_str().into()).collect();
        let unusable = |gap: Gap| {
            let (Gap::Missing(name) | Gap::Broken(name, _)) = &gap;
            let location = view.classes.get(name.as_str()).map(|class| class.location);
            let place = location.map_or(name.to_string(), |at| self.world.archives[at.archive].place(at.entry));
            Diagnostic { class: Some(name.clone()), ..Diagnostic::in_file(place, &gap, gap.cure()) }
        };
        let program = Program::new(Hierarchy::new(view), &names, self.infer)
            .map_err(|gaps| gaps.into_iter().map(unusable).collect::<Vec<_>>())?;
        let result = strategies::rewrite(&program, self.strategy, self.explain);
        let changed = result.iter().flat_map(|rewritten| &rewritten.classes).map(|(name, _)| name).collect();
        let target = Target { runtime_version: RUNTIME_VERSION, convention: self.strategy.convention_name() };
        let mut errors = crate::stamps::check_stamps(view, &program, target, &changed);
        match result {
            Ok(rewritten) if errors.is_empty() => return Ok(rewritten),
            other => errors.extend(other.err().unwrap_or_default()),
        }
        Err(errors)
    }
}

/// The input class that `class` is, or that it was generated for.
fn host_of<'a>(view: &View<'a>, mut class: &str) -> Option<&'a Found> {
    loop {
        match view.classes.get(class) {
            Some(found) => return Some(found),
            None => class = &class[..class.rfind("$$")?],
        }
    }
}
