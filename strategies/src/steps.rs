//! Whether a thread's code can get to an executor, and so could step the thread while it is running.
//!
//! Marking a thread as running costs a third of the cheapest switch. Code that provably calls nothing unknown is spared.

use analyzer::{ClassRef, MethodRef, Origin, Role};
use classfile::{Constant, FieldOp, Insn, descriptor};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Optimisations, context::Context, flatten::may_initialise, runtime::TIME_PACKAGE};

/// A thread with more methods takes so long for a step that the mark does not show.
const MAX_METHODS: usize = 128;
/// Their static methods call nothing else.
const ARITHMETIC: [&str; 4] = ["java/lang/Math", "java/lang/StrictMath", "java/lang/Integer", "java/lang/Long"];
/// These methods of the scheduler's classes call none of the user's.
const TIMEKEEPING: [&str; 5] = ["advance", "cycles", "setRate", "raise", "stop"];

/// The classes with all the code that `run` can get to on an object of exactly `runnable`, if none of it can step.
pub(crate) fn closed_code(context: &Context<'_>, runnable: &ClassRef, run: &MethodRef) -> Option<IndexSet<ClassRef>> {
    let (program, hierarchy) = (context.program, context.hierarchy);
    let is_initialised =
        |name: &str| hierarchy.class(name).is_ok_and(|class| !may_initialise(context, runnable, &class));
    // Each with whether its receiver is the runnable.
    let mut methods = IndexSet::from([(run.clone(), true)]);
    let mut next = 0;
    while let Some((method, is_on_runnable)) = methods.get_index(next).cloned() {
        next += 1;
        // The stamp watches the code of a class only if that is rewritten too.
        // A strategy that keeps classes apart may be given other versions of them to run with.
        let is_trusted = method.class == *runnable || context.uses(Optimisations::FLATTEN);
        let body = program
            .body(&method)
            .filter(|_| next <= MAX_METHODS && is_trusted && program.needs_rewriting(&method.class))?;
        let is_call = |index: usize| matches!(body.code[index].insn, Insn::Invoke(..));
        let origins: FxHashMap<_, _> = context.origins(&method, body, is_call).ok()?.into_iter().collect();
        for (index, op) in body.code.iter().enumerate().filter(|_| !program.is_interrupt(&method)) {
            match &op.insn {
                Insn::Invoke(classfile::InvokeKind::Static, member) if ARITHMETIC.contains(&member.owner.as_str()) => {}
                Insn::Invoke(_, member) if member.owner == classfile::OBJECT && member.name == "<init>" => {}
                Insn::Invoke(_, member)
                    if member.owner.starts_with(TIME_PACKAGE) && TIMEKEEPING.contains(&member.name.as_str()) => {}
                Insn::Invoke(kind, member) => {
                    let resolved = hierarchy
                        .resolve_method(member)
                        .ok()
                        .flatten()
                        .filter(|_| !program.is_step(&method, *kind, member))?;
                    if program.role(&resolved) != Role::Interrupt {
                        let receiver = origins.get(&index).and_then(|state| {
                            state.stack.iter().nth_back(descriptor::parameters(&member.descriptor).count())
                        });
                        let is_on_runnable =
                            is_on_runnable && !resolved.is_static() && receiver.is_some_and(Origin::is_this);
                        let selected = || hierarchy.select_for_good(runnable, &resolved).filter(|_| is_on_runnable);
                        let target =
                            hierarchy.bound_target(&method.class, *kind, member, &resolved).or_else(selected)?;
                        let is_ready = !target.is_static() || is_initialised(&target.class.name);
                        methods.insert((is_ready.then_some(target)?, is_on_runnable));
                    }
                }
                Insn::Field(FieldOp::GetStatic | FieldOp::PutStatic, field) if !is_initialised(&field.owner) => {
                    return None;
                }
                Insn::New(class, _) if !is_initialised(class) => return None,
                Insn::InvokeDynamic(_) | Insn::Const(Constant::Dynamic(_)) => return None,
                _ => {}
            }
        }
    }
    Some(methods.into_iter().map(|(method, _)| method.class).collect())
}
