//! Whether a method's code means the same inside another method.

use std::{fmt, sync::OnceLock};

use analyzer::{ClassRef, MethodRef, Origin, Recipe, Slots, Source, effect, origins, types};
use classfile::{Body, Constant, FieldOp, Insn, InvokeKind, Member, OBJECT, Opcode, Type, descriptor};
use rustc_hash::FxHashMap;

use super::{
    Helper,
    inline::guard_failed,
    outline::{Operation, movable_allocation},
};
use crate::{context::Context, runtime::is_yield};

/// Why a call has been neither hoisted nor inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The strategy does not flatten.
    SwitchedOff,
    /// The receiver can be of too many classes, or of none that is known.
    Virtual,
    /// The callee has been rewritten separately.
    Library,
    /// The callee can call itself.
    Recursive,
    /// The chain of calls below the callee is very long.
    TooDeep,
    /// The callee is large, or the caller has no room left.
    TooLarge,
    /// The callee catches exceptions, which would discard the caller's waiting operands.
    Handlers,
    /// The callee is in another source file, and can throw on this line.
    OtherFile(u16),
    /// The callee uses this, and the caller's class may not.
    Access(String),
    /// The callee's bytecode is not as compilers make it, or is for a newer Java.
    Unusual,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SwitchedOff => write!(f, "flattening is off"),
            Self::Virtual => write!(f, "the receiver's class is not known"),
            Self::Library => write!(f, "the callee was rewritten separately"),
            Self::Recursive => write!(f, "the callee is recursive"),
            Self::TooDeep => write!(f, "the chain of calls below it is too long"),
            Self::TooLarge => write!(f, "the code would grow too large"),
            Self::Handlers => write!(f, "the callee catches exceptions, and the call is inside an expression"),
            Self::OtherFile(line) => write!(f, "the callee is in another source file, and its line {line} can throw"),
            Self::Access(what) => write!(f, "the callee uses {what}, which the caller may not"),
            Self::Unusual => write!(f, "the callee's bytecode is unusual, or newer than the caller's"),
        }
    }
}

/// What there is to know about a body, whoever calls it.
pub(super) struct Portability {
    /// By instruction: whether it can throw by itself, on a line that is known.
    throws: Vec<bool>,
    /// The types before each instruction. Only needed for inlining into another class.
    types: OnceLock<FxHashMap<usize, Slots<Type>>>,
}

/// `None` if the body leaves operands behind when it returns.
pub(super) fn portability(context: &Context<'_>, method: &MethodRef, body: &Body) -> Option<Portability> {
    let (mut tidy, mut throws) = (true, vec![false; body.code.len()]);
    let is_final = |field: &Member| context.is_final(field);
    let replayed = origins(method, body, &is_final).ok()?.replay(|index, state| {
        let op = &body.code[index];
        let first_operand = || state.stack.get(state.stack.len().wrapping_sub(effect(&op.insn).0));
        let can_throw = match &op.insn {
            Insn::Return(kind) => {
                tidy &= state.stack.len() == usize::from(kind.is_some());
                false
            }
            Insn::Invoke(InvokeKind::Static, _) | Insn::Const(Constant::Class(_)) | Insn::InstanceOf(_) => false,
            Insn::Field(FieldOp::GetStatic | FieldOp::PutStatic, _) => false,
            // An exception gets its stack trace when it is constructed.
            Insn::New(..) | Insn::Plain(Opcode::Throw) => false,
            Insn::CheckCast(_) => !first_operand().is_some_and(Origin::is_this),
            Insn::Invoke(..) if follows_guard(body, index) => false,
            Insn::Field(..) | Insn::Invoke(..) => {
                !first_operand().is_some_and(|receiver| is_never_null(context, receiver))
            }
            other => !other.is_pure(),
        };
        throws[index] = can_throw && op.line != 0;
    });
    (tidy && replayed.is_ok()).then(|| Portability { throws, types: OnceLock::new() })
}

/// Whether the call at `index` is the one for other classes after a guard, which has checked its receiver.
fn follows_guard(body: &Body, index: usize) -> bool {
    let mut earlier = body.code[..index]
        .iter()
        .rev()
        .map(|op| &op.insn)
        .skip_while(|insn| matches!(insn, Insn::Load(..) | Insn::Const(_)));
    earlier.next() == Some(&guard_failed())
}

pub(super) fn is_never_null(context: &Context<'_>, value: &Origin) -> bool {
    let Origin::Known(_, recipe) = value else { return false };
    recipe.is_this() || matches!(recipe, Recipe::Field(_, field) if context.is_outer_link(field))
}

/// Whether line numbers of `callee` are true in `host`.
pub(super) fn shares_source(host: &ClassRef, callee: &ClassRef) -> bool {
    host == callee
        || descriptor::package(&host.name) == descriptor::package(&callee.name)
            && host
                .source_file()
                .map_or(host.nest_host() == callee.nest_host(), |file| callee.source_file() == Some(file))
}

