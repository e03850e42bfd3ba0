//! The contract with the Java runtime: every class and member of it that generated code uses.

use classfile::{FieldOp, Insn, InvokeKind, Member, MemberRef};

/// The runtime version that generated code needs: `Strand.VERSION`.
pub const RUNTIME_VERSION: u32 = 3;

/// The class whose `emit` hands over a value and yields.
pub const GENERATOR: &str = "org/serialthreads/context/Generator";

/// The class whose interrupts yield only if their thread has to wait.
pub const CLOCK: &str = "org/serialthreads/time/Clock";
/// The runnable that has a result.
pub const COMPUTATION: &str = "org/serialthreads/context/Computation";
/// The package of the scheduler.
pub(crate) const TIME_PACKAGE: &str = "org/serialthreads/time/";

/// What the name of each class below starts with.
pub(crate) const PACKAGE: &str = "org/serialthreads/runtime/";

const AMBIENT: &str = "org/serialthreads/runtime/Ambient";
const CANCELLATION: &str = "org/serialthreads/runtime/Cancellation";
pub(crate) const CARRIED_FRAME: &str = "org/serialthreads/runtime/CarriedFrame";
pub(crate) const CARRIER: &str = "org/serialthreads/runtime/Carrier";
const FAULTS: &str = "org/serialthreads/runtime/Faults";
pub(crate) const FRAME: &str = "org/serialthreads/runtime/Frame";
pub(crate) const FUSED_STRAND: &str = "org/serialthreads/runtime/FusedStrand";
const JAVA_THREAD: &str = "org/serialthreads/runtime/JavaThread";
pub(crate) const LEAD: &str = "org/serialthreads/runtime/Lead";
pub(crate) const LEADER: &str = "org/serialthreads/runtime/Leader";
pub(crate) const LOOP: &str = "org/serialthreads/runtime/Loop";
const MOCKS: &str = "org/serialthreads/runtime/Mocks";
const OVERRIDES: &str = "org/serialthreads/runtime/Overrides";
pub(crate) const RESUMER: &str = "org/serialthreads/runtime/Resumer";
const SERIAL_FORM: &str = "org/serialthreads/runtime/SerialForm";
const SLOTS: &str = "org/serialthreads/runtime/Slots";
const SOURCE_MAP: &str = "org/serialthreads/runtime/SourceMap";
pub(crate) const STRAND: &str = "org/serialthreads/runtime/Strand";
const SUBCLASS_THREADS: &str = "org/serialthreads/runtime/SubclassThreads";
pub(crate) const TRACE: &str = "org/serialthreads/runtime/Trace";
pub(crate) const UNWIND: &str = "org/serialthreads/runtime/Lead$Unwind";
const VISIT: &str = "org/serialthreads/runtime/Trace$Visit";
const WAITS: &str = "org/serialthreads/runtime/Waits";
pub(crate) const WOVEN: &str = "org/serialthreads/runtime/Woven";

/// The private method by which `Overrides` knows a rewritten type.
pub(crate) const REWRITTEN_MARKER: &str = "tickweave$rewritten";
/// What starts the name of the private twin by which it knows an interface's default interrupt.
pub(crate) const INTERRUPT_MARKER: &str = "tickweave$interrupt$";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Field,
    StaticField,
    Virtual,
    Static,
    Constructor,
}

/// A field or method of the runtime.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RuntimeMember {
    sort: Sort,
    owner: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
}

impl RuntimeMember {
    fn member(self) -> MemberRef {
        Member::new(self.owner, self.name, self.descriptor)
    }

    pub fn call(self) -> Insn {
        let kind = match self.sort {
            Sort::Static => InvokeKind::Static,
            Sort::Constructor => InvokeKind::Special,
            Sort::Virtual | Sort::Field | Sort::StaticField => InvokeKind::Virtual,
        };
        Insn::Invoke(kind, self.member())
    }

    /// Calls it from an override.
    pub fn call_super(self) -> Insn {
        Insn::Invoke(InvokeKind::Special, self.member())
    }

    pub fn get(self) -> Insn {
        Insn::Field(if self.sort == Sort::StaticField { FieldOp::GetStatic } else { FieldOp::Get }, self.member())
    }

