//! Copies a callee's code into its caller.

use std::sync::Arc;

use analyzer::ClassRef;
use classfile::{Body, Condition, Frame, Handler, Insn, Kind, Label, Link, Mark, Op, Type, Variable, descriptor};

use super::{
    Host, Shape, Site,
    choose::Expansion,
    portable::{Outlined, shares_source},
};
use crate::{
    code::{YIELD, class_constant, get_class, stores_to},
    context::Context,
    generate::overrides::can_be_mocked,
    runtime,
    source::{Binding, Note, add_levels, add_note},
};

/// Builds the caller's new body.
pub(super) struct Inliner<'a> {
    context: &'a Context<'a>,
    host: &'a ClassRef,
    pub body: Body,
    /// Every inlined call puts its locals from here on.
    base: u16,
}

/// A call's receiver and arguments, once they are off the stack.
pub(super) struct Arguments(Vec<Argument>);

struct Argument {
    kind: Kind,
    /// Its slot in the callee.
    slot: u16,
    /// Pushes it: a constant, a local of the caller, or its own place among the callee's locals.
    source: Insn,
}

impl Arguments {
    /// Pushes them all again, with the receiver cast to `cast`.
    pub fn loads(&self, cast: Option<&ClassRef>) -> impl Iterator<Item = Insn> {
        let mut cast = cast.map(|class| Insn::CheckCast(class.name.clone()));
        self.0.iter().flat_map(move |argument| [Some(argument.source.clone()), cast.take()]).flatten()
    }
}

/// Where the value is that an [`Argument::source`] pushes.
fn pushed_by(source: &Insn) -> Binding {
    match source {
        Insn::Load(_, slot) => Binding::Local(*slot),
        Insn::Const(constant) => Binding::Constant(constant.clone()),
        _ => Binding::Absent,
    }
}

impl<'a> Inliner<'a> {
    pub fn new(context: &'a Context<'a>, host: &Host<'a>, original: &Body) -> Self {
        let body = Body {
            code: Vec::with_capacity(original.code.len()),
            handlers: original.handlers.clone(),
            marks: original.marks.clone(),
            ..*original
        };
        Self { context, host: host.class, body, base: original.max_locals }
    }

    /// Appends code that stands for `place`.
    pub fn emit(&mut self, place: &Op, code: impl IntoIterator<Item = Insn>) {
        self.body.code.extend(code.into_iter().map(|insn| place.with(insn)));
    }

    /// Appends a call as it is, to a callee that cannot yield.
    pub fn emit_plain_call(&mut self, call: &Op) {
        let scope = add_note(&mut self.body, Note::PlainCall, call.scope);
        self.body.code.push(Op { scope, ..call.clone() });
    }

    /// Appends the yield of a hoisted callee, if it has this shape. One that yields first has yet to get its `arguments`.
    pub fn emit_yield(&mut self, place: &Op, expansion: &Expansion, shape: Shape, arguments: Option<&Arguments>) {
        if expansion.callee.shape != shape {
            return;
        }
        let rebind = |binding: &Binding| match binding {
            Binding::Local(slot) => {
                let argument = arguments.into_iter().flat_map(|all| &all.0).find(|argument| argument.slot == *slot);
                argument.map_or(Binding::Absent, |argument| pushed_by(&argument.source))
            }
            other => other.clone(),
        };
        let levels = expansion.callee.hoisted_levels.iter().map(|level| level.rebound(rebind));
        let outer = self.scope_of_callee(place.scope, expansion);
        let scope = add_levels(&mut self.body, levels, outer);
        self.body.code.push(Op { scope, ..place.with(YIELD) });
    }

    fn scope_of_callee(&mut self, call: Option<Link>, expansion: &Expansion) -> Option<Link> {
        match &expansion.class {
            Some(class) => add_note(&mut self.body, Note::Receiver(class.name.clone()), call),
            None => call,
        }
    }

    fn reserve(&mut self, slots: u16) {
        self.body.max_locals = self.body.max_locals.max(self.base.saturating_add(slots));
    }

    /// Takes a call's operands off the stack. One that has just been pushed from a local or a constant is left there.
    pub fn take_arguments(&mut self, site: &Site<'_>) -> Arguments {
        let kinds = site
            .receiver
            .as_ref()
            .map(|_| Kind::Reference)
            .into_iter()
            .chain(descriptor::parameter_kinds(&site.member.descriptor));
        let mut end = 0;
        let place = |kind: Kind| {
            end += kind.slots();
            let slot = end - kind.slots();
            Argument { kind, slot, source: Insn::Load(kind, self.base.saturating_add(slot)) }
        };
        let mut arguments: Vec<_> = kinds.map(place).collect();
        self.reserve(end);
        for argument in arguments.iter_mut().rev() {
            let is_stable = |op: &mut Op| match op.insn {
                Insn::Load(_, slot) => slot < self.base,
                Insn::Const(_) => op.insn.is_pure(),
                _ => false,
            };
            match self.body.code.pop_if(is_stable) {
                Some(push) => argument.source = push.insn,
                None => self.emit(site.op, [Insn::Store(argument.kind, self.base.saturating_add(argument.slot))]),
            }
        }
        Arguments(arguments)
    }

    /// Throws as the call would for a null receiver, and for a mock that would have answered.
    pub fn check_receiver(&mut self, site: &Site<'_>, arguments: &Arguments) {
        if site.receiver.as_ref().is_some_and(|receiver| !receiver.is_this()) {
            let refuse = can_be_mocked(site.kind, &site.resolved).then(|| runtime::REFUSE_MOCK.call());
            let receiver = [arguments.0[0].source.clone()].into_iter().chain(refuse);
            self.emit(site.op, receiver.chain([get_class(), Insn::pop(Kind::Reference)]));
        }
    }

