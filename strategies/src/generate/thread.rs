//! The thread class of a runnable class. Its fields are the frame of `run()`.

use analyzer::{ClassRef, RUNNABLE};
use classfile::{
    Body, Class, Condition, Constant, FieldAccessFlags, FieldOp, Handler, Insn, Kind, Method,
    MethodAccessFlags as Flags, Op, Opcode, Text, descriptor,
};

use super::{Builder, construct, runnable::thread_field};
use crate::{
    code::{THIS, call_static, call_virtual, class_constant, get_field, load, put_field},
    context::Context,
    convention::LEAD_SUFFIX,
    helper::Helper,
    runtime::{self, LEAD, LEADER, RuntimeMember, TRACE},
    waits::Counter,
    weave::Home,
};

const THREAD_FINISHED: &str = "org/serialthreads/context/ThreadFinishedException";
const SUFFIX: &str = "$$Thread";
/// The thread's exactly typed field for its runnable.
const OWNER: &str = "owner";

const RETURN_INT: Insn = Insn::Return(Some(Kind::Int));

pub(crate) fn thread_class(runnable: &ClassRef) -> Text {
    format!("{}{SUFFIX}", runnable.name).into()
}

pub(crate) fn is_thread_class(name: &str) -> bool {
    name.ends_with(SUFFIX)
}

/// The runnable's method that holds the state machine.
pub(crate) fn step_declaration(runnable: &ClassRef) -> Method {
    Method::new(Flags::FINAL | Flags::SYNTHETIC, "run", format!("(L{};)Z", thread_class(runnable)))
}

/// The copy of it that leads.
pub(crate) fn lead_declaration(runnable: &ClassRef) -> Method {
    let descriptor = format!("(L{};L{LEAD};)V", thread_class(runnable));
    Method::new(Flags::FINAL | Flags::SYNTHETIC, format!("run{LEAD_SUFFIX}"), descriptor)
}

/// The runnable's method that tells where that state machine is suspended.
pub(crate) fn trace_declaration(runnable: &ClassRef) -> Method {
    Method::new(Flags::FINAL | Flags::SYNTHETIC, "run$trace", format!("(L{TRACE};L{};)V", thread_class(runnable)))
}

/// Takes a runnable off the stack, and tells whether it is of exactly this class.
pub(crate) fn call_owns(runnable: &ClassRef) -> Insn {
    call_static(thread_class(runnable), "owns", format!("(L{RUNNABLE};)Z"))
}

/// Takes a runnable of exactly this class off the stack, and steps it.
pub(crate) fn call_advance(runnable: &ClassRef) -> Insn {
    call_static(thread_class(runnable), "advance", format!("(L{RUNNABLE};)V"))
}

/// What a thread class is made from.
pub(crate) struct ThreadLayout {
    /// The descriptors of the fields that its state machine needs.
    pub fields: Vec<Text>,
    pub counters: Vec<Counter>,
    /// Whether its code may step a thread, so that it has to mark itself as running.
    pub may_step: bool,
}

struct ThreadClass<'a> {
    context: &'a Context<'a>,
    runnable: &'a ClassRef,
    layout: &'a ThreadLayout,
    name: Text,
    builder: Builder<'a>,
}

/// The thread class. With a `rank`, its threads can lead.
pub(crate) fn generate_thread(
    context: &Context<'_>,
    runnable: &ClassRef,
    layout: &ThreadLayout,
    rank: Option<usize>,
) -> Result<Class, String> {
    let name = thread_class(runnable);
    let convention = context.convention;
    let (base, new_base) = if rank.is_some() {
        (LEADER, runtime::NEW_LEADER)
    } else {
        (convention.thread_class(), convention.new_thread())
    };
    let builder = Builder::new(context.hierarchy, runnable, &name, base);
    let mut class = ThreadClass { context, runnable, layout, name, builder };
    class.constructors(new_base);
    class.fields();
    // Another thread may step a leader while that rests.
    class.turn(layout.may_step || rank.is_some());
    class.step();
    class.trace();
    class.owns();
    class.advance();
    if let Some(rank) = rank {
        class.lead(rank);
    }
    class.builder.finish()
}

