//! Writes a region as a method.
//!
//! A part keeps the numbers of its locals. It takes those that it needs as parameters, with a key for the way in if it
//! has several. It returns the number of the way out.

use classfile::{
    Body, Constant, Handler, Insn, Label, Method, MethodAccessFlags as Flags, Op, Switch, Type, load_parameters,
};
use rustc_hash::FxHashMap;

use super::{
    PART, Part, Whole,
    exits::hand_back,
    facts::Facts,
    region::{Region, Target},
};
use crate::{
    code::{THROWABLE, kind_of, return_of, tag},
    weave::vacated,
};

struct PartWriter<'a> {
    facts: &'a Facts<'a>,
    region: &'a Region,
    body: Body,
    /// The label of the code for each exit.
    exits: Vec<Label>,
}

/// The region as the part with this `number`. `keys` are those of its entries, if it takes one.
pub(super) fn write_part(
    whole: &Whole<'_>,
    facts: &Facts<'_>,
    region: &Region,
    number: usize,
    keys: Option<&[i32]>,
) -> Part {
    let original = facts.body;
    let is_unbound = |op| whole.context.has_unbound_callee(&whole.method.class, original, op);
    let depends_on_class = facts.keeps_this && original.code[region.range.clone()].iter().any(is_unbound);
    let exact = whole.exact.filter(|_| depends_on_class);
    let declaration = declaration(whole, facts, region, number, keys.is_some(), exact.map_or("", |class| &class.name));

    let mut body = Body { code: Vec::new(), handlers: Default::default(), marks: original.marks.clone(), ..*original };
    body.max_locals = body.max_locals.max(declaration.argument_slots());
    let exits = region.exits.iter().map(|_| body.new_label()).collect();
    let mut writer = PartWriter { facts, region, body, exits };
    writer.prologue(&declaration, keys);
    writer.own_code();
    writer.epilogues(&declaration);
    let (method, operands_below) = (whole.method.clone(), whole.operands_below + region.waiting.len() as u16);
    Part { method, exact: exact.cloned(), depends_on_class, operands_below, declaration, body: writer.body }
}

fn declaration(
    whole: &Whole<'_>,
    facts: &Facts<'_>,
    region: &Region,
    number: usize,
    has_key: bool,
    exact: &str,
) -> Method {
    let class = &whole.method.class;
    let parameters: Vec<_> = region.inputs.iter().filter_map(|(_, value)| value.descriptor()).collect();
    let signature = format!(
        "({}{}){}",
        parameters.concat(),
        if has_key { "I" } else { "" },
        if region.exits.len() > 1 { "I" } else { "V" }
    );
    let parts =
        [&class.name, &whole.declaration.name, &whole.declaration.descriptor, exact, &whole.max_weight.to_string()];
    let name = format!("{}{PART}{}${number}", whole.method.name, tag(&parts));
    // It is public so that its caller can be inlined elsewhere.
    let is_hidden = !class.is_interface() && parameters.iter().any(|value| whole.context.may_be_absent(class, value));
    let mut access = if is_hidden { Flags::empty() } else { Flags::PUBLIC };
    access.set(Flags::STATIC, !facts.keeps_this);
    access.set(Flags::FINAL, !class.is_interface());
    Method::new(access, name, signature)
}

impl PartWriter<'_> {
    fn first_local(&self) -> u16 {
        u16::from(self.facts.keeps_this)
    }

    fn exit_to(&self, target: Target) -> Option<Label> {
        self.region.exits.iter().position(|exit| exit.target == target).map(|exit| self.exits[exit])
    }

    /// Moves the parameters to their locals, by way of the stack, and goes to the entry.
    fn prologue(&mut self, declaration: &Method, keys: Option<&[i32]>) {
        let (first, region, start) = (self.first_local(), self.region, self.body.new_label());
        let mut code: Vec<_> = load_parameters(&declaration.descriptor, first).collect();
        code.rotate_right(usize::from(keys.is_some()));
        code.push(vacated(first, self.body.max_locals - first));
        for (slot, value) in region.inputs.iter().rev() {
            code.extend((*value == Type::Null).then_some(Insn::Const(Constant::Null)));
            code.push(Insn::Store(kind_of(value), *slot));
        }

        let label_of =
            |&entry: &usize| if let Insn::Label(label) = self.facts.body.code[entry].insn { label } else { start };
        let entries = keys.unwrap_or(&[0]).iter().copied().zip(region.entries.iter().map(label_of));
        let mut cases: Vec<_> = entries.chain(region.cases.iter().copied()).collect();
        let default = cases.pop().map_or(start, |(_, label)| label);
        code.push(if keys.is_some() { Insn::Switch(Box::new(Switch { cases, default })) } else { Insn::Goto(default) });
        self.body.extend(code.into_iter().chain([Insn::Label(start)]));
    }

    fn own_code(&mut self) {
        let (facts, range) = (self.facts, &self.region.range);
        let mut translations = FxHashMap::default();
        for op in &facts.body.code[range.clone()] {
            // An instruction that cannot throw may be one at which the locals for an exit are not set.
            let outer = facts.outer_guard(range, op.guard);
            let exit = self.exit_to(Target::Handlers(outer)).filter(|_| !op.insn.is_pure());
            let translate = translations.entry(exit).or_insert_with(|| {
                let catch_all = |target| Handler { catches: Some(THROWABLE.into()), target, annotations: Vec::new() };
                let outermost = exit.map(|target| self.body.handlers.push(catch_all(target), None));
                let inner = |handler: &Handler| facts.is_inside(range, handler).then(|| handler.clone());
                self.body.handlers.import(&facts.body.handlers, outermost, inner)
            });
            let mut copy = Op { guard: translate(op.guard), ..op.clone() };
            copy.insn.retarget(|label| self.exit_to(Target::Code(facts.position(label))).unwrap_or(label));
            self.body.code.push(copy);
        }
        let falls_out = facts.body.code[range.end - 1].insn.falls_through();
        self.body.extend(self.exit_to(Target::Code(range.end)).filter(|_| falls_out).map(Insn::Goto));
    }

    fn epilogues(&mut self, declaration: &Method) {
        let exits = &self.region.exits;
        for (number, (exit, &label)) in (0..).zip(exits.iter().zip(&self.exits)) {
            let mut code = hand_back(exit, label, self.first_local(), self.body.max_locals);
            code.extend((exits.len() > 1).then_some(Insn::int(number)));
            self.body.extend(code.into_iter().chain([return_of(&declaration.descriptor)]));
        }
    }
}
