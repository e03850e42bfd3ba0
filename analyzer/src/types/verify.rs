//! The checks of JVMS 4.10, on top of the type analysis.

use classfile::{
    Body, Class, FieldOp, Frame, Handler, Insn, InvokeKind, Kind, Member, Method, OBJECT, Opcode, Text, Type,
    descriptor,
};

use super::{Subtyping, Types, declared_values, element_of, entry_state};
use crate::{
    flow::{Analysis, FlowError, Step, solve},
    slots::{Slots, effect},
};

/// Checks that `body`, the code of `method` in `class`, is type safe, and calls `visit` with the types before each
/// reachable instruction.
///
/// As in the JVM, any object passes for an interface: the instruction that uses it has to check. Access to members
/// is left to linking.
pub fn verify(
    class: &Class,
    method: &Method,
    body: &Body,
    classes: &dyn Subtyping,
    mut visit: impl FnMut(usize, &Slots<Type>),
) -> Result<(), FlowError> {
    let slots = entry_state(&class.name, method, body)?;
    let entry = State { unconstructed: slots.locals.first() == Some(&Type::UninitializedThis), slots };
    let types = Types { body, owner: class.name.clone(), classes };
    let verifier = Verifier { types, class, method, positions: body.label_positions() };
    solve(body, verifier, entry)?.replay(|index, state| visit(index, &state.slots))
}

#[derive(Clone)]
struct State {
    slots: Slots<Type>,
    /// Whether this constructor may not have called another one yet.
    unconstructed: bool,
}

struct Verifier<'a> {
    types: Types<'a>,
    class: &'a Class,
    method: &'a Method,
    positions: Vec<usize>,
}

fn require(holds: bool, cause: &str) -> Step {
    if holds { Ok(()) } else { Err(cause.into()) }
}

impl Verifier<'_> {
    fn is_assignable(&self, from: &Type, to: &Type) -> Step<bool> {
        Ok(match (from, to) {
            _ if from == to => true,
            (_, Type::Top) | (Type::Null, Type::Object(_)) => true,
            (Type::Object(_), Type::Object(to)) if to == OBJECT => true,
            (Type::Object(from), Type::Object(to)) => match (element_of(from), element_of(to)) {
                (None, None) => self.types.classes.is_assignable(from, to)?,
                (Some(_), None) => to == "java/lang/Cloneable" || to == "java/io/Serializable",
                (Some(from @ Type::Object(_)), Some(to @ Type::Object(_))) => self.is_assignable(&from, &to)?,
                _ => false,
            },
            _ => false,
        })
    }

    fn expect(&self, value: &Type, wanted: &Type) -> Step {
        if self.is_assignable(value, wanted)? { Ok(()) } else { Err(format!("found {value} where {wanted} is needed")) }
    }

    fn expect_class(&self, value: &Type, class: &Text) -> Step {
        self.expect(value, &Type::Object(class.clone()))
    }

    /// Checks the last of `operands` against a method descriptor.
    fn expect_arguments(&self, operands: &[Type], method: &str) -> Step {
        let receivers = operands.len() - descriptor::parameters(method).count();
        operands[receivers..]
            .iter()
            .zip(descriptor::parameters(method))
            .try_for_each(|(value, wanted)| self.expect(value, &Type::of(wanted)))
    }

    fn check_frame(&self, frame: &Frame, state: &mut Slots<Type>) -> Step {
        require(frame.stack.len() == state.stack.len(), "the stack map gives another number of operands")?;
        require(frame.locals.len() <= state.locals.len(), "the stack map exceeds max_locals")?;
        require(!frame.stack.contains(&Type::Top), "the stack map has an unusable operand")?;
        declared_values(frame, state, |value, declared| self.expect(value, declared))
    }

    fn check(&self, insn: &Insn, operands: &[Type], unconstructed: &mut bool) -> Step {
        let all_of_kind =
            |kind| require(operands.iter().all(|value| value.kind() == Some(kind)), "an operand is of the wrong kind");
        match insn {
            Insn::Plain(Opcode::ArrayLength) => require(
                matches!(&operands[0], Type::Object(class) if class.starts_with('[')) || operands[0] == Type::Null,
                "the operand is not an array",
            ),
            Insn::Plain(Opcode::Baload | Opcode::Bastore) if operands[0] == Type::of("[Z") => {
                operands[1..].iter().try_for_each(|value| self.expect(value, &Type::Int))
            }
            Insn::Plain(opcode) => self.expect_arguments(operands, opcode.effect()),
            Insn::If(condition, _) => all_of_kind(condition.operands().0),
            Insn::Switch(_) => all_of_kind(Kind::Int),
            Insn::NewArray(array, dimensions) => {
                let depth = array.bytes().take_while(|&byte| byte == b'[').count();
                require(
                    descriptor::is_field(array) && (1..=depth).contains(&usize::from(*dimensions)),
                    "wrong dimensions",
                )?;
                all_of_kind(Kind::Int)
            }
            Insn::Return(kind) => {
                let result = descriptor::result(&self.method.descriptor);
                require(*kind == Kind::of(result), "the method returns another kind")?;
                require(!*unconstructed, "the constructor returns before it calls another")?;
                operands.iter().try_for_each(|value| self.expect(value, &Type::of(result)))
            }
            Insn::Field(op, field) => self.check_field(*op, field, operands),
            Insn::Invoke(kind, method) => self.check_call(*kind, method, operands, unconstructed),
            Insn::InvokeDynamic(site) => self.expect_arguments(operands, &site.descriptor),
            Insn::New(class, _) => require(!class.starts_with('['), "new cannot make an array"),
            Insn::CheckCast(_) | Insn::InstanceOf(_) => self.expect_class(&operands[0], &OBJECT.into()),
            _ => Ok(()),
        }
    }

    fn check_field(&self, op: FieldOp, field: &Member, operands: &[Type]) -> Step {
        if let (FieldOp::Put | FieldOp::PutStatic, Some(value)) = (op, operands.last()) {
            self.expect(value, &Type::of(&field.descriptor))?;
        }
        let is_own = || {
            field.owner == self.class.name
                && self.class.fields.iter().any(|own| own.name == field.name && own.descriptor == field.descriptor)
        };
        match op {
            FieldOp::Put if operands[0] == Type::UninitializedThis && is_own() => Ok(()),
            FieldOp::Get | FieldOp::Put => self.expect_class(&operands[0], &field.owner),
            FieldOp::GetStatic | FieldOp::PutStatic => Ok(()),
        }
    }

    fn check_call(&self, kind: InvokeKind, method: &Member, operands: &[Type], unconstructed: &mut bool) -> Step {
        self.expect_arguments(operands, &method.descriptor)?;
        if method.name.starts_with('<') {
            let well_formed =
                kind == InvokeKind::Special && method.name == "<init>" && method.descriptor.ends_with(")V");
            require(well_formed, "an initialiser cannot be called like that")?;
            let constructs_its_class = match operands[0] {
                Type::UninitializedThis => {
                    *unconstructed = false;
                    method.owner == self.class.name || Some(&method.owner) == self.class.superclass.as_ref()
                }
                Type::Uninitialized(label) => {
                    matches!(&self.types.body.code[self.positions[label.0 as usize]].insn, Insn::New(class, _) if *class == method.owner)
                }
                _ => false,
            };
            return require(constructs_its_class, "the receiver is not a new object of that class");
        }
        match kind {
            InvokeKind::Static => Ok(()),
            InvokeKind::Special => {
                self.expect_class(&operands[0], &self.class.name)?;
                let is_super = if method.in_interface {
                    method.owner == self.class.name || self.class.interfaces.contains(&method.owner)
                } else {
                    self.is_assignable(&Type::Object(self.class.name.clone()), &Type::Object(method.owner.clone()))?
                };
                require(is_super, "the method is not in this class or a supertype")
            }
            InvokeKind::Virtual | InvokeKind::Interface => {
                require(method.in_interface == (kind == InvokeKind::Interface), "the constant is of the wrong kind")?;
                self.expect_class(&operands[0], &method.owner)
            }
        }
    }
}

