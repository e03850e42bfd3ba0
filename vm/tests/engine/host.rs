//! What a host gives its guest: state, a clock, a seed and assertions. And what reflection and `Unsafe` must refuse.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use vm::{Array, Builder, Result, Vm};

use crate::support::Classes;

const PROBE: &str = r#"import java.lang.reflect.*;
import java.util.zip.*;
import sun.misc.Unsafe;
public class Probe {
    static native long factorial(int n);
    static native void fill(byte[] bytes);
    static long step(int n) { return n == 0 ? 1 : n * factorial(n - 1); }
    static String filled() { byte[] bytes = new byte[2]; fill(bytes); return new String(bytes); }
    static String luck() { return Math.random() + " " + new java.util.Random().nextInt(); }
    static long nap() throws Exception { long start = System.nanoTime(); Thread.sleep(3_600_000); return System.nanoTime() - start; }
    static void insist() { assert false : "checked"; }

    static Deflater deflater = new Deflater();
    static Inflater inflater = new Inflater();
    static String pipe(String text) throws Exception {
        byte[] packed = new byte[99], result = new byte[99];
        deflater.setInput(text.getBytes());
        inflater.setInput(packed, 0, deflater.deflate(packed, 0, 99, Deflater.SYNC_FLUSH));
        return new String(result, 0, inflater.inflate(result));
    }

    static final int[] TABLE = new int[9];
    String text;
    long number;
    static Object misuse(int which) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Probe probe = new Probe();
        long text = unsafe.objectFieldOffset(Probe.class.getDeclaredField("text")), base = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        switch (which) {
            case 0: unsafe.putLong(new byte[8], base + 1, 1); break;
            case 1: return unsafe.getInt(new int[1], base - 4);
            case 2: return unsafe.getLong(probe, text);
            case 3: unsafe.putObject(probe, text, 5); break;
            case 4: return unsafe.getObject("other", text);
            case 5: return unsafe.getLong(new Object[1], base);
            case 6: return unsafe.getObject(new long[1], base);
            case 7: unsafe.putObject(new String[1], base, 5); break;
            case 8: return unsafe.getLong(null, 4096L);
            case 9: unsafe.putObject(Probe.class, unsafe.staticFieldOffset(Probe.class.getDeclaredField("TABLE")), new int[0]); break;
            case 10: return unsafe.getInt(Probe.class, unsafe.objectFieldOffset(Class.class.getDeclaredField("index")));
            case 11: return unsafe.allocateInstance(Class.class);
            case 12: unsafe.copyMemory(new byte[4], base, new long[1], base, 8); break;
            case 13: String.class.getDeclaredMethod("units").setAccessible(true); break;
            case 14: return String.class.getDeclaredMethod("units").invoke("text");
            case 15: return Class.forName("jdk.internal.misc.Unsafe").getMethod("getUnsafe").invoke(null);
            case 16: AccessibleObject.class.getMethod("setAccessible", boolean.class).invoke(Class.class.getDeclaredField("index"), true); break;
            case 17: return sun.reflect.ReflectionFactory.getReflectionFactory().newConstructorForSerialization(Class.class, Object.class.getConstructor()).newInstance();
            case 18: return sun.reflect.ReflectionFactory.getReflectionFactory().newConstructorForSerialization(Probe.class, Exception.class.getConstructor()).newInstance();
            case 19: unsafe.putByte("text", base, (byte) 1); break;
        }
        return null;
    }
}"#;

fn builder() -> Builder {
    static CLASSES: LazyLock<Vec<u8>> =
        LazyLock::new(|| std::fs::read(Classes::compile(&[("Probe", PROBE)]).file("Probe")).unwrap());
    Vm::builder().files([("Probe.class", CLASSES.clone())])
}

