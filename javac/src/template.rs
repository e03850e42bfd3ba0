//! Expands the `.java.in` files, which say once what Java needs once for each primitive type.
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `#each type Box: int Integer, long Long` | Repeats up to `#end` for each row. `$type$` is `int`, `$Type$` is `Int`, `$Box$` is `Integer`. Rows go on after a line that ends in a comma. `-` is empty, and `@` a space. |
//! | `#if type: int long` | Keeps the lines up to `#else` or `#end` if `$type$` is one of those. |
//! | `#file Name` | Starts `Name.java` in the template's package. The lines before the first `#file` head each file. |

use std::{fs, path::Path, str::Lines};

use crate::{Error, files_under};

/// Empties `output`, and writes there the Java files that the templates under `folders` stand for.
pub fn expand_templates(folders: &[&str], output: &Path) -> Result<(), Error> {
    if output.exists() {
        fs::remove_dir_all(output).map_err(Error::at(output))?;
    }
    let files = folders.iter().map(|folder| files_under(Path::new(folder))).collect::<Result<Vec<_>, _>>()?;
    for (name, path) in files.concat() {
        let Some(java_name) = name.strip_suffix(".in") else { continue };
        let files = expand(java_name, &fs::read_to_string(&path).map_err(Error::at(&path))?);
        for (name, text) in files.map_err(|problem| Error::Refused(format!("{}: {problem}", path.display())))? {
            let target = output.join(name);
            fs::create_dir_all(target.parent().unwrap_or(output)).map_err(Error::at(&target))?;
            fs::write(&target, text).map_err(Error::at(target))?;
        }
    }
    Ok(())
}

/// The names and texts of the Java files that the template `name` stands for.
fn expand(name: &str, template: &str) -> Result<Vec<(String, String)>, String> {
    let mut text = String::new();
    block(&mut template.lines(), &[], Some(&mut text))?;
    let mut parts = text.split("#file ");
    let head = parts.next().unwrap_or_default();
    let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
    let files: Vec<_> = parts
        .filter_map(|part| part.split_once('\n'))
        .map(|(class, body)| (format!("{folder}/{class}.java"), format!("{head}{body}")))
        .collect();
    Ok(if files.is_empty() { vec![(name.to_owned(), text)] } else { files })
}

/// Expands lines up to an `#else`, an `#end` or the last one, and tells whether it stopped at an `#else`.
fn block(lines: &mut Lines, values: &[(String, String)], mut output: Option<&mut String>) -> Result<bool, String> {
    while let Some(line) = lines.next() {
        let directive = line.trim_start();
        if directive == "#end" || directive == "#else" {
            return Ok(directive == "#else");
        } else if let Some(table) = directive.strip_prefix("#each ") {
            let mut table = table.to_owned();
            while table.ends_with([',', ':']) {
                table += lines.next().ok_or("a table does not end")?;
            }
            let (names, rows) = table.split_once(':').ok_or(format!("no colon in `{line}`"))?;
            let body = lines.clone();
            for row in rows.split(", ") {
                let mut values = values.to_vec();
                for (name, value) in names.split_whitespace().zip(row.split_whitespace()) {
                    let value = if value == "-" { String::new() } else { value.replace('@', " ") };
                    values.push((format!("${name}$"), value.clone()));
                    values.push((format!("${}$", capitalised(name)), capitalised(&value)));
                }
                *lines = body.clone();
                block(lines, &values, output.as_deref_mut())?;
            }
        } else if let Some(test) = directive.strip_prefix("#if ") {
            let (name, choices) = test.split_once(':').ok_or(format!("no colon in `{line}`"))?;
            let value = substitute(&format!("${name}$"), values);
            let holds = choices.split_whitespace().any(|choice| substitute(choice, values) == value);
            if block(lines, values, output.as_deref_mut().filter(|_| holds))? {
                block(lines, values, output.as_deref_mut().filter(|_| !holds))?;
            }
        } else if let Some(output) = output.as_deref_mut() {
            *output += &substitute(line, values);
            output.push('\n');
        }
    }
    Ok(false)
}

fn substitute(line: &str, values: &[(String, String)]) -> String {
    values.iter().fold(line.to_owned(), |line, (name, value)| line.replace(name, value))
}

fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at(word.len().min(1));
    first.to_uppercase() + rest
}
