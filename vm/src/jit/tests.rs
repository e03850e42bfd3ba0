//! Shows that each pass fires, by counting nodes before and after it, and that faults of the compiler are seen.

use std::{cell::RefCell, fs, sync::LazyLock};

use classfile::Kind;
use javac::Javac;

use super::{
    check::check,
    graph::{End, Graph, Op},
    optimize::{Cfg, Pass},
};
use crate::{Builder, Jit, Vm, ir::Unary};

const SOURCE: &str = "
public class Passes {
    static class Point { int x, y; Point(int x, int y) { this.x = x; this.y = y; } int sum() { return x + y; } }
    interface Shape { int sides(); }
    static class Square implements Shape { public int sides() { return 4; } }
    static final RuntimeException SIGNAL = new RuntimeException();
    static Point point = new Point(1, 2);
    static Shape shape = new Square();
    static int[] data = new int[100];
    static Object kept;
    static boolean stopRequested() { return false; }

    static int inlines(int n) { return point.sum() + shape.sides(); }
    static int catches(int n) { try { if ((n & 1) == 0) throw SIGNAL; return 1; } catch (RuntimeException e) { return 2; } }
    static int recovers(int n) { try { return data[n * 2]; } catch (IndexOutOfBoundsException e) { return 2; } }
    static int reports(int n) { try { return 7 / (n & 1); } catch (ArithmeticException e) { kept = e; return 2; } }
    static int generates(int n) { for (int i = 0; i < 99; i++) data[i] = n = n * 69069 + 1; return n; }
    static int gathers(int n) { int[] a = {n, 2, n}; for (int i = 0; i < a.length; i++) n ^= a[i] << 8 * i; return n; }
    static int roots(int n) { double sum = 0; for (int i = 0; i < 99; i++) sum += Math.sqrt(i); return (int) sum; }
    static int repeats(int n) { Point p = point; return p.x * n + p.x * n; }
    static int rotates(int n) { return n << 5 | n >>> 27; }
    static int allocates(int n) { return new Point(n, 3).sum(); }
    static int boxes(int n) { Integer sum = n; for (int i = 0; i < 10; i++) sum += i; return sum; }
    static int keepsBox(int n) { kept = n; return 0; }
    static int chooses(int n) { int m = (n & 1) == 0 ? n + 1 : n - 7; return m * n; }
    static int sums(int n) { int[] a = data; int sum = 0; for (int i = 1; i < 99; i++) sum += a[i] * point.x; return sum; }
    static int counts(int n) { int sum = 0; for (int i = 0; i < n; i++) sum = sum * 3 + i; return sum; }
    static int wanders(int n) { int steps = 0; for (; n > 1; steps++) n >>= 1; return steps; }
    static int asks(int n) { while (n > 1 && !stopRequested()) { n >>= 1; if (stopRequested()) break; } return n; }
    static int overwrites(int n) { Point p = point; p.x = n; p.x = 1; return 0; }
    static java.nio.ByteBuffer memory = java.nio.ByteBuffer.allocate(200);
    static int words(int n) { return memory.putShort(n, (short) n).getInt(n); }
    static int breaksTheChecker(int n) { return -n + 1; }
    static int breaksTheCompiler(int n) { return n; }
}";

/// The nodes and the ends of blocks after a pass, as their `Debug` has them, with whether each is in a loop.
type Census = Vec<(String, bool)>;

thread_local! {
    static LOG: RefCell<Vec<(String, Pass, Census)>> = RefCell::default();
}

pub(super) fn record(pass: Pass, graph: &mut Graph) {
    assert!(graph.method.name != "breaksTheCompiler", "as planned");
    if graph.method.name == "breaksTheChecker" && pass == Pass::Build {
        break_rules(graph);
    }
    let (cfg, mut census) = (Cfg::of(graph), Census::new());
    for &block in &cfg.order {
        let in_loop = cfg.loops.iter().any(|found| cfg.contains(found, block));
        let nodes = graph[block].nodes.iter().map(|&node| format!("{:?}", graph[node].op));
        census.extend(nodes.chain([format!("{:?}", graph[block].end)]).map(|name| (name, in_loop)));
    }
    if graph.entry.is_none() {
        LOG.with_borrow_mut(|log| log.push((graph.method.name.to_string(), pass, census)));
    }
}