    /// Goes to `otherwise` unless the receiver is of exactly this class.
    pub fn test_class(&mut self, place: &Op, arguments: &Arguments, class: &ClassRef, otherwise: Label) {
        let wanted = class_constant(&class.name);
        self.emit(
            place,
            [arguments.0[0].source.clone(), runtime::CLASS_OF.call(), wanted, Insn::If(Condition::NotSame, otherwise)],
        );
    }

    /// Places `end`, where the paths of a call meet with its result.
    pub fn join(&mut self, site: &Site<'_>, end: Label) {
        let result = Some(Type::of(descriptor::result(&site.member.descriptor))).filter(|result| *result != Type::Top);
        let frame = Frame { first_local: Some(self.base), locals: Vec::new(), stack: result.into_iter().collect() };
        self.emit(site.op, [Insn::Label(end), Insn::Frame(Arc::new(frame))]);
    }

    /// Appends the callee's code, with each return as a jump to `end`.
    pub fn inline(
        &mut self,
        place: &Op,
        expansion: &Expansion,
        outlined: &Outlined,
        arguments: &Arguments,
        cast: Option<&ClassRef>,
        end: Label,
    ) {
        let (method, callee) = (&expansion.target, &expansion.callee.body);
        let base = self.base;
        self.reserve(callee.max_locals);
        // A parameter that the callee never changes needs no copy.
        let mut substitutes = vec![None; method.argument_slots().into()];
        let mut cast = cast.map(|class| Insn::CheckCast(class.name.clone()));
        for Argument { kind, slot, source } in &arguments.0 {
            let own = base.saturating_add(*slot);
            let (cast, in_place) = (cast.take(), *source == Insn::Load(*kind, own));
            if cast.is_some() || !in_place && (*slot..slot + kind.slots()).any(|slot| stores_to(callee, slot)) {
                self.emit(place, [Some(source.clone()), cast, Some(Insn::Store(*kind, own))].into_iter().flatten());
            } else if !in_place {
                substitutes[usize::from(*slot)] = Some(source);
            }
        }
        let substitute = |slot: u16| substitutes.get(usize::from(slot)).copied().flatten();

        let first_label = self.body.labels;
        self.body.labels += callee.labels;
        let moved = |label: Label| Label(first_label + label.0);
        let (same_class, same_file) = (*self.host == method.class, shares_source(self.host, &method.class));
        let guard = self.body.handlers.import(&callee.handlers, place.guard, |handler| {
            let annotations = if same_class { handler.annotations.clone() } else { Vec::new() };
            Some(Handler { catches: handler.catches.clone(), target: moved(handler.target), annotations })
        });
        // The caller's variables are left out, because a debugger shows the callee's lines here.
        let outer = self.body.marks.filter(place.scope, |mark| !same_file || matches!(mark, Mark::Note(_)));
        let outer = self.scope_of_callee(outer, expansion);
        let rebind = |binding: &Binding| match *binding {
            Binding::Local(slot) => substitute(slot).map_or(Binding::Local(base.saturating_add(slot)), pushed_by),
            _ => binding.clone(),
        };
        let scope = self.body.marks.import(&callee.marks, outer, |mark| match mark {
            Mark::Variable(variable) if same_file && variable.name != "this" => {
                let slot = match substitute(variable.slot) {
                    None => base.saturating_add(variable.slot),
                    Some(Insn::Load(_, slot)) => *slot,
                    Some(_) => return None,
                };
                Some(Mark::Variable(Variable { slot, ..variable.clone() }))
            }
            Mark::Note(note) if let Some(Note::Level(level)) = note.downcast_ref() => {
                Some(Mark::Note(Arc::new(Note::Level(level.rebound(rebind)))))
            }
            Mark::Note(_) => Some(mark.clone()),
            Mark::ExpressionAnnotation(_) if same_class => Some(mark.clone()),
            _ => None,
        });

        for (index, op) in callee.code.iter().enumerate() {
            let line = if same_file && op.line != 0 { op.line } else { place.line };
            let copy = |insn| Op { insn, line, guard: guard(op.guard), scope: scope(op.scope) };
            if let Some(replacement) = outlined.get(&index) {
                replacement
                    .iter()
                    .for_each(|operation| operation.call_from(self.context, &mut self.body, &copy(op.insn.clone())));
                continue;
            }
            let mut insn = match op.insn.clone() {
                Insn::Load(kind, slot) => {
                    substitute(slot).cloned().unwrap_or(Insn::Load(kind, base.saturating_add(slot)))
                }
                Insn::Store(kind, slot) => Insn::Store(kind, base.saturating_add(slot)),
                Insn::Increment(slot, by) => Insn::Increment(base.saturating_add(slot), by),
                Insn::Label(label) => Insn::Label(moved(label)),
                Insn::New(class, label) => Insn::New(class, moved(label)),
                Insn::Frame(mut shared) => {
                    let frame = Arc::make_mut(&mut shared);
                    let first = frame.first_local.unwrap_or(0);
                    frame.first_local = Some(base.saturating_add(first));
                    (first..=u16::MAX)
                        .zip(&mut frame.locals)
                        .filter(|(slot, _)| substitute(*slot).is_some())
                        .for_each(|(_, local)| *local = Type::Top);
                    for value in frame.locals.iter_mut().chain(&mut frame.stack) {
                        if let Type::Uninitialized(label) = value {
                            *label = moved(*label);
                        }
                    }
                    Insn::Frame(shared)
                }
                other => other,
            };
            insn.retarget(moved);
            if matches!(insn, Insn::Return(_)) {
                insn = Insn::Goto(end);
            }
            self.body.code.push(copy(insn));
        }
    }
}
