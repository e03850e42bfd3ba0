//! `tickweave demo`.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use assert_cmd::assert::{Assert, OutputAssertExt};
use javac::Jdk;
use jem_demo::{Roms, assembler::assemble};
use libtest_mimic::Trial;

use crate::{BINARY, ROOT, expect, folder, needing, tickweave, trials, write};

pub fn trials() -> Vec<Trial> {
    let plain = trials![
        the_demo_needs_no_files,
        the_documented_commands_run_it_on_hotspot,
        a_state_goes_from_hotspot_to_the_vm_and_back,
        a_bad_state_is_explained_and_none_is_left_half_written,
        flat_images_run_to_their_trap,
        bad_files_and_arguments_are_explained
    ];
    let with_roms = needing(
        &[Roms::OPEN_ROMS],
        trials![
            programs_exit_through_d7ff,
            a_state_has_the_roms_and_what_is_still_to_come,
            what_does_not_start_is_explained,
            typed_text_reaches_basic
        ],
    );
    let with_display = needing(&[Roms::OPEN_ROMS, "Xvfb", "xdotool"], trials![the_window_takes_keys]);
    [plain, with_roms, with_display].into_iter().flatten().collect()
}

fn demo(folder: &Path, arguments: &[&str]) -> Assert {
    tickweave(folder).args(["demo", "--headless"]).args(arguments).assert()
}

