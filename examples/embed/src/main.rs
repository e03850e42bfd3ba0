use std::time::Duration;

use tickweave_host::{
    Executor, RunOutcome, Status,
    vm::{Array, Result, Vm},
};

#[derive(Default)]
struct Screen(Vec<u16>);

fn run(text: &str) -> Result<String> {
    let mut executor = Executor::new(Vm::builder().embedded(tickweave_host::include_java!()))?;

    // A native method of the guest is a closure of the host.
    executor.insert_state(Screen::default());
    executor.register("chips.Terminal", "show", |guest, (character,): (u16,)| {
        guest.state_mut::<Screen>()?.0.push(character);
        Ok(())
    })?;

    // Handles follow their objects, and a primitive array is a slice.
    let bus = executor.new_object("chips.Bus", ())?;
    let memory: Array<u8> = executor.get(&bus, "memory")?;
    executor.slice_mut(&memory)?[..text.len()].copy_from_slice(text.as_bytes());

    let copier = executor.new_object("chips.Copier", (&bus,))?;
    executor.spawn(&copier)?;
    executor.spawn_new("chips.Terminal", (&bus,))?;

    // Each tick is one clock cycle of every chip.
    let mut cycles = 0;
    while executor.tick()? == Status::Running {
        cycles += 1;
    }

    let copied: i32 = executor.get(&copier, "copied")?;
    let shown = String::from_utf16_lossy(&executor.state::<Screen>()?.0);

    // A thread can also run on a clock, for a span of emulated time.
    let clock = executor.new_clock(1_000, 1)?;
    let terminal = executor.new_object("chips.Terminal", (&bus,))?;
    executor.spawn_on(&clock, &terminal)?;
    let outcome = executor.run_for(Duration::from_millis(20))?;
    assert_eq!((outcome, executor.cycles(&clock)?), (RunOutcome::Reached, 20));

    Ok(format!("{shown}: {copied} bytes in {cycles} cycles"))
}

fn main() -> Result<()> {
    println!("{}", run("hello")?);
    Ok(())
}

#[test]
fn copies_a_byte_in_two_cycles() {
    assert_eq!(run("hello").unwrap(), "HELLO: 5 bytes in 11 cycles");
}