impl ThreadClass<'_> {
    fn owner_type(&self) -> String {
        descriptor::of_class(&self.runnable.name)
    }

    /// Takes the thread off the stack, and pushes its runnable.
    fn owner(&self) -> Insn {
        get_field(&self.name, OWNER, self.owner_type())
    }

    fn call_owner(&self, method: Method) -> Insn {
        call_virtual(&self.runnable.name, method.name, method.descriptor)
    }

    fn constructors(&mut self, new_base: RuntimeMember) {
        let signature = format!("({})V", self.owner_type());
        self.builder.field(FieldAccessFlags::FINAL, OWNER, self.owner_type());
        let store_owner = [THIS, load(1), put_field(&self.name, OWNER, self.owner_type()), Insn::Return(None)];
        let code = [THIS, load(1), new_base.call()].into_iter().chain(store_owner);
        self.builder.method(Flags::empty(), "<init>", signature.as_str(), Body::of(0, code));

        let mut another = Body::default();
        let code = construct(&mut another, &self.name, &signature, [THIS, self.owner()]);
        another.extend(code.into_iter().chain([Insn::Return(Some(Kind::Reference))]));
        self.builder.implement(Flags::PUBLIC, runtime::ANOTHER_THREAD, another);
    }

    fn fields(&mut self) {
        let (name, inherited) = (&self.name, self.context.convention.forget());
        let mut forget = Body::of(0, [THIS, inherited.call_super()]);
        for (index, field) in self.layout.fields.iter().enumerate() {
            let field_name: Text = Home::field_name(index).into();
            self.builder.field(FieldAccessFlags::empty(), &field_name, field);
            if Kind::of(field) == Some(Kind::Reference) {
                let put = put_field(name, &field_name, field);
                forget.extend([THIS, Insn::Const(Constant::Null), put.clone()]);
                // As in a frame, the comparison is cheaper than the write barrier.
                let mut keep = Body::default();
                let same = keep.new_label();
                keep.extend([THIS, get_field(name, &field_name, field), load(1), Insn::If(Condition::Same, same)]);
                keep.extend([THIS, load(1), put, Insn::Label(same), Insn::Return(None)]);
                self.builder.method(Flags::empty(), field_name, format!("({field})V"), keep);
            }
        }
        let mut end_waits = Body::default();
        for (number, counter) in self.layout.counters.iter().enumerate() {
            self.builder.field(FieldAccessFlags::empty(), Counter::count_field(number), "I");
            if counter.limit.is_some() {
                self.builder.field(FieldAccessFlags::empty(), Counter::limit_field(number), "I");
            }
            end_waits.extend([THIS, Insn::int(0), put_field(name, Counter::count_field(number), "I")]);
        }
        end_waits.extend([Insn::Return(None)]);
        forget.code.extend_from_slice(&end_waits.code);
        if !self.layout.counters.is_empty() {
            self.builder.implement(Flags::PROTECTED, runtime::END_WAITS, end_waits);
        }
        self.builder.implement(Flags::PROTECTED, inherited, forget);
    }

    /// Code that returns true if a counter says that there is nothing to do.
    fn count_down(&self, body: &mut Body) {
        for (number, counter) in self.layout.counters.iter().enumerate() {
            let (busy, count) = (body.new_label(), [THIS, get_field(&self.name, Counter::count_field(number), "I")]);
            body.extend(count.clone().into_iter().chain([Insn::If(Condition::Zero, busy)]));
            if let Some(path) = &counter.limit {
                body.extend([THIS, self.owner(), Helper::FieldPath(path.clone()).call()]);
                body.extend([THIS, get_field(&self.name, Counter::limit_field(number), "I"), Insn::Plain(Opcode::I2l)]);
                body.extend([Insn::Plain(Opcode::Lcmp), Insn::If(Condition::NotZero, busy)]);
            }
            body.extend([THIS].into_iter().chain(count).chain([Insn::int(1), Insn::Plain(Opcode::Isub)]));
            body.extend([
                put_field(&self.name, Counter::count_field(number), "I"),
                Insn::int(1),
                RETURN_INT,
                Insn::Label(busy),
            ]);
        }
    }

    /// The same as `Strand.step()`, whose call of `turn()` the JIT could not bind.
    fn step(&mut self) {
        let mut body = Body::of(0, [THIS, runtime::CHECK_UNSCHEDULED.call(), Insn::pop(Kind::Reference), THIS]);
        let target = body.new_label();
        let handler = Handler { catches: Some(THREAD_FINISHED.into()), target, annotations: Vec::new() };
        let guard = Some(body.handlers.push(handler, None));
        body.code.push(Op { guard, ..self.call_turn().into() });
        body.extend([RETURN_INT, Insn::Label(target), THIS, Insn::Plain(Opcode::Swap)]);
        body.extend([runtime::ACCEPT_END.call(), RETURN_INT]);
        self.builder.implement(Flags::PUBLIC, runtime::STEP, body);
    }

    fn call_turn(&self) -> Insn {
        call_virtual(&self.name, runtime::TURN.name, runtime::TURN.descriptor)
    }

    /// As `Strand.turn()` describes it.
    fn turn(&mut self, may_step: bool) {
        let mut body = Body::default();
        self.count_down(&mut body);
        let failed = body.new_label();
        let guard = Some(body.handlers.push(Handler { catches: None, target: failed, annotations: Vec::new() }, None));
        body.extend(may_step.then(|| [THIS, runtime::BEGIN_STEP.call()]).into_iter().flatten());
        body.extend([THIS, THIS, self.owner(), THIS]);
        body.code.push(Op { guard, ..Op::from(self.call_owner(step_declaration(self.runnable))) });
        body.extend([if may_step { runtime::END_STEP } else { runtime::END_UNMARKED_STEP }.call(), RETURN_INT]);
        body.extend([
            Insn::Label(failed),
            THIS,
            Insn::Plain(Opcode::Swap),
            runtime::FAIL_STEP.call(),
            Insn::Plain(Opcode::Throw),
        ]);
        self.builder.implement(Flags::PUBLIC, runtime::TURN, body);
    }

    fn lead(&mut self, rank: usize) {
        let rank = Insn::int(rank.try_into().unwrap_or(i32::MAX));
        self.builder.implement(Flags::PROTECTED, runtime::LEADERS_RANK, Body::of(0, [rank, RETURN_INT]));
        let run =
            [THIS, self.owner(), THIS, load(1), self.call_owner(lead_declaration(self.runnable)), Insn::Return(None)];
        self.builder.implement(Flags::PROTECTED, runtime::RUN_LEADING, Body::of(0, run));
        let mut is_idle = Body::default();
        self.count_down(&mut is_idle);
        is_idle.extend([Insn::int(0), RETURN_INT]);
        self.builder.implement(Flags::PUBLIC, runtime::IS_IDLE, is_idle);
    }

    fn trace(&mut self) {
        let code =
            [THIS, self.owner(), load(1), THIS, self.call_owner(trace_declaration(self.runnable)), Insn::Return(None)];
        self.builder.implement(Flags::PROTECTED, runtime::TRACE_THREAD, Body::of(0, code));
    }

    fn owns(&mut self) {
        let mut body = Body::default();
        let other = body.new_label();
        body.extend([
            load(0),
            runtime::CLASS_OF.call(),
            class_constant(&self.runnable.name),
            Insn::If(Condition::NotSame, other),
        ]);
        body.extend([Insn::int(1), RETURN_INT, Insn::Label(other), Insn::int(0), RETURN_INT]);
        self.builder.method(Flags::PUBLIC | Flags::STATIC, "owns", format!("(L{RUNNABLE};)Z"), body);
    }

    /// `Strand.of(runnable).advance()` for one class, so that every call in it is direct.
    fn advance(&mut self) {
        let (runnable, found, thread) = (load(0), load(1), load(2));
        let mut body = Body { max_locals: 3, ..Body::default() };
        let [make, ready, finished] = [(); 3].map(|()| body.new_label());
        let keep_thread = [Insn::CheckCast(self.name.clone()), Insn::Store(Kind::Reference, 2)];
        body.extend([runnable.clone(), Insn::CheckCast(self.runnable.name.clone())]);
        body.extend([Insn::Field(FieldOp::Get, thread_field(self.runnable)), Insn::Store(Kind::Reference, 1)]);
        body.extend([found.clone(), Insn::InstanceOf(self.name.clone()), Insn::If(Condition::Zero, make), found]);
        // A copy of a runnable has the original's thread at first.
        body.extend(keep_thread.clone().into_iter().chain([thread.clone(), self.owner(), runnable.clone()]));
        body.extend([Insn::If(Condition::Same, ready), Insn::Label(make), runnable, runtime::THREAD_OF.call()]);
        body.extend(keep_thread.into_iter().chain([Insn::Label(ready), thread.clone()]));
        body.extend([Insn::Plain(Opcode::Dup), runtime::CHECK_UNSCHEDULED.call(), Insn::pop(Kind::Reference)]);
        body.extend([self.call_turn(), Insn::If(Condition::Zero, finished)]);
        body.extend([
            Insn::Return(None),
            Insn::Label(finished),
            thread,
            runtime::FINISH.call(),
            Insn::Plain(Opcode::Throw),
        ]);
        self.builder.method(Flags::PUBLIC | Flags::STATIC, "advance", format!("(L{RUNNABLE};)V"), body);
    }
}
