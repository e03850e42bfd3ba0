//! Calls: finding their targets, and inlining.

use classfile::Kind;

use super::{
    Builder, Here, Path,
    branches::{Choice, Tree},
    plan::{Planned, plan},
};
use crate::{
    class::{Class, Method},
    heap::Storage,
    interpreter::{Profile, Receivers},
    ir::{Binary, CallSite, Test},
    jit::{
        frames::Callee,
        graph::{NodeId, Op, Place, Reason},
    },
    memory::Addr,
    runtime::Shortcut,
};

/// Sizes are in instructions that the profile has seen run. A method up to this size costs no more than its call.
const TRIVIAL: usize = 8;
const SMALL: usize = 30;
const LARGE: usize = 250;
/// The most that is inlined into one method, apart from trivial ones.
const BUDGET: usize = 5000;
const DRAFT_BUDGET: usize = 100;
/// A call that is made so often for each call of the method is worth going past the budget.
const HOT_LOOP: f32 = 100.0;
const MAX_DEPTH: usize = 16;
/// The most classes that a call tests for before it uses the dispatch table.
const MAX_RECEIVERS: usize = 16;

impl Builder<'_> {
    pub(super) fn call(&mut self, here: Here<'_>, mut path: Path, site: &'static CallSite) -> Vec<Path> {
        let method = site.method;
        if method.is_static() {
            return self.call_exactly(here, path, site, method);
        }
        let receiver = self.object(here, &mut path, site.arguments[0].1.reg());
        if !site.is_virtual {
            return self.call_exactly(here, path, site, method);
        }
        if let Some(target) = self.exact_class(&path, receiver).and_then(|class| target_for(site, class)) {
            return self.call_exactly(here, path, site, target);
        }
        // The class of an array that is cloned is worth a test.
        let clones = !self.eager && self.has_shortcut(method, Shortcut::Clone);
        if !clones
            && site.interface.is_none()
            && !method.owner.is_interface()
            && !method.is_overridden()
            && !method.is_abstract()
        {
            self.assumptions.push(method);
            return self.call_exactly(here, path, site, method);
        }
        let (mut choices, others) = self.receivers(site);
        let test = |this: &mut Builder<'_>, path: &Path, class| {
            Some((this.value(path, Op::IsExactly(class), &[receiver], Kind::Int), true))
        };
        let key = self.value(&path, Op::ClassId, &[receiver], Kind::Int);
        let mut tree = Tree { key, test: &test, others, found: Vec::new(), missed: Vec::new() };
        self.search(here, path, &mut choices, (i32::MIN, i32::MAX), &mut tree);

        // Classes that share a method share its copy. The most frequent is inlined first, while the budget lasts.
        let mut groups = Vec::<(Option<&Method>, Vec<Path>)>::new();
        let found = tree.found.into_iter().map(|(class, path)| (target_for(site, class), path));
        for (target, path) in found.chain(tree.missed.into_iter().map(|path| (None, path))) {
            match groups.iter_mut().find(|group| group.0 == target) {
                Some(group) => group.1.push(path),
                None => groups.push((target, vec![path])),
            }
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(target, paths)| (target, self.merge(paths))).collect();
        groups.sort_by(|a, b| self.graph[b.1.block].frequency.total_cmp(&self.graph[a.1.block].frequency));
        let mut onward = Vec::new();
        for (target, mut path) in groups {
            match target {
                Some(target) => onward.extend(self.call_exactly(here, path, site, target)),
                None if others.is_none() => self.leave(here, &mut path, Reason::Unseen),
                None => onward.extend(self.dispatch(here, path, site)),
            }
        }
        onward
    }

    /// A call through the dispatch table. Most classes inherit `hashCode`, which would be a slow call of a native method.
    fn dispatch(&mut self, here: Here<'_>, path: Path, site: &'static CallSite) -> Vec<Path> {
        let selector = self.runtime.linker.classes.selector(&site.method.column);
        let [inherited, other] = if self.has_shortcut(site.method, Shortcut::IdentityHash) {
            let entry = self.value(&path, Op::TableEntry(selector), &Self::arguments(&path, site)[..1], Kind::Int);
            let is_inherited = self.compare_int(&path, entry, Test::EQUAL, site.method.id.0 as i32);
            self.split(path, is_inherited, 0.5)
        } else {
            [None, Some(path)]
        };
        let mut onward = inherited.map_or_else(Vec::new, |path| self.call_exactly(here, path, site, site.method));
        onward.extend(other.map(|path| self.real_call(here, path, site, Callee::Virtual(site, selector))));
        onward
    }

    fn has_shortcut(&self, method: &Method, shortcut: Shortcut) -> bool {
        (self.runtime.library)(method).is_some_and(|native| native.shortcut == Some(shortcut))
    }

    /// The classes to test for, by id, and the weight of the rest if the profile has seen any.
    fn receivers(&self, site: &'static CallSite) -> (Vec<Choice<&'static Class>>, Option<f32>) {
        let Receivers { mut seen, is_complete } = self.compiler.interpreter().receivers(site);
        let total: f32 = seen.iter().map(|receiver| receiver.1).sum();
        seen.sort_by(|a, b| b.1.total_cmp(&a.1));
        seen.truncate(MAX_RECEIVERS);
        // Tests pay only if they catch most calls.
        if seen.iter().map(|receiver| receiver.1).sum::<f32>() < 0.7 * total {
            seen.retain(|receiver| receiver.1 > 0.25 * total);
        }
        seen.sort_by_key(|receiver| receiver.0.id);
        let choice = |&(target, weight): &(&'static Class, f32)| Choice {
            low: target.id as i32,
            high: target.id as i32,
            weight,
            target,
        };
        let rest = total - seen.iter().map(|receiver| receiver.1).sum::<f32>();
        let is_open = self.eager || seen.is_empty() || !is_complete;
        (seen.iter().map(choice).collect(), is_open.then_some(rest.max(0.001 * total + 0.001)))
    }

    pub(super) fn arguments(path: &Path, site: &CallSite) -> Vec<NodeId> {
        site.arguments.iter().map(|argument| path.registers[usize::from(argument.1.reg())]).collect()
    }

    pub(super) fn call_node(
        &mut self,
        here: Here<'_>,
        path: &mut Path,
        callee: Callee,
        operands: &[NodeId],
        result: Option<Kind>,
    ) -> NodeId {
        let state = self.state(here, path, true);
        path.checkpoint = None;
        self.graph.append(path.block, Op::Call(callee), operands, result.unwrap_or(Kind::Int), Some(state))
    }

    pub(super) fn real_call(&mut self, here: Here<'_>, mut path: Path, site: &CallSite, callee: Callee) -> Path {
        let arguments = Self::arguments(&path, site);
        path.registers[usize::from(site.dst)] = self.call_node(here, &mut path, callee, &arguments, site.method.result);
        path
    }

    /// The receiver is not null.
    fn call_exactly(&mut self, here: Here<'_>, mut path: Path, site: &CallSite, target: &'static Method) -> Vec<Path> {
        if let Some(native) = (self.runtime.library)(target).filter(|_| self.runtime.is_foreign(target)) {
            return self.native(here, path, site, target, native);
        }
        if target.boxes() {
            let operands = [Self::arguments(&path, site)[0], self.graph.constant(Kind::Reference, 0)];
            path.registers[usize::from(site.dst)] =
                self.fallible(here, &mut path, Op::Box(target.owner), &operands, Kind::Reference);
            return vec![path];
        }
        let Some((profile, order)) = self.inlining_plan(&path, target) else {
            return vec![self.real_call(here, path, site, Callee::Direct(target))];
        };
        if let Some(counter) = self.draft.filter(|_| order.len() > TRIVIAL && self.spent + order.len() > DRAFT_BUDGET) {
            self.count_down(here, &mut path, counter);
            return vec![self.real_call(here, path, site, Callee::Direct(target))];
        }
        self.spent += order.len();
        let caller = self.state(here, &path, true);
        let mut registers = Self::arguments(&path, site);
        registers.resize(profile.code().registers.into(), NodeId::NONE);
        let (returns, mut uncaught) =
            self.method(target, profile, &order, Some(caller), Path { registers, ..path.clone() });
        uncaught.iter_mut().for_each(|thrown| thrown.path.registers.clone_from(&path.registers));
        self.thrown.extend(uncaught);
        let resume = |(returned, value): (Path, Option<NodeId>)| {
            let mut registers = path.registers.clone();
            registers[usize::from(site.dst)] = value.unwrap_or(NodeId::NONE);
            Path { registers, ..returned }
        };
        returns.into_iter().map(resume).collect()
    }

    fn count_down(&mut self, here: Here<'_>, path: &mut Path, counter: Addr) {
        let (place, minus_one) = (Place::Static(counter, Storage::Int), self.graph.int(-1));
        let count = self.value(path, Op::Load(place), &[], Kind::Int);
        let is_left = self.compare_int(path, count, Test::GREATER, 0);
        self.guard(here, path, is_left, Reason::Hot);
        let count = self.value(path, Op::Binary(Binary::Iadd), &[count, minus_one], Kind::Int);
        self.effect(path, Op::Store(place), &[count], Kind::Int);
    }

    fn inlining_plan(&self, path: &Path, target: &'static Method) -> Option<(Profile, Vec<Planned>)> {
        let has_code =
            self.runtime.linker.translated(target).is_some() || self.eager && !self.runtime.is_foreign(target);
        let profile = has_code.then(|| self.compiler.interpreter().profile(target).ok())??;
        let frequency = self.graph[path.block].frequency;
        let recursions = self.inlining.iter().filter(|&&method| method == target).count();
        // The fuller the budget, the more frequent a call has to be.
        let fullness = self.spent as f32 / BUDGET as f32;
        let limit = match frequency {
            _ if self.inlining.len() > MAX_DEPTH || fullness > 2.0 || profile.code().registers > 256 => return None,
            // A method's hottest loop may come last.
            _ if recursions == 0 && fullness > 1.0 && frequency > HOT_LOOP * fullness => 2 * SMALL,
            _ if recursions > 2 || fullness > 1.0 => TRIVIAL,
            _ if recursions == 1 && frequency > 0.3 && !self.eager => LARGE / 2,
            _ if recursions > 0 || self.eager => SMALL,
            _ if frequency > 0.1 + fullness && self.compiler.method_state(target).inlined.get() < BUDGET / 2 => LARGE,
            _ if frequency > 0.01 + 0.1 * fullness => SMALL,
            _ => TRIVIAL,
        };
        Some((profile, plan(profile, 0, self.eager, limit)?))
    }
}

/// `None` if the call would throw.
fn target_for(site: &CallSite, class: &'static Class) -> Option<&'static Method> {
    site.interface.is_none_or(|interface| class.extends(interface)).then(|| class.select_checked(site.method).ok())?
}