fn builder() -> Builder {
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("Passes.java"), SOURCE).unwrap();
        Javac::new().source(folder.path()).compile(folder.path()).unwrap();
        let files = javac::files_under(folder.path()).unwrap();
        files.into_iter().map(|(name, path)| (name, fs::read(path).unwrap())).collect()
    });
    Vm::builder().files(FILES.clone()).stop_query("Passes", "stopRequested").compile_after(200)
}

fn warm(vm: &mut Vm, method: &str) {
    (0..400).for_each(|round| _ = vm.call_static::<i32>("Passes", method, (round % 100,)).unwrap());
}

/// The first compilation of a method, pass by pass.
struct Compilation(Vec<(Pass, Census)>);

fn compile(method: &str) -> Compilation {
    LOG.take();
    warm(&mut builder().compile_in_background(false).build().unwrap(), method);
    Compilation(LOG.take().into_iter().filter(|entry| entry.0 == method).map(|entry| (entry.1, entry.2)).collect())
}

impl Compilation {
    /// How many nodes `counts` passes before and after the first run of a pass.
    fn change(&self, pass: Pass, counts: impl Fn(&str, bool) -> bool) -> (usize, usize) {
        let at = self.0.iter().position(|entry| entry.0 == pass).expect("the pass has run");
        let count = |census: &Census| census.iter().filter(|(name, in_loop)| counts(name, *in_loop)).count();
        (count(&self.0[at.saturating_sub(1)].1), count(&self.0[at].1))
    }

    fn all(&self, pass: Pass, prefix: &str) -> (usize, usize) {
        self.change(pass, |name, _| name.starts_with(prefix))
    }

    fn in_loops(&self, pass: Pass, prefix: &str) -> (usize, usize) {
        self.change(pass, |name, in_loop| in_loop && name.starts_with(prefix))
    }
}

#[test]
fn calls_are_bound_and_inlined() {
    let compilation = compile("inlines");
    assert_eq!(compilation.all(Pass::Build, "Call").1, 0);
    assert_eq!(compilation.all(Pass::Build, "IsExactly(Passes$Square)").1, 1);
}

#[test]
fn a_throw_that_is_caught_becomes_a_jump() {
    let compilation = compile("catches");
    assert_eq!((compilation.all(Pass::Build, "Leave").1, compilation.all(Pass::Build, "Return").1), (0, 2));
}

#[test]
fn a_fault_that_is_caught_makes_its_exception_only_if_that_is_used() {
    let compilation = compile("recovers");
    assert_eq!((compilation.all(Pass::Simplify, "Raise"), compilation.all(Pass::Simplify, "Return").1), ((1, 0), 2));
    assert_eq!(compile("reports").all(Pass::Vectorize, "Raise"), (1, 1));
}

#[test]
fn a_buffer_moves_whole_words() {
    let compilation = compile("words");
    assert_eq!((compilation.all(Pass::Build, "StoreWord(2)").1, compilation.all(Pass::Build, "LoadWord(4)").1), (1, 1));
}

#[test]
fn a_short_loop_is_unrolled() {
    assert_eq!(compile("generates").in_loops(Pass::Unroll, "Store"), (1, 9));
}

#[test]
fn a_loop_of_a_few_turns_goes_and_so_does_its_array() {
    let compilation = compile("gathers");
    assert_eq!(compilation.in_loops(Pass::Straighten, "Load"), (1, 0));
    assert_eq!(compilation.all(Pass::ReplaceObjects, "NewArray"), (1, 0));
}

#[test]
fn a_sum_of_roots_is_vectorised() {
    assert_eq!(compile("roots").all(Pass::Vectorize, "VectorLoop"), (0, 1));
}

#[test]
fn repeated_loads_guards_and_values_go() {
    let compilation = compile("repeats");
    for repeated in ["Load(Field", "Guard", "Binary(Imul)"] {
        assert_eq!(compilation.all(Pass::Simplify, repeated), (2, 1), "{repeated}");
    }
}

#[test]
fn two_shifts_become_a_rotation() {
    assert_eq!(compile("rotates").all(Pass::Simplify, "Binary(Irotl)"), (0, 1));
}

#[test]
fn an_object_that_does_not_escape_is_not_made() {
    assert_eq!(compile("allocates").all(Pass::ReplaceObjects, "New"), (1, 0));
}

