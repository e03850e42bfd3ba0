//! What becomes of a class's own methods.
//!
//! An interruptible one keeps its code, for compilers that inline it and for callers that were not rewritten. Such a
//! call runs until it gets to an interrupt, which throws.

use analyzer::{Call, ClassRef, MethodRef, OLDEST_RUNTIME, Role, Tags};
use classfile::{Body, ClassAccessFlags, Insn, MethodAccessFlags as Flags, Op, Opcode, Text};
use indexmap::IndexSet;

use crate::{
    code::string_constant,
    context::Context,
    generate::{Builder, executor, overrides, runnable},
    runtime, threads,
};

/// The first class file version in which a method must have frames.
const FRAMES_REQUIRED: u16 = 51;

/// The `@Executor` methods of a class.
#[derive(Default)]
pub(crate) struct Executors {
    /// The static types of the runnables that they step.
    pub stepped: IndexSet<Text>,
    /// Each with its new code.
    pub methods: Vec<(MethodRef, Body)>,
}

/// Edits the methods that `class` declares.
pub(crate) fn edit_originals(context: &Context<'_>, builder: &mut Builder<'_>, class: &ClassRef) -> Executors {
    raise_version(builder);
    let is_runnable = context.program.is_runnable(class);
    let uses_threads = context.strategy.uses_threads();
    let mut executors = Executors::default();
    for method in class.declared_methods() {
        let Some(original) = context.program.body(&method) else { continue };
        if uses_threads && context.program.is_interrupt(&method) {
            builder.replace(method.index, with_code(original, threads::pausing_code(&method)));
            continue;
        }
        if method.tags().contains(Tags::INTERRUPT) {
            builder.replace(method.index, with_code(original, lost_yield(&method)));
            overrides::mark_default_interrupt(context, builder, &method);
            continue;
        }
        let mut body = Body::clone(original);
        let steps = executor::replace_steps(context, &method, &mut body);
        let is_executor = !steps.is_empty();
        let mut has_changed = is_executor || class.version < FRAMES_REQUIRED;
        executors.stepped.extend(steps);
        has_changed |= is_runnable && runnable::disown_copies(&mut body);
        has_changed |=
            method.name == "<init>" && !uses_threads && overrides::check_interrupts(context, class, &mut body);
        if uses_threads {
            has_changed |= threads::pause_at_calls(context, &method, &mut body);
        } else if context.program.role(&method) == Role::Interruptible && !context.program.never_yields(&method) {
            has_changed |= refuse_silent_interrupts(context, &mut body);
            // The merged method has these lines, and a coverage tool would count them as missed here.
            if context.merges_code() {
                body.code.iter_mut().for_each(|op| op.line = 0);
                has_changed = true;
            }
        }
        if is_executor {
            executors.methods.push((method.clone(), body.clone()));
        }
        if has_changed {
            builder.replace(method.index, body);
        }
    }
    executors
}

/// Generated code needs what Java 8 allows, and so does the runtime.
fn raise_version(builder: &mut Builder<'_>) {
    let class = &mut builder.class;
    if class.version < OLDEST_RUNTIME {
        (class.version, class.minor_version) = (OLDEST_RUNTIME, 0);
        // Older JVMs let these pass.
        if class.is_interface() {
            class.access = (class.access - ClassAccessFlags::SUPER) | ClassAccessFlags::ABSTRACT;
        }
    }
}

/// The body of an interrupt. Rewritten code does not call it, so whoever does has lost a yield.
fn lost_yield(method: &MethodRef) -> Vec<Insn> {
    vec![string_constant(method.to_string()), runtime::LOST_YIELD.call(), Insn::Plain(Opcode::Throw)]
}

fn with_code(original: &Body, code: Vec<Insn>) -> Body {
    // The parameters keep their names, for tools that read them from here. A line would count as never run.
    let first =
        original.code.first().map_or(Op::from(Insn::Return(None)), |op| Op { line: 0, guard: None, ..op.clone() });
    Body {
        code: code.into_iter().map(|insn| first.with(insn)).collect(),
        marks: original.marks.clone(),
        ..Body::default()
    }
}

/// Whether a call of an interrupt runs code that knows nothing of the yield.
pub(crate) fn keeps_its_body(interrupt: &MethodRef) -> bool {
    let class = &interrupt.class;
    let is_rewritten = class.is_input() || class.stamp.is_some() || class.name == runtime::GENERATOR;
    interrupt.is(Flags::ABSTRACT | Flags::NATIVE) || !is_rewritten
}

/// Makes code throw at once if it calls an interrupt that may not, being abstract or not rewritten.
fn refuse_silent_interrupts(context: &Context<'_>, body: &mut Body) -> bool {
    let silent = |op: &Op| {
        let Insn::Invoke(_, member) = &op.insn else { return None };
        let Ok(Call::Interrupt(interrupt)) = context.program.call(member) else { return None };
        keeps_its_body(&interrupt).then_some(interrupt)
    };
    let Some(interrupt) = body.code.iter().find_map(silent) else { return false };
    let first = Op { guard: None, ..body.code[0].clone() };
    body.code.splice(
        ..0,
        [string_constant(interrupt.to_string()), runtime::CANNOT_YIELD.call()].map(|insn| first.with(insn)),
    );
    true
}