#[test]
fn a_native_re_enters_itself_and_borrows_the_state() -> Result<()> {
    struct Calls(Vec<u8>);
    let mut vm = builder().stress_collector(true).build()?;
    vm.register_reentrant("Probe", "factorial", |guest, (n,): (i32,)| {
        guest.state_mut::<Calls>()?.0.push(b'a' + n as u8);
        guest.call_static::<i64>("Probe", "step", (n,))
    })?;
    vm.register("Probe", "fill", |guest, (bytes,): (Array<u8>,)| {
        let (Calls(calls), bytes) = guest.state_and_slice_mut(&bytes)?;
        bytes.copy_from_slice(&calls[..2]);
        Ok(())
    })?;
    assert!(vm.call_static::<i64>("Probe", "step", (1,)).unwrap_err().to_string().contains("insert_state"));

    assert!(vm.insert_state(Calls(Vec::new())).is_none());
    assert_eq!(vm.call_static::<i64>("Probe", "step", (5,))?, 120);
    assert_eq!(vm.state::<Calls>()?.0, b"edcba");
    assert_eq!(vm.call_static::<String>("Probe", "filled", ())?, "ed");
    assert_eq!(vm.remove_state::<Calls>().unwrap().0.len(), 5);
    assert!(vm.state::<Calls>().is_err());
    Ok(())
}

#[test]
fn endless_re_entry_overflows_the_stack() -> Result<()> {
    let mut vm = builder().stack_limit(64 << 10).build()?;
    vm.register_reentrant("Probe", "factorial", |guest, _: (i32,)| guest.call_static::<i64>("Probe", "step", (1,)))?;
    let error = vm.call_static::<i64>("Probe", "step", (1,)).unwrap_err();
    assert_eq!(error.exception().unwrap().class, "java.lang.StackOverflowError");
    Ok(())
}

#[test]
fn the_host_sets_the_clock_and_the_seed() -> Result<()> {
    let luck = |seed| builder().seed(seed).build()?.call_static::<String>("Probe", "luck", ());
    assert_eq!(luck(1)?, luck(1)?);
    assert_ne!(luck(1)?, luck(2)?);

    let start = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    let mut vm = builder().clock(start).build()?;
    let snapshot = vm.snapshot();
    assert_eq!(vm.call_static::<i64>("Probe", "nap", ())?, 3_600_000_000_000);
    vm.advance_clock(Duration::from_millis(20));
    assert_eq!(vm.call_static::<i64>("java.lang.System", "currentTimeMillis", ())?, 4_600_020);
    vm.restore(&snapshot)?;
    assert_eq!(vm.clock(), start);
    Ok(())
}

#[test]
fn assertions_are_checked_only_if_asked_for() -> Result<()> {
    builder().build()?.call_static::<()>("Probe", "insist", ())?;
    let error = builder().assertions(true).build()?.call_static::<()>("Probe", "insist", ()).unwrap_err();
    assert!(error.to_string().starts_with("java.lang.AssertionError: checked"));
    Ok(())
}

#[test]
fn a_snapshot_has_the_state_of_deflaters_and_inflaters() -> Result<()> {
    let mut vm = builder().stress_collector(true).build()?;
    vm.call_static::<()>("Probe", "pipe", ("the first words",))?;
    let snapshot = vm.snapshot();
    for text in ["quite other words", "the first words again"] {
        assert_eq!(vm.call_static::<String>("Probe", "pipe", (text,))?, text);
        vm.restore(&snapshot)?;
    }
    Ok(())
}

#[test]
fn unsafe_and_reflection_refuse_what_would_break_memory_safety() -> Result<()> {
    let expected = "IndexOutOfBounds IndexOutOfBounds IllegalArgument ClassCast IllegalArgument IllegalArgument \
        IllegalArgument ArrayStore UnsupportedOperation UnsupportedOperation InaccessibleObject Instantiation \
        IndexOutOfBounds InaccessibleObject IllegalAccess IllegalAccess InvocationTarget IllegalArgument IllegalArgument \
        IllegalArgument";
    let mut vm = builder().build()?;
    for (which, class) in (0..).zip(expected.split(' ')) {
        let error = vm.call_static::<()>("Probe", "misuse", (which,)).expect_err(class);
        assert!(error.exception().unwrap().class.ends_with(&format!(".{class}Exception")), "{which}: {error}");
    }
    Ok(())
}