#[test]
fn a_box_that_goes_round_a_loop_is_not_made() {
    assert_eq!(compile("boxes").all(Pass::RemoveBoxes, "Box"), (2, 0));
}

#[test]
fn a_box_that_escapes_is_made_in_line() {
    let compilation = compile("keepsBox");
    assert_eq!(
        (compilation.all(Pass::ExpandBoxes, "Box"), compilation.all(Pass::ExpandBoxes, "New")),
        ((1, 0), (0, 1))
    );
}

#[test]
fn an_unpredictable_branch_becomes_a_select() {
    let compilation = compile("chooses");
    assert_eq!(compilation.all(Pass::ConvertBranches, "Branch"), (1, 0));
    assert_eq!(compilation.all(Pass::ConvertBranches, "Select"), (0, 1));
}

#[test]
fn loads_and_checks_leave_a_loop_which_is_then_vectorised() {
    let compilation = compile("sums");
    assert_eq!(compilation.in_loops(Pass::Hoist, "Guard"), (3, 0));
    assert_eq!(compilation.in_loops(Pass::Hoist, "Load"), (3, 1));
    assert_eq!(compilation.all(Pass::StripMine, "Poll"), (1, 0));
    assert_eq!(compilation.all(Pass::Vectorize, "VectorLoop"), (0, 1));
}

#[test]
fn a_loop_of_unknown_length_is_split_into_strips() {
    let compilation = compile("counts");
    assert_eq!(
        (compilation.all(Pass::StripMine, "Branch"), compilation.all(Pass::StripMine, "Poll")),
        ((1, 2), (1, 1))
    );
}

#[test]
fn any_other_loop_polls_on_its_way_back() {
    let Compilation(passes) = compile("wanders");
    let last = &passes.last().unwrap().1;
    let after_poll = last.iter().skip_while(|node| node.0 != "Poll").nth(1).unwrap();
    assert!(after_poll.0.starts_with("Jump") && after_poll.1, "{last:?}");
}

#[test]
fn a_loop_that_asks_for_a_stop_does_so_once_and_needs_no_poll() {
    let compilation = compile("asks");
    assert_eq!(compilation.all(Pass::Simplify, "Load(StopRequest)"), (2, 1));
    assert_eq!(compilation.in_loops(Pass::DelayPolls, "Load(StopRequest)").1, 1);
    assert_eq!(compilation.all(Pass::DelayPolls, "Poll"), (1, 0));
}

#[test]
fn a_store_that_is_overwritten_goes() {
    assert_eq!(compile("overwrites").all(Pass::RemoveStores, "Store"), (2, 1));
}

/// Breaks one rule at a time in the graph of `-n + 1`, and mends it again.
fn break_rules(graph: &mut Graph) {
    let refuses =
        |graph: &Graph, fault: &str| assert!(check(graph).is_err_and(|found| found.contains(fault)), "{fault}");
    let negation = graph[Graph::ENTRY].nodes[1];
    graph[Graph::ENTRY].nodes.swap(1, 2);
    refuses(graph, "does not dominate");
    graph[Graph::ENTRY].nodes.swap(1, 2);
    graph[negation].op = Op::Unary(Unary::Lneg);
    refuses(graph, &format!("{:?}", [Kind::Long]));
    graph[negation].op = Op::Unary(Unary::Ineg);
    let end = std::mem::replace(&mut graph[Graph::ENTRY].end, End::Unreachable);
    refuses(graph, "has no end");
    graph[Graph::ENTRY].end = end;
}

#[test]
fn the_checker_refuses_broken_graphs() {
    assert_eq!(compile("breaksTheChecker").all(Pass::Vectorize, "Unary(Ineg)"), (1, 1));
}

#[test]
#[cfg_attr(debug_assertions, should_panic(expected = "the compiler has panicked"))]
fn a_panic_on_the_compilers_thread_is_counted_and_fails_its_test() {
    let mut vm = builder().jit(Jit::On).build().unwrap();
    while vm.stats().compiler_failures == 0 {
        warm(&mut vm, "breaksTheCompiler");
    }
    assert_eq!(vm.call_static::<i32>("Passes", "breaksTheCompiler", (7,)).unwrap(), 7);
}