    pub fn put(self) -> Insn {
        Insn::Field(FieldOp::Put, self.member())
    }
}

/// Writes a class of the runtime in a descriptor as `<Name>`.
macro_rules! descriptor {
    ($($text:literal $(<$class:ident>)?)*) => {
        concat!($($text, $("Lorg/serialthreads/runtime/", stringify!($class), ";",)?)*)
    };
}

macro_rules! members {
    ($($constant:ident = $sort:ident $owner:ident $name:literal $descriptor:expr;)*) => {
        $(pub(crate) const $constant: RuntimeMember =
            RuntimeMember { sort: Sort::$sort, owner: $owner, name: $name, descriptor: $descriptor };)*

        #[cfg(test)]
        const ALL: &[RuntimeMember] = &[$($constant),*];
    };
}

members! {
    THREAD_OF = Static STRAND "of" descriptor!("(Lorg/serialthreads/context/IRunnable;)" <Strand>);
    AS_WOVEN = Static STRAND "rewritten" descriptor!("(Lorg/serialthreads/context/IRunnable;)" <Woven>);
    CHECK_VERSION = Static STRAND "check" "(Lorg/serialthreads/context/IRunnable;Ljava/lang/Class;I)V";
    BELONGS_TO = Static STRAND "belongsTo" descriptor!("(" <Strand> "Lorg/serialthreads/context/IRunnable;)Z");
    CLONED = Static STRAND "cloned" "(Ljava/lang/Object;)V";
    THREAD_STATE = Field STRAND "state" "S";
    TURN = Virtual STRAND "turn" "()Z";
    STEP = Virtual STRAND "step" "()Z";
    CHECK_UNSCHEDULED = Virtual STRAND "unscheduled" descriptor!("()" <Strand>);
    ACCEPT_END = Virtual STRAND "acceptEnd" "(Lorg/serialthreads/context/ThreadFinishedException;)Z";
    IS_CANCELLED = Virtual STRAND "isCancelled" "()Z";
    END_WAITS = Virtual STRAND "endWaits" "()V";
    CHECK_CANCELLATION = Static CANCELLATION "check" "(Ljava/lang/Object;)V";
    DELIVER = Static AMBIENT "deliver" "(Ljava/lang/Object;)V";
    NEW_JAVA_THREAD = Static JAVA_THREAD "create" descriptor!("(" <Woven> ")" <Strand>);
    PAUSE = Static JAVA_THREAD "pause" "(Ljava/lang/String;)V";
    BEGIN_STEP = Virtual STRAND "begin" "()V";
    END_STEP = Virtual STRAND "end" "(Z)Z";
    END_UNMARKED_STEP = Virtual STRAND "endUnmarked" "(Z)Z";
    FAIL_STEP = Virtual STRAND "fail" "(Ljava/lang/Throwable;)Ljava/lang/Throwable;";
    ADVANCE = Virtual STRAND "advance" "()V";
    FINISH = Virtual STRAND "finish" "()Lorg/serialthreads/context/ThreadFinishedException;";
    ANOTHER_THREAD = Virtual STRAND "another" descriptor!("()" <Strand>);
    TRACE_THREAD = Virtual STRAND "trace" descriptor!("(" <Trace> ")V");
    OWN_THREAD = Virtual WOVEN "tickweave$strand" descriptor!("()" <Strand>);
    DISOWN_THREAD = Virtual WOVEN "tickweave$disown" "()V";
    NEW_SERIAL_FORM = Static SERIAL_FORM "of" "(Lorg/serialthreads/context/IRunnable;)Ljava/lang/Object;";
    LAMBDA_SERIAL_FORM = Static SERIAL_FORM "ofLambda" "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    AFTER_WRITE_EXTERNAL = Static SERIAL_FORM "afterWriteExternal" "(Ljava/lang/Object;Ljava/lang/Object;)V";
    AFTER_WRITE_OBJECT = Static SERIAL_FORM "afterWriteObject" "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Class;)V";
    SERIAL_REPLACEMENT = Static SERIAL_FORM "replacement" "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    WITHOUT_THREAD = Static SERIAL_FORM "withoutThread" "(Ljava/lang/Object;)Ljava/lang/Object;";
    FUSED_SUBCLASS_THREAD = Static SUBCLASS_THREADS "fused" descriptor!("(" <Woven> ")" <Strand>);
    CARRIED_SUBCLASS_THREAD = Static SUBCLASS_THREADS "carried" descriptor!("(" <Woven> "Z)" <Strand>);

    NEW_FUSED_THREAD = Constructor FUSED_STRAND "<init>" "(Lorg/serialthreads/context/IRunnable;)V";
    FORGET_FUSED = Virtual FUSED_STRAND "forget" "()V";
    FIRST_FRAME = Field FUSED_STRAND "next" descriptor!("" <Frame>);
    MAKE_FIRST_FRAME = Virtual FUSED_STRAND "next" descriptor!("()" <Frame>);
    NEXT_FRAME = Field FRAME "next" descriptor!("" <Frame>);
    MAKE_NEXT_FRAME = Virtual FRAME "next" descriptor!("()" <Frame>);
    FRAME_SUSPENDED = Field FRAME "suspended" "Z";
    PARK = Virtual FRAME "park" descriptor!("(" <Resumer> ")V");
    HAS_FINISHED = Virtual FRAME "finished" "()Z";
    TAKE_FRAME_RESULT = Virtual FRAME "takeReference" "()Ljava/lang/Object;";
    RESUMER_STEP = Virtual RESUMER "step" descriptor!("(" <Frame> ")Z");
    RESUMER_TRACE = Virtual RESUMER "trace" descriptor!("(" <Trace> "Ljava/lang/Object;" <Frame> ")V");
    RESUMER_RESUME = Virtual RESUMER "resume" descriptor!("(" <Frame> ")Z");

    REST = Virtual LEAD "rest" "()V";
    WORTHWHILE_TURNS = StaticField LEAD "WORTHWHILE_TURNS" "I";
    HAND_OVER_STEPS = StaticField LOOP "HAND_OVER_STEPS" "I";
    NEW_LEADER = Constructor LEADER "<init>" "(Lorg/serialthreads/context/IRunnable;)V";
    LEADERS_RANK = Virtual LEADER "rank" "()I";
    RUN_LEADING = Virtual LEADER "run" descriptor!("(" <Lead> ")V");
    IS_IDLE = Virtual LEADER "isIdle" "()Z";
    NEW_LOOP = Constructor LOOP "<init>" descriptor!("(" <Leader> ")V");
    SAMPLE_LEADER = Static LOOP "sample" descriptor!("(Lorg/serialthreads/context/IRunnable;" <Leader> ")" <Leader>);
    LEADING_RUNNABLE = Field LOOP "runnable" "Ljava/lang/Object;";
    LOOP_STATE = Field LOOP "state" "I";
    RUN_LOOP = Virtual LOOP "run" "()I";
    RESUME_LOOP = Virtual LOOP "resume" "()Z";
    IS_LEADER_FORGOTTEN = Virtual LOOP "isLeaderForgotten" "()Z";
    THROW_OUTCOME = Virtual LOOP "throwOutcome" "()V";

    NEW_CARRIER = Constructor CARRIER "<init>" "(Lorg/serialthreads/context/IRunnable;)V";
    FORGET_CARRIED = Virtual CARRIER "forget" "()V";
    FIRST_CARRIED_FRAME = Field CARRIER "next" descriptor!("" <CarriedFrame>);
    MAKE_FIRST_CARRIED_FRAME = Virtual CARRIER "next" descriptor!("()" <CarriedFrame>);
    NEXT_CARRIED_FRAME = Field CARRIED_FRAME "next" descriptor!("" <CarriedFrame>);
    MAKE_NEXT_CARRIED_FRAME = Virtual CARRIED_FRAME "next" descriptor!("()" <CarriedFrame>);
    THREAD_OF_FRAME = Field CARRIED_FRAME "thread" descriptor!("" <Carrier>);
    THREAD_SUSPENDED = Field CARRIER "suspended" "Z";
    INT_RESULT = Field CARRIER "intResult" "I";
    LONG_RESULT = Field CARRIER "longResult" "J";
    FLOAT_RESULT = Field CARRIER "floatResult" "F";
    DOUBLE_RESULT = Field CARRIER "doubleResult" "D";
    REFERENCE_RESULT = Field CARRIER "referenceResult" "Ljava/lang/Object;";
    TAKE_THREAD_RESULT = Virtual CARRIER "takeReference" "()Ljava/lang/Object;";

    FRAME_STATE = Field SLOTS "state" "S";
    INT_0 = Field SLOTS "int0" "I";
    INT_1 = Field SLOTS "int1" "I";
    INT_2 = Field SLOTS "int2" "I";
    INT_3 = Field SLOTS "int3" "I";
    GET_LONG_0 = Virtual SLOTS "long0" "()J";
    GET_LONG_2 = Virtual SLOTS "long2" "()J";
    SET_LONG_0 = Virtual SLOTS "long0" "(J)V";
    SET_LONG_2 = Virtual SLOTS "long2" "(J)V";
    REFERENCE_0 = Field SLOTS "reference0" "Ljava/lang/Object;";
    REFERENCE_1 = Field SLOTS "reference1" "Ljava/lang/Object;";
    REFERENCE_2 = Field SLOTS "reference2" "Ljava/lang/Object;";
    REFERENCE_3 = Field SLOTS "reference3" "Ljava/lang/Object;";
    SET_REFERENCE_0 = Virtual SLOTS "reference0" "(Ljava/lang/Object;)V";
    SET_REFERENCE_1 = Virtual SLOTS "reference1" "(Ljava/lang/Object;)V";
    SET_REFERENCE_2 = Virtual SLOTS "reference2" "(Ljava/lang/Object;)V";
    SET_REFERENCE_3 = Virtual SLOTS "reference3" "(Ljava/lang/Object;)V";
    RESERVE = Virtual SLOTS "reserve" "(II)V";
    GET_NUMBER = Virtual SLOTS "number" "(I)J";
    SET_NUMBER = Virtual SLOTS "number" "(JI)V";
    GET_REFERENCE = Virtual SLOTS "reference" "(I)Ljava/lang/Object;";
    SET_REFERENCE = Virtual SLOTS "reference" "(Ljava/lang/Object;I)V";
    HAND_BACK = Virtual SLOTS "handBack" "(Ljava/lang/Object;I)V";
    TAKE_BACK = Virtual SLOTS "takeBack" "(I)Ljava/lang/Object;";
    DISCARD = Virtual SLOTS "discard" "()V";

    MAP_TEXT = Virtual TRACE "text" "(Ljava/lang/String;)V";
    ENTER_TRACE = Virtual TRACE "enter" "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Class;Ljava/lang/String;)Lorg/serialthreads/runtime/Trace$Visit;";
    DEFER_TRACE = Virtual TRACE "defer" descriptor!("(" <Resumer> "Ljava/lang/Object;" <Frame> ")V");
    NEEDS_VALUE = Virtual VISIT "needs" "(I)Z";
    GIVE_REFERENCE = Virtual VISIT "give" "(Ljava/lang/Object;)V";
    GIVE_NUMBER = Virtual VISIT "give" "(J)V";
    NEXT_CALL = Virtual VISIT "nextCall" "()I";
    NEXT_RECEIVER = Virtual VISIT "receiver" "()Ljava/lang/Object;";
    NEXT_TRACED_FRAME = Virtual VISIT "frame" "()Ljava/lang/Object;";
    RESTORE_EXCEPTION = Static SOURCE_MAP "restore" "(Ljava/lang/Throwable;Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Throwable;";
    RESTORE_FRAMES = Static SOURCE_MAP "restoreFrames" "(Ljava/lang/Throwable;Ljava/lang/Class;Ljava/lang/String;)V";
    RESTORE_TRACE = Static SOURCE_MAP "restore" "([Ljava/lang/StackTraceElement;Ljava/lang/Class;Ljava/lang/String;)[Ljava/lang/StackTraceElement;";

    IS_PLAIN = Static OVERRIDES "isPlain" "(Ljava/lang/Class;Ljava/lang/String;)Z";
    IS_PLAIN_IN_PACKAGE = Static OVERRIDES "isPlain" "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;)Z";
    CHECK_INTERRUPT = Static OVERRIDES "checkInterrupt" "(Ljava/lang/Object;Ljava/lang/String;Ljava/lang/Class;Z)V";
    IS_MOCK = Static MOCKS "isMock" "(Ljava/lang/Object;)Z";
    CLASS_OF = Static MOCKS "classOf" "(Ljava/lang/Object;)Ljava/lang/Class;";
    REFUSE_MOCK = Static MOCKS "real" "(Ljava/lang/Object;)Ljava/lang/Object;";
    LOST_YIELD = Static FAULTS "lostYield" "(Ljava/lang/String;)Ljava/lang/RuntimeException;";
    CANNOT_YIELD = Static FAULTS "cannotYield" "(Ljava/lang/String;)V";
    TURNS_UP = Static WAITS "turnsUp" "(IJZ)I";
    TURNS_DOWN = Static WAITS "turnsDown" "(IJZ)I";
    OFFER = Virtual GENERATOR "tickweave$offer" "(Ljava/lang/Object;)V";
    WAS_RAISED = Virtual CLOCK "tickweave$result" "()Z";
}