/// Whether using `class` from code in `host` can be what runs a static initialiser.
pub(crate) fn may_initialise(context: &Context<'_>, host: &ClassRef, class: &ClassRef) -> bool {
    let ancestors = context.hierarchy.ancestors(class);
    // Only the input is sure to stay as it is now.
    let has_initialiser =
        |class: &ClassRef| class.loaded.source != Source::Input || class.declared("<clinit>", "()V").is_some();
    let is_pending =
        |class: &&ClassRef| class.name != OBJECT && context.hierarchy.lineage(host).all(|done| done != *class);
    is_pending(&class)
        && (ancestors.gap.is_some() || ancestors.all().chain([class]).filter(is_pending).any(has_initialiser))
}

/// Instructions of a callee, by index, that are left out or replaced by a call.
pub(super) type Outlined = FxHashMap<usize, Option<Operation>>;

impl Portability {
    /// What stays behind if `body`, the code of `callee`, is inlined into a method of `host`.
    pub fn outlined(
        &self,
        context: &Context<'_>,
        host: &ClassRef,
        callee: &MethodRef,
        body: &Body,
    ) -> Result<Outlined, Obstacle> {
        let mut outlined = Outlined::default();
        if *host == callee.class {
            return Ok(outlined);
        }
        if (callee.class.version, callee.class.minor_version) > (host.version, host.minor_version) {
            return Err(Obstacle::Unusual);
        }
        let access = Access { context, host };
        let mut caught = body.handlers.items.iter().filter_map(|handler| handler.catches.as_ref());
        if let Some(class) = caught.find(|class| !access.names(class)) {
            return Err(Obstacle::Access(class.dotted()));
        }
        let other_file = !shares_source(host, &callee.class);
        // Backwards, so that a constructor call is seen before its allocation.
        for (index, op) in body.code.iter().enumerate().rev() {
            let obstacle = match () {
                () if outlined.contains_key(&index) => continue,
                () if !access.permits(&op.insn) => Obstacle::Access(format!("`{}`", op.insn)),
                () if other_file && self.throws[index] => Obstacle::OtherFile(op.line),
                () => continue,
            };
            let all = self.types.get_or_init(|| {
                let mut closed = body.clone();
                crate::weave::close_frames(&mut closed);
                let states = types(&callee.class.name, callee, &closed, context.hierarchy)
                    .and_then(|mut types| types.states(|_| true));
                states.unwrap_or_default().into_iter().collect()
            });
            let (before, after) = all
                .get(&index)
                .zip(all.get(&(index + 1)))
                .filter(|_| access.names(&callee.class.name))
                .ok_or(obstacle.clone())?;
            if matches!(&op.insn, Insn::Invoke(_, member) if member.name == "<init>") {
                let start = movable_allocation(context, &callee.class, body, index, before).ok_or(obstacle.clone())?;
                outlined.extend([(start, None), (start + 1, None)]);
            }
            outlined.insert(index, Some(Operation::of(context, callee, op, before, after).ok_or(obstacle)?));
        }
        Ok(outlined)
    }
}

struct Access<'a> {
    context: &'a Context<'a>,
    host: &'a ClassRef,
}

impl Access<'_> {
    /// What code outside the JDK names there is public.
    fn names(&self, class: &str) -> bool {
        descriptor::element_class(class).is_none_or(|element| element.starts_with("java/"))
            || self.context.hierarchy.can_name(self.host, class)
    }

    fn calls(&self, method: &Member) -> bool {
        if method.owner.starts_with("java/") {
            // These look at who calls them, or are protected.
            let packages = ["java/lang/invoke/", "java/lang/reflect/", "java/lang/Class", "java/lang/StackWalker"];
            return !packages.iter().any(|prefix| method.owner.starts_with(prefix))
                && method.name != "clone"
                && method.name != "finalize";
        }
        let hierarchy = self.context.hierarchy;
        self.names(&method.owner)
            && match hierarchy.resolve_method(method) {
                Ok(Some(found)) => hierarchy.can_use(self.host, &found.class, found.access.bits()),
                Ok(None) => method.owner.starts_with('[') || Helper::is_named(&method.name),
                Err(_) => false,
            }
    }

    fn permits(&self, insn: &Insn) -> bool {
        let hierarchy = self.context.hierarchy;
        match insn {
            _ if insn.is_pure() || is_yield(insn) => true,
            Insn::Const(Constant::Class(class))
            | Insn::New(class, _)
            | Insn::NewArray(class, _)
            | Insn::CheckCast(class)
            | Insn::InstanceOf(class) => self.names(class),
            Insn::Field(_, field) if field.owner.starts_with("java/") => true,
            Insn::Field(_, field) => {
                self.names(&field.owner)
                    && hierarchy
                        .resolve_field(field)
                        .is_some_and(|(class, found)| hierarchy.can_use(self.host, &class, found.access.bits()))
            }
            Insn::Invoke(kind, method) => {
                (*kind != InvokeKind::Special || method.name == "<init>") && self.calls(method)
            }
            Insn::InvokeDynamic(site) => {
                let nameable = |parameter: &str| {
                    !parameter.ends_with(';') || hierarchy.can_name(self.host, descriptor::class_name(parameter))
                };
                site.bootstrap.member.owner == "java/lang/invoke/StringConcatFactory"
                    && descriptor::parameters(&site.descriptor).all(nameable)
            }
            Insn::Plain(_) => true,
            _ => false,
        }
    }
}