fn checksum(report: String) -> String {
    report.lines().find(|line| line.starts_with("checksum: ")).unwrap().to_string()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn the_demo_needs_no_files() {
    let folder = folder();
    let named = demo(folder.path(), &["--cycles", "0.3M", "--screenshot", "my shot.png", "--strategy", "hybrid"]);
    let first = checksum(expect(named, 0, &["screenshot: my shot.png\ncycles: 300000\nspeed: ", " MHz"]));
    let picture = fs::read(folder.path().join("my shot.png")).unwrap();
    assert!(picture.starts_with(b"\x89PNG"));
    if cfg!(target_os = "linux") {
        let run = tickweave(folder.path()).env_remove("DISPLAY").args(["demo", "--cycles", "300_000"]).assert();
        assert_eq!(checksum(expect(run, 0, &["Running headless", "screenshot: tickweave-demo.png"])), first);
        assert_eq!(fs::read(folder.path().join("tickweave-demo.png")).unwrap(), picture);
    }
}

fn the_documented_commands_run_it_on_hotspot() {
    let folder = folder();
    let page = fs::read_to_string(Path::new(ROOT).join("docs/reference/demo.md")).unwrap();
    let checksum = page.lines().find(|line| line.starts_with("checksum: ")).unwrap();
    for line in page.lines().skip_while(|line| *line != "```sh").skip(1).take(3) {
        let (program, arguments) = line.split_once(' ').unwrap();
        let (path, printed) =
            if program == "java" { (Jdk::find().unwrap().tool("java"), checksum) } else { (BINARY.into(), "") };
        expect(Command::new(path).current_dir(&folder).args(arguments.split(' ')).assert(), 0, &[printed]);
    }
}

fn a_state_goes_from_hotspot_to_the_vm_and_back() {
    let folder = folder();
    for line in ["demo --save-classes c64.jar", "rewrite c64.jar --bundle-runtime -o woven.jar"] {
        tickweave(folder.path()).args(words(line)).assert().success();
    }
    let on_hotspot = |arguments| {
        let mut java = Command::new(Jdk::find().unwrap().tool("java"));
        java.current_dir(&folder).args(["-cp", "woven.jar", "tickweave.c64.Demo"]).args(words(arguments)).assert()
    };
    expect(on_hotspot("100001 --save-state first"), 0, &[]);
    let on_the_vm = words("--cycles 100002 --load-state first --save-state second --strategy trampoline");
    expect(demo(folder.path(), &on_the_vm), 0, &["state: second\n", "cycles: 200003\n"]);
    let undisturbed = checksum(expect(demo(folder.path(), &["--cycles", "300006"]), 0, &[]));
    expect(on_hotspot("100003 --load-state second"), 0, &["cycles: 300006\n", &undisturbed]);
}

fn a_bad_state_is_explained_and_none_is_left_half_written() {
    let folder = folder();
    let run = |line| demo(folder.path(), &words(line));
    expect(run("--cycles 9 --save-state good"), 0, &[]);
    let good = fs::read(folder.path().join("good")).unwrap();
    write(folder.path().join("short"), &good[..good.len() / 2]);
    expect(run("--load-state short --save-state good"), 1, &["short cannot be loaded. The save state is truncated"]);
    expect(run("--load-state tickweave-demo.png"), 1, &["This is not a save state"]);
    expect(run("--load-state missing"), 1, &["missing: "]);
    expect(run("--cycles 9 --save-state nowhere/state"), 1, &["checksum: ", "state: "]);
    expect(run("--load-state good game.prg"), 2, &["cannot be used with"]);
    assert_eq!(fs::read(folder.path().join("good")).unwrap(), good);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

fn a_state_has_the_roms_and_what_is_still_to_come() {
    let folder = folder();
    write(folder.path().join("store.prg"), assemble("* = $c000\n lda #41\n sta 2\n rts").unwrap());
    let run = |line| demo(folder.path(), &words(line));
    let undisturbed = checksum(expect(run("store.prg --type poke55295,41 --cycles 9M"), 41, &[]));
    expect(run("store.prg --type poke55295,41 --cycles 1001 --save-state early"), 0, &[]);
    expect(run("--load-state early --cycles 9M"), 41, &[&undisturbed]);
}

fn flat_images_run_to_their_trap() {
    let folder = folder();
    let image = assemble(".byte 0\n* = $400\n ldx #3\n dex\n bne * - 1\n jmp *\n .byte $02").unwrap();
    write(folder.path().join("image"), &image[2..]);
    let flat = |more: &[&str]| demo(folder.path(), &[&["--flat", "image", "--start"], more].concat());
    for start in ["0x400", "$400", "1024"] {
        expect(flat(&[start]), 0, &["trapped at $0405\ncycles: 19\n"]);
    }
    expect(flat(&["0x408"]), 0, &["jammed at $0408"]);
    expect(flat(&["0x400", "--cycles", "5"]), 0, &["still running\ncycles: 5\n"]);
}

fn bad_files_and_arguments_are_explained() {
    let folder = folder();
    let files: [(&str, &[u8]); 9] = [
        ("short.prg", &[1]),
        ("empty.prg", &[1, 8]),
        ("wraps.prg", &[0xFF, 0xFF, 1, 2]),
        ("disk.d64", &[0; 174_848]),
        ("tape.t64", b"C64 tape image file"),
        ("small/basic", &[0; 8192]),
        ("small/chargen", &[0; 4096]),
        ("small/kernal", &[0; 8191]),
        ("part/basic", &[0; 8192]),
    ];
    for (name, bytes) in files {
        write(folder.path().join(name), bytes);
    }
    for (arguments, status, message) in [
        ("short.prg", 1, "short.prg is too short"),
        ("empty.prg", 1, "empty.prg is a damaged PRG"),
        ("wraps.prg", 1, "2 bytes at $FFFF run past"),
        ("disk.d64", 1, "extract the program"),
        ("tape.t64", 1, "extract the program"),
        ("missing.prg", 1, "missing.prg: "),
        ("--roms small", 1, "kernal has 8191 bytes, but a C64's kernal ROM has 8192"),
        ("--roms part", 1, "part has no chargen ROM"),
        ("--roms nowhere", 1, "nowhere: "),
        ("--flat disk.d64 --start 0", 1, "not a memory image"),
        ("--cycles 1 --screenshot nowhere/a.png", 1, "a.png: "),
        ("--flat short.prg", 2, "--start"),
        ("--flat short.prg --start 0400", 2, "such as 0x400"),
        ("--flat short.prg --start 0x10000", 2, "up to 0xFFFF"),
        ("--cycles 1.5", 2, "whole number"),
    ] {
        expect(demo(folder.path(), &arguments.split(' ').collect::<Vec<_>>()), status, &[message]);
    }
}

fn programs_exit_through_d7ff() {
    let folder = folder();
    write(folder.path().join("exit.prg"), assemble("* = $c000\n lda #255\n sta $d7ff").unwrap());
    // As VICE lays them out, beside another revision.
    for (name, copy) in [("basic", "basic-901226-01.bin"), ("chargen", "CHARGEN"), ("kernal", "kernal-901227-03.bin")] {
        write(folder.path().join("vice/C64").join(copy), fs::read(Path::new(Roms::OPEN_ROMS).join(name)).unwrap());
    }
    write(folder.path().join("vice/C64/kernal-901227-01.bin"), [0; 8192]);
    expect(demo(folder.path(), &["exit.prg", "--roms", "vice"]), 255, &["$D7FF = 255\n"]);
}

fn what_does_not_start_is_explained() {
    let folder = folder();
    for (basic, kernal, status, message) in
        [("kernal", "basic", 1, "swapped"), ("basic", "basic", 0, "check that the ROMs")]
    {
        for (name, source) in [("basic", basic), ("kernal", kernal), ("chargen", "chargen")] {
            write(folder.path().join("roms").join(name), fs::read(Path::new(Roms::OPEN_ROMS).join(source)).unwrap());
        }
        expect(demo(folder.path(), &["--roms", "roms", "--cycles", "3M"]), status, &[message]);
    }
    let run = |prg: &[u8], cycles: &str| {
        write(folder.path().join("a.prg"), prg);
        demo(folder.path(), &["a.prg", "--cycles", cycles])
    };
    // 10 PRINT, and 10 X.
    let printing = |page: u8| [1, page, 7, page, 10, 0, 0x99, 0, 0, 0];
    expect(run(&printing(8), "1k"), 0, &["did not print READY in 1000 cycles, so the program was never loaded"]);
    assert!(!expect(run(&printing(8), "3M"), 0, &[]).contains("warning"));
    for (prg, message) in [
        (&[1, 8, 7, 8, 10, 0, b'X', 0, 0, 0][..], "BASIC answered RUN with ?"),
        (&printing(0x10), "BASIC for another machine"),
        (&[1, 8, 0xA9, 0, 0x60], "no line of BASIC"),
        (&[0, 0xE0, 0x60], "reaches a ROM"),
    ] {
        expect(run(prg, "3M"), 0, &["warning: the program did not start", message]);
    }
}

fn typed_text_reaches_basic() {
    let folder = folder();
    expect(demo(folder.path(), &["--type", "10 poke 55295,42\\nRUN"]), 42, &["$D7FF = 42\n"]);
    expect(demo(folder.path(), &["--type", "print ä"]), 1, &["no key for 'ä'"]);
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn the_window_takes_keys() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"]);
    let mut server = Server(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());

    let mut demo = Command::new(BINARY);
    let folder = folder();
    demo.args(["demo", "--roms", Roms::OPEN_ROMS, "--cycles", "20M"]).env("DISPLAY", &display).current_dir(&folder);
    let demo = demo.stdout(Stdio::piped()).spawn().unwrap();
    let xdotool = |commands: &str| {
        let mut xdotool = assert_cmd::Command::new("xdotool");
        xdotool.env("DISPLAY", &display).timeout(Duration::from_secs(60)).args(commands.split(' ')).assert().success();
    };
    xdotool("search --sync --onlyvisible --name tickweave windowfocus --sync");
    // A load takes back what was typed since the save.
    for keys in ["key F11", "type junk", "sleep 0.5 key Page_Down"] {
        xdotool(keys);
    }
    // Far faster than the C64 scans its keyboard, and with a slip to correct.
    for keys in ["type pokx", "key BackSpace", "type E55295,77", "key Return"] {
        xdotool(keys);
    }
    expect(demo.wait_with_output().unwrap().assert(), 77, &["$D7FF = 77"]);
    assert!(folder.path().join("tickweave-demo.state").exists());
}
