//! Guests that run on the classes of the installed JDK, and their files.

use std::{
    fs,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use classpath::NEEDS_JDK;
use tickweave::{
    ClassPath, JdkLibrary, NEWEST_RELEASE,
    vm::{Access, Embedded, EmbeddedLibrary, Vm, guest_path},
};

use crate::support::{Project, jdks, repository};

const PROGRAMS: [&str; 5] = ["Annotated", "Everyday", "Linked", "Loaded", "Stored"];

/// What a build script would embed of the JDK for these classes.
#[expect(unsafe_code)]
fn bundle(project: &Project, classes: &Path) -> EmbeddedLibrary {
    let library = JdkLibrary::open(project.jdk.home()).unwrap();
    let files = jdk_library::bundle(&ClassPath::open([classes], NEWEST_RELEASE), &library, &[]).unwrap();
    let leak = |(name, bytes): (String, Vec<u8>)| (&*name.leak(), &*bytes.leak());
    // SAFETY: they are a `JdkLibrary`'s, in the order of a `BTreeMap`.
    unsafe { EmbeddedLibrary::new(files.into_iter().map(leak).collect::<Vec<_>>().leak()) }
}

#[test]
fn programs_print_what_they_do_on_hotspot() {
    for project in jdks().into_iter().map(Project::on) {
        let (classes, files) = (project.path("classes"), project.path("files"));
        project.javac().source(repository().join("tests/embedded/on_jdk")).compile(&classes).unwrap();
        project.write("classes/META-INF/services/Everyday$Codec", "Everyday$Wave\n");
        fs::create_dir(&files).unwrap();
        let embedded = bundle(&project, &classes);
        for program in PROGRAMS {
            let expected = project.java(&["classes"], &[program, "files"]);
            assert_eq!(project.succeeds(&format!("run -cp classes --dir files {program} files")), expected);

            let printed = fs::File::create(project.path("printed")).unwrap();
            let builder = Vm::builder().library(embedded).class_path(&classes).dir(&files, Access::ReadWrite);
            let mut vm = builder.stdout(printed).stderr(std::io::sink()).build().unwrap();
            vm.run_main(program, &[files.to_str().unwrap()]).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(String::from_utf8(project.read("printed")).unwrap(), expected);
        }
    }
}

#[test]
fn embedded_files_never_stand_in_for_the_library() {
    const FORGED: Embedded =
        &[("META-INF/tickweave-library/java/lang/String.class", b"?"), ("java/lang/String.class", b"?")];
    let mut vm = Vm::builder().embedded(FORGED).build().unwrap();
    assert_eq!(vm.call_static::<String>("java.lang.String", "valueOf", (7,)).unwrap(), "7");

    let error = Vm::builder().embedded(&[(NEEDS_JDK, b"")]).build().err().unwrap();
    assert!(error.to_string().contains("include_jdk!"), "{error}");
}

const COPY: &str = r#"
public class Copy {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("io")) new java.io.FileInputStream(args[1]).transferTo(new java.io.FileOutputStream(args[2]));
        else if (args[0].equals("link")) java.nio.file.Files.createLink(java.nio.file.Path.of(args[2]), java.nio.file.Path.of(args[1]));
        else java.nio.file.Files.copy(java.nio.file.Path.of(args[1]), java.nio.file.Path.of(args[2]));
    }
}"#;

#[test]
fn a_guest_has_only_the_granted_folders() {
    let project = Project::new();
    project.compile("classes", &[], &[("Copy", COPY)]);
    for name in ["roms/game", "saves/old", "private/diary"] {
        project.write(name, name);
    }
    let mut refused = vec!["private/diary saves/new", "roms/../private/diary saves/new", "roms/game roms/new"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private", project.path("saves/link")).unwrap();
        refused.extend(["saves/link/diary saves/new", "roms/game saves/link/new"]);
    }
    for api in ["io", "nio"] {
        project.refuses(&format!("run -cp classes Copy {api} roms/game saves/new"), &["roms/game", "--dir"]);
        let run = format!("run -cp classes --read-dir roms --dir saves Copy {api}");
        for paths in &refused {
            project.refuses(&format!("{run} {paths}"), &["Permission denied", "--dir"]);
        }
        project.succeeds(&format!("{run} roms/game saves/{api}"));
        assert_eq!(project.read(&format!("saves/{api}")), b"roms/game");
    }
    // A hard link would make a file writable.
    project
        .refuses("run -cp classes --read-dir roms --dir saves Copy link roms/game saves/new", &["Permission denied"]);
    project.succeeds("run -cp classes --dir saves Copy link saves/old saves/link2");
    assert!(["saves/new", "roms/new", "private/new"].iter().all(|name| !project.path(name).exists()));
    project.refuses("run -cp classes --dir nowhere Copy", &["cannot grant the folder nowhere"]);
    project.refuses("run -cp classes --dir . --read-dir roms Copy", &["roms is to be read-only"]);
}

