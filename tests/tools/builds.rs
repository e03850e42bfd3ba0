//! Builds `examples/blink` with Gradle and with Maven. Both take their libraries from Debian's packages.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use assert_cmd::{Command, assert::Assert};
use javac::{Jdk, files_under};
use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::{
    BINARY, ROOT,
    agents::{JACOCO, Jacoco},
    expect, folder, needing, tickweave, trials, write,
};

const REPOSITORY: &str = "/usr/share/maven-repo";
const CLOCK: &str = "src/main/java/blink/Clock.java";
/// What the example prints, and what it does once `Clock.pause`, which is inlined into `Lamp`, has changed.
const BLINKS: &str = "##..##..##..\n";
const SLOWER: &str = "###...###...\n";
/// The lines that the example's test runs: the constructor and `run`, and not `main`.
const COVERED: &str = "Lamp.java [7, 14, 15]";
const RECORD: &str = ".written-by-tickweave";

pub fn trials() -> Vec<Trial> {
    let gradle = needing(&["gradle", JACOCO, &format!("{REPOSITORY}/junit")], trials![gradle]);
    let maven = needing(&["mvn", JACOCO, &format!("{REPOSITORY}/org/codehaus/mojo/exec-maven-plugin")], trials![maven]);
    gradle.into_iter().chain(maven).chain(trials![the_docs_show_the_example]).collect()
}

/// A copy of the example and the plugin, outside the repository.
struct Example(TempDir);

impl Example {
    fn new() -> Self {
        let copy = folder();
        for part in ["examples/blink", "gradle-plugin"] {
            for (name, path) in files_under(&Path::new(ROOT).join(part)).unwrap() {
                if !["build/", "target/", "."].iter().any(|output| name.starts_with(output)) {
                    write(copy.path().join(part).join(name), fs::read(path).unwrap());
                }
            }
        }
        Self(copy)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("examples/blink").join(name)
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old));
        write(self.path(name), text.replace(old, new));
    }

    /// A program that runs in the example's folder, with tickweave on PATH.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut path = vec![Path::new(BINARY).parent().unwrap().into()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("PATH", env::join_paths(path).unwrap());
        command
    }

    fn run_jar(&self, jars: [&str; 2]) -> Assert {
        let mut java = self.command(Jdk::find().unwrap().tool("java"));
        java.arg("-cp").arg(env::join_paths(jars).unwrap()).arg("blink.Lamp").assert()
    }
}

/// Has a Gradle home of its own, whose daemon it stops.
struct Gradle(Example);

impl Gradle {
    fn run(&self, arguments: &str) -> Assert {
        let mut gradle = self.0.command("gradle");
        gradle.env("GRADLE_USER_HOME", self.0.path("../../home")).args(arguments.split(' ')).assert()
    }
}

impl Drop for Gradle {
    fn drop(&mut self) {
        drop(self.run("--stop"));
    }
}