#[cfg(test)]
mod tests {
    use classfile::{Class, Constant, FieldAccessFlags, MethodAccessFlags};

    use super::*;
    use crate::Convention;

    fn class(name: &str) -> Class {
        let file = format!("{name}.class");
        let (_, bytes) = context::RUNTIME_CLASSES.iter().find(|(entry, _)| *entry == file).expect(name);
        Class::parse(bytes).unwrap()
    }

    /// The modifiers of a member that `owner` declares or inherits.
    fn modifiers(owner: &str, member: RuntimeMember) -> u16 {
        let class = class(owner);
        let field =
            class.fields.iter().find(|field| field.name == member.name && field.descriptor == member.descriptor);
        let method = class.method(member.name, member.descriptor);
        let own = field.map(|field| field.access.bits()).or(method.map(|method| method.access.bits()));
        assert!(own.is_some() || class.superclass.as_ref().unwrap().starts_with(PACKAGE), "no {member:?}");
        own.unwrap_or_else(|| modifiers(class.superclass.as_ref().unwrap(), member))
    }

    #[test]
    fn the_runtime_has_every_member() {
        for &member in ALL {
            let access = FieldAccessFlags::from_bits_retain(modifiers(member.owner, member));
            assert!(access.intersects(FieldAccessFlags::PUBLIC | FieldAccessFlags::PROTECTED), "{member:?}");
            assert_eq!(
                access.contains(FieldAccessFlags::STATIC),
                matches!(member.sort, Sort::Static | Sort::StaticField),
                "{member:?}"
            );
            assert_eq!(
                member.descriptor.starts_with('('),
                !matches!(member.sort, Sort::Field | Sort::StaticField),
                "{member:?}"
            );
        }
    }

    #[test]
    fn the_runtime_has_the_forms_of_run_in_every_convention() {
        let woven = class(WOVEN);
        for convention in [Convention::Frequent3, Convention::Frequent4, Convention::Hybrid, Convention::Fused] {
            let run = &"run".into();
            for (name, descriptor) in
                [convention.entry(run, "()V"), convention.resume(run, "()V"), convention.trace(run, "()V")]
            {
                assert!(woven.method(&name, &descriptor).unwrap().access.contains(MethodAccessFlags::SYNTHETIC));
            }
        }
    }

    #[test]
    fn the_constants_agree() {
        let constant = |owner: &str, name: &str| {
            let class = class(owner);
            class.constant_value(class.fields.iter().find(|field| field.name == name).unwrap()).unwrap().unwrap()
        };
        assert_eq!(constant(STRAND, "VERSION"), Constant::Int(RUNTIME_VERSION as i32));
        assert_eq!(constant(OVERRIDES, "MARKER"), Constant::String(REWRITTEN_MARKER.into()));
        assert_eq!(constant(OVERRIDES, "INTERRUPT_MARKER"), Constant::String(INTERRUPT_MARKER.into()));
    }
}
