//! The manual's page on the format is true.

use std::{fs, io::Read};

use flate2::{Crc, read::DeflateDecoder};

use crate::{
    machines::from_hex,
    support::{Project, repository},
};

const MAIN: &str = r#"
public class Main {
    public static void main(String[] arguments) throws Exception {
        org.serialthreads.state.SaveState.capture(new Lamp()).write(new java.io.FileOutputStream("lamp.state"));
    }
}"#;

/// Checks what is around the body, and gives that.
pub fn unpack(file: &[u8]) -> Vec<u8> {
    let number = |at: usize| u32::from_be_bytes(file[at..at + 4].try_into().unwrap());
    assert_eq!((&file[..8], number(8)), (&b"\x89TWS\r\n\x1a\n"[..], 1));
    let end = 20 + number(16) as usize;
    let (mut checksum, mut body) = (Crc::new(), Vec::new());
    checksum.update(&file[..end]);
    DeflateDecoder::new(&file[20..end]).read_to_end(&mut body).unwrap();
    assert_eq!((number(12) as usize, number(end), file.len()), (body.len(), checksum.sum(), end + 4));
    body
}

#[test]
fn the_example_is_what_is_written() {
    const HEX_COLUMNS: usize = 46;
    let page = fs::read_to_string(repository().join("docs/reference/state-format.md")).unwrap();
    let block = |language: &str| page.split(&format!("```{language}")).nth(1).unwrap().split("```").next().unwrap();
    let project = Project::new();
    project.compile("classes", &[], &[("Lamp", block("java")), ("Main", MAIN)]);
    project.java(&["classes"], &["Main"]);
    let shown: Vec<_> =
        block("text").lines().flat_map(|line| from_hex(line.get(..HEX_COLUMNS).unwrap_or(line))).collect();
    assert_eq!(unpack(&project.read("lamp.state")), shown);
}