impl Analysis for Verifier<'_> {
    type State = State;

    fn step(&mut self, index: usize, insn: &Insn, state: &mut State) -> Step {
        let State { slots, unconstructed } = state;
        match insn {
            Insn::Frame(frame) => self.check_frame(frame, slots)?,
            // An object from an earlier turn of a loop must not be taken for this one.
            Insn::New(_, label) => {
                let earlier = Type::Uninitialized(*label);
                require(!slots.stack.contains(&earlier), "the previous object from here is still on the stack")?;
                slots.locals.iter_mut().filter(|local| **local == earlier).for_each(|local| *local = Type::Top);
            }
            _ => {}
        }
        let base = slots.stack.len().checked_sub(effect(insn).0).ok_or("there are too few operands")?;
        self.check(insn, &slots.stack[base..], unconstructed)?;
        self.types.step(index, insn, slots)?;
        require(slots.stack_words() <= self.types.body.max_stack.into(), "the operands exceed max_stack")
    }

    fn caught(&mut self, handler: &Handler, state: &State) -> Step<State> {
        let slots = self.types.caught(handler, &state.slots)?;
        self.expect_class(&slots.stack[0], &"java/lang/Throwable".into())?;
        Ok(State { slots, ..*state })
    }

    fn arrive(&mut self, index: usize, state: &mut State) -> Step {
        match self.types.frame_at(index) {
            Some(frame) => self.check_frame(frame, &mut state.slots)?,
            None => require(self.class.version <= 50, "a jump target has no stack map frame")?,
        }
        self.types.arrive(index, &mut state.slots)
    }

    fn merge(&mut self, known: &mut State, other: &State) -> Step<bool> {
        let newly_unconstructed = other.unconstructed && !known.unconstructed;
        known.unconstructed |= other.unconstructed;
        Ok(self.types.merge(&mut known.slots, &other.slots)? | newly_unconstructed)
    }
}