#[cfg(unix)]
#[test]
fn two_dots_after_a_link_lead_to_the_parent_of_its_target() {
    let project = Project::new();
    let source = r#"
    import java.nio.file.*;
    public class Dots {
        public static void main(String[] args) throws Exception {
            System.out.println(Files.readSymbolicLink(Path.of("saves/link")));
            for (String name : args) {
                System.out.println(new java.io.File(name).getCanonicalPath());
                if (Files.exists(Path.of(name))) System.out.println(Path.of(name).toRealPath());
                if (Files.isRegularFile(Path.of(name))) System.out.println(Files.readString(Path.of(name)));
            }
        }
    }"#;
    project.compile("classes", &[], &[("Dots", source)]);
    for name in ["saves/game", "saves/old/game", "saves/old/first/game"] {
        project.write(name, name);
    }
    std::os::unix::fs::symlink("old/first", project.path("saves/link")).unwrap();
    let names = "saves/link/../game saves/link/../new saves/link/../../game saves/link/../.. saves/old/./../.. saves/link/../../..";
    let here = project.path(".").canonicalize().unwrap();
    let output = project.succeeds(&format!("run -cp classes --read-dir saves Dots {names}"));
    let expected = "old/first @/saves/old/game @/saves/old/game saves/old/game @/saves/old/new @/saves/game @/saves/game \
                    saves/game @/saves @/saves @ @ @ @";
    assert_eq!(output.replace(here.to_str().unwrap(), "@").lines().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn another_locale_chooses_the_jdk() {
    let project = Project::new();
    let source = r#"class Main { public static void main(String[] args) { System.out.printf("%,.2f", 1234.5); } }"#;
    project.compile("classes", &[], &[("Main", source)]);
    assert_eq!(project.succeeds("run -cp classes -Duser.language=de Main"), "1.234,50");
}

#[test]
fn both_libraries_know_the_folders_and_the_exact_time() {
    let project = Project::new();
    let source = r#"
    class Main {
        static int nanos() { return java.time.Instant.now().getNano(); }
        public static void main(String[] args) { System.out.print(System.getProperty("user.dir")); }
    }"#;
    project.compile("classes", &[], &[("Main", source)]);
    let here = project.path(".").canonicalize().unwrap();
    for (name, builder) in [("core", Vm::builder()), ("jdk", Vm::builder().library(JdkLibrary::find().unwrap()))] {
        assert_eq!(project.succeeds(&format!("run -cp classes --library {name} Main")), guest_path(&here));
        let builder = builder.class_path(project.path("classes")).clock(UNIX_EPOCH + Duration::new(1 << 34, 1_200));
        assert_eq!(builder.build().unwrap().call_static::<i32>("Main", "nanos", ()).unwrap(), 1_200);
    }
}

const DICE: &str = r#"
public class Dice {
    static String roll() {
        return Math.random() + " " + new java.util.SplittableRandom().nextInt() + " " + java.time.Year.now()
                + " " + java.util.concurrent.ThreadLocalRandom.current().nextInt();
    }
}"#;

#[test]
fn the_host_sets_the_seed_and_the_clock() {
    let project = Project::new();
    project.compile("classes", &[], &[("Dice", DICE)]);
    let roll = |seed, days: u64| {
        let builder = Vm::builder().library(JdkLibrary::find().unwrap()).class_path(project.path("classes"));
        let mut vm = builder.seed(seed).clock(UNIX_EPOCH + Duration::from_secs(days * 86_400)).build().unwrap();
        vm.call_static::<String>("Dice", "roll", ()).unwrap()
    };
    let first = roll(1, 400);
    assert!(first.contains(" 1971 "), "{first}");
    assert_eq!(roll(1, 401), first);
    assert_eq!(roll(2, 400).split(' ').zip(first.split(' ')).filter(|(a, b)| a != b).count(), 3);
}

#[test]
fn check_lists_what_the_vm_lacks() {
    let project = Project::new();
    let source =
        "class Main { Object cost() { return java.math.BigDecimal.ONE; } void go() { new Thread().start(); } }";
    project.compile("classes", &[], &[("p/Main", source)]);
    let (decimal, thread) = (
        "missing: java.math.BigDecimal, used by p.Main.cost\n",
        "missing: java.lang.Thread.start(), used by p.Main.go\n",
    );
    let on_core = project.succeeds("check classes --library core");
    assert!(on_core.contains(decimal) && on_core.contains(thread), "{on_core}");
    let on_jdk = project.succeeds("check classes --library jdk");
    assert!(!on_jdk.contains(decimal) && on_jdk.contains(thread), "{on_jdk}");
    assert!(!project.succeeds("check classes").contains("missing"));
    let report: serde_json::Value =
        serde_json::from_str(&project.succeeds("check classes --library core --json")).unwrap();
    assert_eq!(report["missing"][1]["name"], "java.math.BigDecimal");
}
