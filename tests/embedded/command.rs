use crate::support::Project;

const MAIN: &str = r#"
public class Main implements IRunnable {
    @Interrupt static void tick() {}
    @Interruptible public void run() { for (int i = 0;; i++) { System.out.println("step " + i); tick(); } }
    static int recurse(int depth) { return recurse(depth + 1) + 1; }
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "step" -> new SerialThreadExecutor(new Main()).execute(2);
            case "echo" -> System.out.println(String.join("|", args) + " " + System.getProperty("colour") + " " + (char) System.in.read());
            case "exit" -> System.exit(7);
            case "throw" -> throw new IllegalStateException("outer", new ArithmeticException("inner"));
            case "fill" -> System.out.println(new long[4 << 20].length);
            case "recurse" -> recurse(0);
            case "thread" -> new Thread().start();
            case "assert" -> { assert args.length == 0 : args[1]; }
            default -> new java.net.Socket();
        }
    }
}"#;

#[test]
fn runs_programs_as_java_does() {
    let project = Project::new();
    project.compile("classes", &[], &[("p/Main", MAIN), ("p/Empty", "class Empty {}")]);
    project.succeeds("rewrite classes -o rewritten.jar");
    // No JDK is needed.
    let run = |arguments: &str| {
        let mut command = project.tickweave(&format!("run {arguments}"));
        command.env_remove("JAVA_HOME").env("PATH", "").write_stdin("x").assert()
    };
    for input in ["classes", "rewritten.jar", "classes --strategy hybrid --jit off", "classes --jit eager", "*"] {
        run(&format!("--classpath {input} p.Main step")).success().stdout("step 0\nstep 1\n");
    }
    run("--classpath classes -Dcolour=red p/Main echo --jit é -h").success().stdout("echo|--jit|é|-h red x\n");
    run("--classpath classes p.Main exit").code(7);
    run("--classpath classes p.Main fill").success();
    run("--classpath classes --jit sometimes p.Main").code(2);
    run("--classpath classes --heap lots p.Main").code(2);

    let refuses = |arguments: &str, expected| project.refuses(&format!("run --classpath {arguments}"), expected);
    refuses(
        "classes p.Main throw",
        &[
            "Exception in thread \"main\" java.lang.IllegalStateException: outer",
            "\tat p.Main.main(Main.java:11)",
            "Caused by: java.lang.ArithmeticException: inner",
        ],
    );
    refuses("classes --heap 16m p.Main fill", &["OutOfMemoryError"]);
    refuses("classes --stack 256K p.Main recurse", &["StackOverflowError", "p.Main.recurse(Main.java:5)"]);
    run("--classpath classes p.Main assert -ea").success();
    refuses("classes -ea p.Main assert -ea", &["AssertionError: -ea"]);
    assert_eq!(project.succeeds("run --classpath classes --library jdk p.Main step"), "step 0\nstep 1\n");
    refuses("classes p.Main thread", &["UnsupportedOperationException"]);
    refuses("classes --library core p.Main socket", &["NoClassDefFoundError: java/net/Socket (needed by p.Main.main"]);
    refuses("classes Main", &["the class Main is not in classes", "with its package"]);
    refuses("clases p.Main", &["clases does not exist"]);
    refuses("classes p.Empty", &["p.Empty has no main method"]);
}
