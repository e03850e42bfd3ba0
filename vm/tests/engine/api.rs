use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
    thread,
};

use vm::{Array, Builder, Error, Object, Result, Vm};

use crate::support::{Classes, ENGINES};

const THING: &str = r#"package p;
public class Thing implements Comparable<Thing> {
    static String greeting = "hello";
    final int id;
    private long count;
    Object any;
    Thing next;
    boolean[] flags = {true, false};
    Thing(int id) { this.id = id; }
    Thing(String text, Thing next) { this(text.length()); this.next = next; }
    long add(long amount) { return count += amount; }
    public int compareTo(Thing other) { return id - other.id; }
    static String kind(int value) { return "int"; }
    static String kind(Object value) { return "object"; }
    static String kind(String value) { return "string"; }
    static String kind(Thing value) { return "thing"; }
    static String all(boolean z, byte b, char c, short s, int i, long l, float f, double d, String t, int[] a, String u) { return "" + z + b + c + s + i + l + f + d + t + a[1] + u; }
    static int sum(int[] values) { int sum = 0; for (int value : values) sum += value; return sum; }
    static void fail() { throw new IllegalStateException("outer", new Odd()); }
    static class Odd extends RuntimeException { public String getMessage() { return "computed"; } }
    static class Sub extends Thing { Sub() { super(9); } long add(long amount) { return -1; } }
    native String host(String text, double number);
    static native int twice(int value);
    static native void unbound();
    static native Thing make();
    String callHost(int times) { String text = ""; for (int i = 0; i < times; i++) text = host(text, i); return text; }
    static String guarded(int value) { try { return "" + twice(value); } catch (RuntimeException e) { return e.toString(); } }
}"#;

fn builder() -> Builder {
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let classes = Classes::compile(&[("p/Thing", THING)]);
        javac::files_under(classes.path())
            .unwrap()
            .into_iter()
            .map(|(name, path)| (name, std::fs::read(path).unwrap()))
            .collect()
    });
    Vm::builder().files(FILES.clone())
}

/// Under stress, so that a reference that the API holds without a root is found.
fn each_engine(test: impl Fn(&mut Vm) -> Result<()>) {
    ENGINES.iter().for_each(|engine| test(&mut engine.1(builder()).stress_collector(true).build().unwrap()).unwrap());
}

#[track_caller]
fn refused<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn objects_calls_fields_and_arrays() {
    each_engine(|vm| {
        let first = vm.new_object("p.Thing", (1,))?;
        let second = vm.new_object("p/Thing", ("four", &first))?;
        assert_eq!(vm.call::<i32>(&second, "compareTo", (&first,))?, 3);
        assert!(vm.same(&vm.get(&second, "next")?, &first)?);
        assert!(vm.get::<Option<Object>>(&first, "next")?.is_none());

        let (add, count) = (vm.method::<i64>("p.Thing", "add")?, vm.field::<i64>("p.Thing", "count")?);
        vm.write(&first, count, 1 << 40)?;
        assert_eq!(vm.invoke(add, (&first, 2i64))?, (1 << 40) + 2);
        assert_eq!(vm.read(&first, count)?, (1 << 40) + 2);
        let sub = vm.new_object("p.Thing$Sub", ())?;
        assert_eq!(vm.invoke(add, (&sub, 2i64))?, -1);

        vm.set(&first, "any", "é\u{1F600}")?;
        let text: Object = vm.get(&first, "any")?;
        vm.set_static("p.Thing", "greeting", &text)?;
        vm.collect();
        assert_eq!(vm.get_static::<String>("p.Thing", "greeting")?, "é\u{1F600}");
        assert_eq!(vm.call::<i32>(&text, "length", ())?, 3);

        assert_eq!(vm.call_static::<String>("p.Thing", "kind", (1,))?, "int");
        assert_eq!(vm.call_static::<String>("p.Thing", "kind", ("",))?, "string");
        assert_eq!(vm.call_static::<String>("p.Thing", "kind", (&sub,))?, "thing");
        assert_eq!(vm.call_static::<String>("p.Thing", "kind(Ljava/lang/Object;)Ljava/lang/String;", ("",))?, "object");
        let all = (true, -2i8, 99u16, -4i16, -5, 6i64, 0.5f32, 0.25, "t", [1, 2], None::<&str>);
        assert_eq!(vm.call_static::<String>("p.Thing", "all", all)?, "true-2c-4-560.50.25t2null");

        let array = vm.new_array(&[1, 2, 3])?;
        vm.slice_mut(&array)?[0] = 10;
        assert_eq!(vm.call_static::<i32>("p.Thing", "sum", (&array,))?, 15);
        assert_eq!(vm.slice(&vm.get::<Array<bool>>(&first, "flags")?)?, [true, false]);
        let names = vm.new_object_array("java.lang.String", &["a", "b"])?;
        assert_eq!((vm.length(&names)?, vm.element::<String>(&names, 1)?), (2, "b".into()));
        Ok(())
    });
}