fn gradle() {
    let gradle = Gradle(Example::new());
    let example = &gradle.0;
    let properties = "org.gradle.caching=true\norg.gradle.configuration-cache=true\norg.gradle.warning.mode=fail\n\
                      org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\norg.gradle.daemon.idletimeout=60000";
    write(example.path("../../home/gradle.properties"), properties);
    example.edit("build.gradle.kts", "mavenCentral()", &format!("maven(uri({REPOSITORY:?}))"));
    let build = || gradle.run("--offline test jar run");
    let run_jar = || example.run_jar(["build/libs/blink.jar", "build/tickweave/tickweave-runtime.jar"]);

    expect(build(), 0, &[BLINKS, ":rewriteTestClasses\n", ":test\n"]);
    assert!(example.path("build/test-results/test/TEST-blink.LampTest.xml").exists());
    expect(run_jar(), 0, &[BLINKS]);
    expect(build(), 0, &[":rewriteClasses UP-TO-DATE", ":rewriteTestClasses UP-TO-DATE"]);

    // The test keeps passing only if its own copy of the pause changes too.
    example.edit(CLOCK, "i < 2", "i < 3");
    expect(build(), 0, &[SLOWER, ":rewriteTestClasses\n", ":test\n"]);
    expect(run_jar(), 0, &[SLOWER]);
    example.edit(CLOCK, "i < 3", "i < 2");
    expect(build(), 0, &[BLINKS, ":rewriteClasses FROM-CACHE"]);

    example.edit(CLOCK, "    @Interruptible\n", "");
    expect(build(), 1, &["blink/Clock.java:14: error: blink.Clock.pause: "]);
    example.edit("build.gradle.kts", "application {", "tickweave {\n arguments.add(\"--infer\")\n}\napplication {");
    expect(build(), 0, &[BLINKS]);

    // Only real threads let a yield be reached through reflection.
    let reflective = "package blink; public class ReflectiveTest {
        @org.serialthreads.Interrupt public static void pause() {}
        @org.junit.Test public void yields() {
            org.junit.Assert.assertTrue(org.serialthreads.context.SerialThread.of(() -> {
                try { ReflectiveTest.class.getMethod(\"pause\").invoke(null); } catch (Exception e) { throw new Error(e); }
            }).step());
        }
    }";
    write(example.path("src/test/java/blink/ReflectiveTest.java"), reflective);
    example.edit("build.gradle.kts", "tickweave {", "tickweave { testStrategy = \"threads\";");
    expect(build(), 0, &[BLINKS, ":test\n"]);
    example.edit("build.gradle.kts", " testStrategy = \"threads\";", "");
    fs::remove_file(example.path("src/test/java/blink/ReflectiveTest.java")).unwrap();

    example.edit("build.gradle.kts", "    application\n", "    application\n    jacoco\n");
    let coverage =
        "jacoco { toolVersion = \"debian\" }\ntasks.jacocoTestReport { reports.xml.required = true }\ntickweave {";
    example.edit("build.gradle.kts", "tickweave {", coverage);
    expect(gradle.run("--offline test jacocoTestReport"), 0, &[":test\n"]);
    let report = fs::read_to_string(example.path("build/reports/jacoco/test/jacocoTestReport.xml")).unwrap();
    let lamp = report.split("<sourcefile name=\"Lamp.java\">").nth(1).unwrap().split("</sourcefile>").next().unwrap();
    let covered = lamp.split("<line nr=\"").skip(1).filter(|line| !line.contains("ci=\"0\""));
    let covered: Vec<_> = covered.map(|line| line.split('"').next().unwrap()).collect();
    assert_eq!(format!("Lamp.java [{}]", covered.join(", ")), COVERED);

    example.edit("build.gradle.kts", "application {", "application {\n mainModule = \"blink\"");
    write(example.path("src/main/java/module-info.java"), "module blink { requires tickweave.runtime; }");
    expect(build(), 0, &[BLINKS]);
    let jar = zip::ZipArchive::new(fs::File::open(example.path("build/libs/blink.jar")).unwrap()).unwrap();
    assert!(jar.index_for_name(RECORD).is_none());
}

fn maven() {
    let example = Example::new();
    let (local, mirror) = (example.path("../../local"), format!("<id>debian</id><url>file://{REPOSITORY}</url>"));
    let settings = format!(
        "<settings><localRepository>{}</localRepository><mirrors><mirror>{mirror}<mirrorOf>*</mirrorOf></mirror></mirrors></settings>",
        local.display()
    );
    write(example.path("settings.xml"), settings);
    // Maven 3.8 adds this version to plugins that name none, and Debian has only a later one.
    let utilities =
        fs::read(format!("{REPOSITORY}/org/codehaus/plexus/plexus-utils/2.x/plexus-utils-2.x.jar")).unwrap();
    write(local.join("org/codehaus/plexus/plexus-utils/1.1/plexus-utils-1.1.jar"), utilities);
    let maven = |arguments: &str| {
        let mut maven = example.command("mvn");
        maven.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1").args([
            "-B",
            "-ntp",
            "-s",
            "settings.xml",
            "-Dsurefire.version=2.22.3",
        ]);
        maven.args(arguments.split(' ')).assert()
    };
    let run_jar = || example.run_jar(["target/blink-1.0.jar", "tickweave-runtime.jar"]);
    tickweave(&example.path("")).args(["runtime", "-o", "tickweave-runtime.jar"]).assert().success();
    expect(maven(&format!("install:install-file {}", install_arguments())), 0, &[]);

    write(example.path("src/main/resources/note.txt"), "kept");
    write(example.path("src/main/java/blink/Gone.java"), "package blink; class Gone {}");
    expect(maven("package"), 0, &["Tests run: 1, Failures: 0, Errors: 0"]);
    expect(run_jar(), 0, &[BLINKS]);

    example.edit(CLOCK, "i < 2", "i < 3");
    fs::remove_file(example.path("src/main/java/blink/Gone.java")).unwrap();
    expect(maven("package"), 0, &["Tests run: 1, Failures: 0, Errors: 0"]);
    expect(run_jar(), 0, &[SLOWER]);
    let jar = zip::ZipArchive::new(fs::File::open(example.path("target/blink-1.0.jar")).unwrap()).unwrap();
    assert!(jar.index_for_name("note.txt").is_some() && jar.index_for_name("blink/Gone.class").is_none());
    assert!(jar.index_for_name(RECORD).is_none());

    // JaCoCo's plugin sets this property, and reports on the compiler's folder.
    let jacoco = Jacoco::new();
    example.edit("pom.xml", "<argLine></argLine>", &format!("<argLine>\"{}\"</argLine>", jacoco.agent()));
    expect(maven("test"), 0, &["Tests run: 1, Failures: 0, Errors: 0"]);
    assert!(jacoco.covered_lines(&example.path("target/classes")).contains(COVERED));

    example.edit(CLOCK, "    @Interruptible\n", "");
    expect(maven("package"), 1, &["blink/Clock.java:14: error: blink.Clock.pause: "]);
}

fn page() -> String {
    fs::read_to_string(Path::new(ROOT).join("docs/reference/build-tools.md")).unwrap()
}

/// Those that the manual gives.
fn install_arguments() -> String {
    let page = page().replace(" \\\n   ", "");
    page.lines().find_map(|line| line.strip_prefix("mvn install:install-file ")).unwrap().into()
}

fn the_docs_show_the_example() {
    for name in ["settings.gradle.kts", "build.gradle.kts"] {
        let text = fs::read_to_string(Path::new(ROOT).join("examples/blink").join(name)).unwrap();
        assert!(page().contains(text.split("\n\n").next().unwrap()), "the start of {name}");
    }
}
