//! The files that a user hands to the machine, which are ROMs, programs and memory images, and those that it writes.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::Error;

const ADDRESS_SPACE: usize = 0x10000;

/// The BASIC, character and KERNAL ROMs.
#[derive(Clone, Debug)]
pub struct Roms(pub(crate) [(usize, Vec<u8>); 3]);

/// A ROM's name in Open ROMs and in old versions of VICE, the stock revision in newer ones, its address and its size.
const SOCKETS: [(&str, &str, usize, usize); 3] = [
    ("basic", "901226-01", 0xA000, 0x2000),
    ("chargen", "901225-01", 0xD000, 0x1000),
    ("kernal", "901227-03", 0xE000, 0x2000),
];

impl Roms {
    /// Where Debian's `open-roms` package puts its files.
    pub const OPEN_ROMS: &str = "/usr/share/open-roms/C64";

    /// Reads the three files from a folder if one is named, and otherwise those of Open ROMs.
    pub fn find(folder: Option<&Path>) -> Result<Self, Error> {
        let installed = Some(Path::new(Self::OPEN_ROMS)).filter(|folder| folder.is_dir());
        Self::read(folder.or(installed).ok_or(Error::NoRoms)?)
    }

    /// Reads the three files from a folder, or from the `C64` folder in it.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
            files.push(entry.map_err(Error::io(folder))?.path());
        }
        files.sort();
        let inner = files.iter().find(|path| path.is_dir() && lower_case_name(path) == "c64").cloned();
        files.retain(|path| path.is_file());
        match inner {
            Some(inner) if !files.iter().any(|path| lower_case_name(path).starts_with("kernal")) => Self::read(&inner),
            _ => {
                let [basic, characters, kernal] = SOCKETS.map(|(name, revision, address, size)| {
                    let path = choose(folder, &files, name, revision)?;
                    let bytes = read_small(path)?;
                    if bytes.len() != size {
                        let found = fs::metadata(path).map_err(Error::io(path))?.len();
                        return Err(Error::file(path, format!("has {found} bytes, but a C64's {name} ROM has {size}")));
                    }
                    Ok((address, bytes))
                });
                let (basic, characters, kernal) = (basic?, characters?, kernal?);
                if is_kernal(&basic.1) && !is_kernal(&kernal.1) {
                    return Err(Error::file(folder, "has the basic and kernal ROMs swapped. Exchange their names"));
                }
                Ok(Self([basic, characters, kernal]))
            }
        }
    }
}

/// A KERNAL ends with the processor's vectors, and the one for a reset leads into itself.
fn is_kernal(rom: &[u8]) -> bool {
    matches!(rom, [.., _reset_low, 0xE0..=0xFF, _irq_low, _irq_high])
}

fn choose<'a>(folder: &Path, files: &'a [PathBuf], name: &str, revision: &str) -> Result<&'a Path, Error> {
    let stock = format!("{name}-{revision}.bin");
    let names = [name.into(), format!("{name}.bin"), format!("{name}.rom"), stock.clone(), format!("{revision}.bin")];
    if let Some(path) = names.iter().find_map(|wanted| files.iter().find(|path| lower_case_name(path) == *wanted)) {
        return Ok(path);
    }
    let others: Vec<_> = files.iter().filter(|path| lower_case_name(path).starts_with(&format!("{name}-"))).collect();
    match others[..] {
        [only] => Ok(only),
        [] => Err(Error::file(folder, format!("has no {name} ROM. Name that file `{name}` or `{stock}`"))),
        _ => Err(Error::file(folder, format!("has several {name} ROMs. Name the one to use `{name}`"))),
    }
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Bytes and the address that they belong at.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) address: usize,
    pub(crate) bytes: Vec<u8>,
}

impl Program {
    /// Reads a PRG file: a load address, then the bytes.
    pub fn read_prg(path: &Path) -> Result<Self, Error> {
        Self::from_prg(&read_small(path)?).map_err(|problem| Error::file(path, problem))
    }

    /// Takes the contents of a PRG file, or says what is wrong with them.
    pub fn from_prg(file: &[u8]) -> Result<Self, String> {
        let containers: [&[u8]; 6] =
            [b"C64File", b"C64 tape", b"C64S tape", b"C64-TAPE", b"C64 CARTRIDGE", b"PK\x03\x04"];
        if containers.iter().any(|signature| file.starts_with(signature)) || file.len() > ADDRESS_SPACE + 2 {
            return Err(
                "is not a PRG. If it is an archive or a disk, tape or cartridge image, extract the program".into()
            );
        }
        let [low, high, bytes @ ..] = file else { return Err("is too short for a PRG's load address".into()) };
        let address = usize::from(u16::from_le_bytes([*low, *high]));
        if bytes.is_empty() {
            return Err("is a damaged PRG: nothing follows its load address".into());
        }
        if address + bytes.len() > ADDRESS_SPACE {
            return Err(format!("is a damaged PRG: its {} bytes at ${address:04X} run past $FFFF", bytes.len()));
        }
        Ok(Self { address, bytes: bytes.into() })
    }

    /// Reads an image of memory from address 0 on.
    pub fn read_image(path: &Path) -> Result<Self, Error> {
        let bytes = read_small(path)?;
        if bytes.is_empty() || bytes.len() > ADDRESS_SPACE {
            return Err(Error::file(path, "is not a memory image, which has 1 to 65536 bytes"));
        }
        Ok(Self { address: 0, bytes })
    }

    pub(crate) fn to_prg(&self) -> Vec<u8> {
        [&(self.address as u16).to_le_bytes()[..], &self.bytes].concat()
    }

    pub(crate) fn copy_to(&self, ram: &mut [u8]) {
        ram[self.address..][..self.bytes.len()].copy_from_slice(&self.bytes);
    }
}

/// Reads just enough to tell that a file is too large for a C64.
fn read_small(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(ADDRESS_SPACE as u64 + 3).read_to_end(&mut bytes))
        .map_err(Error::io(path))?;
    Ok(bytes)
}

/// Writes a file whole or not at all. A device or a pipe is written as it is.
pub(crate) fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        if path.exists() && !path.is_file() {
            return fs::write(path, contents);
        }
        let mut file =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(Error::io(path))
}