#[test]
fn a_prepared_call_follows_its_objects_and_survives_a_restore() {
    let source = "public class Tally {
        static int start = Integer.parseInt(\"5\");
        long sum;
        static int next() { return start++; }
        long add(String text, Object nothing, long step) { return sum += text.length() + step + (nothing == null ? 0 : 1); }
    }
    class Twice extends Tally { long add(String text, Object nothing, long step) { return super.add(text, nothing, 2 * step); } }";
    let classes = Classes::compile(&[("Tally", source)]);
    let (mut vm, mut other) = (classes.vm().build().unwrap(), classes.vm().build().unwrap());
    let (empty, next) = (vm.snapshot(), vm.method::<i32>("Tally", "next").unwrap());
    let (add, object) = (vm.method::<i64>("Tally", "add").unwrap(), vm.new_object("Twice", ()).unwrap());
    assert!(vm.prepare(add, (&object, "abc", None::<&str>, 10)).is_err());
    let (add, next) = (vm.prepare(add, (&object, "abc", None::<&str>, 10i64)).unwrap(), vm.prepare(next, ()).unwrap());
    for round in 1..4 {
        vm.collect();
        assert_eq!((vm.repeat(&add).unwrap(), vm.repeat(&next).unwrap()), (23 * round, 4 + round as i32));
    }
    assert!(other.repeat(&next).unwrap_err().to_string().contains("another VM"));
    vm.restore(&empty).unwrap();
    assert_eq!(vm.repeat(&next).unwrap(), 5);
    assert!(vm.repeat(&add).unwrap_err().to_string().contains("outdated"));
}

#[test]
fn misuse_is_an_error() {
    let (mut vm, mut other) = (builder().build().unwrap(), builder().build().unwrap());
    let (thing, text) =
        (vm.new_object("p.Thing", (1,)).unwrap(), vm.get_static::<Object>("p.Thing", "greeting").unwrap());
    refused(vm.new_object("p.Missing", ()), "p.Missing is not on the class path");
    refused(vm.new_object("p.Thing", (1i64,)), "(p.Thing, long) do not fit");
    refused(vm.new_object("java.lang.String", ()), "cannot be made");
    refused(vm.call::<()>(&thing, "sub", ()), "no instance method sub");
    refused(vm.call::<i32>(&thing, "add", (1i64,)), "is not a i32");
    refused(vm.call::<i32>(&thing, "compareTo", ("text",)), "ClassCastException");
    refused(vm.call::<()>(&thing, "<init>", (2,)), "no instance method");
    refused(vm.call::<Object>(&text, "units", ()), "no instance method");
    refused(vm.call_static::<()>("p.Thing", "kind", (None::<&str>,)), "ambiguous");
    refused(vm.method::<String>("p.Thing", "kind"), "\"kind(I)Ljava/lang/String;\" or");
    refused(vm.get::<Object>(&thing, "next"), "null");
    refused(vm.get::<Array<u8>>(&thing, "flags"), "a boolean[], not a byte[]");
    refused(vm.get::<i32>(&thing, "count"), "long p.Thing.count is not a i32");
    refused(vm.set(&thing, "next", "text"), "cannot hold a java.lang.String");
    refused(vm.set(&thing, "id", 2), "final");
    let (add, count) = (vm.method::<i64>("p.Thing", "add").unwrap(), vm.field::<i64>("p.Thing", "count").unwrap());
    refused(vm.read(&text, count), "does not have");
    refused(vm.invoke(add, (&text, 1i64)), "do not fit");
    refused(vm.invoke(add, (None::<&Object>, 1i64)), "NullPointerException");
    refused(other.invoke(add, ()), "another VM");
    refused(other.get::<i32>(&thing, "id"), "another VM");
    let names = vm.new_object_array("java.lang.String", &["a"]).unwrap();
    refused(vm.set_element(&names, 0, &thing), "ArrayStoreException");
    refused(vm.element::<String>(&names, 1), "out of bounds");
    refused(vm.register("p.Thing", "twice", |_, (_,): (i64,)| Ok(0)), "does not fit int p.Thing.twice(int)");
    refused(vm.register("java.lang.System", "gc", |_, ()| Ok(())), "no native method");
    refused(vm.call_static::<()>("p.Thing", "unbound", ()), "UnsatisfiedLinkError: void p.Thing.unbound()");
    refused(Vm::builder().class_path("missing.jar").build(), "missing.jar");
    refused(Vm::builder().class_path(file!()).build(), "as a jar or class folder");
    refused(Vm::builder().heap_limit(5).build(), "heap limit");
}

#[test]
fn an_exception_has_the_guests_trace() {
    each_engine(|vm| {
        let error = vm.call_static::<()>("p.Thing", "fail", ()).unwrap_err();
        let trace = "\n\tat p.Thing.fail(Thing.java:19)";
        assert_eq!(
            error.to_string(),
            format!("java.lang.IllegalStateException: outer{trace}\nCaused by: p.Thing$Odd: computed{trace}")
        );
        Ok(())
    });
}

#[test]
fn native_methods_are_closures() {
    each_engine(|vm| {
        let mut calls = 0i64;
        vm.register("p.Thing", "host", move |guest, (this, text, number): (Object, String, f64)| {
            calls += 1;
            Ok(format!("{}{number}:{}", text.len(), guest.call::<i64>(&this, "add", (calls,))?))
        })?;
        let thing = vm.new_object("p.Thing", (1,))?;
        assert_eq!(vm.call::<String>(&thing, "callHost", (20,))?, "719:210");

        vm.register("p.Thing", "twice", |guest, (value,): (i32,)| match value {
            0 => Err(Error::throw("java.lang.IllegalArgumentException", "zero")),
            1 => guest.call_static("p.Thing", "fail", ()).map(|()| 0),
            2 => guest.call_static("p.Thing", "twice", (5,)),
            3 => panic!("in the host"),
            _ => Ok(2 * value),
        })?;
        let mut guarded = |value: i32| vm.call_static::<String>("p.Thing", "guarded", (value,));
        (0..20).for_each(|_| assert_eq!(guarded(4).unwrap(), "8"));
        assert_eq!(guarded(0)?, "java.lang.IllegalArgumentException: zero");
        assert_eq!(guarded(1)?, "java.lang.IllegalStateException: outer");
        assert!(guarded(2)?.contains("called again"));
        assert_eq!(catch_unwind(AssertUnwindSafe(|| guarded(3))).unwrap_err().downcast_ref(), Some(&"in the host"));
        assert_eq!(guarded(5)?, "10");

        vm.register("p.Thing", "make", |_, ()| Ok("not a thing"))?;
        refused(vm.call_static::<Object>("p.Thing", "make", ()), "cannot return a java.lang.String");
        Ok(())
    });
}

#[test]
fn many_vms_move_between_threads() {
    let mut vms: Vec<_> = (0..100).map(|_| builder().build().unwrap()).collect();
    for round in 0..2 {
        let work = |(index, mut vm): (usize, Vm)| {
            thread::spawn(move || {
                let expected = if round == 0 { "hello".into() } else { index.to_string() };
                assert_eq!(vm.get_static::<String>("p.Thing", "greeting").unwrap(), expected);
                vm.set_static("p.Thing", "greeting", index.to_string()).unwrap();
                vm
            })
        };
        let threads: Vec<_> = vms.into_iter().enumerate().map(work).collect();
        vms = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    }
    let stopper = vms[0].stopper();
    drop(vms);
    stopper.stop();
}
